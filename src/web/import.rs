//! The Import page. Each change of its form sends the files again, so nothing is kept between preview and import.

use std::sync::Arc;

use actix_multipart::Multipart;
use actix_web::web;
use askama::Template;
use serde::Deserialize;

use super::bulk::follow;
use super::inputs::{Inputs, Upload, parts};
use super::reply::{Done, Reply, html};
use super::show::{ShowNumber, clipped};
use super::visit::Visit;
use crate::app::{AppError, ImportPreview, ImportRequest, Result};
use crate::author::{Existing, Fate};
use crate::formats::{EXTENSIONS, Format, LARGEST_EXPORT, Mapping, Role};
use crate::project::{Entry, ProjectPath};

const MOST_ROWS: usize = 200;
const MOST_CHANGES: usize = 6;

#[derive(Template)]
#[template(path = "import/page.html")]
struct ImportPage {
    visit: Visit,
    folders: Vec<ProjectPath>,
    strays: Vec<Arc<Entry>>,
    /// The one of `strays` that is being imported.
    stray: Option<ProjectPath>,
}

#[derive(Template)]
#[template(path = "import/preview.html")]
struct PreviewView {
    visit: Visit,
    preview: ImportPreview,
}

#[derive(Deserialize)]
pub struct Source {
    stray: Option<ProjectPath>,
}

/// What a file chooser offers.
pub fn accepted() -> String {
    EXTENSIONS.map(|(extension, _)| format!(".{extension}")).join(",")
}

fn is_table(path: &ProjectPath) -> bool {
    matches!(path.format(), Some(Format::Csv | Format::Xlsx))
}

fn tone(fate: &Fate) -> &'static str {
    match fate {
        Fate::Invalid => "critical",
        Fate::Conflict => "high",
        Fate::Changed => "medium",
        Fate::New => "low",
        Fate::Unchanged => "",
    }
}

impl PreviewView {
    fn count(&self, fate: &Fate) -> usize {
        self.preview.counts.get(fate.as_str()).copied().unwrap_or(0)
    }

    /// The columns are shown from the start where they are the likely cause of trouble.
    fn is_in_doubt(&self) -> bool {
        !self.preview.errors.is_empty()
            || self.count(&Fate::Invalid) > 0
            || self.preview.cases.iter().all(|case| case.steps == 0)
    }
}

pub async fn show(visit: Visit, source: web::Query<Source>) -> Reply {
    let (folders, strays) = visit.call(|app, user| Ok((app.folders(), app.strays(user)?))).await?;
    html(&ImportPage { visit, folders, strays, stray: source.into_inner().stray })
}

/// Reads the page's form, or the API's, whose `mapping` is one JSON object.
pub fn request<'a>(files: &'a [Upload], inputs: &Inputs) -> Result<ImportRequest<'a>> {
    let unreadable = |error: serde_json::Error| AppError::BadInput(format!("The mapping cannot be read: {error}"));
    let mut mapping: Mapping = match inputs.get("mapping") {
        "" => Mapping::new(),
        json => serde_json::from_str(json).map_err(unreadable)?,
    };
    let all = |wanted: &'static str| inputs.0.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value);
    for (column, role) in all("column").zip(all("role")).filter(|(_, role)| !role.is_empty()) {
        mapping.insert(column.clone(), serde_json::from_value(role.as_str().into()).map_err(unreadable)?);
    }
    Ok(ImportRequest {
        files: files.iter().map(|file| (file.name.as_str(), &file.bytes[..])).collect(),
        stray: Some(inputs.folder("stray")?).filter(|path| !path.is_root()),
        folder: inputs.folder("folder")?,
        existing: match inputs.get("existing") {
            "" => Existing::default(),
            word => word.parse().map_err(AppError::BadInput)?,
        },
        mapping,
    })
}

pub async fn preview(visit: Visit, form: Multipart) -> Reply {
    let (files, inputs) = parts(form, LARGEST_EXPORT).await?;
    let preview = visit.call(move |app, user| app.preview_import(user, &request(&files, &inputs)?)).await?;
    html(&PreviewView { visit, preview })
}

pub async fn start(visit: Visit, form: Multipart) -> Reply {
    let (files, inputs) = parts(form, LARGEST_EXPORT).await?;
    let started = visit
        .call(move |app, user| app.start_import(user, &request(&files, &inputs)?, Some(inputs.get("fingerprint"))));
    follow(&visit, started.await?.0, Done::default()).await
}
