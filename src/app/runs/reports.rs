//! Reading runs, finished or not.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::recording::{case_with_result, result_of};
use crate::app::{App, AppError, CaseFilter, Mark, Only, Quarantine, Result, RunCase, RunFilter, RunKind, Status};
use crate::db::runs::{self, Run};
use crate::db::{Conn, cases, run_cases, triage};
use crate::project::ProjectPath;
use crate::run::{CaseResult, Judge, Outcome, StepResult};

/// Under the time that proxies give a silent request.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub struct RunSummary {
    pub id: i64,
    pub title: String,
    pub environment: Option<String>,
    pub status: Status,
    /// `None` when a schedule started it.
    pub user: Option<String>,
    pub assignee: Option<String>,
    pub plan: Option<String>,
    pub kind: RunKind,
    pub total: usize,
    /// The verdicts that occur, worst first, with their numbers.
    pub counts: Vec<(Outcome, usize)>,
    /// The cases that did not pass while in quarantine, which `counts` leaves out.
    pub quarantined: usize,
    /// With any, the run is a build.
    pub captures: i64,
    /// How many it saw or closed.
    pub findings: i64,
    pub created_at: DateTime<Utc>,
    pub duration_ms: Option<i64>,
    /// The model that was chosen, if not the default.
    pub model: Option<String>,
    pub usage: Option<crate::model::Usage>,
}

#[derive(Clone)]
pub struct ShownStep {
    pub result: StepResult,
    pub has_ended: bool,
}

pub struct CaseReport {
    pub case: RunCase,
    /// Without its steps.
    pub result: CaseResult,
    pub steps: Vec<ShownStep>,
    pub mark: Option<Mark>,
    /// The one that is in force now.
    pub quarantine: Option<Quarantine>,
    /// Where the case is now, unless it has been deleted.
    pub present_file: Option<ProjectPath>,
}

pub struct RunReport {
    pub run: RunSummary,
    /// A page of the `matching` cases, from `offset`.
    pub cases: Vec<RunCase>,
    pub matching: usize,
    pub offset: usize,
    /// The parts of the run that have cases, with their numbers.
    pub parts: Vec<(Only, usize)>,
    /// The positions of the cases that are under way.
    pub running: Vec<i32>,
    pub shown: Option<CaseReport>,
    /// Pass it to [`App::wait_for_news`].
    pub tick: u64,
}

impl RunSummary {
    pub(in crate::app) fn of(run: Run) -> Self {
        let count = |verdict: Outcome| Some((verdict, run.counts.get(verdict.as_str())?.as_u64()? as usize));
        Self {
            counts: Outcome::WORST_FIRST.into_iter().filter_map(count).collect(),
            quarantined: run.counts["quarantined"].as_u64().unwrap_or(0) as usize,
            duration_ms: run
                .started_at
                .zip(run.finished_at)
                .map(|(started, finished)| (finished - started).num_milliseconds()),
            model: run.model,
            usage: run.model_usage.and_then(|usage| serde_json::from_value(usage).ok()),
            id: run.id,
            captures: run.inspected.captures,
            findings: run.inspected.findings,
            title: run.title,
            environment: run.environment,
            status: run.status,
            user: run.user,
            assignee: run.assignee,
            plan: run.plan,
            kind: run.kind,
            total: run.total as usize,
            created_at: run.created_at,
        }
    }

    /// The worst case's verdict, once the run is done. A run that was cut short has not passed, and failures in
    /// quarantine are a warning.
    pub fn verdict(&self) -> Option<Outcome> {
        let has_skipped = self.counts.iter().any(|(verdict, _)| *verdict == Outcome::Skipped);
        let verdict = match self.counts.first().map_or(Outcome::Inconclusive, |(worst, _)| *worst) {
            worst if worst.is_pass() && has_skipped => Outcome::Inconclusive,
            Outcome::Passed if self.quarantined > 0 => Outcome::Warning,
            worst => worst,
        };
        (self.status == Status::Done).then_some(verdict)
    }

    /// How many failed, were blocked or are inconclusive, in quarantine or not.
    pub fn failures(&self) -> usize {
        let counted = self.counts.iter().filter(|(verdict, _)| super::signature::needs_a_look(*verdict));
        counted.map(|(_, count)| count).sum::<usize>() + self.quarantined
    }

    /// True for a manual run that is still open.
    pub fn is_being_walked(&self) -> bool {
        self.kind == RunKind::Manual && self.status != Status::Done
    }

    pub fn starter(&self) -> &str {
        self.user.as_deref().unwrap_or("Schedule")
    }

    pub fn ended(&self) -> usize {
        self.counts.iter().map(|(_, count)| count).sum::<usize>() + self.quarantined
    }
}

pub(super) fn stored_run(conn: &mut Conn, id: i64) -> Result<Run> {
    runs::by_id(conn, id)?.ok_or_else(|| AppError::NotFound(format!("There is no run {id}.")))
}

impl App {
    pub fn run(&self, id: i64) -> Result<RunSummary> {
        stored_run(&mut *self.db.conn()?, id).map(RunSummary::of)
    }

    /// Newest first.
    pub fn runs(&self, filter: &RunFilter, limit: i64) -> Result<Vec<RunSummary>> {
        Ok(runs::matching(&mut *self.db.conn()?, filter, limit)?.into_iter().map(RunSummary::of).collect())
    }

