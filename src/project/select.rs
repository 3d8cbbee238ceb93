//! The cases that a command line names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::folder::is_missing;
use super::{CONFIG_FILE, Project, ProjectError, ProjectPath};
use crate::case::Problem;
use crate::formats::EXTENSIONS;

/// The chosen cases of one project, each once, in the order in which they were named.
#[derive(Debug, Clone)]
pub struct Selection {
    pub project: Project,
    pub cases: Vec<ProjectPath>,
    /// What was left out: files that hold no cases, and rows that are none.
    pub notes: Vec<(ProjectPath, Problem)>,
}

#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    #[error("there is no file, folder or case `{}`", .0.display())]
    NotFound(PathBuf),
    #[error("{} is not a kind of file that holds cases: {}", .0.display(), EXTENSIONS.map(|it| it.0).join(", "))]
    UnknownFormat(PathBuf),
    #[error(
        "{} is not a case: casebook.yaml, setups, teardowns, node_modules and names that start with `_`, `.` or README never are",
        .0.display()
    )]
    NotACase(PathBuf),
    #[error("{} has no case with the id `{id}`", place.display())]
    NoSuchId { place: PathBuf, id: String },
    #[error("the id `{id}` fits several cases; name one of them: {}", files.join(", "))]
    AmbiguousId { id: String, files: Vec<String> },
    #[error(transparent)]
    Project(#[from] ProjectError),
}

/// Takes files, folders, `file#id`, and bare ids of the project around the current folder.
/// A file belongs to the nearest folder above it with a `casebook.yaml`, else to the folder that was named, or its own.
pub fn select(arguments: &[impl AsRef<Path>]) -> Result<Vec<Selection>, SelectError> {
    Selector::new(ProjectPath::is_case).select(arguments)
}

/// As [`select`], but a setup, a teardown or `casebook.yaml` may be named too.
pub fn select_to_check(arguments: &[impl AsRef<Path>]) -> Result<Vec<Selection>, SelectError> {
    Selector::new(|path| path.is_tracked() || path.is_config()).select(arguments)
}

struct Selector {
    accepts: fn(&ProjectPath) -> bool,
    selections: Vec<Selection>,
    seen: HashSet<PathBuf>,
    noted: HashSet<PathBuf>,
}

impl Selector {
    fn new(accepts: fn(&ProjectPath) -> bool) -> Self {
        Self { accepts, selections: Vec::new(), seen: HashSet::new(), noted: HashSet::new() }
    }

    fn select(mut self, arguments: &[impl AsRef<Path>]) -> Result<Vec<Selection>, SelectError> {
        for argument in arguments {
            for (project, path) in self.expand(argument.as_ref())? {
                if self.seen.insert(project.unresolved(&path)) {
                    self.selection_of(&project).cases.push(path);
                }
            }
        }
        Ok(self.selections)
    }

    fn selection_of(&mut self, project: &Project) -> &mut Selection {
        let at = self.selections.iter().position(|selection| selection.project == *project).unwrap_or_else(|| {
            self.selections.push(Selection { project: project.remembering(), cases: Vec::new(), notes: Vec::new() });
            self.selections.len() - 1
        });
        &mut self.selections[at]
    }

