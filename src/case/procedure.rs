//! A valid procedure: steps that cases call by name.

use std::time::Duration;

use super::{Case, Node, Problem, Step, nearest, scalars};

/// How long a login is kept when the procedure does not say.
const USUAL_LOGIN: Duration = Duration::from_secs(30 * 60);
const KEYS: [&str; 9] =
    ["parameters", "undo", "returns", "verifies", "keep_login", "phrases", "enabled", "disabled", "approved"];

#[derive(Debug, Clone)]
pub struct Procedure {
    pub name: String,
    pub title: Option<String>,
    pub parameters: Vec<Parameter>,
    pub preconditions: Vec<String>,
    pub steps: Vec<Step>,
    pub undo: Vec<Step>,
    /// Variables that its steps remember, and that the caller gets.
    pub returns: Vec<String>,
    /// It checks its own work, as a check does.
    pub verifies: bool,
    /// For how long later cases may start from the login that it made.
    pub keep_login: Option<Duration>,
    /// Sentences that mean it, such as `Log in as {user}`.
    pub phrases: Vec<String>,
    pub is_enabled: bool,
    pub is_approved: bool,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// Without one, every call must give a value.
    pub default: Option<Node>,
    pub help: String,
    /// The only values that it takes, if there are any.
    pub choices: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParameterKind {
    Text,
    Number,
    Flag,
    Secret,
    List,
}

impl Procedure {
    /// Validates a document, and gives every problem at once.
    pub fn read(document: &Node, name: &str) -> Result<Self, Vec<Problem>> {
        let (steps, mut problems) = match Case::read(document, name) {
            Ok(case) => (case.steps_and_postconditions(), Vec::new()),
            Err(problems) => (Vec::new(), problems),
        };
        let mut fault = |key: &str, fault: String, fix: &str| {
            problems.push(Problem::new(document.get(key).unwrap_or(document).line, fault, fix).at_key(key));
        };
        for (key, _) in document.entries() {
            if let Some(meant) = nearest(key, KEYS).filter(|meant| meant != key) {
                fault(key, format!("a procedure has no key `{key}`"), &format!("write `{meant}`"));
            }
        }
        let [verifies, enabled, disabled, approved] = ["verifies", "enabled", "disabled", "approved"].map(|key| {
            let written = document.get(key).filter(|node| !node.is_absent())?.inline();
            let flag = scalars::flag(&written);
            if flag.is_none() {
                fault(key, format!("`{key}` cannot be `{written}`"), "write `true` or `false`");
            }
            flag
        });
        let keep_login = keep_login(document).unwrap_or_else(|written| {
            fault("keep_login", format!("`keep_login` cannot be `{written}`"), "write `true`, or a time such as `20m`");
            None
        });
        if keep_login.is_some() && !document.lines_at("undo").is_empty() {
            fault("undo", "`undo` would end the login that `keep_login` shares".into(), "remove one of the two");
        }
        let procedure = Self {
            name: name.to_owned(),
            title: document.text_at("title").map(str::to_owned),
            parameters: parameters(document, &mut problems),
            preconditions: document.lines_at("preconditions"),
            steps,
            undo: Step::read_list(document, "undo", &mut problems).unwrap_or_default(),
            returns: document.names_at("returns"),
            verifies: verifies == Some(true),
            keep_login,
            phrases: document.lines_at("phrases"),
            is_enabled: enabled != Some(false) && disabled != Some(true),
            is_approved: approved != Some(false),
        };
        problems.sort_by_key(|problem| problem.line);
        if problems.is_empty() { Ok(procedure) } else { Err(problems) }
    }

