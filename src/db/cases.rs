//! The identity of each file, and the trash.

use chrono::{DateTime, Utc};
use diesel::dsl::now;
use diesel::pg::PgRowByRowLoadingMode;
use diesel::prelude::*;

use super::Conn;
use super::schema::{cases, versions};

#[derive(Debug, Clone, Queryable, Selectable)]
#[diesel(table_name = cases)]
pub struct CaseRow {
    pub id: i64,
    pub file: String,
    pub revision: Vec<u8>,
    pub version: i32,
    pub missing: bool,
}

/// A deleted file, with what it last held.
#[derive(Debug, Queryable)]
pub struct Trashed {
    pub id: i64,
    pub file: String,
    pub at: DateTime<Utc>,
    pub by: String,
    pub content: Vec<u8>,
}

#[diesel::dsl::auto_type]
fn live() -> _ {
    cases::table.filter(cases::trashed_at.is_null())
}

pub fn by_file(conn: &mut Conn, file: &str) -> QueryResult<Option<CaseRow>> {
    live().filter(cases::file.eq(file)).select(CaseRow::as_select()).first(conn).optional()
}

pub fn by_files(conn: &mut Conn, files: &[&str]) -> QueryResult<Vec<CaseRow>> {
    live().filter(cases::file.eq_any(files)).select(CaseRow::as_select()).load(conn)
}

pub fn by_id(conn: &mut Conn, id: i64) -> QueryResult<Option<CaseRow>> {
    live().filter(cases::id.eq(id)).select(CaseRow::as_select()).first(conn).optional()
}

/// Visits every file outside the trash, without holding them all.
pub fn for_each(conn: &mut Conn, mut visit: impl FnMut(CaseRow)) -> QueryResult<()> {
    for row in live().select(CaseRow::as_select()).load_iter::<CaseRow, PgRowByRowLoadingMode>(conn)? {
        visit(row?);
    }
    Ok(())
}

pub fn missing(conn: &mut Conn) -> QueryResult<Vec<CaseRow>> {
    live().filter(cases::missing).select(CaseRow::as_select()).load(conn)
}

/// Files that have vanished while holding one of these revisions.
pub fn missing_with(conn: &mut Conn, revisions: &[&[u8]]) -> QueryResult<Vec<CaseRow>> {
    live().filter(cases::missing).filter(cases::revision.eq_any(revisions)).select(CaseRow::as_select()).load(conn)
}

/// Deleted files that held one of these revisions, the last deleted first.
pub fn trashed_with(conn: &mut Conn, revisions: &[&[u8]]) -> QueryResult<Vec<CaseRow>> {
    let trashed = cases::table.filter(cases::trashed_at.is_not_null()).filter(cases::revision.eq_any(revisions));
    trashed.order(cases::trashed_at.desc()).select(CaseRow::as_select()).load(conn)
}

pub fn set_missing(conn: &mut Conn, ids: &[i64], missing: bool) -> QueryResult<()> {
    diesel::update(cases::table.filter(cases::id.eq_any(ids))).set(cases::missing.eq(missing)).execute(conn)?;
    Ok(())
}

/// Gives a case this name, also from the trash. A vanished case that still holds the name goes to the trash,
/// so its history is kept.
pub fn place(conn: &mut Conn, id: i64, file: &str, by: &str) -> QueryResult<()> {
    if let Some(former) = by_file(conn, file)?.filter(|former| former.id != id) {
        trash(conn, former.id, by)?;
    }
    let untrashed = (cases::trashed_at.eq(None::<DateTime<Utc>>), cases::trashed_by.eq(None::<String>));
    diesel::update(cases::table.find(id)).set((cases::file.eq(file), untrashed)).execute(conn)?;
    Ok(())
}

pub fn trash(conn: &mut Conn, id: i64, by: &str) -> QueryResult<()> {
    diesel::update(cases::table.find(id)).set((cases::trashed_at.eq(now), cases::trashed_by.eq(by))).execute(conn)?;
    Ok(())
}

pub fn count_trashed(conn: &mut Conn) -> QueryResult<i64> {
    cases::table.filter(cases::trashed_at.is_not_null()).count().get_result(conn)
}

/// Newest first; `only` narrows it to one case.
pub fn trashed(conn: &mut Conn, only: Option<i64>, offset: i64, limit: i64) -> QueryResult<Vec<Trashed>> {
    let latest = versions::case_id.eq(cases::id).and(versions::version.eq(cases::version.nullable()));
    let mut query =
        cases::table.inner_join(versions::table.on(latest)).filter(cases::trashed_at.is_not_null()).into_boxed();
    if let Some(id) = only {
        query = query.filter(cases::id.eq(id));
    }
    let (at, by) = (cases::trashed_at.assume_not_null(), cases::trashed_by.assume_not_null());
    query
        .order((cases::trashed_at.desc(), cases::id.desc()))
        .select((cases::id, cases::file, at, by, versions::content))
        .offset(offset)
        .limit(limit)
        .load(conn)
}

/// Removes the trashed cases for good, with their versions and attachment rows.
pub fn purge_trashed(conn: &mut Conn) -> QueryResult<usize> {
    diesel::delete(cases::table.filter(cases::trashed_at.is_not_null())).execute(conn)
}

/// After a first start has filled the tables, the planner still believes them empty.
pub fn analyze(conn: &mut Conn) -> QueryResult<()> {
    diesel::sql_query("ANALYZE cases, versions").execute(conn)?;
    Ok(())
}

/// The case that has this name, or else the one that was last deleted under it.
pub fn last_named(conn: &mut Conn, file: &str) -> QueryResult<Option<i64>> {
    if let Some(row) = by_file(conn, file)? {
        return Ok(Some(row.id));
    }
    let trashed = cases::table.filter(cases::trashed_at.is_not_null()).filter(cases::file.eq(file));
    trashed.order(cases::trashed_at.desc()).select(cases::id).first(conn).optional()
}
