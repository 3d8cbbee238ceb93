//! Runs that a person walks, and steps that a person settles.

use super::recording::{case_with_result, result_of, stored};
use super::reports::stored_run;
use super::triage::{assignee, note};
use crate::app::{App, AppError, Result, Role, RunKind, Status, User};
use crate::db::run_cases::{self, CaseFilter, Only};
use crate::db::{Conn, results, runs};
use crate::run::{CaseResult, Judge, Outcome, Phase, Plan, StepResult};

const NO_STEPS: &str = "The case has no steps, so there is nothing to check.";

/// One step of one case in a run. Both count from 0.
#[derive(Clone, Copy, serde::Deserialize)]
pub struct StepPlace {
    #[serde(rename = "id")]
    pub run: i64,
    pub position: i32,
    pub step: usize,
}

/// What a person says of a step. `None` keeps what the step has.
#[derive(Default)]
pub struct Judgement<'a> {
    /// `Some(None)` takes the mark back.
    pub outcome: Option<Option<Outcome>>,
    pub note: Option<&'a str>,
    pub picture: Option<&'a [u8]>,
}

/// Whether a person may settle this step of a run that is not manual.
pub fn can_be_settled(step: &StepResult) -> bool {
    step.outcome == Outcome::Inconclusive || step.judge == Judge::Person
}

impl App {
    /// Stores each case's steps as they are now, so that later edits do not reach the run.
    pub(super) fn pin_for_a_person(&self, conn: &mut Conn, run: i64, plan: &Plan) -> Result<()> {
        self.list_plan(conn, run, plan)?;
        let mut pinned = Vec::with_capacity(plan.cases.len());
        for (case, position) in plan.cases.iter().zip(0..) {
            let mut result = case.by_hand();
            let is_empty = !result.steps.iter().any(|step| step.phase == Phase::Step);
            if is_empty {
                let problem = case.problems.first().map(|problem| problem.in_file(&case.file));
                (result.verdict, result.message) = (Outcome::Blocked, problem.unwrap_or(NO_STEPS.to_owned()));
                result.steps.clear();
            }
            pinned.push(stored(position, &result, is_empty)?);
        }
        Ok(results::store(conn, run, &pinned)?)
    }

    /// Marks a step of an open manual run, or settles one that a run left inconclusive.
    /// Gives the case's verdict, if it has one now.
    pub fn judge_step(&self, user: &User, place: StepPlace, judgement: &Judgement<'_>) -> Result<Option<Outcome>> {
        user.require(Role::Editor)?;
        let (StepPlace { run: id, position, .. }, note) = (place, judgement.note.map(note).transpose()?);
        let verdict = self.change_results(|conn| {
            let run = stored_run(conn, id)?;
            let is_walked = run.kind == RunKind::Manual;
            let (_, mut result) = case_with_result(conn, id, position)?;
            let follows_steps = result.verdict == worst(&result.steps);
            let missing = || AppError::NotFound("The case has no such step, or has not ended yet.".to_owned());
            let step = result.steps.get_mut(place.step).ok_or_else(missing)?;
            match is_walked {
                true => check_mark(run.status, judgement)?,
                false => check_settlement(step, judgement)?,
            }
            if !is_walked && step.judge != Judge::Person {
                // Why nothing could judge it stays in sight.
                let reason = std::mem::take(&mut step.message);
                step.expected.get_or_insert(reason);
            }
            if let Some(outcome) = judgement.outcome {
                step.outcome = outcome.unwrap_or(Outcome::Skipped);
                step.judge = if outcome.is_some() { Judge::Person } else { Judge::Measured };
                step.person = outcome.map(|_| user.name.clone());
            }
            if let Some(note) = note {
                step.message = note;
            }
            if let Some(picture) = judgement.picture {
                step.picture = Some(self.keep_picture(id, picture)?);
            }
            if is_walked {
                let has_ended = conclude_walk(&mut result);
                results::store(conn, id, &[stored(position, &result, has_ended)?])?;
                return Ok(has_ended.then_some(result.verdict));
            }
            // A case that was stopped for a reason of its own stays stopped.
            if follows_steps {
                result.verdict = worst(&result.steps);
                result.message = reason(&result.steps, result.verdict);
            }
            results::take_back(conn, id, position)?;
            results::store(conn, id, &[stored(position, &result, true)?])?;
            results::roll_up(conn, id, &[position], true)?;
            self.audit(conn, Some(user), "step settled", &format!("run {id}, {}: {}", result.id, result.verdict))?;
            Ok(Some(result.verdict))
        })?;
        self.live_runs.changed();
        Ok(verdict)
    }

    /// An empty name takes the run from whoever has it.
    pub fn assign_run(&self, user: &User, id: i64, name: Option<&str>) -> Result<()> {
        user.require(Role::Editor)?;
        self.db.transaction(|conn| {
            open_manual_run(conn, id)?;
            let person = assignee(conn, name)?;
            runs::assign(conn, id, person.as_ref().map(|person| person.id))?;
            let name = person.as_ref().map_or("nobody", |person| &person.name);
            self.audit(conn, Some(user), "run assigned", &format!("run {id} to {name}"))
        })
    }

