//! The one way to change a file: validate, lock, compare, write beside it, sync, rename.

use std::collections::HashSet;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::folder::is_missing;
use super::{Project, ProjectError, ProjectPath, Revision, validate};
use crate::formats;

/// A file system commits the syncs that wait together in one go.
const SYNCERS: usize = 8;
/// The start and the end of a staged file's name.
pub(super) const STAGED: (&str, &str) = (".casebook-", ".tmp");

/// A file on disk, and what is there now.
type Place = (PathBuf, Option<Metadata>);
/// Where some bytes may go and which they replace, or `None` if they are there already.
type Admission = Result<Option<(Place, Option<Vec<u8>>)>, ProjectError>;

#[derive(Debug, Clone, Copy)]
pub struct Put<'a> {
    pub path: &'a ProjectPath,
    pub bytes: &'a [u8],
    pub expect: Expect,
}

/// What the writer believes is on disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    New,
    Revision(Revision),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    pub revision: Revision,
    /// False when the file already held these bytes, and was left alone.
    pub changed: bool,
    /// What a file that was changed held before, unless it is new.
    pub replaced: Option<Vec<u8>>,
}

/// Has `act` do together those that have passed their check, if there are any, and gives an outcome for each of all.
pub fn with_passed<T, U, Refusal: From<E>, E>(
    checked: impl IntoIterator<Item = Result<T, Refusal>>,
    act: impl FnOnce(&[T]) -> Result<Vec<Result<U, E>>, E>,
) -> Result<Vec<Result<U, Refusal>>, E> {
    let mut passed = Vec::new();
    let checks: Vec<_> = checked.into_iter().map(|check| check.map(|it| passed.push(it))).collect();
    let mut outcomes = if passed.is_empty() { Vec::new() } else { act(&passed)? }.into_iter();
    let mut next = || outcomes.next().expect("each has an outcome").map_err(Refusal::from);
    Ok(checks.into_iter().map(|check| check.and_then(|()| next())).collect())
}

impl Project {
    /// Validates and writes a file, and the folders that it needs.
    pub fn write(&self, path: &ProjectPath, bytes: &[u8], expect: Expect) -> Result<Written, ProjectError> {
        validate(path, bytes).map_err(ProjectError::Invalid)?;
        self.write_unchecked(path, bytes, expect)
    }

    /// As [`Self::write`], for bytes that must come back as they were, valid or not.
    pub fn write_unchecked(&self, path: &ProjectPath, bytes: &[u8], expect: Expect) -> Result<Written, ProjectError> {
        self.write_all(&[Put { path, bytes, expect }])?.remove(0)
    }

