//! The list of procedures, and the files that use one.

use std::sync::Arc;

use actix_web::web;
use askama::Template;

use super::inputs::Inputs;
use super::reply::{Reply, go_to, html};
use super::show::ShowNumber;
use super::visit::Visit;
use crate::app::Caller;
use crate::project::{ProcedureFile, Procedures};

const MOST_CALLERS: usize = 100;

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

impl ListPage {
    /// The project's own, then those that are built in.
    fn groups(&self) -> [(bool, Vec<(&str, &ProcedureFile)>); 2] {
        [true, false]
            .map(|is_own| (is_own, self.procedures.iter().filter(|it| it.1.path.is_some() == is_own).collect()))
    }
}

pub async fn list(visit: Visit) -> Reply {
    html(&ListPage { procedures: visit.call(|app, _| Ok(app.procedures())).await?, visit })
}

pub async fn create(visit: Visit, inputs: Inputs) -> Reply {
    let path = visit.call(move |app, user| app.create_procedure(user, inputs.get("name"))).await?;
    Ok(go_to(&visit.urls().case(&path)))
}

pub async fn callers(visit: Visit, name: web::Path<String>) -> Reply {
    html(&Callers { callers: visit.call(move |app, _| Ok(app.callers_of(&name))).await?, visit })
}
