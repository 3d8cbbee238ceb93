//! A run's results, as TestRail is to have them.

use std::collections::{BTreeMap, HashMap};

use super::Snapshot;
use crate::formats::testrail::linked_number;
use crate::project::Index;
use crate::report::{explanation, sign};
use crate::run::{CaseResult, Outcome, Phase};
use crate::testrail::{Client, Fetched, Outgoing, Result, Status};

const LONGEST_COMMENT: usize = 8000;

type Rows<'a> = BTreeMap<u64, Vec<&'a CaseResult>>;

/// The results of each of TestRail's cases, and why the others are left out. An id alone may be a coincidence, so a
/// case must also have been imported from this site, or have the title that TestRail has.
fn rows_of<'a>(client: &Client, index: Option<&Index>, cases: &'a [CaseResult]) -> Result<(Rows<'a>, Vec<String>)> {
    let (mut rows, mut omitted, mut doubtful) = (Rows::new(), Vec::new(), Vec::new());
    let site = client.connection().base();
    for case in cases {
        // A row of `examples` is `C12[1]`.
        let id = case.id.split('[').next().unwrap_or_default();
        let Some(number) = linked_number(id) else {
            omitted.push(format!("{} has no TestRail id", case.id));
            continue;
        };
        let is_only = |index: &&Index| matches!(&*index.with_id(id), [only] if only.path.as_str() == case.file);
        match index.filter(is_only).and_then(|index| Snapshot::find(index.project(), number)) {
            Some(snapshot) if snapshot.site == site => rows.entry(number).or_default().push(case),
            Some(snapshot) => {
                omitted
                    .push(format!("{} came from {}; if that site has only moved, sync first", case.id, snapshot.site));
            }
            None => doubtful.push((number, case)),
        }
    }
    let fetched = client.cases(doubtful.iter().map(|(number, _)| *number), &|_| {})?;
    let fetched: HashMap<u64, Fetched> = fetched.into_iter().map(|case| (case.id(), case)).collect();
    for (number, case) in doubtful {
        let of_row = case.title.rsplit_once(" (example ").filter(|_| case.id.contains('['));
        let title = of_row.map_or(case.title.as_str(), |(title, _)| title);
        match fetched.get(&number) {
            Some(Fetched::Case(it)) if title.split_whitespace().eq(it.title.split_whitespace()) => {
                rows.entry(number).or_default().push(case);
            }
            Some(Fetched::Case(it)) => omitted.push(format!(
                "{} in {} is not known to come from this TestRail, whose C{number} is “{}”",
                case.id, case.file, it.title
            )),
            Some(Fetched::Unreadable(_, why)) => omitted.push(format!("{}: {why}", case.id)),
            Some(Fetched::Gone(_)) | None => omitted.push(format!("{} is not in TestRail", case.id)),
        }
    }
    Ok((rows, omitted))
}

/// One result for each TestRail case, and why each other case has none.
/// `index` is of the project that was run, and `link` leads to the run's report.
pub fn outgoing(
    client: &Client,
    index: Option<&Index>,
    cases: &[CaseResult],
    is_shard: bool,
    link: Option<&str>,
) -> Result<(Vec<Outgoing>, Vec<String>)> {
    let (rows, mut omitted) = rows_of(client, index, cases)?;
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
    Ok((results, omitted))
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
