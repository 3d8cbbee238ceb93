//! The procedures that cases may call, and the files that call one.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Action, App, AppError, Result, User};
use crate::case::{Header, Node, Procedure};
use crate::project::{CONFIG_FILE, Expect, PROCEDURES_FOLDER, Procedures, ProjectPath, Query, Revision};
use crate::run::calls;

const TEMPLATE: &str = "parameters: []\nsteps: []\n";

pub struct Caller {
    pub path: ProjectPath,
    pub title: String,
}

impl App {
    pub fn procedures(&self) -> Arc<Procedures> {
        self.project.procedures()
    }

    /// One that has the name of a built-in procedure starts as a copy of it, and replaces it.
    pub fn create_procedure(&self, user: &User, name: &str) -> Result<ProjectPath> {
        let path = path_of(name)?;
        let bytes = Procedures::built_in_text(path.stem()).unwrap_or_else(|| TEMPLATE.into());
        self.writer(user)?.put(&path, &bytes, Expect::New, Action::Created)?;
        Ok(path)
    }

    /// Lets cases call a draft, unless it has changed since the revision that was reviewed.
    pub fn approve_procedure(&self, user: &User, name: &str, reviewed: Revision) -> Result<ProjectPath> {
        let path = path_of(name)?;
        let mut document = self.project.read_document(&path)?;
        document.set("approved", Node::from_json(&true.into()));
        self.save_document(user, &path, document, Some(reviewed), None).map(|()| path)
    }

    /// The files with a step that calls a procedure: by its name, in the long form or through one of its phrases.
    pub fn callers_of(&self, name: &str) -> Vec<Caller> {
        let procedures = self.procedures();
        let procedure = procedures.get(name).and_then(|file| file.procedure.as_deref().ok());
        let mut files: Vec<ProjectPath> = ProjectPath::parse(CONFIG_FILE).into_iter().collect();
        files.extend(self.index.entries().iter().filter(|entry| !entry.is_case).map(|entry| entry.path.clone()));
        for text in clues(name, procedure) {
            let found = self.index.search(&Query { text, in_steps: true, ..Query::default() }, 0, usize::MAX);
            files.extend(found.entries.iter().map(|entry| entry.path.clone()));
        }
        files.sort_unstable();
        files.dedup();
        let library = self.library(None).into();
        let caller = |path: ProjectPath| {
            let document = self.project.read_document(&path).ok().filter(|document| calls(document, name, &library))?;
            Some(Caller { title: Header::read(&document, path.stem()).title, path })
        };
        files.into_par_iter().filter_map(caller).collect()
    }
}

pub(super) fn path_of(name: &str) -> Result<ProjectPath> {
    let name = name.trim().trim_end_matches(".yaml");
    let path = ProjectPath::parse(&format!("{PROCEDURES_FOLDER}/{name}.yaml")).ok().filter(ProjectPath::is_procedure);
    path.ok_or_else(|| AppError::BadInput("Give the procedure a name, such as create_order.".into()))
}

/// Searches that together find every case that may call it. Only long words are taken, by their stems.
fn clues(name: &str, procedure: Option<&Procedure>) -> Vec<String> {
    let stems = |phrase: &str| {
        let fixed = phrase.split('{').map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
        let words =
            fixed.flat_map(|part| part.split(|c: char| !c.is_alphanumeric())).filter(|it| it.chars().count() > 3);
        words.map(|word| word.chars().take(3).collect::<String>()).collect::<Vec<_>>().join(" ")
    };
    let phrases = procedure.iter().flat_map(|procedure| &procedure.phrases).map(String::as_str);
    phrases.chain([name]).map(stems).collect()
}
