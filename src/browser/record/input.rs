//! Passes on the input of a person who sees only pictures of the page.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::{Gesture, News, PROMPTLY, Recorder};
use crate::browser::actions::mouse;
use crate::browser::connection::text_at;
use crate::browser::target::Clock;
use crate::browser::{Error, Result, Upload};
use crate::case::Key;
use crate::case::key::{ALT, SHIFT};

/// A page that is busy must not make the pointer lag behind.
const MOVE_PATIENCE: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Input {
    Move(Pointer),
    Down(Pointer),
    Up(Pointer),
    Wheel {
        x: f64,
        y: f64,
        across: f64,
        down: f64,
    },
    /// Such as `a` or `Control+A`.
    Key {
        key: String,
    },
    /// Pasted, or composed of several keys.
    Text {
        text: String,
    },
    /// To the open dialog.
    Answer {
        accepts: bool,
        text: String,
    },
    /// To the open offer. `None` closes it.
    Choice {
        value: Option<String>,
    },
    Back,
    Forward,
    Reload,
    SwitchTab {
        id: String,
    },
    CloseTab,
}

/// A place in the picture.
#[derive(Deserialize)]
pub struct Pointer {
    x: f64,
    y: f64,
    button: Button,
    /// 2 for the second press of a double click.
    count: u8,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Button {
    None,
    Left,
    Right,
}

/// What a press is for. The in-page code knows it by the keys that are held.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Use,
    Check,
    Hover,
}

impl Pointer {
    fn event(&self, kind: &str) -> (&'static str, Value) {
        let button = match self.button {
            Button::None => "none",
            Button::Left => "left",
            Button::Right => "right",
        };
        let (method, mut event) = mouse(kind, (self.x, self.y), button, self.count);
        event["modifiers"] = match self.mode {
            Mode::Use => 0,
            Mode::Check => ALT,
            Mode::Hover => ALT | SHIFT,
        }
        .into();
        (method, event)
    }
}

impl Recorder<'_> {
    pub async fn pass_on(&mut self, input: Input) -> Result<()> {
        let dialog = self.tap.dialog.borrow().clone();
        if let Some(dialog) = dialog {
            let Input::Answer { accepts, text } = input else { return Ok(()) };
            let (method, answer) = ("Page.handleJavaScriptDialog", json!({"accept": accepts, "promptText": text}));
            return self
                .page
                .connection
                .call(&dialog.session, method, answer, Instant::now() + PROMPTLY)
                .await
                .map(drop);
        }
        match input {
            Input::Move(pointer) => {
                let kind = if self.has_drag_entered { "dragOver" } else { "dragEnter" };
                let drag = self.drag_event(kind, &pointer);
                self.has_drag_entered = drag.is_some();
                self.glide(drag.unwrap_or_else(|| pointer.event("mouseMoved"))).await;
            }
            Input::Down(pointer) => {
                self.scene.offer = None;
                self.page.change(|state| state.dragged = None);
                self.page.send("Input.setInterceptDrags", json!({"enabled": true}));
                self.dispatch(vec![pointer.event("mousePressed")]).await;
            }
            Input::Up(pointer) => {
                let drag: Vec<_> = ["dragOver", "drop"].iter().filter_map(|it| self.drag_event(it, &pointer)).collect();
                self.page.change(|state| state.dragged = None);
                self.dispatch(if drag.is_empty() { vec![pointer.event("mouseReleased")] } else { drag }).await;
            }
            Input::Wheel { x, y, across, down } => {
                let event = json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": across, "deltaY": down});
                self.glide(("Input.dispatchMouseEvent", event)).await;
            }
            // A key that no step could press is not passed on either.
            Input::Key { key } => self.dispatch(key.parse::<Key>().map(|it| it.events()).unwrap_or_default()).await,
            Input::Text { text } => self.dispatch(vec![("Input.insertText", json!({"text": text}))]).await,
            Input::Answer { .. } => {}
            Input::Choice { value } => {
                if let Some((offer, value)) = self.scene.offer.take().zip(value) {
                    let taking =
                        self.page.ask::<Value>(&offer.frame, "takeOffer", json!([value]), Instant::now() + PROMPTLY);
                    self.unless_stopped(taking).await.transpose()?;
                }
            }
            Input::Back => self.travel(-1, "back").await?,
            Input::Forward => self.travel(1, "forward").await?,
            Input::Reload => {
                // As in a run, no form is sent twice.
                match self.page.look(|state| state.is_posted) {
                    true => self.page.send("Page.navigate", json!({"url": self.address().await?.split('#').next()})),
                    false => self.page.send("Page.reload", json!({})),
                }
                self.note(Gesture::new("reload", ""));
            }
            Input::SwitchTab { id } if id == self.page.main_frame() => {}
            Input::SwitchTab { id } => self.switch_to(&id).await?,
            Input::CloseTab => {
                self.page.close_tab(PROMPTLY).await?;
                self.note(Gesture::new("close_tab", ""));
            }
        }
        Ok(())
    }

    /// The person watches it load, so this does not wait.
    pub fn open(&mut self, url: &Url) -> Result<()> {
        self.page.heed(|fence| fence.against_opening(url.as_str()))?;
        self.page.send("Page.navigate", json!({"url": url.as_str()}));
        self.news.push(News::Visit(url.to_string()));
        Ok(())
    }

    /// Answers the offer of a file chooser. `written` is how a step names the file.
    pub async fn give_file(&mut self, written: &str, file: Upload) -> Result<()> {
        let Some(offer) = self.scene.offer.take_if(|offer| offer.kind == "file") else { return Ok(()) };
        let clock = Clock::start(PROMPTLY);
        self.page.ask::<Value>(&offer.frame, "tellOfferedFiles", json!([[written]]), clock.answer_by()).await?;
        match self.unless_stopped(self.page.hand_over(&offer.frame, &[file], clock)).await.transpose()?.flatten() {
            Some(why) => Err(Error::Blocked(format!("The field {why}."))),
            None => Ok(()),
        }
    }

    async fn travel(&mut self, by: isize, verb: &str) -> Result<()> {
        let entry = self.page.history_entry(by, Clock::start(PROMPTLY)).await?;
        if text_at(&entry, "/url").starts_with("http") {
            self.page.send("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}));
            self.note(Gesture::new(verb, ""));
        }
        Ok(())
    }

    /// `None` unless the page has started the browser's own drag and drop.
    fn drag_event(&self, kind: &str, Pointer { x, y, .. }: &Pointer) -> Option<(&'static str, Value)> {
        let data = self.page.look(|state| state.dragged.clone())?;
        Some(("Input.dispatchDragEvent", json!({"type": kind, "x": x, "y": y, "data": data})))
    }

    /// The person sees what comes of their input, and a tab may close in answer to it. So no error is told.
    async fn dispatch(&self, input: Vec<(&'static str, Value)>) {
        self.unless_stopped(self.page.dispatch(input, &self.page.main_frame(), Clock::start(Duration::ZERO))).await;
    }

    async fn glide(&self, (method, event): (&'static str, Value)) {
        let _ = self.page.call(method, event, Instant::now() + MOVE_PATIENCE).await;
    }
}
