//! `casebook.yaml`.

use std::collections::BTreeMap;

use super::{Acs, Database, Log, McpTarget, ProjectPath};
use crate::case::{Node, Problem, Step, nearest};
use crate::formats::yaml;
use crate::phrase::Page;

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub default_environment: Option<String>,
    /// In the file's order.
    pub environments: Vec<Environment>,
    pub before: Vec<Step>,
    pub after: Vec<Step>,
    /// Names to offer for a case's `project`.
    pub projects: Vec<String>,
    pub jira_url: Option<String>,
    /// `knowledge` and `trees`.
    pub mcp: BTreeMap<String, McpTarget>,
    /// The paths that a device's tree needs for each `kpi_type`.
    pub kpi_types: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Environment {
    pub name: String,
    pub base_url: Option<String>,
    /// Base URLs by the name that a case's `portal` gives.
    pub portals: BTreeMap<String, String>,
    pub hosts: Vec<String>,
    /// Parts of the addresses whose requests stay open by design.
    pub long_polls: Vec<String>,
    pub credentials: Credentials,
    /// A variable that is declared without a value is empty.
    pub variables: BTreeMap<String, String>,
    /// What procedures read as `${settings.NAME}`.
    pub settings: BTreeMap<String, String>,
    /// Pages and test data, by the names that sentences call them.
    pub pages: BTreeMap<String, Page>,
    pub data: Vec<(String, Node)>,
    /// A static folder to serve as the base URL.
    pub site: Option<ProjectPath>,
    pub build: Option<BuildProbe>,
    pub databases: BTreeMap<String, Database>,
    pub logs: BTreeMap<String, Log>,
    pub acs: Acs,
    /// Outside emulators, by protocol.
    pub emulators: BTreeMap<String, McpTarget>,
    /// What a case's `platforms` may name. Empty stands for a desktop browser.
    pub platforms: Vec<String>,
    /// Overrides, by the name that a case's `tenant_suffix` gives.
    pub tenants: Vec<Environment>,
    /// The folder of the API tests' debug logs.
    pub debug_logs: Option<ProjectPath>,
    /// How often a case that failed is tried again.
    pub retries: u8,
}

impl Environment {
    pub fn has_acs(&self) -> bool {
        self.acs.cwmp_url.is_some() || self.acs.nbi_url.is_some()
    }

