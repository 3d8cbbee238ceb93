//! What a person does in a run: marking and settling steps, assigning and finishing.

use actix_web::web;
use askama::Template;

use crate::app::{AppError, Judgement, StepPlace};
use crate::run::{Judge, Outcome, StepResult};
use crate::web::api::manual::outcome_named;
use crate::web::inputs::Inputs;
use crate::web::reply::{Done, Reply, go_to, html, see_other};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "runs/settle.html")]
struct SettleDialog {
    link: String,
    step: StepResult,
}

#[derive(Template)]
#[template(path = "runs/assign.html")]
struct AssignDialog {
    link: String,
    assignee: String,
    people: Vec<String>,
}

pub async fn settle_dialog(visit: Visit, place: web::Path<StepPlace>) -> Reply {
    let StepPlace { run, position, step } = *place;
    let case = visit.call(move |app, _| app.run_case(run, position)).await?;
    let shown = case.steps.into_iter().nth(step).ok_or(AppError::NotFound("The case has no such step.".to_owned()))?;
    html(&SettleDialog { link: format!("{}/cases/{position}/steps/{step}", visit.urls().run(run)), step: shown.result })
}

pub async fn judge(visit: Visit, place: web::Path<StepPlace>, inputs: Inputs) -> Reply {
    let StepPlace { run, position, .. } = *place;
    let judged = visit.call(move |app, user| {
        let given = |name| inputs.0.iter().any(|(known, _)| known == name).then(|| inputs.get(name));
        let outcome = given("outcome").map(outcome_named).transpose()?;
        app.judge_step(user, *place, &Judgement { outcome, note: given("note"), picture: None })
    });
    judged.await?;
    Ok(go_to(&format!("{}?case={position}", visit.urls().run(run))))
}

/// Leads to the next case that nobody has walked to its end.
pub async fn next_case(visit: Visit, path: web::Path<(i64, i32)>) -> Reply {
    let (run, position) = *path;
    let next = visit.call(move |app, _| app.next_open_case(run, position)).await?;
    Ok(see_other(&format!("{}?case={}", visit.urls().run(run), next.unwrap_or(position))))
}

pub async fn assign_dialog(visit: Visit, id: web::Path<i64>) -> Reply {
    let link = format!("{}/assignee", visit.urls().run(*id));
    let dialog = visit.call(move |app, _| {
        Ok(AssignDialog { link, assignee: app.run(*id)?.assignee.unwrap_or_default(), people: app.assignees()? })
    });
    html(&dialog.await?)
}

pub async fn assign(visit: Visit, id: web::Path<i64>, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.assign_run(user, *id, Some(inputs.get("assignee")))).await?;
    Done::saying("Assigned").reply()
}

pub async fn finish(visit: Visit, id: web::Path<i64>) -> Reply {
    let id = *id;
    visit.call(move |app, user| app.finish_run(user, id)).await?;
    Ok(go_to(&visit.urls().run(id)))
}
