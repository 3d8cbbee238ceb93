//! Which texts of a gesture are passwords, keys or tokens.

use std::sync::LazyLock;

use regex::Regex;

use crate::browser::record::Gesture;
use crate::case::{Node, credentials};
use crate::patterns::pattern;

const NAMES: &str = "password|passwd|pwd|passphrase|passcode|secret|token|pin|(api|access|secret|private) ?key";
/// In a text on the page, only its length and a digit tell `Token: tk81xKw7` from `Token: expired`.
const SHORTEST_SHOWN: usize = 8;

pub(super) struct Password<'a> {
    /// What it is called, if anything.
    pub label: &'a str,
    pub value: &'a str,
}

/// A field that shows what is typed may still be for a credential, as may a prompt or an address.
pub(super) fn passwords_of(gesture: &Gesture) -> Vec<Password<'_>> {
    let (label, text_at) = (gesture.way.label.as_str(), |key: &str| gesture.fields.get(key)?.as_str());
    let question = match gesture.verb.as_str() {
        "open" | "expect_url" => return in_address(label),
        "expect_text" => return in_shown_text(label),
        "fill" | "expect_value" => Some(label),
        "dialog" => text_at("text"),
        _ => None,
    };
    let Some((question, value)) = question.zip(text_at("value").filter(|value| !value.is_empty())) else {
        return Vec::new();
    };
    let (node, mut sent) = (Node::text(value), Vec::new());
    credentials::collect_sent(question, &node, &mut sent);
    // The field for a token's name may well have the id `token`.
    let is_identified = !words_of(question).ends_with("name") && gesture.identifiers.iter().any(|it| asks_for_one(it));
    let is_one = gesture.is_masked || !sent.is_empty() || asks_for_one(question) || is_identified;
    if is_one { vec![Password { label, value }] } else { Vec::new() }
}

/// That of the login, and those in the query and the fragment, in their order. Each is a slice of the address.
pub(super) fn in_address(address: &str) -> Vec<Password<'_>> {
    let (place, rest) = address.split_once(['?', '#']).unwrap_or((address, ""));
    let logins = credentials::in_address(place).into_iter().map(|value| Password { label: "", value });
    let parameters = rest.split(['?', '#', '&']).flat_map(|part| match part.split_once('=') {
        Some((label, value)) if !value.is_empty() && asks_for_one(label) => vec![Password { label, value }],
        _ => credentials::in_address(part).into_iter().map(|value| Password { label: "", value }).collect(),
    });
    logins.chain(parameters).collect()
}

fn in_shown_text(text: &str) -> Vec<Password<'_>> {
    let is_made_up = |value: &&str| value.len() >= SHORTEST_SHOWN && value.contains(|c: char| c.is_ascii_digit());
    credentials::named_in(text).into_iter().filter(is_made_up).map(|value| Password { label: "", value }).collect()
}

/// True for `Token for GitHub` and `apiKey`. In `Token name`, the next word says that something else is meant.
fn asks_for_one(label: &str) -> bool {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        let idle = "for|from|of|to|you|that|here|below|again|value|code|input|field";
        pattern(&format!(r"(?-u:\b)({NAMES})( ({idle})(?-u:\b)| ?[0-9(,:*.!?–—]| - |$)"))
    });
    ASKING.is_match(&words_of(label))
}

/// In lower case, with spaces between the parts of an identifier.
fn words_of(label: &str) -> String {
    static JOINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([a-z])([A-Z])|([A-Za-z])[-.]([A-Za-z])|[_\[\]]+"));
    JOINTS.replace_all(label, "$1$3 $2$4").trim().to_lowercase()
}
