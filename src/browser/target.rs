//! What a step is about, and how long it may take.

use std::num::NonZeroU32;
use std::time::Duration;

use tokio::time::Instant;

use crate::case::DEFAULT_TIMEOUT;

/// The time that the page has to answer a look that began just before the timeout.
const GRACE: Duration = Duration::from_secs(2);
/// The longest that one call waits inside the page, so that new frames and requests are noticed.
const SLICE: Duration = Duration::from_millis(250);

/// A label or a text. A plain `&str` converts to one.
#[derive(Debug, Clone)]
pub struct Target {
    pub label: String,
    /// Text of the row, card, dialog or section to look in.
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    pub timeout: Duration,
    /// A name that differs only in letter case is as good as the label.
    pub is_any_case: bool,
}

impl From<&str> for Target {
    fn from(label: &str) -> Self {
        Self { label: label.to_owned(), within: None, nth: None, timeout: DEFAULT_TIMEOUT, is_any_case: false }
    }
}

impl Target {
    pub fn within(self, text: &str) -> Self {
        Self { within: Some(text.to_owned()), ..self }
    }

    /// Counts from 1.
    pub fn nth(self, nth: u32) -> Self {
        Self { nth: NonZeroU32::new(nth), ..self }
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(within) = self.within.as_ref().filter(|_| self.label.is_empty()) {
            return write!(f, "“{within}”");
        }
        write!(f, "“{}”", self.label)?;
        self.within.iter().try_for_each(|within| write!(f, " in “{within}”"))
    }
}

/// The time of one step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Clock {
    start: Instant,
    pub timeout: Duration,
}

impl Clock {
    pub fn start(timeout: Duration) -> Self {
        Self { start: Instant::now(), timeout }
    }

    /// The moment at which a share of the time is spent.
    pub fn at(self, share: f32) -> Instant {
        self.start + self.timeout.mul_f32(share)
    }

    pub fn end(self) -> Instant {
        self.start + self.timeout
    }

    pub fn left(self) -> Duration {
        self.end().saturating_duration_since(Instant::now())
    }

    pub fn is_over(self) -> bool {
        self.left().is_zero()
    }

    /// The deadline for a command that is sent now.
    pub fn answer_by(self) -> Instant {
        self.end().max(Instant::now()) + GRACE
    }

    /// How long input stays welcome in the page, in milliseconds. It ends before the wait for its answer does.
    pub fn welcome(self) -> u128 {
        (self.left() + GRACE / 2).as_millis()
    }

    pub fn slice(self) -> u128 {
        self.left().min(SLICE).as_millis()
    }
}
