//! One run's results as a document.

pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
pub mod message;
pub mod standalone;

use crate::run::{CaseResult, Outcome, StepResult};

/// How many cases have each verdict, worst first, without the verdicts that none has.
pub fn tally(cases: &[CaseResult]) -> Vec<(Outcome, usize)> {
    let count = |verdict| (verdict, cases.iter().filter(|case| case.verdict == verdict).count());
    Outcome::WORST_FIRST.map(count).into_iter().filter(|(_, count)| *count > 0).collect()
}

/// `340 ms`, `2.5 s`, `3 min 20 s`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds / 1000 % 60),
    }
}

/// A sign that tells outcomes apart without colour.
pub fn sign(outcome: Outcome) -> char {
    match outcome {
        Outcome::Passed => '✓',
        Outcome::Warning => '!',
        Outcome::Inconclusive => '?',
        Outcome::Blocked => '■',
        Outcome::Failed => '✗',
        Outcome::Skipped => '–',
    }
}

/// What a step expected and found, each with its heading.
pub fn findings(step: &StepResult) -> Vec<(&'static str, String)> {
    let nearest = step.nearest.iter().map(|label| format!("“{label}”")).reduce(|all, label| format!("{all}, {label}"));
    let all = [("Expected", step.expected.clone()), ("Found", step.found.clone()), ("Nearest", nearest)];
    let console = step.console.iter().map(|text| ("Console", text.clone()));
    let requests = step.failed_requests.iter().map(|text| ("Request", text.clone()));
    all.into_iter().filter_map(|(heading, text)| Some((heading, text?))).chain(console).chain(requests).collect()
}

/// Why a case did not simply pass, as lines of plain text.
pub fn explanation(case: &CaseResult) -> Vec<String> {
    let mut lines = Vec::new();
    for (step, number) in case.steps.iter().zip(1..) {
        if matches!(step.outcome, Outcome::Passed | Outcome::Skipped) && step.found.is_none() {
            continue;
        }
        let earlier_phases = case.steps.iter().take_while(|other| other.phase != step.phase).count();
        lines.push(format!("{} {} {}: {}", step.phase, number - earlier_phases, step.outcome, step.summary));
        lines.push(format!("  {}", step.message));
        lines.extend(findings(step).into_iter().map(|(heading, text)| format!("  {:9} {text}", format!("{heading}:"))));
    }
    if lines.is_empty() {
        lines.extend(case.message.lines().map(str::to_owned));
    }
    lines
}
