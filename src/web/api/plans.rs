//! Plans.

use actix_web::http::header::{ETAG, IF_MATCH};
use actix_web::web::{self, Json};
use actix_web::{CustomizeResponder, HttpRequest, Responder};
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::app::{AppError, Picked, PlanEdit, PlanFile, PlanSummary, Result};
use crate::case::{Node, Problem};
use crate::formats::yaml;
use crate::project::ProjectPath;
use crate::run::ManualCase;
use crate::web::guard::text_of;
use crate::web::reply::NoContent;
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Plans {
    plans: Vec<ListedPlan>,
}

#[derive(Serialize, ToSchema)]
struct ListedPlan {
    name: String,
    title: Option<String>,
    /// Manual ones included.
    cases: usize,
    next_times: Vec<DateTime<Utc>>,
    last_run: Option<i64>,
    /// Why the last scheduled time started no run.
    missed: Option<String>,
    /// With any, the plan does not run.
    problems: Vec<Problem>,
}

#[derive(Serialize, ToSchema)]
pub struct PlanCases {
    files: Vec<ProjectPath>,
    manual: Vec<ManualCase>,
}

pub async fn list(visit: Visit) -> Result<Json<Plans>> {
    let listed = |PlanSummary { name, plan, cases, last_run, missed }| {
        let schedule = plan.as_ref().ok().and_then(|plan| plan.schedule.as_ref());
        ListedPlan {
            name,
            title: plan.as_ref().ok().map(|plan| plan.title.clone()),
            cases,
            next_times: schedule.iter().flat_map(|schedule| schedule.times_after(Utc::now())).take(5).collect(),
            last_run: last_run.map(|run| run.id),
            missed,
            problems: plan.err().unwrap_or_default(),
        }
    };
    Ok(Json(Plans { plans: visit.call(|app, _| app.plans()).await?.into_iter().map(listed).collect() }))
}

pub async fn read(visit: Visit, name: web::Path<String>) -> Result<CustomizeResponder<Json<Value>>> {
    document(&visit.call(move |app, _| app.plan_file(&name)).await?)
}

pub async fn write(
    visit: Visit,
    name: web::Path<String>,
    request: HttpRequest,
    body: Json<Value>,
) -> Result<CustomizeResponder<Json<Value>>> {
    let tag = text_of(&request, IF_MATCH.as_str()).map(|tag| tag.trim_start_matches("W/").trim_matches('"').parse());
    let base = tag.transpose().map_err(|_| AppError::Stale)?;
    let saved = visit.call(move |app, user| {
        if base.is_none() && app.plan_file(&name).is_ok() {
            return Err(AppError::NoRevision);
        }
        app.save_plan(user, &name, base, &PlanEdit::Document(Node::from_json(&body)))?;
        app.plan_file(&name)
    });
    document(&saved.await?)
}

pub async fn delete(visit: Visit, name: web::Path<String>) -> Result<NoContent> {
    visit.call(move |app, user| app.delete_plan(user, &name)).await.map(|()| NoContent)
}

pub async fn cases(visit: Visit, name: web::Path<String>) -> Result<Json<PlanCases>> {
    let Picked { files, manual, .. } = visit.call(move |app, _| app.pick(&app.plan(&name)?)).await?;
    Ok(Json(PlanCases { files, manual }))
}

fn document(file: &PlanFile) -> Result<CustomizeResponder<Json<Value>>> {
    Ok(Json(yaml::read(&file.bytes)?.to_json()).customize().insert_header((ETAG, format!("\"{}\"", file.revision))))
}
