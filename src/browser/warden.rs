//! Holds each request of a fenced browser until it has been judged, and ends the step that caused a refusal.
//! For a remote browser, it also passes on the requests for a site that is served here.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::{Connection, Listener, read, text_at};
use super::fence::Fence;
use super::site_relay::SiteRelay;
use super::state::State;
use super::tabs::Tabs;
use super::traffic::DEBOUNCE;
use super::{Done, Error, Hosts, Page, Result};

/// How long a case's last action has to lead somewhere by way of a timer or a request.
const LAST_ACTION_PATIENCE: Duration = Duration::from_secs(2);

/// Listens to the browser's own session, which sees the very first request of a pop-up too.
pub struct Warden {
    pub fence: Option<Arc<Fence>>,
    /// Only a remote browser has one.
    relay: Option<SiteRelay>,
    connection: Arc<Connection>,
    /// Each page by its context.
    pages: Mutex<HashMap<String, Weak<Tabs>>>,
    /// The context of each tab and pop-up, by its main frame.
    tabs: Mutex<HashMap<String, String>>,
    /// The hosts of each context that is on a leash.
    leashes: Mutex<HashMap<String, Hosts>>,
}

impl Warden {
    pub async fn post(
        connection: Arc<Connection>,
        fence: Option<Arc<Fence>>,
        relay: Option<SiteRelay>,
        deadline: Instant,
    ) -> Result<Arc<Self>> {
        let (pages, tabs, leashes) = Default::default();
        let warden = Arc::new(Self { fence, relay, connection: connection.clone(), pages, tabs, leashes });
        connection.listen("", warden.clone());
        if warden.fence.is_some() {
            connection.call("", "Target.setDiscoverTargets", json!({"discover": true}), deadline).await?;
            warden.hold_requests(deadline).await?;
        }
        Ok(warden)
    }

    pub async fn relay(&self, sites: &[String], deadline: Instant) -> Result<()> {
        match self.relay.as_ref().is_some_and(|relay| relay.learn(sites)) {
            true => self.hold_requests(deadline).await,
            false => Ok(()),
        }
    }

    pub async fn hold(&self, context: &str, hosts: Hosts, deadline: Instant) -> Result<()> {
        self.leashes.lock().insert(context.to_owned(), hosts);
        self.connection.call("", "Target.setDiscoverTargets", json!({"discover": true}), deadline).await?;
        self.hold_requests(deadline).await
    }

    pub fn release(&self, context: &str) {
        self.leashes.lock().remove(context);
    }

    async fn hold_requests(&self, deadline: Instant) -> Result<()> {
        let mut patterns = self.relay.as_ref().map(SiteRelay::patterns).unwrap_or_default();
        if let Some(fence) = &self.fence {
            // A remote browser has no gate to stop its other requests.
            let holds_all = fence.has_secrets() || self.relay.is_some();
            patterns.push(if holds_all { json!({"urlPattern": "*"}) } else { json!({"resourceType": "Document"}) });
            patterns.push(json!({"resourceType": "Document", "requestStage": "Response"}));
        } else if !self.leashes.lock().is_empty() {
            patterns.push(json!({"resourceType": "Document"}));
        }
        self.connection.call("", "Fetch.enable", json!({"patterns": patterns}), deadline).await.map(drop)
    }

    pub fn watch(&self, context: &str, page: &Arc<Tabs>) {
        let mut pages = self.pages.lock();
        pages.retain(|_, page| page.strong_count() > 0);
        pages.insert(context.to_owned(), Arc::downgrade(page));
    }

    /// Changes the state of the page that a frame or a pop-up belongs to.
    fn tell(&self, frame: &str, change: impl FnOnce(&mut State)) {
        let context = self.tabs.lock().get(frame).cloned();
        let pages = self.pages.lock();
        let current = |tabs: &Weak<Tabs>| Some(tabs.upgrade()?.current());
        let page = match context {
            Some(context) => pages.get(&context).and_then(current),
            None => pages.values().filter_map(current).find(|page| page.state.borrow().frames.contains_key(frame)),
        };
        if let Some(page) = page {
            page.state.send_modify(change);
        }
    }

