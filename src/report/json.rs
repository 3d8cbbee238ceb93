//! The `--json` document.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::html::Report;
use crate::run::{CaseResult, Share};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Results {
    pub environment: Option<String>,
    pub started: DateTime<Utc>,
    pub duration_ms: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Share>,
    pub cases: Vec<CaseResult>,
}

impl Results {
    pub fn report(&self) -> Report<'_> {
        let Self { environment, started, duration_ms, cases, .. } = self;
        Report { cases, environment: environment.as_deref(), started: *started, duration_ms: *duration_ms }
    }
}
