//! Messages as HTML. Pages, the report file and the mail all show them through this.

use std::fmt::Display;
use std::sync::LazyLock;

use askama::filters::{Html, Safe, escape};
use regex::{Captures, Regex};

use crate::patterns::pattern;

/// What a message quotes from a user or a page is matched too, so that its backticks stay.
static MARKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"“[^“”]*”|\B`([^`\n]+)`\B"));

/// Escaped, with what stands between backticks as code.
pub fn coded(message: impl Display) -> Safe<String> {
    let Ok(escaped) = escape(message, Html);
    Safe(marked(&escaped.0.to_string(), "<code>", "</code>"))
}

/// For a placeholder or a tooltip, which can hold no element.
pub fn plain(message: impl Display) -> String {
    marked(&message.to_string(), "", "")
}

fn marked(text: &str, before: &str, after: &str) -> String {
    let mark = |found: &Captures<'_>| match found.get(1) {
        Some(code) => format!("{before}{}{after}", code.as_str()),
        None => found[0].to_owned(),
    };
    MARKED.replace_all(text, mark).into_owned()
}
