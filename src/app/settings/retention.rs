//! Removing old runs and pictures. Until an admin says otherwise, everything is kept.

use std::io::ErrorKind;
use std::num::NonZeroU16;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{App, Result, Role, User};
use crate::db::{retention, settings};

const SETTING: &str = "retention";

/// Days since a run ended. `None` is for ever.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub run_days: Option<NonZeroU16>,
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub picture_days: Option<NonZeroU16>,
}

impl App {
    pub fn retention(&self) -> Result<Retention> {
        Ok(settings::get(&mut *self.db.conn()?, SETTING)?.unwrap_or_default())
    }

    pub fn set_retention(&self, user: &User, retention: Retention) -> Result<()> {
        user.require(Role::Admin)?;
        let days = |days: Option<NonZeroU16>| days.map_or("for ever".to_owned(), |days| format!("{days} days"));
        let subject = format!("runs {}, pictures {}", days(retention.run_days), days(retention.picture_days));
        self.db.transaction(|conn| {
            settings::set(conn, SETTING, &retention)?;
            self.audit(conn, Some(user), "changed the retention", &subject)
        })?;
        self.bells.retention.ring();
        Ok(())
    }

    /// Pictures go first, so that a stop halfway leaves none without a run.
    pub(in crate::app) fn remove_expired(&self) -> Result<()> {
        let Retention { run_days, picture_days } = self.retention()?;
        for (days, with_run) in [(picture_days, false), (run_days, true)] {
            let Some(days) = days else { continue };
            let expired =
                retention::runs_ended_before(&mut *self.db.conn()?, Utc::now() - TimeDelta::days(days.get().into()))?;
            for run in expired.into_iter().take_while(|_| !self.stopping.is_cancelled()) {
                match std::fs::remove_dir_all(self.data.evidence(run)) {
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                    _ if with_run => retention::delete_run(&mut *self.db.conn()?, run)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
