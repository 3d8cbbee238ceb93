//! Where a case's variables come from. Each source replaces the ones before it.

use std::borrow::Cow;

use super::script::Script;
use super::targets::Targets;
use super::variables::Variables;
use super::{Outcome, PlanOptions, debug_log, lab};
use crate::case::{Case, Node, Value};
use crate::project::{Config, Credentials, Environment, Project, ProjectPath};

/// What a browser on the machine that runs Casebook stands for.
const USUAL_PLATFORMS: [&str; 5] = ["desktop", "web", "browser", "chromium", "chrome"];

pub struct Sources<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub environment: &'a Environment,
    pub options: &'a PlanOptions,
}

/// The verdict of a case that cannot start, and the reason.
type Obstacle = (Outcome, String);

fn blocked(reason: String) -> Obstacle {
    (Outcome::Blocked, reason)
}

impl Sources<'_> {
    /// Declares all that it can, also for a case that cannot start, whose texts are still checked and redacted.
    pub fn supply(&self, script: &mut Script, file: &ProjectPath, case: &Case, document: &Node, row: &Node) {
        let tenant = self.environment_of(document);
        let environment = tenant.as_deref().unwrap_or(self.environment);
        if let Ok(Cow::Owned(tenants)) = &tenant {
            script.targets = Targets::of(tenants).into();
        }
        let variables = &mut script.variables;
        declare_credentials(variables, &environment.credentials);
        for (name, value) in &environment.settings {
            variables.declare(&format!("settings.{name}"), Some(value));
        }
        for (name, value) in &environment.variables {
            variables.declare(name, Some(value.as_str()).filter(|value| !value.is_empty()));
        }
        declare_credentials(
            variables,
            &Credentials { username: case.username.clone(), password: case.password.clone() },
        );
        lab::declare_serial(script.device.as_ref(), document, variables);
        if let Some(declared) = document.get("variables") {
            declared.items().iter().filter_map(Node::as_text).for_each(|name| variables.declare(name, None));
            for (name, value) in declared.entries() {
                match value.as_text() {
                    Some(_) => variables.declare(name, declared.text_at(name)),
                    None => variables.remember(name, value.clone()),
                }
            }
        }
        let logged = debug_log::supply(variables, self.project, environment, file, document).map_err(blocked);
        for (name, value) in row.entries() {
            match value.value {
                Value::Literal(_) => variables.remember(name, value.clone()),
                _ => variables.declare(name, value.as_text()),
            }
        }
        let placed = self.place(script, environment, case);
        self.options.variables.iter().for_each(|(name, value)| script.variables.declare(name, Some(value)));

        let complete = has_keys(&script.variables, environment, document);
        let obstacles = [applies(environment, document).err(), tenant.as_ref().err().cloned(), placed.err()];
        let obstacle = obstacles.into_iter().flatten().next().or(complete.err()).or(logged.err());
        script.obstacle = obstacle.or(script.obstacle.take());
    }

    /// The environment with the overrides of the case's `tenant_suffix`.
    fn environment_of(&self, document: &Node) -> Result<Cow<'_, Environment>, Obstacle> {
        let environment = self.environment;
        let Some(tenant) = document.text_at("tenant_suffix") else { return Ok(Cow::Borrowed(environment)) };
        let tenant = tenant.trim().trim_start_matches('_');
        let sibling = format!("{}_{tenant}", environment.name);
        let own = environment.tenants.iter().find(|it| it.name == tenant);
        match own.or_else(|| self.config.environments.iter().find(|it| it.name == sibling)) {
            Some(overrides) => Ok(Cow::Owned(environment.overridden_by(overrides))),
            None => Err(blocked(format!("The environment has no tenant `{tenant}`. Add it under its `tenants`."))),
        }
    }

    fn place(&self, script: &mut Script, environment: &Environment, case: &Case) -> Result<(), Obstacle> {
        let portal = case.header.portal.as_ref().and_then(|portal| environment.portals.get(portal));
        let url =
            self.options.base_url.as_ref().or(case.base_url.as_ref()).or(portal).or(environment.base_url.as_ref());
        if url.is_some() || environment.site.is_some() {
            script.variables.declare("base_url", url.map(String::as_str));
            if !script.variables.has_value("ui_base_url") {
                script.variables.declare("ui_base_url", Some("${base_url}"));
            }
        }
        let site = environment.site.as_ref().filter(|_| url.is_none()).map(|site| self.project.resolve(site));
        let unserved = |error| blocked(format!("The environment's `site` cannot be served: {error}."));
        script.site = site.transpose().map_err(unserved)?;
        Ok(())
    }
}

/// Both are always declared, so a procedure that needs them is blocked, not invalid, where there are none.
fn declare_credentials(variables: &mut Variables, Credentials { username, password }: &Credentials) {
    for (name, value) in [("username", username), ("password", password)] {
        variables.declare(&format!("credentials.{name}"), value.as_deref());
        if value.is_some() {
            variables.declare(name, value.as_deref());
        }
    }
}

fn applies(environment: &Environment, document: &Node) -> Result<(), Obstacle> {
    let offered: Vec<&str> = match environment.platforms.as_slice() {
        [] => USUAL_PLATFORMS.into(),
        named => named.iter().map(String::as_str).collect(),
    };
    let mut lacking = document.names_at("platforms");
    lacking.retain(|platform| !offered.iter().any(|offered| offered.eq_ignore_ascii_case(platform)));
    match lacking.is_empty() {
        true => Ok(()),
        false => Err((Outcome::Skipped, format!("The environment's `platforms` lack {}.", lacking.join(" and ")))),
    }
}

/// `environment_keys` lists what a case needs of its environment.
fn has_keys(variables: &Variables, environment: &Environment, document: &Node) -> Result<(), Obstacle> {
    let has = |key: &String| match key.replace("ui_authentication", "credentials").as_str() {
        "credentials" => variables.has_value("credentials.username") && variables.has_value("credentials.password"),
        "base_url" if environment.site.is_some() => true,
        key => variables.has_value(key) || variables.has_value(key.trim_start_matches("test_data.")),
    };
    match document.names_at("environment_keys").iter().find(|key| !has(key)) {
        Some(key) => Err(blocked(format!("The case needs `{key}`, which the environment does not have."))),
        None => Ok(()),
    }
}
