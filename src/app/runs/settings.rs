//! What the engine is given for a run on the server.

use crate::app::{App, Result};
use crate::run::{Evidence, Plan, Secrets, Settings};

impl App {
    pub(super) fn run_settings(&self, run: i64, _plan: &Plan) -> Result<Settings> {
        Ok(Settings {
            evidence: Evidence::Steps,
            evidence_dir: Some(self.data.evidence(run)),
            secrets: Secrets::from_env(),
            ..Settings::default()
        })
    }
}
