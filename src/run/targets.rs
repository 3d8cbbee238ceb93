//! What a case's server-side steps may reach. Nothing in it comes from a case or from a run's options.

use std::collections::BTreeMap;

use super::Secrets;
use super::variables::{Fault, Variables};
use crate::case::credentials;
use crate::probe::mcp;
use crate::project::{Acs, Database, Environment, Log, McpTarget};

#[derive(Debug, Default)]
pub struct Targets {
    pub environment: String,
    pub databases: BTreeMap<String, Database>,
    pub logs: BTreeMap<String, Log>,
    pub acs: Acs,
    pub emulators: BTreeMap<String, McpTarget>,
    variables: Variables,
}

impl Targets {
    pub fn of(environment: &Environment) -> Self {
        let Environment { name, databases, logs, .. } = environment;
        let mut variables = Variables::default();
        environment.variables.iter().for_each(|(name, value)| variables.declare(name, Some(value)));
        let (acs, emulators) = (environment.acs.clone(), environment.emulators.clone());
        Self { environment: name.clone(), databases: databases.clone(), logs: logs.clone(), acs, emulators, variables }
    }

    pub fn database(
        &self,
        Database { url, password, writable }: &Database,
        secrets: &Secrets,
    ) -> Result<Database, Fault> {
        Ok(Database {
            url: self.expand(url, secrets)?,
            password: self.optional(password, secrets)?,
            writable: *writable,
        })
    }

    pub fn log(&self, log: &Log, secrets: &Secrets) -> Result<Log, Fault> {
        Ok(Log {
            file: self.expand(&log.file, secrets)?,
            ssh: self.optional(&log.ssh, secrets)?,
            key_file: self.optional(&log.key_file, secrets)?,
            known_hosts_file: self.optional(&log.known_hosts_file, secrets)?,
        })
    }

    pub fn mcp_server(&self, target: &McpTarget, secrets: &Secrets) -> Result<mcp::Server, Fault> {
        let url = self.expand(&target.url, secrets)?.parse().map_err(|_| Fault::Invalid {
            fault: format!("`{}` is not a web address", target.url),
            fix: "correct the MCP server's `url` in casebook.yaml".into(),
        })?;
        Ok(mcp::Server { url, key: self.optional(&target.key, secrets)? })
    }

    /// The environment's variables whose names start so.
    pub fn variables_from(&self, prefix: &str, secrets: &Secrets) -> Result<BTreeMap<String, String>, Fault> {
        let names = self.variables.names().filter(|name| name.starts_with(prefix));
        names.map(|name| Ok((name.to_owned(), self.expand(&format!("${{{name}}}"), secrets)?))).collect()
    }

    /// Those of the databases and the ACS, which a log or a script may repeat.
    pub fn passwords(&self, secrets: &Secrets) -> Vec<String> {
        let own = |database: Database| {
            let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
            let in_url = [credentials::in_address(&database.url), credentials::named_in(&database.url)].concat();
            in_url.into_iter().map(decoded).chain(database.password.clone()).collect::<Vec<_>>()
        };
        let of_acs = [&self.acs.login[1], &self.acs.connection_request_login[1], &self.acs.nbi_key];
        let of_acs = of_acs.into_iter().filter_map(|text| self.optional(text, secrets).ok()?);
        self.databases
            .values()
            .filter_map(|database| self.database(database, secrets).ok())
            .flat_map(own)
            .chain(of_acs)
            .collect()
    }

    fn expand(&self, text: &str, secrets: &Secrets) -> Result<String, Fault> {
        self.variables.expand(text, &|name| secrets.get(name))
    }

    pub fn optional(&self, text: &Option<String>, secrets: &Secrets) -> Result<Option<String>, Fault> {
        text.as_deref().map(|text| self.expand(text, secrets)).transpose()
    }
}
