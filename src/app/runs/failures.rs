//! What a run found: its failures as new, known or quarantined, one by one and in groups.

use std::collections::HashMap;

use super::recording::result_of;
use super::signature::failing_step;
use crate::app::{App, Mark, Result, RunCase};
use crate::db::run_cases::{self, CaseFilter};
use crate::db::{Conn, runs, triage};
use crate::run::StepResult;

#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    /// Nobody has marked this failure of this case.
    New,
    Known(Mark),
    /// With the reason.
    Quarantined(String),
}

/// A case that failed, was blocked or is inconclusive.
#[derive(Debug, Clone)]
pub struct Failure {
    pub case: RunCase,
    pub standing: Standing,
    /// `None` when no step is to blame; the case's message then says why.
    pub step: Option<StepResult>,
}

#[derive(Debug, Clone)]
pub struct Failures {
    /// New ones first, then known, then quarantined; each in the run's order.
    pub cases: Vec<Failure>,
    /// The run before this one of the same plan, or else title, in the same environment.
    pub previous: Option<i64>,
    /// Whether a case outside quarantine has another verdict than in `previous`. True without one.
    pub changed: bool,
    /// How many pass now that did not then.
    pub fixed: usize,
}

/// The cases of a run that failed at the same step with the same message.
pub struct FailureGroup {
    pub signature: String,
    /// The first case's.
    pub step: Option<StepResult>,
    pub mark: Option<Mark>,
    pub cases: Vec<RunCase>,
}

pub struct Triage {
    /// Groups with new failures first, and the largest first.
    pub groups: Vec<FailureGroup>,
    pub total_groups: usize,
    pub quarantined: Vec<RunCase>,
}

impl FailureGroup {
    pub fn new_failures(&self) -> usize {
        self.cases.iter().filter(|case| case.mark_id.is_none()).count()
    }

    pub fn message(&self) -> &str {
        self.step.as_ref().map_or(&self.cases[0].message, |step| &step.message)
    }
}

impl App {
    pub fn failures(&self, run: i64) -> Result<Failures> {
        self.failures_in(&mut *self.db.conn()?, run)
    }

    /// As [`App::failures`], for a caller that holds a connection.
    pub(in crate::app) fn failures_in(&self, conn: &mut Conn, id: i64) -> Result<Failures> {
        let run = super::reports::stored_run(conn, id)?;
        let failures = failures(conn, id)?;
        let marks = marks_of(conn, &failures)?;
        let mut steps = failing_steps(conn, id, failures.iter())?;
        let failure = |case: RunCase| Failure {
            standing: match (&case.quarantine, case.mark_id.and_then(|id| marks.get(&id))) {
                (Some(reason), _) => Standing::Quarantined(reason.clone()),
                (None, Some(mark)) => Standing::Known(mark.clone()),
                (None, None) => Standing::New,
            },
            step: steps.remove(&case.position),
            case,
        };
        let mut cases: Vec<Failure> = failures.into_iter().map(failure).collect();
        cases.sort_by_key(|failure| (failure.case.quarantine.is_some(), failure.case.mark_id.is_some()));
        let previous = runs::previous(conn, &run)?;
        let pairs = previous.map(|previous| super::compare::pairs(conn, previous, id)).transpose()?;
        Ok(Failures {
            changed: pairs.as_ref().is_none_or(|pairs| pairs.iter().any(|pair| pair.has_changed())),
            fixed: pairs.iter().flatten().filter(|pair| pair.is_fixed()).count(),
            cases,
            previous,
        })
    }

    /// A page of a run's groups of failures.
    pub fn triage(&self, run: i64, offset: usize, limit: usize) -> Result<Triage> {
        self.run(run)?;
        let conn = &mut *self.db.conn()?;
        let failures = failures(conn, run)?;
        let marks = marks_of(conn, &failures)?;
        let (quarantined, others): (Vec<_>, Vec<_>) = failures.into_iter().partition(|case| case.quarantine.is_some());
        let mut by_signature: HashMap<String, Vec<RunCase>> = HashMap::new();
        for case in others {
            by_signature.entry(case.signature.clone().unwrap_or_default()).or_default().push(case);
        }
        let group = |(signature, cases): (String, Vec<RunCase>)| {
            let mark = cases.iter().filter_map(|case| case.mark_id).max().and_then(|id| marks.get(&id).cloned());
            FailureGroup { signature, step: None, mark, cases }
        };
        let mut groups: Vec<FailureGroup> = by_signature.into_iter().map(group).collect();
        groups.sort_by_cached_key(|it| (it.new_failures() == 0, usize::MAX - it.cases.len(), it.cases[0].position));
        let total_groups = groups.len();
        let mut groups: Vec<FailureGroup> = groups.into_iter().skip(offset).take(limit).collect();
        let mut steps = failing_steps(conn, run, groups.iter().map(|group| &group.cases[0]))?;
        for group in &mut groups {
            group.step = steps.remove(&group.cases[0].position);
        }
        Ok(Triage { groups, total_groups, quarantined })
    }
}

fn failures(conn: &mut Conn, run: i64) -> Result<Vec<RunCase>> {
    Ok(run_cases::all(conn, run, &CaseFilter::only(run_cases::Only::Failures))?)
}

fn marks_of(conn: &mut Conn, cases: &[RunCase]) -> Result<HashMap<i64, Mark>> {
    let ids: Vec<i64> = cases.iter().filter_map(|case| case.mark_id).collect();
    Ok(triage::marks(conn, &ids)?.into_iter().collect())
}

fn failing_steps<'a>(
    conn: &mut Conn,
    run: i64,
    cases: impl Iterator<Item = &'a RunCase>,
) -> Result<HashMap<i32, StepResult>> {
    let positions: Vec<i32> = cases.map(|case| case.position).collect();
    let mut steps = HashMap::new();
    for (case, json) in run_cases::with_results(conn, run, &positions)? {
        steps.extend(failing_step(&result_of(&case, json.as_deref())?).map(|step| (case.position, step.clone())));
    }
    Ok(steps)
}
