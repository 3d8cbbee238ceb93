//! Keeps one page within bounds while a language model operates it, whether or not its browser has a fence.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;
use url::{Origin, Url};

use super::connection::{Connection, text_at};
use super::tabs::Tabs;
use super::warden::Warden;
use super::{Page, Result};
use crate::case::DEFAULT_TIMEOUT;

const HOLD_MESSAGES: &str = include_str!("inject/hold-messages.js");
const RELEASE: &str = "casebook-release";

/// Holds until it is dropped.
pub struct Leash {
    warden: Arc<Warden>,
    context: String,
    connection: Arc<Connection>,
    /// Those in which only requests that read go out.
    sessions: Vec<String>,
    /// The script that holds back the messages of each of them.
    scripts: Vec<Value>,
    tabs: Arc<Tabs>,
}

/// The hosts that the tabs and pop-ups of a page may show.
#[derive(Debug, Clone, Default)]
pub struct Hosts(pub Vec<Origin>);

impl Hosts {
    /// Why a model may not go to an address, if it may not.
    pub fn against(&self, url: &str) -> Option<String> {
        let origin = Url::parse(url).map_or_else(|_| Origin::new_opaque(), |url| url.origin());
        (!self.0.contains(&origin)).then(|| {
            format!(
                "The model was kept from {}, which is not one of this environment's hosts.",
                origin.ascii_serialization()
            )
        })
    }
}

impl Page {
    pub async fn leash(&self, hosts: Hosts, is_read_only: bool) -> Result<Leash> {
        let by = Instant::now() + DEFAULT_TIMEOUT;
        let sessions = if is_read_only { self.look(|state| state.sessions.clone()) } else { Vec::new() };
        let (warden, context) = (self.warden.clone(), self.context.clone());
        let (connection, tabs) = (self.connection.clone(), self.tabs.clone());
        let mut leash = Leash { warden, context, connection, sessions, scripts: Vec::new(), tabs };
        self.warden.hold(&self.context, hosts, by).await?;
        for session in &leash.sessions {
            self.connection.call(session, "Fetch.enable", json!({}), by).await?;
            // DevTools cannot pause a WebSocket's messages.
            let hold =
                json!({"source": format!("{{ {HOLD_MESSAGES}\nholdMessages('{RELEASE}') }}"), "runImmediately": true});
            leash.scripts.push(self.connection.call(session, "Page.addScriptToEvaluateOnNewDocument", hold, by).await?);
        }
        Ok(leash)
    }

    /// Why a navigation was stopped since the last time this was asked.
    pub fn take_refusal(&self) -> Option<String> {
        let mut refusal = None;
        self.change(|state| refusal = state.refusal.take());
        refusal
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        self.warden.release(&self.context);
        self.sessions.iter().for_each(|session| self.connection.send(session, "Fetch.disable", json!({})));
        for (session, script) in self.sessions.iter().zip(self.scripts.drain(..)) {
            self.connection.send(session, "Page.removeScriptToEvaluateOnNewDocument", script);
        }
        let release = format!("document.dispatchEvent(new Event('{RELEASE}'))");
        for tab in self.tabs.all().into_iter().filter(|_| !self.sessions.is_empty()) {
            let worlds: Vec<_> = tab.state.borrow().frames.values().filter_map(|frame| frame.world.clone()).collect();
            for world in worlds {
                let event = json!({"expression": release, "uniqueContextId": world.unique_id});
                self.connection.send(&world.session, "Runtime.evaluate", event);
            }
        }
    }
}

/// Answers for a request that a read-only session has paused.
pub(super) fn let_only_read(connection: &Connection, session: &str, paused: &Value) {
    let id = &paused["requestId"];
    match text_at(paused, "/request/method") {
        "GET" | "HEAD" | "OPTIONS" => connection.send(session, "Fetch.continueRequest", json!({"requestId": id})),
        _ => connection.send(session, "Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"})),
    }
}
