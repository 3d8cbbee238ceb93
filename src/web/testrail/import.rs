//! The page that picks what to import, and the dialogs that start other jobs.

use actix_web::{HttpRequest, web};
use askama::Template;
use serde::Deserialize;

use super::number;
use crate::app::{App, AppError, Pickers, Result, TestRailStatus};
use crate::author::testrail::{Candidate, Preview, Selection};
use crate::project::ProjectPath;
use crate::web::inputs::{Inputs, query};
use crate::web::reply::{Reply, html};
use crate::web::show::ShowNumber;
use crate::web::visit::Visit;

const MOST_ROWS: usize = 1000;

/// What the options of a conversion offer.
struct Offers {
    folders: Vec<ProjectPath>,
    models: Vec<String>,
}

#[derive(Template)]
#[template(path = "testrail/import.html")]
struct ImportPage {
    visit: Visit,
    offers: Offers,
}

#[derive(Template)]
#[template(path = "testrail/connection.html")]
struct ConnectionView {
    visit: Visit,
    status: TestRailStatus,
}

#[derive(Template)]
#[template(path = "testrail/pickers.html")]
struct PickersView {
    visit: Visit,
    pickers: Pickers,
}

#[derive(Template)]
#[template(path = "testrail/preview.html")]
struct PreviewView {
    visit: Visit,
    preview: Preview,
    /// The inputs that it was made from.
    within: [(&'static str, String); 3],
}

#[derive(Template)]
#[template(path = "testrail/dialog.html")]
struct Dialog {
    visit: Visit,
    name: String,
    count: usize,
    offers: Offers,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    project: Option<u64>,
    suite: Option<u64>,
    count: usize,
}

impl Offers {
    fn of(app: &App) -> Result<Self> {
        Ok(Self { folders: app.folders().into_iter().take(MOST_ROWS).collect(), models: app.model_names()? })
    }
}

impl PreviewView {
    fn rows(&self) -> &[Candidate] {
        &self.preview.cases[..self.preview.cases.len().min(MOST_ROWS)]
    }

    fn share(&self) -> usize {
        100 * self.preview.steps_without_model / self.preview.steps.max(1)
    }
}

pub(super) fn within(inputs: &Inputs) -> Result<Selection> {
    let (project, suite) = (number(inputs.get("project"))?, number(inputs.get("suite"))?);
    if suite.is_none() {
        return Err(AppError::BadInput("Choose a project and a suite first.".to_owned()));
    }
    Ok(Selection::Within { project, suite, section: number(inputs.get("section"))? })
}

pub async fn show(visit: Visit) -> Reply {
    html(&ImportPage { offers: visit.call(|app, _| Offers::of(app)).await?, visit })
}

pub async fn connection(visit: Visit) -> Reply {
    html(&ConnectionView { status: visit.call(|app, user| app.testrail_status(user, None)).await?, visit })
}

pub async fn pickers(visit: Visit, request: HttpRequest) -> Reply {
    let Subject { project, suite, .. } = query(request.query_string())?;
    html(&PickersView {
        pickers: visit.call(move |app, user| app.testrail_pickers(user, project, suite)).await?,
        visit,
    })
}

pub async fn preview(visit: Visit, inputs: Inputs) -> Reply {
    let selection = within(&inputs)?;
    let preview = visit.call(move |app, user| app.preview_testrail(user, &selection)).await?;
    html(&PreviewView {
        visit,
        preview,
        within: ["project", "suite", "section"].map(|name| (name, inputs.get(name).to_owned())),
    })
}

pub async fn dialog(visit: Visit, name: web::Path<String>, request: HttpRequest) -> Reply {
    let Subject { count, .. } = query(request.query_string())?;
    html(&Dialog { offers: visit.call(|app, _| Offers::of(app)).await?, visit, name: name.into_inner(), count })
}
