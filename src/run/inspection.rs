//! What rules, scripts' checks and captures leave in a step's result.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::case::Severity;
use crate::project::{ProjectPath, Revision};
use crate::words::words;

/// The reason for which each muted finding is muted, by its key.
pub type Mutes = HashMap<String, String>;

words! {
    /// What files a finding.
    Observer {
        Rule = "rule",
        Script = "script",
    }
}

/// One rule on one page, or one check of a script. Those that failed are findings.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Observation {
    /// The same in every run that checks the same thing.
    pub key: String,
    pub checker: Observer,
    /// The rule's or the script's.
    pub name: String,
    pub title: String,
    /// The page without its ids and its query, or the script's arguments.
    pub place: String,
    pub severity: Severity,
    pub passed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// Why the page may not have been whole: an error status, and requests that were still open.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
}

words! {
    /// How a capture compares with its baseline.
    Likeness {
        Same = "same",
        Changed = "changed",
        /// It has no baseline.
        New = "new",
        /// The run made it the baseline.
        Accepted = "accepted",
    }
}

/// Its pictures are PNG files in the evidence folder, each named after the revision of its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Capture {
    pub baseline: ProjectPath,
    pub likeness: Likeness,
    pub message: String,
    pub picture: Option<String>,
    /// The baseline as it was then, if it differs.
    pub expected: Option<String>,
    pub difference: Option<String>,
}

impl Capture {
    /// The name of the picture that has this revision.
    pub fn file_of(revision: Revision) -> String {
        format!("{revision}.png")
    }

    pub fn name(&self) -> &str {
        self.baseline.baseline_name().unwrap_or_default()
    }

    /// Those that it has, each with its caption.
    pub fn pictures(&self) -> Vec<(&'static str, &str)> {
        let all = [("Baseline", &self.expected), ("Captured", &self.picture), ("Difference", &self.difference)];
        all.into_iter().filter_map(|(caption, name)| Some((caption, name.as_deref()?))).collect()
    }
}
