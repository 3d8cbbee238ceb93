//! An emulated TR-069 device, and the ACS that it reports to.

mod caller;
mod cpe;
mod diagnostics;
mod fault;
mod genieacs;
mod listener;
mod rpc;
mod session;
mod settings;
mod soap;
mod state;
mod transfer;
pub mod tree;
mod web;
mod xml;

pub use caller::Login;
pub use cpe::Cpe;
pub use fault::Fault;
pub use genieacs::{AcsDevice, GenieAcs};
pub use settings::Settings;
pub use soap::Version;
pub use state::{BOOTSTRAP, Request, event_named};
pub use tree::{Kind, Parameter, Tree};

pub type Result<T> = std::result::Result<T, Error>;

/// Each holds whole sentences.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Nothing could be tried.
    #[error("{0}")]
    Unreachable(String),
    #[error("The ACS refused the device's username and password.")]
    LoginRefused,
    /// It may work in a moment.
    #[error("{0}")]
    Busy(String),
    #[error("{0}")]
    Failed(String),
}
