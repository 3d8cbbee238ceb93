//! Checking what a page shows. Each check waits until it holds or its time is over.

use std::num::NonZeroU32;
use std::time::Duration;

use humantime::format_duration;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::error::unless_replaced;
use super::locate::{EXACT_MATCH_PATIENCE, Finding, Purpose, Query, Search, nearest};
use super::page::TICK;
use super::target::Clock;
use super::traffic::DEBOUNCE;
use super::{Address, Done, Error, Page, Result, Target};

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
            if sightings.exact.len() + sightings.loose.len() >= times(target) {
                let waited = loose_since.get_or_insert_with(Instant::now).elapsed() >= EXACT_MATCH_PATIENCE;
                if clock.is_over() || waited && self.look(|state| state.traffic.awaited().is_none()) {
                    return Ok(in_another_case(target, &sightings));
                }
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
            self.wait_until(clock.end(), |state| state.traffic.is_quiet(DEBOUNCE)).await?;
            if let Some(url) = self.look(|state| state.unreachable.clone()) {
                return Err(Error::Blocked(format!(
                    "The browser shows its error page for {url}, so absence proves nothing."
                )));
            }
            let sightings = self.sightings(&query, 0, clock).await?;
            let is_blank = self.ask(&self.main_frame(), "isBlank", json!([]), clock.answer_by()).await;
            let is_blank = unless_replaced(is_blank)?.unwrap_or(true);
            let is_quiet = self.look(|state| state.traffic.is_quiet(DEBOUNCE) && state.unreachable.is_none());
            // A cover may be about to lift.
            let is_obscured = sightings.as_ref().is_some_and(|seen| !seen.obscured.is_empty());
            let is_quiet = is_quiet && (!is_obscured || Instant::now() >= clock.at(0.2));
            match sightings.filter(|_| !is_blank) {
                Some(seen) if seen.scoped && seen.exact.len() < times(target) && (is_quiet || clock.is_over()) => {
                    let is_loosely_shown = seen.exact.len() + seen.loose.len() >= times(target);
                    let done = if is_loosely_shown { in_another_case(target, &seen) } else { Done::default() };
                    let unreadable = seen.obscured.first().map(|why| format!("{target} is on the page, but {why}."));
                    let done = done.and(Done { warning: unreadable });
                    return Ok(done.and(self.despite_open_requests(target)?));
                }
                _ if !clock.is_over() => sleep(2 * TICK).await,
                None => return Err(Error::Blocked("The page is blank, so absence proves nothing.".into())),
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

    /// The page gets at most half of a step's time for the last action's answer.
    fn is_answering(&self, clock: Clock) -> bool {
        Instant::now() < clock.at(0.5) && self.look(|state| state.traffic.is_answering())
    }

    pub(super) async fn let_answer(&self, clock: Clock) -> Result<()> {
        self.wait_until(clock.at(0.5), |state| !state.traffic.is_answering()).await.map(drop)
    }

    fn despite_open_requests(&self, target: &Target) -> Result<Done> {
        self.look(|state| {
            let Some(request) = state.traffic.awaited() else { return Ok(Done::default()) };
            let time = format_duration(target.timeout);
            let message =
                format!("{target} is not shown, but the request to {} is still open after {time}.", request.url);
            if request.must_end { Err(Error::Undecided(message)) } else { Ok(Done::but(message)) }
        })
    }

    /// For a select, `value` is the option's text; for a tick box, `true` or `false`.
    pub async fn expect_value(&self, target: impl Into<Target>, value: &str) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Value, 0);
        loop {
            self.let_answer(search.clock).await?;
            self.let_start(search.clock, true).await?;
            match search.look("read").await? {
                Finding::Ready(found) if found.value == value => return Ok(found.done(&target.label)),
                Finding::Ready(found) if search.clock.is_over() => {
                    let (expected, held) = (found.quote(value), found.quote(&found.value));
                    return Err(Error::failed(format!("{target} holds {held}, not {expected}."), expected, held));
                }
                other => search.retry_after(other).await?,
            }
        }
    }

    pub async fn expect_url(&self, address: Address<'_>, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        loop {
            // An answer, or the data that a new page asks for, may yet lead elsewhere.
            self.wait_until(clock.at(0.5), |state| state.has_moved || !state.traffic.is_answering()).await?;
            self.let_start(clock, true).await?;
            let url =
                unless_replaced(self.ask::<String>(&self.main_frame(), "address", json!([]), clock.answer_by()).await)?;
            let url = url.unwrap_or_else(|| "about:blank".into());
            if address.is_at(&url) {
                return Ok(Done::default());
            }
            if clock.is_over() {
                let message = format!("The browser is not at {}, after {}.", address.written, format_duration(timeout));
                return Err(Error::failed(message, address.written, self.instead(url)));
            }
            sleep(TICK).await;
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

fn times(target: &Target) -> usize {
    target.nth.map_or(1, NonZeroU32::get) as usize
}

fn in_another_case(target: &Target, sightings: &Sightings) -> Done {
    Done::but(format!("The page shows “{}”, which differs from {target} only in letter case.", sightings.loose[0]))
}
