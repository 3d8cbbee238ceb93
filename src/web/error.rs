//! One place decides an error's status and shape: a page for a person's navigation, JSON for everything else.

use actix_web::dev::ServiceResponse;
use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use askama::Template;
use serde::Serialize;
use utoipa::ToSchema;

use super::guard::{site_of, text_of};
use super::{Urls, reply};
use crate::app::AppError;
use crate::case::Problem;

pub const INTERNAL: &str = "Something went wrong in Casebook. The server's log has the details.";

impl ResponseError for AppError {
    fn status_code(&self) -> StatusCode {
        match self {
            Self::SignedOut => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::BadInput(_) => StatusCode::BAD_REQUEST,
            Self::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Stale => StatusCode::PRECONDITION_FAILED,
            Self::NoRevision => StatusCode::PRECONDITION_REQUIRED,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Throttled { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Refusal {
    error: String,
    /// With the status 422: what is wrong in the case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
    /// Only for Casebook's own pages: the error as HTML.
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    urls: &'a Urls,
    title: &'a str,
    message: &'a str,
}

/// Replaces the body of a response that an error made, ours or an extractor's.
pub fn present(response: ServiceResponse) -> ServiceResponse {
    let Some(error) = response.response().error() else { return response };
    let (status, request) = (response.status(), response.request());
    let (message, problems) = match error.as_error::<AppError>() {
        Some(AppError::Internal(cause)) => {
            tracing::error!("{} {} failed: {cause:#}", request.method(), request.path());
            (INTERNAL.to_owned(), &[][..])
        }
        Some(AppError::Invalid(problems)) => (error.to_string(), problems.as_slice()),
        _ => (error.to_string(), &[][..]),
    };
    let urls = &site_of(request).urls;
    let is_for_programs = request.path().starts_with(&urls.to("/api/")) || request.path() == urls.to("/mcp");
    let is_navigation = !is_for_programs && text_of(request, "HX-Request").is_none();
    let mut shown = match status {
        StatusCode::UNAUTHORIZED if is_navigation && request.method().is_safe() => {
            reply::see_other(&urls.with("/login", "next", request.uri().path_and_query().map_or("", |it| it.as_str())))
        }
        _ if is_navigation => {
            let page = ErrorPage { urls, title: status.canonical_reason().unwrap_or("Error"), message: &message };
            reply::html_with(status, &page).unwrap_or_else(|_| HttpResponse::new(status))
        }
        _ => {
            let mut answer = HttpResponse::build(status);
            if status == StatusCode::UNAUTHORIZED {
                answer.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
            }
            let html = text_of(request, "HX-Request").map(|_| crate::markup::coded(&message).0);
            answer.json(Refusal { error: message, problems: problems.to_vec(), html })
        }
    };
    if let Some(AppError::Throttled { seconds }) = error.as_error() {
        shown.headers_mut().insert(header::RETRY_AFTER, (*seconds).into());
    }
    response.into_response(shown)
}
