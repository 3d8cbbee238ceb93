//! The inputs of a step, and what each kind may hold.

use std::num::NonZeroU32;

use crate::case::{Node, Problem, scalars};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Text that may span lines.
    Prose,
    /// The name of the variable that the step gives a value.
    Name,
    /// A whole number from 1.
    Position,
    Duration,
    Flag,
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    /// Texts, as a list or one a line.
    List,
    /// Any YAML.
    Data,
    /// A map of a procedure's arguments.
    Arguments,
}

impl Kind {
    /// True if it may be a list or a map.
    pub fn is_structured(self) -> bool {
        matches!(self, Self::List | Self::Data | Self::Arguments)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    pub help: &'static str,
    /// The word before the value when the step is read as a line: Fill Password *with* ….
    /// A field without one is left out of that line.
    pub joiner: &'static str,
    pub is_required: bool,
    /// For a flag: `false` is not the same as leaving it out.
    pub false_counts: bool,
}

impl Field {
    pub(super) const fn optional(key: &'static str, label: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { key, label, kind, help, joiner: "", is_required: false, false_counts: false }
    }

    pub(super) const fn required(key: &'static str, label: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { is_required: true, ..Self::optional(key, label, kind, help) }
    }

    pub(super) const fn target(label: &'static str, help: &'static str) -> Self {
        Self::required("target", label, Kind::Text, help)
    }

    pub(super) const fn either_way(self) -> Self {
        Self { false_counts: true, ..self }
    }

    pub(super) const fn after(self, joiner: &'static str) -> Self {
        Self { joiner, ..self }
    }

    /// Refuses a value of the wrong shape. `key` is where the step keeps it.
    pub(in crate::case) fn check_shape(&self, key: &str, node: &Node) -> Result<(), Problem> {
        let (fault, fix) = match self.kind {
            _ if node.is_absent() => return Ok(()),
            Kind::Data => return Ok(()),
            Kind::Arguments if node.is_map() => return Ok(()),
            Kind::Arguments => ("a map", "put `name: value` lines under it"),
            Kind::List if !node.is_map() && node.items().iter().all(|item| item.as_text().is_some()) => return Ok(()),
            Kind::List => {
                ("a list of texts", "write it like `[First, Second]`, with quotes around text that holds `: `")
            }
            _ if node.as_text().is_some() => return Ok(()),
            _ => ("text", "put the text in quotes if it starts with `[` or `{`, or holds `: `"),
        };
        Err(Problem::new(node.line, format!("`{key}` must be {fault}"), fix).at_key(key))
    }

    /// Refuses a text that is not of this kind.
    pub(in crate::case) fn check_text(&self, key: &str, text: &str) -> Result<(), Problem> {
        let text = text.trim();
        let form = match self.kind {
            _ if text.is_empty() && !self.is_required => return Ok(()),
            Kind::Name if !scalars::is_name(text) => "a name of letters, digits and `_`, such as `order_id`".to_owned(),
            Kind::Position if text.parse::<NonZeroU32>().is_err() => "a whole number from 1".to_owned(),
            Kind::Duration if scalars::duration(text).is_none() => {
                "a time with its unit, such as `500ms` or `30s`, up to a day".to_owned()
            }
            Kind::Flag if scalars::flag(text).is_none() => "`true` or `false`".to_owned(),
            Kind::Choice(words) if !words.iter().any(|word| word.eq_ignore_ascii_case(text)) => {
                format!("one of {}", words.join(", "))
            }
            _ => return Ok(()),
        };
        Err(Problem::new(0, format!("`{key}` cannot be `{text}`"), format!("write {form}")).at_key(key))
    }
}

/// Keys that any step takes.
pub static COMMON_FIELDS: &[Field] = &[
    Field::optional("action", "Description", Kind::Prose, "The step in your own words, for reports"),
    Field::optional("expected", "Expected", Kind::Prose, "What should be true afterwards, such as \"Saved\" is shown"),
    Field::optional("in", "Within", Kind::Text, "Text of the row, card, dialog or section to look in"),
    Field::optional("nth", "Match number", Kind::Position, "Which of several equal matches, from 1"),
    Field::optional("timeout", "Timeout", Kind::Duration, "How long to wait, such as 500ms or 30s; 10s by default"),
    Field::optional("poll", "Poll", Kind::Duration, "For a slow result: the first of five doubling waits, such as 10s"),
    Field::optional("if", "Only if", Kind::Data, "Such as ${plan} == pro, or \"Cookies\" is shown"),
    Field::optional("unless", "Unless", Kind::Data, "Skip the step if this holds"),
    Field::optional("for_each", "For each", Kind::Data, "Repeat the step with ${item} as each of a list"),
    Field::optional("as", "As user", Kind::Text, "A name for a second user, who has a browser of their own"),
    Field::optional("wait_for_content_change", "Wait for a change", Kind::Flag, "Fail unless the page's text changes"),
    Field::optional("capture", "Capture", Kind::Data, "A baseline to compare the page with afterwards"),
    Field::optional("continue_on_error", "Continue on error", Kind::Flag, "Go on with the next step if this one fails"),
];
