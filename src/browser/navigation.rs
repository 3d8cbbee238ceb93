//! Loading pages: by address, again, or from the history. No form is ever sent twice.

use std::time::Duration;

use humantime::format_duration;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::connection::text_at;
use super::target::Clock;
use super::{Done, Error, Page, Result};
use crate::case::DEFAULT_TIMEOUT;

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
/// Errors that may be over in a moment.
const PASSING: &[&str] =
    &["CONNECTION_", "EMPTY_RESPONSE", "NAME_RESOLUTION", "NETWORK_CHANGED", "TIMED_OUT", "UNREACHABLE", "HTTP2_"];
const PAUSES_BEFORE_RETRIES: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(750)];
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// How one attempt to load a page ended.
enum Load {
    /// Only the address changed.
    InPlace,
    Answered(u64),
    /// An error's status with no body, for which the browser shows its own page.
    Empty(u64),
    Failed(String),
}

impl Load {
    fn passing_trouble(&self) -> Option<String> {
        match self {
            Self::Answered(status @ (500 | 502..=504)) | Self::Empty(status @ (500 | 502..=504)) => {
                Some(format!("status {status}"))
            }
            Self::Failed(error) if PASSING.iter().any(|cause| error.contains(cause)) => Some(cause_of(error).into()),
            _ => None,
        }
    }

    fn judge(self, url: &str) -> Result<Done> {
        match self {
            Self::Answered(status @ 400..) => Ok(Done::but(format!("{url} answered with status {status}."))),
            Self::InPlace | Self::Answered(_) => Ok(Done::default()),
            Self::Empty(status) => Self::Failed(format!("status {status} with an empty body")).judge(url),
            Self::Failed(error) => {
                let message = format!("{url} could not be opened: {}.", cause_of(&error));
                Err(match NO_SERVICE.iter().any(|cause| error.contains(cause)) {
                    true => Error::Blocked(message + " Check the address, and that the application is running."),
                    false => Error::failed(message, format!("the page at {url}"), error),
                })
            }
        }
    }
}

fn cause_of(error: &str) -> &str {
    if error.contains("SOCKS_CONNECTION") { "no connection could be made" } else { error }
}

impl Page {
    /// Goes to an address and waits until its document is parsed and its scripts have run.
    /// After a network error or a server's, it tries twice more.
    pub async fn open(&self, url: &str, timeout: Duration) -> Result<Done> {
        self.heed(|fence| fence.against_opening(url))?;
        let clock = Clock::start(timeout);
        self.loading(url, clock, async {
            let mut load = self.navigate(url, clock).await?;
            let mut troubles = Vec::new();
            // A step that is given more time gives the server more time to come back.
            let patience = (timeout.saturating_sub(DEFAULT_TIMEOUT) / 4).min(LONGEST_PAUSE);
            for pause in PAUSES_BEFORE_RETRIES.map(|pause| pause.max(patience)) {
                let Some(trouble) = load.passing_trouble().filter(|_| clock.left() > 2 * pause) else { break };
                troubles.push(trouble);
                sleep(pause).await;
                load = match self.navigate(url, clock).await? {
                    // An address with a fragment is not asked for again.
                    Load::InPlace => self.load_again(clock).await?,
                    load => load,
                };
            }
            let has_recovered = !troubles.is_empty() && load.passing_trouble().is_none();
            let retried = has_recovered.then(|| format!("{url} opened on a retry, after {}.", troubles.join(" and ")));
            Ok(Done { warning: retried, was_retried: has_recovered }.and(load.judge(url)?))
        })
        .await
    }

    /// Loads the page again. One that answered a form is opened by its address instead.
    pub async fn reload(&self, timeout: Duration) -> Result<Done> {
        let clock = Clock::start(timeout);
        let url = self.address(clock).await?;
        if !self.look(|state| state.is_posted) {
            return self.loading(&url, clock, async { self.load_again(clock).await?.judge(&url) }).await;
        }
        let done = self.open(url.split('#').next().unwrap_or_default(), timeout).await?;
        Ok(done.and(Done::but("The page was the answer to a form, so it was opened without sending the form again.")))
    }

