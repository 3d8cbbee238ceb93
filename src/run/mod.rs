//! Planning and executing cases. The runner never prints: it emits events, with secrets removed.

mod by_hand;
mod case;
mod confinement;
mod data;
mod debug_log;
mod engine;
mod generated;
mod library;
mod plan;
mod problems;
mod queue;
mod redact;
mod result;
mod script;
mod secrets;
mod site;
mod steps;
mod survey;
mod task;
mod unattended;
mod variables;

pub use confinement::{Allowance, Confinement};
pub use engine::{Evidence, Settings, execute};
pub use library::Library;
pub use plan::{Plan, PlanError, PlanOptions, PlannedCase};
pub use problems::{calls, certain_problems, reference_problems};
pub use queue::Locks;
pub use redact::Redactor;
pub use result::{CaseResult, Judge, Outcome, Phase, PlannedStep, RunEvent, StepResult};
pub use secrets::Secrets;
pub use site::Site;
pub use unattended::ManualCase;
