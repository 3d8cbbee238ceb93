//! What each write left in a file.

use chrono::{DateTime, Utc};
use diesel::prelude::*;
use diesel::sql_types::{Array, BigInt, Bytea, Nullable, Text};

use super::schema::{cases, versions};
use super::{Action, Conn};

#[derive(Debug, Clone, Queryable, Selectable)]
pub struct Version {
    pub id: i64,
    pub case_id: i64,
    pub version: Option<i32>,
    pub action: Action,
    pub author: Option<String>,
    pub created_at: DateTime<Utc>,
    pub file: String,
    pub content: Vec<u8>,
    pub bug: Option<String>,
    pub build: Option<String>,
    pub git_commit: Option<String>,
}

/// Who made a version, and why.
#[derive(Debug, Clone)]
pub struct Note {
    pub action: Action,
    pub author: Option<String>,
    pub bug: Option<String>,
    pub git_commit: Option<String>,
    pub job_id: Option<i64>,
}

impl Note {
    pub fn anonymous(action: Action) -> Self {
        Self { action, author: None, bug: None, git_commit: None, job_id: None }
    }
}

pub struct NewVersion<'a> {
    pub file: &'a str,
    pub revision: &'a [u8],
    pub content: &'a [u8],
    pub note: Note,
}

#[derive(Debug, QueryableByName)]
#[diesel(table_name = versions)]
pub struct Recorded {
    pub id: i64,
    pub case_id: i64,
    pub file: String,
}

/// Adds the next version of each file, which must all differ, and an identity for those that have none.
pub fn append(conn: &mut Conn, new: &[NewVersion<'_>]) -> QueryResult<Vec<Recorded>> {
    fn column<'a, T>(new: &'a [NewVersion<'a>], of: impl Fn(&'a NewVersion<'a>) -> T) -> Vec<T> {
        new.iter().map(of).collect()
    }
    diesel::sql_query(include_str!("append_versions.sql"))
        .bind::<Array<Text>, _>(column(new, |new| new.file))
        .bind::<Array<Bytea>, _>(column(new, |new| new.revision))
        .bind::<Array<Bytea>, _>(column(new, |new| new.content))
        .bind::<Array<Text>, _>(column(new, |new| new.note.action))
        .bind::<Array<Nullable<Text>>, _>(column(new, |new| new.note.author.as_deref()))
        .bind::<Array<Nullable<Text>>, _>(column(new, |new| new.note.bug.as_deref().map(super::storable)))
        .bind::<Array<Nullable<Text>>, _>(column(new, |new| new.note.git_commit.as_deref()))
        .bind::<Array<Nullable<BigInt>>, _>(column(new, |new| new.note.job_id))
        .load(conn)
}

/// Logs a delete, which has no number and no content.
pub fn log_delete(conn: &mut Conn, case_id: i64, file: &str, note: &Note) -> QueryResult<()> {
    let nothing: &[u8] = &[];
    diesel::insert_into(versions::table)
        .values((
            versions::case_id.eq(case_id),
            versions::action.eq(Action::Deleted),
            versions::author.eq(&note.author),
            versions::file.eq(file),
            versions::revision.eq(case_id.to_be_bytes().as_slice()),
            versions::content.eq(nothing),
            versions::job_id.eq(note.job_id),
        ))
        .execute(conn)?;
    Ok(())
}

/// Newest first.
pub fn of_case(conn: &mut Conn, case_id: i64, offset: i64, limit: i64) -> QueryResult<Vec<Version>> {
    let all = versions::table.filter(versions::case_id.eq(case_id)).order(versions::id.desc());
    all.select(Version::as_select()).offset(offset).limit(limit).load(conn)
}

pub fn numbered(conn: &mut Conn, case_id: i64, version: i32) -> QueryResult<Option<Version>> {
    let one = versions::table.filter(versions::case_id.eq(case_id)).filter(versions::version.eq(version));
    one.select(Version::as_select()).first(conn).optional()
}

/// The bytes that have this hash, in whichever case they were seen.
pub fn content_of(conn: &mut Conn, revision: &[u8]) -> QueryResult<Option<Vec<u8>>> {
    versions::table.filter(versions::revision.eq(revision)).select(versions::content).first(conn).optional()
}

/// The present name of the case that once held this revision under the name `file`.
pub fn present_file(conn: &mut Conn, file: &str, revision: &[u8]) -> QueryResult<Option<String>> {
    let then = versions::table.filter(versions::revision.eq(revision)).filter(versions::file.eq(file));
    let present = then.inner_join(cases::table).filter(cases::trashed_at.is_null()).filter(cases::missing.eq(false));
    present.select(cases::file).first(conn).optional()
}

/// The entries that a bulk edit made, newest first, as (case, number, action).
pub fn of_job(conn: &mut Conn, job_id: i64) -> QueryResult<Vec<(i64, Option<i32>, Action)>> {
    let made = versions::table.filter(versions::job_id.eq(job_id)).order(versions::id.desc());
    made.select((versions::case_id, versions::version, versions::action)).load(conn)
}

/// The files that a job changed, each with the name that it had before if the job moved it.
pub fn files_of_job(conn: &mut Conn, job_id: i64) -> QueryResult<Vec<(String, Option<String>)>> {
    let former = diesel::dsl::sql::<Nullable<Text>>(
        "(SELECT former.file FROM versions former WHERE versions.action = 'moved'
            AND former.case_id = versions.case_id AND former.version = versions.version - 1)",
    );
    versions::table.filter(versions::job_id.eq(job_id)).select((versions::file, former)).load(conn)
}

/// The versions of these kinds that no job has made, from that time on.
pub fn outside_jobs(conn: &mut Conn, actions: Vec<Action>, since: DateTime<Utc>) -> QueryResult<Vec<Version>> {
    let found = versions::table.filter(versions::action.eq_any(actions)).filter(versions::job_id.is_null());
    found.filter(versions::created_at.ge(since)).select(Version::as_select()).load(conn)
}

pub fn give_to_job(conn: &mut Conn, id: i64, job_id: i64, author: &str, action: Action) -> QueryResult<()> {
    let note = (versions::job_id.eq(job_id), versions::author.eq(author), versions::action.eq(action));
    diesel::update(versions::table.find(id)).set(note).execute(conn).map(drop)
}

pub fn set_build(conn: &mut Conn, ids: &[i64], build: &str) -> QueryResult<()> {
    let stamped = versions::table.filter(versions::id.eq_any(ids));
    diesel::update(stamped).set(versions::build.eq(super::storable(build))).execute(conn)?;
    Ok(())
}