    fn judge(&self, paused: &Value) {
        let (frame, id) = (text_at(paused, "/frameId"), &paused["requestId"]);
        let url = [text_at(paused, "/request/url"), text_at(paused, "/request/urlFragment")].concat();
        let is_tab = paused["resourceType"] == "Document" && self.tabs.lock().contains_key(frame);
        let status = paused["responseStatusCode"].as_u64();
        let is_answer = status.is_some() || paused.get("responseErrorReason").is_some();
        let fence = self.fence.as_ref().filter(|_| !is_answer);
        let refusal =
            fence.and_then(|fence| if is_tab { fence.against_opening(&url) } else { fence.against_loading(&url) });
        let context = self.tabs.lock().get(frame).cloned().filter(|_| is_tab && !is_answer);
        let leashed = || self.leashes.lock().get(&context?)?.against(&url);
        if let Some(refusal) = refusal.or_else(leashed) {
            self.tell(frame, |state| state.refuse(refusal));
            // An aborted navigation leaves the page as it was.
            return self.connection.send("", "Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"}));
        }
        if !is_answer && self.relay.as_ref().is_some_and(|relay| relay.takes(paused, &self.connection)) {
            return self.tell(frame, |state| state.set_under_way(frame, false));
        }
        if is_tab && self.fence.is_some() {
            let goes_on = !is_answer || matches!(status, Some(301..=303 | 307 | 308));
            self.tell(frame, |state| state.set_under_way(frame, goes_on));
        }
        self.connection.send("", "Fetch.continueRequest", json!({"requestId": id}));
    }
}

impl Listener for Warden {
    fn hear(self: Arc<Self>, _: &str, method: &str, parameters: &RawValue) {
        let event = read(parameters);
        match method {
            "Fetch.requestPaused" => self.judge(&event),
            "Target.targetCreated" if event["targetInfo"]["type"] == "page" => {
                let [tab, context] = ["/targetId", "/browserContextId"].map(|key| text_at(&event["targetInfo"], key));
                self.tabs.lock().insert(tab.to_owned(), context.to_owned());
            }
            "Target.targetDestroyed" => {
                let tab = text_at(&event, "/targetId");
                self.tell(tab, |state| state.set_under_way(tab, false));
                self.tabs.lock().remove(tab);
            }
            _ => {}
        }
    }

    fn disconnected(&self) {}
}

impl Page {
    /// Does a step's work. Behind a fence, a refusal ends it at once, and it passes only when the navigations that
    /// it started have been judged. After the last step, no other would notice a late refusal.
    pub async fn within_fence(
        &self,
        work: impl Future<Output = Result<Done>>,
        timeout: Duration,
        is_last: bool,
    ) -> Result<Done> {
        let Some(fence) = &self.fence else { return work.await };
        let settled = async {
            let done = work.await?;
            if is_last {
                self.wait_until(Instant::now() + LAST_ACTION_PATIENCE, |state| state.traffic.is_quiet(DEBOUNCE))
                    .await?;
            }
            self.wait_until(Instant::now() + timeout, |state| !state.is_going_somewhere()).await?;
            Ok(done)
        };
        let mut changes = self.tabs.current().state.subscribe();
        let result = tokio::select! {
            biased;
            _ = changes.wait_for(|state| state.refusal.is_some()) => Ok(Done::default()),
            result = settled => result,
        };
        let mut refusal = None;
        self.change(|state| {
            refusal = state.refusal.take();
            state.under_way.clear();
        });
        // A document that the browser had fetched ahead arrives without a request.
        let shown = self.world_of(&self.main_frame()).ok().filter(|world| world.origin.starts_with("http"));
        refusal.or_else(|| fence.against_opening(&shown?.origin)).map_or(result, |why| Err(Error::Blocked(why)))
    }

    /// Blocks if there is a fence and it has an objection.
    pub(super) fn heed(&self, objection: impl FnOnce(&Fence) -> Option<String>) -> Result<()> {
        self.fence.as_deref().and_then(objection).map_or(Ok(()), |why| Err(Error::Blocked(why)))
    }
}
