//! Plain English to steps. A sentence is read only if it fits a form whole, so nothing is guessed.

use std::sync::Arc;

use crate::case::{Node, Procedure};

/// What a project has taught the grammar.
#[derive(Debug, Default)]
pub struct Vocabulary {
    pub procedures: Vec<Arc<Procedure>>,
}

/// Why a sentence was not read, and how it could be written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("Write it like: {0}.")]
pub struct Unread(&'static str);

/// Words with `_` for a quoted text, `?` after an optional word and `|` between alternatives; and their step.
type Form = (&'static str, fn(String, String) -> Option<Node>);

const CHECKS: &[Form] = &[
    ("the? text|message? _ is shown|displayed|visible", |text, _| step("expect_text", text)),
    ("the? text|message? _ appears", |text, _| step("expect_text", text)),
    ("the? page shows|displays _", |text, _| step("expect_text", text)),
    ("the? text|message? _ is not shown|displayed|visible", |text, _| step("expect_no_text", text)),
    ("the? text|message? _ is no longer shown|displayed|visible", |text, _| step("expect_no_text", text)),
    ("the? text|message? _ disappears", |text, _| step("expect_no_text", text)),
    ("the? page does not show|display _", |text, _| step("expect_no_text", text)),
    ("the? _ field? has the? value _", |label, value| with_value("expect_value", label, value)),
    ("the? url|address is _", |url, _| step("expect_url", url)),
];

const ACTIONS: &[Form] = &[
    ("open _", open_or_nothing),
    ("go|navigate to _", open_or_nothing),
    ("click on? the? _ button|link|tab?", |label, _| step("click", label)),
    ("press the? _ button", |label, _| step("click", label)),
    ("double-click on? the? _", |label, _| step("double_click", label)),
    ("hover over|on? the? _", |label, _| step("hover", label)),
    ("tick the? _ box|checkbox?", |label, _| step("check", label)),
    ("check the? _ box|checkbox", |label, _| step("check", label)),
    ("untick|uncheck the? _ box|checkbox?", |label, _| step("uncheck", label)),
    ("fill in? the? _ field? with _", |label, value| with_value("fill", label, value)),
    ("type|enter _ in|into the? _ field?", |value, label| with_value("fill", label, value)),
    ("clear the? _ field", |label, value| with_value("fill", label, value)),
    ("select|choose _ in|from the? _ list|dropdown?", |value, label| with_value("select", label, value)),
    ("press the? _ key", |key, _| step("press", key)),
    ("press enter", |_, _| step("press", "Enter".into())),
    ("press tab", |_, _| step("press", "Tab".into())),
    ("press escape|esc", |_, _| step("press", "Escape".into())),
];

/// `Open "Settings"` could as well mean a click.
fn open_or_nothing(url: String, _: String) -> Option<Node> {
    let is_address = ["/", "http://", "https://"].iter().any(|start| url.starts_with(start));
    step("open", url).filter(|_| is_address)
}

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
}

fn step(verb: &str, target: String) -> Option<Node> {
    (!target.trim().is_empty()).then(|| Node::from_json(&serde_json::json!({verb: target})))
}

fn with_value(verb: &str, target: String, value: String) -> Option<Node> {
    let mut step = step(verb, target)?;
    step.set("value", Node::text(value));
    Some(step)
}

/// Reads a sentence that says what should be true.
pub fn expectation(sentence: &str, _: &Vocabulary) -> Result<Vec<Node>, Unread> {
    tokens(sentence).and_then(|tokens| check(&tokens)).map(|step| vec![step]).ok_or(Unread("\"Saved\" is shown"))
}

/// Reads a sentence that says what to do, or what to verify.
pub fn action(sentence: &str, _: &Vocabulary) -> Result<Vec<Node>, Unread> {
    let step = tokens(sentence).and_then(|tokens| read(ACTIONS, &tokens).or_else(|| check(&tokens)));
    step.map(|step| vec![step]).ok_or(Unread("Click \"Save\""))
}

fn check(tokens: &[Token]) -> Option<Node> {
    let lead = fit("verify|check|confirm|ensure that?", tokens).map_or(tokens, |(_, rest)| rest);
    read(CHECKS, lead)
}

fn read(forms: &[Form], tokens: &[Token]) -> Option<Node> {
    forms.iter().find_map(|(form, step)| {
        let (mut texts, rest) = fit(form, tokens)?;
        let within = match fit("in the? _ row|card|dialog|section?", rest) {
            Some((mut texts, [])) => texts.pop(),
            _ if rest.is_empty() => None,
            _ => return None,
        };
        texts.resize(2, String::new());
        let [first, second] = texts.try_into().ok()?;
        let mut step = step(first, second)?;
        within.into_iter().for_each(|within| step.set("in", Node::text(within)));
        Some(step)
    })
}

/// The quoted texts and the remaining tokens, if the tokens start with the form.
fn fit<'t, 'a>(form: &str, mut tokens: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let mut texts = Vec::new();
    for part in form.split(' ') {
        match tokens.first() {
            Some(Token::Quoted(text)) if part == "_" => texts.push((*text).to_owned()),
            Some(Token::Word(word))
                if part.trim_end_matches('?').split('|').any(|it| it != "_" && it.eq_ignore_ascii_case(word)) => {}
            _ if part.ends_with('?') => continue,
            _ => return None,
        }
        tokens = &tokens[1..];
    }
    Some((texts, tokens))
}

/// `None` if a quotation is left open.
fn tokens(sentence: &str) -> Option<Vec<Token<'_>>> {
    let mut rest = sentence.trim();
    rest = rest.strip_suffix('.').unwrap_or(rest);
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let closing =
            [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’'), ('«', '»')].iter().find(|(open, _)| *open == first);
        let (token, after) = match closing {
            Some(&(_, close)) => {
                rest[first.len_utf8()..].split_once(close).map(|(text, after)| (Token::Quoted(text), after))?
            }
            None => rest
                .split_once(char::is_whitespace)
                .map_or((Token::Word(rest), ""), |(word, after)| (Token::Word(word), after)),
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Some(tokens)
}
