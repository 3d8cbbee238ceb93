//! From a plan to a queued run.

use rayon::prelude::*;

use crate::app::runs::RunRequest;
use crate::app::{App, AppError, Result, Role, User};
use crate::db::{Conn, plans};
use crate::project::{Occasion, ProjectPath, TestPlan};
use crate::run::{ManualCase, Plan, PlanOptions};

/// How many cases are in memory at once while they are sorted.
const BATCH: usize = 500;

#[derive(Default)]
pub struct Picked {
    pub files: Vec<ProjectPath>,
    /// What an `automated` plan leaves to people.
    pub manual: Vec<ManualCase>,
    /// The paths among `files` that do not exist.
    pub missing: Vec<ProjectPath>,
}

/// How one run of a plan departs from its file.
#[derive(Default)]
pub struct PlanRun {
    pub environment: Option<String>,
    /// They get the report in any case.
    pub also_to: Vec<String>,
    /// A manual run of what an `automated` plan leaves out, or of all that another picks.
    pub by_hand: bool,
    pub model: Option<String>,
}

impl App {
    pub fn pick(&self, plan: &TestPlan) -> Result<Picked> {
        let config = self.config()?;
        let environment =
            config.environment(plan.environment.as_deref()).map_err(|error| AppError::BadInput(error.to_string()))?;
        let mut files = plan.selector.pick_indexed(&self.index);
        let missing = plan.selector.missing_in(&self.project).collect();
        if !plan.automated {
            return Ok(Picked { files, manual: Vec::new(), missing });
        }
        let secrets = self.secrets_for(environment.map(|it| it.name.as_str()))?;
        let has_model = !self.model_names()?.is_empty();
        let options = PlanOptions { env: plan.environment.clone(), has_model, ..PlanOptions::default() };
        let project = self.project.remembering();
        let manual_among = |files: &[ProjectPath]| {
            let mut prepared =
                Plan::prepare(&project, files, &options).map_err(|error| AppError::Conflict(error.to_string()))?;
            Ok(prepared.take_manual(&secrets))
        };
        let manual = files.par_chunks(BATCH).map(manual_among).collect::<Result<Vec<_>>>()?.concat();
        let mut left_out = manual.iter().map(|case| &case.file).peekable();
        files.retain(|file| left_out.next_if_eq(&file).is_none());
        Ok(Picked { files, manual, missing })
    }

    pub fn start_plan(&self, user: &User, name: &str, how: PlanRun) -> Result<i64> {
        user.require(Role::Editor)?;
        let plan = self.plan(name)?;
        let plan = TestPlan { environment: how.environment.or(plan.environment), ..plan };
        let (picked, model) = (self.pick(&plan)?, self.known_model(how.model.as_deref())?);
        if how.by_hand {
            self.absorb(
                &picked.manual.iter().map(|case| &case.file).chain(&picked.files).cloned().collect::<Vec<_>>(),
            )?;
        }
        let id = self.db.transaction(|conn| {
            let id = match how.by_hand {
                true => self.queue_by_hand(conn, user, name, &plan, picked)?,
                false => self.queue_plan(conn, Some(user), name, &plan, &picked)?,
            };
            model.into_iter().try_for_each(|model| crate::db::runs::choose_model(conn, id, model))?;
            self.queue_report(conn, id, &how.also_to, Occasion::Always)?;
            Ok::<_, AppError>(id)
        })?;
        self.run_queued();
        Ok(id)
    }

    pub(super) fn queue_plan(
        &self,
        conn: &mut Conn,
        user: Option<&User>,
        name: &str,
        plan: &TestPlan,
        picked: &Picked,
    ) -> Result<i64> {
        if let Some(run) = plans::lock_unfinished(conn, name)? {
            return Err(AppError::Conflict(format!("Run {run} of this plan has not ended.")));
        }
        if picked.files.is_empty() {
            let fault = if picked.manual.is_empty() { "picks no case" } else { "has no case that can run unattended" };
            return Err(AppError::BadInput(format!("The plan {fault}.")));
        }
        let id = self.queue_run(conn, request(user, name, plan, &picked.files))?;
        plans::add_run(conn, id, picked.manual.len())?;
        self.queue_report(conn, id, &plan.mail_to, plan.mail_when)?;
        plan.testrail.iter().try_for_each(|testrail_run| self.queue_post(conn, id, *testrail_run, ""))?;
        Ok(id)
    }

    fn queue_by_hand(&self, conn: &mut Conn, user: &User, name: &str, plan: &TestPlan, picked: Picked) -> Result<i64> {
        let files =
            if plan.automated { picked.manual.into_iter().map(|case| case.file).collect() } else { picked.files };
        let title = Some(format!("{}, by hand", plan.title));
        self.queue_run(conn, RunRequest { manual: true, title, ..request(Some(user), name, plan, &files) })
    }
}

fn request<'a>(user: Option<&'a User>, name: &str, plan: &'a TestPlan, files: &'a [ProjectPath]) -> RunRequest<'a> {
    RunRequest {
        files,
        environment: plan.environment.as_deref(),
        title: Some(plan.title.clone()),
        user,
        plan: Some(name.to_owned()),
        ..RunRequest::default()
    }
}
