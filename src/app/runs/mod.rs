//! Starting and cancelling runs.

mod execution;
mod finished;
mod live;
mod reports;
mod settings;

use std::collections::HashSet;

pub(super) use live::LiveRuns;
pub use reports::{CaseReport, RunReport, RunSummary, ShownStep};

use super::{App, AppError, Result, Role, RunKind, Status, User};
use crate::db::run_cases::{self, Listed};
use crate::db::runs::{self, NewRun};
use crate::db::{Conn, storable};
use crate::project::ProjectPath;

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

impl App {
    /// Queues a run of these cases, and of all in these folders.
    pub fn start_run(&self, user: &User, paths: &[ProjectPath], environment: Option<&str>) -> Result<i64> {
        let request = RunRequest { environment, ..self.request_for(user, paths)? };
        let files = self.cases_in(paths)?;
        let title = request.title.filter(|_| files.len() > 1);
        let id = self.db.transaction(|conn| self.queue_run(conn, RunRequest { files: &files, title, ..request }))?;
        self.run_queued();
        Ok(id)
    }

    fn request_for<'a>(&self, user: &'a User, paths: &[ProjectPath]) -> Result<RunRequest<'a>> {
        user.require(Role::Editor)?;
        let title = match paths {
            [folder] if !folder.is_root() => Some(format!("{folder}/")),
            _ => None,
        };
        Ok(RunRequest { title, user: Some(user), ..RunRequest::default() })
    }

    /// Adds a run in the caller's transaction. Call [`App::run_queued`] once that has committed.
    pub(in crate::app) fn queue_run(&self, conn: &mut Conn, request: RunRequest<'_>) -> Result<i64> {
        request.user.map(|user| user.require(Role::Editor)).transpose()?;
        let config = self.config()?;
        let environment =
            config.environment(request.environment).map_err(|error| AppError::BadInput(error.to_string()))?;
        let entries: Vec<_> = request.files.iter().map(|file| self.index.get(file)).collect();
        let listed: Vec<Listed<'_>> = (request.files.iter().zip(&entries))
            .map(|(file, entry)| Listed {
                file: file.as_str(),
                test_id: entry.as_ref().map_or(file.stem(), |entry| &entry.id),
                title: entry.as_ref().map_or(file.stem(), |entry| &entry.title),
                revision: None,
            })
            .collect();
        let title = match (request.title, listed.as_slice()) {
            (_, []) => return Err(AppError::BadInput("There is no case to run.".to_owned())),
            (Some(title), _) => title,
            (_, [only]) => only.title.to_owned(),
            _ if listed.len() == self.index.len() => "All cases".to_owned(),
            _ => format!("{} cases", listed.len()),
        };
        let run = NewRun {
            title: storable(&title),
            environment: environment.map(|it| it.name.as_str()),
            user_id: request.user.map(|user| user.id),
            plan: request.plan.as_deref(),
            kind: if request.manual { RunKind::Manual } else { RunKind::Automatic },
            status: if request.manual { Status::Running } else { Status::Queued },
            started_at: request.manual.then(chrono::Utc::now),
            total: listed.len() as i32,
        };
        let id = runs::enqueue(conn, &run)?;
        run_cases::list(conn, id, &listed)?;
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
        if self.project.exists(&path) {
            return Ok(path);
        }
        let (file, id) = name.rsplit_once('#').map_or((None, name), |(file, id)| (Some(file), id));
        let mut fitting = self.index.with_id(id);
        fitting.retain(|entry| file.is_none_or(|file| entry.path.as_str() == file));
        match fitting.as_slice() {
            [] => Err(AppError::NotFound(format!("There is no case `{name}`."))),
            [only] => Ok(only.path.clone()),
            [first, second, ..] => {
                Err(AppError::BadInput(format!("The id `{id}` fits both {} and {}.", first.path, second.path)))
            }
        }
    }

    /// Runs the same cases again, as they are now.
    pub fn run_again(&self, user: &User, id: i64) -> Result<i64> {
        let run = self.run(id)?;
        let files = run_cases::present_files(&mut *self.db.conn()?, id)?;
        let files: Vec<ProjectPath> =
            files.iter().filter_map(|file| file.parse().ok()).filter(|file| self.project.exists(file)).collect();
        self.start_run(user, &files, run.environment.as_deref())
    }

    pub fn cancel_run(&self, user: &User, id: i64) -> Result<()> {
        user.require(Role::Editor)?;
        self.run(id)?;
        let _claims = self.live_runs.claims.lock();
        if runs::dequeue(&mut *self.db.conn()?, id)? {
            self.close_run(id, crate::run::Outcome::Skipped, &format!("Cancelled by {}.", user.name))?;
        }
        self.live_runs.cancel(id);
        Ok(())
    }

    fn cases_in(&self, paths: &[ProjectPath]) -> Result<Vec<ProjectPath>> {
        let mut files = Vec::with_capacity(paths.len());
        for path in paths {
            if path.is_case() && self.index.get(path).is_some() {
                files.push(path.clone());
            } else if self.project.is_folder(path) {
                files.extend(self.project.case_files(path)?);
            } else if path.is_convention() {
                return Err(AppError::BadInput(format!("`{path}` is not a case. Run its folder instead.")));
            } else {
                self.read_recorded(path)?;
                files.push(path.clone());
            }
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        Ok(files)
    }
}
