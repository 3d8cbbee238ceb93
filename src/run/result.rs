//! What a run tells its consumers: plain data, with every secret already removed.

use serde::{Deserialize, Serialize};

use super::{Capture, Check, Classification, Observation, Runner};
use crate::model::Usage;
use crate::words::words;

words! {
    Outcome {
        Passed = "passed",
        /// Passed with a recorded deviation.
        Warning = "warning",
        /// An expectation that nothing could judge.
        Inconclusive = "inconclusive",
        /// The step could not be tried.
        Blocked = "blocked",
        Failed = "failed",
        Skipped = "skipped",
    }
}

words! {
    /// Who decided an outcome.
    Judge {
        Measured = "measured",
        Model = "model",
        Person = "person",
    }
}

words! {
    /// The part of a case that a step belongs to, in running order.
    Phase {
        Emulator = "emulator",
        Before = "before",
        Setup = "setup",
        Precondition = "precondition",
        Step = "step",
        Postcondition = "postcondition",
        Undo = "undo",
        Teardown = "teardown",
        After = "after",
    }
}

impl Outcome {
    pub const WORST_FIRST: [Self; 6] =
        [Self::Failed, Self::Blocked, Self::Inconclusive, Self::Warning, Self::Passed, Self::Skipped];

    /// The worse of two outcomes. Anything that ran outweighs `Skipped`.
    pub fn worst(self, other: Self) -> Self {
        let weight = |outcome| match outcome {
            Self::Skipped => 0,
            Self::Passed => 1,
            Self::Warning => 2,
            Self::Inconclusive => 3,
            Self::Blocked => 4,
            Self::Failed => 5,
        };
        if weight(other) > weight(self) { other } else { self }
    }

    /// Passed, with or without a warning.
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::Warning)
    }
}

impl Phase {
    /// Runs whatever happened earlier in the case.
    pub fn is_cleanup(self) -> bool {
        matches!(self, Self::Undo | Self::Teardown | Self::After)
    }
}

/// A step as it is listed before it runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedStep {
    pub phase: Phase,
    pub verb: String,
    pub summary: String,
    pub action: Option<String>,
    /// The step's `expected`, as it was written.
    pub expected: Option<String>,
}

impl PlannedStep {
    /// One that has no verb but its phase.
    pub(super) fn of(phase: Phase, summary: String) -> Self {
        Self { phase, verb: phase.as_str().into(), summary, action: None, expected: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepResult {
    pub phase: Phase,
    pub verb: String,
    pub summary: String,
    pub action: Option<String>,
    pub outcome: Outcome,
    pub judge: Judge,
    /// Who, when the judge is a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    pub message: String,
    pub duration_ms: u64,
    pub expected: Option<String>,
    pub found: Option<String>,
    /// Labels on the page that resemble the one that was not found.
    pub nearest: Vec<String>,
    /// Why it did not simply pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classification: Option<Classification>,
    /// A script's checks, or the several expectations of a step that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// Each rule and each check of a script, by the key of its finding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observations: Vec<Observation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub captures: Vec<Capture>,
    /// An API's body, a query's rows or a log's lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// The page's headings, controls and texts after the step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Box<super::agent::ModelWork>>,
    /// A JPEG file's name within the evidence folder.
    pub picture: Option<String>,
    /// The page's console errors and uncaught exceptions during the step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub console: Vec<String>,
    /// The requests that failed, or were answered with 400 or above, during the step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<String>,
}

impl StepResult {
    /// A step that has not run: `skipped`, with no message.
    pub fn pending(step: &PlannedStep) -> Self {
        Self {
            phase: step.phase,
            verb: step.verb.clone(),
            summary: step.summary.clone(),
            action: step.action.clone(),
            outcome: Outcome::Skipped,
            judge: Judge::Measured,
            person: None,
            message: String::new(),
            duration_ms: 0,
            expected: None,
            found: None,
            nearest: Vec::new(),
            classification: None,
            checks: Vec::new(),
            observations: Vec::new(),
            captures: Vec::new(),
            answer: None,
            outline: None,
            model: None,
            picture: None,
            console: Vec::new(),
            failed_requests: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: String,
    pub title: String,
    pub file: String,
    pub verdict: Outcome,
    pub duration_ms: u64,
    /// Why the verdict is not `passed`.
    pub message: String,
    pub steps: Vec<StepResult>,
    /// `None` if no step of it needs a browser or the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<Runner>,
    /// Of the model, in all attempts.
    #[serde(default, skip_serializing_if = "Usage::is_empty")]
    pub usage: Usage,
    /// It failed, and then passed when it was tried again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// The step that failed in each earlier attempt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_failures: Vec<StepResult>,
}

impl CaseResult {
    pub fn without_steps(id: &str, title: &str, file: &str, verdict: Outcome, message: &str) -> Self {
        let [id, title, file, message] = [id, title, file, message].map(str::to_owned);
        Self {
            id,
            title,
            file,
            verdict,
            duration_ms: 0,
            message,
            steps: Vec::new(),
            runner: None,
            usage: Usage::default(),
            flaky: false,
            earlier_failures: Vec::new(),
        }
    }

    /// True if the case was skipped because a precondition was checked and did not hold.
    pub fn has_unmet_precondition(&self) -> bool {
        self.steps.iter().any(|step| step.phase == Phase::Precondition && step.found.is_some())
    }
}

/// `case` indexes the plan's cases, and `step` that case's steps. Every planned case gets exactly one `CaseEnded`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "the largest is by far the commonest")]
pub enum RunEvent {
    CaseStarted { case: usize },
    StepEnded { case: usize, step: usize, result: StepResult },
    CaseEnded { case: usize, result: CaseResult },
}
