//! The browser's screenshot of the window, or of a part of the document.

use std::io::Cursor;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::connection::text_at;
use super::picture::decode;
use super::{Error, Page, Result};

/// In the document's pixels.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Clip {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub scale: u8,
}

impl Page {
    /// A PNG that is quick to make, of the window if there is no `clip`.
    pub(super) async fn exact_picture(&self, clip: Option<Clip>, by: Instant) -> Result<Vec<u8>> {
        let paints_whole_pages = self.habitat.manner.paints_whole_pages;
        let mut parameters = json!({"optimizeForSpeed": true});
        if let Some(clip) = clip {
            if paints_whole_pages
                && self.habitat.is_shell
                && let Some(png) = self.in_one_frame(clip, &parameters, by).await?
            {
                return Ok(png);
            }
            (parameters["clip"], parameters["captureBeyondViewport"]) = (json!(clip), json!(!paints_whole_pages));
        }
        decode(text_at(&self.call("Page.captureScreenshot", parameters, by).await?, "/data"))
    }

    /// Given a clip, the browser resizes its view, and asks for the picture only a frame later. Asked first and resized
    /// then, it does both in one. `None` if a frame came in between, which the picture's size tells.
    async fn in_one_frame(&self, clip: Clip, parameters: &Value, by: Instant) -> Result<Option<Vec<u8>>> {
        let (camera, window) = (self.camera_session(by).await?, self.look(|state| state.window));
        let mut metrics = window.metrics();
        metrics["viewport"] = json!(clip);
        self.send("Emulation.setDeviceMetricsOverride", metrics);
        let asked = self.connection.call(&camera, "Page.captureScreenshot", parameters.clone(), by);
        self.send("Emulation.setVisibleSize", json!({"width": clip.width, "height": clip.height}));
        let answer = tokio::select! {
            answer = asked => answer,
            // Only the tab's own session hears of its end.
            Err(gone) = self.wait_until(by, |_| false) => Err(gone),
        };
        drop(self.set_window(window));
        let png = decode(text_at(&answer?, "/data"))?;
        let mut decoder = png::Decoder::new(Cursor::new(&png));
        let size = decoder.read_header_info().map_err(|error| Error::Refused(error.to_string()))?.size();
        Ok((size == (clip.width, clip.height)).then_some(png))
    }

    /// The session that sizes the window would cut its pictures to that size. This one stays attached, since leaving
    /// resets some of what the other has set.
    async fn camera_session(&self, by: Instant) -> Result<String> {
        if let Some(session) = self.look(|state| state.camera_session.clone()) {
            return Ok(session);
        }
        let tab = json!({"targetId": self.main_frame(), "flatten": true});
        let attached = self.connection.call("", "Target.attachToTarget", tab, by).await?;
        let session = text_at(&attached, "/sessionId").to_owned();
        self.change(|state| state.camera_session = Some(session.clone()));
        Ok(session)
    }
}
