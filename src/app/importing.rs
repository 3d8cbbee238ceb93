//! Importing files as YAML cases, and converting the project's own.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::bulk::{Item, Task, Writing};
use super::writer::not_a_suite;
use super::{Action, App, AppError, Result, Role, User};
use crate::author::{self, Conversion, Existing, Fate, ImportPlan, Incoming};
use crate::formats::{Column, EXTENSIONS, Format, Mapping, yaml};
use crate::project::{Entry, ProjectPath, Revision};

/// A job holds all that it is to write.
const MOST_CASES: usize = 100_000;

pub struct ImportRequest<'a> {
    /// Each file's name and bytes.
    pub files: Vec<(&'a str, &'a [u8])>,
    /// A table in the project whose columns were not understood.
    pub stray: Option<ProjectPath>,
    pub folder: ProjectPath,
    pub existing: Existing,
    pub mapping: Mapping,
}

#[derive(Default, Serialize, utoipa::ToSchema)]
pub struct ImportPreview {
    /// The number of cases with each outcome.
    pub counts: BTreeMap<String, usize>,
    /// Those that need a look come first.
    pub cases: Vec<Incoming>,
    /// The columns of the tables among the files, with the role that each is read in.
    pub columns: Vec<Column>,
    /// Files that cannot be read. With any, nothing is imported.
    pub errors: Vec<String>,
    /// Rows that were left out, and the like.
    pub warnings: Vec<String>,
    /// Tells this preview from one that would write anything else.
    pub fingerprint: String,
}

pub enum Converted {
    File(ProjectPath),
    /// The bulk job that writes several cases, and the first of them.
    Job(i64, ProjectPath),
}

impl ImportPreview {
    pub fn to_write(&self) -> impl Iterator<Item = &Incoming> {
        self.cases.iter().filter(|case| matches!(case.outcome, Fate::New | Fate::Changed))
    }
}

impl App {
    /// Files in the project that are named as cases are, and hold none.
    pub fn strays(&self, user: &User) -> Result<Vec<Arc<Entry>>> {
        user.require(Role::Editor)?;
        Ok(self.index.strays())
    }

    pub fn preview_import(&self, user: &User, request: &ImportRequest<'_>) -> Result<ImportPreview> {
        self.check_place(user, &request.folder)?;
        if request.folder.is_excluded() {
            return Err(not_a_suite(&request.folder));
        }
        let is_table = |path: &&ProjectPath| {
            matches!(path.format(), Some(Format::Csv | Format::Xlsx)) && self.index.stray(path).is_some()
        };
        let stray = request
            .stray
            .as_ref()
            .filter(is_table)
            .map(|path| self.project.read(path).map(|bytes| (path.name(), bytes)))
            .transpose()?;
        let files: Vec<_> =
            request.files.iter().copied().chain(stray.iter().map(|(name, bytes)| (*name, &bytes[..]))).collect();
        if files.is_empty() {
            return Err(AppError::BadInput("Choose a file first.".to_owned()));
        }
        let (mut plan, mut preview) =
            (ImportPlan::new(&self.index, &request.folder, request.existing), ImportPreview::default());
        for (name, bytes) in files {
            let path = ProjectPath::parse(name.rsplit(['/', '\\']).next().unwrap_or_default())?;
            let Some(format) = path.format() else {
                preview.errors.push(format!("{path}: cases are read from {}", EXTENSIONS.map(|it| it.0).join(", ")));
                continue;
            };
            let columns = format.columns(bytes, &request.mapping).into_iter();
            let columns: Vec<_> = columns.filter(|new| preview.columns.iter().all(|it| it.name != new.name)).collect();
            preview.columns.extend(columns);
            match format.read_mapped(bytes, path.stem(), &request.mapping) {
                Ok(read) if preview.cases.len() + read.cases.len() > MOST_CASES => {
                    return Err(AppError::TooLarge(format!("Import at most {MOST_CASES} cases at a time.")));
                }
                Ok(read) => {
                    preview.warnings.extend(read.notes.iter().map(|note| note.in_file(&path)));
                    for found in &read.cases {
                        preview.cases.push(plan.place(found, path.as_str(), path.stem())?);
                    }
                }
                Err(unread) => preview.errors.push(unread.into_problem().in_file(&path)),
            }
        }
        preview.cases.sort_by_key(|case| Fate::ALL.iter().position(|fate| *fate == case.outcome));
        let count = |fate: &Fate| (fate.to_string(), preview.cases.iter().filter(|case| case.outcome == *fate).count());
        preview.counts = Fate::ALL.iter().map(count).collect();
        let written: String = preview
            .to_write()
            .map(|case| format!("{:?}{:?}{}", case.file, case.replaces, case.document.to_json()))
            .collect();
        preview.fingerprint = Revision::of(written.as_bytes()).to_string();
        Ok(preview)
    }

    /// Queues a bulk job, unless it would write something else than the preview with the fingerprint `seen` showed.
    pub fn start_import(
        &self,
        user: &User,
        request: &ImportRequest<'_>,
        seen: Option<&str>,
    ) -> Result<(i64, ImportPreview)> {
        let preview = self.preview_import(user, request)?;
        if !preview.errors.is_empty() {
            return Err(AppError::BadInput(preview.errors.join("\n")));
        }
        if seen.is_some_and(|seen| seen != preview.fingerprint) {
            return Err(AppError::Conflict(
                "The project or the file has changed since the preview. Look at it again.".to_owned(),
            ));
        }
        let cases = preview
            .to_write()
            .filter_map(|case| Some((case.file.clone()?, yaml::write(&case.document), case.replaces)));
        let (items, cases) = cases.map(|(file, text, replaces)| (Item { file, to: None }, (text, replaces))).unzip();
        let source = request.files.first().map(|file| file.0).or(request.stray.as_ref().map(ProjectPath::name));
        let more = if request.files.len() > 1 { " and more" } else { "" };
        let title = crate::db::storable(&format!("Import {}{more}", source.unwrap_or_default()));
        Ok((self.queue_bulk(user, Task::Write(Writing { title, cases, converts: None }), items)?, preview))
    }

    /// A file with one case stays that case, with its history. One with several goes to the trash once all are written.
    pub fn convert(&self, user: &User, path: &ProjectPath) -> Result<Converted> {
        let file = &path.file();
        self.check_place(user, file)?;
        if file.is_yaml() || !file.is_case() && !file.is_frame() {
            return Err(AppError::BadInput(format!("`{file}` has nothing to convert.")));
        }
        let (row, bytes) = self.read_recorded(file)?;
        match author::convert(&self.project, file, &bytes)? {
            Conversion::One(to, text) => {
                self.writer(user)?.reformat(row.id, (file, Revision::of(&bytes)), &to, &text, Action::Converted)?;
                Ok(Converted::File(to))
            }
            Conversion::Several(cases) => {
                let first = cases[0].0.clone();
                let (mut items, cases): (Vec<_>, _) =
                    cases.into_iter().map(|(file, text)| (Item { file, to: None }, (text, None))).unzip();
                items.push(Item { file: file.clone(), to: None });
                let writing = Writing {
                    title: format!("Convert {file} to YAML"),
                    cases,
                    converts: Some((row.id, Revision::of(&bytes))),
                };
                Ok(Converted::Job(self.queue_bulk(user, Task::Write(writing), items)?, first))
            }
        }
    }
}
