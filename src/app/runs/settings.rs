//! What the engine is given for a run on the server.

use crate::app::{App, Result};
use crate::browser::Supply;
use crate::run::{Confinement, Evidence, Plan, Settings};

impl App {
    pub(super) fn run_settings(&self, run: i64, plan: &Plan) -> Result<Settings> {
        let mutes = crate::db::findings::mutes(&mut *self.db.conn()?, plan.environment.as_deref().unwrap_or_default())?;
        Ok(Settings {
            evidence: Evidence::Steps,
            evidence_dir: Some(self.data.evidence(run)),
            mutes,
            retries: plan.retries.into(),
            attachments: self.attachments_in(run)?,
            ..self.engine_settings(plan)?
        })
    }

    /// What holds for everything that the server's browser does, also where no run is kept.
    pub(in crate::app) fn engine_settings(&self, plan: &Plan) -> Result<Settings> {
        let own = vec![self.surroundings.listening.clone(), self.surroundings.public_url.clone()];
        Ok(Settings {
            secrets: self.secrets_for(plan.environment.as_deref())?,
            confinement: Some(Confinement { own }),
            locks: self.live_runs.locks.clone(),
            supply: Supply { grid: self.surroundings.grid.clone(), is_headed: false },
            ..Settings::default()
        })
    }
}
