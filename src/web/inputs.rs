//! Reading what a request carries: a case's path, a form's inputs, uploaded files.

use std::future::{Ready, ready};

use actix_multipart::Multipart;
use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpRequest, web};
use futures_util::TryStreamExt;
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;

use super::body::{MOST_VALUES, too_many_values};
use crate::app::{AppError, Result};
use crate::project::{ProjectPath, Revision};

/// The `{file}` of a route.
pub struct File(pub ProjectPath);

impl FromRequest for File {
    type Error = AppError;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        // The router has decoded all but `%`, `/` and `+`.
        let file = percent_encoding::percent_decode_str(request.match_info().query("file")).decode_utf8_lossy();
        ready(ProjectPath::parse(&file).map(Self).map_err(|error| AppError::NotFound(error.to_string())))
    }
}

/// A posted form, in page order, since a name may repeat.
pub struct Inputs(pub Vec<(String, String)>);

impl FromRequest for Inputs {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let body = web::Bytes::from_request(request, payload);
        Box::pin(async move {
            let inputs: Vec<_> = url::form_urlencoded::parse(&body.await?).into_owned().take(MOST_VALUES + 1).collect();
            if inputs.len() > MOST_VALUES { Err(too_many_values().into()) } else { Ok(Self(inputs)) }
        })
    }
}

impl Inputs {
    /// Empty when there is no such input.
    pub fn get(&self, name: &str) -> &str {
        self.0.iter().rfind(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    /// A folder as people type it, with or without slashes around it.
    pub fn folder(&self, name: &str) -> Result<ProjectPath> {
        Ok(ProjectPath::parse(self.get(name).trim().trim_matches('/'))?)
    }

    /// The revision of the file that the form was made from.
    pub fn revision(&self) -> Result<Revision> {
        self.get("revision").parse().map_err(|_| AppError::NoRevision)
    }

    /// One path a line.
    pub fn paths(&self, name: &str) -> Result<Vec<ProjectPath>> {
        Ok(self.get(name).lines().map(ProjectPath::parse).collect::<Result<_, _>>()?)
    }
}

/// Reads a query string, in which an empty value means none and a name may repeat.
pub fn query<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_html_form::from_str(text).map_err(|error| AppError::BadInput(format!("The address cannot be read: {error}")))
}

/// How many rows a page skips.
#[derive(serde::Deserialize)]
pub struct Offset {
    #[serde(default)]
    pub offset: u32,
}

pub struct Upload {
    pub name: String,
    pub bytes: web::Bytes,
}

const MOST_PARTS: usize = 10_000;
/// All its files together.
pub const LARGEST_UPLOAD: usize = 100 << 20;

/// The files of a multipart form, each of at most `largest` bytes, and its other inputs.
pub async fn uploads(form: Multipart, largest: usize) -> Result<(Vec<Upload>, Inputs)> {
    let (files, inputs) = parts(form, largest).await?;
    if files.is_empty() { Err(AppError::BadInput("Choose a file first.".to_owned())) } else { Ok((files, inputs)) }
}

/// As [`uploads`], for a form that may have no file.
pub async fn parts(mut form: Multipart, largest: usize) -> Result<(Vec<Upload>, Inputs)> {
    let unreadable =
        |error: actix_multipart::MultipartError| AppError::BadInput(format!("The upload cannot be read: {error}"));
    let largest = largest.min(LARGEST_UPLOAD);
    let (mut files, mut inputs, mut total) = (Vec::new(), Vec::new(), 0);
    while let Some(mut part) = form.try_next().await.map_err(unreadable)? {
        let name = part.content_disposition().and_then(|about| about.get_filename()).map(str::to_owned);
        let too_large = |_| {
            AppError::TooLarge(format!(
                "{} is larger than {} MB.",
                name.as_deref().unwrap_or("An input"),
                largest >> 20
            ))
        };
        let bytes = part.bytes(largest).await.map_err(too_large)?.map_err(unreadable)?;
        total += bytes.len();
        if total > LARGEST_UPLOAD || files.len() + inputs.len() == MOST_PARTS {
            return Err(AppError::TooLarge(format!(
                "Upload at most {MOST_PARTS} files and {} MB at a time.",
                LARGEST_UPLOAD >> 20
            )));
        }
        match name {
            Some(name) if name.is_empty() => {}
            Some(name) => files.push(Upload { name, bytes }),
            None => {
                inputs.push((part.name().unwrap_or_default().to_owned(), String::from_utf8_lossy(&bytes).into_owned()))
            }
        }
    }
    Ok((files, Inputs(inputs)))
}
