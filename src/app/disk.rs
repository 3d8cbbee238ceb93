//! Turns what others do to the folder (a text editor, `git pull`, `mv`) into versions.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use parking_lot::Mutex;

use super::git::Provenance;
use super::{Action, App, AppError, Progress, Result};
use crate::db::Conn;
use crate::db::cases::{self, CaseRow};
use crate::db::versions::{self, NewVersion, Note};
use crate::formats::yaml;
use crate::project::{self, Project, ProjectError, ProjectPath, Revision, Watcher};
use crate::run::agent::Traces;

/// How many files are recorded in one transaction, which saves wait for.
pub(super) const BATCH: usize = 500;
const RECORDERS: usize = 3;

/// Who is named when a vanished case has to give up its name.
const NOBODY: &str = "the disk";

pub(super) struct Watched {
    touched: Receiver<Vec<ProjectPath>>,
    _watcher: Watcher,
}

pub(super) fn watch(project: &Project) -> anyhow::Result<Watched> {
    let (sender, touched) = mpsc::channel();
    Ok(Watched { touched, _watcher: project::watch(project, move |paths| drop(sender.send(paths)))? })
}

impl App {
    /// Records every difference between the folder and the database.
    pub(super) fn catch_up_with_disk(&self, progress: Progress<'_>) -> Result<()> {
        let _turn = self.absorbing.lock();
        let (mut differing, mut known, mut is_first_start) = (Vec::new(), HashSet::new(), true);
        cases::for_each(&mut *self.db.conn()?, |row| {
            is_first_start = false;
            let Ok(path) = ProjectPath::parse(&row.file) else { return };
            let entry = self.index.get(&path);
            let is_same = match &entry {
                Some(entry) => !row.missing && entry.revision.as_bytes() == row.revision,
                None => row.missing,
            };
            known.extend(entry.map(|entry| entry.path.file()));
            differing.extend((!is_same).then_some(path));
        })?;
        let first_new = differing.len();
        differing.extend(self.index.files().into_iter().filter(|path| !known.contains(path)));
        differing[first_new..].sort_unstable();
        drop(known);
        if is_first_start { self.record_all(&differing, progress) } else { self.reconcile(&differing, progress) }?;
        if differing.len() > BATCH {
            cases::analyze(&mut *self.db.conn()?)?;
        }
        Ok(())
    }

    /// Follows the folder until the server stops.
    pub(super) fn follow_disk(&self, watched: &Watched) {
        let mut is_behind = false;
        self.save_index_cache();
        while !self.stopping.is_cancelled() {
            let mut touched = watched.touched.recv_timeout(Duration::from_millis(100)).unwrap_or_default();
            touched.extend(watched.touched.try_iter().flatten());
            let mut outcome = if touched.is_empty() { Ok(()) } else { self.absorb(&touched) };
            // The index has moved on from what the database missed, so only a full comparison finds it.
            if is_behind && outcome.is_ok() {
                outcome = self.catch_up_with_disk(&|_, _, _| {});
            }
            is_behind = outcome.is_err();
            if let Err(error) = outcome {
                tracing::error!("cannot record edits made on disk: {error:#}");
                std::thread::sleep(Duration::from_secs(1));
            }
        }
        self.save_index_cache();
    }

    fn save_index_cache(&self) {
        if let Err(error) = self.index.save_cache() {
            tracing::warn!("cannot save the index, so the next start will be slower: {error}");
        }
    }

    /// Looks at these files or folders again, and records what changed.
    pub(super) fn absorb(&self, touched: &[ProjectPath]) -> Result<()> {
        let _turn = self.absorbing.lock();
        let changed: Vec<ProjectPath> = self.index.refresh(touched).into_iter().map(|change| change.path).collect();
        if !changed.is_empty() || touched.iter().any(|path| path.extension().is_none()) {
            self.lists_changed();
        }
        if changed.is_empty() { Ok(()) } else { self.reconcile(&changed, &|_, _, _| {}) }
    }

