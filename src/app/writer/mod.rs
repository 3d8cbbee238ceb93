//! Every change that the server makes to a file: write it, record its version, tell the index.

mod moving;
mod taking_back;

use std::collections::{HashMap, HashSet};

use parking_lot::MutexGuard;
use rayon::prelude::*;

use self::taking_back::{Done, take_back};
use super::{Action, App, AppError, Result, Role, User};
use crate::db::versions::{self, NewVersion, Note, Recorded};
use crate::db::{Conn, attachments, cases};
use crate::project::{Expect, ProjectPath, Put, Revision, Written, with_passed};
use crate::run::Checker;
use crate::run::agent::Traces;

/// The right to change files, which one request or job has at a time.
pub(super) struct Writer<'a> {
    app: &'a App,
    user: &'a User,
    bug: Option<String>,
    job_id: Option<i64>,
    _turn: MutexGuard<'a, ()>,
}

/// The case that some bytes come from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// They are a new file, which gets its attachments.
    CopyOf(i64),
    /// It held them earlier, and may be in the trash.
    PastOf(i64),
}

impl App {
    pub(super) fn writer<'a>(&'a self, user: &'a User) -> Result<Writer<'a>> {
        user.require(Role::Editor)?;
        Ok(Writer { app: self, user, bug: None, job_id: None, _turn: self.writing.lock() })
    }

    /// Refuses a place that only admins may change.
    pub(super) fn check_place(&self, user: &User, path: &ProjectPath) -> Result<()> {
        user.require(Role::Editor)?;
        if !user.can(Role::Admin) && self.project.needs_admin(path) {
            return Err(AppError::Forbidden(format!("Only an admin may change `{path}`.")));
        }
        Ok(())
    }

    fn check_file(&self, user: &User, path: &ProjectPath) -> Result<()> {
        self.check_place(user, path)?;
        match path.is_tracked() || path.is_tree() || path.is_plan() || path.is_baseline() {
            true => Ok(()),
            false if path.member().is_some() => Err(AppError::BadInput(format!(
                "It is one of several cases in `{}`. Edit that file, or convert it to YAML first.",
                path.file()
            ))),
            false if path.is_excluded() => Err(not_a_suite(path)),
            false => Err(AppError::BadInput(format!(
                "`{path}` cannot be a case: a case's name ends in .yaml, .md, .csv or the like."
            ))),
        }
    }
}

