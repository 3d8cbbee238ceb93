//! Splits a run among machines that cannot talk to each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::PlannedCase;

const MOST_SHARDS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub of: usize,
}

/// What a shard's results say of their part in the whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub shard: Shard,
    /// The same for shards that split the same versions of the same cases.
    pub selection: String,
    /// How many cases the shard was given.
    pub cases: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(number, of)| Some((number.parse().ok()?, of.parse().ok()?)));
        match shard {
            Some((number, of)) if (1..=of).contains(&number) && of <= MOST_SHARDS => Ok(Self { number, of }),
            _ => Err(format!("write it like 1/4: a number from 1, out of at most {MOST_SHARDS}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

impl Shard {
    /// Says for each case whether it is this shard's. The order of `cases` makes no difference to that.
    pub fn pick(self, cases: &[&PlannedCase]) -> (Vec<bool>, Share) {
        let mut order: Vec<usize> = (0..cases.len()).collect();
        order.sort_by_key(|&at| (&cases[at].file, &cases[at].id, cases[at].revision.map(|it| it.to_string())));
        let loads: Vec<_> = order.iter().map(|&at| (cases[at].steps.len() + 1, &cases[at].locks[..])).collect();
        let (mut is_ours, mut selection) = (vec![false; cases.len()], blake3::Hasher::new());
        for (at, shard) in order.into_iter().zip(deal(&loads, self.of)) {
            is_ours[at] = shard + 1 == self.number;
            let PlannedCase { file, id, revision, .. } = cases[at];
            let revision = revision.map(|it| it.to_string()).unwrap_or_default();
            selection.update(format!("{file}\0{id}\0{revision}\0{shard}\0").as_bytes());
        }
        let selection = selection.finalize().to_hex()[..16].to_owned();
        let share = Share { shard: self, selection, cases: is_ours.iter().filter(|it| **it).count() };
        (is_ours, share)
    }
}

/// The shard, from 0, of each case with this weight and these locks. The heaviest go first, each to the lightest shard.
fn deal(cases: &[(usize, &[String])], shards: usize) -> Vec<usize> {
    // A case points to an earlier one that it must stay with, or else to itself.
    let mut leaders: Vec<usize> = (0..cases.len()).collect();
    let leader = |leaders: &[usize], mut at: usize| {
        while leaders[at] != at {
            at = leaders[at];
        }
        at
    };
    let mut holders = HashMap::new();
    for (at, lock) in cases.iter().enumerate().flat_map(|(at, (_, locks))| locks.iter().map(move |lock| (at, lock))) {
        let (ours, theirs) = (leader(&leaders, at), leader(&leaders, *holders.entry(lock).or_insert(at)));
        leaders[ours.max(theirs)] = ours.min(theirs);
    }
    let mut groups: BTreeMap<usize, (usize, Vec<usize>)> = BTreeMap::new();
    for (at, (weight, _)) in cases.iter().enumerate() {
        let group = groups.entry(leader(&leaders, at)).or_default();
        group.0 += weight;
        group.1.push(at);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(weight, _)| Reverse(*weight));
    let (mut loads, mut dealt) = (vec![0; shards], vec![0; cases.len()]);
    for (weight, members) in groups {
        let lightest = (0..shards).min_by_key(|&shard| loads[shard]).unwrap_or_default();
        loads[lightest] += weight;
        members.into_iter().for_each(|at| dealt[at] = lightest);
    }
    dealt
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

        #[test]
        fn cases_with_a_lock_in_common_share_a_shard(cases in vec((1..20usize, vec("[a-t]", 0..3)), 0..30), shards in 1..6usize) {
            let cases: Vec<_> = cases.iter().map(|(weight, locks)| (*weight, &locks[..])).collect();
            let dealt = deal(&cases, shards);
            for (a, b) in (0..cases.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                prop_assert!(dealt[a] == dealt[b] || !cases[a].1.iter().any(|lock| cases[b].1.contains(lock)));
            }
        }

        #[test]
        fn free_cases_are_spread_evenly(weights in vec(1..20usize, 0..60), shards in 1..6usize) {
            let dealt = deal(&weights.iter().map(|weight| (*weight, &[][..])).collect::<Vec<_>>(), shards);
            let mut loads = vec![0; shards];
            dealt.iter().zip(&weights).for_each(|(shard, weight)| loads[*shard] += weight);
            prop_assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() < 20);
        }
    }
}