    /// The identity of a file that holds `bytes` now, recorded first if the watcher has not come to it.
    pub(super) fn recorded(&self, path: &ProjectPath, bytes: &[u8]) -> Result<CaseRow> {
        let find = || Ok::<_, AppError>(cases::by_file(&mut *self.db.conn()?, path.as_str())?);
        let revision = Revision::of(bytes);
        match find()? {
            Some(row) if !row.missing && row.revision == revision.as_bytes() => return Ok(row),
            Some(_) => self.absorb(std::slice::from_ref(path))?,
            // A new name may be an old case's, which shows only beside the name that has gone.
            None => self.absorb(&[ProjectPath::root()])?,
        }
        let _turn = self.writing.lock();
        self.record_from_disk(std::slice::from_ref(path))?;
        find()?.ok_or_else(|| ProjectError::NotFound(path.clone()).into())
    }

    /// The index follows neither plans nor baselines, so an edit on disk becomes a version when one is opened or saved.
    pub(super) fn identity_of_unindexed(&self, path: &ProjectPath) -> Result<i64> {
        let _turn = self.writing.lock();
        self.record_from_disk(std::slice::from_ref(path))?;
        Ok(cases::by_file(&mut *self.db.conn()?, path.as_str())?.ok_or(AppError::Stale)?.id)
    }

    /// Vanished files come first, so that the others can be recognised as their new names.
    fn reconcile(&self, files: &[ProjectPath], progress: Progress<'_>) -> Result<()> {
        let (present, vanished): (Vec<ProjectPath>, Vec<ProjectPath>) =
            files.iter().cloned().partition(|path| self.index.get(path).is_some());
        let provenance = self.provenance(&present)?;
        let mut done = 0;
        for batch in vanished.chunks(BATCH).chain(present.chunks(BATCH)) {
            let turn = self.writing.lock();
            self.record_batch(batch, &provenance)?;
            parking_lot::MutexGuard::unlock_fair(turn);
            done += batch.len();
            progress("Recording versions", done, files.len());
        }
        self.remember_head(&provenance)
    }

    /// With no file known yet, no batch depends on another, so they are recorded side by side.
    fn record_all(&self, files: &[ProjectPath], progress: Progress<'_>) -> Result<()> {
        let (provenance, done) = (self.provenance(files)?, AtomicUsize::new(0));
        let (_turn, batches) = (self.writing.lock(), Mutex::new(files.chunks(BATCH)));
        let next_batch = || batches.lock().next();
        let record = || -> Result<()> {
            while let Some(batch) = next_batch() {
                self.record_batch(batch, &provenance)?;
                progress(
                    "Recording versions",
                    done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len(),
                    files.len(),
                );
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let recorders: Vec<_> = (0..RECORDERS).map(|_| scope.spawn(record)).collect();
            recorders.into_iter().try_for_each(|recorder| recorder.join().expect("recording does not panic"))
        })?;
        self.remember_head(&provenance)
    }

    /// For a caller that holds the write lock.
    pub(super) fn record_from_disk(&self, files: &[ProjectPath]) -> Result<()> {
        self.record_batch(files, &Provenance::default())
    }

    fn record_batch(&self, files: &[ProjectPath], provenance: &Provenance) -> Result<()> {
        let names: Vec<&str> = files.iter().map(ProjectPath::as_str).collect();
        let rows = cases::by_files(&mut *self.db.conn()?, &names)?;
        let rows: HashMap<&str, &CaseRow> = rows.iter().map(|row| (row.file.as_str(), row)).collect();
        let (mut gone, mut back, mut changed) = (Vec::new(), Vec::new(), Vec::new());
        for path in files {
            match (self.project.read(path), rows.get(path.as_str())) {
                (Ok(bytes), row) => {
                    let revision = Revision::of(&bytes);
                    match row.filter(|row| row.revision == revision.as_bytes()) {
                        Some(row) => back.extend(row.missing.then_some(row.id)),
                        None => changed.push(OnDisk { path, revision, bytes, is_known: row.is_some() }),
                    }
                }
                (Err(ProjectError::NotFound(_) | ProjectError::FolderGone(_)), Some(row)) if !row.missing => {
                    gone.push(row.id)
                }
                // An unreadable file has no bytes to keep, and the list shows its error.
                (Err(_), _) => {}
            }
        }
        if gone.is_empty() && back.is_empty() && changed.is_empty() {
            return Ok(());
        }
        let moves = self.db.transaction(|conn| {
            cases::set_missing(conn, &gone, true)?;
            cases::set_missing(conn, &back, false)?;
            record_changed(conn, &changed, provenance)
        })?;
        // A trace that is at the new place already came with the move, and may be the newer one.
        Traces::follow(&self.project, &moves, |new| !self.project.exists(new));
        Ok(())
    }
}

