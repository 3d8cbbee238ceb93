//! The Trash page.

use actix_web::web;
use askama::Template;

use super::inputs::Offset;
use super::reply::{Done, Reply, go_to, html};
use super::show::{ShowNumber, ShowTime};
use super::visit::Visit;
use crate::app::TrashedCase;

const PAGE: i64 = 100;

#[derive(Template)]
#[template(path = "trash.html")]
struct TrashPage {
    visit: Visit,
    cases: Vec<TrashedCase>,
    total: i64,
    offset: i64,
}

pub async fn show(visit: Visit, from: web::Query<Offset>) -> Reply {
    let offset = i64::from(from.offset);
    let (cases, total) = visit.call(move |app, user| app.trash(user, offset, PAGE)).await?;
    html(&TrashPage { visit, cases, total, offset })
}

pub async fn restore(visit: Visit, id: web::Path<i64>) -> Reply {
    let path = visit.call(move |app, user| app.untrash(user, *id)).await?;
    Done { open: Some(visit.urls().case(&path)), ..Done::saying(format!("Restored as {path}.")) }.reply()
}

pub async fn empty(visit: Visit) -> Reply {
    visit.call(|app, user| app.empty_trash(user)).await?;
    Ok(go_to(&visit.urls().to("/trash")))
}
