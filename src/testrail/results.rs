//! Posting results to a run.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Client, Error, Fetched, Result};

const BATCH: usize = 50;

/// The statuses that every site has. `Untested` can only be a step's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed = 1,
    Blocked = 2,
    Untested = 3,
    Retest = 4,
    Failed = 5,
}

#[derive(Debug, Clone)]
pub struct Outgoing {
    pub case: u64,
    pub status: Status,
    pub comment: String,
    pub duration_ms: u64,
    pub steps: Vec<(String, Status)>,
}

#[derive(Debug, Clone)]
pub enum Target {
    Existing(u64),
    /// One for each suite that the cases are in.
    New {
        name: String,
        description: String,
    },
}

/// How far a post has come. It is true also of one that failed on the way.
#[derive(Debug, Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = TestRailPosted)]
pub struct Posted {
    pub runs: Vec<u64>,
    pub sent: usize,
    /// Each case that was left out, and why.
    pub omitted: Vec<String>,
}

impl Client {
    pub fn post_results(&self, target: &Target, results: Vec<Outgoing>, posted: &mut Posted) -> Result<()> {
        let (name, description) = match target {
            Target::New { name, description } => (name, description),
            Target::Existing(run) => {
                if self.run(*run)?.is_completed {
                    return Err(Error::Unavailable(format!("TestRail's run {run} is closed, and takes no results.")));
                }
                let covered: HashSet<u64> = self.cases_of_run(*run)?.into_iter().collect();
                let (inside, outside): (Vec<_>, Vec<_>) =
                    results.into_iter().partition(|it| covered.contains(&it.case));
                posted.omitted.extend(outside.iter().map(|it| format!("C{} is not in TestRail's run {run}", it.case)));
                posted.runs.push(*run);
                return inside.chunks(BATCH).try_for_each(|batch| self.send(*run, batch, posted));
            }
        };
        let mut results: BTreeMap<u64, Outgoing> = results.into_iter().map(|result| (result.case, result)).collect();
        let mut by_suite: BTreeMap<(u64, u64), Vec<Outgoing>> = BTreeMap::new();
        for fetched in self.cases(results.keys().copied(), &|_| {})? {
            match fetched {
                Fetched::Case(it) => {
                    by_suite.entry((it.project_id, it.suite_id)).or_default().extend(results.remove(&it.id))
                }
                Fetched::Gone(id) => posted.omitted.push(format!("C{id} is not in TestRail")),
                Fetched::Unreadable(id, why) => posted.omitted.push(format!("C{id}: {why}")),
            }
        }
        for ((project, suite), results) in by_suite {
            let cases: Vec<u64> = results.iter().map(|result| result.case).collect();
            let name: String = name.chars().take(250).collect();
            let run = json!({"suite_id": suite, "name": name, "description": description, "include_all": false, "case_ids": cases});
            let run = self.post(&format!("add_run/{project}"), &run)?["id"].as_u64();
            let run =
                run.ok_or_else(|| Error::Unavailable("TestRail did not name the run that it added.".to_owned()))?;
            posted.runs.push(run);
            results.chunks(BATCH).try_for_each(|batch| self.send(run, batch, posted))?;
        }
        Ok(())
    }

    /// TestRail refuses a whole batch for one result, so a refused one is sent again singly.
    fn send(&self, run: u64, batch: &[Outgoing], posted: &mut Posted) -> Result<()> {
        let body = json!({"results": batch.iter().map(Outgoing::to_json).collect::<Vec<_>>()});
        match (self.post(&format!("add_results_for_cases/{run}"), &body), batch) {
            (Ok(_), _) => posted.sent += batch.len(),
            (Err(error @ Error::Refused { status: 400, .. }), [only]) => {
                posted.omitted.push(format!("C{}: {error}", only.case));
            }
            (Err(error @ Error::Refused { status: 400, .. }), _) => {
                let sent = posted.sent;
                batch.chunks(1).try_for_each(|one| self.send(run, one, posted))?;
                // A mandatory field would have every other result refused too.
                if posted.sent == sent {
                    return Err(error);
                }
            }
            (Err(error), _) => return Err(error),
        }
        Ok(())
    }
}

impl Outgoing {
    fn to_json(&self) -> Value {
        // TestRail shows these as markup, and they may quote a page.
        let as_text = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace("![", "!&#91;");
        let step =
            |(content, status): &(String, Status)| json!({"content": as_text(content), "status_id": *status as u8});
        json!({
            "case_id": self.case,
            "status_id": self.status as u8,
            "comment": as_text(&self.comment),
            // TestRail refuses `0s`, and misreads fractions.
            "elapsed": format!("{}s", self.duration_ms.div_ceil(1000).max(1)),
            "custom_step_results": self.steps.iter().map(step).collect::<Vec<_>>(),
        })
    }
}
