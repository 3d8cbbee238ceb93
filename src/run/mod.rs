//! Planning and executing cases. The runner never prints: it emits events, with secrets removed.

mod result;

pub use result::{CaseResult, Judge, Outcome, Phase, PlannedStep, RunEvent, StepResult, UnknownWord};
