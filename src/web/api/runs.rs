//! Starting runs and reading their results.

use actix_web::{HttpResponse, web};
use serde::Deserialize;
use serde_json::json;

use crate::app::{AppError, Execution};
use crate::report;
use crate::web::inputs::File;
use crate::web::reply::Reply;
use crate::web::visit::Visit;

#[derive(Deserialize)]
pub struct Request {
    files: Vec<String>,
    env: Option<String>,
    mail_to: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Whose {
    #[serde(default)]
    pub mine: bool,
}

pub async fn start(visit: Visit, request: web::Json<Request>) -> Reply {
    if request.mail_to.as_ref().is_some_and(|recipients| !recipients.is_empty()) {
        return Err(AppError::BadInput("This server sends no mail. Leave `mail_to` out.".to_owned()));
    }
    let id = visit.call(move |app, user| {
        let files = request.files.iter().map(|name| app.named(name)).collect::<Result<Vec<_>, _>>()?;
        app.start_run(user, &files, request.env.as_deref().filter(|name| !name.is_empty()))
    });
    Ok(HttpResponse::Ok().json(json!({"id": id.await?})))
}

pub async fn read(visit: Visit, id: web::Path<i64>) -> Reply {
    let (run, cases) = visit.call(move |app, _| app.run_results(*id)).await?;
    let mut document = report::json::document(&cases);
    let about =
        json!({"id": run.id, "status": run.status, "env": run.environment, "user": run.user, "total": run.total});
    for (key, value) in about.as_object().into_iter().flatten() {
        document[key] = value.clone();
    }
    Ok(HttpResponse::Ok().json(document))
}

pub async fn cancel(visit: Visit, id: web::Path<i64>) -> Reply {
    visit.call(move |app, user| app.cancel_run(user, *id)).await?;
    Ok(HttpResponse::NoContent().finish())
}

pub async fn of_case(visit: Visit, File(path): File, whose: web::Query<Whose>) -> Reply {
    let runs = visit.call(move |app, user| app.executions(user, &path, whose.mine)).await?;
    let described = |run: &Execution| {
        json!({"id": run.run_id, "verdict": run.verdict, "version": run.version, "at": run.at,
               "duration_ms": run.duration_ms, "env": run.environment, "user": run.user})
    };
    Ok(HttpResponse::Ok().json(json!({"runs": runs.iter().map(described).collect::<Vec<_>>()})))
}
