//! A JSON document whose numbers stay as they were written, searched by JSONPath.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::de::Error;
use serde_json::value::RawValue;
use serde_json_path::{JsonPath, PathElement};

use crate::case::{Node, Value};

/// As serde_json's own.
const DEEPEST: usize = 128;

pub struct Document {
    searched: OnceLock<serde_json::Value>,
    /// `searched` has rounded `10.50` and ids of twenty digits.
    exact: Node,
}

impl Document {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        Ok(Self { searched: serde_json::from_str::<serde_json::Value>(text)?.into(), exact: read(text)? })
    }

    pub fn of(node: Node) -> Self {
        Self { searched: OnceLock::new(), exact: node }
    }

    pub fn root(&self) -> &Node {
        &self.exact
    }

    pub fn find(&self, path: &JsonPath) -> Vec<&Node> {
        let descend = |node, element: &PathElement<'_>| match element {
            // The keys of a parsed map are in order.
            PathElement::Name(name) => match Node::entries(node).binary_search_by(|(key, _)| key.as_str().cmp(name)) {
                Ok(at) => Some(&Node::entries(node)[at].1),
                Err(_) => Node::get(node, name),
            },
            PathElement::Index(index) => Node::items(node).get(*index),
        };
        let found = path.query_located(self.searched.get_or_init(|| self.exact.to_json()));
        found.locations().filter_map(|location| location.iter().try_fold(&self.exact, descend)).collect()
    }
}

/// For a text that is not searched.
pub fn read(text: &str) -> serde_json::Result<Node> {
    exact(serde_json::from_str(text)?, 0)
}

fn exact(raw: &RawValue, depth: usize) -> serde_json::Result<Node> {
    if depth == DEEPEST {
        return Err(Error::custom("recursion limit exceeded"));
    }
    let text = raw.get();
    let value = match text.as_bytes().first() {
        Some(b'"') => Value::Text(serde_json::from_str(text)?),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            let mut nodes = Vec::with_capacity(items.len());
            for item in items {
                nodes.push(exact(item, depth + 1)?);
            }
            Value::List(nodes)
        }
        Some(b'{') => {
            let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            let mut nodes = Vec::with_capacity(entries.len());
            for (key, raw) in entries {
                nodes.push((key, exact(raw, depth + 1)?));
            }
            Value::Map(nodes)
        }
        _ => Value::Literal(text.to_owned()),
    };
    Ok(value.into())
}

/// A node as JSON, with its numbers as they were written.
pub fn write(node: &Node) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match &node.value {
        Value::Empty => "null".to_owned(),
        Value::Literal(text) => text.clone(),
        Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", items.iter().map(write).collect::<Vec<_>>().join(",")),
        Value::Map(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(key, node)| format!("{}:{}", quoted(key), write(node))).collect();
            format!("{{{}}}", entries.join(","))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_not_rounded() {
        let text = r#"{"a":[{"id":123456789012345678901234567890,"price":10.50,"s":"\"é"}],"b":null}"#;
        let document = Document::parse(text).unwrap();
        assert_eq!(write(document.root()), text);
        let found = document.find(&JsonPath::parse("$.a[?@.price > 10].id").unwrap());
        assert_eq!(found[0].as_text(), Some("123456789012345678901234567890"));
    }
}
