//! Finds a label among the frames, waits until it can be used, and says why when it cannot.

use std::num::NonZeroU32;
use std::time::Duration;

use humantime::format_duration;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::error::unless_replaced;
pub use super::found::{Finding, Found};
use super::frames::Visit;
use super::page::TICK;
use super::target::Clock;
use super::{Error, Page, Result, Target};

/// How long an exact match has to appear before a looser one is taken.
pub const EXACT_MATCH_PATIENCE: Duration = Duration::from_secs(1);
const NEAREST: usize = 5;

/// Which elements a label can mean.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Click,
    /// Hovering and double-clicking, which are for texts as much as for controls.
    Point,
    Toggle,
    Fill,
    Select,
    Value,
    Option,
    Upload,
    /// A place to drop something on.
    Zone,
    /// A field or a text that a value belongs to.
    Subject,
    /// A region, a control or a text, to take a picture of.
    Area,
}

/// `Query` in `inject/labels.js`.
#[derive(Debug, Clone, Serialize)]
pub struct Query {
    pub label: String,
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    pub is_any_case: bool,
    pub purpose: Purpose,
    pub patience: u8,
    pub pick: Option<usize>,
    pub turn: u32,
    pub left: u128,
    /// How many presses of the mouse button the page is to let through.
    pub presses: u8,
    /// The frame bears the label, which then means its body, if that can be edited.
    pub is_frame_named: bool,
    /// What else a function of `inject/rare/` needs.
    pub detail: Value,
}

impl Query {
    pub fn new(target: &Target, purpose: Purpose, presses: u8) -> Self {
        let Target { label, within, nth, is_any_case, .. } = target.clone();
        let (patience, pick, turn, left, is_frame_named, detail) = Default::default();
        Self { label, within, nth, is_any_case, purpose, patience, pick, turn, left, presses, is_frame_named, detail }
    }
}

#[derive(Deserialize)]
pub(super) struct Survey {
    scoped: bool,
    matches: Vec<Value>,
}

#[derive(Deserialize)]
struct Inventory {
    texts: Vec<String>,
}

/// One step's search for its target.
pub struct Search<'a> {
    pub page: &'a Page,
    pub target: &'a Target,
    pub clock: Clock,
    pub query: Query,
    pub button: &'static str,
    doubted_since: Option<Instant>,
}

impl<'a> Search<'a> {
    pub fn new(page: &'a Page, target: &'a Target, purpose: Purpose, presses: u8) -> Self {
        let query = Query::new(target, purpose, presses);
        Self { page, target, clock: Clock::start(target.timeout), query, button: "left", doubted_since: None }
    }

    /// Waits until the target is visible, still, enabled and uncovered. The page then expects input for it.
    pub async fn aim(&mut self) -> Result<Found> {
        self.point("aim").await
    }

    /// Waits until a function of the in-page code finds the target.
    pub async fn find(&mut self, function: &str) -> Result<Found> {
        loop {
            self.page.let_start(self.clock, true).await?;
            match self.look(function).await? {
                Finding::Ready(found) => return Ok(found),
                other => self.retry_after(other).await?,
            }
        }
    }

    /// As `find`, with a point in the whole page's coordinates.
    pub async fn point(&mut self, function: &str) -> Result<Found> {
        loop {
            self.page.let_start(self.clock, true).await?;
            self.page.let_modules_run(self.clock).await?;
            let finding = match self.look(function).await? {
                Finding::Ready(found) => self.seen_from_the_top(found).await?,
                other => other,
            };
            match finding {
                // Loading may have begun during the look.
                Finding::Ready(_)
                    if Instant::now() < self.clock.at(0.5) && self.page.look(|it| it.is_starting(true)) => {}
                Finding::Ready(found) => return Ok(found),
                other => self.retry_after(other).await?,
            }
        }
    }

