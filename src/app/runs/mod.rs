//! Starting and cancelling runs.

mod compare;
mod downloads;
mod early_stop;
mod execution;
mod failures;
mod live;
mod manual;
mod pictures;
mod recording;
mod reports;
mod settings;
mod signature;
mod triage;
mod upload;

use std::collections::HashSet;

pub use compare::{Comparison, Pair};
pub(super) use compare::{FLIPS_OF_A_FLAKY_CASE, flips};
pub use downloads::ReportFormat;
pub use failures::{Failure, FailureGroup, Failures, Standing, Triage};
pub(super) use live::LiveRuns;
pub use manual::{Judgement, StepPlace, can_be_settled};
pub use pictures::LARGEST_PICTURE;
pub(super) use recording::section_of;
pub use reports::{CaseReport, RunReport, RunSummary, ShownStep};
pub use triage::MarkRequest;
pub use upload::JunitUpload;

use super::{App, AppError, Result, Role, RunKind, Status, User};
use crate::db::run_cases::{self, Listed};
use crate::db::runs::{self, NewRun};
use crate::db::{Conn, storable};
use crate::project::ProjectPath;

const LONGEST_TITLE: usize = 1024;

/// What to run, and for whom.
#[derive(Default)]
pub struct RunRequest<'a> {
    /// Case files, in order; no folders.
    pub files: &'a [ProjectPath],
    /// `None` is the project's default.
    pub environment: Option<&'a str>,
    /// `None` names the run after its cases.
    pub title: Option<String>,
    /// `None` for a schedule.
    pub user: Option<&'a User>,
    pub plan: Option<String>,
    /// A person walks the cases, and no browser does.
    pub manual: bool,
}

/// How a person starts a run.
#[derive(Default)]
pub struct RunOptions<'a> {
    pub environment: Option<&'a str>,
    pub title: Option<String>,
    pub manual: bool,
    /// Who is to walk a manual run.
    pub assignee: Option<&'a str>,
    /// A model's name, or [`super::FROZEN`]. `None` is the default.
    pub model: Option<&'a str>,
}

impl App {
    /// Queues a run of these cases, and of all in these folders.
    pub fn start_run(&self, user: &User, paths: &[ProjectPath], environment: Option<&str>) -> Result<i64> {
        self.start_run_with(user, paths, RunOptions { environment, ..RunOptions::default() }, |_, _| Ok(()))
    }

    /// `also` is given the new run in its transaction.
    pub fn start_run_with(
        &self,
        user: &User,
        paths: &[ProjectPath],
        RunOptions { environment, title, manual, assignee, model }: RunOptions<'_>,
        also: impl FnOnce(&mut Conn, i64) -> Result<()>,
    ) -> Result<i64> {
        user.require(Role::Editor)?;
        let (files, model) = (self.cases_in(paths)?, self.known_model(model)?);
        let title = title.filter(|title| !title.trim().is_empty()).or(match paths {
            [folder] if !folder.is_root() && files.len() > 1 => Some(format!("{folder}/")),
            _ => None,
        });
        if manual {
            self.absorb(&files)?;
        }
        let request = RunRequest { files: &files, environment, title, user: Some(user), plan: None, manual };
        let id = self.db.transaction(|conn| {
            let id = self.queue_run(conn, request)?;
            model.into_iter().try_for_each(|model| runs::choose_model(conn, id, model))?;
            match triage::assignee(conn, assignee)? {
                Some(person) if manual => runs::assign(conn, id, Some(person.id))?,
                Some(_) => return Err(AppError::BadInput("Only a manual run can be assigned.".to_owned())),
                None => {}
            }
            also(conn, id).map(|()| id)
        })?;
        self.run_queued();
        Ok(id)
    }

    /// Adds a run in the caller's transaction. Call [`App::run_queued`] once that has committed.
    pub(in crate::app) fn queue_run(&self, conn: &mut Conn, request: RunRequest<'_>) -> Result<i64> {
        request.user.map(|user| user.require(Role::Editor)).transpose()?;
        let config = self.config()?;
        let environment =
            config.environment(request.environment).map_err(|error| AppError::BadInput(error.to_string()))?;
        let listed: Vec<Listed> = request.files.iter().map(|file| self.listed(file, None)).collect();
        let title = match (request.title, listed.as_slice()) {
            (_, []) => return Err(AppError::BadInput("There is no case to run.".to_owned())),
            (Some(title), _) => title,
            (_, [only]) => only.title.to_owned(),
            _ if listed.len() == self.index.len() => "All cases".to_owned(),
            _ => format!("{} cases", listed.len()),
        };
        let run = NewRun {
            title: storable(&title[..title.floor_char_boundary(LONGEST_TITLE)]),
            environment: environment.map(|it| it.name.as_str()),
            user_id: request.user.map(|user| user.id),
            plan: request.plan.as_deref(),
            kind: if request.manual { RunKind::Manual } else { RunKind::Automatic },
            status: if request.manual { Status::Running } else { Status::Queued },
            started_at: request.manual.then(chrono::Utc::now),
            total: listed.len() as i32,
        };
        let id = runs::enqueue(conn, &run)?;
        match request.manual {
            true => self.pin_for_a_person(conn, id, &self.plan_of(request.files, run.environment)?)?,
            false => run_cases::list(conn, id, &listed)?,
        }
        Ok(id)
    }

