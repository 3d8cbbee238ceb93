//! The requests that a page has open, and which of them the last action started.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::connection::text_at;

/// A request this soon after an action counts as started by it: search boxes wait for typing to end.
pub const DEBOUNCE: Duration = Duration::from_millis(350);
/// A request this soon after another's end follows from it. It is also the page's time to show an answer.
const FOLLOW_UP: Duration = Duration::from_millis(100);
/// Beyond this, a chain of requests is polling.
const LONGEST_CHAIN: u8 = 4;
/// After a script that another script asked for, the next one or the application itself starts within this time.
const LOADER_GAP: Duration = Duration::from_millis(250);
/// Chromium never ends a response that may not be stored and that the page does not read.
const UNREAD_AFTER: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cargo {
    /// Documents, scripts and style sheets.
    Code,
    Data,
}

#[derive(Debug)]
pub struct Request {
    pub url: String,
    /// False for a request that may stay open by design: a stream, a poll, or one that a new page makes.
    pub must_end: bool,
    cargo: Cargo,
    frame: String,
    loader: String,
    by_loader: bool,
    /// How many requests lie between the last action and this one, if it follows from that action.
    depth: Option<u8>,
    unread_since: Option<Instant>,
    has_data: bool,
}

impl Request {
    fn is_live(&self) -> bool {
        self.unread_since.is_none_or(|since| since.elapsed() < UNREAD_AFTER)
    }
}

#[derive(Debug, Default)]
pub struct Traffic {
    /// Parts of the addresses whose requests stay open by design.
    pub long_polls: Arc<[String]>,
    open: HashMap<String, Request>,
    /// Open event streams, and whether the last action started each. Ordinary steps do not wait for them.
    streams: HashMap<String, bool>,
    acting: bool,
    navigated: bool,
    acted_at: Option<Instant>,
    last_end: Option<(Instant, u8)>,
    loader_active_at: Option<Instant>,
}

impl Traffic {
    pub fn action_began(&mut self) {
        self.open.values_mut().for_each(|request| request.depth = None);
        self.streams.values_mut().for_each(|is_of_action| *is_of_action = false);
        (self.acting, self.navigated, self.last_end) = (true, false, None);
    }

    pub fn action_ended(&mut self) {
        (self.acting, self.acted_at) = (false, Some(Instant::now()));
    }

    /// What a new page asks for as it starts is the doing of the action that led there.
    pub fn page_arrived(&mut self) {
        (self.navigated, self.acted_at) = (true, Some(Instant::now()));
        self.streams.clear();
    }

    /// Forgets the requests of a frame's documents, apart from the one that `loader` loads.
    pub fn frame_left(&mut self, frame: &str, loader: &str) {
        self.open.retain(|_, request| request.frame != frame || request.loader == loader);
    }

    pub fn started(&mut self, event: &Value) {
        let (kind, url) = (text_at(event, "/type"), text_at(event, "/request/url"));
        let depth = if self.acting || self.acted_at.is_some_and(|at| at.elapsed() < DEBOUNCE) {
            Some(0)
        } else {
            let followed = self.last_end.filter(|(at, depth)| at.elapsed() < FOLLOW_UP && *depth < LONGEST_CHAIN);
            followed.map(|(_, depth)| depth + 1)
        };
        let cargo = match kind {
            "Document" | "Script" | "Stylesheet" => Cargo::Code,
            "XHR" | "Fetch" if self.long_polls.iter().any(|part| url.contains(part)) => return,
            "XHR" | "Fetch" => Cargo::Data,
            "EventSource" => return self.stream_began(text_at(event, "/requestId"), depth),
            _ => return,
        };
        // A worker's script ends in the worker's session, and a redirect continues a known request.
        if text_at(event, "/loaderId").is_empty() || event.get("redirectResponse").is_some() {
            return;
        }
        let request = Request {
            url: url.to_owned(),
            must_end: depth == Some(0) && !self.navigated,
            cargo,
            frame: text_at(event, "/frameId").to_owned(),
            loader: text_at(event, "/loaderId").to_owned(),
            by_loader: kind == "Script" && text_at(event, "/initiator/type") == "script",
            depth,
            unread_since: None,
            has_data: false,
        };
        self.open.insert(text_at(event, "/requestId").to_owned(), request);
    }

