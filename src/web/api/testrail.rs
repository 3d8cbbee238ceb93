//! TestRail's connection, imports and results.

use std::time::Duration;

use actix_web::web::{self, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Paging;
use crate::app::{App, Journal, JournalEntry, Posting, Result, Stale, TestRailSettings, TestRailStatus, User};
use crate::author::testrail::{Options, Preview, Selection};
use crate::testrail::{Named, Section};
use crate::web::reply::NoContent;
use crate::web::testrail::jobs::{case_numbers, wait_for};
use crate::web::visit::Visit;

/// `12` or `"C12"`.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
#[schema(as = TestRailCaseId)]
pub enum CaseId {
    Number(u64),
    Text(String),
}

/// The narrowest that is given decides.
#[derive(Deserialize, ToSchema)]
#[schema(as = TestRailImport)]
pub struct Wanted {
    project_id: Option<u64>,
    suite_id: Option<u64>,
    section_id: Option<u64>,
    run_id: Option<u64>,
    /// The tag of the run's cases.
    label: Option<String>,
    case_id: Option<CaseId>,
    case_ids: Option<Vec<CaseId>>,
    #[serde(flatten)]
    options: Options,
}

#[derive(Deserialize, IntoParams)]
pub struct Chosen {
    project_id: Option<u64>,
    suite_id: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
pub struct Syncing {
    /// `false` saves the request for each case that looking for new attachments costs.
    attachments: Option<bool>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailChoices)]
pub struct Choices {
    projects: Vec<Named>,
    suites: Vec<Named>,
    sections: Vec<Section>,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = TestRailRuns)]
pub struct Runs {
    /// By default the open runs, and those that cases are marked with.
    #[serde(default)]
    run_ids: Vec<u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailJobs)]
pub struct Jobs {
    jobs: Vec<JournalEntry>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailStaleCases)]
pub struct StaleCases {
    cases: Vec<Stale>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = TestRailPost)]
pub struct Post {
    /// An existing run of TestRail's. By default a new one is added.
    run_id: Option<u64>,
    /// The new run's.
    #[serde(default)]
    name: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailPostings)]
pub struct Postings {
    posts: Vec<Posting>,
}

impl Wanted {
    fn selection(&self) -> Result<Selection> {
        let ids = self.case_id.iter().chain(self.case_ids.iter().flatten()).map(|id| match id {
            CaseId::Number(number) => number.to_string(),
            CaseId::Text(text) => text.clone(),
        });
        Ok(match self.run_id {
            _ if self.case_id.is_some() || self.case_ids.is_some() => Selection::Cases(case_numbers(ids)?),
            Some(id) => Selection::Run { id, label: self.label.clone() },
            None => Selection::Within { project: self.project_id, suite: self.suite_id, section: self.section_id },
        })
    }
}

/// The job that `start` queues, as it stands after `patience`.
pub async fn started(
    visit: &Visit,
    patience: Duration,
    start: impl FnOnce(&App, &User) -> Result<i64> + Send + 'static,
) -> Result<Json<Journal>> {
    Ok(Json(wait_for(visit, visit.call(start).await?, patience).await?))
}

pub async fn status(visit: Visit) -> Result<Json<TestRailStatus>> {
    Ok(Json(visit.call(|app, user| app.testrail_status(user, None)).await?))
}

pub async fn choices(visit: Visit, chosen: web::Query<Chosen>) -> Result<Json<Choices>> {
    let found = visit.call(move |app, user| app.testrail_pickers(user, chosen.project_id, chosen.suite_id)).await?;
    Ok(Json(Choices { projects: found.projects, suites: found.suites, sections: found.sections }))
}

pub async fn preview(visit: Visit, wanted: Json<Wanted>) -> Result<Json<Preview>> {
    Ok(Json(visit.call(move |app, user| app.preview_testrail(user, &wanted.selection()?)).await?))
}

pub async fn import(visit: Visit, Json(wanted): Json<Wanted>) -> Result<Json<Journal>> {
    started(&visit, Duration::ZERO, move |app, user| {
        app.start_testrail_import(user, wanted.selection()?, wanted.options)
    })
    .await
}

pub async fn reimport(visit: Visit, Json(wanted): Json<Wanted>) -> Result<Json<Journal>> {
    let (selection, options) = (wanted.selection()?, Options { overwrite: true, ..wanted.options });
    started(&visit, super::bulk::PATIENCE, move |app, user| app.start_testrail_import(user, selection, options)).await
}

pub async fn sync(visit: Visit, syncing: web::Query<Syncing>) -> Result<Json<Journal>> {
    let options = Options { attachments: syncing.attachments != Some(false), ..Options::reimport() };
    started(&visit, Duration::ZERO, |app, user| app.start_testrail_import(user, Selection::SYNC, options)).await
}

pub async fn sync_runs(visit: Visit, Json(runs): Json<Runs>) -> Result<Json<Journal>> {
    let runs = Selection::RunsOfCases(runs.run_ids);
    started(&visit, Duration::ZERO, |app, user| app.start_testrail_import(user, runs, Options::default())).await
}

pub async fn stale(visit: Visit) -> Result<Json<StaleCases>> {
    Ok(Json(StaleCases { cases: visit.call(|app, user| app.stale_cases(user)).await? }))
}

pub async fn journal(visit: Visit) -> Result<Json<Jobs>> {
    Ok(Json(Jobs { jobs: visit.call(|app, user| app.testrail_journal(user)).await? }))
}

pub async fn job(visit: Visit, id: web::Path<i64>, paging: web::Query<Paging>) -> Result<Json<Journal>> {
    let (offset, limit) = paging.window(200);
    Ok(Json(visit.call(move |app, user| app.testrail_job(user, *id, offset, limit)).await?))
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Result<Json<Journal>> {
    started(&visit, super::bulk::PATIENCE, move |app, user| app.cancel_testrail_job(user, *id).map(|()| *id)).await
}

pub async fn postings(visit: Visit, id: web::Path<i64>) -> Result<Json<Postings>> {
    Ok(Json(Postings { posts: visit.call(move |app, _| app.run_postings(*id)).await? }))
}

pub async fn post(visit: Visit, id: web::Path<i64>, post: Json<Post>) -> Result<NoContent> {
    visit.call(move |app, user| app.post_results(user, *id, post.run_id, &post.name)).await.map(|()| NoContent)
}

pub async fn settings(visit: Visit) -> Result<Json<TestRailSettings>> {
    Ok(Json(visit.call(|app, user| app.testrail_settings(user)).await?.0))
}

pub async fn set(visit: Visit, body: Json<TestRailSettings>) -> Result<NoContent> {
    visit.call(move |app, user| app.set_testrail(user, body.0)).await.map(|()| NoContent)
}
