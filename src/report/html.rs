//! The `--report` page. It needs no script and no file but its pictures, which load when their case is opened.

use askama::Template;

use super::{decisions, duration, findings, sign, tally};
use crate::run::{CaseResult, Outcome, Phase, Runner};

/// The folder of pictures, beside the page.
pub const PICTURES: &str = "pictures";
/// With more cases than this to look into, none starts open.
const MOST_OPEN: usize = 10;

#[derive(Template)]
#[template(path = "report/run.html")]
pub struct Report<'a> {
    pub cases: &'a [CaseResult],
    pub environment: Option<&'a str>,
    pub started: chrono::DateTime<chrono::Utc>,
    pub duration_ms: u64,
}

impl Report<'_> {
    /// The cases by verdict, worst first, each with whether it starts open.
    fn listed(&self) -> Vec<(&CaseResult, bool)> {
        let needs_a_look = |case: &CaseResult| !case.verdict.is_pass() && case.verdict != Outcome::Skipped;
        let are_few = self.cases.iter().filter(|case| needs_a_look(case)).count() <= MOST_OPEN;
        let with_verdict = |(verdict, _)| self.cases.iter().filter(move |case| case.verdict == verdict);
        tally(self.cases).into_iter().flat_map(with_verdict).map(|case| (case, are_few && needs_a_look(case))).collect()
    }
}
