//! Joins two people's edits of one case.

use std::collections::HashMap;

use super::align::{place_of_item, place_of_key, same_kind};
use super::matching::{certain_origins, fingerprint, likely_origins};
use super::{Node, Value, Written, merge_sequences};

/// A place that both changed, differently. `None` is a removal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conflict {
    pub field: String,
    pub mine: Option<String>,
    pub theirs: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Mine,
    Theirs,
}

/// Applies both sides' changes to `base`. Where they conflict, `winner` stands. The lines of `mine` are those of
/// `base`, or none. The result's are those of `theirs`, the file that it will be written over.
pub fn merge(base: &Node, mine: &Node, theirs: &Node, winner: Side) -> (Node, Vec<Conflict>) {
    let mut merger = Merger { winner, conflicts: Vec::new() };
    let merged = merger.node("", Some(base), Some(mine), Some(theirs)).unwrap_or_default();
    (merged, merger.conflicts)
}

struct Merger {
    winner: Side,
    conflicts: Vec<Conflict>,
}

impl Merger {
    fn node(&mut self, place: &str, base: Option<&Node>, mine: Option<&Node>, theirs: Option<&Node>) -> Option<Node> {
        if mine == base || mine == theirs {
            return theirs.cloned();
        }
        let nothing = Node::default();
        let value = match (base.unwrap_or(&nothing), mine, theirs) {
            (base, Some(mine), Some(theirs)) if mine.is_map() && theirs.is_map() => self.map(place, base, mine, theirs),
            (base, Some(mine), Some(theirs)) if mine.is_list() && theirs.is_list() => {
                Value::List(self.list(place, base.items(), mine.items(), theirs.items()))
            }
            _ if theirs == base => return mine.map(without_lines),
            _ => {
                let (field, mine_text, their_text) =
                    (place.to_owned(), mine.map(Node::inline), theirs.map(Node::inline));
                self.conflicts.push(Conflict { field, mine: mine_text, theirs: their_text });
                return if self.winner == Side::Mine { mine.map(without_lines) } else { theirs.cloned() };
            }
        };
        Some(Node { value, line: theirs.map_or(0, |theirs| theirs.line) })
    }

    fn map(&mut self, place: &str, base: &Node, mine: &Node, theirs: &Node) -> Value {
        let mut keys: Vec<&String> = theirs.entries().iter().map(|(key, _)| key).collect();
        let mut next = 0;
        for (key, _) in mine.entries() {
            next = 1 + keys.iter().position(|known| *known == key).unwrap_or_else(|| {
                keys.insert(next, key);
                next
            });
        }
        let merged = |key: &String| {
            Some((key.clone(), self.node(&place_of_key(place, key), base.get(key), mine.get(key), theirs.get(key))?))
        };
        Value::Map(keys.into_iter().filter_map(merged).collect())
    }

    /// Joins first which items there are and in what order, and then what each holds.
    fn list(&mut self, place: &str, base: &[Node], mine: &[Node], theirs: &[Node]) -> Vec<Node> {
        let origins = [certain_origins(base, mine), likely_origins(base, theirs)];
        let mut survivors: Vec<[Option<&Node>; 2]> = vec![[None; 2]; base.len()];
        for (side, items) in [mine, theirs].into_iter().enumerate() {
            origins[side]
                .iter()
                .zip(items)
                .for_each(|(origin, item)| origin.iter().for_each(|at| survivors[*at][side] = Some(item)));
        }
        // Which item they edited is only a guess once they have also added, removed or moved one.
        let is_in_place = origins[1].iter().copied().eq((0..base.len()).map(Some));
        let can_join = |at: usize| match survivors[at] {
            [Some(ours), Some(other)] => {
                *ours == base[at]
                    || *other == base[at]
                    || is_in_place && same_verb(&base[at], other) && same_verb(&base[at], ours)
            }
            [Some(only), None] | [None, Some(only)] => *only == base[at],
            [None, None] => true,
        };
        let identities = |side: usize, items: &[Node]| -> Vec<Identity> {
            let identity = |(origin, item): (&Option<usize>, &Node)| {
                origin.filter(|at| can_join(*at)).map_or_else(|| Identity::New(fingerprint(item)), Identity::Old)
            };
            origins[side].iter().zip(items).map(identity).collect()
        };
        let old: Vec<Identity> = (0..base.len()).map(Identity::Old).collect();
        let (order, overlaps) = merge_sequences(&old, &identities(0, mine), &identities(1, theirs), self.winner);
        let text = |items: &[Node]| items.iter().map(Node::inline).reduce(|a, b| format!("{a}\n{b}"));
        self.conflicts.extend(overlaps.into_iter().map(|at| Conflict {
            field: place_of_item(place, at.mine.start),
            mine: text(&mine[at.mine]),
            theirs: text(&theirs[at.theirs]),
        }));

        let new: HashMap<u64, Node> = mine
            .iter()
            .map(without_lines)
            .chain(theirs.iter().cloned())
            .map(|item| (fingerprint(&item), item))
            .collect();
        let item = |(number, identity): (usize, Identity)| match identity {
            Identity::New(print) => new.get(&print).cloned(),
            Identity::Old(at) => match survivors[at] {
                [Some(ours), None] => Some(without_lines(ours)),
                [None, other] => other.cloned(),
                [ours, other] => self.node(&place_of_item(place, number), Some(&base[at]), ours, other),
            },
        };
        order.into_iter().enumerate().filter_map(item).collect()
    }
}

