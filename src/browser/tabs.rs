//! The tabs of a context, and moving between them.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use humantime::format_duration;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::connection::{TAB_GONE, text_at};
use super::error::unless_replaced;
use super::locate::nearest;
use super::page::TICK;
use super::state::InputFate;
use super::target::Clock;
use super::tracker::Tracker;
use super::{Address, Done, Error, Page, Result};

/// The tabs that a case has been in, the current one last.
pub struct Tabs(Mutex<Vec<Arc<Tracker>>>);

pub enum Tab<'a> {
    /// The one that the case has not been in.
    New,
    First,
    /// By its title, or by its address.
    Called(Address<'a>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Listed {
    pub target_id: String,
    r#type: String,
    pub title: String,
    pub url: String,
    #[serde(default)]
    browser_context_id: String,
}

impl Tabs {
    pub fn with(first: Arc<Tracker>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(vec![first])))
    }

    pub fn current(&self) -> Arc<Tracker> {
        self.0.lock().last().expect("the last tab is never removed").clone()
    }

    pub fn all(&self) -> Vec<Arc<Tracker>> {
        self.0.lock().clone()
    }

    pub(super) fn find(&self, id: &str) -> Option<Arc<Tracker>> {
        self.all().into_iter().find(|tab| tab.state.borrow().main_frame == id)
    }

    /// What a fence has to say, and the dialogs that steps have yet to answer for, move along.
    fn enter(&self, tab: Arc<Tracker>) {
        let mut carried = Default::default();
        self.current().state.send_modify(|state| {
            carried = (state.refusal.take(), take(&mut state.under_way), take(&mut state.dialogs))
        });
        tab.state.send_modify(|state| (state.refusal, state.under_way, state.dialogs) = carried);
        let mut tabs = self.0.lock();
        tabs.retain(|other| !Arc::ptr_eq(other, &tab) && !other.state.borrow().is_closed);
        tabs.push(tab);
    }

    /// Goes back to the tab before, if the current one was closed and there is one.
    pub fn leave_closed(&self) -> bool {
        let earlier = self.all().into_iter().rfind(|tab| tab.state.borrow().gone.is_none());
        let earlier = earlier.filter(|_| self.current().state.borrow().is_closed);
        earlier.map(|tab| self.enter(tab)).is_some()
    }
}

impl Page {
    pub async fn switch_tab(&self, wanted: Tab<'_>, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        let (tabs, matches) = loop {
            let tabs = self.open_tabs().await?;
            let matches: Vec<usize> = (0..tabs.len()).filter(|at| self.is_wanted(&tabs[*at], &wanted)).collect();
            if let [at] = matches[..]
                && unless_replaced(self.go_to(&tabs[at].target_id, clock).await)?.is_some()
            {
                return Ok(Done::default());
            }
            if clock.is_over() {
                break (tabs, matches.len());
            }
            sleep(2 * TICK).await;
        };
        let (what, near) = match wanted {
            Tab::New => ("that is new".to_owned(), Vec::new()),
            Tab::First => ("that was the first".to_owned(), Vec::new()),
            Tab::Called(Address { written, .. }) => {
                (format!("called “{written}”"), nearest(written, tabs.iter().map(|tab| tab.title.clone()).collect()))
            }
        };
        let message = match matches {
            0 | 1 => format!("There is no tab {what}, after {}.", format_duration(timeout)),
            _ => format!("There is more than one tab {what}. Name one by its title or its address."),
        };
        let found: Vec<String> = tabs.iter().map(|tab| format!("“{}” at {}", tab.title, tab.url)).collect();
        Err(Error::failed(message, format!("one tab {what}"), found.join("; ")).near(near))
    }

    /// Closes the current tab, and goes back to the one that the case was in before.
    pub async fn close_tab(&self, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        if self.tabs.all().iter().filter(|tab| tab.state.borrow().gone.is_none()).count() < 2 {
            let message = "The case has been in no other open tab, so it would have none left. Use `switch_tab` first.";
            return Err(Error::failed(message, "a second tab", "only this one"));
        }
        self.connection.call("", "Target.closeTarget", json!({"targetId": self.main_frame()}), clock.end()).await?;
        match self.wait_until(clock.end(), |_| false).await {
            Err(Error::Gone(TAB_GONE)) if self.tabs.leave_closed() => Ok(Done::default()),
            other => other.and(Err(Error::Unresponsive)),
        }
    }

    /// Does a step's work. A pop-up may close itself: work that had not yet acted then goes on in the tab before.
    /// `is_mere_input` says that the work is done once it has acted.
    pub async fn outliving_tab<F>(&self, is_mere_input: bool, work: impl Fn() -> F) -> Result<Done>
    where
        F: Future<Output = Result<Done>>,
    {
        loop {
            self.tabs.leave_closed();
            let actions = self.look(|state| state.journal.actions);
            let result = work().await;
            let has_acted = self.look(|it| it.journal.actions > actions && it.input_fate != Some(InputFate::Swallowed));
            if !matches!(result, Err(Error::Gone(TAB_GONE))) || !self.tabs.leave_closed() {
                return result;
            }
            if has_acted {
                return if is_mere_input { Ok(Done::default()) } else { result };
            }
        }
    }

    fn is_wanted(&self, tab: &Listed, wanted: &Tab) -> bool {
        match wanted {
            Tab::New => self.tabs.find(&tab.target_id).is_none(),
            Tab::First => tab.target_id == self.first_tab,
            Tab::Called(address) => tab.title.trim() == address.written || address.is_at(&tab.url),
        }
    }

    pub(super) async fn open_tabs(&self) -> Result<Vec<Listed>> {
        let mut answer = self.call_for_context("Target.getTargets", json!({})).await?;
        let all: Vec<Listed> =
            serde_json::from_value(answer["targetInfos"].take()).map_err(|error| Error::Refused(error.to_string()))?;
        // A tab has no address until its first navigation has ended.
        let is_own =
            |tab: &Listed| tab.r#type == "page" && tab.browser_context_id == self.context && !tab.url.is_empty();
        Ok(all.into_iter().filter(is_own).collect())
    }

    pub(super) async fn go_to(&self, id: &str, clock: Clock) -> Result<()> {
        let (known, by) = (self.tabs.find(id), clock.answer_by());
        let is_new = known.is_none();
        let tab = known.unwrap_or_else(|| Tracker::new(self.connection.clone()));
        if is_new {
            let session =
                self.connection.call("", "Target.attachToTarget", json!({"targetId": id, "flatten": true}), by);
            let session = session.await?;
            tab.state.send_modify(|state| state.main_frame = id.to_owned());
            tab.attach(text_at(&session, "/sessionId"), true);
        }
        let (window, long_polls) = self.look(|state| (state.window, state.traffic.long_polls.clone()));
        self.tabs.enter(tab);
        self.never_await(long_polls);
        self.call("Page.bringToFront", json!({}), by).await?;
        self.set_window(window).await?;
        if is_new {
            // Its document may have begun to load before anyone listened.
            self.ask_the_page::<Value>("loaded", json!([(clock.left() / 2).as_millis()]), clock).await?;
            for session in self.look(|state| state.sessions.clone()) {
                if let Some(tree) =
                    unless_replaced(self.connection.call(&session, "Page.getFrameTree", json!({}), by).await)?
                {
                    self.change(|state| state.learn_frames(&tree["frameTree"]));
                }
            }
        }
        Ok(())
    }
}
