//! Listening to one tab.

use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::Error;
use super::connection::{BROWSER_GONE, Connection, Listener, TAB_GONE, read, text_at};
use super::journal::is_console_error;
use super::record::Tap;
use super::scripts::{CORE, WORLD};
use super::state::State;

/// Follows a page's sessions: its own, and one for each frame that runs in another process.
pub struct Tracker {
    pub connection: Arc<Connection>,
    pub state: watch::Sender<State>,
    /// Set once a person operates the tab.
    pub tap: OnceLock<Arc<Tap>>,
}

impl Tracker {
    pub fn new(connection: Arc<Connection>) -> Arc<Self> {
        Arc::new(Self { connection, state: watch::Sender::default(), tap: OnceLock::new() })
    }

    /// `is_late` says that its document is there already.
    pub fn attach(self: &Arc<Self>, session: &str, is_late: bool) {
        self.state.send_modify(|state| state.sessions.push(session.to_owned()));
        self.connection.listen(session, self.clone());
        for (method, parameters) in [
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1})),
            ("Runtime.addBinding", json!({"name": "casebookInput", "executionContextName": WORLD})),
            (
                "Page.addScriptToEvaluateOnNewDocument",
                json!({"source": CORE, "worldName": WORLD, "runImmediately": is_late}),
            ),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            ("Target.setAutoAttach", json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})),
        ] {
            self.connection.send(session, method, parameters);
        }
        self.tap.get().inspect(|tap| tap.prepare(&self.connection, session, is_late));
    }

    fn attached(self: &Arc<Self>, parent_session: &str, event: &Value) {
        let session = text_at(event, "/sessionId");
        let is_frame = event["targetInfo"]["type"] == "iframe";
        if is_frame {
            self.attach(session, event["waitingForDebugger"] == false);
        }
        self.connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
        if !is_frame {
            self.connection.send(parent_session, "Target.detachFromTarget", json!({"sessionId": session}));
        }
    }

    fn session_ended(&self, session: &str, has_crashed: bool) {
        let mut error = Error::Refused("the frame is gone".into());
        self.state.send_modify(|state| {
            if state.sessions.first().is_some_and(|main| main == session) {
                (state.gone, state.is_closed, error) = (Some(TAB_GONE), !has_crashed, Error::Gone(TAB_GONE));
            } else {
                state.sessions.retain(|other| other != session);
                state.remove_worlds(|world| world.session == session);
            }
        });
        self.connection.forget(session, &error);
    }
}

impl Listener for Tracker {
    fn hear(self: Arc<Self>, session: &str, method: &str, parameters: &RawValue) {
        let is_chatter = method == "Runtime.consoleAPICalled" && !is_console_error(parameters);
        if is_chatter || method.ends_with("ExtraInfo") {
            return;
        }
        let event = read(parameters);
        if self.tap.get().is_some_and(|tap| tap.takes(&self, session, method, &event)) {
            return;
        }
        match method {
            "Target.attachedToTarget" => self.attached(session, &event),
            "Target.detachedFromTarget" => self.session_ended(text_at(&event, "/sessionId"), false),
            "Fetch.requestPaused" => super::leash::let_only_read(&self.connection, session, &event),
            "Inspector.targetCrashed" => self.session_ended(session, true),
            "Page.javascriptDialogOpening" => self.state.send_modify(|state| {
                self.connection.send(session, "Page.handleJavaScriptDialog", state.dialogs.answer(&event));
            }),
            _ => {}
        }
        self.state.send_modify(|state| state.apply(session, method, &event));
    }

    fn disconnected(&self) {
        self.state.send_modify(|state| state.gone = Some(BROWSER_GONE));
    }
}
