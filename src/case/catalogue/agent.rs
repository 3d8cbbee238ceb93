//! The verbs in which a language model may have a part.

use super::{Field, Kind, Verb};
use crate::case::Evidence;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    AiStep,
    Explore,
    ChatAsk,
}

pub(super) static VERBS: &[Verb] = &[
    Verb::action(
        "ai_step",
        "AI step",
        super::Op::Agent(Op::AiStep),
        "A step in your own words, judged by its evidence.",
    )
    .with(&[Field::optional(
        "evidence_spec",
        "Evidence",
        Kind::Data,
        "A list of checks, such as - {kind: ui_text, text: Saved}",
    )])
    .validated_by(|command| Evidence::of(command).map(drop)),
    Verb::action("explore", "Explore", super::Op::Agent(Op::Explore), "Surveys a screen read-only, and drafts cases.")
        .of(Field::optional(
            "target",
            "Starting point",
            Kind::Text,
            "A path, or a label to click; empty for this screen",
        )),
    Verb::action("chat_ask", "Ask the chat", super::Op::Agent(Op::ChatAsk), "Asks an assistant in the page.")
        .of(Field::optional(
            "target",
            "Question",
            Kind::Prose,
            "The message to send; `expected` is judged by the answer",
        ))
        .with(&[
            Field::optional("contains", "Answer contains", Kind::List, "Texts that the answer must hold")
                .after("for an answer with"),
            Field::optional(
                "confirm",
                "Confirmation",
                Kind::Text,
                "yes, no, if asked, or a reply or button of your own",
            )
            .after("and answer"),
            Field::optional("field", "Message field", Kind::Text, "Its label; by default the last text field"),
            Field::optional("send", "Send button", Kind::Text, "Its label; by default one called Send, or else Enter"),
        ]),
];
