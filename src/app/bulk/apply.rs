//! Carries out a bulk job, a few files at a time, so that saves and pages go on meanwhile.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::replace::replace_in_steps;
use super::{Bulk, BulkEdit, Item, Task, Writing};
use crate::app::editing::{require_yaml, with_id};
use crate::app::form::set_core_field;
use crate::app::writer::Writer;
use crate::app::{Action, App, AppError, Job, Result, Role, Status, User};
use crate::case::{Header, Node};
use crate::db::{cases, jobs, users, versions};
use crate::formats::yaml;
use crate::project::{Expect, ProjectPath, Put, Revision};

const REPORT_EVERY: Duration = Duration::from_millis(150);
/// How many files are rewritten in one turn of the write lock.
const BATCH: usize = 100;
const MOST_FAULTS: usize = 200;
const STOPPED: &str = "The server stopped before this was finished.";

/// The paths that an item changed.
type Touched = Vec<ProjectPath>;
/// A file's new bytes, and what they replace.
type Text = (Vec<u8>, Expect);

impl App {
    pub(in crate::app) fn do_bulk(&self, job: &mut Job, bulk: Bulk) -> Result<()> {
        // A replacement made twice is a different edit, so a job that was cut off is closed, not resumed.
        if job.status == Status::Running {
            self.claim_unrecorded(job, &bulk)?;
            job.changed = versions::of_job(&mut *self.db.conn()?, job.id)?.len() as i32;
            return Err(AppError::Unavailable(STOPPED.to_owned()));
        }
        job.status = Status::Running;
        let mut user = users::by_id(&mut *self.db.conn()?, job.user_id)?;
        let (mut touched, mut untold, mut reported) = (Vec::new(), 0, Instant::now());
        while job.done < job.total && !job.cancelled && !self.stopping.is_cancelled() {
            if let Err(refusal) = user.require(Role::Editor) {
                job.faults.push(refusal.to_string());
                job.cancelled = true;
                break;
            }
            for outcome in self.do_next(&user, job.id, &bulk, job.done as usize)? {
                match outcome {
                    Ok(paths) => {
                        job.changed += i32::from(!paths.is_empty());
                        touched.extend(paths);
                    }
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
        if !touched.is_empty() && self.queue_commit(&mut *self.db.conn()?, &user, &touched, || job.title.clone())? {
            self.bells.of(crate::app::jobs::Lane::Git).ring();
        }
        Ok(())
    }

    /// Does the item at `at`, and those after it that can be written with it.
    fn do_next(&self, user: &User, job_id: i64, bulk: &Bulk, at: usize) -> Result<Vec<Result<Touched>>> {
        let writer = || Ok::<_, AppError>(self.writer(user)?.for_job(job_id));
        let batch = || bulk.items[at..].par_iter().take(BATCH);
        let one = match &bulk.task {
            Task::Undo(made) => self.undo_one(&writer()?, made[at]),
            Task::MoveBack | Task::Edit(BulkEdit::Move { .. }) => bulk.items[at].relocate(&writer()?),
            Task::Edit(BulkEdit::Delete) => self.delete_one(&writer()?, &bulk.items[at].file),
            Task::Copy => self.copy_one(user, job_id, &bulk.items[at]),
            Task::Write(writing @ Writing { converts: Some(original), .. }) => {
                self.convert_one(&writer()?, writing, *original, &bulk.items, at)
            }
            Task::Write(Writing { cases, .. }) => {
                let texts =
                    batch().zip(&cases[at..]).map(|(item, (text, seen))| self.imported(&item.file, text, *seen));
                let texts = texts.collect();
                return put_each(&writer()?, &bulk.items[at..], texts, Action::Imported);
            }
            Task::Edit(edit) => {
                let texts = batch().map(|item| self.edited(&item.file, edit)).collect();
                return put_each(&writer()?, &bulk.items[at..], texts, Action::Edited);
            }
        };
        Ok(vec![one])
    }

    fn delete_one(&self, writer: &Writer<'_>, file: &ProjectPath) -> Result<Touched> {
        match self.project.is_folder(file) {
            true => writer.remove_folder(file).map(|()| Vec::new()),
            false => writer.delete(file).map(|_| vec![file.clone()]),
        }
    }

    fn copy_one(&self, user: &User, job_id: i64, item: &Item) -> Result<Touched> {
        let Item { file, to: Some(to) } = item else { return Ok(Vec::new()) };
        let (original, bytes) = self.read_recorded(file)?;
        let writer = self.writer(user)?.for_job(job_id);
        let bytes = if to.is_case() && to.is_yaml() { with_id(&bytes, |id| self.index.free_id(id))? } else { bytes };
        writer.put_copy(original.id, to, &bytes, Action::Duplicated)?;
        Ok(vec![to.clone()])
    }

    fn convert_one(
        &self,
        writer: &Writer<'_>,
        writing: &Writing,
        (original, seen): (i64, Revision),
        items: &[Item],
        at: usize,
    ) -> Result<Touched> {
        let file = &items[at].file;
        if let Some((text, _)) = writing.cases.get(at) {
            writer.put_copy(original, file, text.as_bytes(), Action::Converted)?;
            return Ok(vec![file.clone()]);
        }
        let is_written = |(item, (text, _)): (&Item, &(String, _))| {
            self.project.read(&item.file).is_ok_and(|it| it == text.as_bytes())
        };
        if seen != Revision::of(&self.project.read(file)?) || !items.iter().zip(&writing.cases).all(is_written) {
            return Err(AppError::Conflict("kept, since the new files do not hold all that it does".to_owned()));
        }
        writer.delete(file).map(|_| vec![file.clone()])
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

    fn undo_one(&self, writer: &Writer<'_>, (case_id, version, action): (i64, Option<i32>, Action)) -> Result<Touched> {
        let Some(version) = version else { return Ok(vec![self.untrash_with(writer, case_id)?]) };
        let row = cases::by_id(&mut *self.db.conn()?, case_id)?;
        let row = row.ok_or_else(|| {
            AppError::NotFound("A case has been deleted since, and was left in the trash.".to_owned())
        })?;
        let file = ProjectPath::parse(&row.file)?;
        let numbered = |version: i32| Ok::<_, AppError>(versions::numbered(&mut *self.db.conn()?, case_id, version)?);
        let (made, before) = (numbered(version)?, numbered(version - 1)?);
        let now = self.project.read(&file)?;
        let is_untouched = made.as_ref().is_some_and(|made| made.content == now);
        match before {
            _ if !is_untouched => Err(AppError::Conflict(format!("{file}: changed since, so it was left as it is"))),
            Some(before) if action != Action::Duplicated => writer
                .put_back(case_id, &file, &before.content, Expect::Revision(Revision::of(&now)))
                .map(|_| vec![file]),
            _ => writer.delete(&file).map(|_| vec![file]),
        }
    }
}

/// Writes the texts of the first items. One that is as its file was is left alone, valid or not.
fn put_each(
    writer: &Writer<'_>,
    items: &[Item],
    texts: Vec<Result<Text>>,
    action: Action,
) -> Result<Vec<Result<Touched>>> {
    let is_new = |(bytes, expect): &Text| *expect != Expect::Revision(Revision::of(bytes));
    let puts = items.iter().zip(&texts).filter_map(|(item, text)| {
        let (bytes, expect) = text.as_ref().ok().filter(|text| is_new(text))?;
        Some(Put { path: &item.file, bytes, expect: *expect })
    });
    let mut written = writer.put_all(&puts.collect::<Vec<_>>(), action)?.into_iter();
    let outcome = |(item, text): (&Item, Result<Text>)| match is_new(&text?) {
        true => written.next().expect("each has an outcome").map(|_| vec![item.file.clone()]),
        false => Ok(Vec::new()),
    };
    Ok(items.iter().zip(texts).map(outcome).collect())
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

impl Item {
    fn relocate(&self, writer: &Writer<'_>) -> Result<Touched> {
        self.to.as_ref().map_or(Ok(Vec::new()), |to| writer.relocate(&self.file, to))
    }
}