    /// This environment, with the address, credentials, variables, databases and logs that a tenant has of its own.
    pub fn overridden_by(&self, tenant: &Self) -> Self {
        let (mut whole, tenant) = (self.clone(), tenant.clone());
        whole.base_url = tenant.base_url.or(whole.base_url);
        whole.credentials.username = tenant.credentials.username.or(whole.credentials.username);
        whole.credentials.password = tenant.credentials.password.or(whole.credentials.password);
        whole.portals.extend(tenant.portals);
        whole.variables.extend(tenant.variables);
        whole.settings.extend(tenant.settings);
        whole.databases.extend(tenant.databases);
        whole.logs.extend(tenant.logs);
        whole.emulators.extend(tenant.emulators);
        if tenant.acs != Acs::default() {
            whole.acs = tenant.acs;
        }
        whole
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Credentials {
    pub username: Option<String>,
    pub password: Option<String>,
}

/// How to learn which build of the portal is deployed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuildProbe {
    /// A URL, or a path under the base URL.
    pub url: String,
    pub source: BuildSource,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BuildSource {
    /// The first line of the answer.
    Body,
    /// Keys into a JSON answer, such as `$.build.version`.
    Path(String),
    /// The text around the build, with `*` in its place.
    Pattern(String),
}

#[derive(Debug, thiserror::Error)]
#[error("there is no environment `{name}`; casebook.yaml has {}", if known.is_empty() { "none".to_owned() } else { known.join(", ") })]
pub struct UnknownEnvironment {
    pub name: String,
    pub known: Vec<String>,
}

impl Config {
    /// Validates the file, and gives every problem at once. Unknown keys are allowed unless they look like typos.
    pub fn read(bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        Self::of(&yaml::read_case(bytes).map_err(|problem| vec![problem])?)
    }

    pub(super) fn of(document: &Node) -> Result<Self, Vec<Problem>> {
        let mut reader = Reader::default();
        let config = reader.config(document);
        reader.problems.sort_by_key(|problem| problem.line);
        if reader.problems.is_empty() { Ok(config) } else { Err(reader.problems) }
    }

    /// True if it holds for one of the environments, or of their tenants.
    pub fn has_environment(&self, holds: impl Fn(&Environment) -> bool) -> bool {
        self.environments.iter().any(|it| holds(it) || it.tenants.iter().any(&holds))
    }

    /// The named environment, else the default one, else the only one.
    pub fn environment(&self, name: Option<&str>) -> Result<Option<&Environment>, UnknownEnvironment> {
        let Some(name) = name.or(self.default_environment.as_deref()) else {
            return Ok(self.environments.first().filter(|_| self.environments.len() == 1));
        };
        self.environments.iter().find(|it| it.name == name).map(Some).ok_or_else(|| UnknownEnvironment {
            name: name.to_owned(),
            known: self.environments.iter().map(|it| it.name.clone()).collect(),
        })
    }
}

impl BuildProbe {
    /// Finds the build's name in what `url` answered.
    pub fn extract(&self, body: &str) -> Option<String> {
        let found = match &self.source {
            BuildSource::Body => body.to_owned(),
            BuildSource::Path(path) => {
                let keys = path.split(['$', '.', '[', ']']).filter(|key| !key.is_empty());
                let pointer: String = keys.flat_map(|key| ["/", key]).collect();
                let json: serde_json::Value = body.parse().ok()?;
                Node::from_json(json.pointer(&pointer)?).as_text()?.to_owned()
            }
            BuildSource::Pattern(pattern) => {
                let (before, after) = pattern.split_once('*')?;
                let rest = body.split_once(before)?.1;
                if after.is_empty() { rest.split_whitespace().next()? } else { rest.split_once(after)?.0 }.to_owned()
            }
        };
        Some(found.trim().lines().next()?.chars().filter(|c| !c.is_control()).take(100).collect())
    }
}

#[derive(Default)]
pub(super) struct Reader {
    problems: Vec<Problem>,
}

impl Reader {
    fn config(&mut self, document: &Node) -> Config {
        let keys =
            ["default_environment", "environments", "before", "after", "projects", "jira_url", "mcp", "kpi_types"];
        self.expect_map(document, "casebook.yaml", &keys);
        let environments = self.entries(document, "environments");
        let config = Config {
            default_environment: self.text(document, "default_environment"),
            environments: environments.iter().map(|(name, node)| self.environment(name, node)).collect(),
            before: Step::read_list(document, "before", &mut self.problems).unwrap_or_default(),
            after: Step::read_list(document, "after", &mut self.problems).unwrap_or_default(),
            projects: document.lines_at("projects"),
            jira_url: self.url(document, "jira_url"),
            mcp: self.mcp_servers(document, "mcp"),
            kpi_types: (self.entries(document, "kpi_types").iter())
                .filter_map(|(name, _)| Some((name.clone(), document.get("kpi_types")?.lines_at(name))))
                .collect(),
        };
        if let Err(unknown) = config.environment(None) {
            self.fault(document, "default_environment", unknown.to_string(), "name one of `environments`");
        }
        config
    }

    fn environment(&mut self, name: &str, node: &Node) -> Environment {
        self.expect_map(
            node,
            name,
            &[
                "base_url",
                "portals",
                "hosts",
                "long_polls",
                "credentials",
                "variables",
                "settings",
                "pages",
                "data",
                "site",
                "build",
                "platforms",
                "tenants",
                "debug_logs",
                "retries",
                "databases",
                "logs",
                "acs",
                "emulators",
            ],
        );
        let nothing = Node::default();
        let [portals, credentials, variables] =
            ["portals", "credentials", "variables"].map(|key| node.get(key).unwrap_or(&nothing));
        self.expect_map(credentials, "credentials", &["username", "password"]);
        let environment = Environment {
            name: name.to_owned(),
            base_url: self.url(node, "base_url"),
            portals: (self.entries(node, "portals").iter())
                .filter_map(|(name, _)| Some((name.clone(), self.url(portals, name)?)))
                .collect(),
            hosts: node.lines_at("hosts"),
            long_polls: node.lines_at("long_polls"),
            credentials: Credentials {
                username: self.text(credentials, "username"),
                password: self.text(credentials, "password"),
            },
            variables: (self.entries(node, "variables").iter())
                .map(|(name, _)| (name.clone(), self.text(variables, name).unwrap_or_default()))
                .collect(),
            pages: self
                .entries(node, "pages")
                .iter()
                .map(|(name, page)| (name.clone(), self.page(name, page)))
                .collect(),
            data: self.data(node),
            settings: self.settings(node),
            site: self.folder(node, "site"),
            debug_logs: self.folder(node, "debug_logs"),
            retries: self.retries(node),
            platforms: node.names_at("platforms"),
            tenants: self.entries(node, "tenants").iter().map(|(name, node)| self.environment(name, node)).collect(),
            build: node.get("build").filter(|build| !build.is_absent()).and_then(|build| self.build(build)),
            databases: self.databases(node),
            logs: self.logs(node),
            acs: self.acs(node),
            emulators: self.mcp_servers(node, "emulators"),
        };
        if environment.site.is_some() && environment.base_url.is_some() {
            self.fault(node, "site", "`site` and `base_url` both say where the portal is".into(), "remove one");
        }
        environment
    }

    /// An address, or a map with `url` and `shows`.
    fn page(&mut self, name: &str, node: &Node) -> Page {
        let page = match node.as_text() {
            Some(url) => Page { url: (!node.is_absent()).then(|| url.trim().to_owned()), shows: None },
            None => {
                self.expect_map(node, name, &["url", "shows"]);
                Page { url: self.text(node, "url"), shows: self.text(node, "shows") }
            }
        };
        if page == Page::default() && !node.is_list() {
            let fix = "give its path, or `url` and the text that it `shows`";
            self.problems.push(Problem::new(node.line, format!("the page `{name}` has no address"), fix));
        }
        page
    }

    fn data(&mut self, environment: &Node) -> Vec<(String, Node)> {
        let entries = self.entries(environment, "data");
        for (name, node) in entries {
            if node.is_list() || node.entries().iter().any(|(_, value)| value.as_text().is_none()) {
                let fix = "give a text, or a map of fields' labels to their values";
                self.problems.push(Problem::new(node.line, format!("the data `{name}` cannot be typed"), fix));
            }
        }
        entries.to_vec()
    }

    fn retries(&mut self, environment: &Node) -> u8 {
        let Some(text) = self.text(environment, "retries") else { return 0 };
        text.trim().parse().unwrap_or_else(|_| {
            self.fault(environment, "retries", format!("`retries` cannot be `{text}`"), "write a number from 0 to 255");
            0
        })
    }

    fn folder(&mut self, environment: &Node, key: &str) -> Option<ProjectPath> {
        let text = self.text(environment, key)?;
        let folder = ProjectPath::parse(text.trim().trim_start_matches("./").trim_end_matches('/')).ok();
        let folder = folder.filter(|folder| !folder.is_root());
        if folder.is_none() {
            self.fault(environment, key, format!("`{key}` cannot be `{text}`"), "name a folder inside the project");
        }
        folder
    }

    fn build(&mut self, build: &Node) -> Option<BuildProbe> {
        self.expect_map(build, "build", &["url", "path", "pattern"]);
        let source = match (self.text(build, "path"), self.text(build, "pattern")) {
            (None, None) => BuildSource::Body,
            (Some(path), None) => BuildSource::Path(path),
            (None, Some(pattern)) if pattern.matches('*').count() == 1 => BuildSource::Pattern(pattern),
            _ => {
                let fault = "`build` takes a `path`, or a `pattern` with one `*`".to_owned();
                self.fault(build, "pattern", fault, "write `path: $.version` or `pattern: Build *<`");
                return None;
            }
        };
        let url = self.text(build, "url");
        if url.is_none() && build.is_map() {
            self.fault(build, "url", "`build` needs `url`".into(), "add the address that tells the build");
        }
        Some(BuildProbe { url: url?, source })
    }

    pub(super) fn expect_map(&mut self, node: &Node, name: &str, keys: &[&str]) {
        if !node.is_map() && !node.is_absent() {
            let fix = "put `key: value` lines under it";
            self.problems.push(Problem::new(node.line, format!("`{name}` must be a map"), fix));
        }
        for (key, _) in node.entries() {
            if let Some(meant) = nearest(key, keys.iter().copied()).filter(|meant| meant != key) {
                self.fault(node, key, format!("there is no setting `{key}`"), &format!("write `{meant}`"));
            }
        }
    }

    pub(super) fn entries<'a>(&mut self, parent: &'a Node, key: &str) -> &'a [(String, Node)] {
        let Some(node) = parent.get(key) else { return &[] };
        self.expect_map(node, key, &[]);
        node.entries()
    }

    pub(super) fn text(&mut self, parent: &Node, key: &str) -> Option<String> {
        if parent.get(key)?.as_text().is_none() {
            self.fault(parent, key, format!("`{key}` must be text"), "put it in quotes if it starts with `[` or `{`");
        }
        parent.text_at(key).map(str::to_owned)
    }

    pub(super) fn url(&mut self, parent: &Node, key: &str) -> Option<String> {
        let text = self.text(parent, key)?.trim().to_owned();
        let is_url = url::Url::parse(&text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        if !is_url && !text.contains("${") {
            self.fault(parent, key, format!("`{key}` is not a web address"), "start it with `https://` or `http://`");
        }
        Some(text)
    }

    pub(super) fn fault(&mut self, parent: &Node, key: &str, fault: String, fix: &str) {
        self.problems.push(Problem::new(parent.get(key).unwrap_or(parent).line, fault, fix).at_key(key));
    }
}
