//! Keys that have no input of their own, shown as rows of key and value.

use super::as_browsers_hold;
use crate::case::{Node, Problem, Value};
use crate::formats::yaml;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extra {
    /// The key as the file has it; empty for a new row.
    pub was: String,
    pub key: String,
    pub value: String,
    /// The value is a list or a map, written as YAML.
    pub is_yaml: bool,
}

impl Extra {
    fn of(key: &str, node: &Node) -> Self {
        let value = node.as_text().map_or_else(|| yaml::write(node).trim_end().to_owned(), str::to_owned);
        Self {
            was: key.to_owned(),
            key: key.to_owned(),
            value: as_browsers_hold(&value),
            is_yaml: node.as_text().is_none(),
        }
    }

    /// True for a new row without a value.
    pub fn is_blank(&self) -> bool {
        self.value.is_empty() && (self.was.is_empty() || self.key.trim().is_empty())
    }

    fn node(&self, old: Option<&Node>) -> Result<Node, Problem> {
        match old {
            Some(old) if Self::of(&self.key, old).value == self.value => Ok(old.clone()),
            _ if self.is_yaml => {
                let mut node = yaml::read(self.value.as_bytes()).map_err(|problem| {
                    Problem::new(0, format!("`{}`, line {}: {}", self.key, problem.line, problem.fault), problem.fix)
                })?;
                node.forget_lines();
                Ok(node)
            }
            Some(Node { value: Value::Text(_), .. }) => Ok(Node::text(&self.value)),
            _ => Ok(Value::unquoted(&self.value).into()),
        }
    }
}

/// A key that an input could not hold has no row, and so stays as it is.
fn has_row(key: &str, has_input: impl Fn(&str) -> bool) -> bool {
    !has_input(key) && !key.is_empty() && !key.contains(char::is_control)
}

pub(super) fn shown(map: &Node, has_input: impl Fn(&str) -> bool) -> Vec<Extra> {
    map.entries().iter().filter(|(key, _)| has_row(key, &has_input)).map(|(key, node)| Extra::of(key, node)).collect()
}

/// `was` starts a row.
pub(super) fn take_input(extras: &mut Vec<Extra>, name: &str, value: String) {
    match (name, extras.last_mut()) {
        ("was", _) => extras.push(Extra { was: value, ..Extra::default() }),
        ("key", Some(extra)) => extra.key = value,
        ("value", Some(extra)) => extra.value = value,
        ("yaml", Some(extra)) => (extra.value, extra.is_yaml) = (value, true),
        _ => {}
    }
}

/// Makes the keys without an input what the rows say, each in its old place.
pub(super) fn apply(extras: &[Extra], map: &mut Node, has_input: impl Fn(&str) -> bool) -> Result<(), Problem> {
    let mut rows: Vec<&Extra> = extras.iter().filter(|row| !row.is_blank()).collect();
    let mut entries: Vec<(String, Node)> = Vec::new();
    let entry = |row: &Extra, old: Option<&Node>| {
        let key = if row.key == row.was { &row.key } else { row.key.trim() };
        if key.is_empty() {
            return Err(Problem::new(
                0,
                format!("the value `{}` has no key", row.value),
                "name its key, or remove the row",
            ));
        }
        if has_input(key) {
            return Err(Problem::new(0, format!("`{key}` has an input of its own"), "use that, and remove this row")
                .at_key(key));
        }
        Ok((key.to_owned(), row.node(old).map_err(|problem| problem.at_key(key))?))
    };
    for (key, node) in map.entries() {
        if !has_row(key, &has_input) {
            entries.push((key.clone(), node.clone()));
        } else if let Some(at) = rows.iter().position(|row| row.was == *key) {
            entries.push(entry(rows.remove(at), Some(node))?);
        }
    }
    for row in rows {
        entries.push(entry(row, None)?);
    }
    let mut seen = std::collections::HashSet::new();
    if let Some((key, _)) = entries.iter().find(|(key, _)| !seen.insert(key)) {
        return Err(Problem::new(0, format!("the key `{key}` is there twice"), "remove one of them").at_key(key));
    }
    if map.is_map() || !entries.is_empty() {
        map.value = Value::Map(entries);
    }
    Ok(())
}
