//! What a report says of a model's part in a step.

use serde::{Deserialize, Serialize};

use crate::model::Usage;
use crate::run::{CaseResult, Outcome};
use crate::words::words;

words! {
    /// Where the actions of a step in its author's own words came from.
    Origin {
        Found = "found",
        Replayed = "replayed",
        /// Replayed in part, and found from there on.
        Repaired = "repaired",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelWork {
    /// Empty if none was called.
    pub name: String,
    pub usage: Usage,
    pub origin: Option<Origin>,
    /// The actions, one a line. After a repair each starts with `-`, `+` or a space.
    pub way: Vec<String>,
    pub rulings: Vec<Ruling>,
    /// Distinct, in the order in which they were first seen.
    pub chat_urls: Vec<String>,
    pub drafts: Vec<Draft>,
}

/// The record of one decision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub expectation: String,
    /// The verdict that the model gave.
    pub said: String,
    /// What that came to, once its evidence was checked.
    pub outcome: Outcome,
    /// The page's own lines that hold its quotes.
    pub evidence: Vec<String>,
    pub rationale: String,
}

/// A case that `explore` offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub title: String,
    pub yaml: String,
}

impl ModelWork {
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let rulings = self.rulings.iter_mut().flat_map(|Ruling { expectation, said, evidence, rationale, .. }| {
            evidence.iter_mut().chain([expectation, said, rationale])
        });
        let drafts = self.drafts.iter_mut().flat_map(|Draft { title, yaml }| [title, yaml]);
        self.way.iter_mut().chain(&mut self.chat_urls).chain(rulings).chain(drafts)
    }
}

pub fn usage_of(cases: &[CaseResult]) -> Usage {
    cases.iter().map(|case| case.usage).sum()
}
