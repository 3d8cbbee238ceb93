//! `casebook run --dry-run`.

use std::io;

use super::{counted, printable, say};
use crate::run::{CaseResult, Outcome, Plan, Secrets, StepResult};

/// Prints each case with its steps and what would stop it, and gives them all as skipped.
pub fn list(plan: &Plan) -> io::Result<Vec<CaseResult>> {
    let secrets = Secrets::from_env();
    let mut cases = Vec::new();
    for case in &plan.cases {
        let mut lines = vec![format!("{}  {}#{}", case.title, case.file, case.id)];
        lines
            .extend(case.steps.iter().map(|step| format!("    {:13} {}", step.phase, step.summary.replace('\n', " "))));
        lines.extend(case.hindrance(&secrets).map(|reason| format!("    Would not pass: {reason}")));
        say(printable(&lines.join("\n")))?;
        let file = case.file.as_str();
        let result = CaseResult::without_steps(&case.id, &case.title, file, Outcome::Skipped, "This was a dry run.");
        cases.push(CaseResult { steps: case.steps.iter().map(StepResult::pending).collect(), ..result });
    }
    let place = plan.environment.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
    say(printable(&format!("\n{} would run{place}.", counted(cases.len(), "case"))))?;
    Ok(cases)
}
