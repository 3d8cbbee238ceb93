//! Carries out a bulk job, a few files at a time, so that saves and pages go on meanwhile.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::batch::{Outcomes, Sourced, Text, as_changes, delete_each, put_each, put_sourced};
use super::replace::replace_in_steps;
use super::{Bulk, BulkEdit, Item, Made, Task, Writing, is_new_case};
use crate::app::editing::{require_yaml, with_id};
use crate::app::form::set_core_field;
use crate::app::writer::{Source, Writer};
use crate::app::{Action, App, AppError, Job, Result, Role, Status, User};
use crate::case::{Header, Node};
use crate::db::cases::CaseRow;
use crate::db::{cases, jobs, users, versions};
use crate::formats::yaml;
use crate::project::{Expect, ProjectPath, Revision};

const REPORT_EVERY: Duration = Duration::from_millis(150);
/// How many files are rewritten in one turn of the write lock.
const BATCH: usize = 100;
const MOST_FAULTS: usize = 200;
const STOPPED: &str = "The server stopped before this was finished.";

impl App {
    pub(in crate::app) fn do_bulk(&self, job: &mut Job, bulk: Bulk) -> Result<()> {
        let outcome = match job.status {
            // A replacement made twice is a different edit, so a job that was cut off is closed, not resumed.
            Status::Running => self.claim_unrecorded(job, &bulk).and(Err(AppError::Unavailable(STOPPED.to_owned()))),
            _ => self.do_batches(job, &bulk),
        };
        let committed = self.queue_commit_of(job);
        job.faults.extend(committed.err().map(|error| format!("It was not committed to git. {error:#}")));
        outcome
    }

    fn do_batches(&self, job: &mut Job, bulk: &Bulk) -> Result<()> {
        job.status = Status::Running;
        let mut user = users::by_id(&mut *self.db.conn()?, job.user_id)?;
        let (mut untold, mut reported) = (0, Instant::now());
        while job.done < job.total && !job.cancelled && !self.stopping.is_cancelled() {
            if let Err(refusal) = user.require(Role::Editor) {
                job.faults.push(refusal.to_string());
                job.cancelled = true;
                break;
            }
            for outcome in self.do_next(&user, job.id, bulk, job.done as usize)? {
                match outcome {
                    Ok(has_changed) => job.changed += i32::from(has_changed),
                    Err(error) if job.faults.len() < MOST_FAULTS => {
                        let file = bulk.items.get(job.done as usize).map(|item| format!("{}: ", item.file));
                        job.faults.push(format!("{}{error}", file.unwrap_or_default()));
                    }
                    Err(_) => untold += 1,
                }
                job.done += 1;
            }
            if reported.elapsed() > REPORT_EVERY {
                job.cancelled = jobs::report(&mut *self.db.conn()?, job)?;
                user = users::by_id(&mut *self.db.conn()?, job.user_id)?;
                reported = Instant::now();
            }
        }
        job.faults.extend((untold > 0).then(|| format!("…and {untold} more.")));
        job.faults.extend((job.done < job.total && !job.cancelled).then(|| STOPPED.to_owned()));
        Ok(())
    }

    /// Does the item at `at`, and those after it that can be written with it.
    fn do_next(&self, user: &User, job_id: i64, bulk: &Bulk, at: usize) -> Result<Outcomes> {
        let writer = || Ok::<_, AppError>(self.writer(user)?.for_job(job_id));
        let batch = || bulk.items[at..].par_iter().take(BATCH);
        // A folder takes a turn of its own.
        let files = bulk.items.iter().skip(at).take(BATCH).take_while(|item| !self.project.is_folder(&item.file));
        let files = || &bulk.items[at..][..files.count().max(1)];
        match &bulk.task {
            Task::Undo(made) => self.undo_each(&writer()?, &made[at..]),
            Task::MoveBack | Task::Edit(BulkEdit::Move { .. }) => {
                let wishes = files().iter().map(|item| (&item.file, item.to.as_ref().unwrap_or(&item.file)));
                writer()?.relocate_all(&wishes.collect::<Vec<_>>()).map(as_changes)
            }
            Task::Edit(BulkEdit::Delete) if self.project.is_folder(&bulk.items[at].file) => {
                Ok(vec![writer()?.remove_folder(&bulk.items[at].file).map(|()| false)])
            }
            Task::Edit(BulkEdit::Delete) => {
                delete_each(&writer()?, files().iter().map(|it| Ok((it.file.clone(), None))))
            }
            Task::Copy => self.copy_each(user, job_id, files()),
            Task::Write(Writing { converts: Some((_, seen)), cases, .. }) if at == cases.len() => {
                let original = self.converted(cases, *seen, &bulk.items);
                delete_each(&writer()?, [original.map(|file| (file, Some(*seen)))])
            }
            Task::Write(Writing { converts: Some((original, _)), cases, .. }) => {
                let copy = |(item, (text, _)): (&Item, &(String, _))| {
                    Ok((Source::CopyOf(*original), item.file.clone(), (text.clone().into_bytes(), Expect::New)))
                };
                let texts = batch().zip(&cases[at..]).map(copy).collect();
                put_sourced(&writer()?, texts, Action::Converted)
            }
            Task::Write(Writing { cases, .. }) => {
                let texts =
                    batch().zip(&cases[at..]).map(|(item, (text, seen))| self.imported(&item.file, text, *seen));
                let texts = texts.collect();
                put_each(&writer()?, &bulk.items[at..], texts, Action::Imported)
            }
            Task::Edit(edit) => {
                let texts = batch().map(|item| self.edited(&item.file, edit)).collect();
                put_each(&writer()?, &bulk.items[at..], texts, Action::Edited)
            }
        }
    }

