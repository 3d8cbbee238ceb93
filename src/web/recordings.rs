//! The recorder: a live view of the server's browser, and the steps so far.
//!
//! Pictures and state each come by long polling, and input goes by POST, so any proxy will do.

use std::sync::Arc;
use std::time::Duration;

use actix_web::{HttpResponse, mime, web};
use askama::Template;
use serde::Deserialize;

use super::inputs::Inputs;
use super::reply::{Reply, go_to, html};
use super::show::ShowNumber;
use super::visit::Visit;
use crate::app::{AppError, Destination, HeldRecording, RecordingRequest, Result};
use crate::author::recording::{Command, Outset, Placement, RecordedStep, Status, View};
use crate::case::Step;
use crate::project::ProjectPath;

/// Well within the minute after which proxies give up.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const LARGEST_INPUT: usize = 256 << 10;

#[derive(Template)]
#[template(path = "recordings/start.html")]
struct StartDialog {
    visit: Visit,
    outset: Outset,
    is_new: bool,
    environments: Vec<String>,
    environment: String,
    unsaved: Vec<Arc<HeldRecording>>,
}

#[derive(Template)]
#[template(path = "recordings/page.html")]
struct RecorderPage {
    visit: Visit,
    held: Arc<HeldRecording>,
    /// The project's procedure that the stale step calls.
    callee: Option<ProjectPath>,
}

#[derive(Template)]
#[template(path = "recordings/state.html")]
struct State {
    view: View,
}

#[derive(Deserialize)]
pub struct After {
    #[serde(default)]
    after: u64,
}

impl State {
    fn address(&self) -> &str {
        self.view.scene.tabs.iter().find(|tab| tab.is_current).map_or("", |tab| &tab.url)
    }
}

fn summary(step: &RecordedStep) -> String {
    Step::read(&step.node).map_or_else(|_| step.node.inline(), |step| step.summary())
}

fn request_in(inputs: &Inputs) -> Result<RecordingRequest<'_>> {
    let step = Some(inputs.get("step")).filter(|step| !step.is_empty()).map(str::parse).transpose();
    Ok(RecordingRequest {
        path: inputs.folder("path")?,
        step: step.map_err(|_| AppError::BadInput("A step is given by its number.".into()))?,
        environment: Some(inputs.get("environment")),
        address: inputs.get("address"),
    })
}

pub async fn dialog(visit: Visit, query: web::Query<Vec<(String, String)>>) -> Reply {
    let (inputs, own) = (Inputs(query.into_inner()), visit.clone());
    let dialog = visit.call(move |app, user| {
        let ((outset, source), config) = (app.outset(&request_in(&inputs)?)?, app.config()?);
        let asked = config.environment(Some(inputs.get("environment"))).or_else(|_| config.environment(None));
        Ok(StartDialog {
            visit: own,
            outset,
            is_new: source.is_none(),
            environment: asked.ok().flatten().map(|it| it.name.clone()).unwrap_or_default(),
            environments: config.environments.iter().map(|it| it.name.clone()).collect(),
            unsaved: app.unsaved_recordings(user),
        })
    });
    html(&dialog.await?)
}

pub async fn start(visit: Visit, inputs: Inputs) -> Reply {
    let id = visit.call(move |app, user| app.start_recording(user, &request_in(&inputs)?)).await?;
    Ok(go_to(&visit.urls().to(&format!("/recordings/{id}"))))
}

pub async fn show(visit: Visit, id: web::Path<String>) -> Reply {
    let held = visit.app().recording(visit.user(), &id)?;
    let recording = held.recording.clone();
    let callee = visit.call(move |app, _| Ok(app.callee_of(&recording.outset))).await?;
    html(&RecorderPage { visit, held, callee })
}

/// `None` if nothing comes of it in time.
async fn waiting_for<T>(visit: &Visit, news: impl Future<Output = T>) -> Option<T> {
    visit.app().stopping().run_until_cancelled(tokio::time::timeout(LONGEST_WAIT, news)).await?.ok()
}

pub async fn state(visit: Visit, id: web::Path<String>, query: web::Query<After>) -> Reply {
    let recording = &visit.app().recording(visit.user(), &id)?.recording;
    let view = waiting_for(&visit, recording.view_after(query.after)).await;
    html(&State { view: view.unwrap_or_else(|| recording.view()) })
}

pub async fn picture(visit: Visit, id: web::Path<String>, query: web::Query<After>) -> Reply {
    let recording = &visit.app().recording(visit.user(), &id)?.recording;
    let Some(picture) = waiting_for(&visit, recording.picture_after(query.after)).await else {
        return Ok(HttpResponse::NoContent().finish());
    };
    let number = ("X-Picture", picture.number);
    Ok(HttpResponse::Ok().content_type(mime::IMAGE_JPEG).insert_header(number).body(picture.jpeg.to_vec()))
}

/// A parser's message would quote what was typed.
pub async fn input(visit: Visit, id: web::Path<String>, inputs: Inputs) -> Reply {
    let (held, commands) = (visit.app().recording(visit.user(), &id)?, inputs.get("commands"));
    if commands.len() > LARGEST_INPUT {
        return Err(AppError::TooLarge(format!("At most {} KiB can be pasted at once.", LARGEST_INPUT >> 10)));
    }
    let commands = serde_json::from_str::<Vec<Command>>(commands);
    held.recording.send(commands.map_err(|_| AppError::BadInput("That input cannot be read.".into()))?).await;
    Ok(HttpResponse::NoContent().finish())
}

pub async fn remove_step(visit: Visit, id: web::Path<String>, inputs: Inputs) -> Reply {
    visit.app().recording(visit.user(), &id)?.recording.remove_step(inputs.get("step"));
    Ok(HttpResponse::NoContent().finish())
}

pub async fn save(visit: Visit, id: web::Path<String>, inputs: Inputs) -> Reply {
    let saved = visit.call(move |app, user| {
        let destination = match inputs.get("destination") {
            "insert" => Destination::Own(Placement::Insert),
            "replace_step" => Destination::Own(Placement::ReplaceStep),
            "replace_rest" => Destination::Own(Placement::ReplaceRest),
            "callee" => Destination::Callee,
            "procedure" => Destination::NewProcedure { name: inputs.get("name") },
            _ => Destination::NewCase { title: inputs.get("title") },
        };
        app.save_recording(user, &id, destination)
    });
    Ok(go_to(&visit.urls().case(&saved.await?)))
}

pub async fn discard(visit: Visit, id: web::Path<String>) -> Reply {
    let (held, urls) = (visit.app().recording(visit.user(), &id)?, visit.urls());
    visit.call(move |app, user| app.discard_recording(user, &id)).await?;
    Ok(go_to(&held.source.as_ref().map_or_else(|| urls.to("/cases"), |_| urls.case(&held.recording.outset.path))))
}
