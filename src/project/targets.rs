//! `databases`, `logs` and MCP servers. Their texts may refer to secrets and to the environment's variables.

use std::collections::BTreeMap;

use super::config::Reader;
use crate::case::Node;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Database {
    pub url: String,
    /// Replaces the URL's, and needs no escaping.
    pub password: Option<String>,
    pub writable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Postgres,
    Mysql,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Log {
    pub file: String,
    /// `user@host`, `ssh://user@host:port` or a name from ssh's own settings. Without it the file is on this machine.
    pub ssh: Option<String>,
    pub key_file: Option<String>,
    pub known_hosts_file: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct McpTarget {
    pub url: String,
    pub key: Option<String>,
    /// In place of the tool that is usually called.
    pub tool: Option<String>,
}

impl Dialect {
    pub fn of(url: &str) -> Option<Self> {
        match url.split_once("://")?.0 {
            "postgres" | "postgresql" => Some(Self::Postgres),
            "mysql" | "mariadb" => Some(Self::Mysql),
            _ => None,
        }
    }
}

impl Reader {
    pub(super) fn databases(&mut self, environment: &Node) -> BTreeMap<String, Database> {
        self.targets(environment, "databases", &["url", "password", "writable"], |reader, url, node| {
            if Dialect::of(&url).is_none() && !url.starts_with("${") {
                let fix = "start it with `postgres://` or `mysql://`; reach other databases with a `script` step";
                reader.fault(node, "url", "`url` is not a Postgres or MySQL address".into(), fix);
            }
            let writable = reader.text(node, "writable");
            if !matches!(writable.as_deref(), None | Some("true" | "false")) {
                reader.fault(node, "writable", "`writable` is not a flag".into(), "write `true` or `false`");
            }
            Database { url, password: reader.text(node, "password"), writable: writable.as_deref() == Some("true") }
        })
    }

    pub(super) fn logs(&mut self, environment: &Node) -> BTreeMap<String, Log> {
        let keys = ["file", "ssh", "key_file", "known_hosts_file"];
        self.targets(environment, "logs", &keys, |reader, file, node| {
            let [ssh, key_file, known_hosts_file] = [1, 2, 3].map(|at| reader.text(node, keys[at]));
            if ssh.is_none() && (key_file.is_some() || known_hosts_file.is_some()) {
                reader.fault(node, "ssh", "this log has ssh's files, but no `ssh`".into(), "add `ssh: user@host`");
            }
            Log { file, ssh, key_file, known_hosts_file }
        })
    }

    pub(super) fn mcp_servers(&mut self, parent: &Node, list: &str) -> BTreeMap<String, McpTarget> {
        self.targets(parent, list, &["url", "key", "tool"], |reader, url, node| {
            if !["http://", "https://", "${"].iter().any(|start| url.starts_with(start)) {
                reader.fault(node, "url", "`url` is not a web address".into(), "start it with `https://` or `http://`");
            }
            McpTarget { url, key: reader.text(node, "key"), tool: reader.text(node, "tool") }
        })
    }

    /// Each target needs the first of `keys`, and may be written as only its text.
    fn targets<T>(
        &mut self,
        environment: &Node,
        list: &str,
        keys: &[&str],
        read: impl Fn(&mut Self, String, &Node) -> T,
    ) -> BTreeMap<String, T> {
        let mut targets = BTreeMap::new();
        for (name, node) in self.entries(environment, list) {
            let main = node.as_text().map(str::to_owned).or_else(|| {
                self.expect_map(node, name, keys);
                self.text(node, keys[0])
            });
            match main.filter(|main| !main.trim().is_empty()) {
                Some(main) => drop(targets.insert(name.clone(), read(self, main.trim().to_owned(), node))),
                None => self.fault(node, keys[0], format!("`{name}` needs `{}`", keys[0]), "add it"),
            }
        }
        targets
    }
}
