//! Reading the history that is kept as results arrive, and that outlives their runs.

use chrono::NaiveDate;
use diesel::prelude::*;

use super::Conn;
use super::schema::{case_stats, cases, daily_results};

#[derive(Queryable)]
pub struct DailyResults {
    pub day: NaiveDate,
    pub project: String,
    pub section: String,
    pub passed: i32,
    pub total: i32,
}

/// Of one case, or one of its examples, in one environment.
#[derive(Queryable)]
pub struct CaseStats {
    pub file: String,
    pub member: String,
    pub last_run: i64,
    pub verdict: String,
    pub duration_ms: i64,
    pub recent: String,
}

pub fn days_since(conn: &mut Conn, first: NaiveDate) -> QueryResult<Vec<DailyResults>> {
    daily_results::table.filter(daily_results::day.ge(first)).load(conn)
}

pub fn of_all_cases(conn: &mut Conn) -> QueryResult<Vec<CaseStats>> {
    case_stats::table
        .inner_join(cases::table)
        .filter(cases::trashed_at.is_null())
        .select((
            cases::file,
            case_stats::member,
            case_stats::last_run,
            case_stats::verdict,
            case_stats::duration_ms,
            case_stats::recent,
        ))
        .load(conn)
}

/// Each case's key, with its latest passes and failures.
pub fn recent(conn: &mut Conn, keys: &[&str], environment: &str) -> QueryResult<Vec<(String, String)>> {
    case_stats::table
        .filter(case_stats::case_key.eq_any(keys))
        .filter(case_stats::environment.eq(environment))
        .select((case_stats::case_key, case_stats::recent))
        .load(conn)
}
