//! Starting runs and reading their results.

use std::collections::BTreeMap;
use std::sync::Arc;

use actix_multipart::Multipart;
use actix_web::web::{self, Json};
use actix_web::{HttpResponse, mime};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Paging;
use super::mail::{MailToOne, deliveries};
use crate::app::{
    AppError, CaseFilter, Execution, Mark, Overview, OverviewFilter, PlanRun, ReportFormat, Result, RunCase, RunFilter,
    RunKind, RunOptions, RunSummary, Status,
};
use crate::project::Occasion;
use crate::run::{CaseResult, Outcome, StepResult};
use crate::web::inputs::File;
use crate::web::reply::{Download, NoContent, saved_as};
use crate::web::runs::actions;
use crate::web::visit::Visit;

#[derive(Deserialize, ToSchema)]
pub struct RunStart {
    /// Files, folders or ids.
    #[serde(default)]
    files: Vec<String>,
    /// A plan's name, instead of `files`.
    plan: Option<String>,
    env: Option<String>,
    /// A model's name, or `frozen` to call none. By default the first of the settings.
    model: Option<String>,
    mail_to: Option<Vec<String>>,
    title: Option<String>,
    /// A person walks the cases.
    #[serde(default)]
    manual: bool,
    /// The name of that person.
    assignee: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct StartedRun {
    pub id: i64,
}

#[derive(Serialize, ToSchema)]
pub struct UploadedRun {
    id: i64,
    /// How many tests fit no case.
    unmatched: usize,
}

#[derive(Serialize, ToSchema)]
pub struct RunAbout {
    id: i64,
    title: String,
    status: Status,
    kind: RunKind,
    /// Absent until the run is done.
    verdict: Option<&'static str>,
    env: Option<String>,
    plan: Option<String>,
    user: Option<String>,
    assignee: Option<String>,
    total: usize,
    /// Cases by verdict, without the `quarantined`.
    counts: BTreeMap<&'static str, usize>,
    quarantined: usize,
    at: DateTime<Utc>,
    duration_ms: Option<i64>,
    model: Option<String>,
    /// Of the model, once the run is done.
    usage: Option<crate::model::Usage>,
}

#[derive(Serialize, ToSchema)]
pub struct RunDocument {
    #[serde(flatten)]
    about: RunAbout,
    /// Those that have ended, as `casebook run --json` writes them.
    #[schema(value_type = Vec<Object>)]
    cases: Vec<CaseResult>,
    /// What has become of its report, for each recipient.
    mail: Vec<MailToOne>,
}

#[derive(Serialize, ToSchema)]
pub struct RunList {
    runs: Vec<RunAbout>,
}

#[derive(Serialize, ToSchema)]
pub struct RunCaseList {
    total: usize,
    cases: Vec<RunCase>,
}

#[derive(Serialize, ToSchema)]
pub struct RunCaseSteps {
    #[serde(flatten)]
    case: RunCase,
    mark: Option<Mark>,
    /// A step that has not ended, or that nobody has marked, is `skipped`.
    #[schema(value_type = Vec<Object>)]
    steps: Vec<StepResult>,
}

#[derive(Serialize, ToSchema)]
pub struct Executions {
    runs: Vec<Execution>,
}

#[derive(Deserialize, IntoParams)]
pub struct Whose {
    #[serde(default)]
    pub mine: bool,
}

#[derive(Deserialize, IntoParams)]
pub struct Again {
    /// Only the cases that failed, were blocked or are inconclusive.
    #[serde(default)]
    pub failures: bool,
}

impl From<RunSummary> for RunAbout {
    fn from(run: RunSummary) -> Self {
        Self {
            verdict: run.verdict().map(Outcome::as_str),
            counts: run.counts.iter().map(|(verdict, count)| (verdict.as_str(), *count)).collect(),
            id: run.id,
            title: run.title,
            status: run.status,
            kind: run.kind,
            env: run.environment,
            plan: run.plan,
            user: run.user,
            assignee: run.assignee,
            total: run.total,
            quarantined: run.quarantined,
            at: run.created_at,
            duration_ms: run.duration_ms,
            model: run.model,
            usage: run.usage,
        }
    }
}

pub async fn start(visit: Visit, Json(request): Json<RunStart>) -> Result<Json<StartedRun>> {
    let id = visit.call(move |app, user| {
        let also_to = app.recipients(request.mail_to.as_deref().unwrap_or_default())?;
        if let Some(plan) = &request.plan {
            if !request.files.is_empty() || request.title.is_some() || request.assignee.is_some() {
                return Err(AppError::BadInput("With `plan`, leave out `files`, `title` and `assignee`.".to_owned()));
            }
            let environment = request.env.filter(|name| !name.is_empty());
            return app.start_plan(
                user,
                plan,
                PlanRun { environment, also_to, by_hand: request.manual, model: request.model },
            );
        }
        let files = request.files.iter().map(|name| app.named(name)).collect::<Result<Vec<_>, _>>()?;
        let options = RunOptions {
            environment: request.env.as_deref().filter(|name| !name.is_empty()),
            title: request.title,
            manual: request.manual,
            assignee: request.assignee.as_deref(),
            model: request.model.as_deref(),
        };
        app.start_run_with(user, &files, options, |conn, id| app.queue_report(conn, id, &also_to, Occasion::Always))
    });
    Ok(Json(StartedRun { id: id.await? }))
}

pub async fn upload(visit: Visit, form: Multipart) -> Result<Json<UploadedRun>> {
    let (id, unmatched) = actions::receive(&visit, form).await?;
    Ok(Json(UploadedRun { id, unmatched }))
}

pub async fn again(visit: Visit, id: web::Path<i64>, again: web::Query<Again>) -> Result<Json<StartedRun>> {
    Ok(Json(StartedRun { id: visit.call(move |app, user| app.run_again(user, *id, again.failures)).await? }))
}

pub async fn list(visit: Visit, filter: web::Query<RunFilter>, paging: web::Query<Paging>) -> Result<Json<RunList>> {
    let (offset, limit) = paging.window(50);
    let runs = visit.call(move |app, _| app.runs(&filter, i64::from(offset) + i64::from(limit))).await?;
    Ok(Json(RunList { runs: runs.into_iter().skip(offset as usize).map(RunAbout::from).collect() }))
}

pub async fn read(visit: Visit, id: web::Path<i64>) -> Result<Json<RunDocument>> {
    let (run, cases) = visit.call(move |app, _| app.run_results(*id)).await?;
    Ok(Json(RunDocument { mail: deliveries(&visit, run.id).await?, about: run.into(), cases }))
}

pub async fn cases(
    visit: Visit,
    id: web::Path<i64>,
    filter: web::Query<CaseFilter>,
    paging: web::Query<Paging>,
) -> Result<Json<RunCaseList>> {
    let (offset, limit) = paging.window(100);
    let report = visit.call(move |app, _| app.run_report(*id, &filter, None, Some(offset as usize), limit as usize));
    let report = report.await?;
    Ok(Json(RunCaseList { total: report.matching, cases: report.cases }))
}

pub async fn case(visit: Visit, path: web::Path<(i64, i32)>) -> Result<Json<RunCaseSteps>> {
    let shown = visit.call(move |app, _| app.run_case(path.0, path.1)).await?;
    let steps = shown.steps.into_iter().map(|step| step.result).collect();
    Ok(Json(RunCaseSteps { case: shown.case, mark: shown.mark, steps }))
}

pub async fn download(visit: Visit, path: web::Path<(i64, ReportFormat)>) -> Result<Download> {
    let (name, content) = visit.call(move |app, _| app.run_as_file(path.0, path.1)).await?;
    let mut response = HttpResponse::Ok();
    Ok(Download(response.content_type(mime::APPLICATION_OCTET_STREAM).insert_header(saved_as(&name)).body(content)))
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Result<NoContent> {
    visit.call(move |app, user| app.cancel_run(user, *id)).await?;
    Ok(NoContent)
}

pub async fn of_case(visit: Visit, File(path): File, whose: web::Query<Whose>) -> Result<Json<Executions>> {
    Ok(Json(Executions { runs: visit.call(move |app, user| app.executions(user, &path, whose.mine)).await? }))
}

pub async fn overview(visit: Visit, filter: web::Query<OverviewFilter>) -> Result<Json<Overview>> {
    Ok(Json(Arc::unwrap_or_clone(visit.call(move |app, _| app.overview(&filter)).await?)))
}
