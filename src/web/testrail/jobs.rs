//! Starting a TestRail job from a page, and following it in the dialog.

use std::time::{Duration, Instant};

use actix_multipart::Multipart;
use actix_web::web;
use askama::Template;

use super::import::within;
use super::{number, score_tone, tone};
use crate::app::{App, AppError, Journal, ListFilter, Result, User};
use crate::author::testrail::{Entry, Options, Outcome, Selection};
use crate::formats::testrail::case_number;
use crate::formats::{self, LARGEST_EXPORT};
use crate::web::bulk::targets;
use crate::web::inputs::{File, Inputs, uploads};
use crate::web::reply::{Done, Reply, html};
use crate::web::show::ShowNumber;
use crate::web::visit::Visit;

const MOST_ROWS: u32 = 250;
const GLANCE: Duration = Duration::from_millis(400);

#[derive(Template)]
#[template(path = "testrail/job.html")]
struct JobDialog<'a> {
    visit: &'a Visit,
    journal: Journal,
}

/// Each text may hold several.
pub fn case_numbers(texts: impl Iterator<Item = impl AsRef<str>>) -> Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for text in texts {
        for id in text.as_ref().split([',', ' ']).filter(|id| !id.is_empty()) {
            numbers.push(
                case_number(id)
                    .ok_or_else(|| AppError::BadInput(format!("`{id}` is not a case's id, such as C12.")))?,
            );
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}

fn options(inputs: &Inputs) -> Result<Options> {
    let given = |name: &str| Some(inputs.get(name).trim().to_owned()).filter(|text| !text.is_empty());
    let is_on = |name: &str| inputs.get(name) == "true";
    Ok(Options {
        folder: inputs.folder("folder")?,
        overwrite: is_on("overwrite"),
        prefer: given("prefer").map(|side| side.parse()).transpose().map_err(AppError::BadInput)?,
        llm_mode: given("llm_mode")
            .map(|mode| mode.parse())
            .transpose()
            .map_err(AppError::BadInput)?
            .unwrap_or_default(),
        llm_model: given("llm_model"),
        knowledge_mcp: is_on("knowledge_mcp"),
        force_refresh: is_on("force_refresh"),
        attachments: inputs.get("attachments") != "false",
        emulator_serial: given("emulator_serial"),
        assign_template_trees: is_on("assign_template_trees"),
    })
}

fn queue(app: &App, user: &User, inputs: &Inputs) -> Result<i64> {
    let ticked = inputs.0.iter().filter(|(name, _)| name == "case").map(|(_, id)| id);
    let (mut options, is_live) = (options(inputs)?, inputs.get("against") != "snapshot");
    let what = inputs.get("what");
    options.overwrite |= matches!(what, "reimport" | "selected" | "stale" | "sync");
    let selection = match what {
        "cases" if inputs.get("every") == "true" => within(inputs)?,
        "cases" | "reimport" => Selection::Cases(case_numbers(ticked)?),
        "run" => {
            let id =
                number(inputs.get("run"))?.ok_or_else(|| AppError::BadInput("Give the run's number.".to_owned()))?;
            Selection::Run { id, label: Some(inputs.get("label").to_owned()) }
        }
        "selected" => Selection::Cases(app.testrail_numbers(&targets(app, inputs)?)?),
        "stale" => Selection::Cases(app.stale_cases(user)?.iter().map(|case| case.case_id).collect()),
        "sync" => Selection::SYNC,
        "runs" => {
            let runs = inputs.get("runs").split([',', ' ']).filter_map(|run| number(run).transpose());
            Selection::RunsOfCases(runs.collect::<Result<_>>()?)
        }
        "validate" => return app.start_validation(user, &targets(app, inputs)?, is_live),
        "validate-project" => {
            let cases =
                app.matching(&ListFilter { project: inputs.get("project").to_owned(), ..ListFilter::default() })?;
            return app.start_validation(user, &cases, is_live);
        }
        other => return Err(AppError::BadInput(format!("There is no TestRail job `{other}`."))),
    };
    app.start_testrail_import(user, selection, options)
}

pub async fn start(visit: Visit, inputs: Inputs) -> Reply {
    follow(&visit, visit.call(move |app, user| queue(app, user, &inputs)).await?).await
}

pub async fn start_xml(visit: Visit, form: Multipart) -> Reply {
    let (files, inputs) = uploads(form, LARGEST_EXPORT).await?;
    let started = visit.call(move |app, user| {
        let (text, section_filter) =
            (formats::text(&files[0].bytes)?.into_owned(), inputs.get("section_filter").to_owned());
        app.start_testrail_import(user, Selection::Xml { text, section_filter }, options(&inputs)?)
    });
    follow(&visit, started.await?).await
}

pub async fn reimport(visit: Visit, File(path): File) -> Reply {
    let started = visit.call(move |app, user| {
        app.start_testrail_import(user, Selection::Cases(app.testrail_numbers(&[path])?), Options::reimport())
    });
    follow(&visit, started.await?).await
}

pub async fn progress(visit: Visit, id: web::Path<i64>) -> Reply {
    html(&JobDialog { journal: wait_for(&visit, *id, GLANCE).await?, visit: &visit })
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Reply {
    let job = *id;
    visit.call(move |app, user| app.cancel_testrail_job(user, job)).await?;
    progress(visit, id).await
}

/// One case that has come in with nothing to remark on is opened. Any other job gets a dialog.
async fn follow(visit: &Visit, id: i64) -> Reply {
    let mut journal = wait_for(visit, id, GLANCE).await?;
    if journal.job.total == 1 {
        journal = wait_for(visit, id, GLANCE * 10).await?;
    }
    match (journal.job.status, journal.cases.as_slice()) {
        ("done", [Entry { id, outcome, file: Some(file), reason, .. }]) if reason.is_empty() => {
            let told = if *outcome == Outcome::Unchanged {
                "is in step with TestRail".to_owned()
            } else {
                format!("was {outcome}")
            };
            Done { open: Some(visit.urls().case(file)), ..Done::saying(format!("{id} {told}.")) }.reply()
        }
        _ => html(&JobDialog { visit, journal }),
    }
}

/// The job once it has ended, or as it stands after `patience`.
pub async fn wait_for(visit: &Visit, id: i64, patience: Duration) -> Result<Journal> {
    let began = Instant::now();
    while !visit.call(move |app, user| app.testrail_job(user, id, 0, 0)).await?.job.has_ended()
        && began.elapsed() < patience
    {
        tokio::time::sleep((began.elapsed() / 4).clamp(Duration::from_millis(10), Duration::from_millis(250))).await;
    }
    visit.call(move |app, user| app.testrail_job(user, id, 0, MOST_ROWS)).await
}
