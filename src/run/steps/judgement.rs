//! How a step ended, before secrets are removed.

use crate::browser::{self, Done, Error, Mismatch};
use crate::run::{Capture, Check, Classification, Observation, Outcome};

#[derive(Debug)]
pub struct Judgement {
    pub outcome: Outcome,
    pub message: String,
    pub mismatch: Option<Box<Mismatch>>,
    /// What failed was a check, which `continue_on_error` does not forgive.
    pub is_failed_check: bool,
    /// All that failed was under `continue_on_error`.
    pub goes_on: bool,
    /// Where the outcome alone does not say what kind of issue this is.
    pub classification: Option<Classification>,
    pub checks: Vec<Check>,
    /// Boxed, since a judgement is also an error that many functions return.
    pub inspected: Box<Inspected>,
    /// An API's body, a query's rows or a log's lines.
    pub answer: Option<String>,
}

#[derive(Debug, Default)]
pub struct Inspected {
    pub observations: Vec<Observation>,
    pub captures: Vec<Capture>,
}

impl Judgement {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            message: message.into(),
            mismatch: None,
            is_failed_check: false,
            goes_on: false,
            classification: None,
            checks: Vec::new(),
            inspected: Box::default(),
            answer: None,
        }
    }

    pub fn passed() -> Self {
        Self::new(Outcome::Passed, "")
    }

    /// What other judgements are added to.
    pub fn nothing_done() -> Self {
        Self::new(Outcome::Skipped, "")
    }

    pub fn blocked(reason: impl ToString) -> Self {
        Self::new(Outcome::Blocked, reason.to_string())
    }

    pub fn classified(self, classification: Classification) -> Self {
        Self { classification: Some(classification), ..self }
    }

    /// An optional action that failed is a warning.
    pub fn forgive(&mut self) {
        if self.outcome == Outcome::Failed && !self.is_failed_check {
            (self.outcome, self.classification) = (Outcome::Warning, Some(Classification::OptionalActionFailed));
        }
    }

    pub fn note(&mut self, sentence: &str) {
        self.message = format!("{} {sentence}", self.message).trim().to_owned();
    }

    /// Says where in a larger step the message, if there is one, comes from.
    pub fn at(mut self, place: impl FnOnce() -> String) -> Self {
        if !self.message.is_empty() {
            self.message = format!("{}: {}", place(), self.message);
        }
        self
    }

    /// Takes in a later part of the same step. The reason for a stop goes first.
    pub fn add(&mut self, mut other: Self) {
        self.goes_on = !self.stops_the_case() && !other.stops_the_case();
        if other.is_stop() && !self.is_stop() {
            std::mem::swap(&mut self.message, &mut other.message);
        }
        if self.outcome.worst(other.outcome) != self.outcome {
            (self.outcome, self.classification) = (other.outcome, other.classification);
        }
        self.checks.extend(other.checks);
        self.inspected.observations.extend(other.inspected.observations);
        self.inspected.captures.extend(other.inspected.captures);
        self.answer = other.answer.or(self.answer.take());
        self.mismatch = other.mismatch.or(self.mismatch.take());
        self.is_failed_check |= other.is_failed_check;
        self.note(&other.message);
    }

    pub fn is_deviation(&self) -> bool {
        !matches!(self.outcome, Outcome::Passed | Outcome::Skipped)
    }

    /// What kind of deviation it is, if it is one.
    pub fn issue(&self) -> Option<Classification> {
        let usual = match self.outcome {
            Outcome::Failed if !self.is_failed_check => Classification::ActionFailed,
            outcome => Classification::usual_for(outcome),
        };
        self.is_deviation().then(|| self.classification.unwrap_or(usual))
    }

    pub fn stops_the_case(&self) -> bool {
        self.outcome == Outcome::Blocked || self.outcome == Outcome::Failed && !self.goes_on
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Blocked)
    }
}

impl From<Error> for Judgement {
    fn from(error: Error) -> Self {
        match error {
            Error::Failed(mismatch) => {
                Self { mismatch: Some(mismatch.clone()), ..Self::new(Outcome::Failed, mismatch.message) }
            }
            Error::Unresponsive => Self::new(Outcome::Failed, error.to_string()),
            Error::Undecided(reason) => Self::new(Outcome::Inconclusive, reason),
            Error::Blocked(_) | Error::Gone(_) | Error::Refused(_) => Self::blocked(error),
        }
    }
}

impl From<browser::Result<Done>> for Judgement {
    fn from(result: browser::Result<Done>) -> Self {
        match result {
            Ok(Done { warning: None, .. }) => Self::passed(),
            Ok(Done { warning: Some(reason), was_retried }) => Self {
                classification: was_retried.then_some(Classification::TransientDelay),
                ..Self::new(Outcome::Warning, reason)
            },
            Err(error) => error.into(),
        }
    }
}
