//! Lines of prose, and the items of the list that they form.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::formats::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Bullet,
    Number(u32),
}

/// How a line follows the one before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Join {
    #[default]
    Next,
    /// The same sentence may go on.
    Wrapped,
    /// After an empty line.
    Apart,
}

#[derive(Debug, Clone, Default)]
pub struct Line {
    pub line: u32,
    pub indent: usize,
    pub marker: Option<Marker>,
    pub text: String,
    pub join: Join,
}

#[derive(Debug, Clone, Default)]
pub struct Item {
    pub line: u32,
    pub marker: Option<Marker>,
    pub text: String,
}

impl Marker {
    pub fn number(marker: Option<Self>) -> Option<u32> {
        if let Some(Self::Number(number)) = marker { Some(number) } else { None }
    }

    /// The marker that a text starts with, and what follows it.
    pub fn split(text: &str) -> (Option<Self>, &str) {
        if let Some(rest) = text
            .strip_prefix(['-', '*', '+', '–'])
            .filter(|rest| rest.starts_with([' ', '\t']))
            .or_else(|| text.strip_prefix(['•', '·', '◦', '▪', '●', '○', '\u{f0b7}']))
        {
            return (Some(Self::Bullet), without_box(rest.trim_start()));
        }
        let digits = text.strip_prefix('(').unwrap_or(text);
        let (number, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
        let spaced = || [": ", "- ", " - ", " – "].iter().find_map(|end| rest.strip_prefix(end));
        let rest = rest.strip_prefix(".)").or_else(|| rest.strip_prefix(['.', ')', '、'])).or_else(spaced);
        match (number.parse(), rest) {
            (Ok(number @ ..1000), Some(rest)) if !rest.starts_with(|c: char| c.is_ascii_digit()) => {
                (Some(Self::Number(number)), without_box(rest.trim_start()))
            }
            _ => (None, text),
        }
    }
}

pub fn without_box(text: &str) -> &str {
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|ticked| text.strip_prefix(ticked)).unwrap_or(text)
}

impl Line {
    pub fn parse(raw: &str, line: u32, join: Join) -> Self {
        let indent = raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let (marker, text) = Marker::split(raw.trim());
        Self { line, indent, marker, text: text.to_owned(), join }
    }

    /// Numbers are set flush right, so one column's difference means nothing.
    pub fn is_deeper_than(&self, indent: usize) -> bool {
        self.indent > indent + 1
    }

    /// The line with its marker.
    pub fn written(&self) -> Cow<'_, str> {
        match self.marker {
            None => Cow::Borrowed(&self.text),
            Some(Marker::Bullet) => Cow::Owned(format!("- {}", self.text)),
            Some(Marker::Number(number)) => Cow::Owned(format!("{number}. {}", self.text)),
        }
    }
}

/// The lines that are not empty. `line_of` gives the file's line for each, counted from 0.
pub fn of_text(text: &str, line_of: impl Fn(u32) -> u32) -> Vec<Line> {
    let (mut lines, mut join) = (Vec::new(), Join::Next);
    for (raw, at) in text.lines().zip(0..) {
        if raw.trim().is_empty() {
            join = Join::Apart;
        } else {
            lines.push(Line::parse(raw, line_of(at), std::mem::take(&mut join)));
        }
    }
    lines
}

/// As [`of_text`], for a cell, where a list is often squeezed onto one line.
pub fn of_cell(text: &str, line: u32) -> Vec<Line> {
    of_text(&unfolded(text), |_| line)
}

fn unfolded(text: &str) -> Cow<'_, str> {
    static ESCAPED_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\\r)?\\n\s*([0-9]+[.)]|[-*•] |\p{Lu})"));
    if text.contains('\n') {
        return Cow::Borrowed(text);
    }
    if text.contains("\\n") && ESCAPED_END.is_match(text) {
        return ESCAPED_END.replace_all(text, "\n$1");
    }
    match Marker::split(text).0 {
        Some(Marker::Number(1)) => Cow::Owned(at_each_number(text)),
        _ if !text.contains(['"', '“', '`']) && !text.starts_with('|') && text.contains(" | ") => {
            Cow::Owned(text.replace(" | ", "\n"))
        }
        _ => Cow::Borrowed(text),
    }
}

