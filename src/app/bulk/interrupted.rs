//! Gives a job that a crash cut off what it had changed but not recorded, so that its undo and its commit reach that.

use std::collections::{HashMap, HashSet};

use super::{Bulk, BulkEdit, Item, Task, Writing, is_new_case};
use crate::app::editing::with_id;
use crate::app::{Action, App, AppError, Job, Result};
use crate::case::Node;
use crate::db::attachments;
use crate::db::cases::{self, CaseRow};
use crate::db::versions::{self, Note, Version};
use crate::formats::yaml;
use crate::project::ProjectPath;

impl App {
    pub(super) fn claim_unrecorded(&self, job: &mut Job, bulk: &Bulk) -> Result<()> {
        match &bulk.task {
            Task::MoveBack | Task::Edit(BulkEdit::Move { .. }) => return self.claim_moved(job, &bulk.items),
            Task::Edit(BulkEdit::Delete) => {
                let files: HashSet<&str> = bulk.items.iter().map(|item| item.file.as_str()).collect();
                self.claim_removed(job, |row| files.contains(row.file.as_str()))
            }
            Task::Undo(made) => {
                let ids: HashSet<i64> = made.iter().filter(|it| is_new_case(it)).map(|(id, ..)| *id).collect();
                self.claim_removed(job, |row| ids.contains(&row.id))
            }
            Task::Write(Writing { converts: Some((id, _)), .. }) => {
                self.claim_written(job, bulk)?;
                self.claim_removed(job, |row| row.id == *id)
            }
            _ => self.claim_written(job, bulk),
        }?;
        job.changed = versions::of_job(&mut *self.db.conn()?, job.id)?.len() as i32;
        Ok(())
    }

    /// The start has recorded them as edits on disk. One counts as the job's if it holds just what the job would write.
    fn claim_written(&self, job: &Job, bulk: &Bulk) -> Result<()> {
        let written = bulk.items.iter().map(|item| item.to.as_ref().unwrap_or(&item.file).as_str());
        let places: HashMap<&str, usize> = written.zip(0..).collect();
        let conn = &mut *self.db.conn()?;
        let found = versions::outside_jobs(conn, vec![Action::Disk, Action::Found], job.created_at)?;
        for Version { id, case_id, version, file, content, .. } in found {
            let (Some(&at), Some(version)) = (places.get(file.as_str()), version) else { continue };
            let reads_as = |intended: Option<Node>| intended.is_some() && intended == yaml::read_case(&content).ok();
            let (is_own, action, original) = match &bulk.task {
                Task::Edit(edit) => {
                    let before = versions::numbered(conn, case_id, version - 1)?;
                    let mut document = before.and_then(|before| yaml::read_case(&before.content).ok());
                    document.iter_mut().for_each(|document| edit.change(document));
                    (reads_as(document), Action::Edited, None)
                }
                Task::Write(Writing { cases, converts, .. }) => {
                    let document = cases.get(at).and_then(|(text, _)| yaml::read_case(text.as_bytes()).ok());
                    let action = if converts.is_some() { Action::Converted } else { Action::Imported };
                    (reads_as(document), action, converts.map(|(original, _)| original))
                }
                Task::Copy => {
                    let from = &bulk.items[at].file;
                    let original = cases::by_file(conn, from.as_str())?.map(|row| row.id);
                    (version == 1 && self.is_copy_of(from, &content), Action::Duplicated, original)
                }
                Task::MoveBack | Task::Undo(_) => break,
            };
            if is_own {
                original.map_or(Ok(()), |original| attachments::copy(conn, original, case_id))?;
                versions::give_to_job(conn, id, job.id, &job.user, action)?;
            }
        }
        Ok(())
    }

    /// A copy of a case has an id of its own.
    fn is_copy_of(&self, original: &ProjectPath, copy: &[u8]) -> bool {
        let id = |_: &str| yaml::read_case(copy).unwrap_or_default().text_at("id").unwrap_or_default().to_owned();
        self.project.read(original).is_ok_and(|bytes| bytes == copy || with_id(&bytes, id).is_ok_and(|it| it == copy))
    }

    /// Progress is stored only now and then, and a folder need not hold a case, so the disk tells how far a job came.
    fn claim_moved(&self, job: &mut Job, items: &[Item]) -> Result<()> {
        let exists = |path: &ProjectPath| self.project.exists(path);
        let (rest, mut arrived) = (&items[job.done as usize..], HashSet::new());
        let has_moved = |item: &Item| !exists(&item.file) && item.to.as_ref().is_some_and(exists);
        for item in &rest[..rest.iter().rposition(has_moved).map_or(0, |last| last + 1)] {
            if has_moved(item) {
                arrived.extend(item.to.clone());
                job.changed += 1;
            } else {
                job.faults.push(format!("{}: not moved", item.file));
            }
            job.done += 1;
        }
        // The start has recorded the last of them as moves on disk, which have no author.
        let conn = &mut *self.db.conn()?;
        for Version { id, file, author, .. } in versions::outside_jobs(conn, vec![Action::Moved], job.created_at)? {
            let file = ProjectPath::parse(&file)?;
            if author.is_none() && file.ancestors().chain([file.clone()]).any(|it| arrived.contains(&it)) {
                versions::give_to_job(conn, id, job.id, &job.user, Action::Moved)?;
            }
        }
        Ok(())
    }

    /// The start has taken them for files that vanished, which are not in the trash.
    fn claim_removed(&self, job: &Job, is_doomed: impl Fn(&CaseRow) -> bool) -> Result<()> {
        let note = Note { author: Some(job.user.clone()), job_id: Some(job.id), ..Note::anonymous(Action::Deleted) };
        let _turn = self.writing.lock();
        self.db.transaction(|conn| {
            for row in cases::missing(conn)?.into_iter().filter(is_doomed) {
                cases::trash(conn, row.id, &job.user)?;
                versions::log_delete(conn, row.id, &row.file, &note)?;
            }
            Ok::<_, AppError>(())
        })?;
        self.lists_changed();
        Ok(())
    }
}
