//! A browser context of its own, and the tab of it that is being operated.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::connection::{Connection, TAB_GONE, text_at};
use super::error::unless_replaced;
use super::gate::Gate;
use super::launch::Manner;
use super::state::State;
use super::tabs::Tabs;
use super::target::Clock;
use super::tracker::Tracker;
use super::warden::Warden;
use super::{Error, Fence, Result};
use crate::case::DEFAULT_TIMEOUT;

/// Some conditions come true as time passes, with no event.
pub(super) const TICK: Duration = Duration::from_millis(25);

/// How wide a page is drawn while nobody looks at it.
const UNSEEN_WIDTH: u32 = 160;

/// What a page has to know of the browser that it is in.
#[derive(Debug, Default)]
pub struct Habitat {
    pub is_loopback_only: bool,
    pub is_remote: bool,
    /// It is the headless shell, on this machine.
    pub is_shell: bool,
    /// A folder on the browser's machine that goes when the browser does.
    pub scratch: String,
    pub manner: Manner,
}

/// Dropping a page closes it and discards its cookies and storage.
pub struct Page {
    pub(super) connection: Arc<Connection>,
    pub(super) tabs: Arc<Tabs>,
    pub(super) first_tab: String,
    pub(super) context: String,
    pub(super) habitat: Arc<Habitat>,
    pub(super) fence: Option<Arc<Fence>>,
    pub(super) warden: Arc<Warden>,
    _gate: Option<Gate>,
}

impl Page {
    pub(super) async fn create(
        connection: Arc<Connection>,
        warden: Arc<Warden>,
        habitat: Arc<Habitat>,
        deadline: Instant,
    ) -> Result<Self> {
        let call = |method, parameters| connection.call("", method, parameters, deadline);
        let tabs = Tabs::with(Tracker::new(connection.clone()));
        let fence = warden.fence.clone();
        let (mut options, mut gate) = (json!({"disposeOnDetach": true}), None);
        // A browser on another machine cannot reach a gate on this one.
        if let Some(fence) = fence.as_ref().filter(|_| !habitat.is_remote) {
            let opened = Gate::open(fence.clone(), tabs.clone(), habitat.is_loopback_only).await;
            let opened =
                opened.map_err(|error| Error::Blocked(format!("The browser's proxy did not start: {error}.")))?;
            options["proxyServer"] = format!("socks5://{}", gate.insert(opened).address).into();
            options["proxyBypassList"] = "<-loopback>".into();
        }
        let context = text_at(&call("Target.createBrowserContext", options).await?, "/browserContextId").to_owned();
        warden.watch(&context, &tabs);
        // From here on, dropping the page disposes of the context.
        let first_tab = String::new();
        let mut page =
            Self { connection: connection.clone(), tabs, first_tab, context, habitat, fence, warden, _gate: gate };
        page.refuse_downloads();
        let target =
            call("Target.createTarget", json!({"url": "about:blank", "browserContextId": page.context})).await?;
        let session = call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true})).await?;
        page.first_tab = text_at(&target, "/targetId").to_owned();
        page.change(|state| state.main_frame.clone_from(&page.first_tab));
        page.tabs.current().attach(text_at(&session, "/sessionId"), false);
        // A navigation holds back commands that have not arrived yet, and its document would miss the in-page code.
        page.call("Page.getFrameTree", json!({}), deadline).await?;
        page.draw_at(UNSEEN_WIDTH).await?;
        Ok(page)
    }

    /// Evaluates JavaScript among the page's own scripts, and awaits a promise.
    pub async fn evaluate(&self, expression: &str) -> Result<Value> {
        self.evaluate_by(expression, Clock::start(DEFAULT_TIMEOUT)).await
    }

    /// Runs the body of an async function of `args`. Both the arguments and what it returns are JSON.
    pub async fn run_function(&self, body: &str, arguments: &str, timeout: Duration) -> Result<String> {
        let call = format!("(async args => {{{body}\n}})({arguments}).then(it => JSON.stringify(it ?? {{}}))");
        self.tabs.leave_closed();
        let returned = self.acting(self.evaluate_by(&call, Clock::start(timeout))).await?;
        Ok(returned.as_str().unwrap_or("null").to_owned())
    }

    async fn evaluate_by(&self, expression: &str, clock: Clock) -> Result<Value> {
        self.let_start(clock, false).await?;
        let parameters = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        returned(self.call("Runtime.evaluate", parameters, clock.end()).await?)
    }

    /// Sends any DevTools command to the page.
    pub async fn command(&self, method: &str, parameters: Value) -> Result<Value> {
        self.tabs.leave_closed();
        self.call(method, parameters, Instant::now() + DEFAULT_TIMEOUT).await
    }

    /// No step waits for a request whose address holds one of these texts.
    pub fn never_await(&self, long_polls: Arc<[String]>) {
        self.change(|state| state.traffic.long_polls = long_polls);
    }

    pub fn is_alive(&self) -> bool {
        self.tabs.all().iter().any(|tab| tab.state.borrow().gone.is_none())
    }

    pub(super) fn call(
        &self,
        method: &str,
        mut parameters: Value,
        by: Instant,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (gone, session, window) = self.look(|state| (state.gone, state.sessions[0].clone(), state.window));
        window.aim(method, &mut parameters);
        let answer = self.connection.call(&session, method, parameters, by);
        async move {
            match gone {
                Some(reason) => Err(Error::Gone(reason)),
                None => answer.await,
            }
        }
    }

    pub(super) fn send(&self, method: &str, parameters: Value) {
        drop(self.call(method, parameters, Instant::now()));
    }

    /// Sends a command about the whole context.
    pub(super) async fn call_for_context(&self, method: &str, mut parameters: Value) -> Result<Value> {
        parameters["browserContextId"] = self.context.as_str().into();
        self.connection.call("", method, parameters, Instant::now() + DEFAULT_TIMEOUT).await
    }

    pub(super) fn look<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.tabs.current().state.borrow())
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut State)) {
        self.tabs.current().state.send_modify(change);
    }

    /// False if the deadline came first.
    pub(super) async fn wait_until(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> Result<bool> {
        let mut changes = self.tabs.current().state.subscribe();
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
            state.journal.action_began();
            state.dialogs.action_began();
            (state.fresh_since, state.input_fate, state.has_moved) = (None, None, false);
        });
        let result = action.await;
        self.change(|state| state.traffic.action_ended());
        result
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        for tab in self.tabs.all() {
            let sessions = tab.state.borrow().sessions.clone();
            sessions.iter().for_each(|session| self.connection.forget(session, &Error::Gone(TAB_GONE)));
        }
        self.connection.send("", "Target.disposeBrowserContext", json!({"browserContextId": self.context}));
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
