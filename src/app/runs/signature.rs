//! Tells whether two failures are the same.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::run::{CaseResult, Outcome, StepResult};

/// The verb of a step that stands for another tool's test.
pub(super) const UPLOADED: &str = "junit";

/// A status code, which tells failures apart; or else an id, a time or a count, which does not.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let status = r"(\b(?:status|http|answered|code)\D{0,12}[1-5]\d\d\b)";
    let varying =
        r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:0x)?[0-9a-f]{7,}\b|\d+(?:[.,]\d+)*(?: ?m?s\b)?";
    Regex::new(&format!("{status}|{varying}")).expect("the pattern is valid")
});

pub(super) fn needs_a_look(verdict: Outcome) -> bool {
    !verdict.is_pass() && verdict != Outcome::Skipped
}

/// The first step that has the verdict of a case that needs a look.
pub(super) fn failing_step(result: &CaseResult) -> Option<&StepResult> {
    result.steps.iter().find(|step| step.outcome == result.verdict && needs_a_look(result.verdict))
}

/// `None` for a case that passed or was skipped.
pub(super) fn signature(result: &CaseResult) -> Option<String> {
    let (step, message) = match failing_step(result) {
        Some(step) if step.verb == UPLOADED => ("", &step.message),
        Some(step) => (step.summary.as_str(), &step.message),
        None => ("", &result.message),
    };
    let hash =
        || blake3::hash([result.verdict.as_str(), &normalised(step), &normalised(message)].join("\n").as_bytes());
    needs_a_look(result.verdict).then(|| hash().to_hex()[..16].to_owned())
}

fn normalised(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    NUMBER.replace_all(&text, |found: &Captures<'_>| found.get(1).map_or("#", |it| it.as_str()).to_owned()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::normalised;

    #[test]
    fn ids_and_times_do_not_tell_failures_apart_but_words_and_status_codes_do() {
        for (one, other, are_same) in [
            ("Order 1041 is missing after 950 ms", "order 7  is missing after 1.5 s", true),
            ("No row 0b9e6f0a-1c1d-4e5f-8a9b-0c1d2e3f4a5b", "No row ffffffff-aaaa-4e5f-8a9b-0c1d2e3f4abc", true),
            ("at http://127.0.0.1:4100/a", "at http://127.0.0.1:39001/a", true),
            ("The status was 500", "The status was 404", false),
            ("“Saved” is not shown", "“Deleted” is not shown", false),
        ] {
            assert_eq!(normalised(one) == normalised(other), are_same, "{one}");
        }
    }
}