    /// A page of a run's cases, and the steps of one: the case at `position`, or else the most telling.
    /// Without an offset, the page is the one that has that case.
    pub fn run_report(
        &self,
        id: i64,
        filter: &CaseFilter,
        position: Option<i32>,
        offset: Option<usize>,
        limit: usize,
    ) -> Result<RunReport> {
        // Read before the database, so that a case which ends meanwhile is in one or the other.
        let (tick, mut live) = (self.run_tick(), self.live_runs.cases(id));
        let conn = &mut *self.db.conn()?;
        let run = RunSummary::of(stored_run(conn, id)?);
        let running: Vec<i32> = live.keys().map(|position| *position as i32).collect();
        let is_whole = *filter == CaseFilter::default();
        let position = match position {
            None if is_whole && offset.is_none() => most_telling(conn, &run)?.or(running.iter().min().copied()),
            given => given,
        };
        let offset = offset.unwrap_or(position.filter(|_| is_whole).map_or(0, |at| at.max(0) as usize / limit * limit));
        let cases = run_cases::page(conn, id, filter, offset as i64, limit as i64)?;
        let matching = if is_whole { run.total } else { run_cases::count(conn, id, filter)? };
        let shown = position.filter(|at| (0..run.total as i32).contains(at)).or(cases.first().map(|it| it.position));
        let shown = shown.map(|at| case_report(conn, &run, at, live.remove(&(at as usize)))).transpose()?;
        Ok(RunReport { parts: parts(conn, &run)?, run, cases, matching, offset, running, shown, tick })
    }

    /// The run, and the results of the cases that have ended.
    pub fn run_results(&self, id: i64) -> Result<(RunSummary, Vec<CaseResult>)> {
        let run = self.run(id)?;
        let all: Vec<i32> = (0..run.total as i32).collect();
        let cases = run_cases::with_results(&mut *self.db.conn()?, id, &all)?;
        let ended = cases.into_iter().filter(|(case, _)| case.verdict.is_some());
        Ok((run, ended.map(|(case, json)| result_of(&case, json.as_deref())).collect::<Result<_>>()?))
    }

    /// One case of a run, with its steps as far as they are known.
    pub fn run_case(&self, id: i64, position: i32) -> Result<CaseReport> {
        let (live, run) = (self.live_runs.cases(id).remove(&(position as usize)), self.run(id)?);
        case_report(&mut *self.db.conn()?, &run, position, live)
    }

    /// Grows whenever any run has news.
    pub fn run_tick(&self) -> u64 {
        *self.live_runs.news().borrow()
    }

    /// Returns once any run has news since `tick`, or after a while.
    pub async fn wait_for_news(&self, tick: u64) {
        let mut news = self.live_runs.news();
        let waiting = tokio::time::timeout(LONGEST_WAIT, news.wait_for(|now| *now != tick));
        self.stopping.run_until_cancelled(waiting).await;
    }
}

/// Where a manual run goes on; otherwise the first new failure, or else the first case with the worst verdict.
fn most_telling(conn: &mut Conn, run: &RunSummary) -> Result<Option<i32>> {
    let worst = run.counts.first().map(|(worst, _)| *worst).filter(|worst| !worst.is_pass());
    let filters = match worst {
        _ if run.is_being_walked() => vec![CaseFilter::only(Only::Open)],
        Some(_) => vec![CaseFilter::only(Only::New), CaseFilter { verdict: worst, ..CaseFilter::default() }],
        None => Vec::new(),
    };
    for filter in filters {
        if let Some(case) = run_cases::page(conn, run.id, &filter, 0, 1)?.first() {
            return Ok(Some(case.position));
        }
    }
    Ok(None)
}

fn parts(conn: &mut Conn, run: &RunSummary) -> Result<Vec<(Only, usize)>> {
    let mut count = |only, may_have: bool| match may_have {
        true => run_cases::count(conn, run.id, &CaseFilter::only(only)),
        false => Ok(0),
    };
    let known = count(Only::Known, run.failures() > 0)?;
    let parts = [
        (Only::New, run.failures().saturating_sub(known + run.quarantined)),
        (Only::Known, known),
        (Only::Quarantined, run.quarantined),
        (Only::Unmatched, count(Only::Unmatched, run.kind == RunKind::Uploaded)?),
        (Only::Open, if run.is_being_walked() { run.total - run.ended() } else { 0 }),
    ];
    Ok(parts.into_iter().filter(|(_, count)| *count > 0).collect())
}

fn case_report(conn: &mut Conn, run: &RunSummary, position: i32, live: Option<Vec<ShownStep>>) -> Result<CaseReport> {
    let (case, mut result) = case_with_result(conn, run.id, position)?;
    let shown = |result: StepResult| ShownStep {
        has_ended: run.kind != RunKind::Manual || result.judge == Judge::Person,
        result,
    };
    let stored = std::mem::take(&mut result.steps).into_iter().map(shown).collect();
    let row = case.case_id.map(|id| cases::by_id(conn, id)).transpose()?.flatten();
    Ok(CaseReport {
        steps: live.filter(|_| case.verdict.is_none()).unwrap_or(stored),
        mark: case.mark_id.map(|id| triage::marks(conn, &[id])).transpose()?.and_then(|mut it| Some(it.pop()?.1)),
        quarantine: case
            .case_id
            .map(|id| triage::quarantined(conn, Some((id, &case.member))))
            .transpose()?
            .and_then(|mut it| it.pop()),
        present_file: row
            .filter(|row| !row.missing)
            .and_then(|row| crate::db::case_path(&row.file, &case.member).parse().ok()),
        case,
        result,
    })
}
