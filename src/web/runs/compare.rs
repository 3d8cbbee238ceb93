//! What changed between two runs.

use actix_web::web;
use askama::Template;

use super::Tab;
use crate::app::{Comparison, Pair, RunFilter, RunKind, RunSummary, Status};
use crate::web::api::triage::With;
use crate::web::reply::{Reply, html};
use crate::web::show::{ShowNumber, ShowTime, clipped};
use crate::web::visit::Visit;

const RUNS_OFFERED: i64 = 50;
const ROWS_SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "runs/compare.html")]
struct ComparePage {
    visit: Visit,
    run: RunSummary,
    comparison: Comparison,
    others: Vec<RunSummary>,
}

impl ComparePage {
    /// Those that have cases, each with its heading and its tone.
    fn lists(&self) -> Vec<(&'static str, &'static str, &[Pair])> {
        let Comparison { newly_failing, fixed, flaky, still_failing, added, gone, .. } = &self.comparison;
        let lists: [(_, _, &[Pair]); _] = [
            ("Newly failing", "failed", newly_failing),
            ("Fixed", "passed", fixed),
            ("Flaky", "warning", flaky),
            ("Still failing", "blocked", still_failing),
            ("Added", "running", added),
            ("Gone", "skipped", gone),
        ];
        lists.into_iter().filter(|(_, _, pairs)| !pairs.is_empty()).collect()
    }

    fn link(&self, pair: &Pair) -> String {
        let run = self.comparison.earlier.as_ref().filter(|_| pair.after.is_none()).unwrap_or(&self.run);
        format!("{}?case={}", self.visit.urls().run(run.id), pair.case.position)
    }
}

pub async fn show(visit: Visit, id: web::Path<i64>, other: web::Query<With>) -> Reply {
    let own = visit.clone();
    let page = visit.call(move |app, _| {
        let comparison = app.compare_runs(*id, other.with)?;
        let mut others = app.runs(&RunFilter { before: Some(*id), ..RunFilter::default() }, RUNS_OFFERED)?;
        others.retain(|run| comparison.earlier.as_ref().is_none_or(|earlier| earlier.id != run.id));
        Ok(ComparePage { visit: own, run: app.run(*id)?, comparison, others })
    });
    html(&page.await?)
}
