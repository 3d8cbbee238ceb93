//! The case model, the step catalogue and validation. No I/O.

mod align;
pub mod catalogue;
mod changes;
mod command;
mod condition;
pub mod credentials;
mod header;
pub mod key;
pub mod matching;
mod merge;
mod model;
mod node;
mod problem;
mod procedure;
pub mod references;
pub mod scalars;
mod sequences;
mod spelling;
mod step;
mod typing;

pub use changes::{Change, changes};
pub use command::Command;
pub use condition::Condition;
pub use header::Header;
pub use key::Key;
pub use merge::{Conflict, Side, merge};
pub use model::Case;
pub use node::{Node, Value};
pub use problem::{Problem, nearest};
pub use procedure::{Parameter, ParameterKind, Procedure};
pub use sequences::merge_sequences;
pub use spelling::{Spelling, Written};
pub use step::{DEFAULT_TIMEOUT, Step};
pub use typing::settle_types;
