//! The Converter page: the journal of jobs, and the cases that are stale.

use actix_web::web;
use askama::Template;
use serde::Deserialize;

use super::tone;
use crate::app::{JournalEntry, Stale};
use crate::author::testrail::CONVERTER;
use crate::web::reply::{Reply, html};
use crate::web::show::{ShowNumber, ShowTime};
use crate::web::visit::Visit;

const MOST_ROWS: usize = 20;

#[derive(Template)]
#[template(path = "testrail/converter.html")]
struct ConverterPage {
    visit: Visit,
    jobs: Vec<JournalEntry>,
    /// The job whose dialog is open.
    open: Option<i64>,
}

#[derive(Template)]
#[template(path = "testrail/stale.html")]
struct StaleView {
    visit: Visit,
    cases: Vec<Stale>,
}

#[derive(Deserialize)]
pub struct Open {
    job: Option<i64>,
}

pub async fn show(visit: Visit, open: web::Query<Open>) -> Reply {
    html(&ConverterPage { jobs: visit.call(|app, user| app.testrail_journal(user)).await?, visit, open: open.job })
}

pub async fn stale(visit: Visit) -> Reply {
    html(&StaleView { cases: visit.call(|app, user| app.stale_cases(user)).await?, visit })
}
