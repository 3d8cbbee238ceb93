//! A planned case as a person is asked to walk it.

use super::{CaseResult, Outcome, PlannedCase, PlannedStep, StepResult};

impl PlannedCase {
    /// The case with no step marked. Variables have their values, and secrets only their names.
    pub fn by_hand(&self) -> CaseResult {
        let redactor = self.script.redactor(std::iter::empty(), &|_| None);
        let readable = |text: &str| {
            redactor.redact(&self.script.variables.expand(text, &|_| None).unwrap_or_else(|_| text.to_owned()))
        };
        let unmarked = |step: &PlannedStep| StepResult {
            summary: readable(&step.summary),
            action: step.action.as_deref().map(readable),
            expected: step.expected.as_deref().map(readable),
            ..StepResult::pending(step)
        };
        CaseResult {
            steps: self.steps.iter().map(unmarked).collect(),
            ..CaseResult::without_steps(&self.id, &self.title, self.file.as_str(), Outcome::Skipped, "")
        }
    }
}
