//! `_procedures/`, and the procedures that Casebook brings.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::index::Stamp;
use super::{Environment, Project, ProjectError, ProjectPath};
use crate::case::{Problem, Procedure};
use crate::formats::yaml;
use crate::phrase::Vocabulary;

pub const PROCEDURES_FOLDER: &str = "_procedures";

#[derive(rust_embed::Embed)]
#[folder = "src/project/procedures/built_in"]
struct BuiltIn;

#[derive(Debug, Clone)]
pub struct ProcedureFile {
    /// `None` for one that is built in.
    pub path: Option<ProjectPath>,
    pub procedure: Result<Arc<Procedure>, Vec<Problem>>,
}

/// By name. A project's procedure replaces the built-in one of its name.
#[derive(Debug, Clone, Default)]
pub struct Procedures(BTreeMap<String, ProcedureFile>);

/// The procedures as they were last read, and the files that they came from.
pub(super) type Cache = parking_lot::Mutex<Option<(Vec<(ProjectPath, Stamp)>, Arc<Procedures>)>>;

static BUILT_IN: LazyLock<Procedures> = LazyLock::new(|| {
    let read = |file: std::borrow::Cow<str>| {
        let name = file.trim_end_matches(".yaml");
        Some((name.to_owned(), ProcedureFile { path: None, procedure: read(&BuiltIn::get(&file)?.data, name) }))
    };
    Procedures(BuiltIn::iter().filter_map(read).collect())
});

pub(super) fn read(bytes: &[u8], name: &str) -> Result<Arc<Procedure>, Vec<Problem>> {
    Procedure::read(&yaml::read_case(bytes).map_err(|problem| vec![problem])?, name).map(Arc::new)
}

impl Procedures {
    pub fn get(&self, name: &str) -> Option<&ProcedureFile> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &ProcedureFile)> {
        self.0.iter().map(|(name, file)| (name.as_str(), file))
    }

    /// The valid ones.
    pub fn valid(&self) -> impl Iterator<Item = &Arc<Procedure>> {
        self.0.values().filter_map(|file| file.procedure.as_ref().ok())
    }

    /// What sentences may say in an environment.
    pub fn vocabulary(&self, environment: &Environment) -> Vocabulary {
        Vocabulary::new(self.valid().cloned().collect(), &environment.pages, &environment.data)
    }

    /// As they would be with these bytes at `path`.
    pub fn with(&self, path: &ProjectPath, bytes: &[u8]) -> Self {
        let mut procedures = self.clone();
        let file = ProcedureFile { path: Some(path.clone()), procedure: read(bytes, path.stem()) };
        procedures.0.insert(path.stem().to_owned(), file);
        procedures
    }

    /// The text of a built-in procedure, to start a project's own from.
    pub fn built_in_text(name: &str) -> Option<Vec<u8>> {
        BUILT_IN.get(name).and(BuiltIn::get(&format!("{name}.yaml"))).map(|file| file.data.into_owned())
    }
}

impl ProjectPath {
    pub fn is_procedure(&self) -> bool {
        let name = self.as_str().strip_prefix(PROCEDURES_FOLDER).and_then(|rest| rest.strip_prefix('/'));
        name.is_some_and(|name| !name.contains('/') && !super::path::is_excluded_name(name)) && self.is_yaml()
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
        let mut procedures = BUILT_IN.clone();
        for path in paths {
            let procedure = match procedures.get(path.stem()).and_then(|twin| twin.path.as_ref()) {
                Some(twin) => Err(vec![Problem::new(0, format!("{twin} has the same name"), "remove one of them")]),
                None => self.read(path).map_err(ProjectError::into_problems).and_then(|it| read(&it, path.stem())),
            };
            procedures.0.insert(path.stem().to_owned(), ProcedureFile { path: Some(path.clone()), procedure });
        }
        procedures
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::catalogue::{self, Family, Op};

    #[test]
    fn the_built_in_procedures_are_valid_and_are_the_long_form_verbs_that_run() {
        for (name, file) in BUILT_IN.iter() {
            assert!(file.procedure.is_ok(), "{name}: {:?}", file.procedure);
        }
        for verb in catalogue::all().filter(|verb| verb.op == Op::LongForm) {
            assert_eq!(BUILT_IN.get(verb.name).is_some(), verb.family != Family::NotRunnable, "{}", verb.name);
        }
    }
}
