//! One tab in a context of its own, and its navigation.

use std::sync::Arc;
use std::time::Duration;

use humantime::format_duration;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::connection::{Connection, TAB_GONE, text_at};
use super::error::unless_replaced;
use super::gate::Gate;
use super::state::{State, Tracker};
use super::target::Clock;
use super::warden::Warden;
use super::{Done, Error, Fence, Result};
use crate::case::DEFAULT_TIMEOUT;

/// Some conditions come true as time passes, with no event.
pub(super) const TICK: Duration = Duration::from_millis(25);

/// Errors that mean that the service is missing, not that it misbehaved.
const NO_SERVICE: &[&str] = &[
    "CONNECTION_REFUSED",
    "NAME_NOT_RESOLVED",
    "NAME_RESOLUTION",
    "ADDRESS_UNREACHABLE",
    "INTERNET_DISCONNECTED",
    "CONNECTION_TIMED_OUT",
    "PROXY_CONNECTION",
    "SOCKS_CONNECTION",
    "UNSAFE_PORT",
];

/// Dropping a page closes it and discards its cookies and storage.
pub struct Page {
    pub(super) tracker: Arc<Tracker>,
    session: String,
    context: String,
    pub(super) fence: Option<Arc<Fence>>,
    _gate: Option<Gate>,
}

