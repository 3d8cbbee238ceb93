//! Reading runs, finished or not.

use std::fs::File;
use std::time::Duration;

use chrono::{DateTime, Utc};

use crate::app::{App, AppError, Result, RunCase, RunKind, Status};
use crate::db::runs::{self, Run};
use crate::db::{cases, run_cases};
use crate::project::ProjectPath;
use crate::run::{CaseResult, Outcome, StepResult};

/// Under the time that proxies give a silent request.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const WORST_FIRST: [Outcome; 6] =
    [Outcome::Failed, Outcome::Blocked, Outcome::Inconclusive, Outcome::Warning, Outcome::Passed, Outcome::Skipped];

pub struct RunSummary {
    pub id: i64,
    pub title: String,
    pub environment: Option<String>,
    pub status: Status,
    /// `None` when a schedule started it.
    pub user: Option<String>,
    pub plan: Option<String>,
    pub kind: RunKind,
    pub total: usize,
    /// The verdicts that occur, worst first, with their numbers.
    pub counts: Vec<(Outcome, usize)>,
    pub created_at: DateTime<Utc>,
    pub duration_ms: Option<i64>,
}

#[derive(Clone)]
pub struct ShownStep {
    pub result: StepResult,
    pub has_ended: bool,
}

pub struct CaseReport {
    pub case: RunCase,
    pub steps: Vec<ShownStep>,
    /// Where the case is now, unless it has been deleted.
    pub present_file: Option<ProjectPath>,
}

pub struct RunReport {
    pub run: RunSummary,
    pub cases: Vec<RunCase>,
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
            counts: WORST_FIRST.into_iter().filter_map(count).collect(),
            duration_ms: run
                .started_at
                .zip(run.finished_at)
                .map(|(started, finished)| (finished - started).num_milliseconds()),
            id: run.id,
            title: run.title,
            environment: run.environment,
            status: run.status,
            user: run.user,
            plan: run.plan,
            kind: run.kind,
            total: run.total as usize,
            created_at: run.created_at,
        }
    }

    /// The worst case's verdict, once the run is done. A run that was cut short has not passed.
    pub fn verdict(&self) -> Option<Outcome> {
        let worst = self.counts.first().map(|(verdict, _)| *verdict).filter(|_| self.status == Status::Done)?;
        let has_skipped = self.counts.iter().any(|(verdict, _)| *verdict == Outcome::Skipped);
        Some(if worst.is_pass() && has_skipped { Outcome::Inconclusive } else { worst })
    }

    pub fn starter(&self) -> &str {
        self.user.as_deref().unwrap_or("Schedule")
    }

    pub fn ended(&self) -> usize {
        self.counts.iter().map(|(_, count)| count).sum()
    }
}

impl App {
    pub fn run(&self, id: i64) -> Result<RunSummary> {
        runs::by_id(&mut *self.db.conn()?, id)?
            .map(RunSummary::of)
            .ok_or_else(|| AppError::NotFound(format!("There is no run {id}.")))
    }

    /// Newest first, from those older than the run `before`.
    pub fn runs(&self, before: Option<i64>, limit: i64) -> Result<Vec<RunSummary>> {
        Ok(runs::recent(&mut *self.db.conn()?, before, limit)?.into_iter().map(RunSummary::of).collect())
    }

    /// A page of a run's cases, and the steps of one: the case at `position`, or else the most telling.
    pub fn run_report(
        &self,
        id: i64,
        verdict: Option<Outcome>,
        position: Option<i32>,
        offset: i64,
        limit: i64,
    ) -> Result<RunReport> {
        // Read before the database, so that a case which ends meanwhile is in one or the other.
        let (tick, mut live) = (self.run_tick(), self.live_runs.cases(id));
        let run = self.run(id)?;
        let conn = &mut *self.db.conn()?;
        let cases = run_cases::page(conn, id, verdict.map(Outcome::as_str), offset, limit)?;
        let running: Vec<i32> = live.keys().map(|position| *position as i32).collect();
        let worst = run
            .counts
            .first()
            .map(|(worst, _)| *worst)
            .filter(|worst| !worst.is_pass() && verdict.is_none() && offset == 0);
        let position = match (position, worst) {
            (Some(position), _) => Some(position),
            (None, Some(worst)) => {
                run_cases::page(conn, id, Some(worst.as_str()), 0, 1)?.first().map(|case| case.position)
            }
            (None, None) => running.iter().min().copied().or(cases.first().map(|case| case.position)),
        };
        let mut shown = None;
        if let Some(position) = position
            && let Some((case, steps)) = run_cases::with_steps(conn, id, position, position)?.pop()
        {
            let steps = match case.verdict {
                Some(_) => serde_json::from_str::<Vec<StepResult>>(&steps)?
                    .into_iter()
                    .map(|result| ShownStep { result, has_ended: true })
                    .collect(),
                None => live.remove(&(position as usize)).unwrap_or_default(),
            };
            let row = case.case_id.map(|id| cases::by_id(conn, id)).transpose()?.flatten();
            shown = Some(CaseReport {
                case,
                steps,
                present_file: row.filter(|row| !row.missing).and_then(|row| row.file.parse().ok()),
            });
        }
        Ok(RunReport { run, cases, running, shown, tick })
    }

    /// The run, and the results of the cases that have ended.
    pub fn run_results(&self, id: i64) -> Result<(RunSummary, Vec<CaseResult>)> {
        let run = self.run(id)?;
        let mut results = Vec::new();
        for (case, steps) in run_cases::with_steps(&mut *self.db.conn()?, id, 0, i32::MAX)? {
            let Some(verdict) = case.outcome() else { continue };
            let (duration_ms, steps) = (case.duration_ms as u64, serde_json::from_str(&steps)?);
            let ended = CaseResult::without_steps(&case.test_id, &case.title, &case.file, verdict, &case.message);
            results.push(CaseResult { duration_ms, steps, ..ended });
        }
        Ok((run, results))
    }

    pub fn picture(&self, run: i64, name: &str) -> Result<File> {
        let is_plain_name =
            !name.starts_with('.') && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let file = is_plain_name.then(|| File::open(self.data.evidence(run).join(name)).ok()).flatten();
        file.ok_or_else(|| AppError::NotFound("There is no such picture.".to_owned()))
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
