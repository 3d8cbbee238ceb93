//! Removing the staged files of writes that a crash cut off.

use std::fs;

use walkdir::{DirEntry, WalkDir};

use super::write::STAGED;
use super::{Project, ProjectError};

impl Project {
    /// A writer holds the lock for as long as it has staged files, so one that is still there under the lock has no owner.
    pub fn remove_leftovers(&self) -> Result<(), ProjectError> {
        let is_searched = |entry: &DirEntry| entry.file_name() != ".git" && entry.file_name() != "node_modules";
        let entries = WalkDir::new(self.root()).into_iter().filter_entry(is_searched).flatten();
        let staged: Vec<DirEntry> = entries.filter(is_staged).collect();
        if staged.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        for file in staged {
            // It has been renamed meanwhile, or its folder is read-only and the next try may do better.
            let _ = fs::remove_file(file.path());
        }
        Ok(())
    }
}

fn is_staged(entry: &DirEntry) -> bool {
    let random = entry.file_name().to_str().and_then(|name| name.strip_prefix(STAGED.0)?.strip_suffix(STAGED.1));
    entry.file_type().is_file()
        && random.is_some_and(|it| it.len() == 6 && it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}
