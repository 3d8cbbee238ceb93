//! Putting text into fields, at once or key by key.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::actions::FIELD_PATIENCE;
use super::error::unless_replaced;
use super::locate::{Finding, Found, Purpose, Search};
use super::state::InputFate;
use super::target::Clock;
use super::{Done, Error, Page, Result, Target};
use crate::case::Key;

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    AtOnce,
    KeyByKey,
}

impl Page {
    /// Replaces what a field holds, and fails if the field does not take the text.
    pub async fn fill(&self, target: impl Into<Target>, text: &str) -> Result<Done> {
        self.enter(&target.into(), text, Manner::AtOnce).await
    }

    /// For a label that may as well be a dropdown's.
    pub async fn fill_or_select(&self, target: &Target, text: &str) -> Result<Done> {
        let is_list = Search::new(self, target, Purpose::Value, 0).find("read").await?.native
            || matches!(Search::new(self, target, Purpose::Fill, 0).look("read").await?, Finding::Missing);
        if is_list { self.select(target.clone(), text).await } else { self.fill(target.clone(), text).await }
    }

    /// As `fill`, with the events of each character's key.
    pub async fn type_keys(&self, target: impl Into<Target>, text: &str) -> Result<Done> {
        self.enter(&target.into(), text, if text.is_empty() { Manner::AtOnce } else { Manner::KeyByKey }).await
    }

    /// True if a password field was typed into since this was last asked, whatever its label.
    pub fn take_password_use(&self) -> bool {
        let was_used = self.look(|state| state.has_used_password);
        if was_used {
            self.change(|state| state.has_used_password = false);
        }
        was_used
    }

    async fn enter(&self, target: &Target, written: &str, manner: Manner) -> Result<Done> {
        let mut search = Search::new(self, target, Purpose::Fill, 0);
        let (found, text) = loop {
            let found = search.aim().await?;
            self.change(|state| state.has_used_password |= found.masked);
            let text = found.as_value(written)?;
            match self.acting(self.type_into(&found, &text, manner, search.clock)).await? {
                Finding::Done => break (found, text),
                other => search.retry_after(other).await?,
            }
        };
        let done = found.done(&target.label);
        if manner == Manner::KeyByKey {
            let spread = self.ask_if_there::<Option<String>>(&found, "typedAcrossFields", json!([]), search.clock);
            if spread.await?.flatten().is_some_and(|held| kept(&text, &held) == Kept::Whole) {
                return Ok(done);
            }
        }
        let end = search.clock.end().min(Instant::now() + FIELD_PATIENCE);
        let held = self.value_after_input(&mut search, &found, end, |held| kept(&text, held) != Kept::Lost).await?;
        // With no field left, the page has taken the text and moved on.
        let Some(held) = held else { return Ok(done) };
        let message = format!("{target} holds {} after {} was typed.", found.quote(&held), found.quote(&text));
        match kept(&text, &held) {
            Kept::Whole => Ok(done),
            Kept::Altered => Ok(done.and(Done::but(message))),
            Kept::Lost => Err(Error::failed(message, found.quote(&text), found.quote(&held))),
        }
    }

    async fn type_into(&self, found: &Found, text: &str, manner: Manner, clock: Clock) -> Result<Finding> {
        let Some(world) = unless_replaced(self.world_of(&found.frame))? else { return Ok(Finding::Missing) };
        self.heed(|fence| fence.against_typing(text, &world.origin))?;
        let begin = if manner == Manner::KeyByKey { "beginKeys" } else { "beginTyping" };
        match self.ask_if_there(found, begin, json!([text]), clock).await? {
            Some(Finding::Ready(_)) => {}
            other => return Ok(other.unwrap_or(Finding::Missing)),
        }
        if manner == Manner::KeyByKey {
            return self.send_keys(text, &found.frame, clock).await.map(|()| Finding::Done);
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

    /// The page gets a frame for each key. None goes to a later document.
    pub(super) async fn send_keys(&self, text: &str, frame: &str, clock: Clock) -> Result<()> {
        let world = self.world_of(frame)?;
        for (character, count) in text.chars().zip(0..) {
            let is_left = self.world_of(frame).ok().is_none_or(|now| now != world);
            if is_left || clock.is_over() {
                let why = if is_left { "the page was left" } else { "the step's time was over" };
                let all = format!("{} keys", text.chars().count());
                return Err(Error::failed(format!("After {count} of {all}, {why}."), all, format!("{count} keys")));
            }
            self.dispatch(Key::typing(character).events(), frame, clock).await?;
            unless_replaced(self.ask::<Value>(frame, "nextFrame", json!([]), clock.answer_by()).await)?;
        }
        Ok(())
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
