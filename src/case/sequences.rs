//! Joins two edits of a sequence whose items are only ever equal or not, such as lines.

use std::hash::Hash;
use std::ops::Range;

use super::Side;
use super::align::{Hunk, hunks};

/// A stretch that both sides changed, differently, as it stands in each.
pub struct Overlap {
    pub mine: Range<usize>,
    pub theirs: Range<usize>,
}

/// Applies both sides' changes to `base`. Where they overlap, `winner` stands.
pub fn merge_sequences<T: Clone + Ord + Hash>(
    base: &[T],
    mine: &[T],
    theirs: &[T],
    winner: Side,
) -> (Vec<T>, Vec<Overlap>) {
    let (mut merged, mut overlaps, mut copied) = (Vec::new(), Vec::new(), 0);
    for (old, region) in regions(base, mine, theirs) {
        merged.extend_from_slice(&theirs[copied..region.theirs.start]);
        copied = region.theirs.end;
        merged.extend_from_slice(match (&base[old], &mine[region.mine.clone()], &theirs[region.theirs.clone()]) {
            (old, ours, other) if ours == old || ours == other => other,
            (old, ours, other) if other == old => ours,
            (_, ours, other) => {
                overlaps.push(region);
                if winner == Side::Mine { ours } else { other }
            }
        });
    }
    merged.extend_from_slice(&theirs[copied..]);
    (merged, overlaps)
}

/// The stretches of `base` that at least one side changed.
fn regions<T: Ord + Hash>(base: &[T], mine: &[T], theirs: &[T]) -> Vec<(Range<usize>, Overlap)> {
    let sides = [hunks(base, mine), hunks(base, theirs)];
    if both_took_an_item_that_one_moved(base, [mine, theirs], &sides) {
        return vec![(0..base.len(), Overlap { mine: 0..mine.len(), theirs: 0..theirs.len() })];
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
        regions.push((old.clone(), Overlap { mine: range(0), theirs: range(1) }));
    }
    regions
}

/// Merged piecewise, such an item would come back from the dead or be there twice.
fn both_took_an_item_that_one_moved<T: Eq>(base: &[T], lists: [&[T]; 2], sides: &[Vec<Hunk>; 2]) -> bool {
    let took = |side: usize, at: usize| sides[side].iter().any(|hunk| hunk.old.contains(&at));
    let put = |side: usize, item: &T| sides[side].iter().any(|hunk| lists[side][hunk.new.clone()].contains(item));
    (0..base.len()).any(|at| took(0, at) && took(1, at) && (put(0, &base[at]) || put(1, &base[at])))
}