    fn expand(&mut self, argument: &Path) -> Result<Vec<(Project, ProjectPath)>, SelectError> {
        match argument.metadata() {
            Ok(metadata) if metadata.is_dir() => return Ok(self.cases_in(files_below(argument)?, false)),
            Ok(_) => return Ok(self.cases_in(vec![self.file(argument)?], true)),
            Err(error) if is_missing(&error) => {}
            Err(error) => return Err(ProjectError::io(argument, error).into()),
        }
        let text = argument.to_string_lossy();
        let mut splits = text.rmatch_indices('#').map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]));
        if let Some((place, id)) = splits.find(|(place, _)| place.exists()) {
            let missing = SelectError::NoSuchId { place: place.to_owned(), id: id.to_owned() };
            return with_id(self.expand(place)?, id, place.is_file(), missing);
        }
        let missing = SelectError::NotFound(argument.to_owned());
        match std::env::current_dir().ok().as_deref().and_then(configured_root) {
            Some(root) if !text.contains('/') => with_id(self.expand(root)?, &text, false, missing),
            _ => Err(missing),
        }
    }

    /// A file that holds no cases is only noted, unless it `is_named` itself and so has to tell why.
    fn cases_in(&mut self, mut files: Vec<(Project, ProjectPath)>, is_named: bool) -> Vec<(Project, ProjectPath)> {
        files.iter_mut().for_each(|(project, _)| *project = self.selection_of(project).project.clone());
        let read = |(project, file): &(Project, ProjectPath)| {
            let read = (file.is_case() && !file.is_yaml()).then(|| project.read_file(file).ok()).flatten()?;
            Some(match read.why_no_cases() {
                Some(why) if !is_named => (Vec::new(), vec![why.clone()]),
                _ => (read.paths().collect(), read.notes.clone()),
            })
        };
        let (reads, mut cases): (Vec<_>, _) = (files.par_iter().map(read).collect(), Vec::with_capacity(files.len()));
        for ((project, file), read) in files.into_iter().zip(reads) {
            let Some((paths, notes)) = read else {
                cases.push((project, file));
                continue;
            };
            if !notes.is_empty() && self.noted.insert(project.unresolved(&file)) {
                self.selection_of(&project).notes.extend(notes.into_iter().map(|note| (file.clone(), note)));
            }
            cases.extend(paths.into_iter().map(|path| (project.clone(), path)));
        }
        cases
    }

    fn file(&self, file: &Path) -> Result<(Project, ProjectPath), SelectError> {
        let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let (project, folder) = locate(folder)?;
        let path = folder.join(ProjectPath::from_relative(file.file_name().unwrap_or_default().as_ref())?.as_str())?;
        match path {
            _ if path.format().is_none() => Err(SelectError::UnknownFormat(file.to_owned())),
            _ if !(self.accepts)(&path) => Err(SelectError::NotACase(file.to_owned())),
            _ => Ok((project, path)),
        }
    }
}

fn configured_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file())
}

/// The project that a folder belongs to.
pub fn around(folder: &Path) -> Result<Project, ProjectError> {
    Ok(locate(folder)?.0)
}

/// The project that a folder belongs to, and its place there.
pub fn locate(folder: &Path) -> Result<(Project, ProjectPath), ProjectError> {
    let own = Project::open(folder)?;
    let root = configured_root(own.root()).unwrap_or(own.root());
    let inside = own.root().strip_prefix(root).unwrap_or(Path::new(""));
    Ok((Project::open(root)?, ProjectPath::from_relative(inside)?))
}

/// A folder below may be a project of its own.
fn files_below(folder: &Path) -> Result<Vec<(Project, ProjectPath)>, SelectError> {
    let (outer, folder) = locate(folder)?;
    let mut owners = HashMap::new();
    let mut cases = Vec::new();
    for case in outer.case_files(&folder)? {
        let suite = case.parent();
        if !owners.contains_key(&suite) {
            let is_root = |folder: &ProjectPath| outer.unresolved(folder).join(CONFIG_FILE).is_file();
            let root = case.ancestors().filter(is_root).last().unwrap_or_default();
            owners.insert(suite.clone(), (Project::open(outer.unresolved(&root))?, root));
        }
        let (project, root) = &owners[&suite];
        cases.push((project.clone(), ProjectPath::parse(case.strip_prefix(root).unwrap_or_default())?));
    }
    Ok(cases)
}

fn with_id(
    cases: Vec<(Project, ProjectPath)>,
    id: &str,
    is_one_file: bool,
    missing: SelectError,
) -> Result<Vec<(Project, ProjectPath)>, SelectError> {
    // A single broken file is kept, so that its own fault is the one reported.
    let is_alone = cases.len() == 1;
    let fits = |(project, path): &(Project, ProjectPath)| {
        // A key tells apart the cases of one file that share an id.
        if is_one_file && let Some(key) = path.member() {
            return key == id || key == crate::formats::key_of(id);
        }
        match project.read_document(path) {
            Ok(document) => document.text_at("id").map_or(path.stem(), str::trim) == id,
            Err(_) => is_alone || path.stem() == id,
        }
    };
    let found: Vec<_> = cases.into_par_iter().filter(fits).collect();
    match found.len() {
        0 => Err(missing),
        1 => Ok(found),
        _ => Err(SelectError::AmbiguousId {
            id: id.to_owned(),
            files: found.iter().map(|(_, path)| path.to_string()).collect(),
        }),
    }
}
