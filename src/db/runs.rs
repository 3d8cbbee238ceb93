//! Runs, which are their own queue.

use chrono::{DateTime, Utc};
use diesel::dsl::{not, now, sql};
use diesel::expression::SqlLiteral;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Nullable, Text};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::schema::{runs, users};
use super::{Conn, Role, RunKind, Status, storable};

#[derive(Debug, Clone, Queryable, Selectable)]
pub struct Run {
    pub id: i64,
    pub title: String,
    pub environment: Option<String>,
    pub status: Status,
    #[diesel(select_expression = users::name.nullable())]
    pub user: Option<String>,
    #[diesel(select_expression = sql::<Nullable<Text>>("(SELECT name FROM users WHERE id = runs.assignee_id)"))]
    #[diesel(select_expression_type = SqlLiteral<Nullable<Text>>)]
    pub assignee: Option<String>,
    pub plan: Option<String>,
    pub kind: RunKind,
    pub total: i32,
    /// A map from verdict to the number of cases that have it. Failures in quarantine are under `quarantined`.
    pub counts: serde_json::Value,
    #[diesel(embed)]
    pub inspected: Inspected,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    /// `None` is the default one.
    pub model: Option<String>,
    pub model_usage: Option<serde_json::Value>,
}

/// How many captures a run has, and how many findings it saw or closed.
#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = runs)]
pub struct Inspected {
    #[diesel(select_expression = sql::<BigInt>("(SELECT count(*) FROM captures WHERE run_id = runs.id)"))]
    #[diesel(select_expression_type = SqlLiteral<BigInt>)]
    pub captures: i64,
    #[diesel(select_expression = sql::<BigInt>("(SELECT count(finding_id) FROM sightings WHERE run_id = runs.id)"))]
    #[diesel(select_expression_type = SqlLiteral<BigInt>)]
    pub findings: i64,
}

#[derive(Insertable)]
#[diesel(table_name = runs)]
pub struct NewRun<'a> {
    pub title: String,
    pub environment: Option<&'a str>,
    pub user_id: Option<i32>,
    pub plan: Option<&'a str>,
    pub kind: RunKind,
    pub status: Status,
    pub started_at: Option<DateTime<Utc>>,
    pub total: i32,
}

pub fn enqueue(conn: &mut Conn, run: &NewRun<'_>) -> QueryResult<i64> {
    diesel::insert_into(runs::table).values(run).returning(runs::id).get_result(conn)
}

/// Marks as running the oldest queued run of at most `most_cases`. Call it in a transaction.
pub fn claim(conn: &mut Conn, most_cases: i32) -> QueryResult<Option<Run>> {
    let queued = runs::table.filter(runs::status.eq(Status::Queued)).filter(runs::total.le(most_cases));
    let next =
        queued.order(runs::id).select(runs::id).for_no_key_update().skip_locked().first::<i64>(conn).optional()?;
    let Some(id) = next else { return Ok(None) };
    diesel::update(runs::table.find(id))
        .set((runs::status.eq(Status::Running), runs::started_at.eq(now)))
        .execute(conn)?;
    by_id(conn, id)
}

/// Takes a run out of the queue. False when it has started already.
pub fn dequeue(conn: &mut Conn, id: i64) -> QueryResult<bool> {
    let queued = runs::table.find(id).filter(runs::status.eq(Status::Queued));
    Ok(diesel::update(queued).set(runs::status.eq(Status::Running)).execute(conn)? == 1)
}

/// The runs that the engine has, or had when the server died.
pub fn running(conn: &mut Conn) -> QueryResult<Vec<i64>> {
    runs::table
        .filter(runs::status.eq(Status::Running))
        .filter(runs::kind.eq(RunKind::Automatic))
        .select(runs::id)
        .load(conn)
}

/// Stores what planning found out.
pub fn describe(conn: &mut Conn, id: i64, environment: Option<&str>, total: i32) -> QueryResult<()> {
    diesel::update(runs::table.find(id))
        .set((runs::environment.eq(environment), runs::total.eq(total)))
        .execute(conn)?;
    Ok(())
}

pub fn choose_model(conn: &mut Conn, id: i64, model: &str) -> QueryResult<()> {
    diesel::update(runs::table.find(id)).set(runs::model.eq(model)).execute(conn).map(drop)
}

