//! Files in and out, as they are or as one table.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::masking::{hide_from, labelled_in, visible};
use super::{Action, App, AppError, Result, Role, User};
use crate::author::spelled_out;
use crate::formats::{ExportFormat, Exported, yaml};
use crate::project::{Expect, ProjectPath, Revision};

impl App {
    /// Stores a file byte for byte. An existing one is replaced, as a new version, only with `may_replace`.
    pub fn upload(
        &self,
        user: &User,
        folder: &ProjectPath,
        name: &str,
        bytes: &[u8],
        may_replace: bool,
    ) -> Result<ProjectPath> {
        user.require(Role::Editor)?;
        let path = folder.join(name.rsplit(['/', '\\']).next().unwrap_or_default())?;
        let path =
            (may_replace && folder.is_root()).then(|| self.exported_from(&path, bytes)).flatten().unwrap_or(path);
        let expect = match self.read_recorded(&path) {
            Ok((_, current)) if may_replace || current == bytes => Expect::Revision(Revision::of(&current)),
            Ok(_) => {
                return Err(AppError::Conflict(format!(
                    "`{path}` exists already. Choose to replace it, or rename the file."
                )));
            }
            Err(AppError::NotFound(_)) => Expect::New,
            Err(error) => return Err(error),
        };
        self.writer(user)?.put(&path, bytes, expect, Action::Uploaded)?;
        Ok(path)
    }

    /// A download loses its folder. It came from the only case that has its name and the id that it states.
    fn exported_from(&self, path: &ProjectPath, bytes: &[u8]) -> Option<ProjectPath> {
        let is_free = path.is_yaml() && !self.project.exists(path);
        let document = is_free.then(|| yaml::read_case(bytes).ok())??;
        match self.index.with_id(document.text_at("id")?).as_slice() {
            [only] if only.path.name() == path.name() => Some(only.path.clone()),
            _ => None,
        }
    }

    /// A zip archive of these cases under their paths, in a file that is gone once it is closed.
    pub fn export(&self, user: &User, files: &[ProjectPath]) -> Result<File> {
        let mut archive = ZipWriter::new(BufWriter::new(tempfile::tempfile_in(self.data.root())?));
        let mut seen = std::collections::HashSet::new();
        for path in &files
            .iter()
            .map(ProjectPath::file)
            .filter(|file| self.index.get(file).is_some() && seen.insert(file.clone()))
            .collect::<Vec<_>>()
        {
            let bytes = self.project.read(path)?;
            archive
                .start_file(path.as_str(), SimpleFileOptions::default().compression_level(Some(1)))
                .map_err(anyhow::Error::from)?;
            archive.write_all(&visible(user, path, &bytes))?;
        }
        let mut file =
            archive.finish().map_err(anyhow::Error::from)?.into_inner().map_err(|error| error.into_error())?;
        file.rewind()?;
        Ok(file)
    }

    /// As [`App::export`], as one file from which an import gives the same cases. `paths` may be folders too.
    pub fn export_as(&self, user: &User, paths: &[ProjectPath], format: ExportFormat) -> Result<File> {
        let project = self.project.remembering();
        let mut by_file = HashMap::<ProjectPath, Vec<String>>::new();
        let exported = |path: &ProjectPath| {
            let read = project.read_file(path)?;
            let valid = read.found(path).and_then(|found| found.case(path.stem()).map(|_| found));
            let found = valid.map_err(|problems| {
                AppError::BadInput(format!("Nothing was exported. {}", problems[0].in_file(path.file())))
            })?;
            let mut document = spelled_out(&found.document, path.stem());
            if !user.can(Role::Editor) {
                let labelled = match by_file.entry(path.file()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(labelled_in(user, path, &self.project.read(&path.file())?)),
                };
                hide_from(user, &mut document, labelled);
            }
            Ok(Exported { file: path.to_string(), document })
        };
        let cases = self.cases_in(paths)?.iter().map(exported).collect::<Result<Vec<_>>>()?;
        if cases.is_empty() {
            return Err(AppError::BadInput("No case is selected.".to_owned()));
        }
        let mut file = tempfile::tempfile_in(self.data.root())?;
        format.write(&cases, BufWriter::new(&file)).map_err(|error| match error.kind() {
            std::io::ErrorKind::InvalidData => AppError::BadInput(format!("{error}. Export it as CSV.")),
            _ => error.into(),
        })?;
        file.rewind()?;
        Ok(file)
    }
}
