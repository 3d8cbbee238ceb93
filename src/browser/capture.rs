//! An exact picture of a page, taken while it is held still and its masks and secrets are covered.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::error::unless_replaced;
use super::frames::Visit;
use super::locate::{Purpose, Query, Search};
use super::screenshot::Clip;
use super::target::Clock;
use super::traffic::DEBOUNCE;
use super::{Error, Page, Result, Target};

/// No design uses it, so a pixel of this colour is a masked one.
pub const MASK_COLOUR: [u8; 3] = [0xfd, 0x03, 0xfb];
pub const LONGEST_SIDE: u32 = 30_000;
pub const MOST_PIXELS: u64 = 50_000_000;
/// Two pictures this far apart show whether the page has come to rest.
const REST: Duration = Duration::from_millis(100);

type SecretTest<'a> = Option<&'a (dyn Fn(&str) -> bool + Sync)>;

pub enum Extent {
    Viewport,
    Page,
    Element(Target),
}

pub struct Shot {
    pub png: Vec<u8>,
    /// False if a font or an image had not arrived.
    pub is_loaded: bool,
    pub covers_secret: bool,
    pub unfound_masks: Vec<String>,
    /// What the picture should show and cannot.
    pub left_out: Vec<String>,
}

/// One frame, as it is held still. Places are in the pixels of its own window.
#[derive(Deserialize)]
struct Pose {
    loaded: bool,
    size: [f64; 2],
    scrolled: [f64; 2],
    area: Option<Area>,
    left_out: Vec<String>,
    corners: HashMap<String, [f64; 2]>,
    found_masks: Vec<String>,
    text: String,
}

#[derive(Clone, Copy, Deserialize)]
struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

#[derive(Deserialize)]
struct Release {
    /// Something moved from under its cover.
    slipped: bool,
    text: String,
}

impl Area {
    fn moved(self, [x, y]: [f64; 2]) -> Self {
        Self { left: self.left + x, top: self.top + y, right: self.right + x, bottom: self.bottom + y }
    }
}

impl Visit<Pose> {
    fn area(&self) -> Option<Area> {
        let mut below = self.children.iter();
        (self.answer.area).or_else(|| {
            below.find_map(|(child, visit)| Some(visit.area()?.moved(*self.answer.corners.get(&child.id)?)))
        })
    }

    fn any(&self, holds: &dyn Fn(&Pose) -> bool) -> bool {
        holds(&self.answer) || self.children.iter().any(|(_, visit)| visit.any(holds))
    }
}

impl Page {
    /// `None` if the page moved meanwhile, so that a mask or a secret may have been out of place.
    pub async fn capture(
        &self,
        extent: &Extent,
        masks: &[String],
        is_secret: SecretTest<'_>,
        is_baseline: impl Fn(&[u8]) -> bool,
        timeout: Duration,
    ) -> Result<Option<Shot>> {
        let clock = Clock::start(timeout);
        self.let_start(clock, true).await?;
        self.draw_at_least(u32::MAX).await?;
        if let Extent::Element(target) = extent {
            Search::new(self, target, Purpose::Area, 0).find("chooseArea").await?;
        }
        if let Some(url) = self.look(|state| state.unreachable.clone()) {
            return Err(Error::Blocked(format!("The browser shows its error page for {url}.")));
        }
        self.wait_until(clock.at(0.25), |state| !state.journal.awaits_drawing()).await?;
        let query = Query::new(&"".into(), Purpose::Area, 0);
        let taken = unless_replaced(self.shoot(extent, masks, is_secret, &query, clock).await);
        // No cover has slipped in a picture that is its baseline, so the page is let go without waiting for its answer.
        if matches!(&taken, Ok(Some((shot, _))) if is_baseline(&shot.png)) && !self.has_frames() {
            self.ask::<Value>(&self.main_frame(), "endCapture", json!([query, false]), clock.end()).now_or_never();
            return Ok(taken?.map(|(shot, _)| shot));
        }
        let released = self.visit::<Release>("endCapture", &query, is_secret.is_some().into(), clock).await;
        let (Some((shot, texts)), Some(released)) = (taken?, unless_replaced(released)?) else { return Ok(None) };
        let is_new_secret = |text: &String| !texts.contains(text) && is_secret.is_some_and(|is_secret| is_secret(text));
        Ok(released.answers().iter().all(|frame| !frame.slipped && !is_new_secret(&frame.text)).then_some(shot))
    }

    /// Waits until the page has shown the answer to the last action.
    pub async fn let_show_answer(&self, timeout: Duration) -> Result<()> {
        self.let_answer(Clock::start(timeout)).await
    }

