//! Which cases a plan picks.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::case::Header;
use crate::project::{Entry, Index, Project, ProjectPath};

/// A case must fit every list that is not empty, by any of its items.
#[derive(Debug, Clone, Default)]
pub struct Selector {
    pub paths: HashSet<ProjectPath>,
    /// These three are in lower case.
    pub tags: HashSet<String>,
    pub projects: HashSet<String>,
    pub priorities: HashSet<String>,
}

/// What a case says of itself.
struct Labels<'a, Tag> {
    tags: &'a [Tag],
    project: Option<&'a str>,
    priority: Option<&'a str>,
}

impl Selector {
    fn covers(&self, case: &ProjectPath) -> bool {
        let mut holders = case.ancestors().chain([case.file(), case.clone()]);
        self.paths.is_empty() || holders.any(|holder| self.paths.contains(&holder))
    }

    fn fits(&self, labels: &Labels<'_, impl AsRef<str>>) -> bool {
        fn has<'a>(wanted: &HashSet<String>, own: impl IntoIterator<Item = &'a str>) -> bool {
            wanted.is_empty() || own.into_iter().any(|label| wanted.contains(&label.to_lowercase()))
        }
        has(&self.tags, labels.tags.iter().map(AsRef::as_ref))
            && has(&self.projects, labels.project)
            && has(&self.priorities, labels.priority)
    }

    /// The named paths that do not exist, in order.
    pub fn missing_in(&self, project: &Project) -> impl Iterator<Item = ProjectPath> + use<> {
        let project = project.remembering();
        let is_missing = |path: &&ProjectPath| match path.member() {
            Some(_) => !project.read_file(path).is_ok_and(|read| read.found(path).is_ok() && read.cases.len() > 1),
            None if path.is_case() && !path.is_yaml() => !project.holds_cases(path),
            None => !project.exists(path),
        };
        let mut missing: Vec<_> = self.paths.iter().filter(is_missing).cloned().collect();
        missing.sort();
        missing.into_iter()
    }

    /// The fitting ones among `cases`. A file that cannot be read may fit and a missing path was meant to,
    /// so both are picked: they block the run, which must not turn green by losing them.
    pub fn pick(&self, project: &Project, cases: Vec<ProjectPath>) -> Vec<ProjectPath> {
        let fits = |case: &ProjectPath| {
            let Ok(document) = project.read_document(case) else { return true };
            let Header { tags, project, priority, .. } = &Header::read(&document, case.stem());
            self.fits(&Labels { tags, project: project.as_deref(), priority: priority.as_deref() })
        };
        let mut picked: Vec<_> = cases.into_par_iter().filter(|case| self.covers(case) && fits(case)).collect();
        picked.extend(self.missing_in(project));
        picked
    }

    /// As [`Self::pick`] among all cases, reading only the files that have a fault.
    pub fn pick_indexed(&self, index: &Index) -> Vec<ProjectPath> {
        let fits = |entry: &Entry| {
            let Entry { tags, project, priority, .. } = entry;
            self.fits(&Labels { tags, project: project.as_deref(), priority: priority.as_deref() })
                || entry.problem.is_some()
                    && entry.path.member().is_none()
                    && index.project().read_document(&entry.path).is_err()
        };
        let entries = index.entries();
        let picked = entries.iter().filter(|entry| entry.is_case && self.covers(&entry.path) && fits(entry));
        picked.map(|entry| entry.path.clone()).chain(self.missing_in(index.project())).collect()
    }
}
