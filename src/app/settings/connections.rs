//! The ACS, databases, logs and MCP servers of `casebook.yaml`, as forms.

use super::within;
use crate::app::{App, AppError, Result, User};
use crate::case::{Header, Node, credentials};
use crate::formats::yaml;
use crate::project::Revision;

/// How the names of their secrets start, which keeps them apart from those that cases use.
const SECRETS: &str = "CONNECTION";

/// One of the keys under which `casebook.yaml` says how to reach something.
pub struct ConnectionKind {
    pub key: &'static str,
    pub title: &'static str,
    /// What the name may be. `None` for a kind that an environment has only one of.
    pub names: Option<&'static str>,
    /// It stands at the top of the file, and uses the default environment's secrets.
    pub is_shared: bool,
    /// A named one that has only the first may be written as its text.
    pub inputs: &'static [ConnectionInput],
}

pub struct ConnectionInput {
    pub key: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
    pub holds: Holds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Text,
    Secret,
    Flag,
    /// Typed with commas.
    List,
}

/// One as a form has it.
pub struct Connection {
    pub kind: &'static ConnectionKind,
    pub name: String,
    /// One for each of the kind's inputs.
    pub values: Vec<String>,
    /// The file does not have it yet.
    pub is_new: bool,
}

const fn input(holds: Holds, key: &'static str, label: &'static str, hint: &'static str) -> ConnectionInput {
    ConnectionInput { key, label, hint, holds }
}

const fn text(key: &'static str, label: &'static str, hint: &'static str) -> ConnectionInput {
    input(Holds::Text, key, label, hint)
}

const fn secret(key: &'static str, label: &'static str) -> ConnectionInput {
    input(Holds::Secret, key, label, "Stored as a secret")
}

const ACS: &[ConnectionInput] = &[
    text("cwmp_url", "Where devices report", "http://acs.example.com:7547/"),
    text("nbi_url", "Its API", "http://acs.example.com:7557/"),
    secret("nbi_key", "API key"),
    input(Holds::List, "serials", "Pool of serials", "test-runner-001 to 016 by default; with commas"),
    text("username", "Devices' username", ""),
    secret("password", "Devices' password"),
    text("connection_request_username", "Connection request username", ""),
    secret("connection_request_password", "Connection request password"),
    text("listen", "Where devices listen", "0.0.0.0:7548; a free port by default"),
    text("public_url", "How the ACS reaches that", "Only behind NAT"),
    text("cwmp_version", "CWMP version", "1.4"),
    text("timeout", "Timeout", "30s"),
];
const DATABASE: &[ConnectionInput] = &[
    text("url", "Address", "postgres://qa@db.example.com/shop, or mysql://…"),
    secret("password", "Password"),
    input(Holds::Flag, "writable", "Steps may change data", ""),
];
const LOG: &[ConnectionInput] = &[
    text("file", "File", "/var/log/shop/app.log"),
    text("ssh", "SSH destination", "qa@app.example.com; empty for this machine"),
    text("key_file", "SSH key file", ""),
    text("known_hosts_file", "Known hosts file", ""),
];
const MCP_SERVER: &[ConnectionInput] = &[
    text("url", "Address", "https://mcp.example.com/mcp"),
    secret("key", "Key"),
    text("tool", "Tool", "In place of the usual one"),
];

const fn named(
    key: &'static str,
    title: &'static str,
    names: &'static str,
    inputs: &'static [ConnectionInput],
) -> ConnectionKind {
    ConnectionKind { key, title, names: Some(names), is_shared: false, inputs }
}

static KINDS: [ConnectionKind; 5] = [
    ConnectionKind { names: None, ..named("acs", "ACS", "", ACS) },
    named("databases", "database", "shop", DATABASE),
    named("logs", "log", "app", LOG),
    named("emulators", "emulator", "usp, lwm2m, mqtt, coap or tr069", MCP_SERVER.split_at(2).0),
    ConnectionKind { is_shared: true, ..named("mcp", "MCP server", "knowledge or trees", MCP_SERVER) },
];

impl ConnectionKind {
    pub fn at_key(key: &str) -> Result<&'static Self> {
        let kind = KINDS.iter().find(|kind| kind.key == key);
        kind.ok_or_else(|| AppError::BadInput(format!("There is no kind of connection `{key}`.")))
    }

    fn as_map(&self, entry: &Node) -> Node {
        let mut map = if entry.is_map() { entry.clone() } else { Node::empty_map() };
        if !entry.is_map() && !entry.is_absent() {
            map.set(self.inputs[0].key, entry.clone());
        }
        map
    }

    fn form(&'static self, name: &str, entry: Option<&Node>) -> Connection {
        let map = entry.map(|entry| self.as_map(entry)).unwrap_or_default();
        let values = self.inputs.iter().map(|input| input.shown(&map)).collect();
        Connection { kind: self, name: name.to_owned(), values, is_new: entry.is_none() }
    }

    /// The map that has this kind's key.
    fn holder<'a>(&self, document: &'a mut Node, environment: &str) -> Result<&'a mut Node> {
        if self.is_shared {
            return Ok(document);
        }
        let found = document.get_mut("environments").and_then(|all| all.get_mut(environment));
        found.ok_or_else(|| AppError::NotFound(format!("There is no environment {environment}.")))
    }
}

impl ConnectionInput {
    fn shown(&self, entry: &Node) -> String {
        let text = entry.get(self.key).filter(|node| !node.is_absent()).map(Node::inline).unwrap_or_default();
        if self.holds == Holds::Flag && text != "true" { String::new() } else { text.replace(['\r', '\n'], " ") }
    }
}

