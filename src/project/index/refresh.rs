//! Bringing the index in line with the disk.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::entry::{self, Reading};
use super::{Entry, Index};
use crate::project::walk::Found;
use crate::project::{ProjectError, ProjectPath, Revision};

/// Files read between two turns of the locks, so that a save or a page never waits long for a large refresh.
const BATCH: usize = 256;

/// A tracked file whose bytes differ from what the index knew. `None` is a file that is not there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: ProjectPath,
    pub before: Option<Revision>,
    pub after: Option<Revision>,
}

#[derive(Default)]
struct Suspects {
    files: Vec<ProjectPath>,
    folders: BTreeSet<ProjectPath>,
}

impl Index {
    /// Looks again at files, or at whole folders, that may have come, changed or gone. Each change is told once.
    pub fn refresh(&self, paths: &[ProjectPath]) -> Vec<Change> {
        let files: Vec<ProjectPath> = paths.iter().map(ProjectPath::file).collect();
        let mut paths: Vec<&ProjectPath> = files.iter().filter(|path| !path.is_hidden()).collect();
        paths.sort_unstable();
        paths.dedup_by(|later, earlier| later.starts_with(earlier));
        let mut suspects = Suspects::default();
        for path in paths.into_iter().filter(|path| !self.is_behind_link(path)) {
            suspects.files.extend(self.table.read().files(Some(path)));
            let folders = self.folders.read();
            suspects.folders.extend(folders.range(path..).take_while(|folder| folder.starts_with(path)).cloned());
            drop(folders);
            suspects.folders.extend(path.ancestors());
            if self.is_real_folder(path) {
                suspects.folders.insert(path.clone());
                self.discover(path, &mut suspects);
            } else if path.is_tracked() && self.table.read().known(path).is_none() {
                suspects.files.push(path.clone());
            }
        }
        let mut changes = Vec::new();
        self.examine(suspects, &|_, _| {}, |change| changes.push(change));
        changes
    }

    /// Checks the cached entries and finds the other files.
    pub(super) fn fill(&self, progress: &(dyn Fn(usize, usize) + Sync)) {
        let files = self.table.read().files(None);
        let mut suspects = Suspects { files, folders: BTreeSet::new() };
        self.discover(&ProjectPath::root(), &mut suspects);
        self.examine(suspects, progress, drop);
        self.table.write().sort();
    }

    /// Adds the folders, and the files that the index does not know yet.
    fn discover(&self, folder: &ProjectPath, suspects: &mut Suspects) {
        let first_new = suspects.files.len();
        for found in self.project.walk(folder).into_iter().flatten() {
            match found {
                Ok(Found::Folder(path)) => drop(suspects.folders.insert(path)),
                Ok(Found::File(path)) if self.table.read().known(&path).is_none() => suspects.files.push(path),
                Ok(Found::File(_)) | Err(ProjectError::NotFound(_)) => {}
                Err(error) => tracing::warn!("left out of the list of cases: {error}"),
            }
        }
        suspects.files[first_new..].sort_unstable();
    }

    fn examine(&self, suspects: Suspects, progress: &dyn Fn(usize, usize), mut changed: impl FnMut(Change)) {
        let Suspects { files, folders } = suspects;
        let mut real_folders = BTreeSet::from([ProjectPath::root()]);
        for folder in folders.into_iter().filter(|folder| !folder.is_root()) {
            let mut known = self.folders.write();
            if real_folders.contains(&folder.parent()) && self.is_real_folder(&folder) {
                known.insert(folder.clone());
                real_folders.insert(folder);
            } else {
                known.remove(&folder);
            }
        }
        let read = |(path, known): (&ProjectPath, &Option<Arc<Entry>>)| {
            if real_folders.contains(&path.parent()) || !self.is_behind_link(path) {
                entry::read(&self.project, &self.step_text, path, known.as_deref())
            } else {
                Reading::Gone
            }
        };
        progress(0, files.len());
        for (number, batch) in files.chunks(BATCH).enumerate() {
            // Held from reading to storing, so that an older reading never replaces a newer one.
            let _turn = self.refreshing.lock();
            let known: Vec<_> = batch.iter().map(|path| self.table.read().known(path).cloned()).collect();
            let readings: Vec<Reading> = match batch.len() {
                // A save does not queue behind other work in the thread pool.
                1..=4 => batch.iter().zip(&known).map(read).collect(),
                _ => batch.par_iter().zip(&known).map(read).collect(),
            };
            for (path, reading) in batch.iter().zip(readings) {
                let entries = match reading {
                    Reading::Unchanged => continue,
                    Reading::Gone => Vec::new(),
                    Reading::Read(entries) => entries,
                };
                let after = entries.first().filter(|entry| !entry.is_stray()).map(|entry| entry.revision);
                let before = self.table.write().replace(path, entries);
                if before != after {
                    changed(Change { path: path.clone(), before, after });
                }
            }
            progress(number * BATCH + batch.len(), files.len());
        }
    }

    fn is_real_folder(&self, path: &ProjectPath) -> bool {
        self.project.unresolved(path).symlink_metadata().is_ok_and(|found| found.is_dir())
    }

    fn is_behind_link(&self, path: &ProjectPath) -> bool {
        path.ancestors().skip(1).any(|folder| self.project.unresolved(&folder).is_symlink())
    }
}
