//! The connection that an admin sets up, and the automatic sync.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::Task;
use crate::app::jobs::Lane;
use crate::app::{App, AppError, Result, Role, User};
use crate::author::testrail::{Options, Selection};
use crate::db::{settings, users};
use crate::testrail::{Client, Connection, Patience};

const KEY: &str = "testrail";
const LAST_SYNC: &str = "testrail last sync";
const SYNCS: &str = "testrail syncs";
pub(super) const AUTOMATIC_SYNC: &str = "Automatic sync";
const MOST_SYNCED: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TestRailSettings {
    /// Empty for no connection.
    pub url: String,
    pub user: String,
    /// Never given out. Empty keeps the stored one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
    /// 0 turns the automatic sync off.
    pub sync_minutes: u32,
}

/// With the key sealed.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    settings: TestRailSettings,
    /// The admin who saved them, in whose name the automatic sync writes.
    saved_by: i32,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct TestRailStatus {
    pub connected: bool,
    pub url: Option<String>,
    /// Why not.
    pub error: Option<String>,
}

impl App {
    fn stored_testrail(&self) -> Result<Stored> {
        Ok(settings::get(&mut *self.db.conn()?, KEY)?.unwrap_or_default())
    }

    pub fn testrail_connection(&self) -> Result<Option<Connection>> {
        match &self.surroundings.testrail {
            Some(fixed) => Ok(Some(fixed.clone())),
            None => self.connection_of(&self.stored_testrail()?.settings),
        }
    }

    fn connection_of(&self, sealed: &TestRailSettings) -> Result<Option<Connection>> {
        if sealed.url.is_empty() {
            return Ok(None);
        }
        Connection::new(&sealed.url, &sealed.user, &self.vault.open(&sealed.key)?).map(Some).map_err(AppError::BadInput)
    }

    pub(super) fn client_of(
        &self,
        connection: Connection,
        patience: Patience,
        cancel: &CancellationToken,
    ) -> Result<Client> {
        Ok(Client::new(connection, self.testrail.runtime.clone(), patience, cancel.clone())?)
    }

    pub(super) fn required_connection(&self) -> Result<Connection> {
        let none =
            || AppError::BadInput("TestRail is not set up. An admin can connect it under Settings, TestRail.".into());
        self.testrail_connection()?.ok_or_else(none)
    }

    /// For what a person waits for.
    pub(super) fn testrail_for(&self, user: &User) -> Result<Client> {
        user.require(Role::Editor)?;
        self.client_of(self.required_connection()?, Patience::Page, &self.stopping)
    }

    /// Asks TestRail, with the settings in use or with those that an admin has typed.
    pub fn testrail_status(&self, user: &User, typed: Option<TestRailSettings>) -> Result<TestRailStatus> {
        user.require(if typed.is_some() { Role::Admin } else { Role::Editor })?;
        let connection = match typed.filter(|_| self.surroundings.testrail.is_none()) {
            Some(typed) => self.connection_of(&self.sealed_testrail(typed)?)?,
            None => self.testrail_connection()?,
        };
        let url = connection.as_ref().map(|connection| connection.base().to_owned());
        let error = match connection {
            Some(it) => self.client_of(it, Patience::Page, &self.stopping)?.projects().err().map(|it| it.to_string()),
            None => Some("TestRail is not set up.".to_owned()),
        };
        Ok(TestRailStatus { connected: error.is_none(), url, error })
    }

    /// Without the key, and whether the server's variables set the connection.
    pub fn testrail_settings(&self, user: &User) -> Result<(TestRailSettings, bool)> {
        user.require(Role::Admin)?;
        let mut settings = TestRailSettings { key: String::new(), ..self.stored_testrail()?.settings };
        if let Some(fixed) = &self.surroundings.testrail {
            (settings.url, settings.user) = (fixed.base().to_owned(), fixed.user().to_owned());
        }
        Ok((settings, self.surroundings.testrail.is_some()))
    }

    pub fn set_testrail(&self, user: &User, typed: TestRailSettings) -> Result<()> {
        user.require(Role::Admin)?;
        let settings = match &self.surroundings.testrail {
            Some(fixed) if !typed.key.is_empty() || !["", fixed.base()].contains(&typed.url.as_str()) => {
                return Err(AppError::Conflict("CASEBOOK_TESTRAIL_URL sets the connection. Change it there.".into()));
            }
            Some(_) => TestRailSettings { sync_minutes: typed.sync_minutes, ..self.stored_testrail()?.settings },
            None => self.sealed_testrail(typed)?,
        };
        let told = match settings.sync_minutes {
            0 => settings.url.clone(),
            minutes => format!("{}, syncing every {minutes} minutes", settings.url),
        };
        self.db.transaction(|conn| {
            settings::set(conn, KEY, &Stored { settings, saved_by: user.id })?;
            self.audit(conn, Some(user), "TestRail settings changed", &told)
        })?;
        self.bells.of(Lane::TestRail).ring();
        Ok(())
    }

    fn sealed_testrail(&self, typed: TestRailSettings) -> Result<TestRailSettings> {
        if typed.url.trim().is_empty() {
            return Ok(TestRailSettings::default());
        }
        let stored = self.stored_testrail()?.settings;
        let place = Connection::new(&typed.url, &typed.user.replace(char::is_control, ""), "any")
            .map_err(AppError::BadInput)?;
        let (url, user) = (place.base().to_owned(), place.user().to_owned());
        let key = match typed.key.trim() {
            // Or the stored one could be read by pointing the settings at another server.
            "" if (&url, &user) != (&stored.url, &stored.user) => {
                return Err(AppError::BadInput("Enter the API key for this address and user.".to_owned()));
            }
            "" => stored.key,
            key => self.vault.seal(key),
        };
        Ok(TestRailSettings { url, user, key, sync_minutes: typed.sync_minutes })
    }

    /// False when there is neither a job nor a sync that is due.
    pub(in crate::app) fn do_next_for_testrail(&self) -> Result<bool> {
        if self.do_next_job(Lane::TestRail)? {
            return Ok(true);
        }
        let Stored { settings: TestRailSettings { sync_minutes, .. }, saved_by } = self.stored_testrail()?;
        let last: Option<DateTime<Utc>> = settings::get(&mut *self.db.conn()?, LAST_SYNC)?;
        let is_early = last.is_some_and(|last| Utc::now() - last < TimeDelta::minutes(sync_minutes.into()));
        if sync_minutes == 0 || is_early || self.testrail_connection()?.is_none() {
            return Ok(false);
        }
        let user = users::by_id(&mut *self.db.conn()?, saved_by)?;
        let turn: usize = settings::get(&mut *self.db.conn()?, SYNCS)?.unwrap_or_default();
        let selection = Selection::Changed { most: Some(MOST_SYNCED), turn };
        let task = Task::Import { selection, options: Options::reimport() };
        match self.queue_for_testrail(&user, AUTOMATIC_SYNC, &task, 0) {
            // A person was quicker.
            Err(AppError::Conflict(_)) => {}
            queued => {
                queued?;
                let conn = &mut *self.db.conn()?;
                settings::set(conn, LAST_SYNC, &Utc::now())?;
                settings::set(conn, SYNCS, &(turn + 1))?;
            }
        }
        Ok(true)
    }
}
