//! A short-form step, as the grammar builds it.

use crate::case::{Node, Value};

/// Verbs that look for something on the page, so that `in` can narrow them.
const SCOPED: &str = "click double_click right_click hover check uncheck fill select type_keys upload download drag \
    scroll remember expect_text expect_no_text expect_value expect_state expect_count expect_rows expect_options \
    expect_cell expect_sorted expect_order expect_field";

#[derive(Debug, Clone, PartialEq)]
pub struct Draft(pub Node);

impl Draft {
    pub fn new(verb: &str, target: impl Into<String>) -> Self {
        Self(Node::empty_map()).with(verb, target)
    }

    pub fn with(self, key: &str, text: impl Into<String>) -> Self {
        self.with_node(key, Node::text(text))
    }

    pub fn with_node(mut self, key: &str, node: Node) -> Self {
        self.0.set(key, node);
        self
    }

    pub fn nth(self, nth: Option<usize>) -> Self {
        match nth {
            Some(nth) => self.with_node("nth", Value::Literal(nth.to_string()).into()),
            None => self,
        }
    }

    /// The same control, for another verb.
    pub fn turned_into(&self, verb: &str) -> Self {
        let mut turned = self.clone();
        turned.0.rename(self.verb(), verb);
        turned
    }

    pub fn verb(&self) -> &str {
        self.0.entries().first().map_or("", |(verb, _)| verb)
    }

    pub fn target(&self) -> &str {
        self.0.text_at(self.verb()).unwrap_or_default()
    }

    pub fn is_check(&self) -> bool {
        self.verb().starts_with("expect_")
    }

    /// Such a check also passes where it looks in the wrong place.
    pub fn checks_absence(&self) -> bool {
        self.verb() == "expect_no_text" || self.verb() == "expect_state" && self.0.text_at("value") == Some("hidden")
    }

    pub fn can_be_scoped(&self) -> bool {
        SCOPED.split(' ').any(|verb| verb == self.verb())
    }

    pub fn alone(self) -> Option<Vec<Self>> {
        Some(vec![self])
    }
}
