//! Acting on a page with real input. Input that reached the page is never sent again.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::error::unless_replaced;
use super::locate::{Finding, Found, Purpose, Search};
use super::page::TICK;
use super::state::InputFate;
use super::target::Clock;
use super::{Done, Error, Page, Result, Target};
use crate::case::Key;

/// How long another frame has to tell that it swallowed a press.
const STRAY_PRESS_PATIENCE: Duration = Duration::from_secs(1);
/// A page that refuses a tick takes it back within this time, or when a request ends.
const TICK_HOLD: Duration = Duration::from_millis(60);
/// How long a field has to show what was typed, and a tick's request has to end.
pub(super) const FIELD_PATIENCE: Duration = Duration::from_secs(2);

type Input = (&'static str, Value);

impl Page {
    pub async fn click(&self, target: impl Into<Target>) -> Result<Done> {
        self.use_pointer(&target.into(), Purpose::Click, 1).await
    }

    pub async fn double_click(&self, target: impl Into<Target>) -> Result<Done> {
        self.use_pointer(&target.into(), Purpose::Point, 2).await
    }

    pub async fn right_click(&self, target: impl Into<Target>) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Point, 1);
        search.button = "right";
        self.press_until_landed(search).await
    }

    pub async fn hover(&self, target: impl Into<Target>) -> Result<Done> {
        self.use_pointer(&target.into(), Purpose::Point, 0).await
    }

    pub(super) async fn use_pointer(&self, target: &Target, purpose: Purpose, presses: u8) -> Result<Done> {
        self.press_until_landed(Search::new(self, target, purpose, presses)).await
    }

    async fn press_until_landed(&self, mut search: Search<'_>) -> Result<Done> {
        loop {
            let found = search.aim().await?;
            if self.press_on(&search, &found, search.query.presses).await? {
                return Ok(found.done(&search.target.label));
            }
        }
    }

    /// Ticks or clears a box, and fails unless it ends that way.
    pub async fn set_ticked(&self, target: impl Into<Target>, ticked: bool) -> Result<Done> {
        let target = &target.into();
        let wanted = ticked.to_string();
        let mut search = Search::new(self, target, Purpose::Toggle, 1);
        let found = loop {
            let found = search.aim().await?;
            if found.value == wanted {
                self.rest(&found.frame, search.clock).await?;
                return Ok(found.done(&target.label));
            }
            if self.press_on(&search, &found, 1).await? {
                break found;
            }
        };
        let patience = search.clock.end().min(Instant::now() + FIELD_PATIENCE).max(Instant::now() + TICK_HOLD);
        self.wait_until(patience, |state| state.traffic.is_quiet(TICK_HOLD)).await?;
        let end = search.clock.end();
        let word = |value: &str| if value == "true" { "ticked" } else { "not ticked" };
        match self.value_after_input(&mut search, &found, end, |value| value == wanted).await? {
            Some(value) if value == wanted => Ok(found.done(&target.label)),
            Some(value) => {
                let message = format!("{target} was clicked, but is still {}.", word(&value));
                Err(Error::failed(message, word(&wanted), word(&value)))
            }
            None => Ok(Done::but(format!("The click on {target} led to a page without that box."))),
        }
    }

    /// Presses a key in whatever has the focus.
    pub async fn press(&self, key: &Key, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        let frame = self.main_frame();
        self.let_start(clock, true).await?;
        // The page gets a frame to take in what came before, and shows that it is responding.
        unless_replaced(self.ask::<Value>(&frame, "nextFrame", json!([]), clock.answer_by()).await)?;
        self.acting(self.dispatch(key.events(), &frame, clock)).await?;
        Ok(Done::default())
    }

    /// Moves to the point and presses there. False if the page saw nothing of it, and there is time to aim again.
    pub(super) async fn press_on(&self, search: &Search<'_>, found: &Found, presses: u8) -> Result<bool> {
        let point = (found.x, found.y);
        let click = |count| ["mousePressed", "mouseReleased"].map(|kind| mouse(kind, point, search.button, count));
        let input =
            std::iter::once(mouse("mouseMoved", point, "none", 0)).chain((1..=presses).flat_map(click)).collect();
        self.acting(self.dispatch(input, &found.frame, search.clock)).await?;
        Ok(presses == 0 || self.has_landed(search).await?)
    }

    pub(super) async fn has_landed(&self, search: &Search<'_>) -> Result<bool> {
        self.wait_until(Instant::now() + STRAY_PRESS_PATIENCE, |state| state.input_fate.is_some()).await?;
        match self.look(|state| state.input_fate) {
            Some(InputFate::Landed) => Ok(true),
            Some(InputFate::Swallowed) => {
                search.retry_after(Finding::Hindered { why: "gets out from under the pointer".into() }).await?;
                Ok(false)
            }
            None => {
                let message = format!("{} was clicked, but the click did not reach it.", search.target);
                Err(Error::failed(message, "a click that reaches it", "no sign of the click"))
            }
        }
    }

    /// Sends input events together, then lets the frame tell what they started.
    pub(super) async fn dispatch(&self, input: Vec<Input>, frame: &str, clock: Clock) -> Result<()> {
        let answers: Vec<_> =
            input.into_iter().map(|(method, event)| self.call(method, event, clock.answer_by())).collect();
        unless_replaced(try_join_all(answers).await)?;
        self.rest(frame, clock).await
    }

    async fn rest(&self, frame: &str, clock: Clock) -> Result<()> {
        match self.ask::<Value>(frame, "rest", json!([]), clock.answer_by()).await {
            // A slow navigation holds the answer back. That is the next step's concern.
            Ok(_) | Err(Error::Refused(_) | Error::Unresponsive) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// What a field holds once that is acceptable, or at `end`. `None` if a new page has no such field.
    pub(super) async fn value_after_input(
        &self,
        search: &mut Search<'_>,
        found: &Found,
        end: Instant,
        is_acceptable: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        loop {
            let asked = self.ask::<Option<String>>(&found.frame, "aimedValue", json!([]), search.clock.answer_by());
            let mut value = unless_replaced(asked.await)?.flatten();
            if value.is_none() {
                self.let_start(search.clock, true).await?;
                if let Finding::Ready(again) = search.look("read").await? {
                    value = Some(again.value);
                }
            }
            if value.as_deref().is_none_or(&is_acceptable) || Instant::now() >= end {
                return Ok(value);
            }
            sleep(TICK).await;
        }
    }
}

pub(super) fn mouse(kind: &str, (x, y): (f64, f64), button: &str, count: u8) -> Input {
    let held = match (kind, button) {
        ("mouseReleased", _) | (_, "none") => 0,
        (_, "left") => 1,
        _ => 2,
    };
    let event = json!({"type": kind, "x": x, "y": y, "button": button, "buttons": held, "clickCount": count});
    ("Input.dispatchMouseEvent", event)
}