    fn stream_began(&mut self, id: &str, depth: Option<u8>) {
        if depth.is_some() && !self.navigated {
            self.streams.insert(id.to_owned(), true);
        }
    }

    pub fn answered(&mut self, event: &Value) {
        let id = text_at(event, "/requestId");
        if text_at(event, "/response/mimeType") == "text/event-stream" {
            let depth = self.open.remove(id).and_then(|request| request.depth);
            self.stream_began(id, depth);
        } else if let Some(request) = self.open.get_mut(id) {
            let mut headers = event.pointer("/response/headers").and_then(Value::as_object).into_iter().flatten();
            let no_store = headers.any(|(_, value)| value.as_str().is_some_and(|value| value.contains("no-store")));
            request.unread_since = (no_store && request.cargo == Cargo::Data).then(Instant::now);
            request.must_end = false;
            // The page may act on the headers alone.
            let depth = request.depth;
            self.chain_advanced(depth);
        }
    }

    /// A body that the page does not read is told of in one piece, so a second piece shows that it is read.
    pub fn data_arrived(&mut self, id: &str) {
        if let Some(request) = self.open.get_mut(id)
            && std::mem::replace(&mut request.has_data, true)
        {
            request.unread_since = None;
        }
    }

    pub fn ended(&mut self, id: &str) {
        self.streams.remove(id);
        let Some(request) = self.open.remove(id) else { return };
        self.chain_advanced(request.depth);
        if request.by_loader {
            self.loader_active_at = Some(Instant::now());
        }
    }

    /// The depth never falls, or a slow early request would start a poll's chain anew.
    fn chain_advanced(&mut self, depth: Option<u8>) {
        let Some(depth) = depth else { return };
        self.last_end = Some((Instant::now(), self.last_end.map_or(depth, |(_, deepest)| deepest.max(depth))));
    }

    fn live(&self) -> impl Iterator<Item = &Request> {
        self.open.values().filter(|request| request.is_live())
    }

    pub fn is_loading(&self, cargo: Cargo) -> bool {
        self.live().any(|request| request.cargo == cargo)
            || cargo == Cargo::Data && self.loader_active_at.is_some_and(|at| at.elapsed() < LOADER_GAP)
    }

    /// True once for each time that a module loader has been at work.
    pub fn take_loader_activity(&mut self) -> bool {
        self.loader_active_at.take_if(|at| at.elapsed() >= LOADER_GAP).is_some()
    }

    /// The open requests that the last action started.
    pub fn all_awaited(&self) -> impl Iterator<Item = &Request> {
        self.live().filter(|request| request.depth.is_some())
    }

    /// One that must end comes first.
    pub fn awaited(&self) -> Option<&Request> {
        self.all_awaited().max_by_key(|request| request.must_end)
    }

    /// True while the page waits for the answer to the last action, or has had no time to show it.
    pub fn is_answering(&self) -> bool {
        self.awaited().is_some_and(|request| request.must_end)
            || !self.navigated && self.last_end.is_some_and(|(at, _)| at.elapsed() < FOLLOW_UP)
    }

    /// The ids of the requests on which more of the answer to the last action may arrive.
    pub fn carriers(&self) -> Vec<String> {
        let requests = self.open.iter().filter(|(_, request)| request.depth == Some(0) && !self.navigated);
        let streams = self.streams.iter().filter(|(_, is_of_action)| **is_of_action);
        requests.map(|(id, _)| id).chain(streams.map(|(id, _)| id)).cloned().collect()
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.streams.contains_key(id) || self.open.get(id).is_some_and(Request::is_live)
    }

    /// True once the last action's requests have ended, and the page has had time to show them.
    pub fn is_quiet(&self, since_action: Duration) -> bool {
        self.awaited().is_none()
            && self.acted_at.is_none_or(|at| at.elapsed() >= since_action)
            && self.last_end.is_none_or(|(at, _)| at.elapsed() >= FOLLOW_UP)
    }
}
