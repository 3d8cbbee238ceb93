//! Makes a step's texts fit to leave the runner: without secrets, of a readable length, and without NUL, which no
//! database or XML file can hold.

use super::{Check, Observation, Redactor, StepResult};

const LONGEST_TEXT: usize = 1000;
const LONGEST_EVIDENCE: usize = 4000;
/// Far more than is shown, so that a secret which this cuts in two is not.
const LONGEST_SEARCHED: usize = 32 << 10;
const MOST_CHECKS: usize = 200;
const MOST_OBSERVATIONS: usize = 2000;
const MOST_EVIDENCE: usize = 20;

pub fn searched(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_SEARCHED)]
}

fn cut(text: &str, longest: usize) -> String {
    let text = text.replace('\0', "\u{FFFD}");
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

impl Redactor {
    pub(super) fn publish(&self, text: &str) -> String {
        cut(&self.redact(searched(text)), LONGEST_TEXT)
    }

    /// Every text of a step that leaves the runner passes through here.
    pub(super) fn publish_step(&self, mut step: StepResult) -> StepResult {
        if step.checks.len() > MOST_CHECKS {
            step.checks.sort_by_key(|check| check.passed);
            step.checks.truncate(MOST_CHECKS);
        }
        step.observations.sort_by_key(|observation| observation.passed);
        step.observations.truncate(MOST_OBSERVATIONS);
        for Observation { name, title, place, evidence, caveats, .. } in &mut step.observations {
            let left_out = evidence.drain(evidence.len().min(MOST_EVIDENCE)..).count();
            evidence.extend((left_out > 0).then(|| format!("… and {left_out} more")));
            let texts = evidence.iter_mut().chain(caveats).chain([name, title, place]);
            texts.for_each(|text| *text = self.publish(text));
        }
        step.captures.iter_mut().for_each(|capture| capture.message = self.publish(&capture.message));
        let checks = step.checks.iter_mut();
        let of_checks =
            checks.flat_map(|Check { name, expected, found, .. }| expected.iter_mut().chain(found).chain([name]));
        let own = step.expected.iter_mut().chain(&mut step.found).chain(&mut step.nearest).chain([&mut step.message]);
        own.chain(of_checks).for_each(|text| *text = self.publish(text));
        step.action.iter_mut().chain([&mut step.summary]).for_each(|text| *text = self.redact(text));
        step.outline.iter_mut().for_each(|text| *text = cut(&self.redact(text), LONGEST_EVIDENCE));
        let of_model = step.model.iter_mut().flat_map(|work| work.texts_mut());
        of_model.for_each(|text| *text = cut(&self.redact(searched(text)), LONGEST_SEARCHED));
        let foreign = |text: &mut String, longest| *text = cut(&self.redact_foreign(searched(text)), longest);
        step.answer.iter_mut().for_each(|text| foreign(text, LONGEST_EVIDENCE));
        step.console.iter_mut().chain(&mut step.failed_requests).for_each(|text| foreign(text, LONGEST_TEXT));
        step
    }
}
