//! Cases as JSON and as YAML.

use std::future::{Ready, ready};

use actix_multipart::Multipart;
use actix_web::dev::Payload;
use actix_web::http::header;
use actix_web::web::{self, Json};
use actix_web::{CustomizeResponder, FromRequest, HttpRequest, HttpResponse, Responder};
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::Paging;
use crate::app::{App, AppError, ListFilter, NewCase, OpenCase, Result, Row, User};
use crate::case::Node;
use crate::formats::{LARGEST_EXPORT, LARGEST_FILE};
use crate::project::{ProjectPath, Revision};
use crate::run::Outcome;
use crate::web::guard::text_of;
use crate::web::inputs::{File, query, uploads};
use crate::web::openapi::{Described, Operation};
use crate::web::reply::{Created, Download, saved_as};
use crate::web::visit::Visit;

/// An answer with the case's `ETag`.
pub type Tagged<T> = Result<CustomizeResponder<T>>;

/// The options of a write.
#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
pub struct Options {
    /// The ticket that the change is for.
    bug: Option<String>,
    /// Where a new case goes.
    #[param(value_type = String)]
    folder: ProjectPath,
    /// A new case's file name.
    file: Option<String>,
    /// An upload may take the place of a file.
    replace: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Cases {
    total: usize,
    tests: Vec<CaseSummary>,
}

#[derive(Serialize, ToSchema)]
pub struct CaseSummary {
    file: ProjectPath,
    /// What routes and runs name it by: its file, or `file#key` for one of several.
    path: ProjectPath,
    id: String,
    title: String,
    portal: Option<String>,
    section: Option<String>,
    project: Option<String>,
    priority: Option<String>,
    r#type: Option<String>,
    reference: Option<String>,
    tags: Vec<String>,
    /// Of its last run.
    verdict: Option<Outcome>,
    blocked: bool,
    duplicate_id: bool,
    /// Why the file is invalid.
    error: Option<String>,
}

/// The file's own keys.
#[derive(Serialize, ToSchema)]
#[schema(value_type = Object)]
pub struct CaseDocument(Value);

/// Where a case now is.
#[derive(Serialize, ToSchema)]
pub struct Placed {
    file: ProjectPath,
    id: String,
    title: String,
    version: i32,
}

#[derive(Deserialize, ToSchema)]
pub struct Destination {
    to: ProjectPath,
}

#[derive(Serialize, ToSchema)]
pub struct Trashed {
    trash_id: i64,
}

pub struct Filter(ListFilter);

impl FromRequest for Filter {
    type Error = AppError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(query(request.query_string()).map(Self))
    }
}

impl Described for Filter {
    fn describe(operation: &mut Operation) {
        operation.reads_query::<ListFilter>();
    }
}

/// The revision that a save is based on. `None` for `*`.
pub struct IfMatch(Option<Revision>);

impl FromRequest for IfMatch {
    type Error = AppError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Self::of(request))
    }
}

impl IfMatch {
    fn of(request: &HttpRequest) -> Result<Self> {
        let revision = match text_of(request, "If-Match").map(str::trim) {
            None => Err(AppError::NoRevision),
            Some("*") => Ok(None),
            // A compressing proxy makes the tag weak on its way out.
            Some(tag) => tag.trim_start_matches("W/").trim_matches('"').parse().map(Some).map_err(|_| AppError::Stale),
        };
        revision.map(Self)
    }
}

impl Described for IfMatch {
    fn describe(operation: &mut Operation) {
        operation.needs_header("If-Match");
    }
}

/// A case as JSON, to be parsed off the async threads.
pub struct SentCase(web::Bytes);

impl FromRequest for SentCase {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let body = web::Bytes::from_request(request, payload);
        Box::pin(async move { body.await.map(Self) })
    }
}

impl Described for SentCase {
    fn describe(operation: &mut Operation) {
        operation.takes::<CaseDocument>("application/json");
    }
}

impl SentCase {
    fn document(&self) -> Result<Node> {
        if self.0.len() > LARGEST_FILE {
            return Err(AppError::TooLarge(format!("A case holds at most {} MiB.", LARGEST_FILE >> 20)));
        }
        crate::formats::json::read(&self.0)
            .map_err(|error| AppError::BadInput(format!("The JSON cannot be read: {error}")))
    }
}

pub async fn list(visit: Visit, Filter(filter): Filter, paging: web::Query<Paging>) -> Result<Json<Cases>> {
    let (offset, limit) = paging.window(100);
    let page = visit.call(move |app, _| app.list(&filter, offset as usize, limit as usize)).await?;
    Ok(Json(Cases { total: page.total, tests: page.rows.iter().map(summary).collect() }))
}

