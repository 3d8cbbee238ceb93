//! Dropdowns: the browser's own, and those that a page draws.

use std::time::Duration;

use humantime::format_duration;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::actions::FIELD_PATIENCE;
use super::error::unless_replaced;
use super::locate::{Finding, Found, Purpose, Search, nearest};
use super::page::TICK;
use super::target::Clock;
use super::traffic::DEBOUNCE;
use super::{Done, Error, Page, Result, Target};
use crate::case::Key;

/// How long an open list has to show an option by itself, before it is searched or scrolled.
const OPENING_TIME: Duration = Duration::from_millis(300);
const CLOSING_TIME: Duration = Duration::from_millis(750);

/// What a list must offer. Without `whole`, it may have other options too.
#[derive(Debug, Default)]
pub struct Options {
    pub whole: Option<Vec<String>>,
    pub included: Vec<String>,
    pub excluded: Vec<String>,
}

#[derive(Default, Deserialize)]
struct View {
    options: Vec<String>,
    has_option: bool,
    is_selected: bool,
    is_multiple: bool,
    is_searchable: bool,
}

/// What becomes of the earlier choices in a list that takes several.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Dropped,
    Kept,
}

/// Those choices, as the options mark them and as the list shows them.
#[derive(Default, Deserialize)]
struct Rivals {
    marked: Vec<String>,
    shown: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Offer {
    options: Vec<String>,
    /// The first option has no value, like `Choose…`.
    has_prompt: bool,
}

#[derive(Deserialize)]
#[serde(tag = "fate", content = "value", rename_all = "lowercase")]
enum Pick {
    Taken(serde::de::IgnoredAny),
    Altered(String),
    Ignored(String),
}

impl Page {
    /// Picks an option by its text, and fails unless the list then shows it.
    pub async fn select(&self, target: impl Into<Target>, option: &str) -> Result<Done> {
        self.pick(&target.into(), option, Others::Dropped).await
    }

    /// As `select`, but a list of several choices keeps those that it has.
    pub async fn select_too(&self, target: &Target, option: &str) -> Result<Done> {
        self.pick(target, option, Others::Kept).await
    }

    async fn pick(&self, target: &Target, option: &str, others: Others) -> Result<Done> {
        let mut search = Search::new(self, target, Purpose::Select, 1);
        let (found, picked) = loop {
            let found = search.aim().await?;
            if !found.native {
                if self.open_list(&search, &found).await? {
                    return Ok(found.done(&target.label).and(self.pick_drawn(&search, &found, option, others).await?));
                }
                continue;
            }
            let picking =
                self.ask(&found.frame, "pickOption", json!([option, others == Others::Kept]), search.clock.answer_by());
            match unless_replaced(self.acting(picking).await)?.unwrap_or(Finding::Missing) {
                Finding::Ready(picked) => break (found, picked),
                Finding::NoOption { matches } if search.clock.is_over() => {
                    return Err(no_option(target, option, matches));
                }
                other => search.retry_after(other).await?,
            }
        };
        let end = search.clock.end().min(Instant::now() + FIELD_PATIENCE);
        match self.value_after_input(&mut search, &found, end, |held| held == picked.value).await? {
            Some(held) if held != picked.value => {
                let message = format!("{target} went back to “{held}” after “{option}” was picked.");
                Err(Error::failed(message, found.quote(option), found.quote(&held)))
            }
            _ => Ok(found.done(&target.label).and(picked.done(option))),
        }
    }

    /// False if it has to be aimed at again.
    async fn open_list(&self, search: &Search<'_>, list: &Found) -> Result<bool> {
        let is_there = self.ask_if_there::<Value>(list, "useList", json!([]), search.clock).await?.is_some();
        Ok(is_there && (list.native || list.open || self.press_on(search, list, 1).await?))
    }

