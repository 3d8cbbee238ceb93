//! The list of findings, and one finding's page.

use actix_web::{HttpRequest, web};
use askama::Template;

use super::inputs::{Inputs, Offset, query};
use super::reply::{Done, Reply, html};
use super::runs::with_query;
use super::show::{ShowNumber, ShowTime, clipped};
use super::visit::Visit;
use crate::app::{Finding, FindingFilter, FindingList, FindingState, FindingStory};
use crate::project::ProjectPath;

const PAGE: i64 = 100;

#[derive(Template)]
#[template(path = "findings/list.html")]
struct ListPage {
    visit: Visit,
    list: FindingList,
    filter: FindingFilter,
    offset: i64,
    environments: Vec<String>,
}

#[derive(Template)]
#[template(path = "findings/finding.html")]
struct FindingPage {
    visit: Visit,
    story: FindingStory,
    /// The file of its rule, if the project has one.
    rule: Option<ProjectPath>,
}

impl ListPage {
    fn state_link(&self, state: &FindingState) -> String {
        with_query(self.visit.urls().to("/findings"), FindingFilter { state: Some(*state), ..self.filter.clone() })
    }

    /// The filter always has a state or a run, so the link has a query already.
    fn page_link(&self, pages_on: i64) -> Option<String> {
        let link = with_query(self.visit.urls().to("/findings"), &self.filter);
        let offset = self.offset + pages_on * PAGE;
        (0..self.list.total).contains(&offset).then(|| format!("{link}&offset={offset}"))
    }
}

/// The verdict whose icon and colour a finding has.
fn tone(finding: &Finding) -> &'static str {
    match finding.state() {
        FindingState::Closed => "passed",
        FindingState::Muted => "skipped",
        FindingState::Open if finding.severity == "warning" => "warning",
        FindingState::Open => "failed",
    }
}

pub async fn list(visit: Visit, request: HttpRequest, from: web::Query<Offset>) -> Reply {
    let mut filter: FindingFilter = query(request.query_string())?;
    filter.state = filter.state.or(filter.run.is_none().then_some(FindingState::Open));
    let (own, offset) = (visit.clone(), i64::from(from.offset));
    let page = visit.call(move |app, _| {
        let environments = app.config().unwrap_or_default().environments.into_iter().map(|it| it.name).collect();
        Ok(ListPage { visit: own, list: app.findings(&filter, offset, PAGE)?, filter, offset, environments })
    });
    html(&page.await?)
}

pub async fn show(visit: Visit, id: web::Path<i64>) -> Reply {
    let own = visit.clone();
    let page = visit.call(move |app, _| {
        let (story, rules) = (app.finding(*id)?, app.rules());
        let rule = rules.iter().find(|(name, _)| story.finding.checker == "rule" && *name == story.finding.name);
        Ok(FindingPage { visit: own, rule: rule.and_then(|(_, file)| file.path.clone()), story })
    });
    html(&page.await?)
}

pub async fn mute(visit: Visit, id: web::Path<i64>, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.mute_finding(user, *id, Some(inputs.get("reason")))).await?;
    Done::saying("Muted from the next run on").reply()
}

pub async fn unmute(visit: Visit, id: web::Path<i64>) -> Reply {
    visit.call(move |app, user| app.mute_finding(user, *id, None)).await?;
    Done::saying("No longer muted").reply()
}
