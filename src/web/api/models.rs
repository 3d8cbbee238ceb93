//! The language models' settings, and promoting a step.

use actix_web::web::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{AppError, ModelSettings, Promotion, Result};
use crate::web::inputs::File;
use crate::web::reply::NoContent;
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Promotable {
    revision: String,
    steps: Vec<TracedStep>,
    /// Those that have a trace, but cannot be promoted as they are.
    others: Vec<TracedStep>,
}

#[derive(Serialize, ToSchema)]
struct TracedStep {
    /// From 1.
    step: usize,
    action: String,
    runs: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Promote {
    /// From 1.
    step: usize,
    /// As `promotable` gave it. With it, the step is promoted only if the file is still the same.
    revision: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Promoted {
    diff: String,
}

pub async fn settings(visit: Visit) -> Result<Json<ModelSettings>> {
    visit.call(|app, user| app.model_settings(user)).await.map(Json)
}

pub async fn set(visit: Visit, body: Json<ModelSettings>) -> Result<NoContent> {
    visit.call(move |app, user| app.set_models(user, body.0)).await.map(|()| NoContent)
}

pub async fn promotable(visit: Visit, File(path): File) -> Result<Json<Promotable>> {
    let (promotions, revision) = visit.call(move |app, user| app.promotions(user, &path)).await?;
    let shown = |Promotion { step, summary, runs, diff }| TracedStep {
        step,
        action: summary,
        runs,
        reason: diff.as_ref().err().cloned(),
        diff: diff.ok().map(|it| it.diff),
    };
    let (steps, others) = promotions.into_iter().map(shown).partition(|step| step.diff.is_some());
    Ok(Json(Promotable { revision: revision.to_string(), steps, others }))
}

pub async fn promote(
    visit: Visit,
    File(path): File,
    Json(Promote { step, revision }): Json<Promote>,
) -> Result<Json<Promoted>> {
    let seen = revision.map(|revision| revision.parse().map_err(|_| AppError::Stale)).transpose()?;
    Ok(Json(Promoted { diff: visit.call(move |app, user| app.promote(user, &path, step, seen)).await?.diff }))
}
