//! `${name}`, `${secrets.NAME}` and `{name}` in a step's text.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::generated::Seed;
use super::secrets::VARIABLE_PREFIX;
use crate::case::{Command, Node, Value, nearest};
use crate::patterns::pattern;
use crate::project::Setting;

/// Variables may refer to others this deep, which also ends a circle.
const DEEPEST: usize = 8;
const LONGEST_TEXT: usize = 1 << 20;
/// Stands for a value, to show what the files write around it.
const VEIL: &str = "\0";

/// Gives a secret's value by its name.
pub type SecretLookup<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// The file is wrong.
    #[error("{fault}; {fix}")]
    Invalid { fault: String, fix: String },
    /// The file is right, but this run lacks a value.
    #[error("The variable `{0}` has no value; {advice}.", advice = how_to_give(.0))]
    NoValue(String),
    #[error("The secret {0} is missing. Set {VARIABLE_PREFIX}{name}.", name = .0.to_uppercase())]
    NoSecret(String),
    #[error("The setting `{0}` is not given. Add it under the environment's `settings` in casebook.yaml.{help}", help = help_on(.0))]
    NoSetting(String),
    #[error("No step has remembered `{0}`.")]
    NotRemembered(String),
}

#[derive(Debug, Clone)]
enum Variable {
    Declared,
    /// A step is to remember it.
    Awaited,
    /// As a file gives it, so it may refer to others.
    Written(Arc<str>),
    /// From a page, a server or a caller. Nothing in it is a reference, so a page cannot ask for a secret.
    Given(Arc<Node>),
}

#[derive(Debug, Clone, Default)]
pub struct Variables {
    by_name: BTreeMap<String, Variable>,
    /// A step may remember names that its file does not tell.
    is_open_ended: bool,
    veils_given: bool,
    seed: Seed,
}

impl Variables {
    /// A later value replaces an earlier one, but a bare declaration does not.
    pub fn declare(&mut self, name: &str, value: Option<&str>) {
        let entry = self.by_name.entry(name.to_owned()).or_insert(Variable::Declared);
        if let Some(value) = value {
            *entry = Variable::Written(value.into());
        }
    }

    /// Announces a name that a step is to remember.
    pub fn expect(&mut self, name: &str) {
        let entry = self.by_name.entry(name.to_owned()).or_insert(Variable::Awaited);
        if matches!(entry, Variable::Declared) {
            *entry = Variable::Awaited;
        }
    }

    /// Lets each name of `inner` hide the one here.
    pub fn shadow(&mut self, inner: &Self) {
        self.by_name.extend(inner.by_name.clone());
        self.is_open_ended |= inner.is_open_ended;
    }

    pub fn expect_any(&mut self) {
        self.is_open_ended = true;
    }

    pub fn remember(&mut self, name: &str, value: Node) {
        self.by_name.insert(name.to_owned(), Variable::Given(value.into()));
    }

    /// Gives a name the state that it has among `others`.
    pub fn restore(&mut self, name: &str, others: &Self) {
        match others.by_name.get(name) {
            Some(variable) => self.by_name.insert(name.to_owned(), variable.clone()),
            None => self.by_name.remove(name),
        };
    }

    /// Makes other generated values.
    pub fn reseed(&mut self) {
        self.seed = Seed::random();
    }

