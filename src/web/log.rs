//! One line for each request. It leaves out the query and all headers, where tokens travel.

use std::time::Instant;

use actix_web::HttpMessage;
use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use tracing::Span;
use tracing_actix_web::{RequestId, RootSpanBuilder};

use super::guard::{Caller, client_of};

pub struct RequestLog;

struct Began(Instant);

impl RootSpanBuilder for RequestLog {
    fn on_request_start(request: &ServiceRequest) -> Span {
        request.extensions_mut().insert(Began(Instant::now()));
        let id = request.extensions().get::<RequestId>().map(|id| tracing::field::display(*id));
        tracing::info_span!("request", id, client = %client_of(request.request()), method = %request.method(), path = request.path())
    }

    fn on_request_end<B: MessageBody>(span: Span, outcome: &actix_web::Result<ServiceResponse<B>>) {
        match outcome {
            Ok(response) => {
                let known = response.request().extensions();
                let user = known.get::<Caller>().map(|caller| caller.user.name.as_str());
                let took = known.get::<Began>().map(|began| tracing::field::debug(began.0.elapsed()));
                tracing::info!(parent: &span, status = response.status().as_u16(), user, took);
            }
            Err(error) => tracing::info!(parent: &span, status = error.as_response_error().status_code().as_u16()),
        }
    }
}
