//! The files that a case was written against.

use std::fs::{self, File};
use std::io::Write;

use chrono::Utc;

use super::accounts::new_token;
use super::{App, AppError, Attachment, Result, Role, User};
use crate::db::attachments;
use crate::project::ProjectPath;
use crate::run::Attachments;

pub const LARGEST_ATTACHMENT: usize = 20 << 20;
const LONGEST_NAME: usize = 120;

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
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist(folder.join(&attachment.blob)).map_err(std::io::Error::from)?;
        File::open(&folder)?.sync_all()?;

        // A duplicate being made must not take a blob that is about to go.
        let _turn = self.writing.lock();
        let replaced = self.db.transaction(|conn| {
            let replaced = attachments::named(conn, row.id, &attachment.name)?;
            attachments::put(conn, &attachment)?;
            Ok::<_, AppError>(replaced)
        })?;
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

/// The last part of a path, in characters that are harmless in any file system, header and URL.
fn safe_name(name: &str) -> String {
    let base = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let safe = base.replace(|c: char| !c.is_alphanumeric() && !" .-_()+,@".contains(c), "_");
    let safe = safe.trim_matches([' ', '.']);
    // The end has the extension.
    let kept: String = safe.chars().skip(safe.chars().count().saturating_sub(LONGEST_NAME)).collect();
    if kept.is_empty() { "attachment".to_owned() } else { kept }
}

#[cfg(test)]
mod tests {
    use super::safe_name;

    #[test]
    fn names_are_made_safe() {
        for (name, safe) in [
            ("../../etc/passwd", "passwd"),
            ("C:\\x\\Größe 1.png", "Größe 1.png"),
            ("a\"\r\n<b>.html", "a____b_.html"),
            ("..", "attachment"),
        ] {
            assert_eq!(safe_name(name), safe);
        }
    }
}
