//! The list of plans, and what its buttons do.

pub mod editor;

use actix_web::web;
use askama::Template;
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::reply::{Reply, go_to, html};
use super::show::{ShowNumber, ShowTime};
use super::visit::Visit;
use crate::app::{PlanRun, PlanSummary};
use crate::project::Schedule;

#[derive(Template)]
#[template(path = "plans/list.html")]
struct ListPage {
    visit: Visit,
    plans: Vec<PlanSummary>,
}

fn next_time(schedule: &Schedule) -> Option<DateTime<Utc>> {
    schedule.next_after(Utc::now())
}

#[derive(Deserialize)]
pub struct How {
    #[serde(default)]
    by_hand: bool,
}

pub async fn list(visit: Visit) -> Reply {
    html(&ListPage { plans: visit.call(|app, _| app.plans()).await?, visit })
}

pub async fn run(visit: Visit, name: web::Path<String>, how: web::Query<How>) -> Reply {
    let how = PlanRun { by_hand: how.by_hand, ..PlanRun::default() };
    let id = visit.call(move |app, user| app.start_plan(user, &name, how)).await?;
    Ok(go_to(&visit.urls().run(id)))
}

pub async fn delete(visit: Visit, name: web::Path<String>) -> Reply {
    visit.call(move |app, user| app.delete_plan(user, &name)).await?;
    Ok(go_to(&visit.urls().to("/plans")))
}

pub async fn restore(visit: Visit, path: web::Path<(String, i32)>) -> Reply {
    let link = visit.urls().plan(&path.0);
    visit.call(move |app, user| app.restore_plan(user, &path.0, path.1)).await?;
    Ok(go_to(&link))
}
