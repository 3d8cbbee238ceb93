//! TestRail: the connection, imports as jobs, validation, and results back.

mod browsing;
mod jobs;
mod journal;
mod posting;
mod settings;
mod validating;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

pub use browsing::{Pickers, Stale};
pub(super) use jobs::Task;
pub use journal::{Journal, JournalEntry};
pub use posting::Posting;
pub use settings::{TestRailSettings, TestRailStatus};
pub use validating::{Basis, Checked};

use super::AppError;
use crate::testrail;

pub(super) struct State {
    runtime: Handle,
    /// Held from seeing that no job is under way until the next is queued.
    queueing: Mutex<()>,
    running: std::sync::Arc<Mutex<Option<Running>>>,
}

struct Running {
    job: i64,
    cancel: CancellationToken,
    /// What it is waiting for.
    doing: String,
}

impl State {
    pub fn new(runtime: &Handle) -> Self {
        Self { runtime: runtime.clone(), queueing: Mutex::new(()), running: Default::default() }
    }
}

impl From<testrail::Error> for AppError {
    fn from(error: testrail::Error) -> Self {
        match error {
            testrail::Error::Refused { .. } => Self::BadInput(error.to_string()),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}
