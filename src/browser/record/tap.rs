//! Takes the events that concern a recording out of a tab's stream.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc, watch};

use crate::browser::connection::{Connection, text_at};
use crate::browser::scripts::{WORLD, recording_script};
use crate::browser::tracker::Tracker;

const BINDING: &str = "casebookRecord";

pub struct Heard {
    pub tab: String,
    pub session: String,
    pub method: String,
    pub event: Value,
}

/// An alert, a confirmation or a prompt that waits for the person.
#[derive(Debug, Clone, PartialEq)]
pub struct OpenDialog {
    pub kind: String,
    pub text: String,
    pub default: String,
    pub(super) session: String,
}

impl OpenDialog {
    pub(super) fn of(opening: &Value, session: &str) -> Self {
        let [kind, text, default] = ["/type", "/message", "/defaultPrompt"].map(|at| text_at(opening, at).to_owned());
        Self { kind, text, default, session: session.to_owned() }
    }
}

pub struct Tap {
    /// The person sees pictures of the page, and not its window.
    pub is_remote: bool,
    heard: mpsc::UnboundedSender<Heard>,
    pub dialog: watch::Sender<Option<OpenDialog>>,
    /// The latest frame of the screencast in base64, until it is taken.
    pub frame: Mutex<Option<String>>,
    pub drawn: Notify,
}

impl Tap {
    pub fn new(is_remote: bool) -> (Arc<Self>, mpsc::UnboundedReceiver<Heard>) {
        let ((heard, hearing), (dialog, frame, drawn)) = (mpsc::unbounded_channel(), Default::default());
        (Arc::new(Self { is_remote, heard, dialog, frame, drawn }), hearing)
    }

    /// Does nothing to a tab that has it already.
    pub fn join(self: &Arc<Self>, tab: &Tracker) {
        if tab.tap.set(self.clone()).is_ok() {
            tab.state.send_modify(|state| {
                state.sessions.iter().for_each(|session| self.prepare(&tab.connection, session, true));
                // The new in-page code has yet to learn of them.
                state.frames.values_mut().for_each(|frame| frame.known_to = None);
            });
        }
    }

    pub fn prepare(&self, connection: &Connection, session: &str, is_late: bool) {
        let script = json!({"source": recording_script(self.is_remote), "worldName": WORLD, "runImmediately": is_late});
        connection.send(session, "Runtime.addBinding", json!({"name": BINDING, "executionContextName": WORLD}));
        connection.send(session, "Page.addScriptToEvaluateOnNewDocument", script);
        connection.send(session, "Page.setInterceptFileChooserDialog", json!({"enabled": self.is_remote}));
    }

    /// True if the event is the recording's alone. After the recording, none is.
    pub fn takes(&self, tab: &Tracker, session: &str, method: &str, event: &Value) -> bool {
        if self.heard.is_closed() {
            return false;
        }
        let is_taken = match method {
            "Page.screencastFrame" => {
                tab.connection.send(session, "Page.screencastFrameAck", json!({"sessionId": event["sessionId"]}));
                *self.frame.lock() = Some(text_at(event, "/data").to_owned());
                self.drawn.notify_one();
                return true;
            }
            "Page.javascriptDialogOpening" if event["type"] != "beforeunload" => {
                self.dialog.send_replace(Some(OpenDialog::of(event, session)));
                true
            }
            "Runtime.bindingCalled" if event["name"] == BINDING => true,
            "Page.javascriptDialogClosed"
            | "Page.fileChooserOpened"
            | "Page.windowOpen"
            | "Page.frameRequestedNavigation"
            | "Page.frameStartedNavigating" => false,
            _ => return false,
        };
        if method == "Page.javascriptDialogClosed" {
            self.dialog.send_replace(None);
        }
        let (tab, event) = (tab.state.borrow().main_frame.clone(), event.clone());
        let _ = self.heard.send(Heard { tab, session: session.to_owned(), method: method.to_owned(), event });
        is_taken
    }
}
