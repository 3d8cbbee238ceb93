//! TestRail's API, version 2. Calls block, so callers keep them off the async threads.

mod attachments;
mod client;
mod connection;
mod reading;
mod records;
mod results;
mod suite;

pub use attachments::Attached;
pub use client::{Client, Patience};
pub use connection::Connection;
pub use reading::Fetched;
pub use records::{Named, Run, Section};
pub use results::{Outgoing, Posted, Status, Target};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// TestRail has understood the request and will not do it. Others may still work.
    #[error("TestRail refused {call} ({status}): {message}")]
    Refused { call: String, status: u16, message: String },
    /// Every try of this request has failed, which may or may not be true of others.
    #[error("{0}")]
    Failed(String),
    /// No request can be expected to work for now.
    #[error("{0}")]
    Unavailable(String),
    #[error("The request to TestRail was cancelled.")]
    Cancelled,
}

/// For what an older server lacks, or the user may not see.
fn unless_refused<T: Default>(outcome: Result<T>) -> Result<T> {
    match outcome {
        Err(Error::Refused { .. }) => Ok(T::default()),
        outcome => outcome,
    }
}
