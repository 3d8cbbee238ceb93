//! One plan in a form, or as text, beside what it would do.

use actix_web::http::StatusCode;
use actix_web::web;
use askama::Template;
use chrono::Utc;
use serde::Deserialize;

use crate::app::{AppError, HistoryEntry, Picked, PlanEdit, PlanForm, Result};
use crate::case::Problem;
use crate::formats::{retype, yaml};
use crate::project::{Facets, Revision, Schedule, TestPlan};
use crate::web::inputs::query;
use crate::web::reply::{Reply, go_to, html, html_with};
use crate::web::show::{ShowNumber, ShowTime, clipped};
use crate::web::visit::Visit;

const LISTED: usize = 8;

#[derive(Template)]
#[template(path = "plans/editor.html")]
struct EditorPage {
    visit: Visit,
    /// Empty for a new plan.
    name: String,
    revision: Option<Revision>,
    form: PlanForm,
    /// The file's text, which is shown instead of the form.
    source: Option<String>,
    history: Vec<HistoryEntry>,
    environments: Vec<String>,
    facets: Facets,
}

#[derive(Template)]
#[template(path = "plans/preview.html")]
struct Preview {
    visit: Visit,
    outcome: Result<(TestPlan, Picked), Vec<Problem>>,
}

#[derive(Template)]
#[template(path = "plans/refusal.html")]
struct Refusal {
    problems: Vec<Problem>,
    /// Where to see the plan that someone else has saved.
    theirs: Option<String>,
}

#[derive(Deserialize)]
pub struct View {
    #[serde(default)]
    source: bool,
}

/// The inputs that are not the plan's own.
#[derive(Deserialize)]
struct Posted {
    #[serde(default)]
    name: String,
    revision: Option<Revision>,
    source: Option<String>,
}

pub async fn blank(visit: Visit) -> Reply {
    page(visit, String::new(), None, PlanForm { automated: true, ..PlanForm::default() }, None, Vec::new()).await
}

pub async fn open(visit: Visit, name: web::Path<String>, view: web::Query<View>) -> Reply {
    let opening = visit.call(move |app, user| {
        let file = app.plan_file(&name)?;
        Ok((app.plan_history(user, &file)?, file))
    });
    let (history, file) = opening.await?;
    // A fault may be in a key that the form does not have.
    let as_source = view.source || TestPlan::read(&file.bytes, "").is_err();
    let form = PlanForm::of(&yaml::read(&file.bytes).unwrap_or_default());
    let source = as_source.then(|| retype::shown(&file.bytes));
    page(visit, file.path.stem().to_owned(), Some(file.revision), form, source, history).await
}

async fn page(
    visit: Visit,
    name: String,
    revision: Option<Revision>,
    form: PlanForm,
    source: Option<String>,
    history: Vec<HistoryEntry>,
) -> Reply {
    let (config, facets) = visit.call(|app, _| Ok((app.config().unwrap_or_default(), app.facets()))).await?;
    let mut environments: Vec<String> = config.environments.into_iter().map(|it| it.name).collect();
    if !form.environment.is_empty() && !environments.contains(&form.environment) {
        environments.push(form.environment.clone());
    }
    html(&EditorPage { visit, name, revision, form, source, history, environments, facets })
}

fn posted(body: &str) -> Result<(Posted, PlanEdit)> {
    let mut posted: Posted = query(body)?;
    if posted.revision.is_none() {
        posted.name = posted.name.trim().trim_end_matches(".yaml").to_owned();
    }
    let edit = posted.source.take().map_or_else(|| query(body).map(PlanEdit::Form), |it| Ok(PlanEdit::Source(it)))?;
    Ok((posted, edit))
}

pub async fn save(visit: Visit, body: String) -> Reply {
    let (Posted { name, revision, .. }, edit) = posted(&body)?;
    let link = visit.urls().plan(&name);
    let refusal = match visit.call(move |app, user| app.save_plan(user, &name, revision, &edit)).await {
        Ok(_) => return Ok(go_to(&link)),
        Err(AppError::Stale) => Refusal { problems: Vec::new(), theirs: Some(link) },
        Err(error) => Refusal { problems: problems_of(error)?, theirs: None },
    };
    html_with(StatusCode::UNPROCESSABLE_ENTITY, &refusal)
}

/// What the plan would do if it were saved as typed.
pub async fn preview_typed(visit: Visit, body: String) -> Reply {
    let (Posted { name, revision, .. }, edit) = posted(&body)?;
    let plan = visit.call(move |app, _| app.plan_after(if revision.is_some() { &name } else { "" }, &edit)).await;
    preview(visit, plan).await
}

pub async fn preview_saved(visit: Visit, name: web::Path<String>) -> Reply {
    let plan = visit.call(move |app, _| app.plan(&name)).await;
    preview(visit, plan).await
}

async fn preview(visit: Visit, plan: Result<TestPlan>) -> Reply {
    let picked = visit.call(|app, _| plan.and_then(|plan| app.pick(&plan).map(|picked| (plan, picked)))).await;
    let outcome = match picked {
        Ok(both) => Ok(both),
        Err(error) => Err(problems_of(error)?),
    };
    html(&Preview { visit, outcome })
}

fn problems_of(error: AppError) -> Result<Vec<Problem>> {
    match error {
        AppError::Invalid(problems) => Ok(problems),
        AppError::BadInput(fault) | AppError::Conflict(fault) => Ok(vec![Problem::new(0, fault, "")]),
        other => Err(other),
    }
}

/// In the plan's own zone, since that is where the pattern is meant.
fn next_times(schedule: &Schedule) -> Vec<String> {
    let shown = |time: chrono::DateTime<Utc>| time.with_timezone(&schedule.zone).format("%a %-d %b %Y, %H:%M %Z");
    schedule.times_after(Utc::now()).take(5).map(|time| shown(time).to_string()).collect()
}

/// A few of the values that cases have, as a placeholder.
fn examples(values: &[(std::sync::Arc<str>, usize)]) -> String {
    let known: Vec<&str> = values.iter().take(3).map(|(value, _)| &**value).collect();
    if known.is_empty() { "Any".to_owned() } else { format!("Any, or such as {}", known.join(", ")) }
}
