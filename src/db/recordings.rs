//! Recordings that have not been saved, so that they outlive the server.

use chrono::{DateTime, Utc};
use diesel::prelude::*;
use diesel::upsert::excluded;

use super::Conn;
use super::schema::recordings;

#[derive(Queryable, Selectable, Insertable)]
#[diesel(table_name = recordings)]
pub struct StoredRecording {
    pub id: String,
    pub user_id: i32,
    pub began_at: DateTime<Utc>,
    pub environment: Option<String>,
    pub file: String,
    pub source: Option<Vec<u8>>,
    pub step: Option<i32>,
    /// Sealed.
    pub journey: String,
}

pub fn all(conn: &mut Conn) -> QueryResult<Vec<StoredRecording>> {
    recordings::table.select(StoredRecording::as_select()).load(conn)
}

pub fn put(conn: &mut Conn, recording: &StoredRecording) -> QueryResult<()> {
    let insert = diesel::insert_into(recordings::table).values(recording);
    let journey = recordings::journey.eq(excluded(recordings::journey));
    insert.on_conflict(recordings::id).do_update().set(journey).execute(conn).map(drop)
}

pub fn delete(conn: &mut Conn, id: &str) -> QueryResult<()> {
    diesel::delete(recordings::table.find(id)).execute(conn).map(drop)
}
