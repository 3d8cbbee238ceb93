//! The procedures that cases may call, and the files that call one.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Action, App, AppError, Result, User};
use crate::case::{Header, Node};
use crate::project::{CONFIG_FILE, Expect, PROCEDURES_FOLDER, Procedures, ProjectPath, Revision};
use crate::run::{Library, calls};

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
        let library: Arc<Library> = self.library(None).into();
        let mut files: Vec<ProjectPath> = ProjectPath::parse(CONFIG_FILE).into_iter().collect();
        let unsearched = self.index.entries().into_iter().filter(|entry| !entry.is_case);
        let likely = self.index.with_steps_like(&library.vocabulary.clues_to(name));
        files.extend(unsearched.chain(likely).map(|entry| entry.path.clone()));
        files.sort_unstable();
        files.dedup();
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
