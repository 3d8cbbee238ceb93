//! The files that a case was written against.

use std::fs::{self, File};
use std::io::Write;

use chrono::Utc;

use super::accounts::new_token;
use super::{App, AppError, Attachment, Result, Role, User};
use crate::db::attachments;
use crate::formats::{LARGEST_ATTACHMENT, safe_name};
use crate::project::ProjectPath;
use crate::run::Attachments;

impl App {
    pub fn attachments(&self, path: &ProjectPath) -> Result<Vec<Attachment>> {
        let (row, _) = self.read_recorded(path)?;
        Ok(attachments::of_case(&mut *self.db.conn()?, row.id)?)
    }

    /// Stores a file under a safe form of its name, and tells whether it replaced one.
    pub fn attach(&self, user: &User, path: &ProjectPath, name: &str, bytes: &[u8]) -> Result<(Attachment, bool)> {
        user.require(Role::Editor)?;
        if bytes.len() > LARGEST_ATTACHMENT {
            return Err(AppError::TooLarge(format!("An attachment holds at most {} MB.", LARGEST_ATTACHMENT >> 20)));
        }
        let (row, _) = self.read_recorded(path)?;
        let attachment = Attachment {
            case_id: row.id,
            name: safe_name(name),
            blob: new_token(),
            size: bytes.len() as i64,
            uploaded_by: user.name.clone(),
            uploaded_at: Utc::now(),
        };
        let folder = self.data.attachments();
        fs::create_dir_all(&folder)?;
        let file = tempfile::NamedTempFile::new_in(&folder)?;
        file.as_file().write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist(folder.join(&attachment.blob)).map_err(std::io::Error::from)?;
        File::open(&folder)?.sync_all()?;

        // A duplicate being made must not take a blob that is about to go.
        let _turn = self.writing.lock();
        let replaced = self.db.transaction(|conn| {
            let replaced = attachments::named(conn, row.id, &attachment.name)?;
            attachments::put(conn, &attachment)?;
            Ok::<_, AppError>(replaced)
        });
        let replaced = replaced.inspect_err(|_| drop(self.drop_unused_blobs([&attachment.blob])))?;
        self.drop_unused_blobs(replaced.iter().map(|old| &old.blob))?;
        Ok((attachment, replaced.is_some()))
    }

    /// Those of the cases of a run.
    pub(super) fn attachments_in(&self, run: i64) -> Result<Attachments> {
        let place = |(file, name, blob): (String, String, String)| {
            Ok(((file.parse()?, name), self.data.attachments().join(blob)))
        };
        attachments::in_run(&mut *self.db.conn()?, run)?.into_iter().map(place).collect()
    }

    pub fn open_attachment(&self, path: &ProjectPath, name: &str) -> Result<File> {
        Ok(File::open(self.data.attachments().join(self.attachment(path, name)?.blob))?)
    }

    pub fn detach(&self, user: &User, path: &ProjectPath, name: &str) -> Result<()> {
        user.require(Role::Editor)?;
        let attachment = self.attachment(path, name)?;
        let _turn = self.writing.lock();
        attachments::delete(&mut *self.db.conn()?, &attachment)?;
        self.drop_unused_blobs([&attachment.blob])
    }

    fn attachment(&self, path: &ProjectPath, name: &str) -> Result<Attachment> {
        let (row, _) = self.read_recorded(path)?;
        attachments::named(&mut *self.db.conn()?, row.id, name)?
            .ok_or_else(|| AppError::NotFound(format!("This case has no attachment named {name}.")))
    }

    pub(super) fn drop_unused_blobs<'a>(&self, blobs: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let conn = &mut *self.db.conn()?;
        for blob in blobs {
            if !attachments::is_in_use(conn, blob)?
                && let Err(error) = fs::remove_file(self.data.attachments().join(blob))
            {
                tracing::warn!("cannot remove the attachment file {blob}: {error}");
            }
        }
        Ok(())
    }
}
