//! What `--last-failed` remembers: an empty file in the cache for each case whose last run did not pass.

use std::fs;
use std::path::PathBuf;

use crate::project::Project;
use crate::run::{CaseResult, Outcome, PlannedCase};

/// One case in one environment. Runs side by side need no lock, since each case has its own file.
pub struct Marker(blake3::Hash);

impl Marker {
    pub fn of(project: &Project, environment: Option<&str>, case: &PlannedCase) -> Self {
        let (root, environment) = (project.root().display(), environment.unwrap_or_default());
        Self(blake3::hash(format!("{root}\0{environment}\0{}\0{}", case.file, case.id).as_bytes()))
    }

    fn file(&self) -> Option<PathBuf> {
        Some(super::cache_folder()?.join("failed").join(&self.0.to_hex()[..32]))
    }

    pub fn has_failed(&self) -> bool {
        self.file().is_some_and(|file| file.exists())
    }

    /// A cache that cannot be written, as in a read-only container, is no reason to spoil a run.
    pub fn record(&self, result: &CaseResult) {
        let Some(file) = self.file() else { return };
        if result.verdict.is_pass() {
            let _ = fs::remove_file(file);
        } else if result.verdict != Outcome::Skipped || result.has_unmet_precondition() {
            let _ = (file.parent().map(fs::create_dir_all), fs::write(&file, ""));
        }
    }
}