    /// Gives the page time to finish what it is doing, before another capture.
    pub async fn let_rest(&self, timeout: Duration) -> Result<()> {
        let end = Clock::start(timeout).at(0.5);
        sleep(REST).await;
        self.wait_until(end, |state| state.traffic.is_quiet(DEBOUNCE)).await.map(drop)
    }

    /// Also gives the text of each frame, as it was searched for secrets.
    async fn shoot(
        &self,
        extent: &Extent,
        masks: &[String],
        is_secret: SecretTest<'_>,
        query: &Query,
        clock: Clock,
    ) -> Result<(Shot, Vec<String>)> {
        let wishes = json!({
            "masks": masks,
            "colour": colour(),
            "patience": (clock.left() / 2).as_millis(),
            "is_of_page": matches!(extent, Extent::Page),
            "tells_text": is_secret.is_some(),
        });
        let poses: Visit<Pose> = self.visit("beginCapture", query, wishes, clock).await?;
        let is_secret = is_secret.filter(|is_secret| poses.any(&|pose| is_secret(&pose.text)));
        if let Some(is_secret) = is_secret {
            self.cover_secrets(&poses, is_secret, clock).await?;
        }
        let png = self.exact_picture(Self::framing(extent, &poses)?, clock.answer_by()).await?;
        let poses = poses.answers();
        let is_unfound = |mask: &&String| poses.iter().all(|pose| !pose.found_masks.contains(mask));
        let shot = Shot {
            png,
            is_loaded: poses.iter().all(|pose| pose.loaded),
            covers_secret: is_secret.is_some(),
            unfound_masks: masks.iter().filter(is_unfound).cloned().collect(),
            left_out: poses.iter().flat_map(|pose| pose.left_out.clone()).collect(),
        };
        Ok((shot, poses.into_iter().map(|pose| pose.text).collect()))
    }

    /// A frame that shows a secret is covered whole, since it may be drawn by another process at another time.
    async fn cover_secrets(
        &self,
        poses: &Visit<Pose>,
        is_secret: &(dyn Fn(&str) -> bool + Sync),
        clock: Clock,
    ) -> Result<()> {
        let texts: Vec<String> = self.ask(&poses.frame, "listSuspects", json!([]), clock.answer_by()).await?;
        let (chosen, others): (Vec<usize>, Vec<usize>) = (0..texts.len()).partition(|at| is_secret(&texts[*at]));
        let rest: String = others.iter().map(|at| texts[*at].as_str()).collect();
        if is_secret(&rest) || chosen.is_empty() && is_secret(&poses.answer.text) {
            return Err(Error::Blocked(
                "The page shows a secret that could not be masked, so it was not captured.".into(),
            ));
        }
        let showing = poses.children.iter().filter(|(_, visit)| visit.any(&|pose| is_secret(&pose.text)));
        let frames: Vec<&str> = showing.map(|(child, _)| child.id.as_str()).collect();
        self.ask::<Value>(&poses.frame, "coverSecrets", json!([chosen, frames, colour()]), clock.answer_by())
            .await
            .map(drop)
    }

    /// `None` for the window.
    fn framing(extent: &Extent, poses: &Visit<Pose>) -> Result<Option<Clip>> {
        let Pose { size: [width, height], scrolled, .. } = poses.answer;
        let area = match extent {
            Extent::Viewport => return Ok(None),
            Extent::Page => Area { left: 0.0, top: 0.0, right: width, bottom: height },
            Extent::Element(_) => poses.area().ok_or(Error::Refused("the element has gone".into()))?.moved(scrolled),
        };
        // A box is drawn at the nearest whole pixels.
        let (x, y) = (area.left.round().max(0.0), area.top.round().max(0.0));
        let (width, height) = (area.right.round().min(width) - x, area.bottom.round().min(height) - y);
        if width.min(height) < 1.0 {
            return Err(Error::Blocked(
                "The element is cut off or lies outside the page, so it has no picture.".into(),
            ));
        }
        if width.max(height) > f64::from(LONGEST_SIDE) || width * height > MOST_PIXELS as f64 {
            let limits = format!("{LONGEST_SIDE} pixels a side and {} million in all", MOST_PIXELS / 1_000_000);
            return Err(Error::Blocked(format!(
                "This is {width} × {height}, and a capture has at most {limits}. Capture a part."
            )));
        }
        Ok(Some(Clip { x: x as u32, y: y as u32, width: width as u32, height: height as u32, scale: 1 }))
    }
}

fn colour() -> String {
    format!("#{}", hex::encode(MASK_COLOUR))
}
