//! The size of a tab's window, and the scale at which it is drawn.
//!
//! Pixels that no picture needs are a tenth of a run's work. The scale is the compositor's alone: the page has the same
//! layout, sizes and pixel ratio at any scale.

use std::time::Duration;

use futures_util::TryFutureExt;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::error::unless_replaced;
use super::target::Clock;
use super::{Done, Page, Result};
use crate::case::DEFAULT_TIMEOUT;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub width: u32,
    pub height: u32,
    pub scale: f64,
}

impl Default for Window {
    fn default() -> Self {
        Self { width: 1280, height: 720, scale: 1.0 }
    }
}

impl Window {
    /// The parameters of `Emulation.setDeviceMetricsOverride`.
    pub fn metrics(self) -> Value {
        let Self { width, height, scale } = self;
        json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height, "positionX": 0, "positionY": 0,
            "deviceScaleFactor": 1, "mobile": false, "scale": scale, "dontSetVisibleSize": true,
        })
    }

    /// The mouse is addressed to the pixels that are drawn. The browser's own drag and drop is not.
    pub fn aim(self, method: &str, event: &mut Value) {
        if method == "Input.dispatchMouseEvent" {
            for axis in ["x", "y"] {
                event[axis] = (event[axis].as_f64().unwrap_or_default() * self.scale).into();
            }
        }
    }
}

impl Page {
    /// Sizes the window of this tab, and of those that the case goes to later.
    pub async fn set_viewport(&self, (width, height): (u32, u32), timeout: Duration) -> Result<Done> {
        self.acting(async {
            self.set_window(Window { width, height, ..self.look(|state| state.window) }).await?;
            unless_replaced(
                self.ask::<Value>(&self.main_frame(), "drawn", json!([]), Clock::start(timeout).answer_by()).await,
            )
        })
        .await?;
        Ok(Done::default())
    }

    /// Draws the window only so many pixels wide, until a picture needs more.
    pub async fn draw_at(&self, width: u32) -> Result<()> {
        self.tabs.leave_closed();
        let window = self.look(|state| state.window);
        self.set_window(Window { scale: (f64::from(width) / f64::from(window.width)).min(1.0), ..window }).await
    }

    pub(super) async fn draw_at_least(&self, width: u32) -> Result<()> {
        let window = self.look(|state| state.window);
        let is_enough = (f64::from(window.width) * window.scale).round() >= f64::from(width.min(window.width));
        if is_enough { Ok(()) } else { self.draw_at(width).await }
    }

    /// Takes effect before any later command, awaited or not.
    pub(super) fn set_window(&self, window: Window) -> impl Future<Output = Result<()>> + use<> {
        let drawn = |length: u32| (f64::from(length) * window.scale).round() as u32;
        self.change(|state| state.window = window);
        self.send("Emulation.setVisibleSize", json!({"width": drawn(window.width), "height": drawn(window.height)}));
        self.call("Emulation.setDeviceMetricsOverride", window.metrics(), Instant::now() + DEFAULT_TIMEOUT).map_ok(drop)
    }
}
