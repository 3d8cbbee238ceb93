//! The pages of runs.

pub mod actions;
pub mod build;
pub mod compare;
pub mod list;
pub mod manual;
pub mod report;
pub mod triage;

use serde::Serialize;

use super::show::Jira;
use crate::app::{App, RunSummary};

/// The parts of a run's bar: verdict, start and length, in cases.
pub(super) fn stripes(run: &RunSummary) -> Vec<(&'static str, usize, usize)> {
    let counts = run.counts.iter().map(|(verdict, count)| (verdict.as_str(), *count));
    let stripe = |start: &mut usize, (word, count): (&'static str, usize)| {
        *start += count;
        Some((word, *start - count, count))
    };
    counts.chain([("quarantined", run.quarantined)]).scan(0, stripe).collect()
}

/// A link with a query string made of the fields that are set.
pub(super) fn with_query(link: String, fields: impl Serialize) -> String {
    let query = serde_html_form::to_string(fields).unwrap_or_default();
    if query.is_empty() { link } else { format!("{link}?{query}") }
}

pub(super) fn jira(app: &App) -> Jira {
    Jira(app.config().ok().and_then(|config| config.jira_url))
}

/// Which of a run's pages is open.
#[derive(PartialEq)]
enum Tab {
    Cases,
    Triage,
    Compare,
    Build,
}
