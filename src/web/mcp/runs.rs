//! The tools that start runs and read their reports.

use std::io::Read;
use std::time::Duration;

use actix_web::web::Json;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::ContentBlock;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::tools::{Answer, Nothing, as_json};
use crate::app::{AppError, Result, RunFilter, Status};
use crate::run::{CaseResult, Outcome};
use crate::web::api::mail::deliveries;
use crate::web::api::runs::{self, RunAbout, RunStart};
use crate::web::visit::Visit;

/// Clients and proxies give up after a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
const LATEST_RUNS: i64 = 20;
const MOST_CASES: usize = 200;
const MOST_WITH_STEPS: usize = 10;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    id: i64,
    /// A case's file or id, to get only that case, with its steps.
    case: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Numbered {
    id: i64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    run: i64,
    /// A step's `picture`.
    name: String,
}

pub async fn start(visit: Visit, request: RunStart) -> Answer {
    let id = runs::start(visit.clone(), Json(request)).await?.id;
    read(visit, Reading { id, case: None }).await
}

/// The worst cases come first, and the first that did not simply pass have their steps.
pub async fn read(visit: Visit, Reading { id, case: wanted }: Reading) -> Answer {
    tokio::time::timeout(LONGEST_WAIT, end_of(&visit, id)).await.unwrap_or(Ok(()))?;
    let (run, mut cases) = visit.call(move |app, _| app.run_results(id)).await?;
    cases.retain(|case| wanted.as_ref().is_none_or(|name| [&case.file, &case.id].contains(&name)));
    if let Some(name) = wanted.as_ref().filter(|_| cases.is_empty() && run.status == Status::Done) {
        return Err(AppError::NotFound(format!("Run {id} has no case `{name}`.")));
    }
    cases.sort_by_key(|case| Outcome::WORST_FIRST.iter().position(|verdict| *verdict == case.verdict));
    let told = |(at, case): (usize, &CaseResult)| match at < MOST_WITH_STEPS
        && (wanted.is_some() || case.verdict != Outcome::Passed)
    {
        true => json!(case),
        false => json!({"id": case.id, "title": case.title, "file": case.file, "verdict": case.verdict}),
    };
    let mut report = json!(RunAbout::from(run));
    report["mail"] = json!(deliveries(&visit, id).await?);
    report["url"] = visit.urls().absolute(&format!("/runs/{id}")).into();
    report["cases"] = cases.iter().take(MOST_CASES).enumerate().map(told).collect::<Value>();
    as_json(&report)
}

async fn end_of(visit: &Visit, id: i64) -> Result<()> {
    loop {
        let tick = visit.app().run_tick();
        let run = visit.call(move |app, _| app.run(id)).await?;
        if run.status == Status::Done || run.is_being_walked() || visit.app().stopping().is_cancelled() {
            return Ok(());
        }
        visit.app().wait_for_news(tick).await;
    }
}

pub async fn list(visit: Visit, _: Nothing) -> Answer {
    let runs = visit.call(|app, _| app.runs(&RunFilter::default(), LATEST_RUNS)).await?;
    as_json(&runs.into_iter().map(RunAbout::from).collect::<Vec<_>>())
}

pub async fn cancel(visit: Visit, Numbered { id }: Numbered) -> Answer {
    visit.call(move |app, user| app.cancel_run(user, id)).await?;
    read(visit, Reading { id, case: None }).await
}

pub async fn picture(visit: Visit, Picture { run, name }: Picture) -> Answer {
    let read = visit.call(move |app, _| {
        let ((mut file, media), mut bytes) = (app.picture(run, &name)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        Ok(ContentBlock::image(BASE64_STANDARD.encode(bytes), media))
    });
    read.await
}
