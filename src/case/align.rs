//! Which items of a list were replaced, added or removed.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::Node;

/// The items `old` of one list became the items `new` of the other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// As many items replaced by as many is taken as an edit of each.
pub(super) fn hunks<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for op in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        match op.as_tag_tuple() {
            (DiffTag::Equal, ..) => {}
            (_, old, new) if old.len() == new.len() => {
                hunks.extend(old.zip(new).map(|(old, new)| Hunk { old: old..old + 1, new: new..new + 1 }));
            }
            (_, old, new) => hunks.push(Hunk { old, new }),
        }
    }
    hunks
}

/// Names a place in a case for people: `title`, `step 2 value`, `credentials username`.
pub(super) fn place_of_key(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent} {key}") }
}

pub(super) fn place_of_item(list: &str, index: usize) -> String {
    format!("{} {}", if list == "steps" { "step" } else { list }, index + 1)
}

/// True when two maps start with the same key, as two spellings of one step do.
pub(super) fn same_kind(a: &Node, b: &Node) -> bool {
    matches!((a.entries().first(), b.entries().first()), (Some(a), Some(b)) if a.0 == b.0)
}
