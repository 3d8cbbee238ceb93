//! `_baselines/`: the pictures that captures are compared with.

use walkdir::WalkDir;

use super::{Project, ProjectError, ProjectPath};

const FOLDER: &str = "_baselines";
pub(super) const LARGEST_BASELINE: usize = 64 << 20;

impl ProjectPath {
    /// `name` is a capture's, followed by `@` and its variation if it has one.
    pub fn of_baseline(name: &str) -> Result<Self, ProjectError> {
        Self::parse(&format!("{FOLDER}/{name}.png"))
    }

    pub fn baseline_name(&self) -> Option<&str> {
        let name = self.as_str().strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix(".png")?;
        name.split('/').all(|part| !part.starts_with('.')).then_some(name)
    }

    pub fn is_baseline(&self) -> bool {
        self.baseline_name().is_some()
    }
}

impl Project {
    /// In natural order.
    pub fn baselines(&self) -> Vec<ProjectPath> {
        let files = WalkDir::new(self.root().join(FOLDER)).into_iter().flatten().filter(|it| !it.file_type().is_dir());
        let paths =
            files.filter_map(|file| ProjectPath::from_relative(file.path().strip_prefix(self.root()).ok()?).ok());
        let mut baselines: Vec<_> = paths.filter(ProjectPath::is_baseline).collect();
        baselines.sort_unstable();
        baselines
    }

    /// `None` if there is none yet.
    pub fn read_baseline(&self, path: &ProjectPath) -> Result<Option<Vec<u8>>, ProjectError> {
        match self.read(path) {
            Err(ProjectError::NotFound(_)) => Ok(None),
            read => read.map(Some),
        }
    }
}