    /// Ends a manual run. Cases that were begun are inconclusive, and the others skipped.
    pub fn finish_run(&self, user: &User, id: i64) -> Result<()> {
        user.require(Role::Editor)?;
        self.change_results(|conn| {
            let total = open_manual_run(conn, id)?.total;
            let open = run_cases::positions(conn, id, &CaseFilter::only(Only::Open))?;
            let mut ended = Vec::with_capacity(open.len());
            for (case, json) in run_cases::with_results(conn, id, &open)? {
                let mut result = result_of(&case, json.as_deref())?;
                (result.verdict, result.message) = match worst(&result.steps) {
                    Outcome::Skipped => (Outcome::Skipped, "The run ended before anyone walked this case.".to_owned()),
                    _ => (Outcome::Inconclusive, "The run ended with steps that nobody had marked.".to_owned()),
                };
                ended.push(stored(case.position, &result, true)?);
            }
            results::store(conn, id, &ended)?;
            // Only now, since until the end any mark could be taken back.
            results::roll_up(conn, id, &(0..total).collect::<Vec<_>>(), true)?;
            self.audit(conn, Some(user), "run finished", &format!("run {id}"))?;
            self.end_run(conn, id)
        })?;
        self.live_runs.changed();
        Ok(())
    }

    /// The first case after `position` that has no verdict, going round at the end.
    pub fn next_open_case(&self, run: i64, position: i32) -> Result<Option<i32>> {
        let open = run_cases::positions(&mut *self.db.conn()?, run, &CaseFilter::only(Only::Open))?;
        Ok(open.iter().find(|open| **open > position).or(open.first()).copied())
    }
}

fn open_manual_run(conn: &mut Conn, id: i64) -> Result<runs::Run> {
    let run = stored_run(conn, id)?;
    if run.kind != RunKind::Manual || run.status == Status::Done {
        return Err(AppError::Conflict(format!("Run {id} is not a manual run that is still open.")));
    }
    Ok(run)
}

fn check_mark(status: Status, judgement: &Judgement<'_>) -> Result<()> {
    if status == Status::Done {
        return Err(AppError::Conflict("The run has been finished, so its marks stay as they are.".to_owned()));
    }
    if matches!(judgement.outcome.flatten(), Some(Outcome::Warning | Outcome::Inconclusive)) {
        return Err(AppError::BadInput("Mark the step as passed, failed, blocked or skipped.".to_owned()));
    }
    Ok(())
}

fn check_settlement(step: &StepResult, judgement: &Judgement<'_>) -> Result<()> {
    if !can_be_settled(step) {
        return Err(AppError::Conflict("Only a step that was left inconclusive can be settled.".to_owned()));
    }
    match judgement.outcome {
        Some(Some(Outcome::Passed | Outcome::Failed)) => Ok(()),
        None if step.judge == Judge::Person => Ok(()),
        _ => Err(AppError::BadInput("Settle the step as passed or failed.".to_owned())),
    }
}

fn worst(steps: &[StepResult]) -> Outcome {
    steps.iter().map(|step| step.outcome).fold(Outcome::Skipped, Outcome::worst)
}

/// Gives a walked case the verdict that its marks allow. False while they allow none.
fn conclude_walk(result: &mut CaseResult) -> bool {
    let stop = result.steps.iter().find_map(|step| match (step.phase, step.outcome) {
        (phase, _) if phase.is_cleanup() => None,
        (Phase::Precondition, Outcome::Failed) => Some((Outcome::Skipped, step.outcome)),
        (Phase::Emulator | Phase::Before | Phase::Setup, Outcome::Failed) => Some((Outcome::Blocked, step.outcome)),
        (_, Outcome::Failed | Outcome::Blocked) => Some((step.outcome, step.outcome)),
        _ => None,
    });
    let has_failed = result.steps.iter().any(|step| step.phase == Phase::Step && step.outcome == Outcome::Failed);
    let is_skipped = |step: &StepResult| step.outcome == Outcome::Skipped && !step.phase.is_cleanup();
    let is_whole = result.steps.iter().all(|step| step.judge == Judge::Person);
    let (verdict, because) = match (stop, worst(&result.steps)) {
        _ if has_failed => (Outcome::Failed, Outcome::Failed),
        (Some(stop), _) => stop,
        (None, _) if !is_whole => {
            (result.verdict, result.message) = (Outcome::Skipped, String::new());
            return false;
        }
        (None, Outcome::Skipped) => (Outcome::Skipped, Outcome::Skipped),
        _ if result.steps.iter().any(is_skipped) => (Outcome::Inconclusive, Outcome::Skipped),
        (None, Outcome::Passed) => (Outcome::Passed, Outcome::Passed),
        (None, of_cleanup) => (Outcome::Warning, of_cleanup),
    };
    (result.verdict, result.message) = (verdict, reason(&result.steps, because));
    true
}

/// Names the first step that has this outcome.
fn reason(steps: &[StepResult], outcome: Outcome) -> String {
    let step = steps.iter().find(|step| step.outcome == outcome && outcome != Outcome::Passed);
    step.map_or_else(String::new, |step| {
        format!("“{}”: {outcome}. {}", step.summary, step.message).trim_end().to_owned()
    })
}
