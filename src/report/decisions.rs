//! A record of every deviation in a case: what happened, what Casebook made of it, and why.

use super::findings;
use crate::run::{CaseResult, Classification, Judge, Outcome, Phase, StepResult};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// From 1, within its case.
    pub number: usize,
    /// Its index among the case's steps, unless it is from an earlier attempt.
    pub at: Option<usize>,
    /// Such as `Step 3` or `Teardown 1`.
    pub step: String,
    pub issue: String,
    pub classification: Classification,
    pub action_taken: &'static str,
    pub outcome: Outcome,
    pub evidence: String,
    pub rationale: &'static str,
}

/// Such as `Step 3`: each part of a case counts its own.
pub fn place(steps: &[&StepResult], at: usize) -> String {
    let phase = steps[at].phase;
    let (initial, rest) = phase.as_str().split_at(1);
    format!("{}{rest} {}", initial.to_uppercase(), steps[..=at].iter().filter(|step| step.phase == phase).count())
}

pub fn of_case(case: &CaseResult) -> Vec<Decision> {
    decisions(&case.steps.iter().collect::<Vec<_>>(), &case.earlier_failures, case.flaky)
}

/// `earlier` holds the step that failed in each earlier attempt.
pub fn decisions(steps: &[&StepResult], earlier: &[StepResult], is_flaky: bool) -> Vec<Decision> {
    let earlier = earlier.iter().zip(1..).map(|(step, attempt)| {
        let classification = if is_flaky { Classification::Flaky } else { classify(step) };
        let decision = decision(step, format!("Attempt {attempt}"), classification);
        Decision {
            action_taken: "Ran the case again.",
            issue: format!("{}: {}", step.summary, step.message),
            ..decision
        }
    });
    let own = steps.iter().enumerate().filter(|(_, step)| is_deviation(step));
    let own = own.map(|(at, step)| {
        let decision = Decision { at: Some(at), ..decision(step, place(steps, at), classify(step)) };
        let went_on =
            steps[at + 1..].iter().any(|later| later.outcome != Outcome::Skipped && !later.phase.is_cleanup());
        match step.outcome == Outcome::Failed && step.judge != Judge::Person && went_on {
            true => Decision { action_taken: "Went on, as `continue_on_error` asks.", ..decision },
            false => decision,
        }
    });
    earlier.chain(own).zip(1..).map(|(decision, number)| Decision { number, ..decision }).collect()
}

fn is_deviation(step: &StepResult) -> bool {
    !matches!(step.outcome, Outcome::Passed | Outcome::Skipped)
        || step.phase == Phase::Precondition && step.found.is_some()
}

/// A result that was uploaded has no classification of its own.
fn classify(step: &StepResult) -> Classification {
    match (step.classification, step.outcome) {
        _ if step.judge == Judge::Person => Classification::DecidedByPerson,
        (Some(classification), _) => classification,
        (None, outcome) => Classification::usual_for(outcome),
    }
}

fn decision(step: &StepResult, place: String, classification: Classification) -> Decision {
    let (action_taken, rationale) = reasoning(classification);
    let mut evidence: Vec<String> =
        findings(step).into_iter().map(|(heading, text)| format!("{heading}: {text}")).collect();
    // A model's failure has these among its findings already.
    for ruling in step.model.iter().flat_map(|work| &work.rulings).filter(|it| it.outcome == Outcome::Warning) {
        evidence
            .extend([format!("Expected: {}", ruling.expectation), format!("Found: {}", ruling.evidence.join(" / "))]);
    }
    evidence.extend(step.failed_requests.first().map(|request| format!("Request: {request}")));
    evidence.extend(step.console.first().map(|error| format!("Console: {error}")));
    if evidence.is_empty() {
        evidence.extend(step.answer.iter().flat_map(|answer| answer.lines().next()).map(str::to_owned));
    }
    Decision {
        number: 0,
        at: None,
        step: place,
        issue: if step.message.is_empty() { step.summary.clone() } else { step.message.clone() },
        classification,
        action_taken,
        outcome: step.outcome,
        evidence: if evidence.is_empty() { "—".to_owned() } else { evidence.join("\n") },
        rationale,
    }
}

/// What Casebook does in such a case, and why that is right.
fn reasoning(classification: Classification) -> (&'static str, &'static str) {
    const STOPPED: &str = "Stopped, and ran the cleanup.";
    match classification {
        Classification::VerificationFailed => (STOPPED, "What was found is not what the step expects."),
        Classification::ActionFailed => (STOPPED, "The application did not let the step be done."),
        Classification::PerformanceTimeout => {
            ("Gave up after five waits.", "The result may yet come, but not within the time that the step allows.")
        }
        Classification::SetupFailed => (STOPPED, "The case never reached its own steps, so they have no verdict."),
        Classification::PreconditionUnmet => {
            ("Skipped the case.", "Its steps assume a state that was not there, so a failure would mislead.")
        }
        Classification::MissingPrerequisite => {
            (STOPPED, "The step could not be tried, which says nothing about the application.")
        }
        Classification::Cancelled => (STOPPED, "The run was cancelled before the step had ended."),
        Classification::NotJudged => ("Went on.", "Nothing could judge this, so it does not count as passed."),
        Classification::AcceptableDeviation => {
            ("Accepted it, and went on.", "The step had its effect, though not exactly as it is written.")
        }
        Classification::TransientDelay => ("Tried again.", "It held in the end, but only after a wait or a retry."),
        Classification::TransientRendering => {
            ("Reloaded the page.", "The result was there after a reload, so the page had not shown it by itself.")
        }
        Classification::OptionalActionFailed => {
            ("Went on.", "The step has `continue_on_error` and checks nothing, so the case does not depend on it.")
        }
        Classification::CleanupFailed => {
            ("Went on with the next cleanup.", "The case's checks were over, but data may have been left behind.")
        }
        Classification::LogFinding => ("Went on.", "A log also holds other people's lines, so it never fails a case."),
        Classification::Flaky => ("Ran the case again.", "The same steps failed and then passed, so neither is proof."),
        Classification::TraceRepaired => {
            ("Had the model find another way.", "The page has changed, and only a person can say if that was meant.")
        }
        Classification::ModelRefused => {
            (STOPPED, "The model reached for a host or a secret that is not for this step.")
        }
        Classification::Survey => ("Went on.", "A survey describes a screen, and checks nothing."),
        Classification::DecidedByPerson => ("Recorded their verdict.", "A person judged this step."),
    }
}
