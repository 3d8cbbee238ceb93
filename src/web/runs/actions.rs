//! Starting, repeating, cancelling and uploading runs.

use actix_multipart::Multipart;
use actix_web::{HttpResponse, web};
use askama::Template;

use crate::app::{JunitUpload, RunOptions};
use crate::web::api::runs::Again;
use crate::web::bulk::targets;
use crate::web::inputs::{Inputs, LARGEST_UPLOAD, uploads};
use crate::web::reply::{Reply, go_to, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "runs/upload.html")]
struct UploadDialog {
    visit: Visit,
}

pub async fn start(visit: Visit, inputs: Inputs) -> Reply {
    let id = visit.call(move |app, user| {
        let manual = inputs.get("manual") == "true";
        let options = RunOptions {
            environment: Some(inputs.get("environment")).filter(|name| !name.is_empty()),
            title: None,
            model: Some(inputs.get("model")),
            manual,
            assignee: manual.then(|| inputs.get("assignee")),
        };
        app.start_run_with(user, &targets(app, &inputs)?, options, |_, _| Ok(()))
    });
    Ok(go_to(&visit.urls().run(id.await?)))
}

pub async fn again(visit: Visit, id: web::Path<i64>, again: web::Query<Again>) -> Reply {
    let id = visit.call(move |app, user| app.run_again(user, *id, again.failures)).await?;
    Ok(go_to(&visit.urls().run(id)))
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Reply {
    visit.call(move |app, user| app.cancel_run(user, *id)).await?;
    Ok(HttpResponse::NoContent().finish())
}

pub async fn upload_dialog(visit: Visit) -> Reply {
    html(&UploadDialog { visit })
}

pub async fn upload(visit: Visit, form: Multipart) -> Reply {
    Ok(go_to(&visit.urls().run(receive(&visit, form).await?.0)))
}

/// Stores the JUnit files of a form as a run. Gives it, and how many tests fit no case.
pub async fn receive(visit: &Visit, form: Multipart) -> crate::app::Result<(i64, usize)> {
    let (files, inputs) = uploads(form, LARGEST_UPLOAD).await?;
    let stored = visit.call(move |app, user| {
        let files = files.iter().map(|file| (file.name.as_str(), file.bytes.as_ref())).collect();
        let (title, environment) = (Some(inputs.get("title")), Some(inputs.get("env")));
        app.upload_run(user, &JunitUpload { files, title, environment })
    });
    stored.await
}
