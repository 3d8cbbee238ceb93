//! Cases in TestRail's XML, and validation against TestRail.

use std::time::Duration;

use actix_web::web::{self, Json};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::testrail::started;
use crate::app::{AppError, Checked, Journal, ListFilter, Result, RunOptions};
use crate::author::testrail::{Options, Outcome, Selection};
use crate::formats::yaml;
use crate::project::ProjectPath;
use crate::web::inputs::File;
use crate::web::visit::Visit;

/// Under the time that proxies give a silent request.
const PATIENCE: Duration = Duration::from_secs(50);

#[derive(Deserialize, ToSchema)]
pub struct XmlImport {
    xml: String,
    /// Only the cases whose section has this text.
    section_filter: Option<String>,
    #[serde(flatten)]
    options: Options,
}

#[derive(Deserialize, IntoParams)]
pub struct XmlRunning {
    env: Option<String>,
    /// For the run.
    model: Option<String>,
    /// Only converts, as `parse-xml` does.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, ToSchema)]
pub struct XmlConversion {
    /// Several cases are several documents.
    yaml: String,
    #[schema(value_type = Vec<Object>)]
    cases: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<i64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ValidationScan {
    /// Files and folders. By default every case.
    files: Option<Vec<ProjectPath>>,
    /// Only the cases with this `project`.
    #[serde(default)]
    project: String,
    /// Compares with the snapshots, and asks TestRail nothing.
    #[serde(default)]
    snapshot: bool,
}

#[derive(Deserialize, IntoParams)]
pub struct Against {
    /// Compares with the snapshot, and asks TestRail nothing.
    #[serde(default)]
    snapshot: bool,
}

impl XmlImport {
    fn into_parts(self) -> (Selection, Options) {
        (Selection::Xml { text: self.xml, section_filter: self.section_filter.unwrap_or_default() }, self.options)
    }
}

async fn converted(visit: &Visit, body: &XmlImport) -> Result<XmlConversion> {
    let (xml, section_filter) = (body.xml.clone(), body.section_filter.clone().unwrap_or_default());
    let cases = visit.call(move |app, user| app.convert_xml(user, &xml, &section_filter)).await?;
    let yaml = cases.iter().map(yaml::write).collect::<Vec<_>>().join("---\n");
    Ok(XmlConversion { yaml, cases: cases.iter().map(|case| case.to_json()).collect(), run_id: None })
}

pub async fn parse_xml(visit: Visit, Json(body): Json<XmlImport>) -> Result<Json<XmlConversion>> {
    converted(&visit, &body).await.map(Json)
}

pub async fn import_xml(visit: Visit, Json(body): Json<XmlImport>) -> Result<Json<Journal>> {
    let (selection, options) = body.into_parts();
    started(&visit, Duration::ZERO, |app, user| app.start_testrail_import(user, selection, options)).await
}

/// Only a file of the project can be run, so the cases are imported first.
pub async fn run_xml(
    visit: Visit,
    how: web::Query<XmlRunning>,
    Json(body): Json<XmlImport>,
) -> Result<Json<XmlConversion>> {
    let conversion = converted(&visit, &body).await?;
    if how.dry_run {
        return Ok(Json(conversion));
    }
    let (selection, options) = body.into_parts();
    let Json(Journal { job, cases }) =
        started(&visit, PATIENCE, |app, user| app.start_testrail_import(user, selection, options)).await?;
    let is_ready = |outcome| matches!(outcome, Outcome::Created | Outcome::Updated | Outcome::Unchanged);
    if let Some(case) = cases.iter().find(|case| !is_ready(case.outcome)) {
        return Err(AppError::Conflict(format!("{} was not imported, so nothing was run. {}", case.id, case.reason)));
    }
    if job.status != "done" {
        return Err(AppError::Unavailable(format!("The import (job {}) is {}. {}", job.job_id, job.status, job.error)));
    }
    let files: Vec<ProjectPath> = cases.into_iter().filter_map(|case| case.file).collect();
    let run = visit.call(move |app, user| {
        let options =
            RunOptions { environment: how.env.as_deref(), model: how.model.as_deref(), ..RunOptions::default() };
        app.start_run_with(user, &files, options, |_, _| Ok(()))
    });
    Ok(Json(XmlConversion { run_id: Some(run.await?), ..conversion }))
}

pub async fn source(visit: Visit, File(path): File) -> Result<Json<Checked>> {
    Ok(Json(visit.call(move |app, user| app.testrail_source(user, &path)).await?))
}

pub async fn validate(visit: Visit, File(path): File, against: web::Query<Against>) -> Result<Json<Checked>> {
    Ok(Json(visit.call(move |app, user| app.validate_case(user, &path, !against.snapshot)).await?))
}

pub async fn last_validation(visit: Visit, File(path): File) -> Result<Json<Checked>> {
    Ok(Json(visit.call(move |app, user| app.last_validation(user, &path)).await?))
}

pub async fn scan(visit: Visit, Json(scan): Json<ValidationScan>) -> Result<Json<Journal>> {
    started(&visit, Duration::ZERO, move |app, user| {
        let mut files = app.matching(&ListFilter { project: scan.project, ..ListFilter::default() })?;
        files.retain(|file| scan.files.as_ref().is_none_or(|named| named.iter().any(|path| file.starts_with(path))));
        app.start_validation(user, &files, !scan.snapshot)
    })
    .await
}