    /// Wakes the runners, and the pages that wait for news.
    pub(in crate::app) fn run_queued(&self) {
        self.bells.runs.ring();
        self.live_runs.changed();
    }

    /// The file or folder that a script means by a path, `file#id` or a bare id.
    pub fn named(&self, name: &str) -> Result<ProjectPath> {
        let path = ProjectPath::parse(if name == "." { "" } else { name.trim_end_matches('/') })?;
        if self.project.exists(&path) || self.index.get(&path).is_some() {
            return Ok(path);
        }
        let (file, id) = name.rsplit_once('#').map_or((None, name), |(file, id)| (Some(file), id));
        let mut fitting = self.index.with_id(id);
        fitting.retain(|entry| file.is_none_or(|file| entry.path.file().as_str() == file));
        match fitting.as_slice() {
            [] => Err(AppError::NotFound(format!("There is no case `{name}`."))),
            [only] => Ok(only.path.clone()),
            [first, second, ..] => {
                Err(AppError::BadInput(format!("The id `{id}` fits both {} and {}.", first.path, second.path)))
            }
        }
    }

    /// Runs the same cases again as they are now, or only those that failed, were blocked or are inconclusive.
    pub fn run_again(&self, user: &User, id: i64, only_failures: bool) -> Result<i64> {
        let run = self.run(id)?;
        let files = run_cases::present_files_and_failures(&mut *self.db.conn()?, id)?;
        let files: Vec<ProjectPath> = (files.iter().filter(|(_, is_failure)| *is_failure || !only_failures))
            .filter_map(|(file, _)| file.parse().ok())
            .filter(|file: &ProjectPath| self.index.get(file).is_some() || self.project.exists(file))
            .collect();
        let config = self.config()?;
        // An uploaded run's environment is only a label.
        let is_usable = |name: &&str| run.kind != RunKind::Uploaded || config.environment(Some(name)).is_ok();
        let options = RunOptions {
            environment: run.environment.as_deref().filter(is_usable),
            title: if only_failures {
                Some(format!("Failures of run {id}"))
            } else {
                (run.total > 1).then_some(run.title)
            },
            manual: run.kind == RunKind::Manual,
            assignee: None,
            model: run.model.as_deref(),
        };
        self.start_run_with(user, &files, options, |_, _| Ok(()))
    }

    pub fn cancel_run(&self, user: &User, id: i64) -> Result<()> {
        user.require(Role::Editor)?;
        if self.run(id)?.kind == RunKind::Manual {
            return self.finish_run(user, id);
        }
        let _claims = self.live_runs.claims.lock();
        if runs::dequeue(&mut *self.db.conn()?, id)? {
            self.close_run(id, crate::run::Outcome::Skipped, &format!("Cancelled by {}.", user.name))?;
        }
        self.live_runs.cancel(id);
        self.audit(&mut *self.db.conn()?, Some(user), "run cancelled", &format!("run {id}"))
    }

    /// Each case that these cases, files and folders hold, once.
    pub(in crate::app) fn cases_in(&self, paths: &[ProjectPath]) -> Result<Vec<ProjectPath>> {
        let mut files = Vec::with_capacity(paths.len());
        // The index may not have seen a file yet, or its latest edit.
        let cases_of = |file: &ProjectPath| match (file.is_yaml(), file.member()) {
            (false, None) => {
                self.absorb(std::slice::from_ref(file))?;
                Ok::<Vec<_>, AppError>(self.index.entries_below(file).iter().map(|entry| entry.path.clone()).collect())
            }
            _ => Ok(vec![file.clone()]),
        };
        for path in paths {
            if path.is_case() && self.index.get(path).is_some() {
                files.extend(cases_of(path)?);
            } else if self.project.is_folder(path) {
                for file in self.project.case_files(path)? {
                    files.extend(cases_of(&file)?);
                }
            } else if path.is_convention() {
                return Err(AppError::BadInput(format!("`{path}` is not a case. Run its folder instead.")));
            } else {
                self.read_recorded(path)?;
                files.extend(cases_of(&self.named(path.as_str())?)?);
            }
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        Ok(files)
    }
}
