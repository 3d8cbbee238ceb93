//! What can be done to a case as a whole.

use actix_multipart::Multipart;
use actix_web::web;

use crate::app::{AppError, Converted};
use crate::formats::LARGEST_EXPORT;
use crate::web::api::history::Numbered;
use crate::web::bulk::follow;
use crate::web::inputs::{File, uploads};
use crate::web::reply::{Done, Reply};
use crate::web::show::ShowNumber;
use crate::web::visit::Visit;

pub async fn duplicate(visit: Visit, File(path): File) -> Reply {
    let copy = visit.call(move |app, user| app.duplicate(user, &path)).await?;
    Done { open: Some(visit.urls().case(&copy)), ..Done::saying(format!("Duplicated as {}.", copy.name())) }.reply()
}

pub async fn convert(visit: Visit, File(path): File) -> Reply {
    match visit.call(move |app, user| app.convert(user, &path)).await? {
        Converted::File(file) => {
            Done { open: Some(visit.urls().case(&file)), ..Done::saying(format!("Converted to {}.", file.name())) }
                .reply()
        }
        Converted::Job(job, first) => {
            follow(&visit, job, Done { open: Some(visit.urls().case(&first)), ..Done::default() }).await
        }
    }
}

pub async fn delete(visit: Visit, File(path): File) -> Reply {
    let message = format!("{} is in the trash.", path.name());
    let id = visit.call(move |app, user| app.delete_case(user, &path, None)).await?;
    let (open, undo) = (visit.urls().to("/cases"), visit.urls().to(&format!("/trash/{id}/restore")));
    Done { open: Some(open), undo: Some(undo), ..Done::saying(message) }.reply()
}

pub async fn restore(visit: Visit, File(path): File, numbered: web::Path<Numbered>) -> Reply {
    let version = numbered.version;
    let open = visit.urls().case(&visit.call(move |app, user| app.restore(user, &path, version)).await?);
    Done { open: Some(open), ..Done::saying(format!("Restored v{version}.")) }.reply()
}

pub async fn upload(visit: Visit, form: Multipart) -> Reply {
    let (files, inputs) = uploads(form, LARGEST_EXPORT).await?;
    let stored = visit.call(move |app, user| {
        let (folder, may_replace) = (inputs.folder("folder")?, inputs.get("replace") == "true");
        let (mut stored, mut refused) = (Vec::new(), Vec::new());
        for file in files {
            match app.upload(user, &folder, &file.name, &file.bytes, may_replace) {
                Ok(path) => stored.push(path),
                Err(AppError::Invalid(problems)) => {
                    refused.extend(problems.iter().map(|problem| problem.in_file(&file.name)))
                }
                Err(error) => refused.push(error.to_string()),
            }
        }
        match (refused.is_empty(), stored.len()) {
            (true, _) => Ok(stored),
            (false, 0) => Err(AppError::BadInput(refused.join("\n"))),
            (false, count) => {
                Err(AppError::BadInput(format!("Uploaded {}, but not:\n{}", count.counted("file"), refused.join("\n"))))
            }
        }
    });
    let stored = stored.await?;
    let open = stored.first().map(|path| visit.urls().case(path));
    Done { open, ..Done::saying(format!("Uploaded {}.", stored.len().counted("file"))) }.reply()
}
