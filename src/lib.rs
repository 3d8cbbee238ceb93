//! Casebook. A module imports only from those that `docs/architecture.md` lists above it.

pub mod case;
pub mod report;
pub mod run;
