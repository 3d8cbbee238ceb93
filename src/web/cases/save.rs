//! Save, and Save & Run. A save that is refused comes back with all that was typed.

use actix_htmx::Htmx;
use actix_web::http::StatusCode;

use super::Address;
use super::editor::{Body, Editor, Tab};
use crate::app::form::CaseForm;
use crate::app::{App, AppError, Edit, NewCase, Result, Saved};
use crate::case::{Problem, Side};
use crate::project::ProjectPath;
use crate::web::inputs::{File, Inputs};
use crate::web::reply::{Reply, go_to, html_with};
use crate::web::visit::Visit;

enum Next {
    Show(Box<Editor>),
    Run(i64),
}

pub async fn save(visit: Visit, htmx: Htmx, File(path): File, inputs: Inputs) -> Reply {
    let own = visit.clone();
    let next = visit.call(move |app, _| save_existing(app, own, &path, &inputs)).await?;
    answer(&visit, &htmx, next)
}

pub async fn create(visit: Visit, htmx: Htmx, inputs: Inputs) -> Reply {
    let own = visit.clone();
    let next = visit.call(move |app, user| {
        let created = (inputs.get("intent") != "draft").then(|| {
            let (form, base) = (CaseForm::from_inputs(&inputs.0), inputs.revision().ok());
            let (name, bug, environment) =
                (Some(inputs.get("file_name")), Some(inputs.get("bug")), Some(inputs.get("environment")));
            app.create_from_form(
                user,
                &NewCase { folder: &inputs.folder("folder")?, name, bug, environment },
                &form,
                base,
            )
        });
        match created.transpose() {
            Ok(Some(path)) => saved(app, own, &path, &inputs, "Created."),
            refused => as_typed(Editor::blank(app, own, inputs.get("folder")), &inputs, refused.err()),
        }
    });
    answer(&visit, &htmx, next.await?)
}

fn save_existing(app: &App, visit: Visit, path: &ProjectPath, inputs: &Inputs) -> Result<Next> {
    let moved = app.moved_to(path, inputs.revision()?)?;
    let path = moved.as_ref().unwrap_or(path);
    let outcome = (inputs.get("intent") != "draft").then(|| write(app, &visit, path, inputs)).transpose();
    let (clash, error) = match outcome {
        Ok(Some(Saved::Written)) => return saved(app, visit, path, inputs, "Saved."),
        Ok(Some(Saved::Unchanged)) => return saved(app, visit, path, inputs, "Nothing had changed."),
        Ok(Some(Saved::Merged)) => {
            return saved(app, visit, path, inputs, "Saved, together with changes that were made meanwhile.");
        }
        Ok(Some(Saved::Refused(clash))) => (Some(clash), None),
        Ok(None) => (None, None),
        Err(error) => (None, Some(error)),
    };
    match Editor::open(app, visit.clone(), path, tab_of(inputs)) {
        Ok(mut editor) => {
            editor.clash = clash;
            as_typed(editor, inputs, error)
        }
        Err(AppError::NotFound(_)) if tab_of(inputs) == Tab::Form => {
            let mut editor = Editor::blank(app, visit, path.parent().as_str());
            editor.file_name = path.name().to_owned();
            let gone = Problem::new(
                0,
                format!("`{path}` was moved or deleted after you opened it"),
                "save again to create it anew",
            );
            as_typed(editor, inputs, Some(gone.into()))
        }
        Err(error) => Err(error),
    }
}

fn write(app: &App, visit: &Visit, path: &ProjectPath, inputs: &Inputs) -> Result<Saved> {
    // A file that is only shown has nothing to save before it runs.
    if inputs.get("tab") == "shown" {
        return Ok(Saved::Unchanged);
    }
    let winner = match inputs.get("intent") {
        "keep-mine" => Some(Side::Mine),
        "keep-theirs" => Some(Side::Theirs),
        _ => None,
    };
    let edit = Edit {
        path: &path.file(),
        base: inputs.revision()?,
        bug: Some(inputs.get("bug")),
        environment: Some(inputs.get("environment")),
        resolution: winner.zip(inputs.get("their_revision").parse().ok()),
    };
    match tab_of(inputs) {
        Tab::Form => app.save_form(visit.user(), &edit, &CaseForm::from_inputs(&inputs.0)),
        Tab::Source => app.save_source(visit.user(), &edit, inputs.get("source")),
    }
}

fn saved(app: &App, visit: Visit, path: &ProjectPath, inputs: &Inputs, toast: &'static str) -> Result<Next> {
    let environment = Some(inputs.get("environment")).filter(|name| !name.is_empty());
    let options = crate::app::RunOptions { environment, model: Some(inputs.get("model")), ..Default::default() };
    let unstarted = match (inputs.get("intent") == "run")
        .then(|| app.start_run_with(visit.user(), std::slice::from_ref(path), options, |_, _| Ok(())))
    {
        Some(Ok(run)) => return Ok(Next::Run(run)),
        Some(Err(error)) => {
            Some(Problem::new(0, format!("the run could not start: {error}"), "repair that, and run again"))
        }
        None => None,
    };
    let mut editor = Editor::open(app, visit, path, tab_of(inputs))?;
    editor.toast = Some(toast);
    editor.problems.extend(unstarted);
    editor.environment = environment.map_or(editor.environment, str::to_owned);
    Ok(Next::Show(Box::new(editor)))
}

/// The editor with the typing put back: after `error` or a clash, or else as a restored draft.
fn as_typed(mut editor: Editor, inputs: &Inputs, error: Option<AppError>) -> Result<Next> {
    editor.is_draft = error.is_none() && editor.clash.is_none();
    editor.problems = match error {
        None => Vec::new(),
        Some(AppError::Invalid(problems)) => problems,
        Some(AppError::BadInput(fault) | AppError::Conflict(fault)) => {
            vec![Problem::new(0, fault, "").at_key("file_name")]
        }
        Some(error) => return Err(error),
    };
    editor.body = match tab_of(inputs) {
        Tab::Form => Body::Form(CaseForm::from_inputs(&inputs.0).into()),
        Tab::Source => Body::Source(inputs.get("source").to_owned()),
    };
    editor.preview_typing();
    editor.is_unsaved = true;
    editor.base = inputs.revision().ok();
    editor.bug = inputs.get("bug").to_owned();
    editor.environment = inputs.get("environment").to_owned();
    if editor.file_name.is_empty() {
        editor.file_name = inputs.get("file_name").to_owned();
    }
    Ok(Next::Show(Box::new(editor)))
}

fn tab_of(inputs: &Inputs) -> Tab {
    if inputs.get("tab") == "source" { Tab::Source } else { Tab::Form }
}

fn answer(visit: &Visit, htmx: &Htmx, next: Next) -> Reply {
    let editor = match next {
        Next::Run(run) => return Ok(go_to(&visit.urls().run(run))),
        Next::Show(editor) => editor,
    };
    if let Some(case) = editor.case.as_ref().filter(|_| !editor.is_unsaved) {
        let query = if matches!(editor.body, Body::Source(_)) { "tab=source" } else { "" };
        Address::show_pane(htmx, &visit.urls().case(&case.path), query);
    }
    let is_refused = editor.is_unsaved && !editor.is_draft;
    html_with(if is_refused { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK }, &*editor)
}
