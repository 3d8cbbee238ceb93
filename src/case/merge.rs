//! Joins two people's edits of one case.

use std::ops::Range;

use super::align::{Hunk, hunks, place_of_item, place_of_key, same_kind};
use super::{Node, Value};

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

/// Applies both sides' changes to `base`. Where they conflict, `winner` stands. The result's lines are those of
/// `theirs`, the file that it will be written over.
pub fn merge(base: &Node, mine: &Node, theirs: &Node, winner: Side) -> (Node, Vec<Conflict>) {
    let mut merger = Merger { winner, conflicts: Vec::new() };
    let mut mine = mine.clone();
    mine.forget_lines();
    let merged = merger.node("", Some(base), Some(&mine), Some(theirs)).unwrap_or_default();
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
            _ if theirs == base => return mine.cloned(),
            _ => {
                let (field, mine_text, their_text) =
                    (place.to_owned(), mine.map(Node::inline), theirs.map(Node::inline));
                self.conflicts.push(Conflict { field, mine: mine_text, theirs: their_text });
                return if self.winner == Side::Mine { mine } else { theirs }.cloned();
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

    fn list(&mut self, place: &str, base: &[Node], mine: &[Node], theirs: &[Node]) -> Vec<Node> {
        let mut merged = Vec::new();
        let mut copied = 0;
        for region in regions(base, mine, theirs) {
            merged.extend_from_slice(&theirs[copied..region.theirs.start]);
            copied = region.theirs.end;
            let place = place_of_item(place, region.mine.start);
            match (&base[region.base], &mine[region.mine], &theirs[region.theirs]) {
                (old, ours, other) if ours == old || ours == other => merged.extend_from_slice(other),
                ([old], [ours], [other])
                    if [ours, other].iter().all(|new| same_kind(old, new) && (old == *new || !base.contains(new))) =>
                {
                    merged.extend(self.node(&place, Some(old), Some(ours), Some(other)));
                }
                (old, ours, other) if other == old => merged.extend_from_slice(ours),
                (_, ours, other) => {
                    let text = |items: &[Node]| items.iter().map(Node::inline).reduce(|a, b| format!("{a}\n{b}"));
                    self.conflicts.push(Conflict { field: place, mine: text(ours), theirs: text(other) });
                    merged.extend_from_slice(if self.winner == Side::Mine { ours } else { other });
                }
            }
        }
        merged.extend_from_slice(&theirs[copied..]);
        merged
    }
}

/// A stretch of a list that at least one side changed, as it stands in all three.
struct Region {
    base: Range<usize>,
    mine: Range<usize>,
    theirs: Range<usize>,
}

fn regions(base: &[Node], mine: &[Node], theirs: &[Node]) -> Vec<Region> {
    let sides = [hunks(base, mine), hunks(base, theirs)];
    if both_took_an_item_that_one_moved(base, [mine, theirs], &sides) {
        return vec![Region { base: 0..base.len(), mine: 0..mine.len(), theirs: 0..theirs.len() }];
    }
    let mut all: Vec<(usize, &Hunk)> =
        (0..2).flat_map(|side| sides[side].iter().map(move |hunk| (side, hunk))).collect();
    all.sort_by_key(|(_, hunk)| (hunk.old.start, hunk.old.end));
    // How far each side's items have shifted from the base's.
    let mut shift = [0isize; 2];
    let mut regions = Vec::new();
    let mut all = all.into_iter().peekable();
    while let Some((_, first)) = all.peek() {
        let (mut old, before) = (first.old.clone(), shift);
        while let Some((side, hunk)) = all.next_if(|(_, hunk)| hunk.old.start < old.end || hunk.old == old) {
            old.end = old.end.max(hunk.old.end);
            shift[side] += hunk.new.len() as isize - hunk.old.len() as isize;
        }
        let range =
            |side: usize| old.start.saturating_add_signed(before[side])..old.end.saturating_add_signed(shift[side]);
        regions.push(Region { mine: range(0), theirs: range(1), base: old });
    }
    regions
}

/// Merged piecewise, such an item would come back from the dead or be there twice.
fn both_took_an_item_that_one_moved(base: &[Node], lists: [&[Node]; 2], sides: &[Vec<Hunk>; 2]) -> bool {
    let took = |side: usize, at: usize| sides[side].iter().any(|hunk| hunk.old.contains(&at));
    let put = |side: usize, item: &Node| sides[side].iter().any(|hunk| lists[side][hunk.new.clone()].contains(item));
    (0..base.len()).any(|at| took(0, at) && took(1, at) && (put(0, &base[at]) || put(1, &base[at])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value as Json, json};

    fn merged(base: Json, mine: Json, theirs: Json) -> (Json, Vec<String>) {
        let [base, mine, theirs] = [base, mine, theirs].map(|json| Node::from_json(&json));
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
        assert_eq!(merged(step("a", "1"), step("b", "1"), step("a", "2")), (step("b", "2"), vec![]));
    }

    #[test]
    fn clashing_edits_of_steps_conflict() {
        for (mine, theirs) in
            [("a X c", "a Y c"), ("a c", "a B c"), ("a b c x", "a b c y"), ("b c a", "b c"), ("b c a", "A b c")]
        {
            assert_eq!(merged(clicks("a b c"), clicks(mine), clicks(theirs)).1.len(), 1, "{mine} + {theirs}");
        }
    }

    #[test]
    fn the_loser_of_a_conflict_keeps_their_other_edits() {
        assert_eq!(
            merged(clicks("a b c"), clicks("X b c"), clicks("Y b C")),
            (clicks("X b C"), vec!["step 1 click".into()])
        );
    }
}
