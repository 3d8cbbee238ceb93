//! What a step leaves for a reader who asks why it ended as it did.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::words::words;

words! {
    /// What a case needs in order to run.
    Runner {
        Browser = "browser",
        /// None of its steps needs a browser.
        Server = "server",
    }
}

words! {
    /// Why a step did not simply pass.
    Classification {
        VerificationFailed = "verification_failed",
        ActionFailed = "action_failed",
        PerformanceTimeout = "performance_timeout",
        SetupFailed = "setup_failed",
        PreconditionUnmet = "precondition_unmet",
        MissingPrerequisite = "missing_prerequisite",
        Cancelled = "cancelled",
        NotJudged = "not_judged",
        AcceptableDeviation = "acceptable_deviation",
        TransientDelay = "transient_delay",
        TransientRendering = "transient_rendering",
        OptionalActionFailed = "optional_action_failed",
        CleanupFailed = "cleanup_failed",
        LogFinding = "log_finding",
        Flaky = "flaky",
        TraceRepaired = "trace_repaired",
        ModelRefused = "model_refused",
        Survey = "survey",
        DecidedByPerson = "decided_by_person",
    }
}

impl Classification {
    /// When nothing more is known of a step that did not simply pass.
    pub fn usual_for(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Failed => Self::VerificationFailed,
            Outcome::Blocked => Self::MissingPrerequisite,
            Outcome::Inconclusive => Self::NotJudged,
            Outcome::Skipped => Self::PreconditionUnmet,
            Outcome::Warning | Outcome::Passed => Self::AcceptableDeviation,
        }
    }
}

/// One of several things that a step has checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub expected: Option<String>,
    pub found: Option<String>,
}
