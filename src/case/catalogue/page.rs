//! The verbs that work in the browser.

use super::{Field, Kind, Verb};
use crate::case::{Command, Key, Problem, key};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Open,
    Click,
    DoubleClick,
    Hover,
    Check,
    Uncheck,
    Fill,
    Select,
    Press,
    ExpectText,
    ExpectNoText,
    ExpectValue,
    ExpectUrl,
}

const LABEL: Field = Field::target("Label", "What a person would call the control, or css=…");

const fn action(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Verb {
    Verb::action(name, label, super::Op::Page(op), help).of(LABEL)
}

const fn check(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Verb {
    Verb::check(name, label, super::Op::Page(op), help).of(LABEL)
}

const fn value(label: &'static str, joiner: &'static str, help: &'static str) -> Field {
    Field::required("value", label, Kind::Text, help).after(joiner)
}

pub(super) static VERBS: &[Verb] = &[
    action("open", "Open", Op::Open, "Goes to a page.")
        .of(Field::target("Address", "A path such as /login, or an http(s) URL")),
    action("click", "Click", Op::Click, "Clicks a control."),
    action("double_click", "Double-click", Op::DoubleClick, "Clicks a control twice."),
    action("hover", "Hover", Op::Hover, "Moves the pointer over a control."),
    action("check", "Tick", Op::Check, "Ticks a box, and fails unless it ends ticked."),
    action("uncheck", "Untick", Op::Uncheck, "Clears a box, and fails unless it ends clear."),
    action("fill", "Fill", Op::Fill, "Types into a field.").with(&[value(
        "Value",
        "with",
        "Replaces what was there; empty clears the field",
    )]),
    action("select", "Select", Op::Select, "Picks an option.").with(&[value(
        "Option",
        "option",
        "The text of the option",
    )]),
    action("press", "Press", Op::Press, "Presses a key.")
        .of(Field::target("Key", "Such as Enter or Control+A"))
        .validated_by(known_key),
    check("expect_text", "Expect text", Op::ExpectText, "Checks that text is shown.")
        .of(Field::target("Text", "Text that a person can see")),
    check("expect_no_text", "Expect no text", Op::ExpectNoText, "Checks that text is not shown.")
        .of(Field::target("Text", "Text that a person cannot see")),
    check("expect_value", "Expect value", Op::ExpectValue, "Checks what a field holds.").with(&[value(
        "Value",
        "to be",
        "For a select, the text of the option",
    )]),
    check("expect_url", "Expect address", Op::ExpectUrl, "Checks where the browser is.")
        .of(Field::target("Address", "The whole path or URL; the query counts only if given")),
];

fn known_key(command: &Command) -> Result<(), Problem> {
    match command.target.parse::<Key>() {
        Err(fault) if !command.is_open(&command.target) => Err(Problem::new(0, fault, key::HOW_TO_NAME)),
        _ => Ok(()),
    }
}
