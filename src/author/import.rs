//! What importing some cases would create and change. Nothing is written here.

use std::collections::HashSet;

use serde::Serialize;

use super::{Names, spelled_out};
use crate::case::{Change, Header, Node, Problem, changes};
use crate::formats::Found;
use crate::project::{Index, Project, ProjectError, ProjectPath, Revision};
use crate::words::words;

words! {
    /// What to do with a case whose id the project has already, with other content.
    #[derive(Default)]
    Existing {
        #[default]
        Keep = "keep",
        Replace = "replace",
        /// As a new case, under a free id.
        Add = "add",
    }
}

words! {
    Fate {
        Invalid = "invalid",
        /// It differs from the project's case, which stays as it is.
        Conflict = "conflict",
        Changed = "changed",
        New = "new",
        Unchanged = "unchanged",
    }
}

/// One case of an import.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Incoming {
    pub id: String,
    pub title: String,
    pub steps: usize,
    pub outcome: Fate,
    /// Where it would go, or the case that has its id.
    pub file: Option<ProjectPath>,
    pub changes: Vec<Change>,
    /// Why it is not imported, or what to look out for.
    pub remark: Option<String>,
    #[serde(skip)]
    pub document: Node,
    /// Of the file that it would replace.
    #[serde(skip)]
    pub replaces: Option<Revision>,
}

pub struct ImportPlan<'a> {
    index: &'a Index,
    project: Project,
    folder: &'a ProjectPath,
    existing: Existing,
    names: Names<'a>,
    /// The project's cases that an earlier one of the import has been matched with.
    matched: HashSet<ProjectPath>,
    ids: HashSet<String>,
}

impl<'a> ImportPlan<'a> {
    pub fn new(index: &'a Index, folder: &'a ProjectPath, existing: Existing) -> Self {
        let (project, names) = (index.project().remembering(), Names::new(index.project()));
        Self { index, project, folder, existing, names, matched: HashSet::new(), ids: HashSet::new() }
    }

    /// `source` is the name of the file that the case was read from, and `stem` its stem.
    pub fn place(&mut self, found: &Found, source: &str, stem: &str) -> Result<Incoming, ProjectError> {
        let document = spelled_out(&found.document, stem);
        let Header { id, title, .. } = Header::read(&document, stem);
        let steps = document.get("steps").map_or(0, |steps| steps.items().len());
        let mut case = Incoming {
            id,
            title,
            steps,
            outcome: Fate::New,
            file: None,
            changes: Vec::new(),
            remark: None,
            document,
            replaces: None,
        };
        if let Some(problem) = found.case(stem).err().as_ref().and_then(|problems| problems.first()) {
            return Ok(Incoming { outcome: Fate::Invalid, remark: Some(problem.in_file(source)), ..case });
        }
        let origin = found.origin.as_deref().and_then(|origin| ProjectPath::parse(origin).ok());
        let is_repeated = !self.ids.insert(case.id.clone());
        match self.namesake(&case.id, origin.as_ref()) {
            Some(known) => self.compare(&mut case, known, origin.is_some())?,
            None => case.remark = is_repeated.then(|| "An earlier case of this import has the same id.".to_owned()),
        }
        if case.outcome == Fate::New {
            let former = origin.filter(|origin| origin.is_case() && origin.is_yaml() && !origin.needs_admin());
            let former =
                former.and_then(|origin| self.folder.join(origin.as_str()).ok()).filter(|path| self.names.claim(path));
            case.file = Some(former.map_or_else(|| self.names.free(self.folder, &case.id), Ok)?);
        }
        Ok(case)
    }

    /// The project's case with this id. Of several, the one that was exported.
    fn namesake(&mut self, id: &str, origin: Option<&ProjectPath>) -> Option<ProjectPath> {
        let known = self.index.with_id(id);
        let free = || known.iter().map(|entry| &entry.path).filter(|path| !self.matched.contains(*path));
        let chosen = free().find(|path| Some(*path) == origin).or_else(|| free().next())?.clone();
        self.matched.insert(chosen.clone());
        Some(chosen)
    }

    fn compare(&mut self, case: &mut Incoming, path: ProjectPath, is_whole: bool) -> Result<(), ProjectError> {
        let read = self.project.read_file(&path)?;
        let written = read.found(&path).map(|found| found.document.clone()).unwrap_or_default();
        let (known, mut joined) = (spelled_out(&written, path.stem()), case.document.clone());
        // Another tool's file knows nothing of keys such as `base_url`, so it cannot mean to remove them.
        for (key, node) in known.entries().iter().filter(|(key, _)| !is_whole && case.document.get(key).is_none()) {
            joined.set(key, node.clone());
        }
        if known.get("steps").is_none() && case.steps == 0 {
            joined.remove("steps");
        }
        let is_same = read.unread.is_none() && known.to_json() == joined.to_json();
        case.changes = if is_same { Vec::new() } else { changes(&known, &joined) };
        let other_title = known.text_at("title").filter(|title| *title != case.title);
        case.remark =
            other_title.map(|title| format!("The project's {} is “{title}”, which may be another case.", case.id));
        case.outcome = match self.existing {
            _ if is_same => Fate::Unchanged,
            Existing::Add => {
                case.id = self.index.free_id(&case.id);
                case.document.set("id", Node::text(&case.id));
                (case.changes, case.remark) = (Vec::new(), Some(format!("Its id was that of {path}.")));
                return Ok(());
            }
            Existing::Replace if path.is_yaml() => Fate::Changed,
            Existing::Replace => {
                let fault = Problem::new(0, "only YAML can be replaced", "convert it to YAML first");
                case.remark = Some(fault.in_file(path.file()));
                Fate::Conflict
            }
            Existing::Keep => Fate::Conflict,
        };
        for key in ["id", "title"] {
            if written.get(key).is_none() && joined.text_at(key) == Some(path.stem()) {
                joined.remove(key);
            }
        }
        (case.document, case.replaces, case.file) = (joined, Some(read.revision), Some(path));
        Ok(())
    }
}
