//! What a language model is shown of a page.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::locate::{Purpose, Query, Search};
use super::target::Clock;
use super::traffic::DEBOUNCE;
use super::{Error, Page, Result, Target};
use crate::case::DEFAULT_TIMEOUT;

/// How long the last action's requests may take before the page is shown as it is.
const PATIENCE: Duration = Duration::from_secs(5);

/// As in `inject/scope.js`.
const ANSWER: &str = "the answer";

/// The scope of the marked answer, or of what holds a text within it.
pub fn within_answer(within: Option<String>) -> String {
    within.map_or_else(|| ANSWER.to_owned(), |within| format!("{within}” in “{ANSWER}"))
}

/// Secrets are still in it. No line is cut, so none holds a part of one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub address: String,
    /// Texts, table rows, and controls such as `button “Save” [disabled]`.
    pub lines: Vec<String>,
}

#[derive(Deserialize)]
struct Marked {}

/// A field that is about to be typed into.
pub struct Destination {
    pub is_masked: bool,
    /// Of its frame.
    pub origin: String,
}

impl Snapshot {
    /// The labels of the controls with this role, in the page's order.
    pub fn labels<'a>(&'a self, role: &'a str) -> impl Iterator<Item = &'a str> {
        let label = move |line: &'a String| line.trim_start().strip_prefix(role)?.strip_prefix(" “")?.split_once('”');
        self.lines.iter().filter_map(label).map(|(label, _)| label)
    }
}

impl Page {
    /// The page once it has answered the last action, or with `within` the part of it that holds that text.
    pub async fn snapshot(&self, within: Option<String>) -> Result<Snapshot> {
        self.tabs.leave_closed();
        self.wait_until(Instant::now() + PATIENCE, |state| state.traffic.is_quiet(DEBOUNCE)).await?;
        let clock = Clock::start(DEFAULT_TIMEOUT);
        self.let_start(clock, true).await?;
        if let Some(url) = self.look(|state| state.unreachable.clone()) {
            return Err(Error::Blocked(format!("The browser shows its error page for {url}.")));
        }
        Ok(Snapshot { lines: self.lines("snapshotOfPage", within, clock).await?, address: self.address(clock).await? })
    }

    /// The requests of the last action on which more may arrive, such as one for a streamed answer.
    pub fn carriers(&self) -> Vec<String> {
        self.look(|state| state.traffic.carriers())
    }

    pub fn is_receiving_on(&self, carriers: &[String]) -> bool {
        self.look(|state| carriers.iter().any(|id| state.traffic.is_open(id)))
    }

    /// Says which lines of a snapshot are an assistant's answer.
    pub async fn mark_answer(&self, lines: &[String]) -> Result<()> {
        let query = Query::new(&"".into(), Purpose::Value, 0);
        self.visit::<Marked>("markAnswer", &query, json!(lines), Clock::start(DEFAULT_TIMEOUT)).await.map(drop)
    }

    /// What the password fields hold, also those that have since been made to show it.
    pub async fn passwords(&self) -> Result<Vec<String>> {
        self.lines("passwordsHeld", None, Clock::start(DEFAULT_TIMEOUT)).await
    }

    /// What the focused field of each frame holds.
    pub async fn focused_texts(&self) -> Result<Vec<String>> {
        self.lines("focusedText", None, Clock::start(DEFAULT_TIMEOUT)).await
    }

    /// Of the document that the current tab shows.
    pub fn origin(&self) -> Option<String> {
        self.world_of(&self.main_frame()).ok().map(|world| world.origin)
    }

    pub async fn destination(&self, target: &Target) -> Result<Destination> {
        let found = Search::new(self, target, Purpose::Fill, 0).find("read").await?;
        Ok(Destination { is_masked: found.masked, origin: self.world_of(&found.frame)?.origin })
    }
}