pub fn note_usage(conn: &mut Conn, id: i64, usage: serde_json::Value) -> QueryResult<()> {
    diesel::update(runs::table.find(id)).set(runs::model_usage.eq(usage)).execute(conn).map(drop)
}

pub fn assign(conn: &mut Conn, id: i64, assignee: Option<i32>) -> QueryResult<()> {
    diesel::update(runs::table.find(id)).set(runs::assignee_id.eq(assignee)).execute(conn).map(drop)
}

pub fn assignees(conn: &mut Conn) -> QueryResult<Vec<String>> {
    users::table
        .filter(users::role.ne(Role::Viewer).and(not(users::disabled)))
        .order(users::name_key)
        .select(users::name)
        .load(conn)
}

/// The last finished run before this one of the same plan, or without a plan the same title, on the same environment.
pub fn previous(conn: &mut Conn, run: &Run) -> QueryResult<Option<i64>> {
    let earlier = runs::table
        .filter(runs::id.lt(run.id).and(runs::status.eq(Status::Done)).and(runs::kind.eq(run.kind)))
        .filter(runs::environment.is_not_distinct_from(&run.environment))
        .into_boxed();
    let alike = match &run.plan {
        Some(plan) => earlier.filter(runs::plan.eq(plan)),
        None => earlier.filter(runs::plan.is_null().and(runs::title.eq(&run.title))),
    };
    alike.order(runs::id.desc()).select(runs::id).first(conn).optional()
}

/// False when the run had ended already.
pub fn finish(conn: &mut Conn, id: i64) -> QueryResult<bool> {
    let open = runs::table.find(id).filter(runs::status.ne(Status::Done));
    Ok(diesel::update(open).set((runs::status.eq(Status::Done), runs::finished_at.eq(now))).execute(conn)? == 1)
}

pub fn by_id(conn: &mut Conn, id: i64) -> QueryResult<Option<Run>> {
    runs::table.find(id).left_join(users::table).select(Run::as_select()).first(conn).optional()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    /// Queued or running.
    Open,
    Passed,
    /// Done, and anything but passed.
    Failed,
}

/// What narrows a list of runs. An empty text does not narrow it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, IntoParams)]
pub struct RunFilter {
    /// A part of the title.
    pub q: Option<String>,
    #[param(inline)]
    pub state: Option<RunState>,
    #[param(inline)]
    pub kind: Option<RunKind>,
    pub env: Option<String>,
    pub plan: Option<String>,
    /// The name of the person who started it or has it.
    pub user: Option<String>,
    /// Only runs older than this one.
    pub before: Option<i64>,
}

/// Newest first.
pub fn matching(conn: &mut Conn, filter: &RunFilter, limit: i64) -> QueryResult<Vec<Run>> {
    let given = |text: &Option<String>| text.as_deref().map(|text| storable(text.trim())).filter(|it| !it.is_empty());
    let older = runs::table.left_join(users::table).filter(runs::id.lt(filter.before.unwrap_or(i64::MAX)));
    let mut query = older.into_boxed();
    if let Some(text) = given(&filter.q) {
        query = query.filter(runs::title.ilike(super::containing(&text)));
    }
    if let Some(kind) = filter.kind {
        query = query.filter(runs::kind.eq(kind));
    }
    if let Some(environment) = given(&filter.env) {
        query = query.filter(runs::environment.eq(environment));
    }
    if let Some(plan) = given(&filter.plan) {
        query = query.filter(runs::plan.eq(plan));
    }
    if let Some(name) = given(&filter.user) {
        let Some((user, _)) = super::users::by_name(conn, &name)? else { return Ok(Vec::new()) };
        query = query.filter(runs::user_id.eq(user.id).or(runs::assignee_id.eq(user.id)));
    }
    let has_passed = (runs::counts.has_any_key(["passed", "warning"].as_slice()))
        .and(not(runs::counts.has_any_key(["failed", "blocked", "inconclusive", "skipped"].as_slice())));
    query = match filter.state {
        None => query,
        Some(RunState::Open) => query.filter(runs::status.ne(Status::Done)),
        Some(RunState::Passed) => query.filter(runs::status.eq(Status::Done).and(has_passed)),
        Some(RunState::Failed) => query.filter(runs::status.eq(Status::Done).and(not(has_passed))),
    };
    query.order(runs::id.desc()).select(Run::as_select()).limit(limit).load(conn)
}
