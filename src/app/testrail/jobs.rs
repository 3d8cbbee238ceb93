//! Imports and validations as jobs: one at a time, and taken up again after a restart.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::Read;

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::Running;
use super::journal::Summary;
use super::settings::AUTOMATIC_SYNC;
use crate::app::jobs::Lane;
use crate::app::writer::not_a_suite;
use crate::app::{Action, App, AppError, Job, Result, Role, Status, User};
use crate::author::testrail::{Destination, Enricher, Entry, Importer, Mode, Options, Outcome, Selection, XmlCases};
use crate::db::testrail::{self as stored, NewEntry};
use crate::db::{jobs, storable, users};
use crate::model::Model;
use crate::project::{ProjectPath, Put};
use crate::testrail::{Error, Patience};

#[derive(Serialize, Deserialize)]
pub(in crate::app) enum Task {
    Import { selection: Selection, options: Options },
    Validate { files: Vec<ProjectPath>, is_live: bool },
}

/// Writes as the job's user, and keeps its journal.
pub(super) struct Progress<'a> {
    app: &'a App,
    job: RefCell<&'a mut Job>,
    cancel: CancellationToken,
}

impl App {
    pub fn start_testrail_import(&self, user: &User, selection: Selection, options: Options) -> Result<i64> {
        self.check_place(user, &options.folder)?;
        if options.folder.is_excluded() {
            return Err(not_a_suite(&options.folder));
        }
        self.converter_model(&options)?;
        let verb = if options.overwrite { "Reimport" } else { "Import" };
        let (title, total) = match &selection {
            Selection::Within { section: Some(id), .. } => (format!("{verb} section {id}"), 0),
            Selection::Within { suite: Some(id), .. } => (format!("{verb} suite {id}"), 0),
            Selection::Within { project: Some(id), .. } => (format!("{verb} project {id}"), 0),
            Selection::Run { id, .. } => (format!("{verb} run {id}"), 0),
            Selection::Cases(ids) if ids.len() == 1 => (format!("{verb} C{}", ids[0]), 1),
            Selection::Cases(ids) if !ids.is_empty() => (format!("{verb} {} cases", ids.len()), ids.len()),
            Selection::Cases(_) | Selection::Within { .. } => {
                return Err(AppError::BadInput("No case is selected.".into()));
            }
            Selection::Changed { .. } => ("Sync".to_owned(), 0),
            Selection::RunsOfCases(_) => ("Sync runs".to_owned(), 0),
            Selection::Xml { text, section_filter } => {
                let cases = XmlCases::read(text, section_filter, self.testrail_connection()?.is_some());
                (format!("{verb} XML"), cases.map_err(AppError::BadInput)?.total())
            }
        };
        if !matches!(selection, Selection::Xml { .. }) {
            self.required_connection()?;
        }
        self.queue_for_testrail(user, &title, &Task::Import { selection, options }, total)
    }

    pub(super) fn queue_for_testrail(&self, user: &User, title: &str, task: &Task, total: usize) -> Result<i64> {
        // Postgres cannot store one in JSON.
        if serde_json::to_string(task)?.replace("\\\\", "").contains("\\u0000") {
            return Err(AppError::BadInput("The text holds a NUL character.".to_owned()));
        }
        let (_turn, conn) = (self.testrail.queueing.lock(), &mut *self.db.conn()?);
        if let Some(job) = jobs::recent(conn, Lane::TestRail.name(), 1)?.iter().find(|job| job.status != Status::Done) {
            return Err(AppError::Conflict(format!("import already running (job {})", job.id)));
        }
        let id = Lane::TestRail.enqueue(conn, user, title, task, total)?;
        self.bells.of(Lane::TestRail).ring();
        Ok(id)
    }

    pub fn cancel_testrail_job(&self, user: &User, id: i64) -> Result<()> {
        self.testrail_job(user, id, 0, 0)?;
        jobs::cancel(&mut *self.db.conn()?, id)?;
        self.testrail
            .running
            .lock()
            .iter()
            .filter(|running| running.job == id)
            .for_each(|running| running.cancel.cancel());
        Ok(())
    }

    fn converter_model(&self, options: &Options) -> Result<Option<Model>> {
        if options.llm_mode != Mode::Full {
            return Ok(None);
        }
        let none = || AppError::BadInput("No model is set up. An admin can add one under Settings, Models.".into());
        self.model(options.llm_model.as_deref().filter(|name| !name.is_empty()))?.map(Some).ok_or_else(none)
    }

    /// False if the server is stopping, which leaves the job for the next start.
    pub(in crate::app) fn do_testrail_job(&self, job: &mut Job, task: Task) -> Result<bool> {
        let (id, cancel) = (job.id, self.stopping.child_token());
        if job.cancelled {
            return Ok(true);
        }
        job.status = Status::Running;
        *self.testrail.running.lock() = Some(Running { job: id, cancel: cancel.clone(), doing: String::new() });
        let progress = Progress { app: self, job: RefCell::new(job), cancel: cancel.clone() };
        let outcome = self.do_task(&task, &progress);
        *self.testrail.running.lock() = None;
        if job.title == AUTOMATIC_SYNC {
            stored::forget_idle_jobs(&mut *self.db.conn()?, Lane::TestRail.name(), AUTOMATIC_SYNC, id)?;
        }
        match outcome {
            Err(_) if cancel.is_cancelled() => Ok(!self.stopping.is_cancelled()),
            outcome => outcome.map(|()| true),
        }
    }

