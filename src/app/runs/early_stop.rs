//! Stops a run whose setup keeps failing, since each further case would only wait for the same timeout.

use tokio_util::sync::CancellationToken;

use super::signature::{failing_step, signature};
use crate::run::{CaseResult, Outcome, Phase, PlannedStep};

/// Enough when every case that is left has the step that failed.
const SHARED_FAILURES: usize = 5;
/// Enough although other setups are still to come.
const ANY_FAILURES: usize = 25;

pub(super) struct EarlyStop<'a> {
    planned: &'a [Vec<PlannedStep>],
    has_started: Vec<bool>,
    has_ended: Vec<bool>,
    cancel: &'a CancellationToken,
    in_a_row: usize,
    /// Why the run was stopped, and that failure's signature.
    stopped: Option<(String, Option<String>)>,
}

impl<'a> EarlyStop<'a> {
    pub fn new(planned: &'a [Vec<PlannedStep>], cancel: &'a CancellationToken) -> Self {
        let none = vec![false; planned.len()];
        Self { planned, has_started: none.clone(), has_ended: none, cancel, in_a_row: 0, stopped: None }
    }

    pub fn case_started(&mut self, case: usize) {
        self.has_started[case] = true;
    }

    /// May cancel the run. From then on, cases that this cuts short become `blocked`.
    pub fn case_ended(&mut self, case: usize, result: &mut CaseResult) {
        self.has_ended[case] = true;
        if let Some((reason, known)) = &self.stopped {
            if !self.has_started[case] || result.verdict == Outcome::Blocked && signature(result) != *known {
                let cut_short = result.steps.iter_mut().filter(|step| step.outcome == Outcome::Blocked);
                cut_short.for_each(|step| step.outcome = Outcome::Skipped);
                (result.verdict, result.message) = (Outcome::Blocked, reason.clone());
            }
            return;
        }
        let in_setup = failing_step(result)
            .filter(|step| step.outcome == Outcome::Blocked && matches!(step.phase, Phase::Before | Phase::Setup));
        // A setup that someone cancelled has not failed.
        let Some(failed) = in_setup.filter(|_| !self.cancel.is_cancelled()) else {
            self.in_a_row = 0;
            return;
        };
        self.in_a_row += 1;
        let has_that_step = |steps: &Vec<PlannedStep>| {
            steps.iter().any(|step| step.phase == failed.phase && step.summary == failed.summary)
        };
        let mut left = self.planned.iter().zip(&self.has_ended).filter(|(_, has_ended)| !**has_ended);
        let is_hopeless = self.in_a_row >= ANY_FAILURES
            || self.in_a_row >= SHARED_FAILURES && left.all(|(steps, _)| has_that_step(steps));
        if is_hopeless && self.has_started.contains(&false) {
            let (count, step, message) = (self.in_a_row, &failed.summary, &failed.message);
            let reason = format!("The run stopped early: setup failed {count} times in a row, at “{step}”. {message}");
            self.stopped = Some((reason, signature(result)));
            self.cancel.cancel();
        }
    }
}
