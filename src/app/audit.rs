//! The audit log.

use super::{App, AuditEvent, AuditFilter, Result, Role, User};
use crate::db::{Conn, audit};

impl App {
    /// Call it in the transaction of the change. `action` is a noun and what happened to it, such as `key created`,
    /// and `subject` says which one. Neither may hold a secret.
    pub fn audit(&self, conn: &mut Conn, user: Option<&User>, action: &str, subject: &str) -> Result<()> {
        record(conn, user, action, subject)
    }

    /// Newest first, and whether there are older ones.
    pub fn audit_events(&self, user: &User, filter: &AuditFilter, limit: u32) -> Result<(Vec<AuditEvent>, bool)> {
        user.require(Role::Admin)?;
        let mut events = audit::list(&mut *self.db.conn()?, filter, i64::from(limit) + 1)?;
        let has_more = events.len() > limit as usize;
        events.truncate(limit as usize);
        Ok((events, has_more))
    }

    /// The actions that the log holds.
    pub fn audit_actions(&self, user: &User) -> Result<Vec<String>> {
        user.require(Role::Admin)?;
        Ok(audit::actions(&mut *self.db.conn()?)?)
    }
}

pub(super) fn record(conn: &mut Conn, user: Option<&User>, action: &str, subject: &str) -> Result<()> {
    Ok(audit::insert(conn, user.map(|user| user.name.as_str()), action, subject)?)
}
