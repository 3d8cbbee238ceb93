//! Saving plans. They take the write path of cases, so they have versions, the trash and git commits too.

use super::{PlanFile, PlanForm};
use crate::app::{Action, App, AppError, HistoryEntry, Result, Role, User};
use crate::case::Node;
use crate::db::{plans, versions};
use crate::formats::{retype, yaml};
use crate::project::{Expect, Revision, TestPlan};

const LATEST_VERSIONS: i64 = 10;

pub enum PlanEdit {
    Form(Box<PlanForm>),
    Source(String),
    Document(Node),
}

impl PlanEdit {
    fn apply(&self, original: Option<&[u8]>) -> Result<Vec<u8>> {
        let document = match self {
            Self::Source(typed) => return Ok(retype::apply(original.unwrap_or_default(), typed)),
            Self::Document(document) => document.clone(),
            Self::Form(form) => {
                let mut document = original.map(yaml::read).transpose()?.unwrap_or_default();
                form.lay_over(&mut document);
                document
            }
        };
        Ok(original.map_or_else(|| Ok(yaml::write(&document).into_bytes()), |bytes| yaml::edit(bytes, &document))?)
    }
}

impl App {
    /// Creates the plan, or with `base` changes that revision of it.
    pub fn save_plan(&self, user: &User, name: &str, base: Option<Revision>, edit: &PlanEdit) -> Result<Revision> {
        user.require(Role::Editor)?;
        if name.trim().is_empty() {
            return Err(AppError::BadInput("Give the plan a name.".to_owned()));
        }
        let path = self.project.plan_file(name)?;
        let original = base.map(|_| self.plan_file(name)).transpose()?;
        if original.as_ref().map(|file| file.revision) != base {
            return Err(AppError::Stale);
        }
        let bytes = edit.apply(original.as_ref().map(|file| &*file.bytes))?;
        let (expect, action) = base.map_or((Expect::New, Action::Created), |it| (Expect::Revision(it), Action::Edited));
        Ok(self.writer(user)?.put(&path, &bytes, expect, action)?.revision)
    }

    /// The plan that saving would give.
    pub fn plan_after(&self, name: &str, edit: &PlanEdit) -> Result<TestPlan> {
        let original = self.plan_file(name).ok();
        Ok(TestPlan::read(&edit.apply(original.as_ref().map(|file| &*file.bytes))?, name)?)
    }

    /// Moves a plan to the trash.
    pub fn delete_plan(&self, user: &User, name: &str) -> Result<()> {
        self.writer(user)?.delete(&self.plan_path(name)?)?;
        Ok(plans::forget(&mut *self.db.conn()?, name)?)
    }

    /// The latest versions, newest first.
    pub fn plan_history(&self, user: &User, file: &PlanFile) -> Result<Vec<HistoryEntry>> {
        let id = self.identity_of_unindexed(&file.path)?;
        Ok(self.history_of(user, id, 0, LATEST_VERSIONS)?.0)
    }

    pub fn restore_plan(&self, user: &User, name: &str, version: i32) -> Result<()> {
        let file = self.plan_file(name)?;
        let id = self.identity_of_unindexed(&file.path)?;
        let earlier = versions::numbered(&mut *self.db.conn()?, id, version)?
            .ok_or_else(|| AppError::NotFound(format!("This plan has no version {version}.")))?;
        self.writer(user)?.put_back(id, &file.path, &earlier.content, Expect::Revision(file.revision)).map(drop)
    }
}
