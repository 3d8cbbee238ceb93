//! Plans: reading, editing, starting and scheduling them.

mod editing;
mod form;
mod scheduler;
mod starting;

pub use editing::PlanEdit;
pub use form::PlanForm;
pub use starting::{Picked, PlanRun};

use super::{App, AppError, Result, RunSummary};
use crate::case::Problem;
use crate::db::plans;
use crate::project::{ProjectError, ProjectPath, Revision, TestPlan};

pub struct PlanSummary {
    pub name: String,
    pub plan: Result<TestPlan, Vec<Problem>>,
    /// How many cases it picks, manual ones included.
    pub cases: usize,
    pub last_run: Option<RunSummary>,
    /// Why its last scheduled time started no run.
    pub missed: Option<String>,
}

pub struct PlanFile {
    pub path: ProjectPath,
    pub bytes: Vec<u8>,
    pub revision: Revision,
}

impl App {
    pub fn plans(&self) -> Result<Vec<PlanSummary>> {
        let progress = plans::progress(&mut *self.db.conn()?)?;
        let summary = |file: &ProjectPath| {
            let (name, plan) = (file.stem(), self.project.read_plan(file).map_err(ProjectError::into_problems));
            let last_run = plans::last_run(&mut *self.db.conn()?, name)?;
            let missed = progress.iter().find(|row| row.plan == name && !row.fault.is_empty());
            Ok(PlanSummary {
                name: name.to_owned(),
                cases: plan.as_ref().map_or(0, |plan| plan.selector.pick_indexed(&self.index).len()),
                plan,
                last_run: last_run.map(|id| self.run(id)).transpose()?,
                missed: missed.map(|row| row.fault.clone()),
            })
        };
        self.project.plan_files()?.iter().map(summary).collect()
    }

    pub fn plan_file(&self, name: &str) -> Result<PlanFile> {
        let path = self.plan_path(name)?;
        let bytes = self.project.read(&path)?;
        Ok(PlanFile { revision: Revision::of(&bytes), path, bytes })
    }

    pub fn plan(&self, name: &str) -> Result<TestPlan> {
        Ok(self.project.read_plan(&self.plan_path(name)?)?)
    }

    fn plan_path(&self, name: &str) -> Result<ProjectPath> {
        let path = self.project.plan_files()?.into_iter().find(|file| file.stem() == name);
        path.ok_or_else(|| AppError::NotFound(format!("There is no plan `{name}`.")))
    }
}
