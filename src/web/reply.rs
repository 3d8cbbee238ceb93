//! The shapes of an answer.

use std::fs::File;

use actix_files::NamedFile;
use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::{self, Charset, ContentDisposition, DispositionParam, DispositionType, ExtendedValue};
use actix_web::{HttpRequest, HttpResponse, Responder, mime, web};
use askama::Template;

use crate::app::{AppError, Result};
use crate::project::ProjectPath;

pub type Reply = Result<HttpResponse>;

pub const FOREVER: (&str, &str) = ("Cache-Control", "private, max-age=31536000, immutable");

pub fn html(page: &impl Template) -> Reply {
    html_with(StatusCode::OK, page)
}

pub fn html_with(status: StatusCode, page: &impl Template) -> Reply {
    let body = page.render().map_err(|error| AppError::Internal(error.into()))?;
    Ok(HttpResponse::build(status).content_type(mime::TEXT_HTML_UTF_8).body(body))
}

pub fn see_other(link: &str) -> HttpResponse {
    HttpResponse::SeeOther().insert_header((header::LOCATION, link)).finish()
}

/// Has htmx load another page.
pub fn go_to(link: &str) -> HttpResponse {
    HttpResponse::NoContent().insert_header(("HX-Redirect", link)).finish()
}

/// A file to save. Whatever it holds, a browser never shows it as a page of ours.
pub fn download(request: &HttpRequest, file: File, name: &str) -> Reply {
    let file = NamedFile::from_file(file, "download")?.set_content_type(mime::APPLICATION_OCTET_STREAM);
    Ok(file.set_content_disposition(saved_as(name)).into_response(request))
}

pub fn saved_as(name: &str) -> ContentDisposition {
    let ascii = name.replace(|c: char| !c.is_ascii() || c.is_control(), "_");
    let whole = ExtendedValue { charset: Charset::Ext("UTF-8".to_owned()), language_tag: None, value: name.into() };
    let parameters = vec![DispositionParam::Filename(ascii), DispositionParam::FilenameExt(whole)];
    ContentDisposition { disposition: DispositionType::Attachment, parameters }
}

/// JSON with the status 201.
pub struct Created<T>(pub T);

impl<T: serde::Serialize> Responder for Created<T> {
    type Body = BoxBody;

    fn respond_to(self, request: &HttpRequest) -> HttpResponse {
        (web::Json(self.0), StatusCode::CREATED).respond_to(request).map_into_boxed_body()
    }
}

pub struct NoContent;

impl Responder for NoContent {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        HttpResponse::NoContent().finish()
    }
}

/// An answer of the API that is a file.
pub struct Download(pub HttpResponse);

impl Responder for Download {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        self.0
    }
}

/// Tells the page that an action has ended: it closes its dialog, shows the message and refreshes its lists.
#[derive(Template, Default)]
#[template(path = "done.html")]
pub struct Done {
    pub message: String,
    /// The link of a case to open.
    pub open: Option<String>,
    /// What the tree should select.
    pub select: Vec<ProjectPath>,
    /// Where to post to take the action back.
    pub undo: Option<String>,
}

impl Done {
    pub fn saying(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn reply(&self) -> Reply {
        let mut response = html(self)?;
        for (name, value) in [("hx-retarget", "#toasts"), ("hx-reswap", "beforeend")] {
            response
                .headers_mut()
                .insert(header::HeaderName::from_static(name), header::HeaderValue::from_static(value));
        }
        Ok(response)
    }
}
