//! The captures of runs, and what reviewers made of them.

use diesel::prelude::*;

use super::schema::captures;
use super::{Conn, Review, storable};

#[derive(Debug, Queryable, Selectable)]
#[diesel(table_name = captures)]
pub struct CaptureRow {
    pub id: i64,
    pub position: i32,
    pub case_title: String,
    pub capture: serde_json::Value,
    pub review: Option<Review>,
    pub reviewer: Option<String>,
    pub note: String,
}

#[derive(Insertable)]
#[diesel(table_name = captures)]
pub struct NewCapture<'a> {
    pub run_id: i64,
    pub position: i32,
    pub case_title: &'a str,
    pub likeness: &'static str,
    pub capture: serde_json::Value,
}

pub fn add(conn: &mut Conn, capture: &NewCapture<'_>) -> QueryResult<()> {
    diesel::insert_into(captures::table).values(capture).execute(conn).map(drop)
}

/// Changed ones first, then new ones; each in the run's order.
pub fn of_run(conn: &mut Conn, run: i64, offset: i64, limit: i64) -> QueryResult<Vec<CaptureRow>> {
    let own =
        captures::table.filter(captures::run_id.eq(run)).order((captures::likeness, captures::position, captures::id));
    own.select(CaptureRow::as_select()).offset(offset).limit(limit).load(conn)
}

pub fn one(conn: &mut Conn, run: i64, id: i64) -> QueryResult<Option<CaptureRow>> {
    captures::table.find(id).filter(captures::run_id.eq(run)).select(CaptureRow::as_select()).first(conn).optional()
}

pub fn review(conn: &mut Conn, id: i64, review: Review, reviewer: &str, note: &str) -> QueryResult<()> {
    let verdict = (captures::review.eq(review), captures::reviewer.eq(reviewer), captures::note.eq(storable(note)));
    diesel::update(captures::table.find(id)).set(verdict).execute(conn).map(drop)
}

/// The runs older than `before` that have captures, newest first.
pub fn runs(conn: &mut Conn, before: i64, limit: i64) -> QueryResult<Vec<i64>> {
    let older = captures::table.filter(captures::run_id.lt(before)).select(captures::run_id);
    older.distinct().order(captures::run_id.desc()).limit(limit).load(conn)
}

/// How many of a run's captures have each likeness and review.
pub fn tally(conn: &mut Conn, run: i64) -> QueryResult<Vec<(String, Option<Review>, i64)>> {
    let groups = captures::table.filter(captures::run_id.eq(run)).group_by((captures::likeness, captures::review));
    groups.select((captures::likeness, captures::review, diesel::dsl::count_star())).load(conn)
}
