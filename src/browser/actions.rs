//! Acting on a page with real input. Input that reached the page is never sent again.

use std::time::Duration;

use futures_util::future::try_join_all;
use humantime::format_duration;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::error::unless_replaced;
use super::locate::{Finding, Found, Purpose, Search, nearest};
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
const FIELD_PATIENCE: Duration = Duration::from_secs(2);

type Input = (&'static str, Value);

impl Page {
    pub async fn click(&self, target: impl Into<Target>) -> Result<Done> {
        self.use_pointer(&target.into(), Purpose::Click, 1).await
    }

    pub async fn double_click(&self, target: impl Into<Target>) -> Result<Done> {
        self.use_pointer(&target.into(), Purpose::Point, 2).await
    }

    pub async fn hover(&self, target: impl Into<Target>) -> Result<Done> {
        self.use_pointer(&target.into(), Purpose::Point, 0).await
    }

    async fn use_pointer(&self, target: &Target, purpose: Purpose, presses: u8) -> Result<Done> {
        let mut search = Search::new(self, target, purpose, presses);
        loop {
            let found = search.aim().await?;
            if self.press_on(&search, &found, presses).await? {
                return Ok(found.done(&target.label));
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

    /// Replaces what a field holds, and fails if the field does not take the text.
    pub async fn fill(&self, target: impl Into<Target>, text: &str) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Fill, 0);
        let found = loop {
            let found = search.aim().await?;
            match self.acting(self.type_into(&found, text, search.clock)).await? {
                Finding::Done => break found,
                other => search.retry_after(other).await?,
            }
        };
        let end = search.clock.end().min(Instant::now() + FIELD_PATIENCE);
        let done = found.done(&target.label);
        let held = self.value_after_input(&mut search, &found, end, |held| kept(text, held) != Kept::Lost).await?;
        // With no field left, the page has taken the text and moved on.
        let Some(held) = held else { return Ok(done) };
        let message = format!("{target} holds {} after {} was typed.", found.quote(&held), found.quote(text));
        match kept(text, &held) {
            Kept::Whole => Ok(done),
            Kept::Altered => Ok(done.and(Done::but(message))),
            Kept::Lost => Err(Error::failed(message, found.quote(text), found.quote(&held))),
        }
    }

    async fn type_into(&self, found: &Found, text: &str, clock: Clock) -> Result<Finding> {
        let Some(world) = unless_replaced(self.world_of(&found.frame))? else { return Ok(Finding::Missing) };
        self.heed(|fence| fence.against_typing(text, &world.origin))?;
        match unless_replaced(self.ask(&found.frame, "beginTyping", json!([text]), clock.answer_by()).await)? {
            Some(Finding::Ready(_)) => {}
            other => return Ok(other.unwrap_or(Finding::Missing)),
        }
        // Pages that filter on `keyup` need a key around the text, as an on-screen keyboard sends.
        let key = if text.is_empty() { Key::DELETE } else { Key::UNIDENTIFIED };
        let mut input = key.events();
        if !text.is_empty() {
            input.insert(1, ("Input.insertText", json!({"text": text})));
        }
        self.dispatch(input, &found.frame, clock).await?;
        Ok(match self.look(|state| state.input_fate) {
            Some(InputFate::Swallowed) => Finding::Hindered { why: "does not keep the focus".into() },
            _ => Finding::Done,
        })
    }

    /// Picks an option by its text. A list that the page draws itself is opened and clicked.
    pub async fn select(&self, target: impl Into<Target>, option: &str) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Select, 1);
        let (found, picked) = loop {
            let found = search.aim().await?;
            if !found.native {
                if !self.press_on(&search, &found, 1).await? {
                    continue;
                }
                let option = Target::from(option).timeout(target.timeout);
                return Ok(found.done(&target.label).and(self.use_pointer(&option, Purpose::Option, 1).await?));
            }
            let picking = self.ask(&found.frame, "pickOption", json!([option]), search.clock.answer_by());
            match unless_replaced(self.acting(picking).await)?.unwrap_or(Finding::Missing) {
                Finding::Ready(picked) => break (found, picked),
                Finding::NoOption { matches } if search.clock.is_over() => {
                    let message =
                        format!("{target} has no option “{option}”, after {}.", format_duration(target.timeout));
                    let found = format!("{} other options", matches.len());
                    return Err(
                        Error::failed(message, format!("an option “{option}”"), found).near(nearest(option, matches))
                    );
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
    async fn press_on(&self, search: &Search<'_>, found: &Found, presses: u8) -> Result<bool> {
        let mouse = |kind: &str, button: &str, count: u8| {
            let buttons = u8::from(kind == "mousePressed");
            let event = json!({"type": kind, "x": found.x, "y": found.y, "button": button, "buttons": buttons, "clickCount": count});
            ("Input.dispatchMouseEvent", event)
        };
        let clicks =
            (1..=presses).flat_map(|count| ["mousePressed", "mouseReleased"].map(|kind| mouse(kind, "left", count)));
        let input = std::iter::once(mouse("mouseMoved", "none", 0)).chain(clicks).collect();
        self.acting(self.dispatch(input, &found.frame, search.clock)).await?;
        if presses == 0 {
            return Ok(true);
        }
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
    async fn dispatch(&self, input: Vec<Input>, frame: &str, clock: Clock) -> Result<()> {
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
    async fn value_after_input(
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

/// What a field made of the text that was typed.
#[derive(Debug, PartialEq)]
enum Kept {
    /// Perhaps with the spaces and punctuation of a mask.
    Whole,
    Altered,
    Lost,
}

fn kept(typed: &str, held: &str) -> Kept {
    fn is_within(part: impl IntoIterator<Item = char>, mut whole: impl Iterator<Item = char>) -> bool {
        part.into_iter().all(|wanted| whole.any(|found| found == wanted))
    }
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let (typed_letters, held_letters) = (letters(typed), letters(held));
    if typed_letters == held_letters && is_within(typed.chars().filter(|c| !c.is_whitespace()), held.chars()) {
        Kept::Whole
    } else if !typed_letters.is_empty()
        && is_within(typed_letters.to_lowercase().chars(), held_letters.to_lowercase().chars())
    {
        Kept::Altered
    } else {
        Kept::Lost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_keeps_text_and_a_limit_loses_it() {
        for (typed, held, fate) in [
            ("5551234", "(555) 1234", Kept::Whole),
            ("", "", Kept::Whole),
            ("ab", "AB", Kept::Altered),
            ("-5", "5", Kept::Altered),
            ("10", "$10.00", Kept::Altered),
            ("abcdef", "abc", Kept::Lost),
            ("", "old", Kept::Lost),
            ("!", "", Kept::Lost),
        ] {
            assert_eq!(kept(typed, held), fate, "{typed} {held}");
        }
    }
}
