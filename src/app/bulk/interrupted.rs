//! Gives a job that a crash cut off the files which it had written or removed but not recorded, so that its undo reaches them.

use std::collections::HashMap;

use super::{Bulk, BulkEdit, Task};
use crate::app::{Action, App, AppError, Job, Result};
use crate::db::cases;
use crate::db::versions::{self, Note, Version};
use crate::formats::yaml;

impl App {
    /// The start has recorded them as edits on disk. One counts as the job's if it holds just what the job would write.
    pub(super) fn claim_unrecorded(&self, job: &Job, bulk: &Bulk) -> Result<()> {
        if matches!(bulk.task, Task::Edit(BulkEdit::Delete)) {
            return self.claim_removed(job, bulk);
        }
        let places: HashMap<&str, usize> = bulk.items.iter().map(|item| item.file.as_str()).zip(0..).collect();
        let conn = &mut *self.db.conn()?;
        for Version { id, case_id, version, file, content, .. } in versions::from_disk_since(conn, job.created_at)? {
            let (Some(&at), Some(version)) = (places.get(file.as_str()), version) else { continue };
            let (intended, action) = match &bulk.task {
                Task::Edit(edit) => {
                    let before = versions::numbered(conn, case_id, version - 1)?;
                    let mut document = before.and_then(|before| yaml::read_case(&before.content).ok());
                    document.iter_mut().for_each(|document| edit.change(document));
                    (document, Action::Edited)
                }
                Task::Write(writing) if writing.converts.is_none() => {
                    (yaml::read_case(writing.cases[at].0.as_bytes()).ok(), Action::Imported)
                }
                _ => break,
            };
            if intended.is_some() && intended == yaml::read_case(&content).ok() {
                versions::give_to_job(conn, id, job.id, &job.user, action)?;
            }
        }
        Ok(())
    }

    /// The start has taken them for files that vanished, which are not in the trash.
    fn claim_removed(&self, job: &Job, bulk: &Bulk) -> Result<()> {
        let files: Vec<&str> = bulk.items.iter().map(|item| item.file.as_str()).collect();
        let note = Note { author: Some(job.user.clone()), job_id: Some(job.id), ..Note::anonymous(Action::Deleted) };
        let _turn = self.writing.lock();
        self.db.transaction(|conn| {
            for row in cases::by_files(conn, &files)?.iter().filter(|row| row.missing) {
                cases::trash(conn, row.id, &job.user)?;
                versions::log_delete(conn, row.id, &row.file, &note)?;
            }
            Ok::<_, AppError>(())
        })?;
        self.lists_changed();
        Ok(())
    }
}
