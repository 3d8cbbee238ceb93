//! Who did what to the installation.

use chrono::{DateTime, Utc};
use diesel::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::schema::audit;
use super::{Conn, containing, storable};

#[derive(Debug, Queryable, Serialize, ToSchema)]
pub struct AuditEvent {
    pub id: i64,
    pub at: DateTime<Utc>,
    /// Null for the command line, the server itself and someone who is not signed in.
    pub user: Option<String>,
    pub action: String,
    pub subject: String,
}

#[derive(Debug, Clone, Default, Deserialize, IntoParams)]
#[serde(default)]
pub struct AuditFilter {
    /// Text in the user's name or the subject, in any letter case.
    pub q: String,
    /// Such as `key created`.
    pub action: String,
    /// Only events older than the one with this id.
    pub before: Option<i64>,
}

pub fn insert(conn: &mut Conn, user: Option<&str>, action: &str, subject: &str) -> QueryResult<()> {
    let event = (audit::user_name.eq(user), audit::action.eq(action), audit::subject.eq(storable(subject)));
    diesel::insert_into(audit::table).values(event).execute(conn)?;
    Ok(())
}

/// Newest first.
pub fn list(conn: &mut Conn, filter: &AuditFilter, limit: i64) -> QueryResult<Vec<AuditEvent>> {
    let mut events = audit::table.filter(audit::id.lt(filter.before.unwrap_or(i64::MAX))).into_boxed();
    if !filter.action.is_empty() {
        events = events.filter(audit::action.eq(storable(&filter.action)));
    }
    if !filter.q.trim().is_empty() {
        let pattern = containing(filter.q.trim());
        events = events.filter(audit::subject.ilike(pattern.clone()).or(audit::user_name.ilike(pattern)));
    }
    events.order(audit::id.desc()).limit(limit).load(conn)
}

pub fn actions(conn: &mut Conn) -> QueryResult<Vec<String>> {
    audit::table.select(audit::action).distinct().order(audit::action).load(conn)
}

/// Removes the events of one action beyond the newest `most`.
pub fn keep_newest(conn: &mut Conn, action: &str, most: i64) -> QueryResult<()> {
    let events = || audit::table.filter(audit::action.eq(action));
    if let Some(last) = events().select(audit::id).order(audit::id.desc()).offset(most).first::<i64>(conn).optional()? {
        diesel::delete(events().filter(audit::id.le(last))).execute(conn)?;
    }
    Ok(())
}