struct OnDisk<'a> {
    path: &'a ProjectPath,
    revision: Revision,
    bytes: Vec<u8>,
    is_known: bool,
}

/// Gives the old and the new path of each file that turns out to have moved.
fn record_changed(
    conn: &mut Conn,
    changed: &[OnDisk<'_>],
    provenance: &Provenance,
) -> Result<Vec<(ProjectPath, ProjectPath)>> {
    let unknown: Vec<&[u8]> =
        changed.iter().filter(|file| !file.is_known).map(|file| file.revision.as_bytes()).collect();
    let mut lookalikes = cases::missing_with(conn, &unknown)?;
    let deleted = cases::trashed_with(conn, &unknown)?;
    let (mut new, mut moves) = (Vec::with_capacity(changed.len()), Vec::new());
    for file in changed {
        let is_back = |row: &&CaseRow| {
            !file.is_known && row.file == file.path.as_str() && row.revision == file.revision.as_bytes()
        };
        let (former, action) = match deleted.iter().find(is_back) {
            Some(row) => (Some(row.id), Action::Restored),
            None if file.is_known => (None, Action::Disk),
            None => match former_self(conn, file, provenance, &mut lookalikes)? {
                Some(row) => {
                    moves.push((row.file.parse()?, file.path.clone()));
                    (Some(row.id), Action::Moved)
                }
                None => (None, Action::Found),
            },
        };
        if let Some(former) = former {
            cases::place(conn, former, file.path.as_str(), NOBODY)?;
        }
        let (author, git_commit) = provenance.authors.get(file.path).cloned().unzip();
        let note = Note { author, git_commit, ..Note::anonymous(action) };
        new.push(NewVersion {
            file: file.path.as_str(),
            revision: file.revision.as_bytes(),
            content: &file.bytes,
            note,
        });
    }
    versions::append(conn, &new)?;
    Ok(moves)
}

/// The vanished case that a new file is: the one git says, or else one that held the same bytes.
fn former_self(
    conn: &mut Conn,
    file: &OnDisk<'_>,
    provenance: &Provenance,
    lookalikes: &mut Vec<CaseRow>,
) -> Result<Option<CaseRow>> {
    let renamed = provenance.renamed_from.get(file.path).map(|from| cases::by_file(conn, from.as_str())).transpose()?;
    let mut renamed = renamed.flatten().filter(|row| row.missing);
    if let Some(row) = &renamed
        && versions::content_of(conn, &row.revision)?.is_some_and(|old| are_different_cases(&old, &file.bytes))
    {
        renamed = None;
    }
    let same_bytes = lookalikes.iter().filter(|row| row.revision == file.revision.as_bytes());
    let shared_ending = |row: &&CaseRow| {
        row.file.bytes().rev().zip(file.path.as_str().bytes().rev()).take_while(|(a, b)| a == b).count()
    };
    let former = renamed.or_else(|| same_bytes.max_by_key(shared_ending).cloned());
    lookalikes.retain(|row| former.as_ref().is_none_or(|former| former.id != row.id));
    Ok(former)
}

/// Git takes any two files that share half their lines for a rename, as cases that start alike do.
fn are_different_cases(old: &[u8], new: &[u8]) -> bool {
    let [Ok(old), Ok(new)] = [old, new].map(yaml::read_case) else { return false };
    old.text_at("id").zip(new.text_at("id")).is_some_and(|(old, new)| old != new)
        && old.text_at("title") != new.text_at("title")
}
