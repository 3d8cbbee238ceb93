//! Adding, changing and removing environments.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{set_lines, set_text, within};
use crate::app::{App, AppError, Result, User};
use crate::case::Node;
use crate::db::secrets;
use crate::project::{BuildSource, Config, Environment, Revision};

/// The secret that holds an environment's own password.
const PASSWORD: &str = "ENVIRONMENT_PASSWORD";

/// An environment as admins edit it. An empty text is a setting that is not there.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EnvironmentSettings {
    /// When it is sent, another name than the route's renames the environment.
    pub name: String,
    pub is_default: bool,
    pub base_url: String,
    /// A static folder of the project to serve, instead of a base URL.
    pub site: String,
    pub portals: BTreeMap<String, String>,
    /// Further hosts that cases may use.
    pub hosts: Vec<String>,
    pub username: String,
    /// Stored as a secret, and never sent back. Empty leaves the password as it is.
    #[serde(skip_serializing)]
    pub password: String,
    pub has_password: bool,
    pub variables: BTreeMap<String, String>,
    pub build_url: String,
    pub build_path: String,
    pub build_pattern: String,
}

impl EnvironmentSettings {
    pub fn all_of(config: &Config) -> Vec<Self> {
        let default = config.environment(None).ok().flatten();
        config.environments.iter().map(|environment| Self::of(environment, Some(environment) == default)).collect()
    }

    fn of(environment: &Environment, is_default: bool) -> Self {
        let Environment { name, base_url, portals, hosts, credentials, variables, site, build, .. } =
            environment.clone();
        let (build_path, build_pattern) = match build.as_ref().map(|build| build.source.clone()) {
            Some(BuildSource::Path(path)) => (path, String::new()),
            Some(BuildSource::Pattern(pattern)) => (String::new(), pattern),
            Some(BuildSource::Body) | None => Default::default(),
        };
        Self {
            name,
            is_default,
            base_url: base_url.unwrap_or_default(),
            site: site.unwrap_or_default().to_string(),
            portals,
            hosts,
            username: credentials.username.unwrap_or_default(),
            password: String::new(),
            has_password: credentials.password.is_some(),
            variables,
            build_url: build.map(|build| build.url).unwrap_or_default(),
            build_path,
            build_pattern,
        }
    }

    fn apply(&self, environment: &mut Node) {
        set_text(environment, "base_url", &self.base_url);
        set_text(environment, "site", &self.site);
        within(environment, "portals", |portals| set_entries(portals, &self.portals));
        set_lines(environment, "hosts", &self.hosts);
        within(environment, "credentials", |credentials| {
            set_text(credentials, "username", &self.username);
            if !self.password.is_empty() {
                set_text(credentials, "password", &format!("${{secrets.{PASSWORD}}}"));
            }
        });
        within(environment, "variables", |variables| set_entries(variables, &self.variables));
        within(environment, "build", |build| {
            for (key, typed) in [("url", &self.build_url), ("path", &self.build_path), ("pattern", &self.build_pattern)]
            {
                set_text(build, key, typed);
            }
        });
    }
}

/// A name may be declared without a value.
fn set_entries(map: &mut Node, entries: &BTreeMap<String, String>) {
    let dropped: Vec<String> =
        map.entries().iter().map(|(key, _)| key.clone()).filter(|key| !entries.contains_key(key)).collect();
    dropped.iter().for_each(|key| drop(map.remove(key)));
    for (key, value) in entries {
        if map.get(key).is_none() || map.text_at(key).unwrap_or_default() != value {
            map.set(key, Node::text(value));
        }
    }
}

impl App {
    /// Changes the environment `old_name`, or with `None` adds one.
    pub fn save_environment(
        &self,
        user: &User,
        seen: Option<Revision>,
        old_name: Option<&str>,
        new: &EnvironmentSettings,
    ) -> Result<()> {
        let name = new.name.trim();
        if name.is_empty() || name.contains(char::is_control) {
            return Err(AppError::BadInput("Give the environment a name.".to_owned()));
        }
        self.edit_settings(user, seen, "changed an environment", name, |conn, document| {
            let mut all = document.get("environments").cloned().unwrap_or_default();
            if old_name != Some(name) && all.get(name).is_some() {
                return Err(AppError::Conflict(format!("There is an environment named {name} already.")));
            }
            let old_name = old_name.unwrap_or(name);
            // The only environment is the default without saying so, and stays it when a second comes.
            let only = all.entries().first().filter(|_| all.entries().len() == 1).map(|(only, _)| only.as_str());
            let default = document.text_at("default_environment").or(only).unwrap_or_default().to_owned();

            all.rename(old_name, name);
            let mut environment = all.get(name).cloned().unwrap_or_else(Node::empty_map);
            new.apply(&mut environment);
            all.set(name, environment);
            let default = if new.is_default {
                name
            } else if default == old_name {
                ""
            } else {
                &default
            };
            if all.entries().len() > 1 || document.get("default_environment").is_some() {
                set_text(document, "default_environment", default);
            }
            document.set("environments", all);

            for secret in secrets::of_environment(conn, old_name)?.into_iter().filter(|_| old_name != name) {
                secrets::delete(conn, old_name, &secret.name)?;
                secrets::put(conn, &secrets::Secret { environment: name.to_owned(), ..secret })?;
            }
            if !new.password.is_empty() {
                self.store_secret(conn, user, name, PASSWORD, &new.password)?;
            }
            Ok(())
        })
    }

    /// Its secrets stay, under Secrets, until an admin deletes them.
    pub fn delete_environment(&self, user: &User, seen: Option<Revision>, name: &str) -> Result<()> {
        self.edit_settings(user, seen, "deleted an environment", name, |_, document| {
            let mut removed = None;
            within(document, "environments", |all| removed = all.remove(name));
            if document.text_at("default_environment") == Some(name) {
                document.remove("default_environment");
            }
            removed.map(drop).ok_or_else(|| AppError::NotFound(format!("There is no environment {name}.")))
        })
    }
}
