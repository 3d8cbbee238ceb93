//! The page as a whole: whether it has changed, and what it shows in a few lines.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tokio::time::sleep;

use super::error::unless_replaced;
use super::locate::{Purpose, Query};
use super::page::TICK;
use super::target::Clock;
use super::{Page, Result};
use crate::case::DEFAULT_TIMEOUT;

const OUTLINE_TIMEOUT: Duration = Duration::from_secs(1);
const MOST_OUTLINE_LINES: usize = 60;
const LONGEST_OUTLINE: usize = 4000;

/// Equal while the page's address and shown text stay the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint(u64);

#[derive(Deserialize)]
struct Lines {
    lines: Vec<String>,
}

impl Page {
    pub async fn fingerprint(&self) -> Result<Fingerprint> {
        let mut hasher = DefaultHasher::new();
        self.lines("content", None, Clock::start(DEFAULT_TIMEOUT)).await?.hash(&mut hasher);
        Ok(Fingerprint(hasher.finish()))
    }

    /// False if the page is still the same at the timeout.
    pub async fn wait_for_change(&self, before: Fingerprint, timeout: Duration) -> Result<bool> {
        let clock = Clock::start(timeout);
        while self.fingerprint().await? == before {
            if clock.is_over() {
                return Ok(false);
            }
            sleep(clock.left().min(4 * TICK)).await;
        }
        Ok(true)
    }

    /// The page's headings, controls and texts, one a line. No line is cut, so none holds a part of a secret.
    pub async fn outline(&self) -> Result<String> {
        let lines = self.lines("outline", None, Clock::start(OUTLINE_TIMEOUT)).await?;
        let mut outline = String::new();
        for (line, count) in lines.iter().zip(0..) {
            if count == MOST_OUTLINE_LINES || outline.len() + line.len() > LONGEST_OUTLINE {
                return Ok(outline + "…");
            }
            outline.extend([line, "\n"]);
        }
        Ok(outline.trim_end().to_owned())
    }

    /// What a function says of each visible frame.
    pub(super) async fn lines(&self, function: &str, within: Option<String>, clock: Clock) -> Result<Vec<String>> {
        let query = Query { within, ..Query::new(&"".into(), Purpose::Value, 0) };
        loop {
            self.tabs.leave_closed();
            self.let_start(clock, false).await?;
            let visit = self.visit::<Lines>(function, &query, Value::Null, clock).await;
            if self.tabs.leave_closed() {
                continue;
            }
            match unless_replaced(visit)? {
                Some(visit) => return Ok(visit.answers().into_iter().flat_map(|frame| frame.lines).collect()),
                None if clock.is_over() || self.look(|state| state.documents == 0) => return Ok(Vec::new()),
                None => sleep(TICK).await,
            }
        }
    }
}