    /// True for a name that is declared or awaited, or is a part of one.
    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.by_name.contains_key(name.split('.').next().unwrap_or(name))
    }

    /// True for a text that is nothing but a reference to what a step or a caller gave.
    pub fn is_remembered(&self, text: &str) -> bool {
        self.lone(text).is_some()
    }

    fn lone(&self, text: &str) -> Option<&Node> {
        self.given(self.first_known(text.strip_prefix("${")?.strip_suffix('}').filter(|it| !it.contains('}'))?))
    }

    /// Of `a|b`, the first name that has a value, or else the last.
    fn first_known<'a>(&self, names: &'a str) -> &'a str {
        let Some((first, rest)) = names.split_once('|') else { return names.trim() };
        let is_known = self.has_value(first.trim()) || self.given(first.trim()).is_some();
        if is_known { first.trim() } else { self.first_known(rest) }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub fn has_value(&self, name: &str) -> bool {
        matches!(self.by_name.get(name), Some(Variable::Written(_) | Variable::Given(_)))
    }

    pub fn expand(&self, text: &str, secret: SecretLookup) -> Result<String, Fault> {
        self.expand_at(0, text, secret)
    }

    /// Expands every text. One that is nothing but a reference to a number, a list or a map becomes that.
    pub fn expand_node(&self, node: &Node, secret: SecretLookup) -> Result<Node, Fault> {
        let entry = |(key, node): &(String, Node)| Ok((self.expand(key, secret)?, self.expand_node(node, secret)?));
        let value = match &node.value {
            Value::Text(text) => match self.lone(text) {
                Some(given) => given.value.clone(),
                None => Value::Text(self.expand(text, secret)?),
            },
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.expand_node(item, secret)).collect::<Result<_, _>>()?)
            }
            Value::Map(entries) => Value::Map(entries.iter().map(entry).collect::<Result<_, Fault>>()?),
            other => other.clone(),
        };
        Ok(Node { value, line: node.line })
    }

    /// A field that holds text stays text, whatever its variable holds.
    pub fn expand_command(&self, command: &Command, secret: SecretLookup) -> Result<Command, Fault> {
        let mut fields = self.expand_node(&command.fields, secret)?;
        for field in command.verb.fields.iter().filter(|field| !field.kind.is_structured()) {
            if let Some(node) = fields.get_mut(field.key).filter(|node| node.as_text().is_none()) {
                *node = Node::text(as_text(node));
            }
        }
        Ok(Command { verb: command.verb, target: self.expand(&command.target, secret)?, fields, is_expanded: true })
    }

    fn expand_at(&self, depth: usize, text: &str, secret: SecretLookup) -> Result<String, Fault> {
        let mut expanded = String::new();
        let mut rest = text;
        // A missing value must not hide a fault of the file further on.
        let mut lack = None;
        let mut value = |name: &str| match self.value(depth, name, secret) {
            Err(fault) if !matches!(fault, Fault::Invalid { .. }) => {
                lack.get_or_insert(fault);
                Ok(String::new())
            }
            other => other,
        };
        while let Some((before, after)) = rest.split_once('{') {
            let reference = after.split_once('}');
            rest = if let Some(before) = before.strip_suffix("$$") {
                expanded.extend([before, "${"]);
                after
            } else if let Some(before) = before.strip_suffix('$') {
                let (name, after) = reference.ok_or_else(never_closed)?;
                expanded.extend([before, &value(name.trim())?]);
                after
            } else if let Some((name, after)) =
                reference.filter(|(name, _)| self.by_name.contains_key(*name) || call_on_base_url(name).is_some())
            {
                expanded.extend([before, &value(name)?]);
                after
            } else {
                expanded.extend([before, "{"]);
                after
            };
            if expanded.len() > LONGEST_TEXT {
                return Err(invalid("its variables make this text longer than 1 MiB", "shorten them"));
            }
        }
        lack.map_or(Ok(expanded + rest), Err)
    }

    /// A remembered value, or a part of one such as `order.lines.0.price`.
    fn given(&self, path: &str) -> Option<&Node> {
        let mut parts = path.split('.');
        let whole = self.by_name.get(path).inspect(|_| parts.by_ref().for_each(drop));
        let Variable::Given(value) = whole.or_else(|| self.by_name.get(parts.next()?))? else { return None };
        parts.try_fold(&**value, |node, part| node.get(part).or_else(|| node.items().get(part.parse::<usize>().ok()?)))
    }

    fn value(&self, depth: usize, name: &str, secret: SecretLookup) -> Result<String, Fault> {
        if name.contains('|') {
            let name = self.first_known(name);
            return if name.is_empty() { Ok(String::new()) } else { self.value(depth, name, secret) };
        }
        if let Some((base, call)) = call_on_base_url(name) {
            let (path, url) = (path_removed_by(call)?, self.value(depth, base, secret)?);
            let Some(rest) = url.trim_end_matches('/').strip_suffix(path) else { return Ok(url) };
            // The rest of a secret would not be recognised, and what a step or a caller gave may hold one.
            let written = Self { veils_given: true, ..self.clone() }.value(depth, base, &|_| Some(VEIL))?;
            if !written.trim_end_matches('/').ends_with(path) {
                return Err(invalid("`replace` could cut a secret", "write the path out in the base URL itself"));
            }
            return Ok(rest.to_owned());
        }
        if let Some(name) = name.strip_prefix("secrets.") {
            return secret(name).map(str::to_owned).ok_or_else(|| Fault::NoSecret(name.to_owned()));
        }
        if let Some(given) = self.given(name) {
            return Ok(if self.veils_given { VEIL.to_owned() } else { as_text(given) });
        }
        if let Some(setting) = name.strip_prefix("settings.").filter(|_| !self.has_value(name)) {
            let default = Setting::default_of(setting).map(str::to_owned);
            // A case may have a variable called `settings`, with parts of its own.
            if default.is_some() || Setting::named(setting).is_some() || !self.knows("settings") {
                return default.ok_or_else(|| Fault::NoSetting(setting.to_owned()));
            }
        }
        let holder = name.split_once('.').and_then(|(holder, _)| self.by_name.get(holder));
        match self.by_name.get(name).or(holder.filter(|holder| !matches!(holder, Variable::Written(_)))) {
            Some(Variable::Written(_)) if depth == DEEPEST => {
                Err(invalid(&format!("the variable `{name}` refers to itself"), "give it a value"))
            }
            Some(Variable::Written(value)) => self.expand_at(depth + 1, value, secret),
            Some(Variable::Declared) => Err(Fault::NoValue(name.to_owned())),
            Some(Variable::Awaited | Variable::Given(_)) => Err(Fault::NotRemembered(name.to_owned())),
            None => self.seed.generate(name).ok_or_else(|| self.unknown(name)),
        }
    }

    fn unknown(&self, name: &str) -> Fault {
        if self.is_open_ended {
            return Fault::NotRemembered(name.to_owned());
        }
        let meant = nearest(name, self.by_name.keys().map(String::as_str));
        let fix = meant.map_or_else(|| how_to_give(name), |meant| format!("write `${{{meant}}}`"));
        invalid(&format!("there is no variable `{name}`"), &fix)
    }
}

