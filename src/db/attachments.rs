//! Which files are attached to which case. Their bytes are in the data folder.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::Conn;
use super::schema::attachments;

#[derive(Debug, Clone, Queryable, Selectable, Insertable, AsChangeset)]
#[diesel(primary_key(case_id, name))]
pub struct Attachment {
    pub case_id: i64,
    pub name: String,
    pub blob: String,
    pub size: i64,
    pub uploaded_by: String,
    pub uploaded_at: DateTime<Utc>,
}

pub fn of_case(conn: &mut Conn, case_id: i64) -> QueryResult<Vec<Attachment>> {
    let all = attachments::table.filter(attachments::case_id.eq(case_id)).order(attachments::name);
    all.select(Attachment::as_select()).load(conn)
}

/// The case's file, the name and the blob of each attachment of a run's cases.
pub fn in_run(conn: &mut Conn, run: i64) -> QueryResult<Vec<(String, String, String)>> {
    use super::schema::run_cases;
    let attached = attachments::table.on(attachments::case_id.nullable().eq(run_cases::case_id.nullable()));
    let all = run_cases::table.inner_join(attached).filter(run_cases::run_id.eq(run));
    all.select((run_cases::file, attachments::name, attachments::blob)).load(conn)
}

pub fn named(conn: &mut Conn, case_id: i64, name: &str) -> QueryResult<Option<Attachment>> {
    attachments::table.find((case_id, super::storable(name))).select(Attachment::as_select()).first(conn).optional()
}

/// Adds an attachment, or replaces the one of the same name.
pub fn put(conn: &mut Conn, attachment: &Attachment) -> QueryResult<()> {
    let insert = diesel::insert_into(attachments::table).values(attachment);
    insert.on_conflict((attachments::case_id, attachments::name)).do_update().set(attachment).execute(conn)?;
    Ok(())
}

pub fn copy(conn: &mut Conn, original: i64, case_id: i64) -> QueryResult<()> {
    of_case(conn, original)?.into_iter().try_for_each(|attachment| put(conn, &Attachment { case_id, ..attachment }))
}

pub fn delete(conn: &mut Conn, attachment: &Attachment) -> QueryResult<()> {
    diesel::delete(attachments::table.find((attachment.case_id, &attachment.name))).execute(conn)?;
    Ok(())
}

pub fn blobs_of_trashed(conn: &mut Conn) -> QueryResult<Vec<String>> {
    use super::schema::cases;
    let trashed = cases::table.filter(cases::trashed_at.is_not_null()).select(cases::id);
    attachments::table.filter(attachments::case_id.eq_any(trashed)).select(attachments::blob).distinct().load(conn)
}

pub fn is_in_use(conn: &mut Conn, blob: &str) -> QueryResult<bool> {
    diesel::select(diesel::dsl::exists(attachments::table.filter(attachments::blob.eq(blob)))).get_result(conn)
}
