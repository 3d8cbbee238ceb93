//! Each case's part in a run.

use chrono::{DateTime, Utc};
use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Bytea, Nullable, Text};

use super::schema::{cases, run_cases, runs, users};
use super::{Conn, storable};
use crate::run::Outcome;

#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = run_cases)]
pub struct RunCase {
    pub position: i32,
    pub case_id: Option<i64>,
    pub version: Option<i32>,
    pub file: String,
    pub test_id: String,
    pub title: String,
    /// `None` until the case has ended.
    pub verdict: Option<String>,
    pub duration_ms: i64,
    pub message: String,
}

impl RunCase {
    pub fn outcome(&self) -> Option<Outcome> {
        self.verdict.as_ref()?.parse().ok()
    }
}

impl Execution {
    pub fn outcome(&self) -> Option<Outcome> {
        self.verdict.as_ref()?.parse().ok()
    }
}

/// One of a case's past runs.
#[derive(Debug, Queryable)]
pub struct Execution {
    pub run_id: i64,
    pub position: i32,
    pub verdict: Option<String>,
    pub duration_ms: i64,
    pub version: Option<i32>,
    pub at: DateTime<Utc>,
    pub environment: Option<String>,
    pub user: Option<String>,
}

/// What is known of a case before it runs.
pub struct Listed<'a> {
    pub file: &'a str,
    pub test_id: &'a str,
    pub title: &'a str,
    /// Known once the run has taken the file.
    pub revision: Option<&'a [u8]>,
}

/// Lists a run's cases in order, or brings the list up to date, linking each to the version with its revision.
pub fn list(conn: &mut Conn, run_id: i64, listed: &[Listed<'_>]) -> QueryResult<()> {
    diesel::sql_query(include_str!("list_run_cases.sql"))
        .bind::<BigInt, _>(run_id)
        .bind::<Array<Text>, _>(listed.iter().map(|case| case.file).collect::<Vec<_>>())
        .bind::<Array<Text>, _>(listed.iter().map(|case| storable(case.test_id)).collect::<Vec<_>>())
        .bind::<Array<Text>, _>(listed.iter().map(|case| storable(case.title)).collect::<Vec<_>>())
        .bind::<Array<Nullable<Bytea>>, _>(listed.iter().map(|case| case.revision).collect::<Vec<_>>())
        .execute(conn)?;
    Ok(())
}

pub struct Ending<'a> {
    pub verdict: &'a str,
    pub duration_ms: i64,
    pub message: &'a str,
    pub steps: &'a str,
}

/// Ends the case at `position`, or with `None` all that are still open. Gives how many it ended.
pub fn end(conn: &mut Conn, run_id: i64, position: Option<i32>, ending: &Ending<'_>) -> QueryResult<usize> {
    let positions = position.map_or((0, i32::MAX), |position| (position, position));
    let open = run_cases::table.filter(run_cases::run_id.eq(run_id)).filter(run_cases::verdict.is_null());
    diesel::update(open.filter(run_cases::position.between(positions.0, positions.1)))
        .set((
            run_cases::verdict.eq(ending.verdict),
            run_cases::duration_ms.eq(ending.duration_ms),
            run_cases::message.eq(storable(ending.message)),
            run_cases::steps.eq(ending.steps),
        ))
        .execute(conn)
}

/// Where the cases of a run are now, in the run's order: a rename since is followed.
pub fn present_files(conn: &mut Conn, run_id: i64) -> QueryResult<Vec<String>> {
    let rows = run_cases::table.left_join(cases::table).filter(run_cases::run_id.eq(run_id)).order(run_cases::position);
    let files: Vec<(String, Option<String>)> = rows.select((run_cases::file, cases::file.nullable())).load(conn)?;
    Ok(files.into_iter().map(|(then, now)| now.unwrap_or(then)).collect())
}

pub fn page(conn: &mut Conn, run_id: i64, verdict: Option<&str>, offset: i64, limit: i64) -> QueryResult<Vec<RunCase>> {
    let mut query = run_cases::table.filter(run_cases::run_id.eq(run_id)).into_boxed();
    if let Some(verdict) = verdict {
        query = query.filter(run_cases::verdict.eq(verdict));
    }
    query.order(run_cases::position).select(RunCase::as_select()).offset(offset).limit(limit).load(conn)
}

/// The cases in a range of positions, each with its steps as JSON.
pub fn with_steps(conn: &mut Conn, run_id: i64, first: i32, last: i32) -> QueryResult<Vec<(RunCase, String)>> {
    let range = run_cases::table.filter(run_cases::run_id.eq(run_id)).filter(run_cases::position.between(first, last));
    range.order(run_cases::position).select((RunCase::as_select(), run_cases::steps)).load(conn)
}

/// A case's latest runs, newest first; `user_id` narrows them to one person's.
pub fn of_case(conn: &mut Conn, case_id: i64, user_id: Option<i32>, limit: i64) -> QueryResult<Vec<Execution>> {
    let joined = run_cases::table.inner_join(runs::table.left_join(users::table));
    let mut query = joined.filter(run_cases::case_id.eq(case_id)).into_boxed();
    if let Some(user_id) = user_id {
        query = query.filter(runs::user_id.eq(user_id));
    }
    query
        .order(run_cases::run_id.desc())
        .select((
            run_cases::run_id,
            run_cases::position,
            run_cases::verdict,
            run_cases::duration_ms,
            run_cases::version,
            runs::created_at,
            runs::environment,
            users::name.nullable(),
        ))
        .limit(limit)
        .load(conn)
}

#[derive(Debug, QueryableByName)]
pub struct LastVerdict {
    #[diesel(sql_type = Text)]
    pub file: String,
    #[diesel(sql_type = Text)]
    pub verdict: String,
}

pub fn last_verdicts(conn: &mut Conn, files: &[&str]) -> QueryResult<Vec<LastVerdict>> {
    diesel::sql_query(
        "SELECT cases.file, last.verdict FROM cases, LATERAL (
             SELECT verdict FROM run_cases WHERE case_id = cases.id AND verdict IS NOT NULL ORDER BY run_id DESC LIMIT 1
         ) last WHERE cases.file = ANY($1) AND trashed_at IS NULL",
    )
    .bind::<Array<Text>, _>(files)
    .load(conn)
}
