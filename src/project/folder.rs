//! Reading a project's files, and keeping every path inside it.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::case_file::Memory;
use super::walk::Found;
use super::{CONFIG_FILE, Config, ProjectError, ProjectPath};
use crate::formats;

#[derive(Debug, Clone)]
pub struct Project {
    root: Arc<Path>,
    pub(super) procedures: Arc<super::procedures::Cache>,
    pub(super) memory: Option<Arc<Memory>>,
}

impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

/// The files that run around a case. Both lists go from the project folder down, so teardowns run in reverse.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SuiteFrames {
    pub setups: Vec<ProjectPath>,
    pub teardowns: Vec<ProjectPath>,
}

impl Project {
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, ProjectError> {
        let folder = folder.as_ref();
        match folder.canonicalize() {
            Ok(root) if root.is_dir() => Ok(Self { root: root.into(), procedures: Arc::default(), memory: None }),
            Ok(_) => Err(ProjectError::bad_path(folder.display(), "a project is a folder, and this is a file")),
            Err(error) if is_missing(&error) => Err(ProjectError::FolderGone(folder.to_owned())),
            Err(error) => Err(ProjectError::io(folder, error)),
        }
    }

    /// The project folder's canonical path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Reads `casebook.yaml` as it is now. A project without one has the default settings.
    pub fn config(&self) -> Result<Config, ProjectError> {
        let config = match self.read(&ProjectPath::parse(CONFIG_FILE)?) {
            Ok(bytes) => Config::read(&bytes),
            Err(ProjectError::NotFound(_)) => Ok(Config::default()),
            Err(ProjectError::Invalid(problems)) => Err(problems),
            Err(error) => return Err(error),
        };
        config.map_err(|problems| ProjectError::Config { file: self.root.join(CONFIG_FILE), problems })
    }

    /// True when only an admin may change `path`, or move or delete it as a folder.
    /// While the settings cannot be read, any folder that holds no cases might be a `site`.
    pub fn needs_admin(&self, path: &ProjectPath) -> bool {
        let lowercase = |path: &ProjectPath| PathBuf::from(path.as_str().to_lowercase());
        let overlaps = |site: &ProjectPath| {
            let (site, own) = (lowercase(site), lowercase(path));
            own.starts_with(&site) || !path.is_root() && site.starts_with(&own)
        };
        path.needs_admin()
            || match self.config() {
                Ok(config) => config.environments.iter().filter_map(|it| it.site.as_ref()).any(overlaps),
                Err(_) => path.is_excluded() || path.extension().is_some() && !path.is_yaml() && !path.is_convention(),
            }
    }

    /// Where an existing file or folder really is. A link is followed only to another place in the project.
    pub fn resolve(&self, path: &ProjectPath) -> Result<PathBuf, ProjectError> {
        let real = self.unresolved(path).canonicalize().map_err(|error| self.failure(path, error))?;
        match real.strip_prefix(&self.root).map(ProjectPath::from_relative) {
            Ok(Ok(_)) => Ok(real),
            _ => Err(ProjectError::bad_path(path, "it is a link that leads out of the project")),
        }
    }

    pub fn exists(&self, path: &ProjectPath) -> bool {
        self.resolve(path).is_ok()
    }

    pub fn is_folder(&self, path: &ProjectPath) -> bool {
        self.resolve(path).is_ok_and(|real| real.is_dir())
    }

    /// Reads a file of at most [`ProjectPath::largest`] bytes.
    pub fn read(&self, path: &ProjectPath) -> Result<Vec<u8>, ProjectError> {
        let real = self.resolve(path)?;
        let metadata = fs::metadata(&real).map_err(|error| self.failure(path, error))?;
        self.read_at(path, &real, &metadata)
    }

    pub(super) fn read_at(&self, path: &ProjectPath, real: &Path, about: &Metadata) -> Result<Vec<u8>, ProjectError> {
        if !about.is_file() {
            return Err(ProjectError::bad_path(path, "it is not a file"));
        }
        if about.len() > path.largest() as u64 {
            return Err(ProjectError::Invalid(vec![formats::larger_than(path.largest())]));
        }
        let mut bytes = Vec::with_capacity(about.len() as usize + 1);
        File::open(real)
            .and_then(|file| file.take(path.largest() as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| self.failure(path, error))?;
        Ok(bytes)
    }

    /// The files in a folder and below it whose names are those of cases, in natural order.
    pub fn case_files(&self, folder: &ProjectPath) -> Result<Vec<ProjectPath>, ProjectError> {
        let mut cases = Vec::new();
        for found in self.walk(folder)? {
            if let Found::File(path) = found?
                && path.is_case()
            {
                cases.push(path);
            }
        }
        cases.sort_unstable();
        Ok(cases)
    }

    /// The setups and teardowns of the folders above a case.
    pub fn suite_frames(&self, case: &ProjectPath) -> SuiteFrames {
        let named = |stem: &str| {
            case.ancestors()
                .flat_map(|folder| folder.frame_names(stem))
                .filter(|frame| self.unresolved(frame).symlink_metadata().is_ok())
                .collect()
        };
        SuiteFrames { setups: named("setup"), teardowns: named("teardown") }
    }

    pub(super) fn unresolved(&self, path: &ProjectPath) -> PathBuf {
        self.root.join(path.as_str())
    }

    pub(super) fn failure(&self, path: &ProjectPath, error: io::Error) -> ProjectError {
        match error.kind() {
            _ if is_missing(&error) && !self.root.is_dir() => ProjectError::FolderGone(self.root.to_path_buf()),
            _ if is_missing(&error) => ProjectError::NotFound(path.clone()),
            ErrorKind::AlreadyExists => ProjectError::Exists(path.clone()),
            ErrorKind::DirectoryNotEmpty => ProjectError::NotEmpty(path.clone()),
            _ => ProjectError::io(&self.unresolved(path), error),
        }
    }
}

pub(super) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
