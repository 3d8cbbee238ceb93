//! The list of builds, and a run's captures to review.

use actix_web::web;
use askama::Template;

use super::Tab;
use crate::app::{App, AppError, BuildCapture, BuildTally, Result, Review, RunKind, RunSummary, Status};
use crate::web::api::builds::Before;
use crate::web::inputs::{Inputs, Offset};
use crate::web::reply::{Done, Reply, html};
use crate::web::show::{ShowNumber, ShowTime, clipped};
use crate::web::visit::Visit;

const PAGE: i64 = 50;

#[derive(Template)]
#[template(path = "builds/list.html")]
struct ListPage {
    visit: Visit,
    builds: Vec<(RunSummary, BuildTally)>,
}

#[derive(Template)]
#[template(path = "builds/build.html")]
struct BuildPage {
    visit: Visit,
    run: RunSummary,
    tally: BuildTally,
    captures: Vec<BuildCapture>,
    offset: i64,
}

impl ListPage {
    fn older(&self) -> Option<i64> {
        self.builds.get(PAGE as usize - 1).map(|(run, _)| run.id)
    }
}

impl BuildPage {
    fn of(app: &App, visit: Visit, id: i64, offset: u32) -> Result<Self> {
        let (offset, tally) = (i64::from(offset), app.build_tally(id)?);
        Ok(Self { visit, run: app.run(id)?, tally, captures: app.build_captures(id, offset, PAGE)?, offset })
    }
}

/// The counts that are not zero, each with its word and the verdict whose icon and colour it has.
fn figures(tally: &BuildTally) -> Vec<(i64, &'static str, &'static str)> {
    let all = [
        (tally.changed, "changed", "failed"),
        (tally.new, "new", "inconclusive"),
        (tally.rejected, "rejected", "blocked"),
        (tally.accepted, "accepted", "passed"),
        (tally.same, "same", "skipped"),
    ];
    all.into_iter().filter(|(count, ..)| *count > 0).collect()
}

fn standing(shown: &BuildCapture) -> (&'static str, &'static str) {
    match shown.review {
        Some(Review::Accepted) => ("accepted", "passed"),
        Some(Review::Rejected) => ("rejected", "blocked"),
        None if shown.capture.expected.is_some() => ("changed", "failed"),
        None => (shown.capture.likeness.as_str(), "inconclusive"),
    }
}

fn review_in(inputs: &Inputs) -> Result<Review> {
    inputs.get("review").parse().map_err(AppError::BadInput)
}

pub async fn list(visit: Visit, from: web::Query<Before>) -> Reply {
    html(&ListPage { builds: visit.call(move |app, _| app.builds(from.before, PAGE)).await?, visit })
}

pub async fn show(visit: Visit, id: web::Path<i64>, from: web::Query<Offset>) -> Reply {
    let own = visit.clone();
    html(&visit.call(move |app, _| BuildPage::of(app, own, *id, from.offset)).await?)
}

/// Answers with the page, of which htmx takes the one capture and the counts, so that the reviewer keeps their place.
pub async fn review(visit: Visit, path: web::Path<(i64, i64)>, from: web::Query<Offset>, inputs: Inputs) -> Reply {
    let own = visit.clone();
    let page = visit.call(move |app, user| {
        app.review_capture(user, path.0, path.1, review_in(&inputs)?, inputs.get("note"))?;
        BuildPage::of(app, own, path.0, from.offset)
    });
    html(&page.await?)
}

pub async fn review_all(visit: Visit, id: web::Path<i64>, inputs: Inputs) -> Reply {
    let review = review_in(&inputs)?;
    let outcome = visit.call(move |app, user| app.review_build(user, *id, review, "")).await?;
    let refusal = outcome.refusals.first().map(|first| format!(" {} left: {first}", outcome.refusals.len()));
    Done::saying(format!("{} {review}.{}", outcome.reviewed.counted("capture"), refusal.unwrap_or_default())).reply()
}