    async fn pick_drawn(&self, search: &Search<'_>, list: &Found, option: &str, others: Others) -> Result<Done> {
        let (target, clock) = (search.target, search.clock);
        let view = self.reveal(search, list, option).await?;
        // A click would take it out of the choice.
        let done = if view.is_multiple && view.is_selected {
            Done::default()
        } else {
            let option = Target::from(option).timeout(clock.left().max(OPENING_TIME));
            self.use_pointer(&option, Purpose::Option, 1).await?
        };
        let end = clock.end().min(Instant::now() + FIELD_PATIENCE).max(Instant::now() + OPENING_TIME);
        let fate = loop {
            match self.ask_if_there(list, "fateOfPick", json!([]), clock).await? {
                None | Some(Pick::Taken(_)) => break Done::default(),
                Some(_) if Instant::now() < end => sleep(TICK).await,
                Some(Pick::Altered(value)) => break Done::but(format!("{target} shows “{value}” for “{option}”.")),
                Some(Pick::Ignored(value)) => {
                    let message = format!("{target} still shows “{value}” after “{option}” was clicked.");
                    return Err(Error::failed(message, list.quote(option), list.quote(&value)));
                }
            }
        };
        if view.is_multiple && others == Others::Dropped {
            self.drop_others(search, list, option).await?;
        }
        self.leave_list(list, view.is_multiple, clock).await?;
        Ok(done.and(fate))
    }

    /// Clicks each other option that is marked as chosen, once, and fails if the list still holds another.
    async fn drop_others(&self, search: &Search<'_>, list: &Found, option: &str) -> Result<()> {
        let (target, clock, mut clicked) = (search.target, search.clock, Vec::new());
        let mut end = Instant::now() + clock.left().clamp(OPENING_TIME, FIELD_PATIENCE);
        loop {
            let rivals: Rivals = self.ask_if_there(list, "rivalsOfPick", json!([]), clock).await?.unwrap_or_default();
            if let Some(other) = rivals.marked.iter().find(|other| !clicked.contains(*other)) {
                let time = clock.left().max(OPENING_TIME);
                self.use_pointer(&Target::from(other.as_str()).timeout(time), Purpose::Option, 1).await?;
                clicked.push(other.clone());
                end = Instant::now() + time.min(FIELD_PATIENCE);
            } else if rivals.marked.is_empty() && rivals.shown.is_empty() {
                return Ok(());
            } else if Instant::now() >= end {
                let held = quoted(if rivals.marked.is_empty() { &rivals.shown } else { &rivals.marked });
                let message = format!(
                    "{target} still holds {held} beside “{option}”. Remove that first, or keep it with `add: true`."
                );
                return Err(Error::failed(message, format!("only “{option}”"), held));
            } else {
                sleep(TICK).await;
            }
        }
    }

    /// Waits for an option of the open list, and searches or scrolls for it as a person would.
    async fn reveal(&self, search: &Search<'_>, list: &Found, option: &str) -> Result<View> {
        let (clock, opened) = (search.clock, Instant::now());
        let (mut seen, mut has_searched) = (Vec::new(), false);
        loop {
            let view: View = self.ask_if_there(list, "viewOfList", json!([option]), clock).await?.unwrap_or_default();
            if view.has_option {
                return Ok(view);
            }
            let unseen: Vec<String> =
                view.options.into_iter().filter(|it| !has_searched && !seen.contains(it)).collect();
            seen.extend(unseen);
            if clock.is_over() {
                return Err(no_option(search.target, option, seen));
            }
            if opened.elapsed() >= OPENING_TIME && view.is_searchable && !has_searched {
                has_searched = true;
                let origin = self.world_of(&list.frame)?.origin;
                self.heed(|fence| fence.against_typing(option, &origin))?;
                self.acting(self.dispatch(Key::SELECT_ALL.events(), &list.frame, clock)).await?;
                match self.send_keys(option, &list.frame, clock).await {
                    Err(Error::Failed(_)) if clock.is_over() => {}
                    sent => sent?,
                }
            } else if opened.elapsed() >= OPENING_TIME {
                self.ask_if_there::<Value>(list, "turnListPage", json!([]), clock).await?;
            }
            sleep(2 * TICK).await;
        }
    }

    /// Waits until a list that this step opened has closed. With `needs_escape`, it would not do so by itself.
    async fn leave_list(&self, list: &Found, needs_escape: bool, clock: Clock) -> Result<()> {
        if needs_escape && !list.open && self.ask_if_there(list, "isListOpen", json!([]), clock).await? == Some(true) {
            self.dispatch(Key::ESCAPE.events(), &list.frame, clock).await?;
        }
        let patience = if list.open { Duration::ZERO } else { CLOSING_TIME };
        self.ask_if_there::<Value>(list, "leaveList", json!([patience.as_millis()]), clock).await.map(drop)
    }

