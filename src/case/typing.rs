//! Makes text of the scalars that only look like numbers, wherever Casebook expects text.

use super::catalogue::{self, Kind};
use super::{Header, Node, Value};

/// After this, `value: 5` and `value: "5"` are the same document, so neither is an edit of the other.
/// Unknown keys keep their types.
pub fn settle_types(document: &mut Node) {
    let Value::Map(entries) = &mut document.value else { return };
    for (key, node) in entries {
        match key.as_str() {
            "steps" | "before" | "after" | "undo" => node.children_mut().for_each(settle_step),
            "credentials" | "tags" | "preconditions" | "postconditions" => {
                as_optional_text(node);
                node.children_mut().for_each(as_optional_text);
            }
            key if Header::TEXT_KEYS.contains(&key) => as_optional_text(node),
            _ => {}
        }
    }
}

fn settle_step(step: &mut Node) {
    as_optional_text(step);
    let Value::Map(entries) = &mut step.value else { return };
    for (key, node) in entries {
        let is_text = |field: &catalogue::Field| field.key == key && matches!(field.kind, Kind::Text | Kind::Prose);
        if key == "value" || catalogue::short_verb(key).is_some_and(|verb| verb.target.is_some()) {
            as_text(node);
        } else if matches!(key.as_str(), "target" | "nav_target") || catalogue::COMMON_FIELDS.iter().any(is_text) {
            as_optional_text(node);
        }
    }
}

fn as_text(node: &mut Node) {
    if let Value::Literal(text) = &mut node.value {
        node.value = Value::Text(std::mem::take(text));
    }
}

/// Exporters write `null` for a field that has nothing in it.
fn as_optional_text(node: &mut Node) {
    if !node.is_absent() {
        as_text(node);
    }
}
