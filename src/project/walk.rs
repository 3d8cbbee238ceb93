//! Finding the suites and tracked files below a folder.

use std::os::unix::ffi::OsStrExt;

use walkdir::{DirEntry, WalkDir};

use super::folder::is_missing;
use super::path::is_excluded_name;
use super::{Project, ProjectError, ProjectPath};

pub(super) enum Found {
    Folder(ProjectPath),
    /// A case or a convention file, or a link with such a name.
    File(ProjectPath),
}

impl Project {
    /// Visits what is below `folder`, in no order. Links to folders are not followed.
    pub(super) fn walk(
        &self,
        folder: &ProjectPath,
    ) -> Result<impl Iterator<Item = Result<Found, ProjectError>> + use<'_>, ProjectError> {
        self.resolve(folder)?;
        let shown = [super::PROCEDURES_FOLDER, super::RULES_FOLDER].map(|folder| self.root().join(folder));
        let entries = WalkDir::new(self.unresolved(folder)).min_depth(1).into_iter();
        let entries = entries.filter_entry(move |entry| match entry.path() {
            path if shown.iter().any(|folder| path.parent() == Some(folder)) && entry.file_type().is_dir() => false,
            path => {
                shown.iter().any(|folder| path == folder) || !is_excluded_name(&entry.file_name().to_string_lossy())
            }
        });
        Ok(entries.filter_map(|entry| match entry {
            Ok(entry) => self.classify(&entry),
            Err(error) if error.io_error().is_some_and(is_missing) => None,
            Err(error) => {
                let path = error.path().unwrap_or(self.root()).to_owned();
                Some(Err(ProjectError::io(&path, error.into_io_error()?)))
            }
        }))
    }

    fn classify(&self, entry: &DirEntry) -> Option<Result<Found, ProjectError>> {
        let is_folder = entry.file_type().is_dir();
        match ProjectPath::from_relative(entry.path().strip_prefix(self.root()).ok()?) {
            Ok(path) if is_folder => Some(Ok(Found::Folder(path))),
            Ok(path) => path.is_tracked().then_some(Ok(Found::File(path))),
            // A case must not be left out in silence because of its name.
            Err(error) => {
                let name = entry.file_name().as_bytes();
                (name.ends_with(b".yaml") || name.ends_with(b".yml")).then_some(Err(error))
            }
        }
    }
}
