//! Requests, with their waiting and paging.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, LOCATION, RETRY_AFTER};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::{Connection, Error, Result};

const PAGE: usize = 250;
/// A page of cases with pasted HTML can be this large.
const LARGEST_ANSWER: usize = 384 << 20;
const LONGEST_MESSAGE: usize = 300;
const MOST_TRIES_WHEN_THROTTLED: u32 = 12;
const MOST_TRIES: u32 = 6;
/// Some old servers put this before their JSON.
const GREETING: &[u8] = b"USER AUTHENTICATION SUCCESSFUL!";

/// How long one request may be put off.
#[derive(Debug, Clone, Copy)]
pub enum Patience {
    /// Someone is waiting for a page.
    Page,
    Job,
}

#[derive(Clone)]
pub struct Client {
    connection: Connection,
    http: reqwest::Client,
    pub(super) runtime: Handle,
    pub(super) patience: Patience,
    longest_wait: Duration,
    cancel: CancellationToken,
    on_wait: Arc<dyn Fn(&str) + Send + Sync>,
}

/// Why a try failed.
enum Setback {
    Final(Error),
    /// TestRail has not done the request, and may have said when to ask again.
    Throttled(String, Option<Duration>),
    NotDone(String),
    /// It may have, so a request that changes something is not repeated.
    Unknown(String),
}

impl Client {
    pub fn new(connection: Connection, runtime: Handle, patience: Patience, cancel: CancellationToken) -> Result<Self> {
        let [longest_wait, silence] = match patience {
            Patience::Page => [3, 20],
            Patience::Job => [10 * 60, 3 * 60],
        }
        .map(Duration::from_secs);
        let http = crate::outbound::client_for(&connection.url);
        let http = http.connect_timeout(Duration::from_secs(10)).read_timeout(silence);
        let http = http.build().map_err(|error| Error::Unavailable(format!("TestRail cannot be asked: {error}")))?;
        Ok(Self { connection, http, runtime, patience, longest_wait, cancel, on_wait: Arc::new(|_| {}) })
    }