impl Writer<'_> {
    /// The bug that the edit is made for.
    pub fn for_bug(self, bug: Option<&str>) -> Self {
        Self { bug: bug.map(str::trim).filter(|bug| !bug.is_empty()).map(str::to_owned), ..self }
    }

    /// A job commits to git once, when it ends.
    pub fn for_job(self, job_id: i64) -> Self {
        Self { job_id: Some(job_id), ..self }
    }

    pub fn put(&self, path: &ProjectPath, bytes: &[u8], expect: Expect, action: Action) -> Result<Written> {
        self.put_all(&[Put { path, bytes, expect }], action)?.remove(0)
    }

    /// Each file succeeds or fails on its own. Their versions are recorded together.
    pub fn put_all<'p>(&self, puts: &[Put<'p>], action: Action) -> Result<Vec<Result<Written>>> {
        let checker = Checker::new(&self.app.project);
        let (app, user) = (self.app, self.user);
        let check = |put: &Put<'p>| {
            app.check_file(user, put.path)?;
            checker.check(put.path, put.bytes)?;
            Ok::<_, AppError>(*put)
        };
        let checked: Vec<_> = match puts {
            // A save does not queue behind other work in the thread pool.
            [only] => vec![check(only)],
            _ => puts.par_iter().map(check).collect(),
        };
        with_passed(checked, |valid| self.write(valid, action, &HashMap::new()))
    }

    pub fn put_copy(&self, original: i64, path: &ProjectPath, bytes: &[u8], action: Action) -> Result<Written> {
        self.put_from(&[(Source::CopyOf(original), Put { path, bytes, expect: Expect::New })], action)?.remove(0)
    }

    pub fn put_back(&self, id: i64, path: &ProjectPath, bytes: &[u8], expect: Expect) -> Result<Written> {
        self.put_from(&[(Source::PastOf(id), Put { path, bytes, expect })], Action::Restored)?.remove(0)
    }

    /// As [`Self::put_all`], for bytes that a case has held, valid or not.
    pub fn put_from(&self, sourced: &[(Source, Put<'_>)], action: Action) -> Result<Vec<Result<Written>>> {
        // Of two with one name, the first is written.
        let sources = sourced.iter().rev().map(|(source, put)| (put.path.as_str(), *source)).collect();
        let checked = sourced.iter().map(|(_, put)| self.check_file(put.path).map(|()| *put));
        with_passed(checked, |allowed| self.write(allowed, action, &sources))
    }

    /// Gives the case `id` a file in another format in place of its own, unless that has changed.
    pub fn reformat(
        &self,
        id: i64,
        (from, revision): (&ProjectPath, Revision),
        to: &ProjectPath,
        bytes: &[u8],
        action: Action,
    ) -> Result<()> {
        self.check_file(from)?;
        self.check_file(to)?;
        let project = &self.app.project;
        let written = project.write_unchecked(to, bytes, Expect::New)?;
        let removed =
            project.remove(from, revision).inspect_err(|_| take_back(project, &[Done::Wrote(to, &written)]))?;
        let paths = [from.clone(), to.clone()];
        let traces = Traces::follow(project, &[(from.clone(), to.clone())], |_| true);
        let mut done = vec![Done::Replaced((from, &removed), (to, written.revision))];
        done.extend(traces.iter().map(|(old, new)| Done::MovedTrace(old, new)));
        let files: Vec<_> = paths.iter().chain(traces.iter().flat_map(|(old, new)| [old, new])).cloned().collect();
        self.record(&done, &paths, &files, action, |conn| {
            cases::place(conn, id, to.as_str(), &self.user.name)?;
            self.append(conn, to, bytes, action)
        })
    }

    fn write(&self, puts: &[Put<'_>], action: Action, sources: &HashMap<&str, Source>) -> Result<Vec<Result<Written>>> {
        // What is about to be replaced must be a version too, even if the watcher has not seen it yet.
        let paths: HashSet<ProjectPath> = puts.iter().map(|put| put.path.clone()).collect();
        self.app.record_from_disk(&Vec::from_iter(paths))?;
        let outcomes = self.app.project.write_all(puts)?;
        let changed: Vec<(&Put<'_>, &Written)> = (puts.iter().zip(&outcomes))
            .filter_map(|(put, outcome)| Some((put, outcome.as_ref().ok().filter(|written| written.changed)?)))
            .collect();
        let paths: Vec<ProjectPath> = changed.iter().map(|(put, _)| put.path.clone()).collect();
        let done: Vec<_> = changed.iter().map(|(put, written)| Done::Wrote(put.path, written)).collect();
        self.record(&done, &paths, &paths, action, |conn| {
            // A new case is not the one that has vanished from this name.
            let new = changed.iter().filter(|(put, _)| put.expect == Expect::New);
            for vanished in cases::by_files(conn, &new.map(|(put, _)| put.path.as_str()).collect::<Vec<_>>())? {
                cases::trash(conn, vanished.id, &self.user.name)?;
            }
            for file in paths.iter().map(ProjectPath::as_str) {
                if let Some(Source::PastOf(id)) = sources.get(file) {
                    cases::place(conn, *id, file, &self.user.name)?;
                }
            }
            let new = changed.iter().map(|(put, written)| NewVersion {
                file: put.path.as_str(),
                revision: written.revision.as_bytes(),
                content: put.bytes,
                note: self.note(match (action, put.expect) {
                    (Action::Imported, Expect::Revision(_)) => Action::Reimported,
                    _ => action,
                }),
            });
            let recorded = versions::append(conn, &new.collect::<Vec<_>>())?;
            for Recorded { case_id, file, .. } in &recorded {
                if let Some(Source::CopyOf(original)) = sources.get(file.as_str()) {
                    attachments::copy(conn, *original, *case_id)?;
                }
            }
            Ok(recorded)
        })?;
        Ok(outcomes.into_iter().map(|outcome| Ok(outcome?)).collect())
    }

    fn append(&self, conn: &mut Conn, path: &ProjectPath, content: &[u8], action: Action) -> Result<Vec<Recorded>> {
        let revision = Revision::of(content);
        let version =
            NewVersion { file: path.as_str(), revision: revision.as_bytes(), content, note: self.note(action) };
        Ok(versions::append(conn, &[version])?)
    }

    /// Runs the database's part of a change to `paths`, which are or hold `files`, and then all that follows from it.
    /// If the database refuses, what was `done` on disk is taken back.
    fn record(
        &self,
        done: &[Done<'_>],
        paths: &[ProjectPath],
        files: &[ProjectPath],
        action: Action,
        change: impl FnOnce(&mut Conn) -> Result<Vec<Recorded>>,
    ) -> Result<()> {
        if done.is_empty() {
            return Ok(());
        }
        let outcome = self.app.db.transaction(|conn| {
            let recorded = change(conn)?;
            let message = || commit_message(action, paths, self.bug.as_deref());
            Ok::<_, AppError>((
                recorded,
                self.job_id.is_none() && self.app.queue_commit(conn, self.user, files, message)?,
            ))
        });
        let (recorded, is_committing) = outcome.inspect_err(|_| take_back(&self.app.project, done))?;
        self.app.index.refresh(paths);
        self.app.lists_changed();
        if is_committing {
            self.app.bells.of(super::jobs::Lane::Git).ring();
        }
        for version in recorded {
            self.app.stamps.stamp(version.id, self.app.index.get(&version.file.parse()?).as_deref());
        }
        Ok(())
    }

    fn note(&self, action: Action) -> Note {
        Note {
            action,
            author: Some(self.user.name.clone()),
            bug: self.bug.clone(),
            git_commit: None,
            job_id: self.job_id,
        }
    }

    fn check_file(&self, path: &ProjectPath) -> Result<()> {
        self.app.check_file(self.user, path)
    }
}

pub(super) fn not_a_suite(path: &ProjectPath) -> AppError {
    let names = "names that start with _, . or README, and node_modules";
    AppError::BadInput(format!("`{path}` is no place for cases: {names}, are kept for other things."))
}

fn commit_message(action: Action, paths: &[ProjectPath], bug: Option<&str>) -> String {
    let verb = match action {
        Action::Created | Action::Uploaded | Action::Duplicated => "Add",
        Action::Imported => "Import",
        Action::Converted => "Convert",
        Action::Restored => "Restore",
        Action::Moved => "Move",
        Action::Deleted => "Delete",
        _ => "Edit",
    };
    let files = paths.iter().map(ProjectPath::as_str).collect::<Vec<_>>().join(" to ");
    format!("{verb} {files}{}", bug.map(|bug| format!(" for {bug}")).unwrap_or_default())
}
