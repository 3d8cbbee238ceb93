//! The top-level keys that have an input of their own.

use super::{as_browsers_hold, lines_of, one_a_line, relisted};
use crate::case::{EmulatorSetup, Header, Node};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    /// Text whose spaces count, and that is not shown.
    Password,
    /// A list, typed with commas.
    Commas,
    /// A list, typed one item a line.
    Lines,
}

#[derive(Debug)]
pub struct CoreField {
    /// The key, or two keys joined by a dot.
    pub name: &'static str,
    pub label: &'static str,
    pub shape: Shape,
    pub placeholder: &'static str,
}

const fn field(name: &'static str, label: &'static str, shape: Shape, placeholder: &'static str) -> CoreField {
    CoreField { name, label, shape, placeholder }
}

/// In the order that a new file gets.
pub static CORE_FIELDS: &[CoreField] = &[
    field("id", "Test ID", Shape::Text, "The file's name"),
    field("title", "Title", Shape::Text, "What does this case check?"),
    field("portal", "Portal", Shape::Text, ""),
    field("section", "Section", Shape::Text, ""),
    field("project", "Project", Shape::Text, ""),
    field("priority", "Priority", Shape::Text, ""),
    field("type", "Type", Shape::Text, ""),
    field("reference", "Reference", Shape::Text, ""),
    field("tags", "Tags", Shape::Commas, ""),
    field("base_url", "Base URL", Shape::Text, "The environment's"),
    field("credentials.username", "Username", Shape::Text, "The environment's"),
    field("credentials.password", "Password", Shape::Password, "${secrets.NAME}"),
    field("preconditions", "Preconditions", Shape::Lines, "What must be true first, one a line"),
    field("postconditions", "Postconditions", Shape::Lines, "What must be true at the end, one a line"),
];

/// True for a key that the form shows whole in some other way than as an extra.
pub(super) fn has_input(document: &Node, key: &str) -> bool {
    let is_field = |name: &str| CORE_FIELDS.iter().any(|field| field.name == name);
    let is_group = CORE_FIELDS.iter().any(|field| field.keys().0 == Some(key));
    let group_is_covered = |group: &Node| {
        (group.is_map() || group.is_absent())
            && group.entries().iter().all(|(inner, _)| is_field(&format!("{key}.{inner}")))
    };
    match key {
        "steps" | "created_by" | "edited_by" => true,
        EmulatorSetup::KEY => super::emulator::can_show(document),
        _ if super::lists::has_input(document, key) => true,
        _ if is_group => document.get(key).is_none_or(group_is_covered),
        _ => !key.contains('.') && is_field(key),
    }
}

/// Sets a core field as if `typed` had been typed into its input.
pub fn set_core_field(document: &mut Node, name: &str, typed: &str) {
    CORE_FIELDS.iter().filter(|field| field.name == name).for_each(|field| field.set(document, typed));
}

impl CoreField {
    /// The key of the map that holds the field, if any, and its own.
    fn keys(&self) -> (Option<&'static str>, &'static str) {
        self.name.split_once('.').map_or((None, self.name), |(group, key)| (Some(group), key))
    }

    pub fn shown(&self, document: &Node) -> String {
        let (group, key) = self.keys();
        let Some(parent) = group.map_or(Some(document), |group| document.get(group)) else { return String::new() };
        let text = match parent.get(key).filter(|node| !node.is_absent()) {
            Some(node) if node.is_list() && self.shape == Shape::Lines => one_a_line(node),
            node => node.map(Node::inline).unwrap_or_default(),
        };
        // A one-line input drops line breaks without a trace.
        if self.shape == Shape::Lines { as_browsers_hold(&text) } else { as_browsers_hold(&text).replace('\n', " ") }
    }

    pub(super) fn set(&self, document: &mut Node, typed: &str) {
        let (group, key) = self.keys();
        let Some(group) = group else { return self.set_in(document, key, typed) };
        let mut parent = document.get(group).cloned().unwrap_or_default();
        self.set_in(&mut parent, key, typed);
        if parent.entries().is_empty() {
            document.remove(group);
        } else {
            document.set_after(&self.earlier_keys(), group, parent);
        }
    }

    fn set_in(&self, parent: &mut Node, key: &str, typed: &str) {
        if typed.trim().is_empty() {
            parent.remove(key);
            return;
        }
        let old = parent.get(key);
        let was_text = old.is_some_and(|old| !old.is_absent() && old.as_text().is_some());
        let node = match self.shape {
            Shape::Password => Node::text(typed),
            Shape::Lines if was_text => Node::text(typed),
            Shape::Lines => relisted(old, lines_of(typed)),
            Shape::Commas if !was_text => relisted(old, Header::split_tags(typed)),
            Shape::Text if key == "reference" && old.is_some_and(Node::is_list) => {
                relisted(old, Header::split_tags(typed))
            }
            Shape::Text | Shape::Commas => Node::text(typed.trim()),
        };
        parent.set_after(&self.earlier_keys(), key, node);
    }

    /// The keys, at either level, that read better before this one.
    fn earlier_keys(&self) -> Vec<&'static str> {
        let earlier = CORE_FIELDS.iter().take_while(|field| field.name != self.name);
        let steps = (self.name == "postconditions").then_some("steps");
        earlier.flat_map(|field| field.name.split('.')).chain(steps).collect()
    }
}
