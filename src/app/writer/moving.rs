//! Moving files to another name, or to the trash.

use std::collections::HashMap;

use super::{Done, Writer, not_a_suite};
use crate::app::disk::BATCH;
use crate::app::{Action, AppError, Result};
use crate::db::{cases, versions};
use crate::project::{ProjectPath, Revision, with_passed};
use crate::run::agent::{Move, Traces};

impl Writer<'_> {
    /// Moves a file to the trash, and gives its identity there.
    pub fn delete(&self, path: &ProjectPath) -> Result<i64> {
        self.delete_all(&[(path.clone(), None)])?.remove(0)
    }

    /// Each file goes or stays on its own. One that is not at the revision given with it stays.
    pub fn delete_all(&self, files: &[(ProjectPath, Option<Revision>)]) -> Result<Vec<Result<i64>>> {
        let allowed = files.iter().map(|(path, _)| path).filter(|path| self.check_file(path).is_ok());
        let allowed: Vec<ProjectPath> = allowed.cloned().collect();
        self.app.record_from_disk(&allowed)?;
        let names: Vec<&str> = allowed.iter().map(ProjectPath::as_str).collect();
        let rows = cases::by_files(&mut *self.app.db.conn()?, &names)?;
        let rows: HashMap<&str, _> = rows.iter().map(|row| (row.file.as_str(), row)).collect();
        // Only bytes that are a version may go.
        let admitted = files.iter().map(|(path, expected)| {
            self.check_file(path)?;
            let revision = expected.map_or_else(|| self.app.project.read(path).map(|it| Revision::of(&it)), Ok)?;
            let row = rows.get(path.as_str()).filter(|row| row.revision == revision.as_bytes());
            Ok::<_, AppError>((row.ok_or(AppError::Stale)?.id, path, revision))
        });
        with_passed(admitted, |admitted| self.remove(admitted))
    }

    fn remove(&self, cases: &[(i64, &ProjectPath, Revision)]) -> Result<Vec<Result<i64>>> {
        let files: Vec<_> = cases.iter().map(|&(_, path, revision)| (path, revision)).collect();
        let outcomes = self.app.project.remove_all(&files)?;
        let (removed, done): (Vec<_>, Vec<_>) = (cases.iter().zip(&outcomes))
            .filter_map(|(&(id, path, _), bytes)| Some(((id, path), Done::Removed(path, bytes.as_ref().ok()?))))
            .unzip();
        let paths: Vec<ProjectPath> = removed.iter().map(|&(_, path)| path.clone()).collect();
        self.record(&done, &paths, &paths, Action::Deleted, |conn| {
            for (id, path) in removed {
                cases::trash(conn, id, &self.user.name)?;
                versions::log_delete(conn, id, path.as_str(), &self.note(Action::Deleted))?;
            }
            Ok(Vec::new())
        })?;
        Ok(cases.iter().zip(outcomes).map(|((id, ..), outcome)| Ok(outcome.map(|_| *id)?)).collect())
    }

    /// Removes a folder that holds nothing but empty folders. Other files have no versions, so they are never deleted.
    pub fn remove_folder(&self, folder: &ProjectPath) -> Result<()> {
        self.app.check_place(self.user, folder)?;
        let removed = self.app.project.remove_folder(folder);
        self.app.index.refresh(std::slice::from_ref(folder));
        self.app.lists_changed();
        Ok(removed?)
    }

    /// Renames a file or a folder. Each case in it keeps its identity and its trace.
    pub fn relocate(&self, from: &ProjectPath, to: &ProjectPath) -> Result<()> {
        self.relocate_all(&[(from, to)])?.remove(0)
    }

    /// Each succeeds or fails on its own. Their versions are recorded together.
    pub fn relocate_all(&self, wishes: &[(&ProjectPath, &ProjectPath)]) -> Result<Vec<Result<()>>> {
        let (project, mut moves) = (&self.app.project, Vec::new());
        let (mut done, mut paths) = (Vec::new(), Vec::new());
        let rename_each = wishes.iter().map(|&(from, to)| {
            moves.extend(self.rename(from, to)?);
            done.push(Done::Renamed(from, to));
            paths.extend([from.clone(), to.clone()]);
            Ok(())
        });
        let outcomes: Vec<Result<()>> = rename_each.collect();
        let traces = Traces::follow(project, &moves, |_| true);
        done.extend(traces.iter().map(|(old, new)| Done::MovedTrace(old, new)));
        let files: Vec<_> = moves.iter().chain(&traces).flat_map(|(from, to)| [from.clone(), to.clone()]).collect();
        self.record(&done, &paths, &files, Action::Moved, |conn| {
            for (from, to) in &moves {
                let (Some(row), Ok(bytes)) = (cases::by_file(conn, from.as_str())?, project.read(to)) else { continue };
                cases::place(conn, row.id, to.as_str(), &self.user.name)?;
                self.append(conn, to, &bytes, Action::Moved)?;
            }
            Ok(Vec::new())
        })?;
        Ok(outcomes)
    }

    fn rename(&self, from: &ProjectPath, to: &ProjectPath) -> Result<Vec<Move>> {
        self.app.check_place(self.user, from)?;
        self.app.check_place(self.user, to)?;
        let files = if self.app.project.is_folder(from) {
            self.app.project.contents(from)?.files
        } else {
            self.check_file(from)?;
            vec![from.clone()]
        };
        if from.is_hidden() {
            return Err(not_a_suite(from));
        }
        files.chunks(BATCH).try_for_each(|files| self.app.record_from_disk(files))?;
        Ok(self.app.project.rename(from, to)?)
    }
}