impl Page {
    pub(super) async fn create(
        connection: Arc<Connection>,
        warden: Option<&Warden>,
        loopback_only: bool,
        deadline: Instant,
    ) -> Result<Self> {
        let call = |method, parameters| connection.call("", method, parameters, deadline);
        let tracker = Arc::new(Tracker { connection: connection.clone(), state: watch::Sender::default() });
        let fence = warden.map(|warden| warden.fence.clone());
        let (mut options, mut gate) = (json!({"disposeOnDetach": true}), None);
        if let Some(fence) = &fence {
            let opened = Gate::open(fence.clone(), tracker.clone(), loopback_only).await;
            let opened =
                opened.map_err(|error| Error::Blocked(format!("The browser's proxy did not start: {error}.")))?;
            options["proxyServer"] = format!("socks5://{}", gate.insert(opened).address).into();
            options["proxyBypassList"] = "<-loopback>".into();
        }
        let context = text_at(&call("Target.createBrowserContext", options).await?, "/browserContextId").to_owned();
        warden.inspect(|warden| warden.watch(&context, &tracker));
        // From here on, dropping the page disposes of the context.
        let mut page = Self { tracker, session: String::new(), context, fence, _gate: gate };
        connection.send(
            "",
            "Browser.setDownloadBehavior",
            json!({"behavior": "deny", "browserContextId": page.context}),
        );
        let target =
            call("Target.createTarget", json!({"url": "about:blank", "browserContextId": page.context})).await?;
        let session = call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true})).await?;
        page.session = text_at(&session, "/sessionId").to_owned();
        page.change(|state| state.main_frame = text_at(&target, "/targetId").to_owned());
        page.tracker.attach(&page.session);
        // A navigation holds back commands that have not arrived yet, and its document would miss the in-page code.
        page.call("Page.getFrameTree", json!({}), deadline).await?;
        Ok(page)
    }

    /// Goes to an address and waits until its document is parsed and its scripts have run.
    pub async fn open(&self, url: &str, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        self.heed(|fence| fence.against_opening(url))?;
        // A navigation that the last action asked for would cancel this one.
        self.wait_until(clock.at(0.5), |state| !state.is_leaving()).await?;
        let before = self.look(|state| state.documents);
        let opened = self.acting(self.navigate(url, before, clock)).await;
        if let Err(Error::Unresponsive) = opened {
            self.send("Page.stopLoading", json!({}));
            let message = format!("{url} did not load within {}.", format_duration(timeout));
            return Err(Error::failed(message, format!("the page at {url}"), "it was still loading"));
        }
        opened
    }

    async fn navigate(&self, url: &str, documents_before: u64, clock: Clock) -> Result<Done> {
        let answer = self.call("Page.navigate", json!({"url": url}), clock.end()).await?;
        if let Some(error) = answer["errorText"].as_str() {
            let cause = if error.contains("SOCKS_CONNECTION") { "no connection could be made" } else { error };
            let message = format!("{url} could not be opened: {cause}.");
            return Err(match NO_SERVICE.iter().any(|cause| error.contains(cause)) {
                true => Error::Blocked(message + " Check the address, and that the application is running."),
                false => Error::failed(message, format!("the page at {url}"), error),
            });
        }
        if answer.get("loaderId").is_none() {
            return Ok(Done::default());
        }
        if !self.wait_until(clock.end(), |state| state.documents > documents_before && state.parsed).await? {
            return Err(Error::Unresponsive);
        }
        self.let_start(clock, false).await?;
        let status = self.look(|state| state.status);
        Ok(if status >= 400 { Done::but(format!("{url} answered with status {status}.")) } else { Done::default() })
    }

    /// Evaluates JavaScript among the page's own scripts, and awaits a promise.
    pub async fn evaluate(&self, expression: &str) -> Result<Value> {
        let clock = Clock::start(DEFAULT_TIMEOUT);
        self.let_start(clock, false).await?;
        let parameters = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        returned(self.call("Runtime.evaluate", parameters, clock.end()).await?)
    }

    /// Sends any DevTools command to the page.
    pub async fn command(&self, method: &str, parameters: Value) -> Result<Value> {
        self.call(method, parameters, Instant::now() + DEFAULT_TIMEOUT).await
    }

    /// A sentence for each dialog that was accepted since the last time this was asked.
    pub fn take_dialogs(&self) -> Vec<String> {
        let mut dialogs = Vec::new();
        self.change(|state| dialogs = std::mem::take(&mut state.dialogs));
        dialogs
    }

    pub fn is_alive(&self) -> bool {
        self.look(|state| state.gone.is_none())
    }

    pub(super) fn call(
        &self,
        method: &str,
        parameters: Value,
        by: Instant,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let gone = self.look(|state| state.gone);
        let answer = self.tracker.connection.call(&self.session, method, parameters, by);
        async move {
            match gone {
                Some(reason) => Err(Error::Gone(reason)),
                None => answer.await,
            }
        }
    }

    pub(super) fn send(&self, method: &str, parameters: Value) {
        self.tracker.connection.send(&self.session, method, parameters);
    }

    pub(super) fn look<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.tracker.state.borrow())
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut State)) {
        self.tracker.state.send_modify(change);
    }

    /// False if the deadline came first.
    pub(super) async fn wait_until(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> Result<bool> {
        let mut changes = self.tracker.state.subscribe();
        loop {
            match self.look(|state| (state.gone, holds(state))) {
                (Some(reason), _) => return Err(Error::Gone(reason)),
                (None, held) if held || Instant::now() >= deadline => return Ok(held),
                _ => drop(timeout_at(deadline.min(Instant::now() + TICK), changes.changed()).await),
            }
        }
    }

    /// Gives a document that is arriving the time to start working, but at most half of the step's.
    pub(super) async fn let_start(&self, clock: Clock, needs_data: bool) -> Result<()> {
        self.wait_until(clock.at(0.5), |state| !state.is_starting(needs_data)).await.map(drop)
    }

    /// An application that is loaded in modules may show its controls before it has wired them up.
    pub(super) async fn let_modules_run(&self, clock: Clock) -> Result<()> {
        let mut were_loaded = false;
        self.change(|state| were_loaded = state.traffic.take_loader_activity());
        if were_loaded {
            unless_replaced(self.ask::<Value>(&self.main_frame(), "idle", json!([]), clock.answer_by()).await)?;
        }
        Ok(())
    }

    /// Runs something that acts on the page, and notes the requests that it starts.
    pub(super) async fn acting<T>(&self, action: impl Future<Output = T>) -> T {
        self.change(|state| {
            state.traffic.action_began();
            (state.fresh_since, state.input_fate, state.has_moved) = (None, None, false);
        });
        let result = action.await;
        self.change(|state| state.traffic.action_ended());
        result
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        let connection = &self.tracker.connection;
        for session in self.look(|state| state.sessions.clone()) {
            connection.forget(&session, &Error::Gone(TAB_GONE));
        }
        connection.send("", "Target.disposeBrowserContext", json!({"browserContextId": self.context}));
    }
}

/// The value that a script gave, or what it threw.
pub(super) fn returned(mut answer: Value) -> Result<Value> {
    if answer.get("exceptionDetails").is_none() {
        return Ok(answer["result"]["value"].take());
    }
    let thrown = text_at(&answer, "/exceptionDetails/exception/description").lines().next().unwrap_or_default();
    Err(Error::Blocked(match thrown.split_once("'querySelectorAll' on ").and_then(|(_, rest)| rest.split_once(": ")) {
        Some((_, fault)) => format!("After `css=`, {fault}"),
        None => format!("A script failed in the page: {thrown}"),
    }))
}
