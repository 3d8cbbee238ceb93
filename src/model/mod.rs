//! Speaking to a language model: Anthropic's, OpenAI's, or any server with OpenAI's protocol.

mod client;
mod limits;
mod protocol;
mod settings;
mod usage;

pub use client::{Call, Choice, Model, Reply, Tool};
pub use limits::Limits;
pub use settings::Settings;
pub use usage::Usage;

/// The messages are whole sentences, and never hold the key.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Settings(String),
    /// No answer came, or the provider refused.
    #[error("{0}")]
    Unavailable(String),
    /// An answer came that is empty, cut off or not of the protocol. Asking again may help.
    #[error("The model's answer was {fault}.")]
    Malformed { fault: &'static str, usage: Usage },
    #[error("{0}")]
    Limit(String),
}

impl Error {
    /// What the failed call has cost.
    pub fn usage(&self) -> Usage {
        match self {
            Self::Malformed { usage, .. } => *usage,
            Self::Unavailable(_) => Usage { calls: 1, ..Usage::default() },
            _ => Usage::default(),
        }
    }
}
