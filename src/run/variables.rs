//! `${name}`, `${secrets.NAME}` and `{name}` in a step's text.

use std::collections::BTreeMap;

use super::secrets::VARIABLE_PREFIX;
use crate::case::nearest;

/// Variables may refer to others this deep, which also ends a circle.
const DEEPEST: usize = 8;
const LONGEST_TEXT: usize = 1 << 20;

/// Gives a secret's value by its name.
pub type SecretLookup<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// The file is wrong.
    #[error("{fault}; {fix}")]
    Invalid { fault: String, fix: String },
    /// The file is right, but this run lacks a value.
    #[error("{0}")]
    Lacking(String),
}

/// A name with `None` is declared, but has no value.
#[derive(Debug, Clone, Default)]
pub struct Variables(BTreeMap<String, Option<String>>);

impl Variables {
    /// A later value replaces an earlier one, but a bare declaration does not.
    pub fn declare(&mut self, name: &str, value: Option<&str>) {
        let entry = self.0.entry(name.to_owned()).or_default();
        if let Some(value) = value {
            *entry = Some(value.to_owned());
        }
    }

    pub fn has_value(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Option::is_some)
    }

    pub fn expand(&self, text: &str, secret: SecretLookup) -> Result<String, Fault> {
        self.expand_at(0, text, secret)
    }

    fn expand_at(&self, depth: usize, text: &str, secret: SecretLookup) -> Result<String, Fault> {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            let reference = after.split_once('}');
            rest = if let Some(before) = before.strip_suffix("$$") {
                expanded.extend([before, "${"]);
                after
            } else if let Some(before) = before.strip_suffix('$') {
                let (name, after) = reference.ok_or_else(never_closed)?;
                expanded.extend([before, &self.value(depth, name.trim(), secret)?]);
                after
            } else if let Some((name, after)) = reference.filter(|(name, _)| self.0.contains_key(*name)) {
                expanded.extend([before, &self.value(depth, name, secret)?]);
                after
            } else {
                expanded.extend([before, "{"]);
                after
            };
            if expanded.len() > LONGEST_TEXT {
                return Err(invalid("its variables make this text longer than 1 MiB", "shorten them"));
            }
        }
        Ok(expanded + rest)
    }

    fn value(&self, depth: usize, name: &str, secret: SecretLookup) -> Result<String, Fault> {
        if let Some(name) = name.strip_prefix("secrets.") {
            let missing = || format!("The secret {name} is missing. Set {VARIABLE_PREFIX}{}.", name.to_uppercase());
            return secret(name).map(str::to_owned).ok_or_else(|| Fault::Lacking(missing()));
        }
        let give = format!("give it under the environment's `variables`, or with `--var {name}=…`");
        match self.0.get(name) {
            Some(Some(_)) if depth == DEEPEST => {
                Err(invalid(&format!("the variable `{name}` refers to itself"), "give it a value"))
            }
            Some(Some(value)) => self.expand_at(depth + 1, value, secret),
            Some(None) => Err(Fault::Lacking(format!("The variable `{name}` has no value; {give}."))),
            None => {
                let meant = nearest(name, self.0.keys().map(String::as_str));
                let fix = meant.map_or(give, |meant| format!("write `${{{meant}}}`"));
                Err(invalid(&format!("there is no variable `{name}`"), &fix))
            }
        }
    }
}

/// What can be said of a text before any variable is known.
pub fn without_values(text: &str) -> Result<String, Fault> {
    let tail = text.rsplit('}').next().unwrap_or(text);
    if tail.replace("$${", "").contains("${") {
        return Err(never_closed());
    }
    if tail == text { Ok(text.to_owned()) } else { Err(Fault::Lacking("It depends on variables.".into())) }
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
        assert!(["{unset}", "${secrets.OTHER}"].iter().all(|text| matches!(expand(text), Err(Fault::Lacking(_)))));
    }
}
