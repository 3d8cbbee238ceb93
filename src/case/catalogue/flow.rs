//! The verbs that steer a case.

use super::{Field, Kind, Verb};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Call,
    Set,
    Wait,
    NewSession,
    Conclude,
}

pub(super) static VERBS: &[Verb] = &[
    Verb::action("call", "Call", super::Op::Flow(Op::Call), "Runs a procedure.")
        .of(Field::target("Procedure", "The procedure's name"))
        .with(&[
            Field::optional("with", "Arguments", Kind::Arguments, "A value for each of its parameters"),
            Field::optional("remember", "Remember", Kind::Data, "Other names for what it returns, as mine: theirs"),
        ]),
    Verb::action("set", "Set", super::Op::Flow(Op::Set), "Gives a variable a value.")
        .of(Field::required("target", "Variable", Kind::Name, "The variable's name"))
        .with(&[Field::required("value", "Value", Kind::Text, "May hold other variables")]),
    Verb::action("wait", "Wait", super::Op::Flow(Op::Wait), "Pauses. A check waits by itself, so few cases need this.")
        .of(Field::required("target", "Time", Kind::Duration, "Such as 500ms or 2s")),
    Verb::action(
        "new_session",
        "New session",
        super::Op::Flow(Op::NewSession),
        "Closes the user's pages and forgets their cookies and storage.",
    ),
    Verb::action(
        "conclude",
        "Conclude",
        super::Op::Flow(Op::Conclude),
        "Ends a step that cannot pass; use it with `if`.",
    )
    .of(Field::required(
        "target",
        "Outcome",
        Kind::Choice(&["failed", "blocked", "inconclusive"]),
        "failed, blocked or inconclusive",
    ))
    .with(&[Field::required("because", "Reason", Kind::Text, "What the report says").after("because")]),
];
