//! Changes to many cases.

use std::time::Duration;

use actix_web::{HttpResponse, web};
use serde::Deserialize;
use serde_json::json;

use crate::app::{AppError, BulkEdit, ListFilter, Status};
use crate::project::ProjectPath;
use crate::web::bulk::wait_for;
use crate::web::reply::Reply;
use crate::web::visit::Visit;

/// Most jobs end within this, so that a script need not poll.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
pub struct Request {
    files: Vec<ProjectPath>,
    #[serde(flatten)]
    edit: BulkEdit,
}

/// A mistyped parameter must not turn a narrow delete into one of everything.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    section: Option<String>,
}

pub async fn start(visit: Visit, request: web::Json<Request>) -> Reply {
    let Request { files, edit } = request.into_inner();
    described(&visit, visit.call(move |app, user| app.start_bulk(user, edit, files)).await?, PATIENCE).await
}

pub async fn delete_all(visit: Visit, sweep: web::Query<Sweep>) -> Reply {
    if sweep.section.as_deref() == Some("") {
        return Err(AppError::BadInput(
            "`section` is empty. Name one, or leave it out to delete every case.".to_owned(),
        ));
    }
    let filter = ListFilter { section: sweep.into_inner().section.unwrap_or_default(), ..ListFilter::default() };
    let id = visit.call(move |app, user| app.start_bulk(user, BulkEdit::Delete, app.matching(&filter)?)).await?;
    described(&visit, id, PATIENCE).await
}

pub async fn read(visit: Visit, id: web::Path<i64>) -> Reply {
    described(&visit, *id, Duration::ZERO).await
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Reply {
    let id = *id;
    visit.call(move |app, user| app.cancel_bulk(user, id)).await?;
    described(&visit, id, PATIENCE).await
}

pub async fn undo(visit: Visit, id: web::Path<i64>) -> Reply {
    described(&visit, visit.call(move |app, user| app.undo_bulk(user, *id)).await?, PATIENCE).await
}

async fn described(visit: &Visit, id: i64, patience: Duration) -> Reply {
    let job = wait_for(visit, id, patience).await?;
    let mut response = if job.status == Status::Done { HttpResponse::Ok() } else { HttpResponse::Accepted() };
    Ok(response.json(json!({
        "id": job.id, "title": job.title, "status": job.status, "cancelled": job.cancelled,
        "total": job.total, "done": job.done, "changed": job.changed, "errors": job.faults,
    })))
}