    /// One look, with a function of the in-page code that finds the target in a frame.
    pub async fn look(&mut self, function: &str) -> Result<Finding> {
        self.query.patience = self.patience();
        self.query.left = self.clock.welcome();
        let finding = unless_replaced(self.look_in_frames(function).await)?.unwrap_or(Finding::Missing);
        if matches!(finding, Finding::Doubtful) {
            self.doubted_since.get_or_insert_with(Instant::now);
        }
        Ok(finding)
    }

    /// Fails the step if its time is over, and otherwise pauses before the next look.
    pub async fn retry_after(&self, finding: Finding) -> Result<()> {
        let deserves_last_look = matches!(finding, Finding::Doubtful) && self.query.patience < u8::MAX;
        if self.clock.is_over() && !deserves_last_look {
            return Err(self.explain(finding).await);
        }
        sleep(TICK).await;
        Ok(())
    }

    /// The most doubt that a match may carry by now, on the scale of `inject/labels.js`.
    fn patience(&self) -> u8 {
        let now = Instant::now();
        let doubted_for = self.doubted_since.map(|since| since.elapsed()).unwrap_or_default();
        match self.page.look(|state| state.traffic.awaited().is_none()) {
            _ if now >= self.clock.at(0.8) => u8::MAX,
            _ if now >= self.clock.at(0.5) => 2,
            true if doubted_for >= EXACT_MATCH_PATIENCE => 2,
            is_quiet => is_quiet.into(),
        }
    }

    async fn look_in_frames(&self, function: &str) -> Result<Finding> {
        let (page, clock) = (self.page, self.clock);
        let (frame, query, wait) = if page.has_frames() {
            let survey: Visit<Survey> = page.visit("survey", &self.query, Value::Null, clock).await?;
            let mut matches = Vec::new();
            let scoped = list_matches(&survey, false, &mut matches);
            let summaries: Vec<&Value> = matches.iter().map(|(summary, ..)| summary).collect();
            match page.ask(&survey.frame, "choose", json!([summaries, self.query]), clock.answer_by()).await? {
                Finding::Ready(Found { index, .. }) => {
                    let (_, visit, pick) = matches[index];
                    (visit.frame.clone(), Query { pick: Some(pick), ..visit.query.clone() }, 0)
                }
                _ if !scoped => return Ok(Finding::NoScope),
                other => return Ok(other),
            }
        } else {
            (page.main_frame(), self.query.clone(), clock.slice())
        };
        Ok(match page.ask(&frame, function, json!([query, wait]), clock.answer_by()).await? {
            Finding::Ready(found) => Finding::Ready(Found { frame, ..found }),
            other => other,
        })
    }

    /// Carries a point in a frame up to the page, through each frame around it.
    async fn seen_from_the_top(&mut self, mut found: Found) -> Result<Finding> {
        let mut frame = found.frame.clone();
        while let Some(parent) = self.page.look(|state| state.frames.get(&frame)?.parent.clone()) {
            let arguments = json!([frame, {"x": found.x, "y": found.y}]);
            match unless_replaced(self.page.ask(&parent, "through", arguments, self.clock.answer_by()).await)? {
                Some(Finding::Ready(outer)) => (found.x, found.y, frame) = (outer.x, outer.y, parent),
                other => {
                    // The frame cannot tell that it is out of sight, so the next look is told to scroll.
                    self.query.turn += 1;
                    return Ok(other.unwrap_or(Finding::Missing));
                }
            }
        }
        Ok(if frame == self.page.main_frame() { Finding::Ready(found) } else { Finding::Missing })
    }

