//! Making, moving and copying the folders and files of the tree.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;

use walkdir::WalkDir;

use super::walk::Found;
use super::write::sync_parent;
use super::{Project, ProjectError, ProjectPath};

/// What the tree shows below a folder, in natural order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contents {
    pub folders: Vec<ProjectPath>,
    /// Cases and convention files.
    pub files: Vec<ProjectPath>,
}

/// What a paste would make. Nothing is written yet.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Paste {
    /// Each file, and its copy.
    pub copies: Vec<(ProjectPath, ProjectPath)>,
    /// The new folders, outer ones first.
    pub folders: Vec<ProjectPath>,
    /// Convention files of which the target has its own.
    pub skipped: Vec<ProjectPath>,
}

const WOULD_HIDE: &str =
    "the tree shows only cases and convention files, and no name that starts with `_`, `.` or README";

impl Project {
    pub fn contents(&self, folder: &ProjectPath) -> Result<Contents, ProjectError> {
        let mut contents = Contents::default();
        for found in self.walk(folder)? {
            match found? {
                Found::Folder(path) => contents.folders.push(path),
                Found::File(path) => contents.files.extend(self.is_testware(&path).then_some(path)),
            }
        }
        contents.folders.sort_unstable();
        contents.files.sort_unstable();
        Ok(contents)
    }

    /// What a folder holds directly, in order. One that is not there holds nothing.
    pub fn files_in(
        &self,
        folder: &str,
        is_wanted: fn(&ProjectPath) -> bool,
    ) -> Result<Vec<ProjectPath>, ProjectError> {
        let folder = ProjectPath::parse(folder)?;
        let entries = match fs::read_dir(self.unresolved(&folder)) {
            Err(error) if super::folder::is_missing(&error) => return Ok(Vec::new()),
            entries => entries.map_err(|error| self.failure(&folder, error))?,
        };
        let paths = entries.flatten().filter_map(|entry| folder.join(entry.file_name().to_str()?).ok());
        let mut files: Vec<_> = paths.filter(is_wanted).collect();
        files.sort();
        Ok(files)
    }

    /// Makes a suite, and the folders above it.
    pub fn create_folder(&self, folder: &ProjectPath) -> Result<(), ProjectError> {
        if folder.is_hidden() {
            return Err(ProjectError::bad_path(folder, WOULD_HIDE));
        }
        let _lock = self.lock()?;
        let (place, _) = self.place(folder)?;
        self.create_parents(folder)?;
        fs::create_dir(&place).and_then(|()| sync_parent(&place)).map_err(|error| self.failure(folder, error))
    }

    /// Removes a folder that holds nothing but other such folders.
    pub fn remove_folder(&self, folder: &ProjectPath) -> Result<(), ProjectError> {
        let _lock = self.lock()?;
        let (place, _) = self.place(folder)?;
        let mut empty = Vec::new();
        for found in WalkDir::new(&place).contents_first(true) {
            match found.map_err(|error| self.failure(folder, error.into()))? {
                found if found.file_type().is_dir() => empty.push(found.into_path()),
                _ => return Err(ProjectError::NotEmpty(folder.clone())),
            }
        }
        empty
            .iter()
            .try_for_each(fs::remove_dir)
            .and_then(|()| sync_parent(&place))
            .map_err(|it| self.failure(folder, it))
    }

