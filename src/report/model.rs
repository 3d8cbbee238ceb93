//! A model's part in a step or a run, as lines of text.

use super::sign;
use crate::run::CaseResult;
use crate::run::agent::{ModelWork, Origin, usage_of};

/// `None` if no model was called.
pub fn usage(cases: &[CaseResult]) -> Option<String> {
    Some(usage_of(cases)).filter(|usage| !usage.is_empty()).map(|usage| usage.to_string())
}

pub(super) fn way(work: &ModelWork) -> Vec<String> {
    let heading = work.origin.filter(|_| !work.way.is_empty()).map(|origin| match origin {
        Origin::Found => "Found by the model:",
        Origin::Replayed => "Replayed from its trace:",
        Origin::Repaired => "Changed from its trace:",
    });
    heading.map(str::to_owned).into_iter().chain(work.way.iter().cloned()).collect()
}

pub(super) fn decisions(work: &ModelWork) -> Vec<String> {
    let mut lines = Vec::from_iter((!work.usage.is_empty()).then(|| format!("{}: {}", work.name, work.usage)));
    for ruling in &work.rulings {
        lines.push(format!("{} {}", sign(ruling.outcome), ruling.expectation));
        lines.push(format!("  It said: {}. {}", ruling.said, ruling.rationale));
        lines.extend(ruling.evidence.iter().map(|line| format!("  On the page: {line}")));
    }
    lines
}
