//! Baselines and their versions. They take the write path of cases, so they have git commits too.

use super::{App, AppError, HistoryEntry, Result, Role, User};
use crate::db::versions;
use crate::project::{Expect, ProjectPath, Revision};

const VERSIONS_A_PAGE: i64 = 20;

impl App {
    pub fn baselines(&self) -> Vec<ProjectPath> {
        self.project.baselines()
    }

    /// A page of its versions, newest first, and whether older ones follow.
    pub fn baseline_history(&self, user: &User, name: &str, offset: i64) -> Result<(Vec<HistoryEntry>, bool)> {
        let id = self.identity_of_unindexed(&self.baseline(name)?.0)?;
        self.history_of(user, id, offset, VERSIONS_A_PAGE)
    }

    /// As it is now, or as it was in a version.
    pub fn baseline_picture(&self, name: &str, version: Option<i32>) -> Result<Vec<u8>> {
        let (path, present) = self.baseline(name)?;
        let png = version.map_or(Ok(present), |version| self.baseline_version(&path, version).map(|(_, png)| png))?;
        match png.starts_with(b"\x89PNG") {
            true => Ok(png),
            false => Err(AppError::NotFound(format!("`{path}` is not a PNG picture."))),
        }
    }

    pub fn restore_baseline(&self, user: &User, name: &str, version: i32) -> Result<()> {
        user.require(Role::Editor)?;
        let (path, present) = self.baseline(name)?;
        let (id, png) = self.baseline_version(&path, version)?;
        self.writer(user)?.put_back(id, &path, &png, Expect::Revision(Revision::of(&present))).map(drop)
    }

    fn baseline(&self, name: &str) -> Result<(ProjectPath, Vec<u8>)> {
        let missing = || AppError::NotFound(format!("There is no baseline `{name}`."));
        let path = ProjectPath::of_baseline(name).ok().filter(ProjectPath::is_baseline).ok_or_else(missing)?;
        let png = self.project.read_baseline(&path)?.ok_or_else(missing)?;
        Ok((path, png))
    }

    fn baseline_version(&self, path: &ProjectPath, version: i32) -> Result<(i64, Vec<u8>)> {
        let id = self.identity_of_unindexed(path)?;
        let found = versions::numbered(&mut *self.db.conn()?, id, version)?;
        Ok((id, found.ok_or_else(|| AppError::NotFound(format!("This baseline has no version {version}.")))?.content))
    }
}
