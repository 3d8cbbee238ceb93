//! The case model, the step catalogue and validation. No I/O.

pub mod catalogue;
mod header;
mod model;
mod node;
mod problem;
mod spelling;
mod step;
mod typing;

pub use header::Header;
pub use model::Case;
pub use node::{Node, Value};
pub use problem::{Problem, nearest};
pub use spelling::{Spelling, Written};
pub use step::{Command, DEFAULT_TIMEOUT, Step};
pub use typing::settle_types;
