//! `_procedures/`, and the procedures that Casebook brings.

mod built_in;
mod settings;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use settings::Setting;

use super::index::Stamp;
use super::{Environment, Project, ProjectError, ProjectPath};
use crate::case::{Problem, Procedure};
use crate::formats::yaml;
use crate::memo::{self, Memo};
use crate::phrase::Vocabulary;

pub const PROCEDURES_FOLDER: &str = "_procedures";
const MOST_VOCABULARIES: usize = 4;

#[derive(Debug, Clone)]
pub struct ProcedureFile {
    /// `None` for one that is built in.
    pub path: Option<ProjectPath>,
    pub procedure: Result<Arc<Procedure>, Vec<Problem>>,
}

/// A project's procedures by name. Each replaces the built-in one of its name.
#[derive(Debug, Default)]
pub struct Procedures {
    files: BTreeMap<String, ProcedureFile>,
    /// By an environment's pages and data. Each keeps the sentences that it has read, until a procedure changes.
    vocabularies: Memo<String, Arc<Vocabulary>>,
}

/// The procedures as they were last read, and the files that they came from.
pub(super) type Cache = parking_lot::Mutex<Option<(Vec<(ProjectPath, Stamp)>, Arc<Procedures>)>>;

pub(super) fn read(bytes: &[u8], name: &str) -> Result<Arc<Procedure>, Vec<Problem>> {
    Procedure::read(&yaml::read_case(bytes).map_err(|problem| vec![problem])?, name).map(Arc::new)
}

impl Procedures {
    pub fn get(&self, name: &str) -> Option<&ProcedureFile> {
        self.files.get(name).or_else(|| built_in::get(name))
    }

    /// The project's own.
    pub fn own(&self) -> impl Iterator<Item = (&str, &ProcedureFile)> {
        self.files.iter().map(|(name, file)| (name.as_str(), file))
    }

    /// The project's own, then those that are built in. This parses none of them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files
            .keys()
            .map(String::as_str)
            .chain(built_in::names().filter(|name| !self.files.contains_key(*name)).map(|name| -> &str { name }))
    }

    /// One that is there and is valid.
    pub fn valid(&self, name: &str) -> Option<&Arc<Procedure>> {
        self.get(name)?.procedure.as_ref().ok()
    }

    /// What sentences may say in an environment. No built-in procedure has phrases.
    pub fn vocabulary(&self, Environment { pages, data, .. }: &Environment) -> Arc<Vocabulary> {
        self.vocabularies.recall(format!("{pages:?} {data:?}"), || {
            let own = self.files.values().filter_map(|file| file.procedure.clone().ok()).collect();
            let vocabulary = Vocabulary::new(own, pages, data).with_built_in(|is_meant| {
                built_in::get(built_in::names().find(|name| is_meant(name))?)?.procedure.as_deref().ok()
            });
            (Arc::new(vocabulary), memo::ROOM / (MOST_VOCABULARIES + 1))
        })
    }

    /// As they would be with these bytes at `path`.
    pub fn with(&self, path: &ProjectPath, bytes: &[u8]) -> Self {
        let mut procedures = Self { files: self.files.clone(), ..Self::default() };
        let file = ProcedureFile { path: Some(path.clone()), procedure: read(bytes, path.stem()) };
        procedures.files.insert(path.stem().to_owned(), file);
        procedures
    }

    /// The text of a built-in procedure, to start a project's own from.
    pub fn built_in_text(name: &str) -> Option<Vec<u8>> {
        built_in::text(name).map(Into::into)
    }
}

impl ProjectPath {
    pub fn is_procedure(&self) -> bool {
        self.is_yaml_in(PROCEDURES_FOLDER)
    }
}

impl Project {
    /// The procedures as they are now. Files are read again only if one has changed.
    pub fn procedures(&self) -> Arc<Procedures> {
        let stamped = |entry: std::io::Result<std::fs::DirEntry>| {
            let entry = entry.ok()?;
            let path = ProjectPath::parse(&format!("{PROCEDURES_FOLDER}/{}", entry.file_name().to_str()?)).ok()?;
            Some((path, Stamp::of(&entry.path().metadata().ok()?))).filter(|(path, _)| path.is_procedure())
        };
        let entries = std::fs::read_dir(self.root().join(PROCEDURES_FOLDER)).into_iter().flatten();
        let mut files: Vec<_> = entries.filter_map(stamped).collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let mut cache = self.procedures.lock();
        match &*cache {
            Some((known, procedures)) if *known == files && files.iter().all(|(_, stamp)| *stamp != Stamp::UNSURE) => {
                procedures.clone()
            }
            _ => {
                let procedures = Arc::new(self.read_procedures(files.iter().map(|(path, _)| path)));
                cache.insert((files, procedures)).1.clone()
            }
        }
    }

    fn read_procedures<'a>(&self, paths: impl Iterator<Item = &'a ProjectPath>) -> Procedures {
        let mut procedures = Procedures::default();
        for path in paths {
            let procedure = match procedures.files.get(path.stem()).and_then(|twin| twin.path.as_ref()) {
                Some(twin) => Err(vec![Problem::new(0, format!("{twin} has the same name"), "remove one of them")]),
                None => self.read(path).map_err(ProjectError::into_problems).and_then(|it| read(&it, path.stem())),
            };
            procedures.files.insert(path.stem().to_owned(), ProcedureFile { path: Some(path.clone()), procedure });
        }
        procedures
    }
}