    /// A list that the page draws is opened for this, and closed again.
    pub async fn expect_options(&self, target: impl Into<Target>, wanted: &Options) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Select, 1);
        self.let_answer(search.clock).await?;
        let mut list = self.list_to_read(&mut search).await?;
        loop {
            if !wanted.excluded.is_empty() {
                self.wait_until(search.clock.at(0.5), |state| state.traffic.is_quiet(DEBOUNCE)).await?;
            }
            let offer: Offer =
                self.ask_if_there(&list, "everyOption", json!([]), search.clock).await?.unwrap_or_default();
            let fault = wanted.fault_of(&offer);
            if fault.is_none() || search.clock.is_over() {
                self.leave_list(&list, true, search.clock).await?;
                let Some((fault, expected, missing)) = fault else { return Ok(list.done(&target.label)) };
                let message = format!("{target} {fault}, after {}.", format_duration(target.timeout));
                let near = missing.map(|option| nearest(option, offer.options.clone())).unwrap_or_default();
                return Err(Error::failed(message, expected, quoted(&offer.options)).near(near));
            }
            sleep(2 * TICK).await;
            if list.native {
                list = self.list_to_read(&mut search).await?;
            }
        }
    }

    /// All that a list offers, without a first option that has no value.
    pub async fn read_options(&self, target: &Target) -> Result<(Vec<String>, Done)> {
        let mut search = Search::new(self, target, Purpose::Select, 1);
        self.let_answer(search.clock).await?;
        let mut list = self.list_to_read(&mut search).await?;
        loop {
            self.wait_until(search.clock.at(0.5), |state| state.traffic.is_quiet(DEBOUNCE)).await?;
            let Offer { options, has_prompt } =
                self.ask_if_there(&list, "everyOption", json!([]), search.clock).await?.unwrap_or_default();
            let options: Vec<String> = options.into_iter().skip(has_prompt.into()).collect();
            if !options.is_empty() || search.clock.is_over() {
                self.leave_list(&list, true, search.clock).await?;
                let none = || Error::failed(format!("{target} shows no options at all."), "options", "none");
                return if options.is_empty() { Err(none()) } else { Ok((options, list.done(&target.label))) };
            }
            sleep(2 * TICK).await;
            if list.native {
                list = self.list_to_read(&mut search).await?;
            }
        }
    }

    async fn list_to_read(&self, search: &mut Search<'_>) -> Result<Found> {
        loop {
            // The browser's own list can be read even while it is disabled.
            let list = search.find("readList").await?;
            if list.native {
                return Ok(list);
            }
            let list = search.aim().await?;
            if self.open_list(search, &list).await? {
                return Ok(list);
            }
        }
    }
}

impl Options {
    /// What is wrong, what was expected, and the option that is missing.
    fn fault_of(&self, Offer { options, has_prompt }: &Offer) -> Option<(String, String, Option<&str>)> {
        let mut wanted = self.included.iter().chain(self.whole.iter().flatten());
        let is_whole = |whole: &&Vec<String>| *whole == options || *has_prompt && whole[..] == options[1..];
        if let Some(missing) = wanted.find(|option| !options.contains(option)) {
            let expected = quoted(self.whole.as_ref().unwrap_or(&self.included));
            Some((format!("has no option “{missing}”"), expected, Some(missing)))
        } else if let Some(whole) = self.whole.as_ref().filter(|whole| !is_whole(whole)) {
            Some(("has more options than these, or another order".into(), quoted(whole), None))
        } else if options.is_empty() {
            Some(("shows no options at all".into(), "options".into(), None))
        } else {
            let is_offered = |option: &&String| options.iter().any(|it| it.to_lowercase() == option.to_lowercase());
            let unwanted = self.excluded.iter().find(is_offered)?;
            Some((format!("has the option “{unwanted}”"), format!("no option “{unwanted}”"), None))
        }
    }
}

pub(super) fn quoted(texts: &[String]) -> String {
    let quoted = texts.iter().map(|text| format!("“{text}”")).reduce(|all, text| all + ", " + &text);
    quoted.unwrap_or_else(|| "none".into())
}

fn no_option(target: &Target, option: &str, others: Vec<String>) -> Error {
    let message = format!("{target} has no option “{option}”, after {}.", format_duration(target.timeout));
    Error::failed(message, format!("an option “{option}”"), format!("{} other options", others.len()))
        .near(nearest(option, others))
}
