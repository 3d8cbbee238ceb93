//! Moving files to another name, or to the trash.

use std::collections::HashMap;

use super::{Writer, not_a_suite};
use crate::app::disk::BATCH;
use crate::app::{Action, AppError, Result};
use crate::db::{cases, versions};
use crate::project::{Expect, ProjectPath, Put, Revision};

/// A name, and the one that takes its place.
type Move = (ProjectPath, ProjectPath);
/// A case, its file, and the bytes that were in it.
type Removed = (i64, ProjectPath, Vec<u8>);

impl Writer<'_> {
    /// Moves a file to the trash, and gives its identity there.
    pub fn delete(&self, path: &ProjectPath) -> Result<i64> {
        self.delete_all(&[(path, None)])?.remove(0)
    }

    /// Each file goes or stays on its own. One that is not at the revision given with it stays.
    pub fn delete_all(&self, files: &[(&ProjectPath, Option<Revision>)]) -> Result<Vec<Result<i64>>> {
        let allowed = files.iter().map(|(path, _)| *path).filter(|path| self.check_file(path).is_ok());
        let allowed: Vec<ProjectPath> = allowed.cloned().collect();
        self.app.record_from_disk(&allowed)?;
        let names: Vec<&str> = allowed.iter().map(ProjectPath::as_str).collect();
        let rows = cases::by_files(&mut *self.app.db.conn()?, &names)?;
        let rows: HashMap<&str, _> = rows.iter().map(|row| (row.file.as_str(), row)).collect();
        // Only bytes that are a version may go.
        let admit = |&(path, expected): &(&ProjectPath, Option<Revision>)| {
            self.check_file(path)?;
            let revision = expected.map_or_else(|| self.app.project.read(path).map(|it| Revision::of(&it)), Ok)?;
            let row = rows.get(path.as_str()).filter(|row| row.revision == revision.as_bytes());
            Ok((row.ok_or(AppError::Stale)?.id, path.clone(), revision))
        };
        let admitted: Vec<Result<_>> = files.iter().map(admit).collect();
        let doomed: Vec<_> = admitted.iter().flatten().map(|(_, path, revision)| (path, *revision)).collect();
        let mut removals = self.app.project.remove_all(&doomed)?.into_iter();
        let removed = |admitted: Result<(i64, ProjectPath, Revision)>| {
            let (id, path, _) = admitted?;
            Ok((id, path, removals.next().expect("each has an outcome")?))
        };
        let outcomes: Vec<Result<Removed>> = admitted.into_iter().map(removed).collect();
        self.record_removed(&Vec::from_iter(outcomes.iter().flatten()))?;
        Ok(outcomes.into_iter().map(|outcome| Ok(outcome?.0)).collect())
    }

    /// Files that the trash cannot take come back.
    fn record_removed(&self, removed: &[&Removed]) -> Result<()> {
        if removed.is_empty() {
            return Ok(());
        }
        let paths: Vec<ProjectPath> = removed.iter().map(|(_, path, _)| path.clone()).collect();
        let recorded = self.record(&paths, &paths, Action::Deleted, |conn| {
            for (id, path, _) in removed {
                cases::trash(conn, *id, &self.user.name)?;
                versions::log_delete(conn, *id, path.as_str(), &self.note(Action::Deleted))?;
            }
            Ok(Vec::new())
        });
        if recorded.is_err() {
            let back = removed.iter().map(|(_, path, bytes)| Put { path, bytes, expect: Expect::New });
            self.app.project.write_all(&back.collect::<Vec<_>>())?;
        }
        recorded
    }

    /// Removes a folder that holds nothing but empty folders. Other files have no versions, so they are never deleted.
    pub fn remove_folder(&self, folder: &ProjectPath) -> Result<()> {
        self.app.check_place(self.user, folder)?;
        let removed = self.app.project.remove_folder(folder);
        self.app.index.refresh(std::slice::from_ref(folder));
        self.app.lists_changed();
        Ok(removed?)
    }

    /// Renames a file or a folder. Each case in it keeps its identity. Gives their old and new paths.
    pub fn relocate(&self, from: &ProjectPath, to: &ProjectPath) -> Result<Vec<ProjectPath>> {
        self.relocate_all(&[(from, to)])?.remove(0)
    }

    /// Each succeeds or fails on its own. Their versions are recorded together.
    pub fn relocate_all(&self, wishes: &[(&ProjectPath, &ProjectPath)]) -> Result<Vec<Result<Vec<ProjectPath>>>> {
        let outcomes: Vec<Result<Vec<Move>>> = wishes.iter().map(|(from, to)| self.rename(from, to)).collect();
        let both = |moves: &[Move]| Vec::from_iter(moves.iter().flat_map(|(from, to)| [from.clone(), to.clone()]));
        let granted = wishes.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok());
        let paths: Vec<ProjectPath> = granted.flat_map(|(&(from, to), _)| [from.clone(), to.clone()]).collect();
        let moves: Vec<Move> = outcomes.iter().flatten().flatten().cloned().collect();
        let mut traces = crate::run::agent::Traces::follow(&self.app.project, &moves);
        if !paths.is_empty() {
            self.record(&paths, &[both(&moves), traces.clone()].concat(), Action::Moved, |conn| {
                for (from, to) in &moves {
                    let row = cases::by_file(conn, from.as_str())?;
                    let (Some(row), Ok(bytes)) = (row, self.app.project.read(to)) else { continue };
                    cases::place(conn, row.id, to.as_str(), &self.user.name)?;
                    self.append(conn, to, &bytes, Action::Moved)?;
                }
                Ok(Vec::new())
            })?;
        }
        // A job commits what it has touched, so the first outcome carries the traces.
        Ok(outcomes.into_iter().map(|moves| Ok([both(&moves?), std::mem::take(&mut traces)].concat())).collect())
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
