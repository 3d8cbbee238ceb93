//! The dialogs of Promote…, Fix this step and Explore…

use actix_web::web;
use askama::Template;

use super::inputs::{File, Inputs};
use super::reply::{Done, Reply, go_to, html};
use super::visit::Visit;
use crate::app::{AppError, Promotion, StepPlace, VersionDiff};
use crate::author::fixing::{self, Proposal};
use crate::project::Revision;
use crate::run::agent::STABLE_RUNS;

#[derive(Template)]
#[template(path = "rewriting/promote.html")]
struct PromoteDialog {
    link: String,
    promotions: Vec<Promotion>,
    revision: Revision,
}

#[derive(Template)]
#[template(path = "rewriting/fix.html")]
struct FixDialog {
    link: String,
    summary: String,
    proposal: Proposal,
    /// `None` if the proposal changes nothing.
    diff: Option<VersionDiff>,
    touches_check: bool,
    revision: Revision,
}

#[derive(Template)]
#[template(path = "rewriting/explore.html")]
struct ExploreDialog {
    link: String,
}

pub async fn promote_dialog(visit: Visit, File(path): File) -> Reply {
    let link = format!("{}/promote", visit.urls().case(&path));
    let (promotions, revision) = visit.call(move |app, user| app.promotions(user, &path)).await?;
    html(&PromoteDialog { link, promotions, revision })
}

pub async fn promote(visit: Visit, File(path): File, inputs: Inputs) -> Reply {
    let step = inputs.get("step").parse().map_err(|_| AppError::BadInput("Choose a step.".into()))?;
    let open = Some(visit.urls().case(&path));
    visit.call(move |app, user| app.promote(user, &path, step, Some(inputs.revision()?))).await?;
    Done { open, ..Done::saying(format!("Promoted step {step}.")) }.reply()
}

pub async fn propose_fix(visit: Visit, place: web::Path<StepPlace>) -> Reply {
    let place @ StepPlace { run, position, step } = *place;
    let (failed, model) = visit.call(move |app, user| Ok((app.failed_step(user, place)?, app.model(None)?))).await?;
    let mut proposal = fixing::propose(&failed.result, model.as_ref()).await?;
    let (diff, touches_check) = match failed.preview(&proposal.changes) {
        Ok((diff, touches_check)) => {
            (Some(diff).filter(|it| !it.diff.is_empty() && !proposal.changes.is_empty()), touches_check)
        }
        Err(error) => {
            proposal.reason = format!("The model's edit would not be a valid step: {error}");
            (None, false)
        }
    };
    let link = format!("{}/cases/{position}/steps/{step}/fix", visit.urls().run(run));
    html(&FixDialog {
        link,
        revision: failed.revision(),
        summary: failed.result.summary,
        proposal,
        diff,
        touches_check,
    })
}

pub async fn fix(visit: Visit, place: web::Path<StepPlace>, inputs: Inputs) -> Reply {
    let fixed = visit
        .call(move |app, user| app.fix_step(user, *place, &inputs.0.iter().cloned().collect(), inputs.revision()?));
    Ok(go_to(&visit.urls().case(&fixed.await?)))
}

pub async fn keep_draft(visit: Visit, place: web::Path<StepPlace>, inputs: Inputs) -> Reply {
    let number = inputs.get("draft").parse().unwrap_or(usize::MAX);
    let path = visit.call(move |app, user| app.keep_draft(user, *place, number)).await?;
    Done::saying(format!("Created {path}.")).reply()
}

pub async fn explore_dialog(visit: Visit) -> Reply {
    html(&ExploreDialog { link: visit.urls().to("/explore") })
}

pub async fn explore(visit: Visit, inputs: Inputs) -> Reply {
    let run = visit.call(move |app, user| app.start_exploring(user, &inputs.folder("folder")?, inputs.get("start")));
    Ok(go_to(&visit.urls().run(run.await?)))
}
