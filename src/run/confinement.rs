//! Which hosts the cases of a run on the server may use.

use std::path::PathBuf;
use std::sync::Arc;

use url::{Origin, Url};

use super::steps::{ftp_address, web_address};
use super::variables::Variables;
use super::{Redactor, Secrets};
use crate::browser::{Fence, SecretTest};
use crate::project::{Environment, Project};

/// Keeps each case to its environment's hosts.
#[derive(Debug, Clone, Default)]
pub struct Confinement {
    /// Casebook's own addresses: its listening socket and its public URL. No request may go there.
    pub own: Vec<Url>,
}

/// What an environment lets its cases use. Nothing in it comes from a case or from a run's options.
#[derive(Debug, Clone, Default)]
pub struct Allowance {
    /// As written, so they may refer to the environment's variables and to secrets.
    hosts: Vec<String>,
    password: Option<String>,
    variables: Variables,
    pub(super) site: Option<PathBuf>,
    pub(super) long_polls: Arc<[String]>,
}

impl Allowance {
    pub(super) fn of(environment: &Environment, project: &Project) -> Self {
        let hosts_of = |Environment { base_url, portals, hosts, .. }: &Environment| {
            base_url.iter().chain(portals.values()).chain(hosts).cloned().collect::<Vec<_>>()
        };
        let mut variables = Variables::default();
        environment.variables.iter().for_each(|(name, value)| variables.declare(name, Some(value)));
        Self {
            hosts: std::iter::once(environment).chain(&environment.tenants).flat_map(hosts_of).collect(),
            password: environment.credentials.password.clone(),
            variables,
            site: environment.site.as_ref().and_then(|site| project.resolve(site).ok()),
            long_polls: environment.long_polls.as_slice().into(),
        }
    }

    pub(super) fn join(&mut self, other: Self) {
        self.hosts.extend(other.hosts);
        self.variables.shadow(&other.variables);
        self.long_polls = [self.long_polls.clone(), other.long_polls].concat().into();
    }

    pub(super) fn origins(&self, secrets: &Secrets) -> impl Iterator<Item = Origin> {
        self.hosts.iter().filter_map(|host| origin(&self.expand(host, secrets)?))
    }

    fn expand(&self, text: &str, secrets: &Secrets) -> Option<String> {
        self.variables.expand(text, &|name| secrets.get(name)).ok()
    }
}

impl Confinement {
    pub(super) async fn fence(&self, allowance: &Allowance, site_url: Option<String>, secrets: &Secrets) -> Fence {
        let hosts = allowance.origins(secrets).chain(site_url.and_then(|url| origin(&url))).collect();
        let password = allowance.password.as_ref().and_then(|password| allowance.expand(password, secrets));
        let redactor = Redactor::new(secrets.values().chain(password.as_deref()));
        let is_secret =
            (!redactor.is_empty()).then(|| Box::new(move |text: &str| redactor.finds_secret(text)) as SecretTest);
        Fence::new(hosts, &self.own, is_secret).await
    }
}

/// A host without a scheme is reached by https.
fn origin(host: &str) -> Option<Origin> {
    let scheme = if host.contains("://") { "" } else { "https://" };
    let written = format!("{scheme}{}", host.trim());
    web_address(&written, None).ok().or_else(|| ftp_address(&written)).map(|url| url.origin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_a_scheme_a_name_and_a_port() {
        assert_eq!(origin("SSO.test"), origin("https://sso.test:443/login"));
        for other in ["http://sso.test", "sso.test:8443", "a.sso.test"] {
            assert!(origin(other).is_some() && origin(other) != origin("sso.test"), "{other}");
        }
    }
}