impl Connection {
    /// Those of an environment and the shared ones, each kind with a blank one to add another.
    pub fn all_of(settings: &str, environment: &str) -> Vec<Self> {
        let (mut document, mut all) = (yaml::read_case(settings.as_bytes()).unwrap_or_default(), Vec::new());
        for kind in &KINDS {
            let Ok(holder) = kind.holder(&mut document, environment) else { continue };
            let written = holder.get(kind.key);
            if kind.names.is_some() {
                let entries = written.into_iter().flat_map(Node::entries);
                all.extend(entries.map(|(name, entry)| kind.form(name, Some(entry))));
            }
            all.push(kind.form("", written.filter(|_| kind.names.is_none())));
        }
        all
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&'static ConnectionInput, &str)> {
        self.kind.inputs.iter().zip(self.values.iter().map(String::as_str))
    }

    /// What `old` becomes. `keep` takes a key and the password that was typed for it, and gives a reference to that.
    fn laid_over(&self, old: &Node, mut keep: impl FnMut(&str, &str) -> Result<String>) -> Result<Node> {
        let (was, mut entry) = (self.kind.as_map(old), self.kind.as_map(old));
        for (input, typed) in self.inputs().filter(|(input, typed)| *typed != input.shown(&was)) {
            let is_reference = |text: &str| text.starts_with("${") && text.ends_with('}');
            let node = match input.holds {
                _ if typed.trim().is_empty() => {
                    entry.remove(input.key);
                    continue;
                }
                Holds::Secret if !is_reference(typed.trim()) => Node::text(keep(input.key, typed)?),
                _ if !credentials::in_address(typed).into_iter().all(is_reference) => {
                    let fix = "Store it under Secrets, and write ${secrets.NAME} in its place.";
                    return Err(AppError::BadInput(format!("“{}” holds a password. {fix}", input.label)));
                }
                Holds::Flag => Node::unquoted("true"),
                Holds::List => Node::list(Header::split_tags(typed).into_iter().map(Node::text)),
                Holds::Text | Holds::Secret => Node::text(typed.trim()),
            };
            entry.set(input.key, node);
        }
        Ok(match entry.entries() {
            [(key, only)] if !old.is_map() && self.kind.names.is_some() && key == self.kind.inputs[0].key => {
                only.clone()
            }
            _ => entry,
        })
    }
}

impl App {
    /// Changes the one called `old_name`, or adds one. Only what differs from the file is written.
    pub fn save_connection(
        &self,
        user: &User,
        seen: Revision,
        environment: &str,
        old_name: &str,
        new: &Connection,
    ) -> Result<()> {
        let (kind, name) = (new.kind, new.name.trim());
        if kind.names.is_some() && (name.is_empty() || name.contains(char::is_control)) {
            return Err(AppError::BadInput(format!("Give the {} a name.", kind.title)));
        }
        let subject = subject_of(kind, environment, name);
        self.edit_settings(user, Some(seen), "changed a connection", &subject, |conn, document| {
            let written = yaml::write(document);
            let holder = kind.holder(document, environment)?;
            let mut all = holder.get(kind.key).cloned().unwrap_or_default();
            if kind.names.is_some() && name != old_name && all.get(name).is_some() {
                return Err(AppError::Conflict(format!("The name {name} is taken.")));
            }
            let old = if kind.names.is_some() { all.get(old_name).cloned().unwrap_or_default() } else { all.clone() };
            let entry = new.laid_over(&old, |key, typed| {
                let secret = free_secret(&written, &[SECRETS, kind.key, name, key], old.text_at(key));
                let owner = if kind.is_shared { self.environment_name(None)? } else { environment.to_owned() };
                self.store_secret(conn, user, &owner, &secret, typed).map(|()| reference_to(&secret))
            })?;
            if kind.names.is_some() {
                all.rename(old_name, name);
                all.set(name, entry);
            } else {
                all = entry;
            }
            within(holder, kind.key, |old| *old = all);
            Ok(())
        })
    }

    /// Its secrets stay, under Secrets, until an admin deletes them.
    pub fn delete_connection(
        &self,
        user: &User,
        seen: Revision,
        environment: &str,
        kind: &ConnectionKind,
        name: &str,
    ) -> Result<()> {
        let subject = subject_of(kind, environment, name);
        self.edit_settings(user, Some(seen), "deleted a connection", &subject, |_, document| {
            let holder = kind.holder(document, environment)?;
            match kind.names {
                Some(_) => within(holder, kind.key, |all| drop(all.remove(name))),
                None => drop(holder.remove(kind.key)),
            }
            Ok(())
        })
    }
}

fn subject_of(kind: &ConnectionKind, environment: &str, name: &str) -> String {
    let what = format!("{} {name}", kind.title);
    if kind.is_shared { what } else { format!("{} of {environment}", what.trim_end()) }
}

fn reference_to(secret: &str) -> String {
    format!("${{secrets.{secret}}}")
}

/// A name made of `words` that the file uses nowhere, or only as the value that is being replaced.
fn free_secret(file: &str, words: &[&str], replaced: Option<&str>) -> String {
    let parts = words.iter().flat_map(|word| word.split(|c: char| !c.is_ascii_alphanumeric()));
    let stem = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_").to_uppercase();
    let is_free = |name: &String| {
        let reference = reference_to(name);
        file.matches(&reference).count() == usize::from(replaced == Some(reference.as_str()))
    };
    std::iter::once(stem.clone())
        .chain((2..).map(|number| format!("{stem}_{number}")))
        .find(is_free)
        .unwrap_or_default()
}