/// The two parts of a reference such as `ui_base_url.replace('/apps','')`.
fn call_on_base_url(name: &str) -> Option<(&str, &str)> {
    name.split_once('.').filter(|(base, call)| ["base_url", "ui_base_url"].contains(base) && call.contains('('))
}

/// Only a path at the end can go. Any other change could turn a secret into a text that is no longer recognised.
fn path_removed_by(call: &str) -> Result<&str, Fault> {
    static REMOVAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^replace\( *['"](/[^'"]*[^'"/])/?['"] *, *(?:''|"") *\)$"#));
    let fix =
        "only `replace('/path','')` is, which takes that path off its end; or give the address a variable of its own";
    let path = REMOVAL.captures(call).and_then(|found| found.get(1));
    path.map(|path| path.as_str()).ok_or_else(|| invalid(&format!("`{call}` is not known for the base URL"), fix))
}

/// A list or a map is written as JSON.
fn as_text(node: &Node) -> String {
    node.as_text().map_or_else(|| node.to_json().to_string(), str::to_owned)
}

fn help_on(setting: &str) -> String {
    Setting::named(setting).map(|setting| format!(" {}.", setting.help)).unwrap_or_default()
}

fn how_to_give(name: &str) -> String {
    if name.starts_with("credentials.") {
        return "give `credentials` in the environment or the case".into();
    }
    format!("give it under the environment's `variables`, or with `--var {name}=…`")
}

fn never_closed() -> Fault {
    invalid("a `${` is never closed", "add `}`, or write `$${` for the text itself")
}

fn invalid(fault: &str, fix: &str) -> Fault {
    Fault::Invalid { fault: fault.to_owned(), fix: fix.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> Result<String, Fault> {
        let mut variables = Variables::default();
        for (name, value) in [
            ("account", Some("A-1")),
            ("login", Some("{account}:${secrets.PW}")),
            ("unset", None),
            ("loop", Some("${loop}")),
        ] {
            variables.declare(name, value);
        }
        variables.expand(text, &|name| (name == "PW").then_some("${account}"))
    }

    #[test]
    fn references_are_replaced_and_a_secret_is_taken_as_it_is() {
        assert_eq!(expand("${account} {account} {other} $${account} $5 {").unwrap(), "A-1 A-1 {other} ${account} $5 {");
        assert_eq!(expand(r#"{"id": "{account}"}"#).unwrap(), r#"{"id": "A-1"}"#);
        assert_eq!(expand("${login}").unwrap(), "A-1:${account}");
    }

    #[test]
    fn a_wrong_name_is_invalid_and_a_missing_value_is_lacking() {
        assert_eq!(expand("${acount}"), Err(invalid("there is no variable `acount`", "write `${account}`")));
        assert!(["${loop}", "${account"].iter().all(|text| matches!(expand(text), Err(Fault::Invalid { .. }))));
        assert_eq!(expand("{unset}"), Err(Fault::NoValue("unset".into())));
        assert_eq!(expand("${secrets.OTHER}"), Err(Fault::NoSecret("OTHER".into())));
    }

    #[test]
    fn no_path_is_taken_off_a_secret() {
        let without_path = |base: &str, secret: &'static str| {
            let mut variables = Variables::default();
            variables.declare("base_url", Some(base));
            variables.remember("argument", Node::text(secret));
            variables.expand("{base_url.replace('/apps','')}", &|_| Some(secret))
        };
        assert_eq!(without_path("${secrets.URL}/apps", "https://qa.test/key").unwrap(), "https://qa.test/key");
        for base in ["${secrets.URL}", "${argument}"] {
            assert!(matches!(without_path(base, "https://qa.test/key/apps"), Err(Fault::Invalid { .. })));
        }
    }

    #[test]
    fn a_remembered_value_keeps_its_shape_and_holds_no_references() {
        let node = |json| Node::from_json(&json);
        let mut variables = Variables::default();
        variables.remember("order", node(serde_json::json!({"id": 7, "notes": ["${secrets.PW}"]})));
        let written = node(serde_json::json!(["${order.id}", "#${order.id}", "${order.notes.0}!", "${order.notes}"]));
        let expanded = variables.expand_node(&written, &|_| Some("hunter2")).unwrap();
        assert_eq!(expanded.to_json(), serde_json::json!([7, "#7", "${secrets.PW}!", ["${secrets.PW}"]]));
    }
}
