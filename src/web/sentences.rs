//! The commonest sentences that are not understood.

use std::sync::Arc;

use askama::Template;

use super::inputs::Inputs;
use super::reply::{Reply, go_to, html};
use super::show::ShowNumber;
use super::visit::Visit;
use crate::app::Census;

/// It comes at once and asks for its list, which reads every case.
#[derive(Template)]
#[template(path = "sentences/page.html")]
struct Page {
    visit: Visit,
}

#[derive(Template)]
#[template(path = "sentences/list.html")]
struct List {
    visit: Visit,
    census: Arc<Census>,
}

pub async fn page(visit: Visit) -> Reply {
    html(&Page { visit })
}

pub async fn list(visit: Visit) -> Reply {
    html(&List { census: visit.call(|app, _| Ok(app.census())).await?, visit })
}

pub async fn teach(visit: Visit, inputs: Inputs) -> Reply {
    let path = visit.call(move |app, user| app.teach(user, inputs.get("sentence"))).await?;
    Ok(go_to(&visit.urls().case(&path)))
}
