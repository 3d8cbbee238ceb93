//! Checking what a page shows. Each check waits until it holds or its time is over.

mod columns;
mod layout;
mod login;
mod requests;
mod rules;
mod states;
mod tables;
mod text;

use std::num::NonZeroU32;
use std::time::Duration;

use humantime::format_duration;
use percent_encoding::percent_decode_str;
use serde_json::json;
use tokio::time::{Instant, sleep};

pub use columns::Cells;
pub use rules::{Rest, Sighting};
pub use states::Source;

use super::error::unless_replaced;
use super::locate::{EXACT_MATCH_PATIENCE, Finding, Found, Purpose, Search};
use super::page::TICK;
use super::target::Clock;
use super::traffic::DEBOUNCE;
use super::{Address, Done, Error, Page, Result, Target};

const BLANK: &str = "The page is blank, so absence proves nothing.";

/// What one look at the page came to.
enum Seen {
    Right(Done),
    /// Good enough for a warning, unless an exact match follows.
    Nearly(String),
    Wrong(Error),
    NoScope,
}

impl Seen {
    /// Compares with each way of reading what is shown. The first is the one to quote.
    fn comparing(subject: &str, wanted: &str, shown: &[String]) -> Self {
        let wanted = wanted.split_whitespace().collect::<Vec<_>>().join(" ");
        if shown.contains(&wanted) {
            return Self::Right(Done::default());
        }
        if let Some(text) = shown.iter().find(|text| text.to_lowercase() == wanted.to_lowercase()) {
            return Self::Nearly(format!("{subject} is “{text}”, which differs from “{wanted}” only in letter case."));
        }
        let (expected, found) = (format!("“{wanted}”"), format!("“{}”", shown.first().map_or("", String::as_str)));
        Self::Wrong(Error::failed(format!("{subject} is {found}, not {expected}."), expected, found))
    }
}

impl Page {
    /// For a select, `value` is the option's text; for a tick box, `true` or `false`.
    pub async fn expect_value(&self, target: impl Into<Target>, value: &str) -> Result<Done> {
        let target = &target.into();
        self.expect_of(Search::new(self, target, Purpose::Value, 0), "read", |found| holds_value(target, found, value))
            .await
    }

    pub async fn expect_url(&self, address: Address<'_>, timeout: Duration) -> Result<Done> {
        self.expect_address(address.written, |url| address.is_at(url), timeout).await
    }

    pub async fn expect_url_part(&self, part: &str, timeout: Duration) -> Result<Done> {
        let holds = |url: &str| url.contains(part) || percent_decode_str(url).decode_utf8_lossy().contains(part);
        self.expect_address(&format!("an address with “{part}”"), holds, timeout).await
    }

    async fn expect_address(&self, wanted: &str, is_right: impl Fn(&str) -> bool, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        loop {
            // An answer, or the data that a new page asks for, may yet lead elsewhere.
            self.wait_until(clock.at(0.5), |state| state.has_moved || !state.traffic.is_answering()).await?;
            self.let_start(clock, true).await?;
            let url =
                unless_replaced(self.ask::<String>(&self.main_frame(), "address", json!([]), clock.answer_by()).await)?;
            let url = url.unwrap_or_else(|| "about:blank".into());
            if is_right(&url) {
                return Ok(Done::default());
            }
            if clock.is_over() {
                let message = format!("The browser is not at {wanted}, after {}.", format_duration(timeout));
                return Err(Error::failed(message, wanted, self.instead(url)));
            }
            sleep(TICK).await;
        }
    }

    /// Looks at one target until `judge` is content.
    async fn expect_of(&self, mut search: Search<'_>, function: &str, judge: impl Fn(&Found) -> Seen) -> Result<Done> {
        let (clock, mut nearly_since) = (search.clock, None);
        loop {
            self.let_answer(clock).await?;
            self.let_start(clock, true).await?;
            match search.look(function).await? {
                Finding::Ready(found) => match self.verdict(judge(&found), &mut nearly_since, clock) {
                    Some(verdict) => return Ok(found.done(&search.target.label).and(verdict?)),
                    None => sleep(TICK).await,
                },
                other => search.retry_after(other).await?,
            }
        }
    }

