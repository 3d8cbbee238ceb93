//! The limits of a request's body, which hold before any handler parses it.

use actix_web::dev::{Payload, ServiceRequest};
use actix_web::{HttpMessage, web};
use futures_util::{StreamExt, stream};

use super::Access;
use crate::app::{AppError, Result};
use crate::formats::json::has_more_values;

/// Room for a selection of every case in a very large project.
pub const LARGEST_BODY: usize = 24 << 20;
/// Whoever is not signed in sends only names and passwords.
const LARGEST_OF_ANYONE: usize = 64 << 10;
/// Of JSON or a form. Parsed, a value takes far more memory than its text.
pub const MOST_VALUES: usize = 500_000;

/// Reads the body, and puts it back for the handler. An upload is measured part by part, as its handler reads it.
pub async fn admit(request: &mut ServiceRequest, access: Access) -> Result<()> {
    if request.method().is_safe() || access != Access::Anyone && is_upload(request).await {
        return Ok(());
    }
    let largest = if access == Access::Anyone { LARGEST_OF_ANYONE } else { LARGEST_BODY };
    let too_large = |_| {
        let size = indicatif::HumanBytes(largest as u64).to_string().replace(".00", "");
        AppError::TooLarge(format!("The request is larger than {size}."))
    };
    let unreadable = |error: actix_web::Error| AppError::BadInput(format!("The request cannot be read: {error}"));
    let payload = request.extract::<web::Payload>().await.map_err(unreadable)?;
    let body = payload.to_bytes_limited(largest).await.map_err(too_large)?.map_err(unreadable)?;
    if has_more_values(&body, MOST_VALUES) {
        return Err(too_many_values());
    }
    request.set_payload(body.into());
    Ok(())
}

/// Handlers of JSON ignore the content type, so the body must also start as a boundary does.
async fn is_upload(request: &mut ServiceRequest) -> bool {
    if !request.content_type().eq_ignore_ascii_case("multipart/form-data") {
        return false;
    }
    let mut payload = request.take_payload();
    let first = payload.next().await;
    let has_boundary = matches!(&first, Some(Ok(bytes)) if bytes.starts_with(b"-"));
    request.set_payload(Payload::Stream { payload: stream::iter(first).chain(payload).boxed_local() });
    has_boundary
}

pub fn too_many_values() -> AppError {
    AppError::TooLarge(format!("The request holds more than {MOST_VALUES} values."))
}
