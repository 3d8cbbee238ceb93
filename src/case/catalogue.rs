//! Every verb, declared once. Validation, the form's inputs and the reference page derive from here.

use std::sync::LazyLock;

use super::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Text that may span lines.
    Prose,
    /// A whole number from 1.
    Position,
    Duration,
    Flag,
}

/// One input of a step.
#[derive(Debug)]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: Kind,
    pub help: &'static str,
    /// The word before the value when the step is read as a line: Fill Password *with* ….
    pub joiner: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Action,
    /// Verifies itself, so `expected` text that nothing can read is only a label.
    Check,
    PlainEnglish,
    /// Read, edited and saved, but `blocked` when run.
    NotRunnable,
}

#[derive(Debug)]
pub struct Verb {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub family: Family,
    /// What the verb's own key holds. A verb without one has no short form.
    pub target: Option<Field>,
    /// Keys that the verb needs beside its target.
    pub fields: &'static [Field],
    /// Makes the command from the target and `value`.
    pub(super) command: fn(String, String) -> Command,
}

const fn field(key: &'static str, label: &'static str, kind: Kind, joiner: &'static str, help: &'static str) -> Field {
    Field { key, label, kind, help, joiner }
}

const fn target(label: &'static str, help: &'static str) -> Option<Field> {
    Some(field("target", label, Kind::Text, "", help))
}

const LABEL: Option<Field> = target("Label", "What a person would call the control, or css=…");

const fn action(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    command: fn(String, String) -> Command,
) -> Verb {
    Verb { name, label, help, family: Family::Action, target: LABEL, fields: &[], command }
}

const fn check(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    command: fn(String, String) -> Command,
) -> Verb {
    Verb { family: Family::Check, ..action(name, label, help, command) }
}

const fn not_runnable(name: &'static str, label: &'static str, target: Option<Field>) -> Verb {
    let help = "Kept in the file. This version of Casebook cannot run it.";
    Verb { name, label, help, family: Family::NotRunnable, target, fields: &[], command: |_, _| Command::NotRunnable }
}

pub const INTERACT: &str = "interact";

/// Keys that any step takes.
pub static COMMON_FIELDS: &[Field] = &[
    field("action", "Description", Kind::Prose, "", "The step in your own words, for reports"),
    field("expected", "Expected", Kind::Prose, "", "What should be true afterwards, such as \"Saved\" is shown"),
    field("in", "Within", Kind::Text, "in", "Text of the row, card, dialog or section to look in"),
    field("nth", "Match number", Kind::Position, "match", "Which of several equal matches, from 1"),
    field("timeout", "Timeout", Kind::Duration, "within", "How long to wait, such as 500ms or 30s; 10s by default"),
    field("continue_on_error", "Continue on error", Kind::Flag, "", "Go on with the next step if this one fails"),
];

/// The verbs with a short form, and plain English.
pub static VERBS: &[Verb] = &[
    Verb {
        target: target("Address", "A path such as /login, or an http(s) URL"),
        ..action("open", "Open", "Goes to a page.", |url, _| Command::Open { url })
    },
    action("click", "Click", "Clicks a control.", |label, _| Command::Click { label }),
    action("double_click", "Double-click", "Clicks a control twice.", |label, _| Command::DoubleClick { label }),
    action("hover", "Hover", "Moves the pointer over a control.", |label, _| Command::Hover { label }),
    action("check", "Tick", "Ticks a box, and fails unless it ends ticked.", |label, _| Command::Check { label }),
    action("uncheck", "Untick", "Clears a box, and fails unless it ends clear.", |label, _| Command::Uncheck { label }),
    Verb {
        fields: &[field("value", "Value", Kind::Text, "with", "Replaces what was there; empty clears the field")],
        ..action("fill", "Fill", "Types into a field.", |label, value| Command::Fill { label, value })
    },
    Verb {
        fields: &[field("value", "Option", Kind::Text, "option", "The text of the option")],
        ..action("select", "Select", "Picks an option.", |label, value| Command::Select { label, value })
    },
    Verb {
        target: target("Key", "Such as Enter or Control+A"),
        ..action("press", "Press", "Presses a key.", |key, _| Command::Press { key })
    },
    Verb {
        target: target("Text", "Text that a person can see"),
        ..check("expect_text", "Expect text", "Checks that text is shown.", |text, _| Command::ExpectText { text })
    },
    Verb {
        target: target("Text", "Text that a person cannot see"),
        ..check("expect_no_text", "Expect no text", "Checks that text is not shown.", |text, _| Command::ExpectNoText {
            text,
        })
    },
    Verb {
        fields: &[field("value", "Value", Kind::Text, "to be", "For a select, the text of the option")],
        ..check("expect_value", "Expect value", "Checks what a field holds.", |label, value| Command::ExpectValue {
            label,
            value,
        })
    },
    Verb {
        target: target("Address", "The whole path or URL; the query counts only if given"),
        ..check("expect_url", "Expect address", "Checks where the browser is.", |url, _| Command::ExpectUrl { url })
    },
    Verb {
        family: Family::PlainEnglish,
        target: None,
        ..action(INTERACT, "Plain English", "A step in your own words.", |_, _| Command::Interact)
    },
    not_runnable("call", "Call", target("Procedure", "The procedure's name")),
    not_runnable("http", "Request", target("Request", "A method and a path")),
    not_runnable("script", "Script", target("Script", "A name under _scripts/")),
    not_runnable("check_rules", "Check rules", target("Rules", "all, or names")),
    not_runnable("capture", "Capture", target("Baseline", "The baseline's name")),
];

/// Names that `type` or `nav_action` may hold beside those above.
static LONG_FORM: LazyLock<Vec<Verb>> = LazyLock::new(|| {
    include_str!("long_form_verbs.txt").split_whitespace().map(|name| not_runnable(name, name, None)).collect()
});

pub fn all() -> impl Iterator<Item = &'static Verb> {
    VERBS.iter().chain(LONG_FORM.iter())
}

pub fn verb(name: &str) -> Option<&'static Verb> {
    all().find(|verb| verb.name == name)
}

/// The verb that a step's key names in the short form.
pub fn short_verb(key: &str) -> Option<&'static Verb> {
    VERBS.iter().find(|verb| verb.name == key && verb.target.is_some())
}

impl Verb {
    /// The verb's own fields, then those that any step takes.
    pub fn all_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.fields.iter().chain(COMMON_FIELDS)
    }

    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.all_fields().find(|field| field.key == key)
    }
}
