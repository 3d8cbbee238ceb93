//! Making YAML cases out of other files: importing them, also from TestRail, and converting a project's own.

mod convert;
pub mod device_state;
pub mod fixing;
mod import;
pub mod promotion;
pub mod recording;
pub mod testrail;

pub use convert::{Conversion, convert};
pub use import::{Existing, Fate, ImportPlan, Incoming};

use std::collections::HashSet;

use crate::case::{Header, Node};
use crate::formats::slug;
use crate::project::{Project, ProjectError, ProjectPath};

/// A case that needs no file name to give its id and title.
pub fn spelled_out(document: &Node, stem: &str) -> Node {
    let (Header { id, title, .. }, mut document) = (Header::read(document, stem), document.clone());
    for (earlier, key, text) in [(&[][..], "id", id), (&["id"], "title", title)] {
        if document.text_at(key).is_none() {
            document.set_after(earlier, key, Node::text(text));
        }
    }
    document.forget_lines();
    document
}

/// Hands out names for new YAML cases, each once.
pub struct Names<'a> {
    project: &'a Project,
    /// In lower case, since some file systems ignore the difference.
    given: HashSet<String>,
}

impl<'a> Names<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, given: HashSet::new() }
    }

    /// `words` becomes the file's stem, with a number after it if that is taken.
    pub fn free(&mut self, folder: &ProjectPath, words: &str) -> Result<ProjectPath, ProjectError> {
        let stem = Some(slug(words)).filter(|stem| !stem.is_empty() && !stem.starts_with("README"));
        let stem = stem.unwrap_or_else(|| slug(&format!("case {words}")));
        // Starting above the names given so far keeps thousands of namesakes from trying each other's numbers.
        let numbers = (2..100).chain(self.given.len().max(100)..);
        for name in [format!("{stem}.yaml")].into_iter().chain(numbers.map(|number| format!("{stem}-{number}.yaml"))) {
            let path = folder.join(&name)?;
            if self.claim(&path) {
                return Ok(path);
            }
        }
        unreachable!("a folder holds finitely many files")
    }

    /// False if the path is taken, or has a meaning of its own.
    fn claim(&mut self, path: &ProjectPath) -> bool {
        let is_special = path.is_convention() || path.is_config();
        !is_special && !self.project.exists(path) && self.given.insert(path.as_str().to_lowercase())
    }
}
