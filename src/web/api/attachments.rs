//! A case's attachments.

use actix_multipart::Multipart;
use actix_web::HttpRequest;
use actix_web::web::{self, Json};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{Attachment, LARGEST_ATTACHMENT, Result};
use crate::web::inputs::{File, uploads};
use crate::web::reply::{self, Created, Download, NoContent};
use crate::web::visit::Visit;

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Serialize, ToSchema)]
pub struct Attached {
    name: String,
    size: i64,
    user: String,
    at: DateTime<Utc>,
    /// After an upload: whether it took the place of another.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Attachments {
    attachments: Vec<Attached>,
}

fn described(Attachment { name, size, uploaded_by, uploaded_at, .. }: Attachment, replaced: Option<bool>) -> Attached {
    Attached { name, size, user: uploaded_by, at: uploaded_at, replaced }
}

pub async fn list(visit: Visit, File(path): File) -> Result<Json<Attachments>> {
    let stored = visit.call(move |app, _| app.attachments(&path)).await?;
    Ok(Json(Attachments { attachments: stored.into_iter().map(|one| described(one, None)).collect() }))
}

pub async fn upload(visit: Visit, File(path): File, form: Multipart) -> Result<Created<Attachments>> {
    let (files, _) = uploads(form, LARGEST_ATTACHMENT).await?;
    let stored = visit.call(move |app, user| {
        files.iter().map(|file| app.attach(user, &path, &file.name, &file.bytes)).collect::<Result<Vec<_>>>()
    });
    let attachments = stored.await?.into_iter().map(|(one, replaced)| described(one, Some(replaced))).collect();
    Ok(Created(Attachments { attachments }))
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
