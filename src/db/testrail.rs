//! The journal of TestRail jobs, the cases' scores, and results that are to be posted.

use diesel::prelude::*;
use diesel::upsert::excluded;

use super::schema::{
    cases, jobs, runs, testrail_entries as entries, testrail_posts as posts, testrail_scores as scores,
};
use super::{Conn, Status, storable};

#[derive(Insertable)]
#[diesel(table_name = entries)]
pub struct NewEntry {
    pub job_id: i64,
    pub test_id: String,
    pub rank: i32,
    pub entry: String,
}

#[derive(Insertable)]
#[diesel(table_name = scores)]
pub struct NewScore {
    pub case_id: i64,
    pub revision: Vec<u8>,
    pub score: i32,
    pub has_drifted: bool,
    pub report: String,
}

#[derive(Debug, Clone, Copy, Queryable)]
pub struct Score {
    pub score: i32,
    pub has_drifted: bool,
    /// False once the case has been edited.
    pub is_current: bool,
}

#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = posts)]
pub struct Post {
    pub id: i64,
    pub run_id: i64,
    pub testrail_run: Option<i64>,
    pub name: String,
    pub status: Status,
    pub report: String,
    pub error: String,
}

pub fn add_entries(conn: &mut Conn, new: &[NewEntry]) -> QueryResult<()> {
    diesel::insert_into(entries::table).values(new).execute(conn).map(drop)
}

pub fn entries_of(conn: &mut Conn, job: i64, offset: i64, limit: i64) -> QueryResult<Vec<String>> {
    let all = entries::table.filter(entries::job_id.eq(job)).order((entries::rank, entries::id));
    all.select(entries::entry).offset(offset).limit(limit).load(conn)
}

pub fn ids_in(conn: &mut Conn, job: i64) -> QueryResult<Vec<String>> {
    entries::table.filter(entries::job_id.eq(job)).select(entries::test_id).load(conn)
}

/// Removes the jobs of this title before `latest` that changed nothing.
pub fn forget_idle_jobs(conn: &mut Conn, lane: &str, title: &str, latest: i64) -> QueryResult<()> {
    let earlier = jobs::table.filter(jobs::lane.eq(lane)).filter(jobs::title.eq(title)).filter(jobs::id.lt(latest));
    diesel::delete(earlier.filter(jobs::changed.eq(0))).execute(conn).map(drop)
}

pub fn put_scores(conn: &mut Conn, new: &[NewScore]) -> QueryResult<()> {
    let newer = (
        scores::revision.eq(excluded(scores::revision)),
        scores::score.eq(excluded(scores::score)),
        scores::has_drifted.eq(excluded(scores::has_drifted)),
        scores::report.eq(excluded(scores::report)),
    );
    diesel::insert_into(scores::table)
        .values(new)
        .on_conflict(scores::case_id)
        .do_update()
        .set(newer)
        .execute(conn)
        .map(drop)
}

pub fn scores_of(conn: &mut Conn, files: &[&str]) -> QueryResult<Vec<(String, Score)>> {
    let scored = scores::table.inner_join(cases::table).filter(cases::trashed_at.is_null());
    let score = (scores::score, scores::has_drifted, scores::revision.eq(cases::revision));
    scored.filter(cases::file.eq_any(files)).select((cases::file, score)).load(conn)
}

pub fn report_of(conn: &mut Conn, case_id: i64) -> QueryResult<Option<(String, Vec<u8>)>> {
    scores::table.find(case_id).select((scores::report, scores::revision)).first(conn).optional()
}

/// The files whose source had changed in TestRail when they were last validated.
pub fn drifted_files(conn: &mut Conn) -> QueryResult<Vec<String>> {
    let drifted = scores::table.inner_join(cases::table).filter(scores::has_drifted);
    drifted.filter(cases::trashed_at.is_null()).select(cases::file).load(conn)
}

pub fn clear_drift(conn: &mut Conn, files: &[&str]) -> QueryResult<()> {
    let reimported =
        cases::table.filter(cases::trashed_at.is_null()).filter(cases::file.eq_any(files)).select(cases::id);
    let drifted = scores::table.filter(scores::has_drifted).filter(scores::case_id.eq_any(reimported));
    diesel::update(drifted).set(scores::has_drifted.eq(false)).execute(conn).map(drop)
}

pub fn add_post(conn: &mut Conn, run: i64, testrail_run: Option<i64>, name: &str) -> QueryResult<()> {
    let post = (posts::run_id.eq(run), posts::testrail_run.eq(testrail_run), posts::name.eq(storable(name)));
    diesel::insert_into(posts::table).values(post).execute(conn).map(drop)
}

/// The oldest unfinished post whose run has ended, now marked as running.
pub fn claim_post(conn: &mut Conn) -> QueryResult<Option<Post>> {
    let due = posts::table
        .inner_join(runs::table)
        .filter(posts::status.ne(Status::Done))
        .filter(runs::status.eq(Status::Done));
    let next = due.order(posts::id).select(Post::as_select()).first(conn).optional()?;
    if let Some(post) = &next {
        diesel::update(posts::table.find(post.id)).set(posts::status.eq(Status::Running)).execute(conn)?;
    }
    Ok(next)
}

pub fn finish_post(conn: &mut Conn, id: i64, report: &str, error: &str) -> QueryResult<()> {
    let ended = (posts::status.eq(Status::Done), posts::report.eq(report), posts::error.eq(storable(error)));
    diesel::update(posts::table.find(id)).set(ended).execute(conn).map(drop)
}

pub fn posts_of(conn: &mut Conn, run: i64) -> QueryResult<Vec<Post>> {
    posts::table.filter(posts::run_id.eq(run)).order(posts::id).select(Post::as_select()).load(conn)
}
