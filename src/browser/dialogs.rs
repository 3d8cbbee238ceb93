//! Alerts, confirmations and prompts. They stop the page, so each is answered at once, as was arranged beforehand.

use std::time::Duration;

use humantime::format_duration;
use serde_json::{Value, json};

use super::connection::text_at;
use super::target::Clock;
use super::{Done, Error, Page, Result};

const MOST_KEPT: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// With the text for a prompt, or else its default.
    Accept(Option<String>),
    Dismiss,
}

#[derive(Debug, Clone)]
struct Dialog {
    kind: String,
    text: String,
    reply: Reply,
}

/// A tab's dialogs since its last action began.
#[derive(Debug, Default)]
pub struct Dialogs {
    /// For the first dialog, the second and so on. Any further one is accepted.
    replies: Vec<Reply>,
    shown: Vec<Dialog>,
    /// How many of those a step has answered for.
    claimed: usize,
    notes: Vec<String>,
}

impl Dialogs {
    pub fn action_began(&mut self) {
        self.shown.clear();
        self.claimed = 0;
    }

    /// Notes a dialog, and gives the parameters of its answer.
    pub fn answer(&mut self, event: &Value) -> Value {
        let (kind, text) = (text_at(event, "/type").to_owned(), text_at(event, "/message").to_owned());
        let reply = self.replies.get(self.shown.len()).cloned().unwrap_or(Reply::Accept(None));
        let (verb, answer) = match &reply {
            Reply::Accept(typed) => {
                let typed = typed.as_deref().unwrap_or(text_at(event, "/defaultPrompt"));
                ("Accepted", json!({"accept": true, "promptText": typed}))
            }
            Reply::Dismiss => ("Dismissed", json!({"accept": false})),
        };
        if self.notes.len() < MOST_KEPT {
            self.notes.push(format!("{verb} the {kind} “{text}”."));
        }
        if self.shown.len() < MOST_KEPT {
            self.shown.push(Dialog { kind, text, reply });
        }
        answer
    }
}

impl Page {
    /// Says how to answer the dialogs that the next action opens, in their order.
    pub fn prepare_for_dialogs(&self, replies: Vec<Reply>) {
        self.change(|state| state.dialogs.replies = replies);
    }

    /// Checks that the last action opened another dialog, which holds `text` and got `reply`.
    pub async fn expect_dialog(&self, reply: &Reply, text: Option<&str>, timeout: Duration) -> Result<Done> {
        let at = self.look(|state| state.dialogs.claimed);
        self.change(|state| {
            let replies = &mut state.dialogs.replies;
            replies.resize(replies.len().max(at + 1), Reply::Accept(None));
            replies[at] = reply.clone();
        });
        self.wait_until(Clock::start(timeout).end(), |state| state.dialogs.shown.len() > at).await?;
        let Some(Dialog { kind, text: shown, reply: given }) = self.look(|state| state.dialogs.shown.get(at).cloned())
        else {
            let message = format!("No alert, confirmation or prompt opened within {}.", format_duration(timeout));
            return Err(Error::failed(
                message,
                "a dialog of the browser",
                "none; for one that the page draws, use `click`",
            ));
        };
        self.change(|state| state.dialogs.claimed = at + 1);
        let mut done = Done::default();
        if let Some(text) = text {
            let arguments = json!([shown, text]);
            match self.ask_the_page::<Option<bool>>("holdsPhrase", arguments, Clock::start(timeout)).await? {
                Some(true) => {}
                Some(false) => done = Done::but(format!("The {kind} says “{shown}”, in another letter case.")),
                None => {
                    let message = format!("The {kind} does not say “{text}”.");
                    return Err(Error::failed(message, format!("“{text}”"), format!("“{shown}”")));
                }
            }
        }
        match reply {
            Reply::Accept(Some(_)) if kind != "prompt" => {
                Err(Error::failed(format!("The {kind} “{shown}” takes no text."), "a prompt", kind))
            }
            _ if given != *reply => Err(Error::Blocked(format!(
                "The {kind} “{shown}” had been accepted already. Put this step directly after the one that opens it."
            ))),
            _ => Ok(done),
        }
    }

    /// A sentence for each dialog since the last time this was asked.
    pub fn take_dialogs(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for tab in self.tabs.all() {
            tab.state.send_modify(|state| notes.append(&mut state.dialogs.notes));
        }
        notes
    }
}
