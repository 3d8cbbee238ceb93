//! The one way by which results reach the database, and come back from it.

use super::signature::signature;
use crate::app::{App, AppError, Result, RunCase};
use crate::db::results::{self, Stored};
use crate::db::run_cases::{self, Listed};
use crate::db::{Conn, runs};
use crate::project::{Entry, ProjectPath, Revision};
use crate::run::{CaseResult, Outcome, Plan};

/// A result that has no verdict yet, unless `has_ended`.
pub(super) fn stored(position: i32, result: &CaseResult, has_ended: bool) -> Result<Stored> {
    Ok(Stored {
        position,
        verdict: has_ended.then_some(result.verdict),
        duration_ms: result.duration_ms as i64,
        message: result.message.clone(),
        result: serde_json::to_string(result)?,
        signature: signature(result).filter(|_| has_ended),
    })
}

/// Stores results that are final.
pub(super) fn record(conn: &mut Conn, run: i64, ended: &[Stored]) -> Result<()> {
    results::store(conn, run, ended)?;
    Ok(results::roll_up(conn, run, &ended.iter().map(|it| it.position).collect::<Vec<_>>(), false)?)
}

/// A case's stored result. Before it has one, it is `skipped` and has no steps.
pub(super) fn result_of(case: &RunCase, json: Option<&str>) -> Result<CaseResult> {
    match json {
        Some(json) => Ok(serde_json::from_str(json)?),
        None => Ok(CaseResult::without_steps(&case.test_id, &case.title, &case.file, Outcome::Skipped, "")),
    }
}

/// A case without a section is counted under its folder.
pub(in crate::app) fn section_of(entry: &Entry) -> &str {
    entry.section.as_deref().unwrap_or_else(|| entry.path.as_str().rsplit_once('/').map_or("", |(folder, _)| folder))
}

impl App {
    /// A transaction that changes results or marks. Pages hear of it once it has committed.
    pub(super) fn change_results<T>(&self, work: impl FnOnce(&mut Conn) -> Result<T>) -> Result<T> {
        let done = self.db.transaction(|conn| {
            results::lock(conn)?;
            work(conn)
        })?;
        self.lists_changed();
        Ok(done)
    }

    /// A case as the index knows it now.
    pub(super) fn listed(&self, file: &ProjectPath, revision: Option<Revision>) -> Listed {
        let entry = self.index.get(file);
        let entry = entry.as_deref();
        Listed {
            file: file.file().to_string(),
            member: file.member().unwrap_or_default().to_owned(),
            test_id: entry.map_or(file.stem(), |entry| &entry.id).to_owned(),
            title: entry.map_or(file.stem(), |entry| &entry.title).to_owned(),
            project: entry.and_then(|entry| entry.project.as_deref()).unwrap_or_default().to_owned(),
            section: entry.map(section_of).unwrap_or_default().to_owned(),
            revision: revision.map(|revision| revision.as_bytes().to_vec()),
        }
    }

    /// Makes a plan's cases those of the run, and links each to the version that was read.
    pub(super) fn list_plan(&self, conn: &mut Conn, run: i64, plan: &Plan) -> Result<()> {
        let listed: Vec<Listed> = (plan.cases.iter())
            .map(|case| Listed {
                test_id: case.id.clone(),
                title: case.title.clone(),
                ..self.listed(&case.path, case.revision)
            })
            .collect();
        run_cases::list(conn, run, &listed)?;
        Ok(runs::describe(conn, run, plan.environment.as_deref(), listed.len() as i32)?)
    }

    /// Ends a run whose cases all have verdicts.
    pub(super) fn end_run(&self, conn: &mut Conn, id: i64) -> Result<()> {
        runs::finish(conn, id)?;
        Ok(())
    }
}

pub(super) fn case_with_result(conn: &mut Conn, run: i64, position: i32) -> Result<(RunCase, CaseResult)> {
    let missing = || AppError::NotFound(format!("Run {run} has no case at position {position}."));
    let (case, json) = run_cases::with_results(conn, run, &[position])?.pop().ok_or_else(missing)?;
    let result = result_of(&case, json.as_deref())?;
    Ok((case, result))
}
