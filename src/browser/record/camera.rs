//! The pictures through which a person sees a page that runs elsewhere. None shows a secret.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::{GLANCE, PROMPTLY, Tap};
use crate::browser::picture::decode;
use crate::browser::{Page, Result};

/// At most 25 pictures a second.
const PACE: Duration = Duration::from_millis(40);

type SecretTest<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub struct Camera<'a> {
    pub(super) page: &'a Page,
    pub(super) tap: Arc<Tap>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Clear,
    /// It was blurred only after the picture was taken.
    Veiled,
    Forbidden,
}

impl Camera<'_> {
    /// Gives each JPEG of the current tab for ever, and `None` while the page may not be shown.
    pub async fn film(&self, is_secret: Option<SecretTest<'_>>, mut show: impl FnMut(Option<Vec<u8>>)) {
        let mut filmed = None;
        loop {
            let session = self.page.look(|state| state.sessions[0].clone());
            if filmed.as_ref() != Some(&session) {
                self.restart(filmed.as_deref().unwrap_or(&session), &session).await;
                filmed = Some(session);
            }
            let _ = timeout(GLANCE, self.tap.drawn.notified()).await;
            // A page that a dialog has stopped cannot be searched.
            let is_stopped = self.tap.dialog.borrow().is_some();
            let Some(frame) = self.tap.frame.lock().take_if(|_| !is_stopped) else { continue };
            match self.search(is_secret).await {
                Ok(Sight::Clear) => show(decode(&frame).ok()),
                Ok(Sight::Forbidden) => {
                    show(None);
                    filmed = None;
                    sleep(GLANCE).await;
                }
                Ok(Sight::Veiled) | Err(_) => filmed = None,
            }
            sleep(PACE).await;
        }
    }

    /// A screencast begins with a frame of the present.
    async fn restart(&self, old: &str, new: &str) {
        // The old tab may have closed.
        let _ = self.page.connection.call(old, "Page.stopScreencast", json!({}), Instant::now() + PROMPTLY).await;
        self.tap.frame.lock().take();
        self.page.connection.send(new, "Page.startScreencast", json!({"format": "jpeg", "quality": 80}));
    }

    async fn search(&self, is_secret: Option<SecretTest<'_>>) -> Result<Sight> {
        let (page, by) = (self.page, Instant::now() + PROMPTLY);
        // A document that the browser had fetched ahead arrives without a request for the fence to refuse.
        let origin = page.world_of(&page.main_frame())?.origin;
        if origin.starts_with("http") && page.heed(|fence| fence.against_opening(&origin)).is_err() {
            return Ok(Sight::Forbidden);
        }
        let Some(is_secret) = is_secret else { return Ok(Sight::Clear) };
        let frames: Vec<String> = page.look(|state| state.frames.keys().cloned().collect());
        let mut sight = Sight::Clear;
        for frame in frames.iter().filter(|frame| page.world_of(frame).is_ok()) {
            let texts: Vec<String> = page.ask(frame, "unveiledTexts", json!([]), by).await?;
            let places: Vec<usize> = (0..texts.len()).filter(|at| is_secret(&texts[*at])).collect();
            if !places.is_empty() {
                page.ask::<Value>(frame, "veil", json!([places]), by).await?;
                sight = sight.max(Sight::Veiled);
            } else if ["", " "].iter().any(|between| is_secret(&texts.join(between))) {
                sight = Sight::Forbidden;
            }
        }
        Ok(sight)
    }
}
