//! The trash.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use serde_json::json;

use super::Paging;
use crate::web::reply::Reply;
use crate::web::visit::Visit;

pub async fn list(visit: Visit, paging: web::Query<Paging>) -> Reply {
    let (offset, limit) = paging.window(100);
    let (cases, total) = visit.call(move |app, user| app.trash(user, offset.into(), limit.into())).await?;
    Ok(HttpResponse::Ok().json(json!({"total": total, "tests": cases})))
}

pub async fn restore(visit: Visit, id: web::Path<i64>) -> Reply {
    super::tests::created(&visit, StatusCode::OK, move |app, user| app.untrash(user, *id)).await
}

pub async fn empty(visit: Visit) -> Reply {
    Ok(HttpResponse::Ok().json(json!({"purged": visit.call(|app, user| app.empty_trash(user)).await?})))
}