/// An item of a list: one of the base's, or else known by its content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Identity {
    Old(usize),
    New(u64),
}

/// A verb need not be a step's first key. Once a step has one, its `action` is only a label, so an edit of that
/// would no longer change what it does.
fn same_verb(a: &Node, b: &Node) -> bool {
    let verb = |step: &Node| Written::of(step).ok().map(|written| written.verb.name);
    same_kind(a, b) && verb(a) == verb(b)
}

fn without_lines(node: &Node) -> Node {
    let mut node = node.clone();
    node.forget_lines();
    node
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value as Json, json};

    fn merged(base: Json, mine: Json, theirs: Json) -> (Json, Vec<String>) {
        let [mut base, mut mine, theirs] = [base, mine, theirs].map(|json| Node::from_json(&json));
        // As a form does, each step keeps the line of the one that it began as: here, the one with its first letter.
        for step in
            [&mut base, &mut mine].into_iter().filter_map(|case| case.get_mut("steps")).flat_map(Node::children_mut)
        {
            step.line = u32::from(step.entries()[0].1.inline().as_bytes()[0].to_ascii_lowercase());
        }
        let (node, conflicts) = merge(&base, &mine, &theirs, Side::Mine);
        (node.to_json(), conflicts.into_iter().map(|conflict| conflict.field).collect())
    }

    fn clicks(labels: &str) -> Json {
        json!({"steps": labels.split(' ').map(|label| json!({"click": label})).collect::<Vec<_>>()})
    }

    #[test]
    fn different_fields_merge_and_the_same_field_conflicts() {
        let base = json!({"title": "A", "priority": "Low", "note": "x"});
        let mine = json!({"title": "B", "priority": "Low"});
        assert_eq!(
            merged(base.clone(), mine.clone(), json!({"title": "A", "priority": "High", "note": "x", "type": "T"})),
            (json!({"title": "B", "priority": "High", "type": "T"}), vec![])
        );
        assert_eq!(merged(base, mine, json!({"title": "C", "priority": "Low", "note": "y"})).1, ["title", "note"]);
    }

    #[test]
    fn edits_of_different_steps_merge() {
        for (mine, theirs, both) in [
            ("A b c", "a B c", "A B c"),
            ("a b c d", "a b C", "a b C d"),
            ("b c", "a b c d", "b c d"),
            ("z a b c", "A b c", "z A b c"),
            ("b a c", "a b C", "b a C"),
            ("a c", "a c", "a c"),
            ("b c a", "A b c", "b c A"),
        ] {
            assert_eq!(
                merged(clicks("a b c"), clicks(mine), clicks(theirs)),
                (clicks(both), vec![]),
                "{mine} + {theirs}"
            );
        }
    }

    #[test]
    fn different_fields_of_one_step_merge() {
        let step = |label, value| json!({"steps": [{"fill": label, "value": value}]});
        assert_eq!(merged(step("a", "1"), step("A", "1"), step("a", "2")), (step("A", "2"), vec![]));
    }

    #[test]
    fn clashing_edits_of_steps_conflict() {
        for (mine, theirs) in [("a X c", "a Y c"), ("a c", "a B c"), ("a b c x", "a b c y"), ("b c a", "b c")] {
            assert_eq!(merged(clicks("a b c"), clicks(mine), clicks(theirs)).1.len(), 1, "{mine} + {theirs}");
        }
    }

    #[test]
    fn their_edit_stays_on_its_step_however_mine_have_shifted() {
        let theirs = json!({"steps": [{"click": "a"}, {"click": "b"}, {"click": "c", "in": "row"}]});
        let both = json!({"steps": [{"click": "a"}, {"click": "C", "in": "row"}, {"click": "z"}]});
        assert_eq!(merged(clicks("a b c"), clicks("a C z"), theirs.clone()), (both, vec![]));
        assert_eq!(merged(clicks("a b c"), clicks("a b z"), theirs).1, ["step 3"]);
    }

    #[test]
    fn the_loser_of_a_conflict_keeps_their_other_edits() {
        assert_eq!(
            merged(clicks("a b c"), clicks("A b c"), clicks("Y b C")),
            (clicks("A b C"), vec!["step 1 click".into()])
        );
    }
}
