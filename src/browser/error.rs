//! How an operation on the browser ends.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An operation that did what it was asked.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Done {
    /// How it deviated from what was written, if it did.
    pub warning: Option<String>,
    pub was_retried: bool,
}

impl Done {
    pub(super) fn but(warning: impl Into<String>) -> Self {
        Self { warning: Some(warning.into()), was_retried: false }
    }

    pub fn and(self, other: Self) -> Self {
        let warning = self.warning.into_iter().chain(other.warning).reduce(|first, second| first + " " + &second);
        Self { warning, was_retried: self.was_retried || other.was_retried }
    }
}

/// The page did not do or show what was asked.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mismatch {
    pub message: String,
    pub expected: String,
    pub found: String,
    /// The labels or texts on the page that most resemble the one that was asked for.
    pub nearest: Vec<String>,
    /// The label fits several things, so nothing was learnt of the one that is meant.
    pub is_ambiguous: bool,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("{} Found: {}", .0.message, .0.found)]
    Failed(Box<Mismatch>),
    /// The operation could not be tried.
    #[error("{0}")]
    Blocked(String),
    /// A check could not be judged in its time.
    #[error("{0}")]
    Undecided(String),
    /// The tab or the whole browser has ended.
    #[error("{0}")]
    Gone(&'static str),
    #[error("The page did not respond in time.")]
    Unresponsive,
    /// The browser refused a command, as it does for a document that has just been replaced.
    #[error("The browser answered: {0}")]
    Refused(String),
}

impl Error {
    pub fn failed(message: impl Into<String>, expected: impl Into<String>, found: impl Into<String>) -> Self {
        let (message, expected, found) = (message.into(), expected.into(), found.into());
        Self::Failed(Box::new(Mismatch { message, expected, found, ..Mismatch::default() }))
    }

    pub(super) fn near(mut self, nearest: Vec<String>) -> Self {
        if let Self::Failed(mismatch) = &mut self {
            mismatch.nearest = nearest;
        }
        self
    }
}

/// `None` if the document went away during the call, which is a reason to look again.
pub(super) fn unless_replaced<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Refused(_)) => Ok(None),
        other => other.map(Some),
    }
}
