//! YAML with line numbers and scalars as they were typed.

mod read;
mod syntax_error;

pub use read::{read, read_case};
