//! Carries out a bulk job, one file at a time, so that saves and pages go on meanwhile.

use std::time::{Duration, Instant};

use super::replace::replace_in_steps;
use super::{Bulk, BulkEdit, Item, Task, Writing};
use crate::app::editing::{require_yaml, with_id};
use crate::app::form::set_core_field;
use crate::app::writer::Writer;
use crate::app::{Action, App, AppError, Job, Result, Role, Status, User};
use crate::case::{Header, Node};
use crate::db::{cases, jobs, users, versions};
use crate::formats::yaml;
use crate::project::{Expect, ProjectPath, Revision};

const REPORT_EVERY: Duration = Duration::from_millis(150);
const MOST_FAULTS: usize = 200;
const STOPPED: &str = "The server stopped before this was finished.";

/// The paths that an item changed.
type Touched = Vec<ProjectPath>;

impl App {
    pub(in crate::app) fn do_bulk(&self, job: &mut Job, bulk: Bulk) -> Result<()> {
        // A replacement made twice is a different edit, so a job that was cut off is closed, not resumed.
        if job.status == Status::Running {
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
            match self.do_item(&user, job.id, &bulk, job.done as usize) {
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

    fn do_item(&self, user: &User, job_id: i64, bulk: &Bulk, at: usize) -> Result<Touched> {
        let writer = || Ok::<_, AppError>(self.writer(user)?.for_job(job_id));
        match &bulk.task {
            Task::Undo(made) => self.undo_one(&writer()?, made[at]),
            Task::Edit(edit) => self.edit_one(&writer()?, edit, &bulk.items[at]),
            Task::MoveBack => bulk.items[at].relocate(&writer()?),
            Task::Write(writing) => self.write_one(&writer()?, writing, &bulk.items, at),
            Task::Copy => {
                let Item { file, to: Some(to) } = &bulk.items[at] else { return Ok(Vec::new()) };
                let (original, bytes) = self.read_recorded(file)?;
                let writer = writer()?;
                let bytes =
                    if to.is_case() && to.is_yaml() { with_id(&bytes, |id| self.index.free_id(id))? } else { bytes };
                writer.put_copy(original.id, to, &bytes, Action::Duplicated)?;
                Ok(vec![to.clone()])
            }
        }
    }

    fn write_one(&self, writer: &Writer<'_>, writing: &Writing, items: &[Item], at: usize) -> Result<Touched> {
        let file = &items[at].file;
        match (writing.cases.get(at), writing.converts) {
            (Some((text, _)), Some((original, _))) => {
                writer.put_copy(original, file, text.as_bytes(), Action::Converted)?;
            }
            (Some((text, None)), None) => {
                writer.put(file, text.as_bytes(), Expect::New, Action::Imported)?;
            }
            (Some((text, Some(seen))), None) => {
                let mut document = yaml::read_case(text.as_bytes())?;
                document.forget_lines();
                // Laid over the file, the case keeps its comments.
                let bytes =
                    yaml::edit(&self.project.read(file)?, &document).unwrap_or_else(|_| text.clone().into_bytes());
                writer.put(file, &bytes, Expect::Revision(*seen), Action::Imported)?;
            }
            (None, converts) => {
                let is_written = |(item, (text, _)): (&Item, &(String, _))| {
                    self.project.read(&item.file).is_ok_and(|it| it == text.as_bytes())
                };
                let is_unchanged = converts.map(|(_, seen)| seen) == Some(Revision::of(&self.project.read(file)?));
                if !is_unchanged || !items.iter().zip(&writing.cases).all(is_written) {
                    return Err(AppError::Conflict(
                        "kept, since the new files do not hold all that it does".to_owned(),
                    ));
                }
                writer.delete(file)?;
            }
        }
        Ok(vec![file.clone()])
    }

    fn edit_one(&self, writer: &Writer<'_>, edit: &BulkEdit, item: &Item) -> Result<Touched> {
        let file = &item.file;
        let set_tags = |document: &mut Node, change: &dyn Fn(&mut Vec<String>)| {
            let old = Header::read(document, "").tags;
            let mut tags = old.clone();
            change(&mut tags);
            if tags != old {
                set_core_field(document, "tags", &tags.join(", "));
            }
        };
        match edit {
            BulkEdit::Set { field, value } => {
                self.rewrite(writer, file, |document| set_core_field(document, field, value))
            }
            BulkEdit::Replace { find, with } => {
                self.rewrite(writer, file, |document| replace_in_steps(document, find, with))
            }
            BulkEdit::AddTag { value } => self.rewrite(writer, file, |document| {
                set_tags(document, &|tags| {
                    let new: Vec<String> =
                        Header::split_tags(value).into_iter().filter(|tag| !tags.contains(tag)).collect();
                    tags.extend(new);
                });
            }),
            BulkEdit::RemoveTag { value } => self.rewrite(writer, file, |document| {
                set_tags(document, &|tags| tags.retain(|tag| !Header::split_tags(value).contains(tag)));
            }),
            BulkEdit::Move { .. } => item.relocate(writer),
            BulkEdit::Delete if self.project.is_folder(file) => writer.remove_folder(file).map(|()| Vec::new()),
            BulkEdit::Delete => writer.delete(file).map(|_| vec![file.clone()]),
        }
    }

    fn rewrite(&self, writer: &Writer<'_>, file: &ProjectPath, change: impl FnOnce(&mut Node)) -> Result<Touched> {
        require_yaml(file)?;
        if !file.is_tracked() {
            return Err(AppError::BadInput("this is not a case".to_owned()));
        }
        let bytes = self.project.read(file)?;
        let mut document = yaml::read_case(&bytes)?;
        change(&mut document);
        let edited = yaml::edit(&bytes, &document)?;
        if edited == bytes {
            return Ok(Vec::new());
        }
        writer.put(file, &edited, Expect::Revision(Revision::of(&bytes)), Action::Edited)?;
        Ok(vec![file.clone()])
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

impl Item {
    fn relocate(&self, writer: &Writer<'_>) -> Result<Touched> {
        self.to.as_ref().map_or(Ok(Vec::new()), |to| writer.relocate(&self.file, to))
    }
}
