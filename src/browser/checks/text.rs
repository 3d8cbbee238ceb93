//! Checking that a text is shown, or that it is not.

use humantime::format_duration;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{BLANK, times};
use crate::browser::error::unless_replaced;
use crate::browser::locate::{Purpose, Query, nearest};
use crate::browser::page::TICK;
use crate::browser::target::Clock;
use crate::browser::traffic::DEBOUNCE;
use crate::browser::{Done, Error, Page, Result, Target};

/// Where a text occurs, in all frames.
#[derive(Default, Deserialize)]
struct Sightings {
    scoped: bool,
    /// The text around each occurrence.
    exact: Vec<String>,
    /// How many of those stood there before the last action.
    stale: usize,
    /// Occurrences in another letter case.
    loose: Vec<String>,
    /// For each occurrence that is drawn but cannot be read, why not.
    obscured: Vec<String>,
}

impl Page {
    /// With `nth`, the text must be shown at least that many times.
    pub async fn expect_text(&self, target: impl Into<Target>) -> Result<Done> {
        let target = &target.into();
        let (clock, query) = (Clock::start(target.timeout), Query::new(target, Purpose::Value, 0));
        let mut loose_since = None;
        let sightings = loop {
            self.let_start(clock, false).await?;
            let wait = if self.has_frames() { 0 } else { clock.slice() };
            let is_answering = self.is_answering(clock);
            let sightings = self.sightings(&query, wait, clock).await?.unwrap_or_default();
            if sightings.exact.len() >= times(target) {
                // The answer may yet take away what was there before.
                if is_answering && sightings.exact.len() - sightings.stale < times(target) {
                    self.let_answer(clock).await?;
                    continue;
                }
                return Ok(Done::default());
            }
            let is_loosely_shown = sightings.exact.len() + sightings.loose.len() >= times(target);
            if is_loosely_shown && self.has_waited_for_better(&mut loose_since, clock) {
                return Ok(in_another_case(target, &sightings));
            }
            if clock.is_over() {
                break sightings;
            }
            sleep(TICK).await;
        };
        if target.within.is_some() && !sightings.scoped {
            return Err(self.no_scope(target, clock).await);
        }
        let (time, count) = (format_duration(target.timeout), sightings.exact.len());
        if count > 0 {
            let message = format!("{target} is not shown {} times, after {time}.", times(target));
            return Err(Error::failed(message, format!("{target} {} times", times(target)), format!("only {count}")));
        }
        if let Some(why) = sightings.obscured.first() {
            let message = format!("{target} is not shown, after {time}: it {why}.");
            return Err(Error::failed(message, format!("{target} is shown"), format!("text that {why}")));
        }
        let nearest = nearest(&target.label, self.inventory(&query, false).await);
        let found = self.instead(nearest.first().map_or("no text".into(), |text| format!("“{text}”")));
        Err(Error::failed(format!("{target} is not shown, after {time}."), format!("{target} is shown"), found)
            .near(nearest))
    }

    /// Waits for the requests that the last action started, and then for the text to be absent.
    pub async fn expect_no_text(&self, target: impl Into<Target>) -> Result<Done> {
        let target = &target.into();
        let (clock, query) = (Clock::start(target.timeout), Query::new(target, Purpose::Value, 0));
        loop {
            self.let_start(clock, false).await?;
            self.let_settle(clock).await?;
            let sightings = self.sightings(&query, 0, clock).await?;
            let is_blank = self.is_blank(clock).await?;
            let is_quiet = self.look(|state| state.traffic.is_quiet(DEBOUNCE) && state.unreachable.is_none());
            // A cover may be about to lift.
            let is_obscured = sightings.as_ref().is_some_and(|seen| !seen.obscured.is_empty());
            let is_quiet = is_quiet && (!is_obscured || Instant::now() >= clock.at(0.2));
            match sightings.filter(|_| !is_blank) {
                Some(seen) if seen.scoped && seen.exact.len() < times(target) && (is_quiet || clock.is_over()) => {
                    let is_loosely_shown = seen.exact.len() + seen.loose.len() >= times(target);
                    let done = if is_loosely_shown { in_another_case(target, &seen) } else { Done::default() };
                    let unreadable = seen.obscured.first().map(|why| format!("{target} is on the page, but {why}."));
                    let done = done.and(unreadable.map(Done::but).unwrap_or_default());
                    return Ok(done.and(self.despite_open_requests(target)?));
                }
                _ if !clock.is_over() => sleep(2 * TICK).await,
                None => return Err(Error::Blocked(BLANK.into())),
                Some(seen) if !seen.scoped => return Err(self.no_scope(target, clock).await),
                Some(seen) => {
                    let message = format!("{target} is still shown, after {}.", format_duration(target.timeout));
                    return Err(Error::failed(
                        message,
                        format!("{target} is not shown"),
                        format!("“{}”", seen.exact[0]),
                    ));
                }
            }
        }
    }

    /// `None` if the document was replaced meanwhile.
    async fn sightings(&self, query: &Query, wait: u128, clock: Clock) -> Result<Option<Sightings>> {
        let visit = unless_replaced(self.visit::<Sightings>("text", query, json!(wait), clock).await)?;
        // The words of the browser's error page are not the application's.
        let visit = visit.filter(|_| self.look(|state| state.unreachable.is_none()));
        Ok(visit.and_then(|visit| {
            visit.answers().into_iter().reduce(|mut all, more| {
                all.scoped |= more.scoped;
                all.exact.extend(more.exact);
                all.stale += more.stale;
                all.loose.extend(more.loose);
                all.obscured.extend(more.obscured);
                all
            })
        }))
    }
}

fn in_another_case(target: &Target, sightings: &Sightings) -> Done {
    Done::but(format!("The page shows “{}”, which differs from {target} only in letter case.", sightings.loose[0]))
}
