//! The list of runs, which is live while one is under way.

use actix_web::{HttpRequest, web};
use askama::Template;
use serde::Deserialize;

use super::{stripes, with_query};
use crate::app::{RunFilter, RunKind, RunState, RunSummary, Status};
use crate::web::inputs::query;
use crate::web::reply::{Reply, html};
use crate::web::show::{ShowNumber, ShowTime};
use crate::web::visit::Visit;

const RUNS_A_PAGE: usize = 50;
const STATES: [(RunState, &str, &str); 3] = [
    (RunState::Open, "open", "Under way"),
    (RunState::Passed, "passed", "Passed"),
    (RunState::Failed, "failed", "Not passed"),
];
const KINDS: [(RunKind, &str); 3] =
    [(RunKind::Automatic, "Automatic"), (RunKind::Manual, "Manual"), (RunKind::Uploaded, "Uploaded")];

#[derive(Template)]
#[template(path = "runs/list.html", blocks = ["live"])]
struct RunsPage {
    visit: Visit,
    runs: Vec<RunSummary>,
    filter: RunFilter,
    environments: Vec<String>,
    tick: u64,
}

#[derive(Deserialize)]
pub struct Live {
    /// Wait for news since this tick, and send only the live part.
    after: Option<u64>,
}

impl RunsPage {
    fn live_link(&self) -> Option<String> {
        let is_under_way = |run: &RunSummary| run.status != Status::Done && !run.is_being_walked();
        let link = with_query(self.visit.urls().to("/runs"), &self.filter);
        let joint = if link.contains('?') { '&' } else { '?' };
        self.runs.iter().any(is_under_way).then(|| format!("{link}{joint}after={}", self.tick))
    }

    fn older_link(&self) -> Option<String> {
        let before = Some(self.runs.get(RUNS_A_PAGE - 1)?.id);
        Some(with_query(self.visit.urls().to("/runs"), RunFilter { before, ..self.filter.clone() }))
    }

    fn is_narrowed(&self) -> bool {
        self.filter != RunFilter::default()
    }
}

pub async fn show(visit: Visit, request: HttpRequest, live: web::Query<Live>) -> Reply {
    // The form sends an empty value for "Any".
    let chosen: Vec<&str> = request.query_string().split('&').filter(|pair| !pair.ends_with('=')).collect();
    let filter: RunFilter = query(&chosen.join("&"))?;
    if let Some(tick) = live.after {
        visit.app().wait_for_news(tick).await;
    }
    let (own, tick) = (visit.clone(), visit.app().run_tick());
    let page = visit.call(move |app, _| {
        let runs = app.runs(&filter, RUNS_A_PAGE as i64)?;
        let configured = app.config().into_iter().flat_map(|config| config.environments).map(|it| it.name);
        let seen = runs.iter().filter_map(|run| run.environment.clone());
        let mut environments: Vec<String> = configured.chain(seen).chain(filter.env.clone()).collect();
        environments.sort();
        environments.dedup();
        Ok(RunsPage { visit: own, runs, filter, environments, tick })
    });
    let page = page.await?;
    if live.after.is_some() { html(&page.as_live()) } else { html(&page) }
}
