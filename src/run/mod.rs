//! Planning and executing cases. The runner never prints: it emits events, with secrets removed.

mod by_hand;
mod case;
mod confinement;
mod engine;
mod plan;
mod problems;
mod redact;
mod result;
mod script;
mod secrets;
mod site;
mod steps;
mod unattended;
mod variables;

pub use confinement::{Allowance, Confinement};
pub use engine::{Evidence, Settings, execute};
pub use plan::{Plan, PlanError, PlanOptions, PlannedCase};
pub use problems::certain_problems;
pub use redact::Redactor;
pub use result::{CaseResult, Judge, Outcome, Phase, PlannedStep, RunEvent, StepResult};
pub use secrets::Secrets;
pub use site::Site;
pub use unattended::ManualCase;
