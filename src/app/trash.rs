//! Deleting a case, bringing it back, and emptying the trash.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::masking::visible_cases;
use super::{App, AppError, Result, Role, User};
use crate::case::Header;
use crate::db::{attachments, cases};
use crate::project::{Expect, ProjectPath, Revision};

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct TrashedCase {
    pub id: i64,
    pub file: String,
    pub title: String,
    pub deleted_at: DateTime<Utc>,
    pub deleted_by: String,
}

impl App {
    /// Gives the number by which the trash knows the case.
    pub fn delete_case(&self, user: &User, path: &ProjectPath, expected: Option<Revision>) -> Result<i64> {
        user.require(Role::Editor)?;
        let (_, bytes) = self.read_recorded(path)?;
        if expected.is_some_and(|expected| expected != Revision::of(&bytes)) {
            return Err(AppError::Stale);
        }
        self.writer(user)?.delete(path)
    }

    /// A page of the trash, newest first, and how many cases it holds.
    pub fn trash(&self, user: &User, offset: i64, limit: i64) -> Result<(Vec<TrashedCase>, i64)> {
        let conn = &mut *self.db.conn()?;
        let shown = |row: cases::Trashed| {
            let path = ProjectPath::parse(&row.file).unwrap_or_default();
            let title = match visible_cases(user, &path, &row.content).cases.as_slice() {
                [only] => Header::read(&only.document, path.stem()).title,
                _ => path.stem().to_owned(),
            };
            TrashedCase { id: row.id, file: row.file, title, deleted_at: row.at, deleted_by: row.by }
        };
        Ok((cases::trashed(conn, None, offset, limit)?.into_iter().map(shown).collect(), cases::count_trashed(conn)?))
    }

    /// Brings a case back with its history and attachments, under another name if its own has been taken.
    pub fn untrash(&self, user: &User, id: i64) -> Result<ProjectPath> {
        let writer = self.writer(user)?;
        let (path, bytes) = self.way_back(id)?;
        writer.put_back(id, &path, &bytes, Expect::New).map(|_| path)
    }

    /// A free name for a trashed case, and its bytes.
    pub(super) fn way_back(&self, id: i64) -> Result<(ProjectPath, Vec<u8>)> {
        let trashed = cases::trashed(&mut *self.db.conn()?, Some(id), 0, 1)?.pop();
        let trashed = trashed.ok_or_else(|| AppError::NotFound("That case is no longer in the trash.".to_owned()))?;
        let own = ProjectPath::parse(&trashed.file)?;
        let mut path = own.clone();
        for attempt in 1.. {
            if !self.project.exists(&path) {
                break;
            }
            let suffix = if attempt == 1 { "restored".to_owned() } else { format!("restored {attempt}") };
            // Under any other name, a convention file would be a case, or nothing. In a folder of its own it is inert.
            path = match own.is_convention() {
                true => own.parent().join(&format!("{} {suffix}/{}", own.stem(), own.name()))?,
                false => {
                    own.parent().join(&format!("{} {suffix}.{}", own.stem(), own.extension().unwrap_or("yaml")))?
                }
            };
        }
        Ok((path, trashed.content))
    }

    /// Removes the trashed cases, their history and their attachments for good. Their runs keep their reports.
    pub fn empty_trash(&self, user: &User) -> Result<usize> {
        user.require(Role::Admin)?;
        let _turn = self.writing.lock();
        let (blobs, purged) = self.db.transaction(|conn| {
            let (blobs, purged) = (attachments::blobs_of_trashed(conn)?, cases::purge_trashed(conn)?);
            self.audit(conn, Some(user), "trash emptied", &format!("Cases removed: {purged}"))?;
            Ok::<_, AppError>((blobs, purged))
        })?;
        self.drop_unused_blobs(&blobs)?;
        Ok(purged)
    }
}
