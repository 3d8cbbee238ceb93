//! Gives a job that a crash cut off the files which it had written but not recorded, so that its undo reaches them.

use std::collections::HashMap;

use super::{Bulk, Task};
use crate::app::{Action, App, Job, Result};
use crate::db::versions::{self, Version};
use crate::formats::yaml;

impl App {
    /// The start has recorded them as edits on disk. One counts as the job's if it holds just what the job would write.
    pub(super) fn claim_unrecorded(&self, job: &Job, bulk: &Bulk) -> Result<()> {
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
}
