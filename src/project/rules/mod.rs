//! `_rules/`, and the rules that Casebook brings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Project, ProjectError, ProjectPath};
use crate::case::{ALL_RULES, Header, Problem, Rule, nearest};
use crate::formats::yaml;

pub const RULES_FOLDER: &str = "_rules";

#[derive(rust_embed::Embed)]
#[folder = "src/project/rules/built_in"]
struct BuiltIn;

#[derive(Debug, Clone)]
pub struct RuleFile {
    /// `None` for one that is built in.
    pub path: Option<ProjectPath>,
    pub rule: Result<Arc<Rule>, Vec<Problem>>,
}

/// By name. A project's rule replaces the built-in one of its name.
#[derive(Debug, Clone, Default)]
pub struct Rules(BTreeMap<String, RuleFile>);

pub fn read_rule(bytes: &[u8], name: &str) -> Result<Arc<Rule>, Vec<Problem>> {
    Rule::read(&yaml::read_case(bytes).map_err(|problem| vec![problem])?, name).map(Arc::new)
}

impl Rules {
    /// One rule that has no file yet, and no other.
    pub fn only(rule: Rule) -> Self {
        Self(BTreeMap::from([(rule.name.clone(), RuleFile { path: None, rule: Ok(rule.into()) })]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &RuleFile)> {
        self.0.iter().map(|(name, file)| (name.as_str(), file))
    }

    /// What a `check_rules` step asks for. `all` leaves out only the rules that are disabled.
    pub fn chosen(&self, names: &str) -> Vec<Result<&Rule, Problem>> {
        let is_disabled = |file: &RuleFile| file.rule.as_ref().is_ok_and(|rule| !rule.is_enabled);
        let mut names = Header::split_tags(&names.replace('\n', ","));
        if names.iter().any(|name| name == ALL_RULES) {
            names.retain(|name| name != ALL_RULES);
            names.extend(self.iter().filter(|(_, file)| !is_disabled(file)).map(|(name, _)| name.to_owned()));
        }
        names.sort();
        names.dedup();
        names.iter().map(|name| self.usable(name)).collect()
    }

    /// What is wrong with the rules that a step names. A broken rule is no fault of a step that says `all`.
    pub fn fault_of(&self, names: &str) -> Option<Problem> {
        let names = Header::split_tags(&names.replace('\n', ","));
        names.iter().filter(|name| *name != ALL_RULES).find_map(|name| self.usable(name).err())
    }

    fn usable(&self, name: &str) -> Result<&Rule, Problem> {
        let refuse = |state: &str, fix: String| Err(Problem::new(0, format!("the rule `{name}` {state}"), fix));
        let Some(RuleFile { path, rule }) = self.0.get(name) else {
            let meant = nearest(name, self.0.keys().map(String::as_str).chain([ALL_RULES]));
            let fix = meant.map_or_else(|| format!("add {RULES_FOLDER}/{name}.yaml"), |it| format!("write `{it}`"));
            return refuse("does not exist", fix);
        };
        let file = path.clone().unwrap_or_default();
        match rule {
            Ok(rule) if rule.is_enabled => Ok(rule),
            Ok(_) => refuse("is disabled", format!("enable it in {file}")),
            Err(problems) => {
                let first = &problems[0];
                refuse(&format!("is invalid: {file}:{}: {first}", first.line.max(1)), first.fix.clone())
            }
        }
    }

    /// The text of a built-in rule, to start a project's own from.
    pub fn built_in_text(name: &str) -> Option<Vec<u8>> {
        let file = BuiltIn::iter().find(|file| file.strip_suffix(".yaml") == Some(name))?;
        BuiltIn::get(&file).map(|file| file.data.into_owned())
    }
}

impl ProjectPath {
    pub fn is_rule(&self) -> bool {
        self.is_yaml_in(RULES_FOLDER) && !self.is_config()
    }
}

impl Project {
    /// The rules as they are now.
    pub fn rules(&self) -> Rules {
        let built_in = |file: std::borrow::Cow<str>| {
            let name = file.trim_end_matches(".yaml");
            Some((name.to_owned(), RuleFile { path: None, rule: read_rule(&BuiltIn::get(&file)?.data, name) }))
        };
        let mut rules: BTreeMap<String, RuleFile> = BuiltIn::iter().filter_map(built_in).collect();
        // A folder that cannot be listed counts as a broken rule, or `all` would pass without its rules.
        let paths = self.files_in(RULES_FOLDER, ProjectPath::is_rule).unwrap_or_else(|error| {
            let path = ProjectPath::parse(RULES_FOLDER).ok();
            rules.insert(RULES_FOLDER.to_owned(), RuleFile { path, rule: Err(error.into_problems()) });
            Vec::new()
        });
        let holds_rules = |folder: &ProjectPath| {
            self.is_folder(folder)
                && self.files_in(folder.as_str(), ProjectPath::is_yaml).is_ok_and(|it| !it.is_empty())
        };
        let inner = self.files_in(RULES_FOLDER, |path| !super::path::is_excluded_name(path.name()));
        for folder in inner.unwrap_or_default().into_iter().filter(holds_rules) {
            let problem = Problem::new(0, "rules in a subfolder are not read", format!("move them to {RULES_FOLDER}/"));
            rules.insert(format!("{}/", folder.name()), RuleFile { path: Some(folder), rule: Err(vec![problem]) });
        }
        for path in paths {
            let rule = match rules.get(path.stem()).and_then(|twin| twin.path.as_ref()) {
                Some(twin) => Err(vec![Problem::new(0, format!("{twin} has the same name"), "remove one of them")]),
                None => {
                    self.read(&path).map_err(ProjectError::into_problems).and_then(|it| read_rule(&it, path.stem()))
                }
            };
            rules.insert(path.stem().to_owned(), RuleFile { path: Some(path.clone()), rule });
        }
        Rules(rules)
    }
}
