//! TestRail's pages and dialogs.

pub mod converter;
pub mod import;
pub mod jobs;
pub mod reports;
pub mod results;

use crate::app::{AppError, Result};
use crate::author::testrail::Outcome;

/// A class for a pill.
fn tone(outcome: impl std::borrow::Borrow<Outcome>) -> &'static str {
    match outcome.borrow() {
        Outcome::Error => "critical",
        Outcome::Conflict | Outcome::Flagged => "high",
        Outcome::Updated | Outcome::Validated => "medium",
        Outcome::Created => "low",
        Outcome::Skipped | Outcome::Unchanged => "",
    }
}

pub fn score_tone(score: u64) -> &'static str {
    match score {
        90.. => "low",
        70.. => "high",
        _ => "critical",
    }
}

/// A run's, a suite's or the like, as people type it. Empty is none.
fn number(text: &str) -> Result<Option<u64>> {
    let digits = Some(text.trim().trim_start_matches(['R', 'r', 'S'])).filter(|_| !text.trim().is_empty());
    digits.map(str::parse).transpose().map_err(|_| AppError::BadInput(format!("`{text}` is not a number.")))
}
