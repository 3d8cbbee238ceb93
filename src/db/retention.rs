//! Finding and removing runs that are older than an admin wants to keep.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::Conn;
use super::schema::runs;

pub fn runs_ended_before(conn: &mut Conn, time: DateTime<Utc>) -> QueryResult<Vec<i64>> {
    runs::table.filter(runs::finished_at.lt(time)).order(runs::id).select(runs::id).load(conn)
}

pub fn delete_run(conn: &mut Conn, id: i64) -> QueryResult<()> {
    diesel::delete(runs::table.find(id)).execute(conn)?;
    Ok(())
}