    fn do_task(&self, task: &Task, progress: &Progress<'_>) -> Result<()> {
        let (user, id, running) = (progress.user()?, progress.job.borrow().id, self.testrail.running.clone());
        let client =
            self.testrail_connection()?.map(|it| self.client_of(it, Patience::Job, &progress.cancel)).transpose()?;
        let tell = move |why: &str| running.lock().iter_mut().for_each(|running| why.clone_into(&mut running.doing));
        let client = client.map(|client| client.telling(tell));
        let done: HashSet<String> = stored::ids_in(&mut *self.db.conn()?, id)?.into_iter().collect();
        let (selection, options) = match task {
            Task::Import { selection, options } => (selection, options),
            Task::Validate { files, is_live } => {
                return self.validate_all(files, *is_live, client.as_ref(), progress, &done);
            }
        };
        let enricher = |model| {
            let knowledge = if options.knowledge_mcp { self.mcp_server("knowledge")? } else { None };
            Ok::<_, AppError>(Enricher::new(model, knowledge, self.testrail.runtime.clone(), progress.cancel.clone()))
        };
        let enricher = self.converter_model(options)?.map(enricher).transpose()?;
        let importer = Importer::new(&self.index, options, enricher, self.data.conversions());
        let outcome = importer.run(selection, client.as_ref(), progress, &done);
        let (touched, title) = (importer.touched(), || format!("{} from TestRail", progress.job.borrow().title));
        if !touched.is_empty() && self.queue_commit(&mut *self.db.conn()?, &user, &touched, title)? {
            self.bells.of(Lane::Git).ring();
        }
        Ok(outcome?)
    }
}

impl Progress<'_> {
    /// As they are now, since an admin may disable them while the job runs.
    fn user(&self) -> Result<User> {
        let user = users::by_id(&mut *self.app.db.conn()?, self.job.borrow().user_id)?;
        user.require(Role::Editor).map(|()| user)
    }

    pub fn go_on(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled.into()) } else { Ok(()) }
    }

    fn say(&self, doing: String) {
        self.app.testrail.running.lock().iter_mut().for_each(|running| running.doing.clone_from(&doing));
    }
}

impl Destination for Progress<'_> {
    fn write(&self, cases: &[Put<'_>]) -> anyhow::Result<Vec<Result<(), String>>> {
        self.go_on()?;
        let user = self.user()?;
        let written = self.app.writer(&user)?.for_job(self.job.borrow().id).put_all(cases, Action::Imported)?;
        Ok(written.into_iter().map(|outcome| outcome.map(drop).map_err(|error| error.to_string())).collect())
    }

    fn attached(&self, case: &Entry, name: &str) -> anyhow::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match case.file.as_ref().map(|file| self.app.open_attachment(file, name)) {
            None | Some(Err(AppError::NotFound(_))) => return Ok(None),
            Some(file) => file?.read_to_end(&mut bytes)?,
        };
        Ok(Some(bytes))
    }

    fn attach(&self, case: &Entry, name: &str, bytes: &[u8]) -> anyhow::Result<Result<(), String>> {
        let user = self.user()?;
        case.file.iter().try_for_each(|file| self.app.attach(&user, file, name, bytes).map(drop))?;
        Ok(Ok(()))
    }

    fn has_read(&self, cases: usize) {
        self.say(format!("Reading TestRail: {cases} cases so far."));
    }

    fn expect(&self, cases: usize) -> anyhow::Result<()> {
        let total = self.job.borrow().done + cases as i32;
        self.job.borrow_mut().total = total;
        self.record(Vec::new())
    }

    fn record(&self, entries: Vec<Entry>) -> anyhow::Result<()> {
        let mut job = self.job.borrow().clone();
        let mut summary: Summary = serde_json::from_value(job.summary.take())?;
        let mut rows = Vec::with_capacity(entries.len());
        for entry in &entries {
            *summary.counts.entry(entry.outcome).or_default() += 1;
            summary.usage += entry.usage;
            job.changed += i32::from(matches!(entry.outcome, Outcome::Created | Outcome::Updated | Outcome::Flagged));
            let place = Outcome::ALL.iter().position(|outcome| *outcome == entry.outcome).unwrap_or_default() as i32;
            let rank = entry
                .score
                .map_or(place * 1000 + i32::from(entry.reason.is_empty()), |it| place * 1000 + i32::from(it));
            rows.push(NewEntry {
                job_id: job.id,
                test_id: storable(&entry.id),
                rank,
                entry: serde_json::to_string(entry)?,
            });
        }
        (job.done, job.summary) = (job.done + entries.len() as i32, serde_json::to_value(summary)?);
        // An update with a reason may be only a run's label.
        let in_step = entries
            .iter()
            .filter(|it| it.reason.is_empty() && matches!(it.outcome, Outcome::Updated | Outcome::Unchanged));
        let in_step: Vec<&str> = in_step.filter_map(|entry| Some(entry.file.as_ref()?.as_str())).collect();
        let is_cancelled = self.app.db.transaction(|conn| {
            stored::add_entries(conn, &rows)?;
            stored::clear_drift(conn, &in_step)?;
            Ok::<_, AppError>(jobs::report(conn, &job)?)
        })?;
        **self.job.borrow_mut() = job;
        self.say(String::new());
        if is_cancelled {
            self.cancel.cancel();
        }
        Ok(self.go_on()?)
    }
}
