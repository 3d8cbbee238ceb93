//! Each case's part in a run.

use chrono::{DateTime, Utc};
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Bytea, Integer, Nullable, Text};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::schema::{cases, run_cases, runs, users};
use super::{Conn, case_path, storable};
use crate::run::Outcome;

#[derive(Debug, Clone, Queryable, Selectable, Serialize, ToSchema)]
#[diesel(table_name = run_cases)]
pub struct RunCase {
    pub position: i32,
    #[serde(skip)]
    pub case_id: Option<i64>,
    #[serde(skip)]
    pub case_key: String,
    pub version: Option<i32>,
    /// Empty for an uploaded test that fits no case.
    pub file: String,
    #[serde(skip)]
    pub member: String,
    #[serde(rename = "id")]
    pub test_id: String,
    pub title: String,
    /// Absent until the case has ended.
    pub verdict: Option<String>,
    pub duration_ms: i64,
    pub message: String,
    /// The same for failures that are the same.
    #[serde(rename = "group")]
    pub signature: Option<String>,
    /// Present when the failure is a known one.
    pub mark_id: Option<i64>,
    /// The reason, if the case did not pass while it was in quarantine.
    pub quarantine: Option<String>,
}

/// A part of a run's cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Only {
    /// Failed, blocked or inconclusive.
    Failures,
    New,
    Known,
    Quarantined,
    Unmatched,
    /// Without a verdict yet.
    Open,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, IntoParams)]
pub struct CaseFilter {
    /// Leaves out what is in quarantine, as the run's counts do.
    #[param(value_type = Option<String>)]
    pub verdict: Option<Outcome>,
    #[param(inline)]
    pub only: Option<Only>,
    /// The signature of a group of failures.
    pub group: Option<String>,
}

impl CaseFilter {
    pub fn only(only: Only) -> Self {
        Self { only: Some(only), ..Self::default() }
    }

    fn query(&self, run_id: i64) -> run_cases::BoxedQuery<'static, Pg> {
        let mut query = run_cases::table.filter(run_cases::run_id.eq(run_id)).into_boxed();
        let (is_failure, is_counted) = (run_cases::signature.is_not_null(), run_cases::quarantine.is_null());
        if let Some(verdict) = self.verdict {
            query = query.filter(run_cases::verdict.eq(verdict.as_str())).filter(is_counted);
        }
        if let Some(group) = &self.group {
            query = query.filter(run_cases::signature.eq(storable(group)));
        }
        match self.only {
            None => query,
            Some(Only::Failures) => query.filter(is_failure),
            Some(Only::New) => query.filter(is_failure.and(is_counted).and(run_cases::mark_id.is_null())),
            Some(Only::Known) => query.filter(is_failure.and(is_counted).and(run_cases::mark_id.is_not_null())),
            Some(Only::Quarantined) => query.filter(is_failure.and(run_cases::quarantine.is_not_null())),
            Some(Only::Unmatched) => query.filter(run_cases::file.eq("")),
            Some(Only::Open) => query.filter(run_cases::verdict.is_null()),
        }
    }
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
#[derive(Debug, Queryable, Serialize, ToSchema)]
pub struct Execution {
    #[serde(rename = "id")]
    pub run_id: i64,
    pub position: i32,
    pub verdict: Option<String>,
    pub duration_ms: i64,
    pub version: Option<i32>,
    pub at: DateTime<Utc>,
    #[serde(rename = "env")]
    pub environment: Option<String>,
    pub user: Option<String>,
}

/// What is known of a case before it runs.
#[derive(Default)]
pub struct Listed {
    pub file: String,
    pub member: String,
    pub test_id: String,
    pub title: String,
    pub project: String,
    pub section: String,
    /// Known once the run has taken the file.
    pub revision: Option<Vec<u8>>,
}

/// Lists a run's cases in order, or brings the list up to date, linking each to the version with its revision.
pub fn list(conn: &mut Conn, run_id: i64, listed: &[Listed]) -> QueryResult<()> {
    let texts = |text: fn(&Listed) -> &str| listed.iter().map(|case| storable(text(case))).collect::<Vec<_>>();
    diesel::sql_query(include_str!("list_run_cases.sql"))
        .bind::<BigInt, _>(run_id)
        .bind::<Array<Text>, _>(texts(|case| &case.file))
        .bind::<Array<Text>, _>(texts(|case| &case.test_id))
        .bind::<Array<Text>, _>(texts(|case| &case.title))
        .bind::<Array<Nullable<Bytea>>, _>(listed.iter().map(|case| case.revision.as_deref()).collect::<Vec<_>>())
        .bind::<Array<Text>, _>(texts(|case| &case.project))
        .bind::<Array<Text>, _>(texts(|case| &case.section))
        .bind::<Array<Text>, _>(texts(|case| &case.member))
        .execute(conn)?;
    Ok(())
}

