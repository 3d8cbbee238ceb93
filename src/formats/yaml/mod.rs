//! YAML with line numbers, scalars as they were typed, and edits in place.

mod edit;
mod read;
mod scalar;
mod syntax_error;
mod write;

pub use edit::edit;
pub use read::{read, read_case};
pub use write::write;
