//! Cases as JSON and as YAML.

use actix_multipart::Multipart;
use actix_web::http::{StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Paging;
use crate::app::{App, AppError, ListFilter, NewCase, OpenCase, Result, Row, User};
use crate::case::Node;
use crate::formats::LARGEST_FILE;
use crate::project::{ProjectPath, Revision};
use crate::web::guard::text_of;
use crate::web::inputs::{File, query, uploads};
use crate::web::reply::{Reply, saved_as};
use crate::web::visit::Visit;

/// The options of a write.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Options {
    bug: Option<String>,
    /// Where a new case goes.
    folder: ProjectPath,
    file: Option<String>,
    replace: bool,
}

pub async fn list(visit: Visit, request: HttpRequest, paging: web::Query<Paging>) -> Reply {
    let (filter, (offset, limit)): (ListFilter, _) = (query(request.query_string())?, paging.window(100));
    let page = visit.call(move |app, _| app.list(&filter, offset as usize, limit as usize)).await?;
    Ok(HttpResponse::Ok()
        .json(json!({"total": page.total, "tests": page.rows.iter().map(summary).collect::<Vec<_>>()})))
}

fn summary(row: &Row) -> Value {
    let entry = &row.entry;
    json!({
        "file": entry.path, "id": entry.id, "title": entry.title, "portal": entry.portal, "section": entry.section,
        "project": entry.project, "priority": entry.priority, "type": entry.kind, "reference": entry.reference,
        "tags": entry.tags, "verdict": row.verdict, "blocked": entry.blocked, "duplicate_id": row.has_duplicate_id,
        "error": entry.problem.as_ref().map(|problem| problem.in_file(&entry.path)),
    })
}

pub async fn read(visit: Visit, File(path): File) -> Reply {
    as_json(visit.call(move |app, user| app.open_case(user, &path)).await?)
}

fn as_json(case: OpenCase) -> Reply {
    let json = match &case.document {
        Some(document) if document.is_absent() => json!({}),
        Some(document) => document.to_json(),
        None if case.problems.is_empty() => return Err(AppError::NotFound(format!("`{}` is not a case.", case.path))),
        None => return Err(AppError::Invalid(case.problems)),
    };
    Ok(HttpResponse::Ok().insert_header(etag(case.revision)).json(json))
}

pub async fn replace(
    visit: Visit,
    request: HttpRequest,
    File(path): File,
    options: web::Query<Options>,
    body: web::Bytes,
) -> Reply {
    let expected = match text_of(&request, "If-Match").ok_or(AppError::NoRevision)?.trim() {
        "*" => None,
        // A compressing proxy makes the tag weak on its way out.
        tag => Some(tag.trim_start_matches("W/").trim_matches('"').parse().map_err(|_| AppError::Stale)?),
    };
    let saved = visit.call(move |app, user| {
        app.save_document(user, &path, document_of(&body)?, expected, options.bug.as_deref())?;
        app.open_case(user, &path)
    });
    as_json(saved.await?)
}

pub async fn create(visit: Visit, options: web::Query<Options>, body: web::Bytes) -> Reply {
    created(&visit, StatusCode::CREATED, move |app, user| {
        let (name, bug) = (options.file.as_deref(), options.bug.as_deref());
        app.create_case(user, &NewCase { folder: &options.folder, name, bug, environment: None }, document_of(&body)?)
    })
    .await
}

pub async fn upload(visit: Visit, options: web::Query<Options>, form: Multipart) -> Reply {
    let (files, _) = uploads(form, LARGEST_FILE).await?;
    created(&visit, StatusCode::CREATED, move |app, user| match files.as_slice() {
        [file] => app.upload(user, &options.folder, &file.name, &file.bytes, options.replace),
        _ => Err(AppError::BadInput("Send one file at a time.".to_owned())),
    })
    .await
}

pub async fn duplicate(visit: Visit, File(path): File) -> Reply {
    created(&visit, StatusCode::CREATED, move |app, user| app.duplicate(user, &path)).await
}

#[derive(Deserialize)]
pub struct Destination {
    to: ProjectPath,
}

pub async fn rename(visit: Visit, File(path): File, destination: web::Json<Destination>) -> Reply {
    created(&visit, StatusCode::OK, move |app, user| app.rename(user, &path, &destination.to)).await
}

pub async fn delete(visit: Visit, File(path): File) -> Reply {
    let id = visit.call(move |app, user| app.delete_case(user, &path)).await?;
    Ok(HttpResponse::Ok().json(json!({"trash_id": id})))
}

pub async fn export(visit: Visit, File(path): File) -> Reply {
    let case = visit.call(move |app, user| app.open_case(user, &path)).await?;
    let mut response = HttpResponse::Ok();
    Ok(response
        .content_type("application/yaml")
        .insert_header(saved_as(case.path.name()))
        .insert_header(etag(case.revision))
        .body(case.bytes))
}

/// Answers with where a case now is.
pub async fn created(
    visit: &Visit,
    status: StatusCode,
    place: impl FnOnce(&App, &User) -> Result<ProjectPath> + Send + 'static,
) -> Reply {
    let case = visit.call(move |app, user| app.open_case(user, &place(app, user)?)).await?;
    let body = json!({"file": case.path, "id": case.header.id, "title": case.header.title, "version": case.version});
    Ok(HttpResponse::build(status).insert_header(etag(case.revision)).json(body))
}

fn etag(revision: Revision) -> (header::HeaderName, String) {
    (header::ETAG, format!("\"{revision}\""))
}

fn document_of(body: &[u8]) -> Result<Node> {
    if body.len() > LARGEST_FILE {
        return Err(AppError::TooLarge(format!("A case holds at most {} MiB.", LARGEST_FILE >> 20)));
    }
    let json =
        serde_json::from_slice(body).map_err(|error| AppError::BadInput(format!("The body is not JSON: {error}")))?;
    Ok(Node::from_json(&json))
}
