//! A case's attachments.

use actix_multipart::Multipart;
use actix_web::{HttpRequest, HttpResponse, web};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::{Attachment, LARGEST_ATTACHMENT, Result};
use crate::web::inputs::{File, uploads};
use crate::web::reply::{self, Created, Download, NoContent, Reply};
use crate::web::visit::Visit;

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

fn described(attachment: &Attachment) -> Value {
    json!({"name": attachment.name, "size": attachment.size, "user": attachment.uploaded_by, "at": attachment.uploaded_at})
}

pub async fn list(visit: Visit, File(path): File) -> Reply {
    let attachments = visit.call(move |app, _| app.attachments(&path)).await?;
    Ok(HttpResponse::Ok().json(json!({"attachments": attachments.iter().map(described).collect::<Vec<_>>()})))
}

pub async fn upload(visit: Visit, File(path): File, form: Multipart) -> Result<Created<Value>> {
    let (files, _) = uploads(form, LARGEST_ATTACHMENT).await?;
    let stored = visit.call(move |app, user| {
        files.iter().map(|file| app.attach(user, &path, &file.name, &file.bytes)).collect::<Result<Vec<_>>>()
    });
    let with_replaced = |(attachment, replaced): (Attachment, bool)| {
        let mut json = described(&attachment);
        json["replaced"] = replaced.into();
        json
    };
    Ok(Created(json!({"attachments": stored.await?.into_iter().map(with_replaced).collect::<Vec<_>>()})))
}

pub async fn download(
    visit: Visit,
    request: HttpRequest,
    File(path): File,
    named: web::Path<Named>,
) -> Result<Download> {
    let name = named.name.clone();
    reply::download(&request, visit.call(move |app, _| app.open_attachment(&path, &name)).await?, &named.name)
        .map(Download)
}

pub async fn delete(visit: Visit, File(path): File, named: web::Path<Named>) -> Result<NoContent> {
    visit.call(move |app, user| app.detach(user, &path, &named.name)).await?;
    Ok(NoContent)
}
