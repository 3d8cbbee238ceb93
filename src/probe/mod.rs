//! What a step reaches without a browser: an API, a database, a script, a log or an MCP server.

mod ftp;
pub mod http;
pub mod json;
pub mod json_search;
pub mod log;
pub mod mcp;
mod process;
pub mod script;
pub mod sql;

use std::time::Duration;

pub type Result<T> = std::result::Result<T, Error>;

/// Each holds whole sentences, which may still hold secrets.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It could not be tried.
    #[error("{0}")]
    Blocked(String),
    /// It was tried, and went wrong.
    #[error("{0}")]
    Failed(String),
}

/// Gives up on `work` after `limit`. `who` begins the sentence that says so.
async fn within<T>(limit: Duration, who: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| Error::Failed(format!("{who} did not finish within {}.", humantime::format_duration(limit)));
    tokio::time::timeout(limit, work).await.map_err(late)?
}

/// The innermost error, which is the one that says what happened.
fn cause<'a>(error: &'a (dyn std::error::Error + 'static)) -> &'a (dyn std::error::Error + 'static) {
    error.source().map_or(error, cause)
}
