//! Recognising the items of a list after an edit.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use similar::{Algorithm, DiffOp};

use super::{Node, Value};

/// Beyond this many pairs of edited items, they are paired in order instead of by likeness.
const MOST_PAIRS: usize = 40_000;

/// For each new item, the old one that it is.
pub fn origins(old: &[Node], new: &[Node]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::of(old, new);
    pairs.by_line();
    let has_lines = pairs.origins.iter().any(Option::is_some);
    pairs.by_content();
    pairs.by_likeness(has_lines);
    pairs.origins
}

/// As [`origins`], without guessing: an edited item is known only by its line.
pub(super) fn certain_origins(old: &[Node], new: &[Node]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::of(old, new);
    pairs.by_line();
    pairs.by_content();
    pairs.origins
}

/// As [`origins`], for items whose lines are of another text.
pub(super) fn likely_origins(old: &[Node], new: &[Node]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::of(old, new);
    pairs.by_content();
    pairs.by_likeness(false);
    pairs.origins
}

/// Marks the most new items that are still in their old order. The others have moved or are new.
pub fn unmoved(origins: &[Option<usize>]) -> Vec<bool> {
    let mut run_ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; origins.len()];
    for at in (0..origins.len()).filter(|at| origins[*at].is_some()) {
        let length = run_ends.partition_point(|end| origins[*end] < origins[at]);
        previous[at] = length.checked_sub(1).map(|shorter| run_ends[shorter]);
        match run_ends.get_mut(length) {
            Some(end) => *end = at,
            None => run_ends.push(at),
        }
    }
    let mut is_unmoved = vec![false; origins.len()];
    for at in std::iter::successors(run_ends.last().copied(), |at| previous[*at]) {
        is_unmoved[at] = true;
    }
    is_unmoved
}

struct Pairs<'a> {
    old: &'a [Node],
    new: &'a [Node],
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairs<'a> {
    fn of(old: &'a [Node], new: &'a [Node]) -> Self {
        Self { old, new, origins: vec![None; new.len()], is_taken: vec![false; old.len()] }
    }

    fn pair(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.origins[new].is_none() {
            (self.is_taken[old], self.origins[new]) = (true, Some(old));
        }
    }

    fn unpaired(&self) -> (Vec<usize>, Vec<usize>) {
        (
            (0..self.old.len()).filter(|at| !self.is_taken[*at]).collect(),
            (0..self.new.len()).filter(|at| self.origins[*at].is_none()).collect(),
        )
    }

    /// A line that several items share, as in `[a, b]`, names none. Of an item and its copy, the unedited one wins.
    fn by_line(&mut self) {
        let mut on_line = HashMap::new();
        for (at, item) in self.old.iter().enumerate() {
            on_line.entry(item.line).and_modify(|only| *only = None).or_insert(Some(at));
        }
        for must_be_equal in [true, false] {
            for (new, item) in self.new.iter().enumerate() {
                if let Some(&Some(old)) = on_line.get(&item.line)
                    && (!must_be_equal || self.old[old] == *item)
                {
                    self.pair(old, new);
                }
            }
        }
    }

    /// A diff comes first, so that of several equal items the ones in their places are paired.
    fn by_content(&mut self) {
        let (old, new) = self.unpaired();
        let old_prints: Vec<u64> = old.iter().map(|at| fingerprint(&self.old[*at])).collect();
        let new_prints: Vec<u64> = new.iter().map(|at| fingerprint(&self.new[*at])).collect();
        for op in similar::capture_diff_slices(Algorithm::Myers, &old_prints, &new_prints) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                (0..len).for_each(|step| self.pair(old[old_index + step], new[new_index + step]));
            }
        }
        let mut waiting: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (old, print) in old.into_iter().zip(old_prints).filter(|(old, _)| !self.is_taken[*old]) {
            waiting.entry(print).or_default().push_back(old);
        }
        for (new, print) in new.into_iter().zip(new_prints) {
            if self.origins[new].is_none()
                && let Some(old) = waiting.get_mut(&print).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
    }

    /// An edited item stands where the old one stood and shares something with it, or shares most of it.
    /// Where items carry their lines, one without a line has not come from elsewhere.
    fn by_likeness(&mut self, has_lines: bool) {
        let (old, new) = self.unpaired();
        if old.len() * new.len() > MOST_PAIRS {
            return old.into_iter().zip(new).for_each(|(old, new)| self.pair(old, new));
        }
        let fixed: Vec<(usize, usize)> = (unmoved(&self.origins).into_iter().enumerate())
            .filter_map(|(new, is_unmoved)| Some((self.origins[new].filter(|_| is_unmoved)?, new)))
            .collect();
        let mut candidates = Vec::new();
        for (old_rank, &old) in old.iter().enumerate() {
            for (new_rank, &new) in new.iter().enumerate() {
                let in_place = fixed.partition_point(|it| it.0 < old) == fixed.partition_point(|it| it.1 < new);
                let likeness = likeness(&self.old[old], &self.new[new]);
                if in_place && likeness > 0.0 || !has_lines && likeness >= 0.6 {
                    let score = likeness + if in_place { 0.25 } else { 0.0 };
                    candidates.push((score, old_rank.abs_diff(new_rank), old, new));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        candidates.into_iter().for_each(|(.., old, new)| self.pair(old, new));
    }
}

/// From 0 for nothing in common to 1 for equal.
fn likeness(old: &Node, new: &Node) -> f64 {
    match (&old.value, &new.value) {
        _ if old == new => 1.0,
        (Value::Map(ours), Value::Map(theirs)) => {
            let entry = |(key, node): &(String, Node)| match new.get(key) {
                Some(other) => 0.2 + 0.8 * likeness(node, other),
                None if theirs.iter().any(|(_, other)| other == node) => 0.5,
                None => 0.0,
            };
            2.0 * ours.iter().map(entry).sum::<f64>() / (ours.len() + theirs.len()) as f64
        }
        _ => match (old.as_text(), new.as_text()) {
            (Some(old), Some(new)) => 0.05 + 0.75 * shared_ends(old.as_bytes(), new.as_bytes()),
            _ => 0.05,
        },
    }
}

/// The share of two texts that an edit in one place would have left alone.
fn shared_ends(a: &[u8], b: &[u8]) -> f64 {
    let front = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let back = a[front..].iter().rev().zip(b[front..].iter().rev()).take_while(|(a, b)| a == b).count();
    (front + back) as f64 / a.len().max(b.len()).max(1) as f64
}

/// The same for equal nodes, whatever the order of their keys.
pub(super) fn fingerprint(node: &Node) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    match &node.value {
        Value::List(items) => hash(items.iter().map(fingerprint).collect::<Vec<_>>()),
        Value::Map(entries) => entries.iter().fold(0, |sum, (key, node)| sum ^ hash((key, fingerprint(node)))),
        _ => hash(node.as_text()),
    }
}
