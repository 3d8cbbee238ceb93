//! The trash.

use actix_web::web::{self, Json};
use serde::Serialize;
use utoipa::ToSchema;

use super::Paging;
use super::tests::{Placed, Tagged, placed};
use crate::app::{Result, TrashedCase};
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Trash {
    total: i64,
    tests: Vec<TrashedCase>,
}

#[derive(Serialize, ToSchema)]
pub struct Emptied {
    purged: usize,
}

pub async fn list(visit: Visit, paging: web::Query<Paging>) -> Result<Json<Trash>> {
    let (offset, limit) = paging.window(100);
    let (tests, total) = visit.call(move |app, user| app.trash(user, offset.into(), limit.into())).await?;
    Ok(Json(Trash { total, tests }))
}

pub async fn restore(visit: Visit, id: web::Path<i64>) -> Tagged<Json<Placed>> {
    placed(&visit, Json, move |app, user| app.untrash(user, *id)).await
}

pub async fn empty(visit: Visit) -> Result<Json<Emptied>> {
    Ok(Json(Emptied { purged: visit.call(|app, user| app.empty_trash(user)).await? }))
}
