//! One run's results as a document.

pub mod decisions;
pub mod html;
pub mod json;
pub mod junit;
pub mod mailed_findings;
pub mod markdown;
pub mod merge;
pub mod message;
pub mod model;
pub mod standalone;

use crate::run::{CaseResult, Check, Outcome, StepResult};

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
    all.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
}

pub const DRAFTS: &str = "Draft cases";
pub const OUTLINE: &str = "UI evidence";

/// What a step saw of the application, each with its heading.
pub fn evidence(step: &StepResult) -> Vec<(&'static str, String)> {
    let check = |check: &Check| {
        let parts = [("expected", &check.expected), ("found", &check.found)].into_iter();
        let told = parts.filter_map(|(word, text)| Some(format!("; {word} {}", text.as_ref()?))).collect::<String>();
        format!("{} {}{told}", sign(if check.passed { Outcome::Passed } else { Outcome::Failed }), check.name)
    };
    let all = [
        ("Checks", step.checks.iter().map(check).collect::<Vec<_>>().join("\n")),
        ("Way", step.model.iter().flat_map(|work| model::way(work)).collect::<Vec<_>>().join("\n")),
        ("Model", step.model.iter().flat_map(|work| model::decisions(work)).collect::<Vec<_>>().join("\n")),
        ("Chat URLs", step.model.iter().flat_map(|work| work.chat_urls.clone()).collect::<Vec<_>>().join("\n")),
        ("Answer", step.answer.clone().unwrap_or_default()),
        (DRAFTS, step.model.iter().flat_map(|work| &work.drafts).map(|it| format!("---\n{}", it.yaml)).collect()),
        ("Console errors", step.console.join("\n")),
        ("Failed requests", step.failed_requests.join("\n")),
        (OUTLINE, step.outline.clone().unwrap_or_default()),
    ];
    all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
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
        for (heading, text) in evidence(step).into_iter().filter(|(heading, _)| *heading != OUTLINE) {
            lines.push(format!("  {heading}:"));
            lines.extend(text.lines().map(|line| format!("    {line}")));
        }
    }
    if lines.is_empty() {
        lines.extend(case.message.lines().map(str::to_owned));
    }
    lines
}
