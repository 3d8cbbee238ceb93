//! Talking to an assistant in the page.

use crate::phrase::draft::Draft;
use crate::phrase::form::Table;
use crate::phrase::token::literal;

pub static FORMS: Table = Table::of(&[
    (
        "(~ask <assistant> [:] {question} \
         | ~send/submit [the] [message/prompt/question] {question} to/in <assistant>) \
         [[,] (confirming | [and] ~confirm) (if/when asked | if/when it asks) +confirms]",
        |said| {
            let asking = Draft::new("chat_ask", literal(said.get("question")?)?);
            if said.has("confirms") { asking.with("confirm", "if asked") } else { asking }.alone()
        },
    ),
    // Asking has waited for the answer already.
    (
        "~wait (for/until <assistant> ([to] ~respond/answer | to reply | replies | has responded/answered/replied) \
         | for [the] [agent/assistant/ai/agent's/assistant's] response/answer/reply)",
        |said| {
            said.context.earlier.last().filter(|step| step.verb() == "chat_ask")?;
            Draft::new("wait", "1ms").alone()
        },
    ),
]);