/// Breaks `1. Open 2. Click` before each next number that stands outside quotes and starts a sentence.
fn at_each_number(text: &str) -> String {
    const SEPARATORS: [char; 4] = ['|', ';', ',', '→'];
    let (mut lines, mut start, mut next, mut is_quoted, mut previous) = (Vec::new(), 0, 2, false, '1');
    for (at, c) in text.char_indices() {
        is_quoted ^= matches!(c, '"' | '“' | '”' | '`');
        if c.is_ascii_digit()
            && !is_quoted
            && (previous == ' ' || SEPARATORS.contains(&previous))
            && let (Some(Marker::Number(number)), rest) = Marker::split(&text[at..])
            && number == next
            && !rest.is_empty()
        {
            let before = text[start..at].trim_end();
            if before.ends_with(SEPARATORS) || before.ends_with('.') || !rest.starts_with(char::is_lowercase) {
                lines.push(before.trim_end_matches(SEPARATORS).trim_end_matches("->"));
                (start, next) = (at, next + 1);
            }
        }
        previous = c;
    }
    lines.push(&text[start..]);
    lines.join("\n")
}

/// The outermost items. What is nested in one, or runs on from it, stays part of its text.
pub fn items(lines: &[Line]) -> Vec<Item> {
    let (mut items, mut indent): (Vec<Item>, usize) = (Vec::new(), 0);
    for line in lines {
        let runs_on = line.join != Join::Apart && line.text.starts_with(char::is_lowercase);
        let belongs_to = |last: &Item| match (last.marker, line.marker) {
            (None, Some(_)) => last.text.ends_with(':') && line.marker == Some(Marker::Bullet),
            _ if line.is_deeper_than(indent) => true,
            (Some(Marker::Number(_)), Some(Marker::Bullet)) => true,
            (Some(_), Some(_)) => false,
            (Some(_), None) => line.join != Join::Apart || last.text.ends_with(':'),
            (None, None) => last.text.ends_with([':', ',']) || runs_on && line.join == Join::Wrapped,
        };
        match items.last_mut().filter(|last| belongs_to(last)) {
            Some(last) => {
                let is_wrapped =
                    line.join == Join::Wrapped && line.marker.is_none() && !last.text.ends_with([':', '.']);
                let gap = if is_wrapped { " " } else { "\n" };
                last.text.extend([if last.text.is_empty() { "" } else { gap }, &line.written()]);
            }
            None => {
                items.push(Item { line: line.line, marker: line.marker, text: line.text.clone() });
                indent = line.indent;
            }
        }
    }
    items
}

/// True for a sentence that tells a tester to do something in an application.
pub fn is_instruction(text: &str) -> bool {
    static VERB: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)^[*_]*((the )?user |i )?(open|go|navigate|visit|launch|click|tap|press|enter|type|fill|select|choose|tick|untick|check|uncheck|verify|validate|assert|expect|observe|log ?(in|out)|sign ?(in|out)|wait|hover|scroll|upload|submit|reload|refresh|search|given|when|then|and)(e?s)?\b",
        )
    });
    VERB.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_split_only_where_a_step_starts() {
        for (cell, expected) in [
            ("1. Open Pots | 2. Click Add", &["Open Pots", "Click Add"][..]),
            (r"1) Open Pots\n2) Click Add", &["Open Pots", "Click Add"]),
            ("1.Open Pots 2.Type 2.5 3. Save", &["Open Pots", "Type 2.5", "Save"]),
            ("1. Type \"1. A 2. B\"", &["Type \"1. A 2. B\""]),
            (r"Type C:\new\notes", &[r"Type C:\new\notes"]),
            ("1. Fill in:\n- Name\n- Size\n2. Save\nand wait", &["Fill in:\n- Name\n- Size", "Save\nand wait"]),
            ("-5 is shown\n1.5 kg is shown", &["-5 is shown", "1.5 kg is shown"]),
        ] {
            let texts: Vec<String> = items(&of_cell(cell, 1)).into_iter().map(|item| item.text).collect();
            assert_eq!(texts, expected, "{cell}");
        }
    }
}
