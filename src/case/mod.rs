//! The case model, the step catalogue and validation. No I/O.

mod align;
pub mod catalogue;
mod changes;
pub mod credentials;
mod header;
pub mod key;
pub mod matching;
mod merge;
mod model;
mod node;
mod problem;
pub mod references;
mod sequences;
mod spelling;
mod step;
mod typing;

pub use changes::{Change, changes};
pub use header::Header;
pub use key::Key;
pub use merge::{Conflict, Side, merge};
pub use model::Case;
pub use node::{Node, Value};
pub use problem::{Problem, nearest};
pub use sequences::merge_sequences;
pub use spelling::{Spelling, Written};
pub use step::{Command, DEFAULT_TIMEOUT, Step};
pub use typing::settle_types;