    /// Looks until it is right. What an empty page would satisfy is judged with the care of `expect_no_text`.
    async fn expect_until<F: Future<Output = Result<Seen>>>(
        &self,
        target: &Target,
        clock: Clock,
        is_absence: bool,
        look: impl Fn() -> F,
    ) -> Result<Done> {
        let mut nearly_since = None;
        loop {
            self.let_answer(clock).await?;
            self.let_start(clock, true).await?;
            if is_absence {
                self.let_settle(clock).await?;
            }
            let seen = match look().await? {
                Seen::NoScope if clock.is_over() => return Err(self.no_scope(target, clock).await),
                Seen::Right(_) | Seen::Nearly(_) if is_absence && self.is_blank(clock).await? => {
                    Seen::Wrong(Error::Blocked(BLANK.into()))
                }
                seen => seen,
            };
            match self.verdict(seen, &mut nearly_since, clock) {
                Some(verdict) if is_absence => return Ok(verdict?.and(self.despite_open_requests(target)?)),
                Some(verdict) => return verdict,
                None => sleep(2 * TICK).await,
            }
        }
    }

    /// `None` while it is worth looking again.
    fn verdict(&self, seen: Seen, nearly_since: &mut Option<Instant>, clock: Clock) -> Option<Result<Done>> {
        match seen {
            Seen::Right(done) => Some(Ok(done)),
            Seen::Nearly(why) => self.has_waited_for_better(nearly_since, clock).then(|| Ok(Done::but(why))),
            Seen::Wrong(error) => clock.is_over().then_some(Err(error)),
            Seen::NoScope => None,
        }
    }

    fn has_waited_for_better(&self, since: &mut Option<Instant>, clock: Clock) -> bool {
        let has_waited = since.get_or_insert_with(Instant::now).elapsed() >= EXACT_MATCH_PATIENCE;
        clock.is_over() || has_waited && self.look(|state| state.traffic.awaited().is_none())
    }

    /// The page gets at most half of a step's time for the last action's answer.
    fn is_answering(&self, clock: Clock) -> bool {
        Instant::now() < clock.at(0.5) && self.look(|state| state.traffic.is_answering())
    }

    pub(super) async fn let_answer(&self, clock: Clock) -> Result<()> {
        self.wait_until(clock.at(0.5), |state| !state.traffic.is_answering()).await.map(drop)
    }

    /// Waits for the requests that the last action started, before an absence is judged.
    async fn let_settle(&self, clock: Clock) -> Result<()> {
        self.wait_until(clock.end(), |state| state.traffic.is_quiet(DEBOUNCE)).await?;
        self.look(|state| state.unreachable.clone()).map_or(Ok(()), |url| {
            Err(Error::Blocked(format!("The browser shows its error page for {url}, so absence proves nothing.")))
        })
    }

    async fn is_blank(&self, clock: Clock) -> Result<bool> {
        let is_blank = self.ask(&self.main_frame(), "isBlank", json!([]), clock.answer_by()).await;
        Ok(unless_replaced(is_blank)?.unwrap_or(true))
    }

    fn despite_open_requests(&self, target: &Target) -> Result<Done> {
        self.claim_despite_open_requests(&format!("{target} is not shown"), target.timeout)
    }

    fn claim_despite_open_requests(&self, claim: &str, waited: Duration) -> Result<Done> {
        self.look(|state| {
            let Some(request) = state.traffic.awaited() else { return Ok(Done::default()) };
            let time = format_duration(waited);
            let advice = "If it stays open by design, list it under the environment's `long_polls`.";
            let message = format!("{claim}, but the request to {} is still open after {time}. {advice}", request.url);
            if request.must_end { Err(Error::Undecided(message)) } else { Ok(Done::but(message)) }
        })
    }
}

fn holds_value(target: &Target, found: &Found, written: &str) -> Seen {
    let value = match found.as_value(written) {
        Ok(value) => value,
        Err(error) => return Seen::Wrong(error),
    };
    // An editor sets its paragraphs apart with blank lines.
    let lines = |text: &str| text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    if found.value == value || found.rich && lines(&found.value) == lines(&value) {
        return Seen::Right(Done::default());
    }
    let (expected, held) = (found.quote(&value), found.quote(&found.value));
    Seen::Wrong(Error::failed(format!("{target} holds {held}, not {expected}."), expected, held))
}

fn times(target: &Target) -> usize {
    target.nth.map_or(1, NonZeroU32::get) as usize
}
