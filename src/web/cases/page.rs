//! The whole Cases page, or only its right side when htmx asks for that.

use actix_htmx::Htmx;
use actix_web::{HttpRequest, web};
use askama::Template;
use serde::Deserialize;

use super::Address;
use super::editor::{Editor, Tab};
use super::list::{Filters, Rows};
use crate::app::{App, Result};
use crate::project::ProjectPath;
use crate::web::inputs::{File, query};
use crate::web::reply::{Reply, html};
use crate::web::show::ShowNumber;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "cases/page.html")]
struct CasesPage {
    visit: Visit,
    generation: u64,
    is_tree: bool,
    filters: Filters,
    rows: Rows,
    pane: Pane,
}

#[derive(Template)]
#[template(path = "cases/pane.html")]
struct Pane {
    visit: Visit,
    editor: Option<Editor>,
    /// Why the project's settings cannot be read.
    config_fault: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct View {
    tab: Tab,
    view: String,
    #[serde(rename = "in")]
    folder: ProjectPath,
}

pub async fn none_open(visit: Visit, request: HttpRequest, htmx: Htmx) -> Reply {
    show(visit, &request, &htmx, |_, _| Ok(None)).await
}

pub async fn new_case(visit: Visit, request: HttpRequest, htmx: Htmx, view: web::Query<View>) -> Reply {
    show(visit, &request, &htmx, move |app, visit| Ok(Some(Editor::blank(app, visit, view.folder.as_str())))).await
}

pub async fn open(visit: Visit, request: HttpRequest, htmx: Htmx, File(path): File, view: web::Query<View>) -> Reply {
    show(visit, &request, &htmx, move |app, visit| Editor::open(app, visit, &path, view.tab).map(Some)).await
}

async fn show(
    visit: Visit,
    request: &HttpRequest,
    htmx: &Htmx,
    editor: impl FnOnce(&App, Visit) -> Result<Option<Editor>> + Send + 'static,
) -> Reply {
    let own = visit.clone();
    let pane = move |app: &App| {
        let editor = editor(app, own.clone())?;
        let config_fault = if editor.is_none() { app.config().err().map(|error| error.to_string()) } else { None };
        Result::Ok(Pane { visit: own, editor, config_fault })
    };
    if htmx.target().as_deref() == Some("pane") {
        let pane = visit.call(move |app, _| pane(app)).await?;
        Address::show_pane(htmx, request.path(), request.query_string());
        return html(&pane);
    }
    let (list, own) = (Address::of("", request.query_string()).list, visit.clone());
    let page = visit.call(move |app, _| {
        Ok(CasesPage {
            generation: app.generation(),
            is_tree: query::<View>(&list)?.view == "tree",
            filters: Filters::load(app, query(&list)?)?,
            rows: Rows::load(app, own.clone(), list, 0, None)?,
            pane: pane(app)?,
            visit: own,
        })
    });
    html(&page.await?)
}