pub fn summary(row: &Row) -> CaseSummary {
    let entry = &row.entry;
    CaseSummary {
        file: entry.path.file(),
        path: entry.path.clone(),
        id: entry.id.to_string(),
        title: entry.title.to_string(),
        portal: entry.portal.as_deref().map(str::to_owned),
        section: entry.section.as_deref().map(str::to_owned),
        project: entry.project.as_deref().map(str::to_owned),
        priority: entry.priority.as_deref().map(str::to_owned),
        r#type: entry.kind.as_deref().map(str::to_owned),
        reference: entry.reference.as_deref().map(str::to_owned),
        tags: entry.tags.iter().map(ToString::to_string).collect(),
        verdict: row.verdict,
        blocked: row.lacks.is_some(),
        duplicate_id: row.has_duplicate_id,
        error: entry.problem.as_ref().map(|problem| problem.in_file(entry.path.file())),
    }
}

pub async fn read(visit: Visit, File(path): File) -> Tagged<Json<CaseDocument>> {
    as_json(visit.call(move |app, user| app.open_case(user, &path)).await?)
}

fn as_json(case: OpenCase) -> Tagged<Json<CaseDocument>> {
    if let Some(read) = case.read.as_ref().filter(|read| read.unread.is_none()) {
        let json = match read.found(&case.path) {
            Ok(found) => found.document.to_json(),
            Err(_) if case.path.member().is_some() => {
                return Err(AppError::NotFound(format!("There is no case `{}`.", case.path)));
            }
            Err(_) => json!({"cases": read.cases.iter().map(|found| found.document.to_json()).collect::<Value>()}),
        };
        return Ok(tagged(Json(CaseDocument(json)), case.revision));
    }
    let json = match &case.document {
        Some(document) if document.is_absent() => json!({}),
        Some(document) => document.to_json(),
        None if case.problems.is_empty() => return Err(AppError::NotFound(format!("`{}` is not a case.", case.path))),
        None => return Err(AppError::Invalid(case.problems)),
    };
    Ok(tagged(Json(CaseDocument(json)), case.revision))
}

pub async fn replace(
    visit: Visit,
    File(path): File,
    IfMatch(expected): IfMatch,
    options: web::Query<Options>,
    sent: SentCase,
) -> Tagged<Json<CaseDocument>> {
    let saved = visit.call(move |app, user| {
        app.save_document(user, &path, sent.document()?, expected, options.bug.as_deref())?;
        app.open_case(user, &path)
    });
    as_json(saved.await?)
}

pub async fn create(visit: Visit, options: web::Query<Options>, sent: SentCase) -> Tagged<Created<Placed>> {
    placed(&visit, Created, move |app, user| {
        let (name, bug) = (options.file.as_deref(), options.bug.as_deref());
        app.create_case(user, &NewCase { folder: &options.folder, name, bug, environment: None }, sent.document()?)
    })
    .await
}

pub async fn upload(visit: Visit, options: web::Query<Options>, form: Multipart) -> Tagged<Created<Placed>> {
    let (files, _) = uploads(form, LARGEST_EXPORT).await?;
    placed(&visit, Created, move |app, user| match files.as_slice() {
        [file] => app.upload(user, &options.folder, &file.name, &file.bytes, options.replace),
        _ => Err(AppError::BadInput("Send one file at a time.".to_owned())),
    })
    .await
}

pub async fn duplicate(visit: Visit, File(path): File) -> Tagged<Created<Placed>> {
    placed(&visit, Created, move |app, user| app.duplicate(user, &path)).await
}

pub async fn rename(visit: Visit, File(path): File, destination: Json<Destination>) -> Tagged<Json<Placed>> {
    placed(&visit, Json, move |app, user| app.rename(user, &path, &destination.to)).await
}

pub async fn delete(visit: Visit, request: HttpRequest, File(path): File) -> Result<Json<Trashed>> {
    let expected = if request.headers().contains_key("If-Match") { IfMatch::of(&request)?.0 } else { None };
    Ok(Json(Trashed { trash_id: visit.call(move |app, user| app.delete_case(user, &path, expected)).await? }))
}

pub async fn export(visit: Visit, File(path): File) -> Tagged<Download> {
    let case = visit.call(move |app, user| app.open_case(user, &path)).await?;
    let mut file = HttpResponse::Ok();
    let file = file
        .content_type(if case.path.is_yaml() { "application/yaml" } else { "application/octet-stream" })
        .insert_header(saved_as(case.path.file().name()))
        .body(case.bytes);
    Ok(tagged(Download(file), case.revision))
}

/// Answers with where a case now is.
pub async fn placed<T: Responder>(
    visit: &Visit,
    answer: fn(Placed) -> T,
    place: impl FnOnce(&App, &User) -> Result<ProjectPath> + Send + 'static,
) -> Tagged<T> {
    let case = visit.call(move |app, user| app.open_placed(user, &place(app, user)?)).await?;
    let placed = Placed { file: case.path, id: case.header.id, title: case.header.title, version: case.version };
    Ok(tagged(answer(placed), case.revision))
}

fn tagged<T: Responder>(answer: T, revision: Revision) -> CustomizeResponder<T> {
    answer.customize().insert_header((header::ETAG, format!("\"{revision}\"")))
}
