//! A case as its file holds it: ordered keys, known or not, and scalars as they were typed.

use serde_json::Value as Json;

/// A value and where it came from. Two nodes are equal when their values are, wherever they stand.
#[derive(Debug, Clone, Default)]
pub struct Node {
    pub value: Value,
    /// The line in the file, from 1, or 0 for a node that was not read from one.
    /// A save uses it to recognise a list item that has moved.
    pub line: u32,
}

#[derive(Debug, Clone, Default)]
pub enum Value {
    /// A key with nothing after it.
    #[default]
    Empty,
    Text(String),
    /// An unquoted scalar that JSON spells the same way: `3`, `true`, `null`, but not `00005` or `1.10`.
    Literal(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// The order of a map's keys is layout, not content.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Text(a), Self::Text(b)) | (Self::Literal(a), Self::Literal(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(
                        |(ours, theirs)| {
                            if ours.0 == theirs.0 { ours.1 == theirs.1 } else { b.contains(ours) }
                        },
                    )
            }
            _ => false,
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { value, line: 0 }
    }
}

impl Value {
    /// What an unquoted scalar means.
    pub fn unquoted(text: &str) -> Self {
        let is_literal = matches!(text, "true" | "false" | "null")
            || text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                && text.parse::<serde_json::Number>().is_ok_and(|number| number.to_string() == text);
        match text {
            "" => Self::Empty,
            _ if is_literal => Self::Literal(text.to_owned()),
            _ => Self::Text(text.to_owned()),
        }
    }
}

impl Node {
    pub fn text(text: impl Into<String>) -> Self {
        Value::Text(text.into()).into()
    }

    pub fn unquoted(text: &str) -> Self {
        Value::unquoted(text).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Value::List(items.into_iter().collect()).into()
    }

    pub fn empty_map() -> Self {
        Value::Map(Vec::new()).into()
    }

    /// The text of a scalar; `None` for a list or a map.
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Empty => Some(""),
            Value::Text(text) | Value::Literal(text) => Some(text),
            Value::List(_) | Value::Map(_) => None,
        }
    }

    /// True for nothing, `null` and text of only spaces.
    pub fn is_absent(&self) -> bool {
        match &self.value {
            Value::Empty => true,
            Value::Text(text) => text.trim().is_empty(),
            Value::Literal(text) => text == "null",
            Value::List(_) | Value::Map(_) => false,
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map; none for anything else.
    pub fn entries(&self) -> &[(String, Self)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        match &mut self.value {
            Value::Map(entries) => entries.iter_mut().find(|(name, _)| name == key).map(|(_, node)| node),
            _ => None,
        }
    }

    /// The text under `key`, unless it is absent or not a scalar.
    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key).filter(|node| !node.is_absent()).and_then(Self::as_text)
    }

    /// The scalars of the list under `key`, or the lines of its text.
    pub fn lines_at(&self, key: &str) -> Vec<String> {
        let Some(node) = self.get(key).filter(|node| !node.is_absent()) else { return Vec::new() };
        let lines: Vec<String> = match node.as_text() {
            Some(text) => text.lines().map(str::to_owned).collect(),
            None if node.is_list() => node.items().iter().map(Self::inline).collect(),
            None => vec![node.inline()],
        };
        lines.into_iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect()
    }

    /// The scalars of the list under `key`, or the parts of its text between commas.
    pub fn names_at(&self, key: &str) -> Vec<String> {
        match self.text_at(key) {
            Some(text) => super::Header::split_tags(text),
            None => self.lines_at(key),
        }
    }

    /// Replaces the value under `key`, or adds it last. Anything but a map becomes one first.
    pub fn set(&mut self, key: &str, node: Self) {
        if let Some(existing) = self.get_mut(key) {
            *existing = node;
        } else if let Value::Map(entries) = &mut self.value {
            entries.push((key.to_owned(), node));
        } else {
            self.value = Value::Map(vec![(key.to_owned(), node)]);
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Value::Map(entries) = &mut self.value else { return None };
        let at = entries.iter().position(|(name, _)| name == key)?;
        Some(entries.remove(at).1)
    }

    /// Puts a new entry after the last of the keys `earlier` that is there, or else first.
    pub fn set_after(&mut self, earlier: &[&str], key: &str, node: Self) {
        match &mut self.value {
            Value::Map(entries) if entries.iter().all(|(name, _)| name != key) => {
                let at = entries.iter().rposition(|(name, _)| earlier.contains(&name.as_str()));
                entries.insert(at.map_or(0, |at| at + 1), (key.to_owned(), node));
            }
            _ => self.set(key, node),
        }
    }

    /// Gives an entry another key, in the same place.
    pub fn rename(&mut self, from: &str, to: &str) {
        if let Value::Map(entries) = &mut self.value
            && let Some((key, _)) = entries.iter_mut().find(|(key, _)| key == from)
        {
            *key = to.to_owned();
        }
    }

    /// The items of a list or the values of a map.
    pub fn children_mut(&mut self) -> Box<dyn Iterator<Item = &mut Self> + '_> {
        match &mut self.value {
            Value::List(items) => Box::new(items.iter_mut()),
            Value::Map(entries) => Box::new(entries.iter_mut().map(|(_, node)| node)),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// For a node that goes into another file than it came from.
    pub fn forget_lines(&mut self) {
        self.line = 0;
        self.children_mut().for_each(Self::forget_lines);
    }

    /// The value on one line, for people to read.
    pub fn inline(&self) -> String {
        let nested = |node: &Self| match node.value {
            Value::List(_) => format!("[{}]", node.inline()),
            Value::Map(_) => format!("{{{}}}", node.inline()),
            _ => node.inline(),
        };
        match &self.value {
            Value::Empty => String::new(),
            Value::Text(text) | Value::Literal(text) => text.clone(),
            Value::List(items) => items.iter().map(nested).collect::<Vec<_>>().join(", "),
            Value::Map(entries) => {
                entries.iter().map(|(key, node)| format!("{key}: {}", nested(node))).collect::<Vec<_>>().join(", ")
            }
        }
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Empty => Json::Null,
            Value::Text(text) => Json::String(text.clone()),
            Value::Literal(text) => text.parse().unwrap_or_else(|_| Json::String(text.clone())),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }

    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Value::Empty,
            Json::String(text) => Value::Text(text.clone()),
            Json::Bool(_) | Json::Number(_) => Value::Literal(json.to_string()),
            Json::Array(items) => Value::List(items.iter().map(Self::from_json).collect()),
            Json::Object(map) => {
                Value::Map(map.iter().map(|(key, json)| (key.clone(), Self::from_json(json))).collect())
            }
        }
        .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_scalars_that_json_spells_alike_are_literals() {
        for text in ["3", "-1.5", "true", "null"] {
            assert_eq!(Value::unquoted(text), Value::Literal(text.into()));
        }
        for text in ["00005", "1.10", "no", "12:30", "1e3", "~", "True", "123456789012345678901234567890"] {
            assert_eq!(Value::unquoted(text), Value::Text(text.into()));
        }
    }

    #[test]
    fn key_order_is_not_content_but_item_order_is() {
        let node = |json| Node::from_json(&json);
        assert_eq!(node(json!({"a": 1, "b": 2})), node(json!({"b": 2, "a": 1})));
        assert_ne!(node(json!({"a": 1, "b": 2})), node(json!({"b": 1, "a": 2})));
        assert_ne!(node(json!([1, 2])), node(json!([2, 1])));
    }
}
