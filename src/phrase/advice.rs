//! Why a sentence was not read, and how to write it.

use std::sync::LazyLock;

use super::pattern::Pattern;
use super::sentence::{LONGEST_SENTENCE, Mood};
use super::token::{Kind, Token};
use super::{clause, words};

/// A pattern, why such words are not read, and a sentence that is. `NAME` stands for the words in the slot `name`.
type Advice = (&'static str, &'static str, &'static str);

const NO_LABEL: &str = "It does not say what the control is called";
const NO_PAGE: &str = "No page has this name under the environment's `pages`";
const NO_TEXT: &str = "It does not quote what the page shows";

const ANY_MOOD: &[Advice] = &[
    ("* or/either *", "It leaves a choice open", ""),
    ("* e.g/eg/etc/example * | * such as *", "It gives an example, not the value to use", ""),
];

const DOING: &[Advice] = &[
    (
        "* procedure *",
        "No procedure has this name, or it takes other arguments",
        "Run the `add_user` procedure with name \"Ana\"",
    ),
    ("~wait * page/screen *", NO_PAGE, "Wait until the URL is /settings"),
    ("~wait *", "It does not say for how long, or for which text", "Wait until \"Done\" is shown"),
    ("(do not | don't/never) *", "It says what not to do", "Verify that \"Saved\" is not shown"),
    (
        "if/unless * | * if/unless/until/while *",
        "Its condition is not one that can be checked, or covers several steps",
        "If \"Accept cookies\" is shown, click \"Accept\"",
    ),
    ("~repeat *", "It refers to other steps; make those a procedure", "Click \"Next\" 3 times"),
    (
        "<log-in> *",
        "It does not say which account to use",
        "Log in with username \"ana\" and password ${secrets.ANA_PASSWORD}",
    ),
    ("(<go> | <open>) *", NO_PAGE, "Open /settings"),
    ("(<click> | <press> | ~double-click/right-click/hover) [<a>] {name} <kind> *", NO_LABEL, "Click \"NAME\""),
    ("(<click> | <press> | ~double-click/right-click/hover) [<a>] {name}", NO_LABEL, "Click \"NAME\""),
    (
        "(<enter> | ~set/change) * in/into [<a>] {name} <kind> | <enter> [<own>] [valid/invalid] {name}",
        "It does not quote the value and name the field, and the environment's `data` has no such entry",
        "Enter \"…\" in the \"NAME\" field",
    ),
    ("<choose> *", "It does not say which option to take", "Select \"Oslo\" from the \"City\" dropdown"),
];

const CHECKING: &[Advice] = &[
    ("* logged/signed in/out *", "No procedure that only checks lists it among its `phrases`", "\"Sign out\" is shown"),
    (
        "* redirected/taken/navigated/directed * | * page/screen (<is> * | ~load/open/appear)",
        NO_PAGE,
        "The URL is /settings",
    ),
    ("* alert *", "An alert may be the browser's, which is checked as it is answered", "Accept the alert \"Saved\""),
    ("* <url> *", "It does not give the whole path", "The URL is /settings"),
    (
        "* no/not/never/isn't/aren't/doesn't/shouldn't/cannot/disappears *",
        "Only a quoted text can be checked for absence",
        "\"Invalid password\" is not shown",
    ),
    (
        "the * indicator/badge/banner/logo/icon <is> <shown>",
        "It does not quote what the page shows, and the environment's `data` has no such entry",
        "\"Signed in as\" is shown",
    ),
    ("{name} (<is> <shown> | ~appear)", NO_TEXT, "\"NAME\" is shown"),
];

const OTHERWISE: [(&str, &str); 2] = [
    ("It names no control to use, and no procedure lists it among its `phrases`", "Click \"Save\""),
    (NO_TEXT, "\"Saved\" is shown"),
];

static PATTERNS: LazyLock<[Vec<Pattern>; 3]> =
    LazyLock::new(|| [ANY_MOOD, DOING, CHECKING].map(|table| table.iter().map(|(it, ..)| Pattern::new(it)).collect()));

/// Why, and a rewording. `tokens` start at the clause that could not be read.
pub fn on(tokens: &[Token], mood: Mood) -> (&'static str, String) {
    let tokens = clause::without_lead(tokens);
    let claim = clause::verified(tokens);
    let is_check = mood == Mood::Checking || claim.is_some();
    let (why, example) = OTHERWISE[usize::from(is_check)];
    if tokens.len() > LONGEST_SENTENCE {
        return ("It is too long; divide it into sentences", example.into());
    }
    if tokens.iter().any(|token| token.kind == Kind::Word && token.text.contains(['"', '“', '`'])) {
        return ("A quotation is not closed", example.into());
    }
    let tokens = claim.unwrap_or(if is_check { tokens } else { clause::without_subject(tokens) });
    let (table, patterns) = if is_check { (CHECKING, &PATTERNS[2]) } else { (DOING, &PATTERNS[1]) };
    let mut advice = ANY_MOOD.iter().zip(&PATTERNS[0]).chain(table.iter().zip(patterns));
    let found = advice.find_map(|((_, why, rewording), pattern)| {
        pattern.read(tokens, |fit| {
            let rewording = if rewording.is_empty() { example } else { rewording };
            Some((*why, rewording.replace("NAME", &fit.get("name").and_then(guess).unwrap_or_else(|| "…".into()))))
        })
    });
    let (why, rewording) = found.unwrap_or((why, example.into()));
    let has_quotation = tokens.iter().any(Token::is_literal);
    let why = if has_quotation && [NO_LABEL, NO_TEXT, OTHERWISE[0].0].contains(&why) {
        "Some of its words are not understood"
    } else {
        why
    };
    (why, rewording)
}

/// What the writer may have meant as a name: a quotation, or words that describe nothing.
fn guess(tokens: &[Token]) -> Option<String> {
    let is_plain = |token: &Token| token.kind == Kind::Word && !token.is_prose() && !words::is_page_part(&token.lower);
    let quoted = tokens.iter().find(|token| token.is_literal()).map(|token| token.text.to_owned());
    quoted.or_else(|| (tokens.len() <= 4 && tokens.iter().all(is_plain)).then(|| super::token::joined(tokens)))
}
