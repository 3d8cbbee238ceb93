//! Scrolling and dragging.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::actions::{FIELD_PATIENCE, mouse};
use super::error::unless_replaced;
use super::locate::{Finding, Found, Purpose, Query, Search};
use super::page::TICK;
use super::target::Clock;
use super::{Done, Error, Page, Result, Target};

/// Pages take a press for a drag only after a few pixels, and a place only if the pointer passes its middle.
const NUDGE: f64 = 6.0;
const DRAG_STEPS: u8 = 10;
/// Some pages look at the pointer only on a timer.
const REST_BEFORE_DROP: Duration = Duration::from_millis(150);

/// The pointer with its button down.
struct Hand<'a> {
    page: &'a Page,
    clock: Clock,
    at: (f64, f64),
    has_entered: bool,
}

impl Page {
    /// Brings a target to the middle of the window. One that is not there yet is looked for further down.
    pub async fn scroll_to(&self, target: impl Into<Target>) -> Result<Done> {
        let target = &target.into();
        let mut search = Search::new(self, target, Purpose::Point, 0);
        self.let_start(search.clock, true).await?;
        self.acting(async {
            loop {
                let finding = search.look("bringIntoView").await?;
                if let Finding::Ready(found) = finding {
                    return Ok(found.done(&target.label));
                }
                if matches!(finding, Finding::Missing | Finding::Doubtful) {
                    self.ask_the_page::<Value>("scrollFurther", json!([target.within]), search.clock).await?;
                }
                search.retry_after(finding).await?;
            }
        })
        .await
    }

    /// The target's label is `top` or `bottom`.
    pub async fn scroll_to_end(&self, target: impl Into<Target>) -> Result<Done> {
        let target = &target.into();
        let (clock, query) = (Clock::start(target.timeout), Query::new(target, Purpose::Point, 0));
        self.let_answer(clock).await?;
        self.let_start(clock, true).await?;
        while !self.acting(self.ask_the_page("scrollToEnd", json!([query]), clock)).await? {
            if clock.is_over() {
                return Err(self.no_scope(target, clock).await);
            }
            sleep(TICK).await;
        }
        Ok(Done::default())
    }

    /// Drags with the pointer, as the browser's own drag and drop if the page starts that. Fails if nothing comes of it.
    pub async fn drag(&self, source: impl Into<Target>, place: &str) -> Result<Done> {
        let source = &source.into();
        let place = &Target::from(place).timeout(source.timeout);
        let mut zone = Search::new(self, place, Purpose::Zone, 0);
        let mut search = Search::new(self, source, Purpose::Point, 1);
        let clock = search.clock;
        let shown = zone.find("textOfZone").await?.value;
        let (found, can_tell) = loop {
            let found = search.aim().await?;
            let can_tell = self.ask_if_there(&found, "beginDrag", json!([]), clock).await? != Some(false);
            self.change(|state| state.dragged = None);
            let input = vec![
                mouse("mouseMoved", (found.x, found.y), "none", 0),
                mouse("mousePressed", (found.x, found.y), "left", 1),
            ];
            self.acting(self.dispatch(input, &found.frame, clock)).await?;
            let has_landed = self.has_landed(&search).await;
            if matches!(has_landed, Ok(true)) {
                break (found, can_tell);
            }
            self.dispatch(vec![mouse("mouseReleased", (found.x, found.y), "left", 1)], &found.frame, clock).await?;
            has_landed?;
        };
        self.send("Input.setInterceptDrags", json!({"enabled": true}));
        let mut hand = Hand { page: self, clock, at: (found.x, found.y), has_entered: false };
        let carried = hand.carry_to(&mut zone).await;
        let released = self.acting(hand.release(carried.is_ok())).await;
        self.send("Input.setInterceptDrags", json!({"enabled": false}));
        let done = found.done(&source.label).and(carried?.done(&place.label));
        released?;

        let end = Instant::now() + clock.left().clamp(REST_BEFORE_DROP, FIELD_PATIENCE);
        self.wait_until(end, |state| state.traffic.is_quiet(REST_BEFORE_DROP)).await?;
        while matches!(zone.look("textOfZone").await?, Finding::Ready(now) if now.value == shown)
            && self.ask_if_there(&found, "hasDraggedChanged", json!([]), clock).await? == Some(false)
        {
            if !can_tell {
                return Ok(done.and(Done::but(format!("{source} is a canvas, so nothing shows what the drag did."))));
            }
            if Instant::now() >= end {
                let message = format!(
                    "{source} was dragged to {place}, but it stayed where it was and that place shows the same."
                );
                return Err(Error::failed(message, format!("{source} at {place}"), "no change"));
            }
            sleep(2 * TICK).await;
        }
        Ok(done)
    }
}

impl Hand<'_> {
    async fn carry_to(&mut self, zone: &mut Search<'_>) -> Result<Found> {
        for _ in 0..2 {
            self.move_to((self.at.0 + NUDGE, self.at.1)).await?;
        }
        zone.query.detail = "scroll".into();
        let found = zone.point("dropPoint").await?;
        let (from, nudge) = (self.at, |from: f64, to: f64| to + (to - from).clamp(-NUDGE, NUDGE) / 2.0);
        let to = (nudge(from.0, found.x), nudge(from.1, found.y));
        for step in 1..=DRAG_STEPS {
            let share = f64::from(step) / f64::from(DRAG_STEPS);
            self.move_to((from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)).await?;
        }
        sleep(REST_BEFORE_DROP).await;
        self.move_to(to).await.map(|()| found)
    }

    async fn move_to(&mut self, point: (f64, f64)) -> Result<()> {
        self.at = point;
        let kind = if self.has_entered { "dragOver" } else { "dragEnter" };
        let native = self.drag_event(kind);
        self.has_entered = native.is_some();
        let frame = self.page.main_frame();
        self.page
            .dispatch(vec![native.unwrap_or_else(|| mouse("mouseMoved", point, "left", 0))], &frame, self.clock)
            .await?;
        unless_replaced(self.page.ask::<Value>(&frame, "nextFrame", json!([]), self.clock.answer_by()).await).map(drop)
    }

    async fn release(&self, drops: bool) -> Result<()> {
        let native = self.drag_event(if drops { "drop" } else { "dragCancel" });
        let input = native.unwrap_or_else(|| mouse("mouseReleased", self.at, "left", 1));
        self.page.dispatch(vec![input], &self.page.main_frame(), self.clock).await
    }

    /// `None` unless the page has started the browser's own drag and drop.
    fn drag_event(&self, kind: &str) -> Option<(&'static str, Value)> {
        let data = self.page.look(|state| state.dragged.clone())?;
        Some(("Input.dispatchDragEvent", json!({"type": kind, "x": self.at.0, "y": self.at.1, "data": data})))
    }
}