    pub async fn back(&self, timeout: Duration) -> Result<Done> {
        self.travel(-1, "earlier", Clock::start(timeout)).await
    }

    pub async fn forward(&self, timeout: Duration) -> Result<Done> {
        self.travel(1, "later", Clock::start(timeout)).await
    }

    async fn travel(&self, by: isize, which: &str, clock: Clock) -> Result<Done> {
        let entry = self.history_entry(by, clock).await?;
        let url = text_at(&entry, "/url");
        if !url.starts_with("http") {
            return Err(Error::failed(
                format!("This tab has no {which} page."),
                format!("a page that is {which}"),
                "none",
            ));
        }
        self.loading(url, clock, async {
            let before = self.look(|state| (state.documents, state.moves));
            self.call("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}), clock.end()).await?;
            if !self.wait_until(clock.end(), |state| state.moves > before.1).await? {
                return Err(Error::Unresponsive);
            }
            match self.look(|state| state.documents > before.0) {
                true => self.arrival(before.0, clock).await?.judge(url),
                false => Ok(Done::default()),
            }
        })
        .await
    }

    /// The current tab's address, even if it shows the browser's error page.
    pub(super) async fn address(&self, clock: Clock) -> Result<String> {
        Ok(text_at(&self.history_entry(0, clock).await?, "/url").to_owned())
    }

    pub(super) async fn history_entry(&self, by: isize, clock: Clock) -> Result<Value> {
        self.let_start(clock, false).await?;
        // Unlike the history, the page answers only once a navigation that is under way has ended.
        self.call("Page.getFrameTree", json!({}), clock.answer_by()).await?;
        let history = self.call("Page.getNavigationHistory", json!({}), clock.answer_by()).await?;
        let at = history["currentIndex"].as_u64().and_then(|at| (at as usize).checked_add_signed(by));
        Ok(at.map_or(Value::Null, |at| history["entries"][at].clone()))
    }

    async fn loading(&self, url: &str, clock: Clock, load: impl Future<Output = Result<Done>>) -> Result<Done> {
        // A navigation that the last action asked for would cancel this one.
        self.wait_until(clock.at(0.5), |state| !state.is_leaving()).await?;
        let loaded = self.acting(load).await;
        if let Err(Error::Unresponsive) = loaded {
            self.send("Page.stopLoading", json!({}));
            let message = format!("{url} did not load within {}.", format_duration(clock.timeout));
            return Err(Error::failed(message, format!("the page at {url}"), "it was still loading"));
        }
        loaded
    }

    async fn navigate(&self, url: &str, clock: Clock) -> Result<Load> {
        let before = self.look(|state| state.documents);
        let answer = self.call("Page.navigate", json!({"url": url}), clock.end()).await?;
        match answer["errorText"].as_str() {
            Some(error) if error.contains("HTTP_RESPONSE_CODE") => self.arrival(before, clock).await,
            Some(error) => Ok(Load::Failed(error.to_owned())),
            None if answer.get("loaderId").is_none() => Ok(Load::InPlace),
            None => self.arrival(before, clock).await,
        }
    }

    async fn load_again(&self, clock: Clock) -> Result<Load> {
        let before = self.look(|state| state.documents);
        self.call("Page.reload", json!({}), clock.end()).await?;
        self.arrival(before, clock).await
    }

    async fn arrival(&self, documents_before: u64, clock: Clock) -> Result<Load> {
        if !self.wait_until(clock.end(), |state| state.documents > documents_before && state.parsed).await? {
            return Err(Error::Unresponsive);
        }
        self.let_start(clock, false).await?;
        Ok(self.look(|state| match (&state.unreachable, state.status) {
            (None, status) => Load::Answered(status),
            (Some(_), status @ 400..) => Load::Empty(status),
            (Some(_), _) => Load::Failed("the browser shows its error page".into()),
        }))
    }
}
