//! The list of runs, and a run's report, which is live until the run ends.

use actix_files::NamedFile;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue};
use actix_web::{HttpRequest, HttpResponse, web};
use askama::Template;
use serde::Deserialize;

use super::bulk::targets;
use super::inputs::Inputs;
use super::reply::{FOREVER, Reply, go_to, html};
use super::show::{ShowNumber, ShowTime};
use super::visit::Visit;
use crate::app::{CaseReport, RunCase, RunReport, RunSummary, ShownStep, Status};
use crate::run::{Outcome, Phase};

const RUNS_A_PAGE: i64 = 50;
const CASES_A_PAGE: i64 = 100;

#[derive(Template)]
#[template(path = "runs/list.html", blocks = ["live"])]
struct RunsPage {
    visit: Visit,
    runs: Vec<RunSummary>,
    before: Option<i64>,
    tick: u64,
}

#[derive(Template)]
#[template(path = "runs/report.html", blocks = ["live"])]
struct ReportPage {
    visit: Visit,
    report: RunReport,
    view: View,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct View {
    /// The position of the case whose steps are shown.
    case: Option<i32>,
    verdict: Option<Outcome>,
    offset: u32,
    /// On the list of runs: start below this run.
    before: Option<i64>,
    /// Wait for news since this tick, and send only the live part.
    after: Option<u64>,
}

impl RunsPage {
    fn is_live(&self) -> bool {
        self.before.is_none() && self.runs.iter().any(|run| run.status != Status::Done)
    }
}

impl CaseReport {
    /// The step's outcome, or else whether it is the one under way.
    fn state_of_step(&self, at: &usize) -> &'static str {
        match &self.steps[*at] {
            step if step.has_ended => step.result.outcome.as_str(),
            _ if self.steps[..*at].iter().all(|earlier| earlier.has_ended) => "running",
            _ => "queued",
        }
    }

    /// The number that the editor shows, which only the case's own steps have.
    fn number_of_step(&self, at: &usize) -> Option<usize> {
        let is_own = |step: &&ShownStep| step.result.phase == Phase::Step;
        is_own(&&self.steps[*at]).then(|| self.steps[..=*at].iter().filter(is_own).count())
    }

    /// True when the case's message says something that no step does.
    fn has_own_message(&self) -> bool {
        let is_repeated =
            |step: &ShownStep| !step.result.message.is_empty() && self.case.message.contains(&step.result.message);
        !self.case.message.is_empty() && !self.steps.iter().any(is_repeated)
    }
}

impl ReportPage {
    fn is_shown(&self, case: &RunCase) -> bool {
        self.report.shown.as_ref().is_some_and(|shown| shown.case.position == case.position)
    }

    fn state_of(&self, case: &RunCase) -> &'static str {
        case.outcome()
            .map_or(if self.report.running.contains(&case.position) { "running" } else { "queued" }, Outcome::as_str)
    }

    fn link(&self, view: View) -> String {
        let parts = [
            view.case.map(|case| format!("case={case}")),
            view.verdict.map(|verdict| format!("verdict={verdict}")),
            (view.offset > 0).then(|| format!("offset={}", view.offset)),
            view.after.map(|tick| format!("after={tick}")),
        ];
        let query = parts.into_iter().flatten().collect::<Vec<_>>().join("&");
        self.visit.urls().to(format!("/runs/{}?{query}", self.report.run.id).trim_end_matches('?'))
    }

    fn live_link(&self) -> String {
        self.link(View { after: Some(self.report.tick), ..self.view })
    }

    fn case_link(&self, position: &i32) -> String {
        self.link(View { case: Some(*position), after: None, ..self.view })
    }

    /// Narrows the cases to a verdict, or widens them again.
    fn verdict_link(&self, verdict: &Outcome) -> String {
        self.link(View {
            verdict: Some(*verdict).filter(|verdict| self.view.verdict != Some(*verdict)),
            ..View::default()
        })
    }

    /// The links to the pages of cases before and after this one.
    fn neighbours(&self) -> (Option<String>, Option<String>) {
        let counted = self.report.run.counts.iter().find(|(verdict, _)| Some(*verdict) == self.view.verdict);
        let total = counted.map_or(self.report.run.total, |(_, count)| *count) as u32;
        let at = |offset: u32| self.link(View { offset, verdict: self.view.verdict, ..View::default() });
        let next = self.view.offset.saturating_add(CASES_A_PAGE as u32);
        (self.view.offset.checked_sub(CASES_A_PAGE as u32).map(at), (next < total).then(|| at(next)))
    }
}

/// The parts of a run's bar: verdict, start and length, in cases.
fn stripes(run: &RunSummary) -> Vec<(Outcome, usize, usize)> {
    let stripe = |start: &mut usize, (verdict, count): &(Outcome, usize)| {
        *start += count;
        Some((*verdict, *start - count, *count))
    };
    run.counts.iter().scan(0, stripe).collect()
}

pub async fn list(visit: Visit, view: web::Query<View>) -> Reply {
    if let Some(tick) = view.after {
        visit.app().wait_for_news(tick).await;
    }
    let (before, tick) = (view.before, visit.app().run_tick());
    let page = RunsPage { runs: visit.call(move |app, _| app.runs(before, RUNS_A_PAGE)).await?, visit, before, tick };
    if view.after.is_some() { html(&page.as_live()) } else { html(&page) }
}

pub async fn report(visit: Visit, id: web::Path<i64>, view: web::Query<View>) -> Reply {
    let view = *view;
    if let Some(tick) = view.after {
        visit.app().wait_for_news(tick).await;
    }
    let report =
        visit.call(move |app, _| app.run_report(*id, view.verdict, view.case, view.offset.into(), CASES_A_PAGE));
    let page = ReportPage { report: report.await?, visit, view };
    if view.after.is_some() { html(&page.as_live()) } else { html(&page) }
}

pub async fn start(visit: Visit, inputs: Inputs) -> Reply {
    let id = visit.call(move |app, user| {
        app.start_run(user, &targets(app, &inputs)?, Some(inputs.get("environment")).filter(|name| !name.is_empty()))
    });
    Ok(go_to(&visit.urls().run(id.await?)))
}

pub async fn again(visit: Visit, id: web::Path<i64>) -> Reply {
    let id = visit.call(move |app, user| app.run_again(user, *id)).await?;
    Ok(go_to(&visit.urls().run(id)))
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Reply {
    visit.call(move |app, user| app.cancel_run(user, *id)).await?;
    Ok(HttpResponse::NoContent().finish())
}

pub async fn picture(visit: Visit, request: HttpRequest, path: web::Path<(i64, String)>) -> Reply {
    let file = visit.call(move |app, _| app.picture(path.0, &path.1)).await?;
    let mut response = NamedFile::from_file(file, "step.jpg")?.into_response(&request);
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static(FOREVER.1));
    Ok(response)
}
