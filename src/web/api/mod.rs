//! The JSON API. `docs/api.md` describes it.

pub mod accounts;
pub mod attachments;
pub mod builds;
pub mod bulk;
pub mod findings;
pub mod history;
pub mod mail;
pub mod manual;
pub mod models;
pub mod plans;
pub mod runs;
pub mod settings;
pub mod testrail;
pub mod testrail_cases;
pub mod tests;
pub mod transfer;
pub mod trash;
pub mod trees;
pub mod triage;

use serde::Deserialize;

const LARGEST_PAGE: u32 = 10_000;

#[derive(Deserialize, utoipa::IntoParams)]
pub struct Paging {
    offset: Option<u32>,
    limit: Option<u32>,
}

impl Paging {
    /// The offset and the limit.
    fn window(&self, usual: u32) -> (u32, u32) {
        (self.offset.unwrap_or(0), self.limit.unwrap_or(usual).min(LARGEST_PAGE))
    }
}
