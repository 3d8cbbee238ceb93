//! Changes to many cases.

use std::time::Duration;

use actix_web::body::BoxBody;
use actix_web::{HttpRequest, HttpResponse, Responder, web};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::{AppError, BulkEdit, Job, ListFilter, Result, Status};
use crate::project::ProjectPath;
use crate::web::bulk::wait_for;
use crate::web::openapi::{Answer, Operation};
use crate::web::visit::Visit;

/// Most jobs end within this, so that a script need not poll.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Deserialize, ToSchema)]
pub struct BulkRequest {
    files: Vec<ProjectPath>,
    #[serde(flatten)]
    edit: BulkEdit,
}

/// A mistyped parameter must not turn a narrow delete into one of everything.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    section: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct BulkJob {
    id: i64,
    title: String,
    status: Status,
    cancelled: bool,
    total: i32,
    done: i32,
    changed: i32,
    errors: Vec<String>,
}

impl Responder for BulkJob {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        if self.status == Status::Done { HttpResponse::Ok() } else { HttpResponse::Accepted() }.json(self)
    }
}

impl Answer for BulkJob {
    fn describe(operation: &mut Operation) {
        operation.gives::<Self>("200", "The job has ended");
        operation.gives::<Self>("202", "The job goes on");
    }
}

pub async fn start(visit: Visit, request: web::Json<BulkRequest>) -> Result<BulkJob> {
    let BulkRequest { files, edit } = request.into_inner();
    described(&visit, visit.call(move |app, user| app.start_bulk(user, edit, files)).await?, PATIENCE).await
}

pub async fn delete_all(visit: Visit, sweep: web::Query<Sweep>) -> Result<BulkJob> {
    if sweep.section.as_deref() == Some("") {
        return Err(AppError::BadInput(
            "`section` is empty. Name one, or leave it out to delete every case.".to_owned(),
        ));
    }
    let filter = ListFilter { section: sweep.into_inner().section.unwrap_or_default(), ..ListFilter::default() };
    let id = visit.call(move |app, user| app.start_bulk(user, BulkEdit::Delete, app.matching(&filter)?)).await?;
    described(&visit, id, PATIENCE).await
}

pub async fn read(visit: Visit, id: web::Path<i64>) -> Result<BulkJob> {
    described(&visit, *id, Duration::ZERO).await
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Result<BulkJob> {
    let id = *id;
    visit.call(move |app, user| app.cancel_bulk(user, id)).await?;
    described(&visit, id, PATIENCE).await
}

pub async fn undo(visit: Visit, id: web::Path<i64>) -> Result<BulkJob> {
    described(&visit, visit.call(move |app, user| app.undo_bulk(user, *id)).await?, PATIENCE).await
}

pub(super) async fn described(visit: &Visit, id: i64, patience: Duration) -> Result<BulkJob> {
    let Job { id, title, status, cancelled, total, done, changed, faults, .. } = wait_for(visit, id, patience).await?;
    Ok(BulkJob { id, title, status, cancelled, total, done, changed, errors: faults })
}