    /// As [`Self::write_unchecked`] for each of several files, which succeed or fail on their own.
    /// Their bytes reach the disk side by side, and each folder is synced once.
    pub fn write_all(&self, puts: &[Put<'_>]) -> Result<Vec<Result<Written, ProjectError>>, ProjectError> {
        let _lock = self.lock()?;
        let mut seen = HashSet::new();
        let places: Vec<_> = (puts.iter())
            .map(
                |put| if seen.insert(put.path) { self.admit(put) } else { Err(ProjectError::Exists(put.path.clone())) },
            )
            .collect();
        let stage_all = |places: &[Admission], puts: &[Put<'_>]| -> Vec<_> {
            let stage =
                |(place, put): (&Admission, &Put<'_>)| Some(stage(&place.as_ref().ok()?.as_ref()?.0, put.bytes));
            places.iter().zip(puts).map(stage).collect()
        };
        let staged = match puts.len().div_ceil(SYNCERS) {
            0 | 1 => stage_all(&places, puts),
            share => std::thread::scope(|scope| {
                let shares = places.chunks(share).zip(puts.chunks(share));
                let threads: Vec<_> =
                    shares.map(|(places, puts)| scope.spawn(move || stage_all(places, puts))).collect();
                threads.into_iter().flat_map(|thread| thread.join().expect("staging does not panic")).collect()
            }),
        };
        let mut changed_folders = HashSet::new();
        let rename = |((put, place), staged): ((&Put<'_>, Admission), Option<io::Result<TempPath>>)| {
            let revision = Revision::of(put.bytes);
            let Some((((target, existing), replaced), staged)) = place?.zip(staged) else {
                return Ok(Written { revision, changed: false, replaced: None });
            };
            let renamed = staged.and_then(|file| match existing {
                Some(_) => Ok(file.persist(&target)?),
                None => Ok(file.persist_noclobber(&target)?),
            });
            renamed.map_err(|error| self.failure(put.path, error))?;
            changed_folders.insert(put.path.parent());
            Ok(Written { revision, changed: true, replaced })
        };
        let outcomes = puts.iter().zip(places).zip(staged).map(rename).collect();
        self.sync_folders(changed_folders).map(|()| outcomes)
    }

    fn sync_folders(&self, folders: HashSet<ProjectPath>) -> Result<(), ProjectError> {
        folders.iter().try_for_each(|folder| {
            let synced = File::open(self.unresolved(folder)).and_then(|folder| folder.sync_all());
            synced.map_err(|error| self.failure(folder, error))
        })
    }

    fn admit(&self, Put { path, bytes, expect }: &Put<'_>) -> Admission {
        if bytes.len() > path.largest() {
            return Err(ProjectError::Invalid(vec![formats::larger_than(path.largest())]));
        }
        let (target, existing) = self.place(path)?;
        let replaced = match *expect {
            Expect::New if existing.is_some() => return Err(ProjectError::Exists((*path).clone())),
            Expect::New => self.create_parents(path).map(|()| None)?,
            Expect::Revision(expected) => Some(self.compare(path, &target, existing.as_ref(), expected)?),
        };
        Ok((replaced.as_deref() != Some(*bytes)).then_some(((target, existing), replaced)))
    }

    /// Deletes a file unless it has changed, and gives the bytes that it held.
    pub fn remove(&self, path: &ProjectPath, expected: Revision) -> Result<Vec<u8>, ProjectError> {
        self.remove_all(&[(path, expected)])?.remove(0)
    }

    /// As [`Self::remove`] for each of several files, which go or stay on their own. Each folder is synced once.
    pub fn remove_all(
        &self,
        files: &[(&ProjectPath, Revision)],
    ) -> Result<Vec<Result<Vec<u8>, ProjectError>>, ProjectError> {
        let _lock = self.lock()?;
        let mut changed_folders = HashSet::new();
        let remove = |&(path, expected): &(&ProjectPath, Revision)| {
            let (target, existing) = self.place(path)?;
            let bytes = self.compare(path, &target, existing.as_ref(), expected)?;
            fs::remove_file(&target).map_err(|error| self.failure(path, error))?;
            changed_folders.insert(path.parent());
            Ok(bytes)
        };
        let outcomes = files.iter().map(remove).collect();
        self.sync_folders(changed_folders).map(|()| outcomes)
    }

    /// Keeps other threads and processes from writing until the result is dropped.
    /// The lock is on the project folder itself, so it needs no file and ends with its process.
    pub(super) fn lock(&self) -> Result<File, ProjectError> {
        let folder = File::open(self.root()).and_then(|folder| folder.lock().map(|()| folder));
        folder.map_err(|error| self.failure(&ProjectPath::root(), error))
    }

    /// Where a change to `path` lands, and what is there now.
    /// No link is followed, or one could lead an editor to a file that only admins change.
    pub(super) fn place(&self, path: &ProjectPath) -> Result<Place, ProjectError> {
        if path.is_root() {
            return Err(ProjectError::bad_path(path, "a name is needed"));
        }
        let mut place = self.root().to_owned();
        let mut found: Option<Metadata> = None;
        for name in path.as_str().split('/') {
            if found.is_some_and(|parent| !parent.is_dir()) {
                return Err(ProjectError::bad_path(path, "one of its folders is a file"));
            }
            place.push(name);
            found = match place.symlink_metadata() {
                Ok(link) if link.is_symlink() => {
                    return Err(ProjectError::bad_path(path, "Casebook changes nothing through a link"));
                }
                Ok(metadata) => Some(metadata),
                Err(error) if is_missing(&error) => None,
                Err(error) => return Err(self.failure(path, error)),
            };
        }
        Ok((place, found))
    }

    /// One level at a time, so that a project folder that has gone is not made again.
    pub(super) fn create_parents(&self, path: &ProjectPath) -> Result<(), ProjectError> {
        for folder in path.ancestors().skip(1) {
            let place = self.unresolved(&folder);
            if !place.is_dir() {
                fs::create_dir(&place).and_then(|()| sync_parent(&place)).map_err(|error| self.failure(path, error))?;
            }
        }
        Ok(())
    }

    fn compare(
        &self,
        path: &ProjectPath,
        target: &Path,
        existing: Option<&Metadata>,
        expected: Revision,
    ) -> Result<Vec<u8>, ProjectError> {
        let current = self.read_at(path, target, existing.ok_or_else(|| ProjectError::NotFound(path.clone()))?)?;
        if Revision::of(&current) == expected { Ok(current) } else { Err(ProjectError::Stale { current }) }
    }
}

/// A synced file with these bytes, beside the one that it is to become.
fn stage((target, existing): &Place, bytes: &[u8]) -> io::Result<TempPath> {
    let file = tempfile::Builder::new()
        .prefix(STAGED.0)
        .suffix(STAGED.1)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().unwrap_or(target))?;
    if let Some(existing) = existing {
        // Only root may give a file away; for anyone else the new owner is the writer, as with any editor.
        let _ = fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
        file.as_file().set_permissions(existing.permissions())?;
    }
    // Through the plain file, so that an error does not name the temporary one.
    file.as_file().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

pub(super) fn sync_parent(path: &Path) -> io::Result<()> {
    File::open(path.parent().unwrap_or(path))?.sync_all()
}