    async fn explain(&self, finding: Finding) -> Error {
        let (target, time) = (self.target, format_duration(self.clock.timeout));
        let thing = match self.query.purpose {
            Purpose::Click | Purpose::Point => "control",
            Purpose::Toggle => "tick box",
            Purpose::Fill | Purpose::Value => "field",
            Purpose::Select => "list",
            Purpose::Option => "option",
            Purpose::Upload => "file field, button or drop zone",
            Purpose::Zone => "place",
            Purpose::Area => "element",
            Purpose::Subject => "field or text",
        };
        let expected = format!("one usable {thing} called {target}");
        match finding {
            Finding::NoScope => self.page.no_scope(target, self.clock).await,
            Finding::Ambiguous { matches } => {
                let message =
                    format!("{target} has {} equally good matches. Choose one with `in` or `nth`.", matches.len());
                let found = listed(&matches);
                Error::Failed(
                    super::Mismatch { message, expected, found, is_ambiguous: true, nearest: Vec::new() }.into(),
                )
            }
            Finding::TooFew { matches } => {
                let nth = target.nth.map_or(1, NonZeroU32::get);
                let message = format!("There is no match number {nth} for {target}, only {}.", matches.len());
                Error::failed(message, format!("at least {nth} matches"), listed(&matches))
            }
            Finding::Hindered { why } => {
                Error::failed(format!("After {time}, {target} {why}."), expected, format!("a {thing} that {why}"))
            }
            _ => {
                let is_text = matches!(self.query.purpose, Purpose::Zone | Purpose::Subject | Purpose::Area);
                let labels = self.page.inventory(&self.query, !is_text).await;
                let found = self.page.instead(format!("no such {thing}"));
                Error::failed(format!("No visible {thing} is called {target}, after {time}."), expected, found)
                    .near(nearest(&target.label, labels))
            }
        }
    }
}

impl Page {
    /// The page's labels, or else its texts, for explaining a failure.
    pub(super) async fn inventory(&self, query: &Query, labels: bool) -> Vec<String> {
        let visit = self.visit::<Inventory>("inventory", query, labels.into(), Clock::start(Duration::ZERO)).await;
        visit.into_iter().flat_map(Visit::answers).flat_map(|inventory| inventory.texts).collect()
    }

    /// What was found instead: the browser's error page, or else `otherwise`.
    pub(super) fn instead(&self, otherwise: String) -> String {
        self.look(|state| {
            state.unreachable.as_ref().map_or(otherwise, |url| format!("the browser's error page for {url}"))
        })
    }

    pub(super) async fn no_scope(&self, target: &Target, clock: Clock) -> Error {
        let within = target.within.as_deref().unwrap_or_default();
        let texts = self.inventory(&Query::new(&within.into(), Purpose::Click, 0), false).await;
        let message = format!("Nothing visible holds “{within}”, after {}.", format_duration(clock.timeout));
        let expected = format!("a row, card, dialog or section with “{within}”");
        Error::failed(message, expected, self.instead("no such text".into())).near(nearest(within, texts))
    }
}

/// Adds each match with its frame and its position there, in the page's order. True if any frame has the scope.
pub(super) fn list_matches<'a>(
    visit: &'a Visit<Survey>,
    behind: bool,
    all: &mut Vec<(Value, &'a Visit<Survey>, usize)>,
) -> bool {
    let mut scoped = visit.answer.scoped;
    for position in 0..=visit.answer.matches.len() {
        for (child, below) in visit.children.iter().filter(|(child, _)| child.after == position) {
            scoped |= list_matches(below, behind || child.behind, all);
        }
        if let Some(mut summary) = visit.answer.matches.get(position).cloned() {
            summary["behind"] = (behind || summary["behind"] == true).into();
            all.push((summary, visit, position));
        }
    }
    scoped
}

/// Only the first matches are described.
fn listed(matches: &[String]) -> String {
    let described: Vec<&str> = matches.iter().map(String::as_str).filter(|text| !text.is_empty()).collect();
    match matches.len() - described.len() {
        _ if described.is_empty() => matches.len().to_string(),
        0 => described.join("; "),
        more => format!("{}; and {more} more", described.join("; ")),
    }
}

/// The few texts that are most like the wanted one.
pub fn nearest(wanted: &str, mut texts: Vec<String>) -> Vec<String> {
    let start = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    let wanted = start(wanted);
    texts.sort_by_cached_key(|text| {
        let text = start(text);
        let likeness = strsim::sorensen_dice(&wanted, &text) + strsim::normalized_levenshtein(&wanted, &text);
        std::cmp::Reverse((likeness * 1000.0) as u32)
    });
    texts.dedup();
    texts.truncate(NEAREST);
    texts
}
