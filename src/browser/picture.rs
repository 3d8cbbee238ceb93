//! Pictures of a page.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::connection::text_at;
use super::error::unless_replaced;
use super::target::Clock;
use super::{Error, Page, Result};

const PICTURE_TIMEOUT: Duration = Duration::from_secs(4);

impl Page {
    /// The window as a PNG.
    pub async fn screenshot(&self) -> Result<Vec<u8>> {
        decode(text_at(&self.command("Page.captureScreenshot", json!({})).await?, "/data"))
    }

    /// The window as a JPEG of at most `width`, once the page has drawn what it holds now.
    /// `None` if `is_secret` says so of its text.
    pub async fn picture(
        &self,
        width: u32,
        is_secret: Option<&(dyn Fn(&str) -> bool + Sync)>,
    ) -> Result<Option<Vec<u8>>> {
        let clock = Clock::start(PICTURE_TIMEOUT);
        self.let_start(clock, false).await?;
        if self.shows(is_secret, clock).await? {
            return Ok(None);
        }
        self.draw_at_least(width).await?;
        unless_replaced(self.ask::<Value>(&self.main_frame(), "drawn", json!([]), clock.end()).await)?;
        // A screencast's first frame is the current one, and costs far less than a screenshot.
        self.change(|state| state.picture = None);
        self.send(
            "Page.startScreencast",
            json!({"format": "jpeg", "quality": 70, "maxWidth": width, "maxHeight": width}),
        );
        self.wait_until(clock.end(), |state| state.picture.is_some()).await?;
        self.send("Page.stopScreencast", json!({}));
        let picture = self.look(|state| state.picture.as_deref().map(decode)).ok_or(Error::Unresponsive)??;
        Ok((!self.shows(is_secret, clock).await?).then_some(picture))
    }

    async fn shows(&self, is_secret: Option<&(dyn Fn(&str) -> bool + Sync)>, clock: Clock) -> Result<bool> {
        let Some(is_secret) = is_secret else { return Ok(false) };
        let frames: Vec<String> = self.look(|state| state.frames.keys().cloned().collect());
        for frame in frames.iter().filter(|frame| self.world_of(frame).is_ok()) {
            if is_secret(&self.ask::<String>(frame, "exposed", json!([]), clock.end()).await?) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub(super) fn decode(picture: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(picture).map_err(|error| Error::Refused(error.to_string()))
}
