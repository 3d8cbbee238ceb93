//! The baselines, and one baseline's history.

use actix_web::web;
use askama::Template;

use super::api::builds::{BaselineVersion, HistoryOf};
use super::inputs::Offset;
use super::reply::{Done, Reply, html};
use super::show::{ShowNumber, ShowTime};
use super::visit::Visit;
use crate::app::HistoryEntry;

const PAGE: usize = 60;

#[derive(Template)]
#[template(path = "builds/baselines.html")]
struct ListPage {
    visit: Visit,
    names: Vec<String>,
    total: usize,
    offset: usize,
}

#[derive(Template)]
#[template(path = "builds/baseline.html")]
struct HistoryPage {
    visit: Visit,
    name: String,
    entries: Vec<HistoryEntry>,
    offset: usize,
    has_more: bool,
}

pub async fn list(visit: Visit, from: web::Query<Offset>) -> Reply {
    let (all, offset) = (visit.call(|app, _| Ok(app.baselines())).await?, from.offset as usize);
    let names = all.iter().skip(offset).take(PAGE).filter_map(|path| Some(path.baseline_name()?.to_owned())).collect();
    html(&ListPage { visit, names, total: all.len(), offset })
}

pub async fn history(visit: Visit, web::Query(HistoryOf { name, offset }): web::Query<HistoryOf>) -> Reply {
    let (own, offset) = (visit.clone(), offset.unwrap_or(0));
    let page = visit.call(move |app, user| {
        let (entries, has_more) = app.baseline_history(user, &name, offset.into())?;
        Ok(HistoryPage { visit: own, name, entries, offset: offset as usize, has_more })
    });
    html(&page.await?)
}

pub async fn restore(visit: Visit, wanted: web::Query<BaselineVersion>) -> Reply {
    super::api::builds::restore(visit, wanted).await?;
    Done::saying("Restored").reply()
}
