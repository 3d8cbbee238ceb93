//! A run's report, which is live until the run ends. An open manual run is walked on it.

use actix_files::NamedFile;
use actix_web::http::header::{CACHE_CONTROL, HeaderValue};
use actix_web::{HttpRequest, mime, web};
use askama::Template;
use serde::{Deserialize, Serialize};

use super::{Tab, jira, stripes, with_query};
use crate::app::{
    CaseFilter, CaseReport, LARGEST_PICTURE, Only, RunCase, RunKind, RunReport, ShownStep, Status, can_be_settled,
};
use crate::report::decisions::{Decision, decisions};
use crate::run::{Outcome, Phase};
use crate::web::reply::{FOREVER, Reply, html};
use crate::web::show::{Jira, ShowNumber, ShowTime};
use crate::web::visit::Visit;

const CASES_A_PAGE: usize = 100;
/// What a person can say of a step: the outcome, its button and its key.
const MARKS: [(&str, &str, &str); 4] =
    [("passed", "Pass", "P"), ("failed", "Fail", "F"), ("blocked", "Blocked", "B"), ("skipped", "Skip", "S")];

#[derive(Template)]
#[template(path = "runs/report.html", blocks = ["live"])]
struct ReportPage {
    visit: Visit,
    report: RunReport,
    view: View,
    jira: Jira,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct View {
    /// The position of the case whose steps are shown.
    case: Option<i32>,
    verdict: Option<Outcome>,
    only: Option<Only>,
    group: Option<String>,
    offset: Option<u32>,
    /// Wait for news since this tick, and send only the live part.
    after: Option<u64>,
}

impl CaseReport {
    /// The step's outcome, or else whether it is the one under way.
    fn state_of_step(&self, at: &usize, kind: &RunKind) -> &'static str {
        match &self.steps[*at] {
            step if step.has_ended => step.result.outcome.as_str(),
            _ if *kind == RunKind::Manual => "unmarked",
            _ if self.steps[..*at].iter().all(|earlier| earlier.has_ended) => "running",
            _ => "queued",
        }
    }

    /// The number that the editor shows, which only the case's own steps have.
    fn number_of_step(&self, at: &usize) -> Option<usize> {
        let is_own = |step: &&ShownStep| step.result.phase == Phase::Step;
        is_own(&&self.steps[*at]).then(|| self.steps[..=*at].iter().filter(is_own).count())
    }

    /// The case's file and the step's number, if the step failed and could be recorded anew.
    fn stale_step(&self, at: &usize) -> Option<(&str, usize)> {
        let file = self.present_file.as_ref().filter(|file| file.is_yaml())?;
        let result = &self.steps[*at].result;
        let is_stale = result.outcome == Outcome::Failed && self.result.runner == Some(crate::run::Runner::Browser);
        Some((file.as_str(), self.number_of_step(at).filter(|_| is_stale)?))
    }

    fn decisions(&self) -> Vec<Decision> {
        let steps: Vec<_> = self.steps.iter().map(|step| &step.result).collect();
        decisions(&steps, &self.result.earlier_failures, self.result.flaky)
    }

    /// True when the case's message says something that no step does.
    fn has_own_message(&self) -> bool {
        let is_repeated =
            |step: &ShownStep| !step.result.message.is_empty() && self.case.message.contains(&step.result.message);
        let is_by_a_person = self
            .steps
            .iter()
            .any(|step| step.result.person.is_some() && self.case.message.contains(&step.result.summary));
        !self.case.message.is_empty() && !is_by_a_person && !self.steps.iter().any(is_repeated)
    }
}

impl ReportPage {
    fn is_shown(&self, case: &RunCase) -> bool {
        self.report.shown.as_ref().is_some_and(|shown| shown.case.position == case.position)
    }

    fn state_of(&self, case: &RunCase) -> &'static str {
        match case.outcome() {
            Some(verdict) => verdict.as_str(),
            None if self.report.run.kind == RunKind::Manual => "open",
            None if self.report.running.contains(&case.position) => "running",
            None => "queued",
        }
    }

    fn is_walking(&self) -> bool {
        self.report.run.is_being_walked() && self.visit.can_edit()
    }

    fn link(&self, view: View) -> String {
        with_query(self.visit.urls().run(self.report.run.id), view)
    }

    /// A walked page is brought up to date by its script, which keeps what is being typed.
    fn live_link(&self) -> Option<String> {
        let is_live = self.report.run.status != Status::Done && !self.is_walking();
        is_live.then(|| self.link(View { after: Some(self.report.tick), ..self.view.clone() }))
    }

    fn case_link(&self, position: &i32) -> String {
        self.link(View { case: Some(*position), after: None, ..self.view.clone() })
    }

    /// Narrows the cases to a verdict, or widens them again.
    fn verdict_link(&self, verdict: &Outcome) -> String {
        self.link(View { verdict: Some(*verdict).filter(|it| self.view.verdict != Some(*it)), ..View::default() })
    }

    fn part_link(&self, only: &Only) -> String {
        self.link(View { only: Some(*only).filter(|it| self.view.only != Some(*it)), ..View::default() })
    }

    /// The links to the pages of cases before and after this one.
    fn neighbours(&self) -> (Option<String>, Option<String>) {
        let at = |offset: usize| {
            self.link(View { offset: Some(offset as u32), case: None, after: None, ..self.view.clone() })
        };
        let next = self.report.offset + CASES_A_PAGE;
        (self.report.offset.checked_sub(CASES_A_PAGE).map(at), (next < self.report.matching).then(|| at(next)))
    }
}

fn part_name(only: &Only) -> &'static str {
    match only {
        Only::Failures => "not passed",
        Only::New => "new",
        Only::Known => "known",
        Only::Quarantined => "in quarantine",
        Only::Unmatched => "without a case",
        Only::Open => "to walk",
    }
}

pub async fn show(visit: Visit, id: web::Path<i64>, web::Query(view): web::Query<View>) -> Reply {
    if let Some(tick) = view.after {
        visit.app().wait_for_news(tick).await;
    }
    let own = visit.clone();
    let page = visit.call(move |app, _| {
        let filter = CaseFilter { verdict: view.verdict, only: view.only, group: view.group.clone() };
        let report = app.run_report(*id, &filter, view.case, view.offset.map(|it| it as usize), CASES_A_PAGE)?;
        let has_mark = report.shown.as_ref().is_some_and(|shown| shown.mark.is_some());
        Ok(ReportPage { visit: own, report, view, jira: if has_mark { jira(app) } else { Jira::default() } })
    });
    let page = page.await?;
    if page.view.after.is_some() { html(&page.as_live()) } else { html(&page) }
}

pub async fn picture(visit: Visit, request: HttpRequest, path: web::Path<(i64, String)>) -> Reply {
    let name = path.1.clone();
    let (file, media) = visit.call(move |app, _| app.picture(path.0, &path.1)).await?;
    let media = media.parse().unwrap_or(mime::APPLICATION_OCTET_STREAM);
    let mut response = NamedFile::from_file(file, name)?.set_content_type(media).into_response(&request);
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static(FOREVER.1));
    Ok(response)
}
