//! Checks on one control or on how many there are, on the title, and on the value beside a label.

use std::time::Duration;

use humantime::format_duration;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Seen;
use crate::browser::error::unless_replaced;
use crate::browser::locate::{Found, Purpose, Query, Search, nearest};
use crate::browser::target::Clock;
use crate::browser::{Done, Error, Page, Result, Target};
use crate::case::measures::Count;

/// From this `doubt` of `inject/labels.js` on, a match is a loose one.
const ONLY_LOOSE: u8 = 2;

#[derive(Deserialize)]
struct Survey {
    scoped: bool,
    matches: Vec<Match>,
}

#[derive(Deserialize)]
struct Match {
    rank: u32,
    doubt: u8,
    description: String,
}

/// Where `remember` finds a value.
pub enum Source {
    Beside(Target),
    /// All text of the page, or of the part that holds this text.
    Text(Option<String>),
    Address,
    Title,
}

impl Page {
    /// `state` is one of the words that the step catalogue lists.
    pub async fn expect_state(&self, target: impl Into<Target>, state: &str) -> Result<Done> {
        let target = &target.into();
        let purpose = match state {
            "hidden" => return self.expect_count(target.clone(), Count::fewer_than(super::times(target))).await,
            "visible" | "wrapped" | "scrollable" => Purpose::Point,
            "checked" | "unchecked" => Purpose::Toggle,
            "read-only" | "editable" => Purpose::Value,
            _ => Purpose::Click,
        };
        let mut search = Search::new(self, target, purpose, 0);
        search.query.detail = state.into();
        self.expect_of(search, "readState", |found| match found.value == state {
            true => Seen::Right(Done::default()),
            false => {
                Seen::Wrong(Error::failed(format!("{target} is {}, not {state}.", found.value), state, &found.value))
            }
        })
        .await
    }

    /// Counts the label's equally good matches, which are those that `nth` chooses from.
    pub async fn expect_count(&self, target: impl Into<Target>, wanted: Count) -> Result<Done> {
        let target = &target.into();
        let (clock, query) = (Clock::start(target.timeout), Query::new(target, Purpose::Point, 0));
        let look = || async {
            let visit = unless_replaced(self.visit::<Survey>("survey", &query, Value::Null, clock).await)?;
            let frames = visit.map(|visit| visit.answers()).unwrap_or_default();
            if !frames.iter().any(|frame| frame.scoped) {
                return Ok(Seen::NoScope);
            }
            let mut matches: Vec<Match> = frames.into_iter().flat_map(|frame| frame.matches).collect();
            let best = matches.iter().map(|it| it.rank).min();
            matches.retain(|it| Some(it.rank) == best);
            let (count, loose) = (matches.len(), matches.first().filter(|it| it.doubt >= ONLY_LOOSE));
            Ok(match loose {
                None if wanted.admits(count) => Seen::Right(Done::default()),
                Some(loose) if wanted.admits(count) || wanted.admits(0) => Seen::Nearly(format!(
                    "Nothing is called exactly {target}. {count} like it are shown, such as {}.",
                    loose.description
                )),
                _ => {
                    let time = format_duration(target.timeout);
                    let message = format!("{target} is shown {count} times, not {wanted}, after {time}.");
                    let labels =
                        if count == 0 && clock.is_over() { self.inventory(&query, false).await } else { Vec::new() };
                    Seen::Wrong(
                        Error::failed(message, wanted.to_string(), count.to_string())
                            .near(nearest(&target.label, labels)),
                    )
                }
            })
        };
        self.expect_until(target, clock, wanted.admits(0), look).await
    }

    pub async fn expect_title(&self, target: impl Into<Target>) -> Result<Done> {
        let target = &target.into();
        let clock = Clock::start(target.timeout);
        let look = || async {
            let title: String = self.ask_the_page("title", json!([]), clock).await?;
            Ok(Seen::comparing("The title", &target.label, &[self.instead(title)]))
        };
        self.expect_until(target, clock, false, look).await
    }

    /// Checks the value that stands by a label: in its field, after it, or in its row or card.
    pub async fn expect_field(&self, target: impl Into<Target>, value: &str) -> Result<Done> {
        let target = &target.into();
        let search = Search::new(self, target, Purpose::Subject, 0);
        self.expect_of(search, "readBeside", |found| {
            if found.masked || found.picker.is_some() {
                return super::holds_value(target, found, value);
            }
            let parts = found.detail["parts"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let texts: Vec<String> = std::iter::once(&*found.value).chain(parts).map(str::to_owned).collect();
            let goes_on = |text: &&String| text.strip_prefix(value).is_some_and(|rest| rest.starts_with(' '));
            match (Seen::comparing(&target.to_string(), value, &texts), texts.iter().find(goes_on)) {
                (Seen::Wrong(_), Some(longer)) => {
                    Seen::Nearly(format!("{target} is “{longer}”, which only begins with “{value}”."))
                }
                (seen, _) => seen,
            }
        })
        .await
    }

    /// Waits for a value that is not empty, or for the part of it that a pattern's first group matches.
    pub async fn read(
        &self,
        source: Source,
        pattern: Option<&regex::Regex>,
        timeout: Duration,
    ) -> Result<(String, Done)> {
        let value = parking_lot::Mutex::new(String::new());
        let take = |name: &str, texts: &[&str]| {
            let picked = texts.iter().find_map(|text| match pattern {
                Some(pattern) => {
                    pattern.captures(text).and_then(|found| found.get(1).or(found.get(0))).map(|it| it.as_str())
                }
                None => Some(*text),
            });
            let expected = pattern.map_or("a value".to_owned(), |pattern| format!("text that matches `{pattern}`"));
            let Some(picked) = picked.filter(|text| !text.is_empty()) else {
                let message = format!("{name} does not show {expected}, after {}.", format_duration(timeout));
                return Seen::Wrong(Error::failed(message, &expected, format!("“{}”", texts.last().unwrap_or(&""))));
            };
            picked.clone_into(&mut value.lock());
            Seen::Right(Done::default())
        };
        let clock = Clock::start(timeout);
        let (name, function, within) = match source {
            Source::Beside(target) => {
                let name = target.to_string();
                let judge = |found: &Found| match (found.masked, found.detail["line"].as_str()) {
                    (true, _) => {
                        Seen::Wrong(Error::Blocked(format!("{name} is a password field, which is never read.")))
                    }
                    (_, Some(line)) if pattern.is_some() => take(&name, &[&found.value, line]),
                    _ => take(&name, &[&found.value]),
                };
                let done = self.expect_of(Search::new(self, &target, Purpose::Subject, 0), "readBeside", judge).await?;
                return Ok((value.into_inner(), done));
            }
            Source::Address => ("The address", Some("address"), None),
            Source::Title => ("The title", Some("title"), None),
            Source::Text(within) => ("The page", None, within),
        };
        let look = || async {
            let text = match function {
                Some(function) => self.ask_the_page(function, json!([]), clock).await?,
                None => self.lines("wholeText", within.clone(), clock).await?.join("\n"),
            };
            Ok(take(name, &[&text]))
        };
        let done = self.expect_until(&Target::from(""), clock, false, look).await?;
        Ok((value.into_inner(), done))
    }
}
