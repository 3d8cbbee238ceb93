//! A run's findings, as its mail lists them.

use std::collections::HashSet;

use crate::run::{CaseResult, Observation};

pub struct MailedFinding {
    /// What the run did to it, such as `reopened`.
    pub news: &'static str,
    pub is_closed: bool,
    pub severity: String,
    pub title: String,
    pub place: String,
    pub evidence: Vec<String>,
    pub link: Option<String>,
}

/// Where no history tells new findings from old ones. Gravest first, and each once.
pub fn found_in(cases: &[CaseResult]) -> Vec<MailedFinding> {
    let all = cases.iter().flat_map(|case| &case.steps).flat_map(|step| &step.observations);
    let mut seen = HashSet::new();
    let mut failed: Vec<&Observation> = all.filter(|it| !it.passed && seen.insert(it.key.as_str())).collect();
    failed.sort_by_key(|observation| observation.severity);
    let mailed = |observation: &Observation| MailedFinding {
        news: "found",
        is_closed: false,
        severity: observation.severity.to_string(),
        title: observation.title.clone(),
        place: observation.place.clone(),
        evidence: observation.evidence.clone(),
        link: None,
    };
    failed.into_iter().map(mailed).collect()
}
