//! Cases as YAML files, in and out.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::masking::visible;
use super::{Action, App, AppError, Result, Role, User};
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

    /// A zip archive of these cases under their paths, in a file that is gone once it is closed.
    pub fn export(&self, user: &User, files: &[ProjectPath]) -> Result<File> {
        let mut archive = ZipWriter::new(BufWriter::new(tempfile::tempfile_in(self.data.root())?));
        for path in files.iter().filter(|path| path.is_tracked()) {
            let bytes = self.project.read(path)?;
            archive
                .start_file(path.as_str(), SimpleFileOptions::default().compression_level(Some(1)))
                .map_err(anyhow::Error::from)?;
            archive.write_all(&visible(user, &bytes))?;
        }
        let mut file =
            archive.finish().map_err(anyhow::Error::from)?.into_inner().map_err(|error| error.into_error())?;
        file.rewind()?;
        Ok(file)
    }
}
