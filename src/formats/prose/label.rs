//! The words that say what a heading or a line is: `Expected:`, `Step 2`, `TC-7: A title`.

use std::sync::LazyLock;

use regex::Regex;

use crate::formats::pattern;
use crate::formats::role::{Meaning, Role};

pub struct Label<'a> {
    pub name: &'a str,
    /// `None` for a name that Casebook does not know.
    pub meaning: Option<Meaning>,
    pub value: &'a str,
    pub has_colon: bool,
}

const LONGEST_LABEL: usize = 60;

impl<'a> Label<'a> {
    /// Reads `Name: value`, `**Name:** value`, or a name alone.
    pub fn of(text: &'a str) -> Option<Self> {
        let colon = text.split_once([':', '：']).filter(|(_, rest)| !rest.starts_with("//"));
        let (marked, value) = colon.unwrap_or((text, ""));
        if marked.len() > LONGEST_LABEL || marked.contains(['"', '“']) {
            return None;
        }
        // In `**Name:** value` the emphasis ends after the colon.
        let opening = &marked[..marked.len() - marked.trim_start_matches(['*', '_']).len()];
        let value = if marked.ends_with(opening) { value } else { without_closing(value, opening) };
        let name = marked.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '#' | ')'));
        Some(Self { name, meaning: Meaning::of(name), value: value.trim(), has_colon: colon.is_some() })
    }

    /// As [`Self::of`], and `2. Steps` is `Steps`.
    pub fn of_heading(text: &'a str) -> Option<Self> {
        Self::of(text.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ')' | ' ')))
    }

    pub fn role(&self) -> Option<Role> {
        self.meaning.map(|meaning| meaning.role)
    }
}

fn without_closing<'a>(value: &'a str, emphasis: &str) -> &'a str {
    value.strip_prefix(emphasis).or_else(|| value.strip_suffix(emphasis)).unwrap_or(value)
}

/// What follows `Step 3:`, which may be nothing.
pub fn step_title(text: &str) -> Option<&str> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^([*_]*)(?i-u:step)[ _#]*[0-9]+(?:\.[0-9]+)*[a-z]?([*_]*) *(?:[:.)–—-]([*_]*) *|$)")
    });
    let found = text.starts_with(['S', 's', '*', '_']).then(|| STEP.captures(text))??;
    let is_closed = !found[2].is_empty() || found.get(3).is_some_and(|closing| !closing.is_empty());
    let rest = &text[found.get_match().end()..];
    Some(match &found[1] {
        "" => text[found.get(3).map_or(text.len(), |closing| closing.start())..].trim_start(),
        _ if is_closed => rest,
        opening => rest.strip_suffix(opening).unwrap_or(rest),
    })
}

/// Parts `Click Save. Expected: it is saved` at the label.
pub fn split_expected(text: &str) -> Option<(&str, &str)> {
    static INSIDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?: *(?:[–—|→-]|[-=]>))? +[*_]*(?i-u:expected(?: results?| outcome)?)[*_]*:[*_]* +")
    });
    let found = text.contains(':').then(|| INSIDE.find(text))??;
    let is_quoted = text[..found.start()].matches(['"', '“', '”', '`']).count() % 2 == 1;
    (!is_quoted).then(|| (&text[..found.start()], &text[found.end()..]))
}

/// A case's heading.
pub struct Title<'a> {
    pub id: Option<&'a str>,
    pub title: &'a str,
    /// It says `Test case` or `TC`, so it is a case's wherever it stands.
    pub is_explicit: bool,
}

impl<'a> Title<'a> {
    pub fn of(heading: &'a str) -> Self {
        static PARTS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x) ^ (?<word> (?i-u: test\ ?case (?:\ id)? | (?:test\ )?scenario | test ) (?: \ *\#?[0-9]+(?:\.[0-9]+)* )? (?: \ *[:.–—-]\ + | \ *:\ * | $ ) | (?i-u: test\ ?case ) \ + )?
                (?: \[? (?<id> [A-Z][A-Za-z0-9]* (?:[-_][A-Z0-9][A-Za-z0-9]*)* [-_][A-Z]*[0-9]+ (?:\.[0-9]+)* [a-z]? | (?:C|TC|TR|T)[0-9]+ ) \]? (?: \ *[:.|–—-]\ + | :\ * | \ + | $ ) )?",
            )
        });
        let text = heading.strip_prefix("**").and_then(|it| it.strip_suffix("**")).filter(|it| !it.contains("**"));
        let text = text.unwrap_or(heading).trim();
        let parts = PARTS.captures(text).expect("each part of the pattern is optional");
        let (id, rest) = (parts.name("id").map(|id| id.as_str()), &text[parts.get_match().end()..]);
        let has_word =
            parts.name("word").is_some_and(|word| word.as_str().contains(|c: char| c == ':' || c.is_numeric()));
        let is_explicit = has_word || id.is_some_and(|id| id.starts_with("TC") || parts.name("word").is_some());
        match id {
            None if !has_word || rest.is_empty() => Self { id, title: text, is_explicit },
            _ => Self { id, title: rest, is_explicit },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_gives_its_id_and_title() {
        for (heading, id, title) in [
            ("P-1 Add a pot", Some("P-1"), "Add a pot"),
            ("**TC_POT_02: Add a pot**", Some("TC_POT_02"), "Add a pot"),
            ("Test Case 3 - Add a pot", None, "Add a pot"),
            ("Test case: [C12] Add a pot", Some("C12"), "Add a pot"),
            ("Test the pots", None, "Test the pots"),
            ("OAuth2 sign-in", None, "OAuth2 sign-in"),
        ] {
            let read = Title::of(heading);
            assert_eq!((read.id, read.title), (id, title));
        }
    }

    #[test]
    fn emphasis_around_a_label_is_not_part_of_its_value() {
        for line in ["**Action:** Click **Add**", "**Action**: Click **Add**", "Action: Click **Add**"] {
            assert_eq!(Label::of(line).unwrap().value, "Click **Add**");
        }
        for line in ["**Step 1:** Click **Add**", "Step 1 - Click **Add**", "**Step 1: Click **Add****"] {
            assert_eq!(step_title(line), Some("Click **Add**"));
        }
    }
}
