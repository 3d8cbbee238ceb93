//! Why a use case did not happen. The messages are for the person who asked.

use crate::case::Problem;
use crate::db::{QueryError, Unreachable};
use crate::project::ProjectError;

pub type Result<T, E = AppError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum AppError {
    #[error("Sign in first.")]
    SignedOut,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    BadInput(String),
    #[error("{}", .0.iter().map(|problem| format!("{problem}; {}", problem.fix)).collect::<Vec<_>>().join("\n"))]
    Invalid(Vec<Problem>),
    #[error("The case has changed since it was read. Read it again, and repeat the edit.")]
    Stale,
    #[error("Send the case's ETag as If-Match, so that nobody's edit is overwritten.")]
    NoRevision,
    /// The name is taken, or the thing is in no state for this.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("There were too many tries. Wait {seconds} s, and try again.")]
    Throttled { seconds: u64 },
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Internal(anyhow::Error),
}

impl From<anyhow::Error> for AppError {
    fn from(error: anyhow::Error) -> Self {
        // The writers of CSV, xlsx and zip wrap the system's error, and keep only its words.
        match format!("{error:#}").contains("No space left") {
            true => std::io::Error::from(std::io::ErrorKind::StorageFull).into(),
            false => Self::Internal(error),
        }
    }
}

impl From<ProjectError> for AppError {
    fn from(error: ProjectError) -> Self {
        let message = error.to_string();
        match error {
            ProjectError::NotFound(_) => Self::NotFound(message),
            ProjectError::Exists(_) | ProjectError::NotEmpty(_) | ProjectError::Config { .. } => {
                Self::Conflict(message)
            }
            ProjectError::Stale { .. } => Self::Stale,
            ProjectError::Invalid(problems) => Self::Invalid(problems),
            ProjectError::BadPath { .. } => Self::BadInput(message),
            ProjectError::FolderGone(_) | ProjectError::Io { .. } => Self::Unavailable(message),
        }
    }
}

impl From<Problem> for AppError {
    fn from(problem: Problem) -> Self {
        Self::Invalid(vec![problem])
    }
}

impl From<Vec<Problem>> for AppError {
    fn from(problems: Vec<Problem>) -> Self {
        Self::Invalid(problems)
    }
}

impl From<Unreachable> for AppError {
    fn from(error: Unreachable) -> Self {
        tracing::error!("cannot reach Postgres: {error}");
        Self::Unavailable("The database cannot be reached. Try again in a moment.".to_owned())
    }
}

impl From<QueryError> for AppError {
    fn from(error: QueryError) -> Self {
        if !crate::db::is_outage(&error) {
            return Self::Internal(error.into());
        }
        tracing::error!("Postgres failed: {error}");
        let reason = error.to_string().lines().next().unwrap_or_default().to_owned();
        Self::Unavailable(format!("The database failed: {reason}. Try again in a moment."))
    }
}

impl From<std::io::Error> for AppError {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge | ReadOnlyFilesystem | PermissionDenied => {
                Self::Unavailable(format!("The server cannot use its disk: {error}. Tell an admin."))
            }
            _ => anyhow::Error::from(error).into(),
        }
    }
}

impl From<serde_json::Error> for AppError {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.into())
    }
}