    /// Renames or moves a file or a folder, never over another. Gives each tracked file's old and new path.
    pub fn rename(
        &self,
        from: &ProjectPath,
        to: &ProjectPath,
    ) -> Result<Vec<(ProjectPath, ProjectPath)>, ProjectError> {
        let _lock = self.lock()?;
        let ((source, moving), (target, in_the_way)) = (self.place(from)?, self.place(to)?);
        let moving = moving.ok_or_else(|| ProjectError::NotFound(from.clone()))?;
        if from == to {
            return Ok(Vec::new());
        }
        // Where the file system ignores letter case, `a` is in the way of `A`.
        let is_itself =
            |other: &Metadata| other.ino() == moving.ino() && from.as_str().eq_ignore_ascii_case(to.as_str());
        if in_the_way.is_some_and(|other| !is_itself(&other)) {
            return Err(ProjectError::Exists(to.clone()));
        }
        if let Some(twin) = twins(to).into_iter().find(|twin| twin != from && self.exists(twin)) {
            return Err(ProjectError::Exists(twin));
        }
        if to.starts_with(from) {
            return Err(ProjectError::bad_path(to, "a folder cannot move into itself"));
        }
        if to.is_hidden() || !moving.is_dir() && !to.is_tracked() {
            return Err(ProjectError::bad_path(to, WOULD_HIDE));
        }
        let files = if moving.is_dir() { self.contents(from)?.files } else { vec![from.clone()] };
        let pairs = files.into_iter().map(|file| Ok((file.clone(), moved(&file, from, to)?)));
        let pairs = pairs.collect::<Result<_, ProjectError>>()?;
        self.create_parents(to)?;
        let renamed =
            fs::rename(&source, &target).and_then(|()| sync_parent(&target)).and_then(|()| sync_parent(&source));
        renamed.map_err(|error| self.failure(to, error))?;
        Ok(pairs)
    }

    /// Plans copies of files and folders in `target`, or beside it if it is a file.
    /// A name that is taken gets ` copy`, ` copy 2` and so on; a convention file is never renamed.
    pub fn plan_paste(&self, sources: &[ProjectPath], target: &ProjectPath) -> Result<Paste, ProjectError> {
        let target = if self.resolve(target)?.is_dir() { target.clone() } else { target.parent() };
        let mut sources: Vec<&ProjectPath> = sources.iter().collect();
        sources.sort_unstable();
        sources.dedup_by(|later, earlier| later.starts_with(earlier));
        let (mut paste, mut planned) = (Paste::default(), HashSet::new());
        for source in sources {
            let is_folder = self.resolve(source)?.is_dir();
            if source.is_root() || source.is_hidden() || !is_folder && !source.is_tracked() {
                return Err(ProjectError::bad_path(source, "only what the tree shows can be copied"));
            }
            let is_taken =
                |path: &ProjectPath| planned.contains(path) || self.unresolved(path).symlink_metadata().is_ok();
            let mut copy = target.join(source.name())?;
            if !is_folder && source.is_convention() && (is_taken(&copy) || twins(&copy).iter().any(is_taken)) {
                paste.skipped.push(source.clone());
                continue;
            }
            let (stem, extension) = source.name().split_at(if is_folder { source.name() } else { source.stem() }.len());
            let mut count = 0;
            while is_taken(&copy) {
                count += 1;
                let number = if count == 1 { String::new() } else { format!(" {count}") };
                copy = target.join(&format!("{stem} copy{number}{extension}"))?;
            }
            let Contents { folders, files } = match is_folder {
                true => self.contents(source)?,
                false => Contents { folders: Vec::new(), files: vec![source.clone()] },
            };
            for folder in is_folder.then_some(source).into_iter().chain(&folders) {
                paste.folders.push(moved(folder, source, &copy)?);
            }
            for file in files {
                paste.copies.push((file.clone(), moved(&file, source, &copy)?));
            }
            planned.insert(copy);
        }
        Ok(paste)
    }
}

/// Where `path` is once `from`, which is or holds it, has become `to`.
fn moved(path: &ProjectPath, from: &ProjectPath, to: &ProjectPath) -> Result<ProjectPath, ProjectError> {
    path.strip_prefix(from).filter(|rest| !rest.is_empty()).map_or_else(|| Ok(to.clone()), |rest| to.join(rest))
}

/// A folder has one setup and one teardown, in whichever format. These are the other formats' names.
fn twins(path: &ProjectPath) -> Vec<ProjectPath> {
    path.parent().frame_names(path.stem()).filter(|twin| path.is_frame() && twin != path).collect()
}