/// Where the cases of a run are now, in the run's order: a rename since is followed.
pub fn present_files(conn: &mut Conn, run_id: i64) -> QueryResult<Vec<String>> {
    Ok(present_files_and_failures(conn, run_id)?.into_iter().map(|(file, _)| file).collect())
}

/// As [`present_files`], each with whether it failed, was blocked or is inconclusive.
pub fn present_files_and_failures(conn: &mut Conn, run_id: i64) -> QueryResult<Vec<(String, bool)>> {
    let rows = run_cases::table.left_join(cases::table).filter(run_cases::run_id.eq(run_id)).order(run_cases::position);
    let columns = (run_cases::file, cases::file.nullable(), run_cases::member, run_cases::signature.is_not_null());
    let files: Vec<(String, Option<String>, String, bool)> =
        rows.filter(run_cases::file.ne("")).select(columns).load(conn)?;
    Ok(files
        .into_iter()
        .map(|(then, now, member, is_failure)| (case_path(&now.unwrap_or(then), &member), is_failure))
        .collect())
}

pub fn page(conn: &mut Conn, run_id: i64, filter: &CaseFilter, offset: i64, limit: i64) -> QueryResult<Vec<RunCase>> {
    filter.query(run_id).order(run_cases::position).select(RunCase::as_select()).offset(offset).limit(limit).load(conn)
}

pub fn all(conn: &mut Conn, run_id: i64, filter: &CaseFilter) -> QueryResult<Vec<RunCase>> {
    page(conn, run_id, filter, 0, i64::MAX)
}

pub fn positions(conn: &mut Conn, run_id: i64, filter: &CaseFilter) -> QueryResult<Vec<i32>> {
    filter.query(run_id).order(run_cases::position).select(run_cases::position).load(conn)
}

pub fn count(conn: &mut Conn, run_id: i64, filter: &CaseFilter) -> QueryResult<usize> {
    Ok(filter.query(run_id).count().get_result::<i64>(conn)? as usize)
}

/// The cases at some positions, each with its result as JSON.
pub fn with_results(conn: &mut Conn, run_id: i64, positions: &[i32]) -> QueryResult<Vec<(RunCase, Option<String>)>> {
    let rows = run_cases::table.filter(run_cases::run_id.eq(run_id)).filter(run_cases::position.eq_any(positions));
    rows.order(run_cases::position).select((RunCase::as_select(), run_cases::result)).load(conn)
}

/// A case's latest runs, newest first; `user_id` narrows them to one person's.
pub fn of_case(
    conn: &mut Conn,
    case_id: i64,
    member: Option<&str>,
    user_id: Option<i32>,
    limit: i64,
) -> QueryResult<Vec<Execution>> {
    let joined = run_cases::table.inner_join(runs::table.left_join(users::table));
    let mut query = joined.filter(run_cases::case_id.eq(case_id)).into_boxed();
    if let Some(member) = member {
        query = query.filter(run_cases::member.eq(member));
    }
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

#[derive(Debug, Queryable, QueryableByName)]
pub struct LastVerdict {
    /// The case's path.
    #[diesel(sql_type = Text)]
    pub file: String,
    #[diesel(sql_type = Integer)]
    pub version: i32,
    #[diesel(sql_type = Nullable<Text>)]
    pub verdict: Option<String>,
    #[diesel(sql_type = Nullable<Integer>)]
    pub version_that_ran: Option<i32>,
}

/// As [`last_verdicts`], for cases that are each a file and a member of it.
pub fn last_member_verdicts(conn: &mut Conn, cases: &[(&str, &str)]) -> QueryResult<Vec<LastVerdict>> {
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let (files, members): (Vec<&str>, Vec<&str>) = cases.iter().copied().unzip();
    let query = diesel::sql_query(include_str!("last_member_verdicts.sql"));
    query.bind::<Array<Text>, _>(files).bind::<Array<Text>, _>(members).load(conn)
}

/// Every list asks this, so it is written in the form whose plan Diesel keeps.
pub fn last_verdicts(conn: &mut Conn, files: &[&str]) -> QueryResult<Vec<LastVerdict>> {
    let ended =
        run_cases::table.filter(run_cases::case_id.eq(cases::id.nullable())).filter(run_cases::verdict.is_not_null());
    let last = ended.order(run_cases::run_id.desc());
    let (verdict, version) =
        (last.select(run_cases::verdict).single_value(), last.select(run_cases::version).single_value());
    let listed = cases::table.filter(cases::file.eq_any(files)).filter(cases::trashed_at.is_null());
    listed.select((cases::file, cases::version, verdict, version)).load(conn)
}
