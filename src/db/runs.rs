//! Runs, which are their own queue.

use chrono::{DateTime, Utc};
use diesel::dsl::now;
use diesel::prelude::*;
use diesel::sql_types::BigInt;

use super::schema::{runs, users};
use super::{Conn, RunKind, Status};

#[derive(Debug, Clone, Queryable, Selectable)]
pub struct Run {
    pub id: i64,
    pub title: String,
    pub environment: Option<String>,
    pub status: Status,
    #[diesel(select_expression = users::name.nullable())]
    pub user: Option<String>,
    pub plan: Option<String>,
    pub kind: RunKind,
    pub total: i32,
    /// A map from verdict to the number of cases that have it.
    pub counts: serde_json::Value,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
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
    let next = queued.order(runs::id).select(runs::id).for_update().skip_locked().first::<i64>(conn).optional()?;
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

/// Adds `more` cases to the count of a verdict.
pub fn count(conn: &mut Conn, id: i64, verdict: &str, more: usize) -> QueryResult<()> {
    diesel::sql_query(
        "UPDATE runs SET counts = counts || jsonb_build_object($2, coalesce((counts -> $2)::bigint, 0) + $3) WHERE id = $1",
    )
    .bind::<BigInt, _>(id)
    .bind::<diesel::sql_types::Text, _>(verdict)
    .bind::<BigInt, _>(more as i64)
    .execute(conn)?;
    Ok(())
}

/// False when the run had ended already.
pub fn finish(conn: &mut Conn, id: i64) -> QueryResult<bool> {
    let open = runs::table.find(id).filter(runs::status.ne(Status::Done));
    Ok(diesel::update(open).set((runs::status.eq(Status::Done), runs::finished_at.eq(now))).execute(conn)? == 1)
}

pub fn by_id(conn: &mut Conn, id: i64) -> QueryResult<Option<Run>> {
    runs::table.find(id).left_join(users::table).select(Run::as_select()).first(conn).optional()
}

/// Newest first, from those older than the run `before`.
pub fn recent(conn: &mut Conn, before: Option<i64>, limit: i64) -> QueryResult<Vec<Run>> {
    let older = runs::table.filter(runs::id.lt(before.unwrap_or(i64::MAX)));
    older.left_join(users::table).order(runs::id.desc()).select(Run::as_select()).limit(limit).load(conn)
}
