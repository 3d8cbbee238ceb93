//! What is wrong with a case, where, and how to repair it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Problem {
    /// The line in the file, from 1, or 0 when there is none.
    pub line: u32,
    /// The guilty entry of `steps`, from 1.
    pub step: Option<usize>,
    /// The guilty key, of that step or else of the case.
    pub key: Option<String>,
    pub fault: String,
    pub fix: String,
}

impl Problem {
    pub fn new(line: u32, fault: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { line, step: None, key: None, fault: fault.into(), fix: fix.into() }
    }

    pub fn at_key(self, key: &str) -> Self {
        Self { key: Some(key.to_owned()), ..self }
    }

    /// `file:line: step N: fault`, then the fix on a line of its own.
    pub fn in_file(&self, file: impl fmt::Display) -> String {
        format!("{file}:{}: {self}\n  fix: {}", self.line.max(1), self.fix)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            Some(step) => write!(f, "step {step}: {}", self.fault),
            None => f.write_str(&self.fault),
        }
    }
}

/// The candidate that `found` is probably a typo of. Short names allow fewer slips.
pub fn nearest<'a>(found: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let found = found.to_lowercase();
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(found.len()) <= 2)
        .map(|name| (strsim::osa_distance(&found, &name.to_lowercase()), name))
        .filter(|(slips, name)| *slips <= (name.len() / 4).min(2))
        .min_by_key(|(slips, _)| *slips)
        .map(|(_, name)| name)
}
