//! The queue of background work. The jobs of a lane run in order, one at a time.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::schema::{jobs, users};
use super::{Conn, Status};

#[derive(Debug, Clone, Queryable, Selectable)]
pub struct Job {
    pub id: i64,
    pub title: String,
    pub user_id: i32,
    #[diesel(select_expression = users::name)]
    pub user: String,
    pub status: Status,
    pub cancelled: bool,
    pub total: i32,
    pub done: i32,
    pub changed: i32,
    pub faults: Vec<String>,
    pub undone_by: Option<i64>,
    pub created_at: DateTime<Utc>,
    /// Its lane's own figures.
    pub summary: serde_json::Value,
}

#[derive(Insertable)]
#[diesel(table_name = jobs)]
pub struct NewJob<'a> {
    pub lane: &'a str,
    pub title: String,
    pub task: serde_json::Value,
    pub user_id: i32,
    pub total: i32,
}

pub fn enqueue(conn: &mut Conn, job: &NewJob<'_>) -> QueryResult<i64> {
    diesel::insert_into(jobs::table).values(job).returning(jobs::id).get_result(conn)
}

/// The lane's oldest unfinished job, now marked as running, and its task. One that a crash cut off comes first.
pub fn claim(conn: &mut Conn, lane: &str) -> QueryResult<Option<(Job, serde_json::Value)>> {
    let waiting =
        jobs::table.inner_join(users::table).filter(jobs::lane.eq(lane)).filter(jobs::status.ne(Status::Done));
    let next: Option<(Job, _)> =
        waiting.order(jobs::id).select((Job::as_select(), jobs::task)).first(conn).optional()?;
    if let Some((job, _)) = &next {
        diesel::update(jobs::table.find(job.id)).set(jobs::status.eq(Status::Running)).execute(conn)?;
    }
    Ok(next)
}

/// Stores how far a job has come, and tells whether someone has cancelled it.
pub fn report(conn: &mut Conn, job: &Job) -> QueryResult<bool> {
    let faults: Vec<String> = job.faults.iter().map(|fault| super::storable(fault)).collect();
    diesel::update(jobs::table.find(job.id))
        .set((
            jobs::status.eq(job.status),
            jobs::total.eq(job.total),
            jobs::summary.eq(&job.summary),
            jobs::done.eq(job.done),
            jobs::changed.eq(job.changed),
            jobs::faults.eq(faults),
        ))
        .returning(jobs::cancelled)
        .get_result(conn)
}

pub fn cancel(conn: &mut Conn, id: i64) -> QueryResult<()> {
    diesel::update(jobs::table.find(id).filter(jobs::status.ne(Status::Done)))
        .set(jobs::cancelled.eq(true))
        .execute(conn)?;
    Ok(())
}

/// False when the job is unfinished or has been undone already.
pub fn mark_undone(conn: &mut Conn, id: i64, by: i64) -> QueryResult<bool> {
    let undoable = jobs::table.find(id).filter(jobs::status.eq(Status::Done)).filter(jobs::undone_by.is_null());
    Ok(diesel::update(undoable).set(jobs::undone_by.eq(by)).execute(conn)? == 1)
}

pub fn by_id(conn: &mut Conn, lane: &str, id: i64) -> QueryResult<Option<Job>> {
    let job = jobs::table.find(id).filter(jobs::lane.eq(lane));
    job.inner_join(users::table).select(Job::as_select()).first(conn).optional()
}

pub fn task(conn: &mut Conn, id: i64) -> QueryResult<serde_json::Value> {
    jobs::table.find(id).select(jobs::task).first(conn)
}

pub fn recent(conn: &mut Conn, lane: &str, limit: i64) -> QueryResult<Vec<Job>> {
    let lane = jobs::table.inner_join(users::table).filter(jobs::lane.eq(lane));
    lane.order(jobs::id.desc()).select(Job::as_select()).limit(limit).load(conn)
}

pub fn delete(conn: &mut Conn, id: i64) -> QueryResult<()> {
    diesel::delete(jobs::table.find(id)).execute(conn)?;
    Ok(())
}

pub fn is_busy(conn: &mut Conn, lane: &str) -> QueryResult<bool> {
    let waiting = jobs::table.filter(jobs::lane.eq(lane)).filter(jobs::status.ne(Status::Done));
    diesel::select(diesel::dsl::exists(waiting)).get_result(conn)
}

pub fn clear_done(conn: &mut Conn, lane: &str) -> QueryResult<()> {
    diesel::delete(jobs::table.filter(jobs::lane.eq(lane)).filter(jobs::status.eq(Status::Done))).execute(conn)?;
    Ok(())
}
