//! What changed between two runs.

use std::collections::{HashMap, HashSet, VecDeque};

use super::reports::stored_run;
use super::signature::needs_a_look;
use crate::app::{App, Result, RunCase, RunSummary};
use crate::db::run_cases::{self, CaseFilter};
use crate::db::{Conn, rollups, runs};
use crate::run::Outcome;

/// Breaking and being fixed are two changes, so a third is the first that suggests chance.
pub(in crate::app) const FLIPS_OF_A_FLAKY_CASE: usize = 3;

/// A case in the two runs. A run in which it was skipped or has not ended counts as not having it.
pub struct Pair {
    /// As the later run has it, or else the earlier.
    pub case: RunCase,
    pub before: Option<Outcome>,
    pub after: Option<Outcome>,
}

#[derive(Default)]
pub struct Comparison {
    /// `None` when there is no earlier run to compare with.
    pub earlier: Option<RunSummary>,
    pub newly_failing: Vec<Pair>,
    pub fixed: Vec<Pair>,
    /// Those that changed, and keep changing.
    pub flaky: Vec<Pair>,
    pub still_failing: Vec<Pair>,
    pub added: Vec<Pair>,
    pub gone: Vec<Pair>,
    pub still_passing: usize,
}

impl Pair {
    pub(super) fn has_changed(&self) -> bool {
        let plain = |verdict: Option<Outcome>| verdict.map(|it| if it.is_pass() { Outcome::Passed } else { it });
        plain(self.before) != plain(self.after) && self.case.quarantine.is_none()
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.before.is_some_and(needs_a_look) && self.after.is_some_and(Outcome::is_pass)
    }
}

/// How often a text of `P` and `F` changes from one to the other.
pub(in crate::app) fn flips(recent: &str) -> usize {
    recent.as_bytes().windows(2).filter(|pair| pair[0] != pair[1]).count()
}

impl App {
    /// Compares a run with `earlier`, or else with the previous run like it.
    pub fn compare_runs(&self, id: i64, earlier: Option<i64>) -> Result<Comparison> {
        let conn = &mut *self.db.conn()?;
        let run = stored_run(conn, id)?;
        let Some(earlier) = earlier.map_or_else(|| runs::previous(conn, &run), |given| Ok(Some(given)))? else {
            return Ok(Comparison::default());
        };
        let mut comparison =
            Comparison { earlier: Some(RunSummary::of(stored_run(conn, earlier)?)), ..Comparison::default() };
        let pairs = pairs(conn, earlier, id)?;
        let changed: Vec<&str> = pairs.iter().filter(|it| it.before != it.after).map(|it| &*it.case.case_key).collect();
        let flaky: HashSet<String> = rollups::recent(conn, &changed, run.environment.as_deref().unwrap_or_default())?
            .into_iter()
            .filter_map(|(key, recent)| (flips(&recent) >= FLIPS_OF_A_FLAKY_CASE).then_some(key))
            .collect();
        for pair in pairs {
            match (pair.before.map(Outcome::is_pass), pair.after.map(Outcome::is_pass)) {
                (None, _) => comparison.added.push(pair),
                (_, None) => comparison.gone.push(pair),
                (Some(true), Some(true)) => comparison.still_passing += 1,
                (Some(false), Some(false)) => comparison.still_failing.push(pair),
                _ if flaky.contains(&pair.case.case_key) => comparison.flaky.push(pair),
                (Some(true), Some(false)) => comparison.newly_failing.push(pair),
                (Some(false), Some(true)) => comparison.fixed.push(pair),
            }
        }
        Ok(comparison)
    }
}

pub(super) fn pairs(conn: &mut Conn, earlier: i64, later: i64) -> Result<Vec<Pair>> {
    let mut cases_of = |run| -> Result<Vec<RunCase>> {
        let mut cases = run_cases::all(conn, run, &CaseFilter::default())?;
        cases.retain(|case| case.outcome().is_some_and(|verdict| verdict != Outcome::Skipped));
        Ok(cases)
    };
    // An uploaded file may hold several tests of one name.
    let mut unpaired: HashMap<String, VecDeque<RunCase>> = HashMap::new();
    for case in cases_of(earlier)? {
        unpaired.entry(case.case_key.clone()).or_default().push_back(case);
    }
    let paired = |case: RunCase| {
        let before = unpaired.get_mut(&case.case_key).and_then(VecDeque::pop_front).and_then(|case| case.outcome());
        Pair { before, after: case.outcome(), case }
    };
    let mut pairs: Vec<Pair> = cases_of(later)?.into_iter().map(paired).collect();
    let mut gone: Vec<RunCase> = unpaired.into_values().flatten().collect();
    gone.sort_by_key(|case| case.position);
    pairs.extend(gone.into_iter().map(|case| Pair { before: case.outcome(), after: None, case }));
    Ok(pairs)
}
