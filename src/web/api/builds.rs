//! Builds, their reviews, and baselines.

use actix_web::web::{self, Json};
use actix_web::{HttpResponse, mime};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Paging;
use super::history::History;
use crate::app::{AppError, BuildCapture, BuildTally, Result, Review, Reviewed};
use crate::web::reply::{Download, NoContent};
use crate::web::visit::Visit;

const BUILDS_A_PAGE: i64 = 100;

#[derive(Deserialize, IntoParams)]
pub struct Before {
    /// Only runs older than this one.
    pub before: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct Builds {
    builds: Vec<ListedBuild>,
}

#[derive(Serialize, ToSchema)]
pub struct ListedBuild {
    run: i64,
    title: String,
    counts: BuildTally,
}

#[derive(Serialize, ToSchema)]
pub struct Build {
    counts: BuildTally,
    captures: Vec<BuildCapture>,
}

#[derive(Deserialize, ToSchema)]
pub struct ReviewRequest {
    review: Review,
    #[serde(default)]
    note: String,
}

#[derive(Serialize, ToSchema)]
pub struct Baselines {
    total: usize,
    /// Each with `@` and its variation, if it has one.
    names: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
pub struct HistoryOf {
    pub name: String,
    pub offset: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
pub struct BaselineVersion {
    name: String,
    version: Option<i32>,
}

pub async fn list(visit: Visit, from: web::Query<Before>) -> Result<Json<Builds>> {
    let builds = visit.call(move |app, _| app.builds(from.before, BUILDS_A_PAGE)).await?.into_iter();
    Ok(Json(Builds {
        builds: builds.map(|(run, counts)| ListedBuild { run: run.id, title: run.title, counts }).collect(),
    }))
}

pub async fn read(visit: Visit, id: web::Path<i64>, paging: web::Query<Paging>) -> Result<Json<Build>> {
    let (offset, limit) = paging.window(1000);
    let build = visit.call(move |app, _| {
        Ok(Build { captures: app.build_captures(*id, offset.into(), limit.into())?, counts: app.build_tally(*id)? })
    });
    build.await.map(Json)
}

pub async fn review(visit: Visit, path: web::Path<(i64, i64)>, request: Json<ReviewRequest>) -> Result<NoContent> {
    visit.call(move |app, user| app.review_capture(user, path.0, path.1, request.review, &request.note)).await?;
    Ok(NoContent)
}

pub async fn review_all(visit: Visit, id: web::Path<i64>, request: Json<ReviewRequest>) -> Result<Json<Reviewed>> {
    visit.call(move |app, user| app.review_build(user, *id, request.review, &request.note)).await.map(Json)
}

pub async fn baselines(visit: Visit, paging: web::Query<Paging>) -> Result<Json<Baselines>> {
    let ((offset, limit), all) = (paging.window(1000), visit.call(|app, _| Ok(app.baselines())).await?);
    let page = all.iter().skip(offset as usize).take(limit as usize);
    Ok(Json(Baselines {
        total: all.len(),
        names: page.filter_map(|it| Some(it.baseline_name()?.to_owned())).collect(),
    }))
}

pub async fn history(visit: Visit, of: web::Query<HistoryOf>) -> Result<Json<History>> {
    let history = visit.call(move |app, user| app.baseline_history(user, &of.name, of.offset.unwrap_or(0).into()));
    history.await.map(|(versions, more)| Json(History { versions, more }))
}

pub async fn picture(visit: Visit, wanted: web::Query<BaselineVersion>) -> Result<Download> {
    let png = visit.call(move |app, _| app.baseline_picture(&wanted.name, wanted.version)).await?;
    Ok(Download(HttpResponse::Ok().content_type(mime::IMAGE_PNG).body(png)))
}

pub async fn restore(visit: Visit, wanted: web::Query<BaselineVersion>) -> Result<NoContent> {
    let version = wanted.version.ok_or_else(|| AppError::BadInput("Name the `version` to restore.".to_owned()))?;
    visit.call(move |app, user| app.restore_baseline(user, &wanted.name, version)).await?;
    Ok(NoContent)
}
