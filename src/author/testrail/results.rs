//! A run's results, as TestRail is to have them.

use std::collections::BTreeMap;

use crate::formats::testrail::linked_number;
use crate::report::{explanation, sign};
use crate::run::{CaseResult, Outcome, Phase};
use crate::testrail::{Outgoing, Status};

const LONGEST_COMMENT: usize = 8000;

/// One result for each TestRail case, and why each other case has none. `link` leads to the run's report.
pub fn outgoing(cases: &[CaseResult], is_shard: bool, link: Option<&str>) -> (Vec<Outgoing>, Vec<String>) {
    let (mut rows, mut omitted) = (BTreeMap::<u64, Vec<&CaseResult>>::new(), Vec::new());
    for case in cases {
        // A row of `examples` is `C12[1]`.
        match linked_number(case.id.split('[').next().unwrap_or_default()) {
            Some(number) => rows.entry(number).or_default().push(case),
            None => omitted.push(format!("{} has no TestRail id", case.id)),
        }
    }
    let mut results = Vec::with_capacity(rows.len());
    for (case, rows) in rows {
        let verdict = rows.iter().map(|row| row.verdict).fold(Outcome::Skipped, Outcome::worst);
        let Some(worst) = rows.iter().find(|row| row.verdict == verdict && verdict != Outcome::Skipped) else {
            omitted.push(format!("C{case} was skipped"));
            continue;
        };
        // Its other rows may have failed in another shard, and TestRail shows the last result.
        if is_shard && verdict.is_pass() && worst.id.contains('[') {
            omitted.push(format!("C{case} may have rows in other shards; post what `casebook merge` gives"));
            continue;
        }
        let mut lines = vec![format!("Casebook: {verdict}")];
        lines.extend(link.map(str::to_owned));
        lines.extend(
            rows.iter()
                .filter(|_| rows.len() > 1)
                .map(|row| format!("{} {}: {}", sign(row.verdict), row.id, row.verdict)),
        );
        lines.extend(explanation(worst));
        let comment = lines.join("\n");
        let steps = worst.steps.iter().filter(|step| step.phase == Phase::Step);
        // A case has not passed while some of its rows have not run.
        let is_partial = verdict.is_pass() && rows.iter().any(|row| row.verdict == Outcome::Skipped);
        results.push(Outgoing {
            case,
            status: if is_partial { Status::Retest } else { status(verdict) },
            comment: comment[..comment.floor_char_boundary(LONGEST_COMMENT)].to_owned(),
            duration_ms: rows.iter().map(|row| row.duration_ms).sum(),
            steps: steps.map(|step| (step.summary.clone(), status(step.outcome))).collect(),
        });
    }
    (results, omitted)
}

fn status(outcome: Outcome) -> Status {
    match outcome {
        Outcome::Passed | Outcome::Warning => Status::Passed,
        Outcome::Inconclusive => Status::Retest,
        Outcome::Blocked => Status::Blocked,
        Outcome::Failed => Status::Failed,
        Outcome::Skipped => Status::Untested,
    }
}