    /// Preconditions are checked after such a procedure, if a case starts with it.
    pub fn is_login(&self) -> bool {
        let name = self.name.to_lowercase().replace(['_', '-', ' '], "");
        self.keep_login.is_some() || ["login", "logon", "signin"].iter().any(|word| name.contains(word))
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }
}

impl Parameter {
    /// What a value should have been, if this parameter cannot take it.
    pub fn refusal_of(&self, value: &Node) -> Option<String> {
        let is_choice = self.choices.contains(&value.inline()) || self.default.as_ref() == Some(value);
        if !self.choices.is_empty() && !is_choice {
            return Some(format!("one of {}", self.choices.join(", ")));
        }
        let kind = match (self.kind, value.as_text().map(str::trim)) {
            (_, Some("")) => None,
            (ParameterKind::Number, text) if text.is_none_or(|text| text.parse::<f64>().is_err()) => Some("a number"),
            (ParameterKind::Flag, text) if text.and_then(scalars::flag).is_none() => Some("`true` or `false`"),
            _ => None,
        };
        kind.map(str::to_owned)
    }

    /// A name, a map with `name`, or a name with its details or its default under it.
    fn read(node: &Node) -> Result<Self, Problem> {
        match (node.as_text().or(node.text_at("name")), node.entries()) {
            (Some(name), _) => Self::described(name, node),
            (None, [(name, details)]) => Self::named(name, details),
            _ => Err(Problem::new(node.line, "this parameter has no name", "write `- name: user`")),
        }
    }

    fn named(name: &str, details: &Node) -> Result<Self, Problem> {
        let parameter = Self::described(name, details)?;
        let is_default = !details.is_map() && !details.is_absent();
        Ok(Self { default: is_default.then(|| details.clone()).or(parameter.default), ..parameter })
    }

    fn described(name: &str, details: &Node) -> Result<Self, Problem> {
        let name = name.trim();
        if !scalars::is_name(name) {
            let fix = "use letters, digits and `_`";
            return Err(Problem::new(details.line, format!("a parameter cannot be called `{name}`"), fix));
        }
        let kind = match details.text_at("type").unwrap_or("text").trim().to_lowercase().as_str() {
            "text" | "string" => ParameterKind::Text,
            "number" | "integer" | "int" => ParameterKind::Number,
            "flag" | "boolean" | "bool" => ParameterKind::Flag,
            "secret" | "password" => ParameterKind::Secret,
            "list" | "array" => ParameterKind::List,
            other => {
                let fix = "write text, number, flag, secret or list";
                return Err(Problem::new(details.line, format!("a parameter's `type` cannot be `{other}`"), fix));
            }
        };
        let help = details.text_at("help").unwrap_or_default().to_owned();
        Ok(Self {
            name: name.to_owned(),
            kind,
            default: details.get("default").cloned(),
            help,
            choices: details.names_at("choices"),
        })
    }
}

fn parameters(document: &Node, problems: &mut Vec<Problem>) -> Vec<Parameter> {
    let Some(node) = document.get("parameters") else { return Vec::new() };
    let read: Vec<_> = match node.as_text() {
        Some(_) => document.names_at("parameters").iter().map(|name| Parameter::described(name, node)).collect(),
        None => (node.items().iter().map(Parameter::read))
            .chain(node.entries().iter().map(|(name, details)| Parameter::named(name, details)))
            .collect(),
    };
    let mut parameters: Vec<Parameter> = Vec::new();
    for parameter in read {
        match parameter {
            Ok(Parameter { name, .. }) if parameters.iter().any(|earlier| earlier.name == name) => {
                let fault = format!("the parameter `{name}` is there twice");
                problems.push(Problem::new(node.line, fault, "remove one").at_key("parameters"));
            }
            Ok(parameter) => parameters.push(parameter),
            Err(problem) => problems.push(problem.at_key("parameters")),
        }
    }
    parameters
}

/// The error is what was written.
fn keep_login(document: &Node) -> Result<Option<Duration>, String> {
    let Some(written) = document.get("keep_login").filter(|node| !node.is_absent()).map(Node::inline) else {
        return Ok(None);
    };
    match scalars::flag(&written) {
        Some(is_kept) => Ok(is_kept.then_some(USUAL_LOGIN)),
        None => scalars::duration(&written).map(Some).ok_or(written),
    }
}
