//! Secrets: written by admins, read only by runs.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::{App, AppError, Result, Role, User};
use crate::case::Node;
use crate::db::Conn;
use crate::db::secrets::{self, Secret};
use crate::probe::mcp;
use crate::run::{Secrets, Targets};

/// How the name of a password that was typed into a case starts.
const TYPED: &str = "CASE_PASSWORD_";
const LONGEST_VALUE: usize = 64 << 10;

/// All that is ever told about a secret.
#[derive(Debug, Serialize, ToSchema)]
pub struct StoredSecret {
    /// Empty in a project without environments.
    pub environment: String,
    pub name: String,
    pub set_by: String,
    pub set_at: DateTime<Utc>,
    /// False when the data folder's key is not the one that it was stored with.
    pub is_readable: bool,
}

impl App {
    pub fn secrets(&self, user: &User) -> Result<Vec<StoredSecret>> {
        user.require(Role::Admin)?;
        let described = |Secret { environment, name, sealed, set_by, set_at }| StoredSecret {
            environment,
            name,
            set_by,
            set_at,
            is_readable: self.vault.open(&sealed).is_ok(),
        };
        Ok(secrets::all(&mut *self.db.conn()?)?.into_iter().map(described).collect())
    }

    /// Adds or replaces a secret of an environment, or with `None` of the default one.
    pub fn set_secret(&self, user: &User, environment: Option<&str>, name: &str, value: &str) -> Result<()> {
        user.require(Role::Admin)?;
        let name = name.trim().to_uppercase();
        if name.is_empty() || name.len() > 100 || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(AppError::BadInput(
                "A secret's name is letters, digits and _, such as QA_PASSWORD.".to_owned(),
            ));
        }
        let environment = self.environment_name(environment)?;
        self.db.transaction(|conn| self.store_secret(conn, user, &environment, &name, value))
    }

    pub fn delete_secret(&self, user: &User, environment: &str, name: &str) -> Result<()> {
        user.require(Role::Admin)?;
        self.db.transaction(|conn| match secrets::delete(conn, environment, &name.to_uppercase())? {
            true => self.audit(conn, Some(user), "deleted a secret", &format!("{name} of {environment}")),
            false => Err(AppError::NotFound(format!("There is no secret {name} there."))),
        })
    }

    /// The server's own variables, and over them the stored secrets of this environment alone.
    /// One that cannot be read is missing, and blocks the cases that need it.
    pub(in crate::app) fn secrets_for(&self, environment: Option<&str>) -> Result<Secrets> {
        let mut all = Secrets::from_env();
        for secret in secrets::of_environment(&mut *self.db.conn()?, environment.unwrap_or_default())? {
            match self.vault.open(&secret.sealed) {
                Ok(value) => all.insert(&secret.name, value),
                Err(error) => tracing::warn!("{}: {error}", secret.name),
            }
        }
        Ok(all)
    }

    /// The MCP server of this name in `casebook.yaml`, with the default environment's secrets, and its own `tool`.
    pub(in crate::app) fn mcp_server(&self, name: &str) -> Result<Option<(mcp::Server, Option<String>)>> {
        let config = self.config()?;
        let Some(target) = config.mcp.get(name) else { return Ok(None) };
        let environment = config.environment(None).ok().flatten().cloned().unwrap_or_default();
        let server = Targets::of(&environment).mcp_server(target, &self.secrets_for(Some(&environment.name))?);
        Ok(Some((server.map_err(|fault| AppError::Conflict(fault.to_string()))?, target.tool.clone())))
    }

    /// Moves a password that was just typed into a case's credentials to a secret, and leaves its name in the case.
    /// Each password gets a name of its own, so that older versions and copies of the case keep theirs.
    pub(in crate::app) fn keep_password_out(
        &self,
        user: &User,
        old: &Node,
        new: &mut Node,
        environment: Option<&str>,
    ) -> Result<()> {
        let password_of = |case: &Node| Some(case.get("credentials")?.text_at("password")?.to_owned());
        let is_reference = |text: &String| text.split_once("${").is_some_and(|(_, rest)| rest.contains('}'));
        let former = password_of(old);
        let Some(typed) = password_of(new).filter(|typed| Some(typed) != former.as_ref() && !is_reference(typed))
        else {
            return Ok(());
        };
        let former = former.as_deref().and_then(|text| text.strip_prefix("${secrets.")?.strip_suffix('}'));
        let environment = self.environment_name(environment)?;
        let name = format!("{TYPED}{}", self.vault.name_for(&format!("{:?}", (former, &environment, &typed))));
        self.db.transaction(|conn| {
            // The case goes on working in the environments that it was not typed for.
            for other in
                former.map(|former| secrets::named(conn, &former.to_uppercase())).transpose()?.unwrap_or_default()
            {
                secrets::put(conn, &Secret { name: name.clone(), ..other })?;
            }
            self.store_secret(conn, user, &environment, &name, &typed)
        })?;
        new.get_mut("credentials")
            .into_iter()
            .for_each(|credentials| credentials.set("password", Node::text(format!("${{secrets.{name}}}"))));
        Ok(())
    }

    /// Their names are not the editor's to choose.
    pub(in crate::app) fn keep_recorded_passwords(
        &self,
        user: &User,
        environment: Option<&str>,
        passwords: &[(String, String)],
    ) -> Result<()> {
        let environment = environment.unwrap_or_default();
        self.db.transaction(|conn| {
            passwords.iter().try_for_each(|(name, value)| self.store_secret(conn, user, environment, name, value))
        })
    }

    pub(super) fn store_secret(
        &self,
        conn: &mut Conn,
        user: &User,
        environment: &str,
        name: &str,
        value: &str,
    ) -> Result<()> {
        if value.is_empty() || value.len() > LONGEST_VALUE {
            return Err(AppError::BadInput(format!(
                "A secret holds from one character to {} KiB.",
                LONGEST_VALUE >> 10
            )));
        }
        let (sealed, set_by) = (self.vault.seal(value), user.name.clone());
        secrets::put(
            conn,
            &Secret { environment: environment.to_owned(), name: name.to_owned(), sealed, set_by, set_at: Utc::now() },
        )?;
        self.audit(conn, Some(user), "set a secret", &format!("{name} of {environment}"))
    }

    pub(in crate::app) fn environment_name(&self, asked: Option<&str>) -> Result<String> {
        let config = self.config()?;
        match config
            .environment(asked.filter(|name| !name.is_empty()))
            .map_err(|error| AppError::BadInput(error.to_string()))?
        {
            None if !config.environments.is_empty() => Err(AppError::BadInput(
                "A secret belongs to one environment, and there is no default. Name one.".to_owned(),
            )),
            environment => Ok(environment.map(|it| it.name.clone()).unwrap_or_default()),
        }
    }
}
