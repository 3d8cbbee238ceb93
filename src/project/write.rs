//! The one way to change a file: validate, lock, compare, write beside it, sync, rename.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use super::folder::is_missing;
use super::{Config, Project, ProjectError, ProjectPath, Revision, read_bytes};
use crate::case::Problem;
use crate::formats;

/// What the writer believes is on disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    New,
    Revision(Revision),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Written {
    pub revision: Revision,
    /// False when the file already held these bytes, and was left alone.
    pub changed: bool,
}

/// Checks bytes as the kind of file that `path` names.
pub fn validate(path: &ProjectPath, bytes: &[u8]) -> Result<(), Vec<Problem>> {
    if path.is_config() {
        Config::read(bytes)?;
    } else if path.is_plan() {
        super::TestPlan::read(bytes, path.stem())?;
    } else if path.is_procedure() {
        super::procedures::read(bytes, path.stem())?;
    } else if path.is_case() || path.is_frame() {
        read_bytes(path, bytes).validate()?;
    } else if path.is_tracked() {
        formats::text(bytes).map_err(|problem| vec![problem])?;
    }
    Ok(())
}

impl Project {
    /// Validates and writes a file, and the folders that it needs.
    pub fn write(&self, path: &ProjectPath, bytes: &[u8], expect: Expect) -> Result<Written, ProjectError> {
        validate(path, bytes).map_err(ProjectError::Invalid)?;
        self.write_unchecked(path, bytes, expect)
    }

    /// As [`Self::write`], for bytes that must come back as they were, valid or not.
    pub fn write_unchecked(&self, path: &ProjectPath, bytes: &[u8], expect: Expect) -> Result<Written, ProjectError> {
        if bytes.len() > path.largest() {
            return Err(ProjectError::Invalid(vec![formats::larger_than(path.largest())]));
        }
        let revision = Revision::of(bytes);
        let _lock = self.lock()?;
        let (target, existing) = self.place(path)?;
        match expect {
            Expect::New if existing.is_some() => return Err(ProjectError::Exists(path.clone())),
            Expect::New => self.create_parents(path)?,
            Expect::Revision(expected) => {
                self.compare(path, &target, existing.as_ref(), expected)?;
                if expected == revision {
                    return Ok(Written { revision, changed: false });
                }
            }
        }
        replace(&target, bytes, existing.as_ref()).map_err(|error| self.failure(path, error))?;
        Ok(Written { revision, changed: true })
    }

    /// Deletes a file unless it has changed, and gives the bytes that it held.
    pub fn remove(&self, path: &ProjectPath, expected: Revision) -> Result<Vec<u8>, ProjectError> {
        let _lock = self.lock()?;
        let (target, existing) = self.place(path)?;
        let bytes = self.compare(path, &target, existing.as_ref(), expected)?;
        fs::remove_file(&target).and_then(|()| sync_parent(&target)).map_err(|error| self.failure(path, error))?;
        Ok(bytes)
    }

    /// Keeps other threads and processes from writing until the result is dropped.
    /// The lock is on the project folder itself, so it needs no file and ends with its process.
    pub(super) fn lock(&self) -> Result<File, ProjectError> {
        let folder = File::open(self.root()).and_then(|folder| folder.lock().map(|()| folder));
        folder.map_err(|error| self.failure(&ProjectPath::root(), error))
    }

    /// Where a change to `path` lands, and what is there now.
    /// No link is followed, or one could lead an editor to a file that only admins change.
    pub(super) fn place(&self, path: &ProjectPath) -> Result<(PathBuf, Option<Metadata>), ProjectError> {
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

fn replace(target: &Path, bytes: &[u8], existing: Option<&Metadata>) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .prefix(".casebook-")
        .suffix(".tmp")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().unwrap_or(target))?;
    if let Some(existing) = existing {
        // Only root may give a file away; for anyone else the new owner is the writer, as with any editor.
        let _ = fchown(file.as_file(), Some(existing.uid()), Some(existing.gid()));
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    if existing.is_some() { file.persist(target) } else { file.persist_noclobber(target) }?;
    sync_parent(target)
}

pub(super) fn sync_parent(path: &Path) -> io::Result<()> {
    File::open(path.parent().unwrap_or(path))?.sync_all()
}
