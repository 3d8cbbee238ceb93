//! The case model, the step catalogue and validation. No I/O.

mod align;
pub mod catalogue;
mod changes;
mod credentials;
mod header;
pub mod key;
mod merge;
mod model;
mod node;
mod problem;
pub mod references;
mod spelling;
mod step;
mod typing;

pub use changes::{Change, changes};
pub use credentials::{credential_keys, first_credential_word};
pub use header::Header;
pub use key::Key;
pub use merge::{Conflict, Side, merge};
pub use model::Case;
pub use node::{Node, Value};
pub use problem::{Problem, nearest};
pub use spelling::{Spelling, Written};
pub use step::{Command, DEFAULT_TIMEOUT, Step};
pub use typing::settle_types;
