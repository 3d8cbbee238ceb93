//! Actions on many cases: their dialogs, and their progress.

use std::time::Duration;

use actix_web::{HttpRequest, web};
use askama::Template;
use serde::Deserialize;

use super::inputs::{Inputs, query};
use super::reply::{Done, Reply, download, html};
use super::show::{ShowNumber, ShowTime, clipped};
use super::visit::Visit;
use crate::app::{App, AppError, BulkEdit, Job, ReplacePreview, Result, SETTABLE_FIELDS, Status};
use crate::formats::ExportFormat;
use crate::project::ProjectPath;

/// What a dialog is opened on.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// How many are selected.
    count: usize,
    /// `list` or `tree`: whose selection the dialog acts on.
    from: String,
    path: ProjectPath,
}

#[derive(Template)]
#[template(path = "bulk/dialog.html")]
struct Dialog {
    visit: Visit,
    name: String,
    subject: Subject,
    /// What the dialog's main input offers, each with a number of cases where that is known.
    choices: Vec<(String, usize)>,
    /// Who can be given a manual run.
    people: Vec<String>,
    models: Vec<String>,
}

#[derive(Template)]
#[template(path = "bulk/preview.html")]
struct PreviewView {
    preview: ReplacePreview,
}

#[derive(Template)]
#[template(path = "bulk/progress.html")]
struct ProgressDialog<'a> {
    visit: &'a Visit,
    job: Job,
}

#[derive(Template)]
#[template(path = "bulk/recent.html")]
struct RecentPage {
    visit: Visit,
    jobs: Vec<Job>,
}

impl Dialog {
    /// What the dialog acts on, in words.
    fn what(&self) -> String {
        match self.subject.from.as_str() {
            "all" => format!("all {}", self.visit.app().case_count().counted("case")),
            "tree" if self.subject.count > 1 => self.subject.count.counted("item"),
            "tree" => format!("/{}", self.subject.path),
            _ => self.subject.count.counted("case"),
        }
    }
}

pub async fn dialog(visit: Visit, name: web::Path<String>, subject: web::Query<Subject>) -> Reply {
    let (name, own) = (name.into_inner(), visit.clone());
    let dialog = visit.call(move |app, _| {
        let counted = |facet: Vec<(std::sync::Arc<str>, usize)>| {
            facet.into_iter().map(|(value, count)| (value.to_string(), count))
        };
        let mut choices: Vec<(String, usize)> = match name.as_str() {
            "run" => {
                let config = app.config()?;
                let mut names: Vec<_> = config.environments.iter().map(|it| (it.name.clone(), 0)).collect();
                names.sort_by_key(|(name, _)| Some(name) != config.default_environment.as_ref());
                names
            }
            "project" => counted(app.facets().projects)
                .chain(app.config().unwrap_or_default().projects.into_iter().map(|name| (name, 0)))
                .collect(),
            "delete-section" => counted(app.facets().sections).collect(),
            "move" | "upload" => app.folders().into_iter().map(|folder| (folder.to_string(), 0)).collect(),
            _ => Vec::new(),
        };
        let mut seen = std::collections::HashSet::new();
        choices.retain(|(choice, _)| seen.insert(choice.clone()));
        let people = if name == "run" { app.assignees()? } else { Vec::new() };
        let models = if name == "run" { app.model_names()? } else { Vec::new() };
        Ok(Dialog { visit: own, name, subject: subject.into_inner(), choices, models, people })
    });
    html(&dialog.await?)
}

/// What a form acts on: the list's selection as far as its filter shows it, the tree's, or all that a filter matches.
pub fn targets(app: &App, inputs: &Inputs) -> Result<Vec<ProjectPath>> {
    match inputs.get("from") {
        "list" => app.still_shown(&query(inputs.get("filter"))?, inputs.paths("files")?),
        "tree" => inputs.paths("files"),
        "all" => app.matching(&crate::app::ListFilter::default()),
        "section" if !inputs.get("section").is_empty() => {
            app.matching(&crate::app::ListFilter { section: inputs.get("section").to_owned(), ..Default::default() })
        }
        _ => Err(AppError::BadInput("No case is selected.".to_owned())),
    }
}

pub async fn start(visit: Visit, inputs: Inputs) -> Reply {
    let text = |name: &str| inputs.get(name).to_owned();
    let edit = match (inputs.get("action"), inputs.get("field")) {
        ("set", "add_tag") => BulkEdit::AddTag { value: text("value") },
        ("set", "remove_tag") => BulkEdit::RemoveTag { value: text("value") },
        ("set", _) => BulkEdit::Set { field: text("field"), value: text("value") },
        ("replace", _) => BulkEdit::Replace { find: text("find"), with: text("with") },
        ("move", _) => BulkEdit::Move { folder: inputs.folder("folder")? },
        ("delete", _) => BulkEdit::Delete,
        (other, _) => return Err(AppError::BadInput(format!("There is no bulk action `{other}`."))),
    };
    let id = visit.call(move |app, user| app.start_bulk(user, edit, targets(app, &inputs)?)).await?;
    follow(&visit, id, Done::default()).await
}

pub async fn preview(visit: Visit, inputs: Inputs) -> Reply {
    let preview = visit.call(move |app, user| {
        app.preview_replace(user, &targets(app, &inputs)?, inputs.get("find"), inputs.get("with"))
    });
    html(&PreviewView { preview: preview.await? })
}

pub async fn export(visit: Visit, request: HttpRequest, inputs: Inputs) -> Reply {
    let format: Option<ExportFormat> = serde_json::from_value(inputs.get("format").into()).ok();
    let file = visit.call(move |app, user| match format {
        Some(format) => app.export_as(user, &targets(app, &inputs)?, format),
        None => app.export(user, &targets(app, &inputs)?),
    });
    download(&request, file.await?, format.map_or("cases.zip", ExportFormat::file_name))
}

pub async fn progress(visit: Visit, id: web::Path<i64>) -> Reply {
    follow(&visit, *id, Done::default()).await
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Reply {
    let id = *id;
    visit.call(move |app, user| app.cancel_bulk(user, id)).await?;
    follow(&visit, id, Done::default()).await
}

pub async fn undo(visit: Visit, id: web::Path<i64>) -> Reply {
    let undo = visit.call(move |app, user| app.undo_bulk(user, *id)).await?;
    follow(&visit, undo, Done::default()).await
}

pub async fn recent(visit: Visit) -> Reply {
    html(&RecentPage { jobs: visit.call(|app, _| app.recent_jobs()).await?, visit })
}

/// A job that ends soon and well is only a message, added to `done`. Any other gets a dialog.
pub async fn follow(visit: &Visit, id: i64, done: Done) -> Reply {
    let job = wait_for(visit, id, Duration::from_millis(400)).await?;
    if job.status != Status::Done || job.cancelled || !job.faults.is_empty() {
        return html(&ProgressDialog { visit, job });
    }
    let message = format!("{}: {} changed. {}", job.title, job.changed.counted("file"), done.message);
    let undo = (job.changed > 0).then(|| visit.urls().to(&format!("/bulk/{id}/undo")));
    Done { message, undo, ..done }.reply()
}

/// The job once it is done, or as it stands after `patience`.
pub async fn wait_for(visit: &Visit, id: i64, patience: Duration) -> Result<Job> {
    let began = std::time::Instant::now();
    loop {
        let job = visit.call(move |app, _| app.job(id)).await?;
        if job.status == Status::Done || began.elapsed() > patience {
            return Ok(job);
        }
        tokio::time::sleep((began.elapsed() / 4).clamp(Duration::from_millis(10), Duration::from_millis(250))).await;
    }
}