    fn copy_each(&self, user: &User, job_id: i64, items: &[Item]) -> Result<Outcomes> {
        let originals: Vec<_> = items.iter().map(|item| self.read_recorded(&item.file)).collect();
        let (writer, mut new_ids) = (self.writer(user)?.for_job(job_id), HashSet::new());
        let copy = |(item, original): (&Item, Result<(CaseRow, Vec<u8>)>)| {
            let ((original, bytes), to) = (original?, item.to.as_ref().unwrap_or(&item.file));
            let new_id = |like: &str| {
                let id = self.index.free_id_beside(like, &new_ids);
                new_ids.insert(id.clone());
                id
            };
            let bytes = if to.is_case() && to.is_yaml() { with_id(&bytes, new_id)? } else { bytes };
            Ok((Source::CopyOf(original.id), to.clone(), (bytes, Expect::New)))
        };
        put_sourced(&writer, items.iter().zip(originals).map(copy).collect(), Action::Duplicated)
    }

    /// The file that the cases came from, which is the last item, may go once they are all written.
    fn converted(&self, cases: &[(String, Option<Revision>)], seen: Revision, items: &[Item]) -> Result<ProjectPath> {
        let file = &items[cases.len()].file;
        let is_written = |(item, (text, _)): (&Item, &(String, _))| {
            self.project.read(&item.file).is_ok_and(|it| it == text.as_bytes())
        };
        if seen != Revision::of(&self.project.read(file)?) || !items.iter().zip(cases).all(is_written) {
            return Err(AppError::Conflict("kept, since the new files do not hold all that it does".to_owned()));
        }
        Ok(file.clone())
    }

    fn imported(&self, file: &ProjectPath, text: &str, seen: Option<Revision>) -> Result<Text> {
        let Some(seen) = seen else { return Ok((text.into(), Expect::New)) };
        let mut document = yaml::read_case(text.as_bytes())?;
        document.forget_lines();
        // Laid over the file, the case keeps its comments.
        let bytes = yaml::edit(&self.project.read(file)?, &document).unwrap_or_else(|_| text.into());
        Ok((bytes, Expect::Revision(seen)))
    }

    fn edited(&self, file: &ProjectPath, edit: &BulkEdit) -> Result<Text> {
        require_yaml(file)?;
        if !file.is_tracked() {
            return Err(AppError::BadInput("this is not a case".to_owned()));
        }
        let bytes = self.project.read(file)?;
        let mut document = yaml::read_case(&bytes)?;
        edit.change(&mut document);
        Ok((yaml::edit(&bytes, &document)?, Expect::Revision(Revision::of(&bytes))))
    }

    /// Takes the first entries, as long as they are undone in the same way.
    fn undo_each(&self, writer: &Writer<'_>, made: &[Made]) -> Result<Outcomes> {
        let deletes = is_new_case(&made[0]);
        let batch = made.iter().take(BATCH).take_while(|it| is_new_case(it) == deletes);
        if !deletes {
            return put_sourced(writer, batch.map(|it| self.before(it)).collect(), Action::Restored);
        }
        delete_each(writer, batch.map(|it| self.untouched(it).map(|(file, revision)| (file, Some(revision)))))
    }

    fn before(&self, made: &Made) -> Result<Sourced> {
        let (case_id, source) = (made.0, Source::PastOf(made.0));
        let Some(version) = made.1 else {
            return self.way_back(case_id).map(|(file, bytes)| (source, file, (bytes, Expect::New)));
        };
        let (file, revision) = self.untouched(made)?;
        let before = versions::numbered(&mut *self.db.conn()?, case_id, version - 1)?.ok_or(AppError::Stale)?;
        Ok((source, file, (before.content, Expect::Revision(revision))))
    }

    /// The case's file, if it still holds the version that the job made.
    fn untouched(&self, &(case_id, version, _): &Made) -> Result<(ProjectPath, Revision)> {
        let conn = &mut *self.db.conn()?;
        let row = cases::by_id(conn, case_id)?.ok_or_else(|| {
            AppError::NotFound("A case has been deleted since, and was left in the trash.".to_owned())
        })?;
        let file = ProjectPath::parse(&row.file)?;
        let now = self.project.read(&file)?;
        match versions::numbered(conn, case_id, version.unwrap_or_default())? {
            Some(made) if made.content == now => Ok((file, Revision::of(&now))),
            _ => Err(AppError::Conflict(format!("{file}: changed since, so it was left as it is"))),
        }
    }
}

impl BulkEdit {
    pub(super) fn change(&self, document: &mut Node) {
        let old = Header::read(document, "").tags;
        let mut tags = old.clone();
        match self {
            Self::Set { field, value } => set_core_field(document, field, value),
            Self::Replace { find, with } => replace_in_steps(document, find, with),
            Self::AddTag { value } => tags.extend(Header::split_tags(value).into_iter().filter(|it| !old.contains(it))),
            Self::RemoveTag { value } => tags.retain(|tag| !Header::split_tags(value).contains(tag)),
            Self::Move { .. } | Self::Delete => {}
        }
        if tags != old {
            set_core_field(document, "tags", &tags.join(", "));
        }
    }
}
