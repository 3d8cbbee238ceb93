//! Importing, exporting and converting cases.

use actix_multipart::Multipart;
use actix_web::HttpRequest;
use actix_web::web::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::bulk::{BulkJob, PATIENCE, described};
use crate::app::{Converted, ImportPreview, Result};
use crate::formats::{ExportFormat, LARGEST_EXPORT};
use crate::project::ProjectPath;
use crate::web::import::request;
use crate::web::inputs::{File, uploads};
use crate::web::reply::{Download, download};
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Imported {
    job: BulkJob,
    #[serde(flatten)]
    preview: ImportPreview,
}

#[derive(Deserialize, ToSchema)]
pub struct ExportRequest {
    /// Cases, files and folders.
    files: Vec<ProjectPath>,
    format: ExportFormat,
}

#[derive(Serialize, ToSchema)]
pub struct Conversion {
    /// The YAML file, or the first of several.
    file: ProjectPath,
    /// For a file of several cases.
    job: Option<BulkJob>,
}

pub async fn preview(visit: Visit, form: Multipart) -> Result<Json<ImportPreview>> {
    let (files, inputs) = uploads(form, LARGEST_EXPORT).await?;
    Ok(Json(visit.call(move |app, user| app.preview_import(user, &request(&files, &inputs)?)).await?))
}

pub async fn import(visit: Visit, form: Multipart) -> Result<Json<Imported>> {
    let (files, inputs) = uploads(form, LARGEST_EXPORT).await?;
    let started = visit.call(move |app, user| {
        app.start_import(
            user,
            &request(&files, &inputs)?,
            Some(inputs.get("fingerprint")).filter(|seen| !seen.is_empty()),
        )
    });
    let (job, preview) = started.await?;
    Ok(Json(Imported { job: described(&visit, job, PATIENCE).await?, preview }))
}

pub async fn export(visit: Visit, request: HttpRequest, wanted: Json<ExportRequest>) -> Result<Download> {
    let ExportRequest { files, format } = wanted.into_inner();
    let file = visit.call(move |app, user| app.export_as(user, &files, format)).await?;
    download(&request, file, format.file_name()).map(Download)
}

pub async fn convert(visit: Visit, File(path): File) -> Result<Json<Conversion>> {
    Ok(Json(match visit.call(move |app, user| app.convert(user, &path)).await? {
        Converted::File(file) => Conversion { file, job: None },
        Converted::Job(job, file) => Conversion { file, job: Some(described(&visit, job, PATIENCE).await?) },
    }))
}
