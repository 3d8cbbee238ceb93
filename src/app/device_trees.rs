//! The trees that emulated devices start from: listing, uploading, deleting, browsing and generating them.

use rayon::prelude::*;
use serde::Serialize;
use similar::TextDiff;
use utoipa::ToSchema;

use super::form::CaseForm;
use super::{Action, App, AppError, Result, Role, User};
use crate::author::device_state::{Adviser, Generation, Proposal, Scope};
use crate::case::credentials::MASK;
use crate::case::{Case, EmulatorSetup, Node};
use crate::device::{Parameter, Tree};
use crate::formats::{safe_name, yaml};
use crate::project::{Expect, ProjectPath, Revision, natural_cmp};

#[derive(Clone, Serialize, ToSchema)]
pub struct TreeFile {
    pub name: String,
    /// It is built in, and no file of the project replaces it.
    pub is_template: bool,
}

#[derive(Serialize, ToSchema)]
pub struct StoredTree {
    pub name: String,
    pub replaced: bool,
    pub parameters: usize,
}

#[derive(Serialize, ToSchema)]
pub struct TreeEntry {
    /// An object's ends with a dot.
    pub path: String,
    pub r#type: String,
    pub value: String,
    pub writable: bool,
}

impl App {
    pub fn trees(&self) -> Vec<TreeFile> {
        let files = self.project.files_in(Tree::FOLDER, ProjectPath::is_tree).unwrap_or_default();
        let own: Vec<&str> = files.iter().map(ProjectPath::name).collect();
        let templates = Tree::TEMPLATES.into_iter().filter(|name| !own.contains(name)).map(|name| (name, true));
        let all = templates.chain(own.iter().map(|name| (*name, false)));
        all.map(|(name, is_template)| TreeFile { name: name.to_owned(), is_template }).collect()
    }

    /// Stores a tree byte for byte, under a safe form of its name. The tree that it replaces stays a version.
    pub fn store_tree(&self, user: &User, name: &str, bytes: &[u8]) -> Result<StoredTree> {
        user.require(Role::Editor)?;
        let path = tree_folder().join(&safe_name(name))?;
        if Tree::TEMPLATES.contains(&path.name()) && !self.project.exists(&path) {
            let name = path.name();
            return Err(AppError::Conflict(format!(
                "Other cases rely on the built-in {name}. Give your file another name."
            )));
        }
        let unreadable = |problem: crate::case::Problem| AppError::BadInput(problem.in_file(path.name()));
        let parameters = Tree::read(bytes).map_err(unreadable)?.parameters().count();
        let old = self.project.read(&path).ok().map(|old| Expect::Revision(Revision::of(&old)));
        self.writer(user)?.put(&path, bytes, old.unwrap_or(Expect::New), Action::Uploaded)?;
        Ok(StoredTree { name: path.name().to_owned(), replaced: old.is_some(), parameters })
    }

    pub fn store_attached_tree(&self, user: &User, case: &ProjectPath, name: &str) -> Result<StoredTree> {
        let mut bytes = Vec::new();
        std::io::Read::read_to_end(&mut self.open_attachment(case, name)?, &mut bytes)?;
        self.store_tree(user, name, &bytes)
    }

    /// Moves a tree to the trash, unless a case names it.
    pub fn delete_tree(&self, user: &User, name: &str) -> Result<()> {
        user.require(Role::Editor)?;
        let path = tree_folder().join(name)?;
        if !path.is_tree() || !self.project.exists(&path) {
            return Err(AppError::NotFound(format!("The project has no tree `{name}` of its own.")));
        }
        let project = self.project.remembering();
        let names_it = |case: &ProjectPath| {
            let named = |document: Node| Some(document.get(EmulatorSetup::KEY)?.text_at("tree_file")?.trim() == name);
            project.read_document(case).ok().and_then(named) == Some(true)
        };
        let entries = self.index.entries();
        if let Some(user) = entries.par_iter().find_first(|entry| entry.is_case && names_it(&entry.path)) {
            return Err(AppError::Conflict(format!("{} uses this tree. Choose another for it first.", user.path)));
        }
        self.writer(user)?.delete(&path).map(drop)
    }

    /// What an object holds directly, or with `words` whatever below it has them all in its path.
    pub fn browse_tree(&self, user: &User, name: &str, object: Option<&str>, words: &str) -> Result<Vec<TreeEntry>> {
        let tree = Tree::named(&self.project, name).map_err(|problem| AppError::NotFound(format!("{problem}.")))?;
        let (words, under) = (words.to_lowercase(), object.unwrap_or_default());
        let fits = |entry: &Parameter| match object {
            Some(object) if words.trim().is_empty() => {
                crate::device::tree::parent(entry.path).unwrap_or_default() == object
            }
            _ => words.split_whitespace().all(|word| entry.path.to_lowercase().contains(word)),
        };
        let shown = |entry: Parameter| TreeEntry {
            path: entry.path.to_owned(),
            r#type: if entry.is_object() { "object".to_owned() } else { entry.kind.to_string() },
            value: if entry.is_secret() && !user.can(Role::Editor) { MASK } else { entry.value }.to_owned(),
            writable: entry.writable,
        };
        let mut entries: Vec<TreeEntry> = tree.under(under).filter(fits).map(shown).collect();
        entries.sort_by(|a, b| natural_cmp(&a.path, &b.path));
        Ok(entries)
    }

    /// For the case that a form means, laid over the revision that it was made from.
    pub fn generation_for_form(
        &self,
        user: &User,
        form: &CaseForm,
        base: Option<Revision>,
        scope: Scope,
    ) -> Result<Generation> {
        let base = base.map(|base| self.bytes_of(base)).transpose()?;
        let base = base.as_deref().map_or(Ok(Node::empty_map()), yaml::read_case)?;
        self.generation_for(user, form.apply(&base)?, scope)
    }

    pub fn generation_for(&self, user: &User, document: Node, scope: Scope) -> Result<Generation> {
        user.require(Role::Editor)?;
        Case::read(&document, "")?;
        let adviser = match self.mcp_server("trees")? {
            Some((server, tool)) => Some(Adviser::TreeServer(server, tool)),
            None => self.model(None)?.map(Adviser::Model),
        };
        Ok(Generation { project: self.project.clone(), document, scope, adviser })
    }
}

fn tree_folder() -> ProjectPath {
    ProjectPath::parse(Tree::FOLDER).expect("the name is valid")
}

/// Unified diffs of the block and of the tree's parameters.
pub fn proposal_diffs(before: &Node, proposal: &Proposal) -> [String; 2] {
    let block = |case: &Node| case.get(EmulatorSetup::KEY).map(yaml::write).unwrap_or_default();
    let line = |it: Parameter| format!("{} = {}\n", it.path, if it.is_secret() { MASK } else { it.value });
    let listed = |tree: &Tree| tree.parameters().map(line).collect::<String>();
    let (old, new) = &proposal.trees;
    [(block(before), block(&proposal.document), 3), (listed(old), listed(new), 0)].map(|(old, new, context)| {
        let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&old, &new);
        diff.unified_diff().context_radius(context).header("now", "proposed").to_string()
    })
}
