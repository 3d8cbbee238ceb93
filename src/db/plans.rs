//! What has become of plans: their runs, and how far their schedules have come.

use chrono::{DateTime, Utc};
use diesel::prelude::*;
use diesel::sql_types::Text;

use super::schema::{plan_runs, runs, schedules};
use super::{Conn, Status, storable};

#[derive(Debug, Clone, Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(table_name = schedules)]
pub struct Progress {
    pub plan: String,
    pub schedule: String,
    pub handled_at: DateTime<Utc>,
    pub fault: String,
    /// As the plan last had them.
    pub mail_to: Vec<String>,
}

pub fn progress(conn: &mut Conn) -> QueryResult<Vec<Progress>> {
    schedules::table.select(Progress::as_select()).load(conn)
}

pub fn advance(conn: &mut Conn, progress: &Progress) -> QueryResult<()> {
    let row = Progress { fault: storable(&progress.fault), ..progress.clone() };
    diesel::insert_into(schedules::table)
        .values(&row)
        .on_conflict(schedules::plan)
        .do_update()
        .set(&row)
        .execute(conn)?;
    Ok(())
}

pub fn forget(conn: &mut Conn, plan: &str) -> QueryResult<()> {
    diesel::delete(schedules::table.find(plan)).execute(conn)?;
    Ok(())
}

/// The plan's queued or running run. Until the transaction ends, nobody else gets an answer for this plan.
pub fn lock_unfinished(conn: &mut Conn, plan: &str) -> QueryResult<Option<i64>> {
    diesel::sql_query("SELECT pg_advisory_xact_lock(hashtext('plan ' || $1))").bind::<Text, _>(plan).execute(conn)?;
    let own = runs::table.inner_join(plan_runs::table).filter(runs::plan.eq(plan));
    own.filter(runs::status.ne(Status::Done)).select(runs::id).first(conn).optional()
}

pub fn add_run(conn: &mut Conn, run: i64, manual: usize) -> QueryResult<()> {
    let row = (plan_runs::run_id.eq(run), plan_runs::manual.eq(manual as i32));
    diesel::insert_into(plan_runs::table).values(row).execute(conn)?;
    Ok(())
}

/// How many cases a run left to people.
pub fn manual_of(conn: &mut Conn, run: i64) -> QueryResult<usize> {
    Ok(plan_runs::table.find(run).select(plan_runs::manual).first::<i32>(conn).optional()?.unwrap_or(0) as usize)
}

pub fn last_run(conn: &mut Conn, plan: &str) -> QueryResult<Option<i64>> {
    let own = runs::table.inner_join(plan_runs::table).filter(runs::plan.eq(plan));
    own.order(runs::id.desc()).select(runs::id).first(conn).optional()
}
