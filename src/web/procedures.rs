//! The list of procedures, and the files that use one.

use std::sync::Arc;

use actix_web::web;
use askama::Template;

use super::inputs::Inputs;
use super::reply::{Done, Reply, go_to, html};
use super::show::ShowNumber;
use super::visit::Visit;
use crate::app::Caller;
use crate::case::catalogue;
use crate::project::{ProcedureFile, Procedures};

const MOST_CALLERS: usize = 100;
const SHARED: &str = "Parts that the others share";

#[derive(Template)]
#[template(path = "procedures/list.html")]
struct ListPage {
    visit: Visit,
    procedures: Arc<Procedures>,
}

#[derive(Template)]
#[template(path = "procedures/callers.html")]
struct Callers {
    visit: Visit,
    callers: Vec<Caller>,
}

struct Shelf<'a> {
    /// `None` for the project's own procedures.
    title: Option<&'static str>,
    files: Vec<(&'a str, &'a ProcedureFile)>,
}

impl Shelf<'_> {
    /// This one and all after it are folded away together.
    fn begins_portal_library(&self) -> bool {
        self.title == catalogue::PORTAL_ACTIONS.first().map(|group| group.title)
    }
}

impl ListPage {
    /// The project's own, then those that are built in, by their groups.
    fn shelves(&self) -> Vec<Shelf<'_>> {
        let groups = || catalogue::step_groups().chain(catalogue::PRECONDITIONS);
        let title_of = |name: &str| groups().find(|group| group.has(name)).map_or(SHARED, |group| group.title);
        let titles = groups().map(|group| group.title).chain([SHARED]).map(Some);
        let mut shelves: Vec<_> =
            [None].into_iter().chain(titles).map(|title| Shelf { title, files: Vec::new() }).collect();
        for (name, file) in self.procedures.names().filter_map(|name| Some((name, self.procedures.get(name)?))) {
            let title = file.path.is_none().then(|| title_of(name));
            if let Some(shelf) = shelves.iter_mut().find(|shelf| shelf.title == title) {
                shelf.files.push((name, file));
            }
        }
        shelves
    }
}

pub async fn list(visit: Visit) -> Reply {
    html(&ListPage { procedures: visit.call(|app, _| Ok(app.procedures())).await?, visit })
}

pub async fn create(visit: Visit, inputs: Inputs) -> Reply {
    let path = visit.call(move |app, user| app.create_procedure(user, inputs.get("name"))).await?;
    Ok(go_to(&visit.urls().case(&path)))
}

pub async fn approve(visit: Visit, name: web::Path<String>, inputs: Inputs) -> Reply {
    let path = visit.call(move |app, user| app.approve_procedure(user, &name, inputs.revision()?)).await?;
    Done { open: Some(visit.urls().case(&path)), ..Done::saying("Approved. Cases can call it now.") }.reply()
}

pub async fn callers(visit: Visit, name: web::Path<String>) -> Reply {
    html(&Callers { callers: visit.call(move |app, _| Ok(app.callers_of(&name))).await?, visit })
}