    /// `tell` hears why a request waits.
    pub fn telling(self, tell: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { on_wait: Arc::new(tell), ..self }
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(super) fn get<T: DeserializeOwned>(&self, call: &str) -> Result<T> {
        shaped(call, self.runtime.block_on(self.ask(call, None, LARGEST_ANSWER, json))?)
    }

    pub(super) fn post(&self, call: &str, body: &Value) -> Result<Value> {
        self.runtime.block_on(self.ask(call, Some(body), LARGEST_ANSWER, json))
    }

    /// Every item of a list, which a paged answer holds under `name`.
    pub(super) fn list<T: DeserializeOwned>(&self, call: &str, name: &str) -> Result<Vec<T>> {
        self.runtime.block_on(self.whole_list(call, name))
    }

    pub(super) async fn whole_list<T: DeserializeOwned>(&self, call: &str, name: &str) -> Result<Vec<T>> {
        let (mut all, mut offset) = (Vec::new(), Some(0));
        while let Some(at) = offset {
            let (items, next) = self.page(call, name, at).await?;
            all.extend(items);
            offset = next;
        }
        shaped(call, Value::Array(all))
    }

    pub(super) fn each_page(
        &self,
        call: &str,
        name: &str,
        mut take: impl FnMut(Vec<Value>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut offset = Some(0);
        while let Some(at) = offset {
            let (items, next) = self.runtime.block_on(self.page(call, name, at))?;
            offset = if take(items)?.is_continue() { next } else { None };
        }
        Ok(())
    }

    /// Gives the next page's offset too. Of TestRail's own link only that is used: it may drop filters or the limit.
    async fn page(&self, call: &str, name: &str, offset: usize) -> Result<(Vec<Value>, Option<usize>)> {
        // A server that answers with a bare array would obey a limit, and not say that there is more.
        let paged = if offset == 0 { call.to_owned() } else { format!("{call}&limit={PAGE}&offset={offset}") };
        let mut answer = match self.ask(&paged, None, LARGEST_ANSWER, json).await? {
            Value::Array(all) => return Ok((all, None)),
            envelope => envelope,
        };
        let items: Vec<Value> = shaped(call, answer.get_mut(name).map(Value::take).unwrap_or_default())?;
        let Some(link) = answer["_links"]["next"].as_str() else { return Ok((items, None)) };
        let next = link.split(['&', '?']).find_map(|part| part.strip_prefix("offset=")?.parse().ok());
        match next.unwrap_or(offset + items.len()) {
            next if next > offset && !items.is_empty() => Ok((items, Some(next))),
            _ if items.is_empty() => Ok((items, None)),
            _ => Err(Error::Unavailable(format!("TestRail's pages of {} do not advance.", method_of(call)))),
        }
    }

    /// Tries again, for a bounded time, while that can help. `read` gives `None` for a body that makes no sense.
    pub(super) async fn ask<T>(
        &self,
        call: &str,
        body: Option<&Value>,
        largest: usize,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T> {
        let tries = async {
            let (began, mut tried) = (Instant::now(), 0);
            loop {
                let backoff = Duration::from_millis(100 << tried);
                tried += 1;
                let outcome = self.try_once(call, body, largest, &read).await;
                let has_failed = matches!(outcome, Err(Setback::Unknown(_)));
                let (why, pause, most) = match outcome {
                    Ok(answer) => return Ok(answer),
                    Err(Setback::Final(error)) => return Err(error),
                    Err(Setback::Throttled(why, told)) => (why, told.unwrap_or(backoff), MOST_TRIES_WHEN_THROTTLED),
                    Err(Setback::Unknown(why)) if body.is_some() => {
                        return Err(Error::Unavailable(format!("{why} It may have been done all the same.")));
                    }
                    Err(Setback::NotDone(why) | Setback::Unknown(why)) => (why, backoff, MOST_TRIES),
                };
                if tried >= most || began.elapsed().saturating_add(pause) > self.longest_wait {
                    let why = format!("{why} Try again later.");
                    return Err(if has_failed { Error::Failed(why) } else { Error::Unavailable(why) });
                }
                (self.on_wait)(&format!("{why} Trying again in {:.0} s.", pause.as_secs_f32().ceil()));
                tokio::time::sleep(pause).await;
            }
        };
        self.cancel.run_until_cancelled(tries).await.unwrap_or(Err(Error::Cancelled))
    }

    async fn try_once<T>(
        &self,
        call: &str,
        body: Option<&Value>,
        largest: usize,
        read: &impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Setback> {
        let (base, method) = (self.connection.base(), method_of(call));
        let request = match body {
            Some(body) => self.connection.request(&self.http, Method::POST, call).json(body),
            None => self.connection.request(&self.http, Method::GET, call).header(CONTENT_TYPE, "application/json"),
        };
        let response = request.send().await.map_err(|error| {
            let cause = anyhow::Chain::new(&error).next_back().map(ToString::to_string).unwrap_or_default();
            let why = format!("TestRail at {base} cannot be reached: {cause}.");
            if error.is_connect() { Setback::NotDone(why) } else { Setback::Unknown(why) }
        })?;
        let (head, body) = http::Response::from(response).into_parts();
        let (status, header) = (head.status.as_u16(), |name| head.headers.get(name)?.to_str().ok());
        let refused = |message| Setback::Final(Error::Refused { call: method.to_owned(), status, message });
        let bytes = match crate::outbound::read(body, largest).await {
            Ok(bytes) => bytes,
            Err(error @ crate::outbound::Unread::TooLarge(_)) => return Err(refused(error.to_string())),
            Err(_) => return Err(Setback::Unknown(format!("TestRail's answer to {method} was cut off."))),
        };
        if head.status.is_success() {
            return read(&bytes).ok_or_else(|| Setback::Unknown(format!("TestRail's answer to {method} is not JSON.")));
        }
        let shown = |text: &str| {
            let text = self.connection.without_key(text).replace(char::is_control, " ");
            text[..text.floor_char_boundary(LONGEST_MESSAGE)].trim_end_matches('.').to_owned()
        };
        let said = json(&bytes).and_then(|answer| Some(shown(answer.get("error")?.as_str()?)));
        let said = said.unwrap_or_else(|| head.status.canonical_reason().unwrap_or("no reason").to_owned());
        Err(match status {
            300..=399 => {
                let to = header(LOCATION).and_then(|to| to.split('?').next()).map(shown).unwrap_or_default();
                refused(format!("it redirects to {to}, and the key is sent only to the address that is set"))
            }
            401 => Setback::Final(Error::Unavailable(format!("TestRail refused the user or the API key: {said}."))),
            409 => Setback::Throttled(
                format!("TestRail is in maintenance (409): {said}."),
                header(RETRY_AFTER).and_then(pause),
            ),
            429 => Setback::Throttled(
                "TestRail's rate limit is reached (429).".to_owned(),
                header(RETRY_AFTER).and_then(pause),
            ),
            500.. => Setback::Unknown(format!("TestRail failed at {method} ({status}): {said}.")),
            _ => refused(said),
        })
    }
}

/// `Retry-After` is a number of seconds or a date.
fn pause(text: &str) -> Option<Duration> {
    let until = || (DateTime::parse_from_rfc2822(text).ok()?.to_utc() - Utc::now()).to_std().ok();
    text.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

fn json(bytes: &[u8]) -> Option<Value> {
    serde_json::from_slice(bytes.strip_prefix(GREETING).unwrap_or(bytes)).ok()
}

fn method_of(call: &str) -> &str {
    call.split('&').next().unwrap_or(call)
}

fn shaped<T: DeserializeOwned>(call: &str, answer: Value) -> Result<T> {
    // The library's message could quote the answer.
    serde_json::from_value(answer)
        .map_err(|_| Error::Unavailable(format!("TestRail's answer to {} has an unknown shape.", method_of(call))))
}
