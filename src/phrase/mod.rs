//! Plain English to commands. A sentence is read only if it fits a form whole, so nothing is guessed.

use crate::case::Command;

/// What a sentence asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    pub command: Command,
    /// From a closing `in "…"`.
    pub within: Option<String>,
}

/// Words with `_` for a quoted text, `?` after an optional word and `|` between alternatives; and their command.
type Form = (&'static str, fn(String, String) -> Command);

const CHECKS: &[Form] = &[
    ("the? text|message? _ is shown|displayed|visible", |text, _| Command::ExpectText { text }),
    ("the? text|message? _ appears", |text, _| Command::ExpectText { text }),
    ("the? page shows|displays _", |text, _| Command::ExpectText { text }),
    ("the? text|message? _ is not shown|displayed|visible", |text, _| Command::ExpectNoText { text }),
    ("the? text|message? _ is no longer shown|displayed|visible", |text, _| Command::ExpectNoText { text }),
    ("the? text|message? _ disappears", |text, _| Command::ExpectNoText { text }),
    ("the? page does not show|display _", |text, _| Command::ExpectNoText { text }),
    ("the? _ field? has the? value _", |label, value| Command::ExpectValue { label, value }),
    ("the? url|address is _", |url, _| Command::ExpectUrl { url }),
];

const ACTIONS: &[Form] = &[
    ("open _", open_or_nothing),
    ("go|navigate to _", open_or_nothing),
    ("click on? the? _ button|link|tab?", |label, _| Command::Click { label }),
    ("press the? _ button", |label, _| Command::Click { label }),
    ("double-click on? the? _", |label, _| Command::DoubleClick { label }),
    ("hover over|on? the? _", |label, _| Command::Hover { label }),
    ("tick the? _ box|checkbox?", |label, _| Command::Check { label }),
    ("check the? _ box|checkbox", |label, _| Command::Check { label }),
    ("untick|uncheck the? _ box|checkbox?", |label, _| Command::Uncheck { label }),
    ("fill in? the? _ field? with _", |label, value| Command::Fill { label, value }),
    ("type|enter _ in|into the? _ field?", |value, label| Command::Fill { label, value }),
    ("clear the? _ field", |label, value| Command::Fill { label, value }),
    ("select|choose _ in|from the? _ list|dropdown?", |value, label| Command::Select { label, value }),
    ("press the? _ key", |key, _| Command::Press { key }),
    ("press enter", |_, _| Command::Press { key: "Enter".into() }),
    ("press tab", |_, _| Command::Press { key: "Tab".into() }),
    ("press escape|esc", |_, _| Command::Press { key: "Escape".into() }),
];

/// `Open "Settings"` could as well mean a click.
fn open_or_nothing(url: String, _: String) -> Command {
    let is_address = ["/", "http://", "https://"].iter().any(|start| url.starts_with(start));
    if is_address { Command::Open { url } } else { Command::Interact }
}

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
}

/// Reads a sentence that says what should be true.
pub fn expectation(sentence: &str) -> Option<Reading> {
    check(&tokens(sentence)?)
}

/// Reads a sentence that says what to do, or what to verify.
pub fn instruction(sentence: &str) -> Option<Reading> {
    let tokens = tokens(sentence)?;
    read(ACTIONS, &tokens).or_else(|| check(&tokens))
}

fn check(tokens: &[Token]) -> Option<Reading> {
    let lead = fit("verify|check|confirm|ensure that?", tokens).map_or(tokens, |(_, rest)| rest);
    read(CHECKS, lead)
}

fn read(forms: &[Form], tokens: &[Token]) -> Option<Reading> {
    forms.iter().find_map(|(form, command)| {
        let (mut texts, rest) = fit(form, tokens)?;
        let within = match fit("in the? _ row|card|dialog|section?", rest) {
            Some((mut texts, [])) => texts.pop(),
            _ if rest.is_empty() => None,
            _ => return None,
        };
        texts.resize(2, String::new());
        let [first, second] = texts.try_into().ok()?;
        let is_empty_label = first.trim().is_empty() && form.contains('_');
        let command = command(first, second);
        (command != Command::Interact && !is_empty_label).then_some(Reading { command, within })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_forms_are_read() {
        let shown = Command::ExpectText { text: "Device saved".into() };
        assert_eq!(expectation("\"Device saved\" is shown").unwrap().command, shown);
        assert_eq!(instruction("Verify that the message “Device saved” appears.").unwrap().command, shown);
        assert_eq!(expectation("'A' is not shown").unwrap().command, Command::ExpectNoText { text: "A".into() });
        assert_eq!(
            instruction("Click the \"Edit\" button in the \"dev-3\" row"),
            Some(Reading { command: Command::Click { label: "Edit".into() }, within: Some("dev-3".into()) })
        );
        let fill = Command::Fill { label: "Name".into(), value: "A.".into() };
        assert_eq!(instruction("Type \"A.\" into \"Name\"").unwrap().command, fill);
    }

    #[test]
    fn a_sentence_with_anything_more_is_not_read() {
        for sentence in [
            "\"Saved\" is shown in green",
            "\"Saved\" is shown and the list is sorted",
            "\"Saved is shown",
            "\"\" is shown",
            "Saved is shown",
            "Do not click \"Save\"",
            "Click \"Save\" twice",
            "Open \"Settings\"",
            "Check \"Status\"",
            "",
        ] {
            assert_eq!(instruction(sentence), None, "{sentence}");
        }
        assert_eq!(expectation("Click \"Save\""), None);
    }
}
