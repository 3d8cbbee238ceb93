//! The project's file of a TestRail case, and a change that is about to be made to it.

use super::download::Download;
use super::{Entry, Outcome, Snapshot};
use crate::case::Node;
use crate::formats::testrail::linked_number;
use crate::formats::yaml;
use crate::project::{Expect, Index, ProjectPath, Revision};

pub struct Local {
    pub path: ProjectPath,
    pub document: Node,
    bytes: Vec<u8>,
}

pub struct Change {
    pub entry: Entry,
    /// For the entry's file.
    pub text: Option<(Vec<u8>, Expect)>,
    pub downloads: Vec<Download>,
    pub snapshot: Option<(Snapshot, Expect)>,
}

impl From<Entry> for Change {
    fn from(entry: Entry) -> Self {
        Self { entry, text: None, downloads: Vec::new(), snapshot: None }
    }
}

/// The numbers of the project's cases whose ids are TestRail's.
pub fn numbers(index: &Index) -> Vec<u64> {
    let mut numbers: Vec<u64> =
        index.entries().iter().filter(|it| it.is_case).filter_map(|it| linked_number(&it.id)).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

impl Local {
    /// By its id, wherever it has been moved.
    pub fn find(index: &Index, case: u64) -> Result<Option<Self>, String> {
        let path = match index.with_id(&format!("C{case}")).as_slice() {
            [] => return Ok(None),
            [only] if only.path.is_yaml() => only.path.clone(),
            [only] => return Err(format!("The project has it in {}. Convert that to YAML first.", only.path.file())),
            [first, second, ..] => return Err(format!("Both {} and {} have this id.", first.path, second.path)),
        };
        let bytes = index.project().read(&path).map_err(|error| error.to_string())?;
        let document = yaml::read_case(&bytes).map_err(|problem| problem.in_file(&path))?;
        Ok(Some(Self { path, document, bytes }))
    }

    /// Laid over the file, the case keeps its comments. `entry` is as for a file that stays as it is.
    pub fn change(&self, document: &Node, mut entry: Entry) -> Change {
        entry.file = Some(self.path.clone());
        if *document == self.document {
            return entry.into();
        }
        if matches!(entry.outcome, Outcome::Unchanged | Outcome::Skipped) {
            entry.outcome = Outcome::Updated;
        }
        match yaml::edit(&self.bytes, document) {
            Ok(bytes) => Change { text: Some((bytes, Expect::Revision(Revision::of(&self.bytes)))), ..entry.into() },
            Err(problem) => entry.ending(Outcome::Error, problem.in_file(&self.path)).into(),
        }
    }
}
