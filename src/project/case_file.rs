//! The cases in a file of any format.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Project, ProjectError, ProjectPath, Revision};
use crate::case::{Case, Node, Problem};
use crate::formats::{Format, Found, Unread};

/// A file of 50,000 cases may have as many faults, and nobody reads them all at once.
pub(super) const MOST_PROBLEMS: usize = 100;

/// The files of several cases, or of none, that have been read, so that they are not read again.
pub(super) type Memory = Mutex<HashMap<ProjectPath, Arc<ReadFile>>>;

#[derive(Debug)]
pub struct ReadFile {
    pub file: ProjectPath,
    pub revision: Revision,
    /// None if it is `unread`.
    pub cases: Vec<Found>,
    pub notes: Vec<Problem>,
    pub unread: Option<Unread>,
    positions: HashMap<String, usize>,
}

/// Reads bytes as the kind of file that `path` names.
pub fn read_bytes(path: &ProjectPath, bytes: &[u8]) -> ReadFile {
    let (read, unread) = match path.format().unwrap_or(Format::Yaml).read(bytes, path.stem()) {
        Ok(read) => (read, None),
        Err(unread) => (Default::default(), Some(unread)),
    };
    let keys = read.cases.iter().map(|case| case.key.clone()).filter(|key| !key.is_empty());
    let positions = keys.zip(0..).collect();
    ReadFile {
        file: path.file(),
        revision: Revision::of(bytes),
        cases: read.cases,
        notes: read.notes,
        unread,
        positions,
    }
}

impl ReadFile {
    /// The path of each case. A file that cannot be read is one case, which has that fault.
    pub fn paths(&self) -> impl Iterator<Item = ProjectPath> {
        (0..self.cases.len().max(1)).map(|at| self.path_of(at))
    }

    pub fn path_of(&self, position: usize) -> ProjectPath {
        if self.cases.len() > 1 { self.file.with_member(&self.cases[position].key) } else { self.file.clone() }
    }

    pub fn position_of(&self, path: &ProjectPath) -> Option<usize> {
        path.member().map_or((self.cases.len() == 1).then_some(0), |key| self.positions.get(key).copied())
    }

    pub fn found(&self, path: &ProjectPath) -> Result<&Found, Vec<Problem>> {
        let absent = || match (&self.unread, path.member()) {
            (Some(unread), _) => unread.clone().into_problem(),
            (_, Some(key)) => Problem::new(0, format!("this file has no case `{key}`"), "name one that it has"),
            (_, None) => Problem::new(0, "this file holds several cases", "name one, as in `file#id`"),
        };
        self.position_of(path).map(|at| &self.cases[at]).ok_or_else(|| vec![absent()])
    }

    pub fn why_no_cases(&self) -> Option<&Problem> {
        if let Some(Unread::NoCases(why)) = &self.unread { Some(why) } else { None }
    }

    pub fn validate(&self) -> Result<(), Vec<Problem>> {
        let of_cases = self.cases.iter().filter_map(|found| found.case(self.file.stem()).err()).flatten();
        let problems: Vec<_> =
            self.unread.clone().map(Unread::into_problem).into_iter().chain(of_cases).take(MOST_PROBLEMS).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}

impl Project {
    /// The same project for one task, in which each file of several cases is read only once.
    pub fn remembering(&self) -> Self {
        let mut project = self.clone();
        project.memory.get_or_insert_default();
        project
    }

    /// Reads the file that `path` is, or is a member of.
    pub fn read_file(&self, path: &ProjectPath) -> Result<Arc<ReadFile>, ProjectError> {
        let (file, memory) = (path.file(), self.memory.as_ref().filter(|_| !path.is_yaml()));
        if let Some(known) = memory.and_then(|memory| memory.lock().get(&file).cloned()) {
            return Ok(known);
        }
        let read = Arc::new(read_bytes(&file, &self.read(&file)?));
        if let Some(memory) = memory.filter(|_| read.cases.len() != 1) {
            memory.lock().insert(file, read.clone());
        }
        Ok(read)
    }

    /// Reads and validates a case, a setup or a teardown.
    pub fn read_case(&self, path: &ProjectPath) -> Result<Case, ProjectError> {
        self.read_file(path)?.found(path).and_then(|found| found.case(path.stem())).map_err(ProjectError::Invalid)
    }

    /// Reads a case's keys without validating them.
    pub fn read_document(&self, path: &ProjectPath) -> Result<Node, ProjectError> {
        Ok(self.read_file(path)?.found(path).map_err(ProjectError::Invalid)?.document.clone())
    }

    /// False for a file that is not there, or that turns out to be notes or data.
    pub fn holds_cases(&self, path: &ProjectPath) -> bool {
        self.read_file(path).map_or_else(|_| self.exists(path), |read| read.why_no_cases().is_none())
    }

    /// True for a file that Casebook keeps versions of. Data that is only named like a case may hold a secret.
    pub fn is_testware(&self, path: &ProjectPath) -> bool {
        path.is_tracked() && (path.is_yaml() || !path.is_case() || self.holds_cases(path))
    }
}
