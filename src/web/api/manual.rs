//! What a person does in a run.

use actix_multipart::Multipart;
use actix_web::web::{self, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{AppError, Judgement, LARGEST_PICTURE, Result, StepPlace};
use crate::run::Outcome;
use crate::web::inputs::uploads;
use crate::web::reply::NoContent;
use crate::web::visit::Visit;

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StepJudgement {
    /// `passed` or `failed`; in a manual run also `blocked`, `skipped` or `unmarked`.
    outcome: Option<String>,
    note: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Judged {
    /// The case's; absent while it has none.
    verdict: Option<&'static str>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    /// A user's name, or nothing for nobody.
    assignee: Option<String>,
}

/// `None` for `unmarked`.
pub fn outcome_named(word: &str) -> Result<Option<Outcome>> {
    let outcome = (word != "unmarked").then(|| word.parse()).transpose();
    outcome.map_err(|_| AppError::BadInput("The outcome is passed, failed, blocked, skipped or unmarked.".to_owned()))
}

pub async fn judge(visit: Visit, place: web::Path<StepPlace>, request: Json<StepJudgement>) -> Result<Json<Judged>> {
    let outcome = request.outcome.as_deref().map(outcome_named).transpose()?;
    let verdict = visit.call(move |app, user| {
        app.judge_step(user, *place, &Judgement { outcome, note: request.note.as_deref(), picture: None })
    });
    Ok(Json(Judged { verdict: verdict.await?.map(Outcome::as_str) }))
}

pub async fn add_picture(visit: Visit, place: web::Path<StepPlace>, form: Multipart) -> Result<NoContent> {
    let Ok([picture]) = <[_; 1]>::try_from(uploads(form, LARGEST_PICTURE).await?.0) else {
        return Err(AppError::BadInput("A step takes one picture.".to_owned()));
    };
    let judged = visit.call(move |app, user| {
        app.judge_step(user, *place, &Judgement { picture: Some(&picture.bytes), ..Judgement::default() })
    });
    judged.await.map(|_| NoContent)
}

pub async fn assign(visit: Visit, id: web::Path<i64>, request: Json<Assignment>) -> Result<NoContent> {
    visit.call(move |app, user| app.assign_run(user, *id, request.assignee.as_deref())).await?;
    Ok(NoContent)
}

pub async fn finish(visit: Visit, id: web::Path<i64>) -> Result<NoContent> {
    visit.call(move |app, user| app.finish_run(user, *id)).await?;
    Ok(NoContent)
}
