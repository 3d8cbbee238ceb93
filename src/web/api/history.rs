//! A case's versions.

use actix_web::http::StatusCode;
use actix_web::{HttpResponse, web};
use serde::Deserialize;
use serde_json::json;

use super::Paging;
use crate::web::inputs::File;
use crate::web::reply::Reply;
use crate::web::visit::Visit;

#[derive(Deserialize)]
pub struct Numbered {
    pub version: i32,
}

pub async fn list(visit: Visit, File(path): File, paging: web::Query<Paging>) -> Reply {
    let (offset, limit) = paging.window(1000);
    let (versions, has_more) =
        visit.call(move |app, user| app.history(user, &path, offset.into(), limit.into())).await?;
    Ok(HttpResponse::Ok().json(json!({"versions": versions, "more": has_more})))
}

pub async fn diff(visit: Visit, File(path): File, numbered: web::Path<Numbered>) -> Reply {
    let diff = visit.call(move |app, user| app.diff(user, &path, numbered.version)).await?;
    Ok(HttpResponse::Ok().json(json!({"version": diff.version, "content": diff.content, "diff": diff.diff})))
}

pub async fn restore(visit: Visit, File(path): File, numbered: web::Path<Numbered>) -> Reply {
    super::tests::created(&visit, StatusCode::OK, move |app, user| {
        app.restore(user, &path, numbered.version).map(|()| path)
    })
    .await
}
