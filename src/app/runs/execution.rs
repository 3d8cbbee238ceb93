//! Takes a run from the queue, hands it to the engine, and stores what the engine tells.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::early_stop::EarlyStop;
use super::recording::{record, stored};
use crate::app::{App, AppError, Result, builds, findings};
use crate::db::run_cases::{self, CaseFilter, Only};
use crate::db::runs::{self, Run};
use crate::project::ProjectPath;
use crate::run::{self, CaseResult, Outcome, Plan, PlanOptions, PlannedStep, RunEvent};

const STOPPED: &str = "The server stopped before this case had run.";

impl App {
    /// False when no run of at most `most_cases` is waiting.
    pub(in crate::app) fn do_next_run(&self, most_cases: i32, runtime: &Handle) -> Result<bool> {
        let cancel = self.stopping.child_token();
        let claims = self.live_runs.claims.lock();
        let Some(run) = self.db.transaction(|conn| Ok::<_, AppError>(runs::claim(conn, most_cases)?))? else {
            return Ok(false);
        };
        self.live_runs.begin(run.id, cancel.clone());
        drop(claims);

        let why_unrun =
            self.execute(&run, &cancel, runtime).err().map_or(STOPPED.to_owned(), |error| format!("{error:#}"));
        cancel.cancel();
        let closed = self.persist(|| self.close_run(run.id, Outcome::Blocked, &why_unrun));
        self.live_runs.end(run.id);
        closed.map(|()| true)
    }

    /// A run that a crash cut off is not started again: its cases may have changed the application.
    pub(in crate::app) fn close_interrupted_runs(&self) -> Result<()> {
        let interrupted = runs::running(&mut *self.db.conn()?)?;
        interrupted.into_iter().try_for_each(|id| self.close_run(id, Outcome::Blocked, STOPPED))
    }

    /// Ends a run, giving `verdict` to the cases that have none.
    pub(super) fn close_run(&self, id: i64, verdict: Outcome, message: &str) -> Result<()> {
        self.change_results(|conn| {
            let unrun = |case: run_cases::RunCase| {
                let result = CaseResult::without_steps(&case.test_id, &case.title, &case.file, verdict, message);
                stored(case.position, &result, true)
            };
            let open = run_cases::all(conn, id, &CaseFilter::only(Only::Open))?;
            record(conn, id, &open.into_iter().map(unrun).collect::<Result<Vec<_>>>()?)?;
            findings::settle(conn, id)?;
            self.end_run(conn, id)
        })?;
        self.live_runs.changed();
        Ok(())
    }

    fn execute(&self, run: &Run, cancel: &CancellationToken, runtime: &Handle) -> Result<()> {
        run.user.iter().try_for_each(|user| self.accounts.require_of(user, crate::app::Role::Editor))?;
        let plan = self.pin(run)?;
        let planned: Vec<Vec<PlannedStep>> = plan.cases.iter().map(|case| case.steps.clone()).collect();
        let (model, is_frozen) = (self.model(run.model.as_deref())?, run.model.as_deref() == Some(crate::app::FROZEN));
        let settings = run::Settings { model: model.clone(), is_frozen, ..self.run_settings(run.id, &plan)? };
        let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
        let engine = runtime.spawn(run::execute(plan, settings, sender, cancel.clone()));
        let mut early_stop = EarlyStop::new(&planned, cancel);
        while let Some(event) = events.blocking_recv() {
            match event {
                RunEvent::CaseStarted { case } => {
                    early_stop.case_started(case);
                    self.live_runs.case_started(run.id, case, &planned[case]);
                }
                RunEvent::StepEnded { case, step, result } => self.live_runs.step_ended(run.id, case, step, result),
                RunEvent::CaseEnded { case, mut result } => {
                    early_stop.case_ended(case, &mut result);
                    self.persist(|| self.record_case(run.id, case, &result))?;
                    self.live_runs.case_ended(run.id, case);
                }
            }
        }
        runtime.block_on(engine).map_err(anyhow::Error::from)?;
        if let Some(usage) = model.map(|model| model.used()).filter(|usage| !usage.is_empty()) {
            runs::note_usage(&mut *self.db.conn()?, run.id, serde_json::to_value(usage)?)?;
        }
        Ok(())
    }

    /// Takes the cases as they are now, and links each to that version.
    fn pin(&self, run: &Run) -> Result<Plan> {
        let files = run_cases::present_files(&mut *self.db.conn()?, run.id)?;
        let files = files.iter().map(|file| file.parse()).collect::<Result<Vec<ProjectPath>, _>>()?;
        self.absorb(&files)?;
        let plan = self.plan_of(&files, run.environment.as_deref())?;
        self.db.transaction(|conn| self.list_plan(conn, run.id, &plan))?;
        Ok(plan)
    }

    pub(in crate::app) fn plan_of(&self, files: &[ProjectPath], environment: Option<&str>) -> Result<Plan> {
        let options = PlanOptions { env: environment.map(str::to_owned), ..PlanOptions::default() };
        Plan::prepare(&self.project, files, &options).map_err(|error| AppError::Conflict(error.to_string()))
    }

    fn record_case(&self, id: i64, position: usize, result: &CaseResult) -> Result<()> {
        let ended = [stored(position as i32, result, true)?];
        self.change_results(|conn| {
            findings::note_sightings(conn, id, position as i32, result)?;
            builds::note_captures(conn, id, position as i32, result)?;
            record(conn, id, &ended)
        })
    }

    /// Results are not thrown away because the database is away, however long. Any other fault gets a few tries.
    fn persist(&self, store: impl Fn() -> Result<()>) -> Result<()> {
        let mut tries_left = 5;
        loop {
            match store() {
                Err(AppError::Unavailable(_)) if !self.stopping.is_cancelled() => {}
                Err(_) if !self.stopping.is_cancelled() && tries_left > 0 => tries_left -= 1,
                ended => return ended,
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }
}
