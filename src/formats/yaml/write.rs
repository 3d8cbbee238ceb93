//! A [`Node`] as new YAML.

use super::scalar::{self, Context, Lines};
use crate::case::{Node, Value};

/// YAML looks only about this far for the colon that makes a text a key.
const LONGEST_UNMARKED_KEY: usize = 1000;

/// Writes a new file in block style.
pub fn write(document: &Node) -> String {
    Style::default().document(document)
}

/// The habits of a file, which new lines in it follow.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// How far a map is indented below its key.
    pub map_indent: usize,
    /// How far a list's dashes are indented below its key.
    pub list_indent: usize,
    /// From a dash to its item.
    pub dash_width: usize,
    /// False puts text of several lines in quotes, where no neighbouring line can become part of it.
    pub block_scalars: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { map_indent: 2, list_indent: 2, dash_width: 2, block_scalars: true }
    }
}

/// What a value follows: a key or a dash, in this column.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub column: usize,
    pub is_key: bool,
}

impl Style {
    pub fn document(&self, document: &Node) -> String {
        match &document.value {
            Value::Empty => String::new(),
            _ if has_members(document) => self.members(document, 0),
            _ => inline(document, Context::Block) + "\n",
        }
    }

    /// The lines of one map entry, or of one list item if there is no key.
    pub fn member(&self, key: Option<&str>, node: &Node, column: usize) -> String {
        let margin = " ".repeat(column);
        let head = match key.map(|key| scalar::inline(key, Context::Block)) {
            Some(key) if key.len() > LONGEST_UNMARKED_KEY => format!("? {key}\n{margin}:"),
            Some(key) => key + ":",
            None => "-".to_owned(),
        };
        let (beside, below) = self.value(node, Head { column, is_key: key.is_some() });
        match key {
            None if has_members(node) => format!("{margin}-{}", &below[column + 1..]),
            _ if beside.is_empty() => format!("{margin}{head}\n{below}"),
            Some(_) => format!("{margin}{head} {beside}\n{below}"),
            None => format!("{margin}{head:0$}{beside}\n{below}", self.dash_width),
        }
    }

    /// What stands beside a key or dash, and the lines below it.
    pub fn value(&self, node: &Node, head: Head) -> (String, String) {
        let indent = match node.value {
            _ if !head.is_key => self.dash_width,
            Value::List(_) => self.list_indent,
            _ => self.map_indent,
        };
        let as_block = match &node.value {
            Value::Text(text) if self.block_scalars && text.contains('\n') => {
                scalar::block(text, Lines::Literal, head.column + indent)
            }
            _ => has_members(node).then(|| (String::new(), self.members(node, head.column + indent))),
        };
        as_block.unwrap_or_else(|| (inline(node, Context::Block), String::new()))
    }

    fn members(&self, node: &Node, column: usize) -> String {
        let items = node.items().iter().map(|item| self.member(None, item, column));
        items.chain(node.entries().iter().map(|(key, node)| self.member(Some(key), node, column))).collect()
    }
}

pub(super) fn has_members(node: &Node) -> bool {
    !node.items().is_empty() || !node.entries().is_empty()
}

/// The value on one line.
pub(super) fn inline(node: &Node, context: Context) -> String {
    let joined = |members: Vec<String>| members.join(", ");
    match &node.value {
        Value::Empty => String::new(),
        Value::Literal(text) => text.clone(),
        Value::Text(text) => scalar::inline(text, context),
        Value::List(items) => format!("[{}]", joined(items.iter().map(|item| flow_member(None, item)).collect())),
        Value::Map(entries) => {
            format!("{{{}}}", joined(entries.iter().map(|(key, node)| flow_member(Some(key), node)).collect()))
        }
    }
}

pub(super) fn flow_member(key: Option<&str>, node: &Node) -> String {
    match key {
        Some(key) => {
            let key = scalar::inline(key, Context::Flow);
            let mark = if key.len() > LONGEST_UNMARKED_KEY { "? " } else { "" };
            format!("{mark}{key}: {}", inline(node, Context::Flow))
        }
        None if node.value == Value::Empty => "null".to_owned(),
        None => inline(node, Context::Flow),
    }
}
