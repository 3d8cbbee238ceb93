//! What can go wrong with a project's files.

use std::io;
use std::path::{Path, PathBuf};

use super::ProjectPath;
use crate::case::Problem;

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("`{0}` does not exist")]
    NotFound(ProjectPath),
    #[error("`{0}` already exists; choose another name")]
    Exists(ProjectPath),
    #[error("the folder `{0}` is not empty")]
    NotEmpty(ProjectPath),
    /// `current` is what the file holds now.
    #[error("the file has changed since it was opened; look at the changes and save again")]
    Stale { current: Vec<u8> },
    #[error("{}", each_on_a_line(.0, |problem| format!("{problem}; {}", problem.fix)))]
    Invalid(Vec<Problem>),
    /// The project's `casebook.yaml` has faults.
    #[error("{}", each_on_a_line(problems, |problem| problem.in_file(file.display())))]
    Config { file: PathBuf, problems: Vec<Problem> },
    #[error("`{}` cannot be used: {reason}", path.escape_debug())]
    BadPath { path: String, reason: &'static str },
    #[error("the project folder {} is not there", .0.display())]
    FolderGone(PathBuf),
    #[error("{}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
}

impl ProjectError {
    pub(super) fn bad_path(path: impl ToString, reason: &'static str) -> Self {
        Self::BadPath { path: path.to_string(), reason }
    }

    pub(super) fn io(path: &Path, error: io::Error) -> Self {
        Self::Io { path: path.to_owned(), error }
    }

    /// The error as faults of the file that it is about. There is always at least one.
    pub fn into_problems(self) -> Vec<Problem> {
        match self {
            Self::Invalid(problems) | Self::Config { problems, .. } => problems,
            Self::BadPath { reason, .. } => vec![Problem::new(0, reason, "put a regular file in its place")],
            Self::Io { error, .. } => {
                vec![Problem::new(0, format!("the file cannot be read: {error}"), "check its permissions")]
            }
            other => vec![Problem::new(0, other.to_string(), "check the path")],
        }
    }
}

fn each_on_a_line(problems: &[Problem], tell: impl Fn(&Problem) -> String) -> String {
    problems.iter().map(tell).collect::<Vec<_>>().join("\n")
}
