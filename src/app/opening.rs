//! Reading one case, and what is known about it.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::masking::{visible, visible_cases};
use super::{App, AppError, Attachment, Execution, HistoryEntry, Result, User};
use crate::case::{Header, Node, Problem};
use crate::db::cases::CaseRow;
use crate::db::{attachments, run_cases, versions};
use crate::formats::{retype, yaml};
use crate::project::{ProjectError, ProjectPath, ReadFile, Revision, read_bytes, validate, validate_document};
use crate::run::{Checker, Library, certain_problems};

const LATEST_RUNS: i64 = 20;
const LATEST_VERSIONS: i64 = 10;

pub struct OpenCase {
    /// A file, or one of several cases in it.
    pub path: ProjectPath,
    pub revision: Revision,
    pub version: i32,
    /// What this user may see of the file.
    pub bytes: Vec<u8>,
    /// `None` for a file that is not YAML, or is broken.
    pub document: Option<Node>,
    /// The cases of a file that is not YAML.
    pub read: Option<ReadFile>,
    pub header: Header,
    pub problems: Vec<Problem>,
    /// Other files whose case has the same id.
    pub namesakes: Vec<ProjectPath>,
    /// What its problems were found with.
    pub library: Arc<Library>,
    pub(super) id: i64,
}

/// Who did something, if anyone is known, and when.
pub type Attribution = (Option<String>, DateTime<Utc>);

pub struct Panels {
    pub created: Option<Attribution>,
    pub history: Vec<HistoryEntry>,
    pub has_more_history: bool,
    pub runs: Vec<Execution>,
    pub attachments: Vec<Attachment>,
}

impl App {
    pub fn open_case(&self, user: &User, path: &ProjectPath) -> Result<OpenCase> {
        self.opened(user, path, self.read_recorded(path)?)
    }

    /// As [`App::open_case`], for what has just been put at `path`. From the trash, that may be no case.
    pub fn open_placed(&self, user: &User, path: &ProjectPath) -> Result<OpenCase> {
        if path.file().is_tracked() {
            return self.open_case(user, path);
        }
        let bytes = self.project.read(path)?;
        self.opened(user, path, (self.recorded(path, &bytes)?, bytes))
    }

    fn opened(&self, user: &User, path: &ProjectPath, (row, bytes): (CaseRow, Vec<u8>)) -> Result<OpenCase> {
        let revision = Revision::of(&bytes);
        let holds_cases = !path.is_yaml() && (path.is_case() || path.is_frame());
        let read = holds_cases.then(|| visible_cases(user, path, &bytes));
        let bytes = visible(user, path, &bytes).into_owned();
        let document = path.is_yaml().then(|| yaml::read_case(&bytes).ok()).flatten();
        let own =
            read.as_ref().and_then(|read| read.found(path).ok()).map(|found| &found.document).or(document.as_ref());
        let header = Header::read(own.unwrap_or(&Node::default()), path.stem());
        let library = Arc::new(self.library(None));
        let problems = match (&read, document.as_ref().filter(|_| !path.is_plan())) {
            (Some(read), _) => read.validate().err(),
            (_, Some(document)) => {
                validate_document(path, document).err().or_else(|| Some(certain_problems(document, &library)))
            }
            _ => validate(path, &bytes).err(),
        };
        let namesakes = self.index.with_id(&header.id).into_iter().filter(|_| path.is_case());
        Ok(OpenCase {
            path: path.clone(),
            revision,
            version: row.version,
            header,
            problems: problems.unwrap_or_default(),
            library,
            namesakes: namesakes.map(|other| other.path.clone()).filter(|other| other != path).collect(),
            bytes,
            document,
            read,
            id: row.id,
        })
    }

    pub fn panels(&self, user: &User, case: &OpenCase) -> Result<Panels> {
        let (history, has_more_history) = self.history_of(user, case.id, 0, LATEST_VERSIONS)?;
        let conn = &mut *self.db.conn()?;
        Ok(Panels {
            created: versions::numbered(conn, case.id, 1)?.map(|first| (first.author, first.created_at)),
            history,
            has_more_history,
            runs: run_cases::of_case(conn, case.id, case.path.member(), None, LATEST_RUNS)?,
            attachments: attachments::of_case(conn, case.id)?,
        })
    }

    /// The case's latest runs: the user's own, or everyone's.
    pub fn executions(&self, user: &User, path: &ProjectPath, only_mine: bool) -> Result<Vec<Execution>> {
        let (row, _) = self.read_recorded(path)?;
        Ok(run_cases::of_case(&mut *self.db.conn()?, row.id, path.member(), only_mine.then_some(user.id), LATEST_RUNS)?)
    }

    /// The cases that a file would hold if this text were saved.
    pub fn read_typed(&self, path: &ProjectPath, typed: &str) -> ReadFile {
        read_bytes(path, &retype::apply(&self.project.read(&path.file()).unwrap_or_default(), typed))
    }

    /// What would keep these bytes from being saved at `path`.
    pub fn problems_of(&self, path: &ProjectPath, bytes: &[u8]) -> Result<Vec<Problem>> {
        if !path.is_tracked() {
            return Err(AppError::BadInput(format!("`{path}` is no name for a case, a setup or a procedure.")));
        }
        Ok(Checker::new(&self.project).check(path, bytes).err().unwrap_or_default())
    }

    /// The revision that the index last saw, which tells an open page whether it is out of date.
    pub fn indexed_revision(&self, path: &ProjectPath) -> Option<Revision> {
        self.index.get(&path.file()).map(|entry| entry.revision)
    }

    /// Reads a case or a convention file. Nothing else in the project can be read through the server.
    pub(super) fn read_recorded(&self, path: &ProjectPath) -> Result<(CaseRow, Vec<u8>)> {
        let path = &path.file();
        if !path.is_tracked() {
            return Err(AppError::NotFound(format!("`{path}` is not a case.")));
        }
        if !path.is_yaml() && self.index.get(path).or(self.index.stray(path)).is_none() && self.project.exists(path) {
            self.absorb(&[ProjectPath::root()])?;
        }
        if self.index.stray(path).is_some() {
            return Err(AppError::NotFound(format!("`{path}` holds no cases. The Import page says why.")));
        }
        let bytes = self.project.read(path).map_err(|error| match error {
            ProjectError::BadPath { .. } => AppError::NotFound(error.to_string()),
            other => other.into(),
        })?;
        Ok((self.recorded(path, &bytes)?, bytes))
    }
}
