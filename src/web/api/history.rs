//! A case's versions.

use actix_web::web::{self, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Paging;
use super::tests::{Placed, Tagged, placed};
use crate::app::{HistoryEntry, Result, VersionDiff};
use crate::web::inputs::File;
use crate::web::visit::Visit;

#[derive(Deserialize)]
pub struct Numbered {
    pub version: i32,
}

#[derive(Serialize, ToSchema)]
pub struct History {
    pub versions: Vec<HistoryEntry>,
    /// There are older ones.
    pub more: bool,
}

pub async fn list(visit: Visit, File(path): File, paging: web::Query<Paging>) -> Result<Json<History>> {
    let (offset, limit) = paging.window(1000);
    let (versions, more) = visit.call(move |app, user| app.history(user, &path, offset.into(), limit.into())).await?;
    Ok(Json(History { versions, more }))
}

pub async fn diff(visit: Visit, File(path): File, numbered: web::Path<Numbered>) -> Result<Json<VersionDiff>> {
    visit.call(move |app, user| app.diff(user, &path, numbered.version)).await.map(Json)
}

pub async fn restore(visit: Visit, File(path): File, numbered: web::Path<Numbered>) -> Tagged<Json<Placed>> {
    placed(&visit, Json, move |app, user| app.restore(user, &path, numbered.version)).await
}
