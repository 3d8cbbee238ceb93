//! Clearing away what nobody wants kept: the leftovers of crashes, and a flood of refused sign-ins.

use std::fs;
use std::time::Duration;

use super::accounts::SIGN_IN_REFUSED;
use super::{App, Result};
use crate::db::audit;

/// Anyone can cause these events, so only they could fill the disk.
const MOST_REFUSALS: i64 = 100_000;
/// No lock covers the data folder's temporary files, so their age must tell that nobody is writing them.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

impl App {
    pub(super) fn tidy_up(&self) -> Result<()> {
        let folders = [self.data.root().to_owned(), self.data.attachments()];
        let files = folders.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        for file in files.filter(is_abandoned) {
            if let Err(error) = fs::remove_file(file.path()) {
                tracing::warn!("cannot remove {}: {error}", file.path().display());
            }
        }
        self.project.remove_leftovers()?;
        Ok(audit::keep_newest(&mut *self.db.conn()?, SIGN_IN_REFUSED, MOST_REFUSALS)?)
    }
}

fn is_abandoned(file: &fs::DirEntry) -> bool {
    let age = || file.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?.elapsed().ok();
    file.file_name().to_string_lossy().starts_with(".tmp") && age().is_some_and(|age| age > ABANDONED_AFTER)
}
