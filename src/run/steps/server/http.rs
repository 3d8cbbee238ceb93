//! The `http` step.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue};
use tokio::time::{Instant, sleep};

use super::cookies::{SessionCookies, hide_cookies};
use super::readings::{Answer, at_path};
use crate::case::catalogue::server::request_line;
use crate::case::{Command, Found, Node, Subject};
use crate::probe::http::{Request, Response, header_text};
use crate::probe::{json, json_search};
use crate::run::steps::waiting::LONGEST_PAUSE;
use crate::run::steps::{Judged, Judgement, Performer, ftp_address, web_address};
use crate::run::{Check, Outcome};

impl Answer for Response {
    fn subject(text: &str) -> Result<Subject, (String, String)> {
        Subject::of_response(text)
    }

    fn find(&self, subject: &Subject) -> Result<Found, String> {
        let Response { status, headers, body } = self;
        Ok(match subject {
            Subject::Status => Found::count(status.as_u16().into()),
            Subject::Body => Found::One(Node::text(body)),
            Subject::Header(name) => {
                let values = headers.get_all(name).iter().map(header_text).reduce(|all, next| format!("{all}, {next}"));
                values.map_or(Found::Nothing, |values| Found::One(Node::text(values)))
            }
            Subject::Path { written, may_match_several, .. } => {
                at_path(json_search::find(body, written)?, *may_match_several)
            }
            Subject::Rows | Subject::Column(_) => Found::Nothing,
        })
    }
}

impl Performer<'_> {
    pub(super) async fn request(&mut self, command: &Command, timeout: Duration) -> Judged {
        let patience = command.duration("retry_for").unwrap_or_default();
        let end = Instant::now() + patience;
        loop {
            let judgement = self.request_once(command, timeout).await?;
            if judgement.outcome != Outcome::Failed || Instant::now() >= end {
                return Ok(judgement);
            }
            sleep((patience / 20).min(LONGEST_PAUSE)).await;
        }
    }

    async fn request_once(&mut self, command: &Command, timeout: Duration) -> Judged {
        let request = self.request_of(command)?;
        let client = self.engine.http_client().await;
        let session = self.sessions.entry(self.user.clone()).or_default();
        let mut cookies = SessionCookies { session, redactor: &mut self.redactor };
        let received = client.send(request, &mut cookies, timeout).await?;
        let status = received.status.as_u16();
        let is_error = status >= 400 && expected_status(command).is_none();
        let (expected, found) = (Some("below 400".to_owned()), Some(status.to_string()));
        let implied = is_error.then(|| Check { name: "status".to_owned(), passed: false, expected, found });
        let mut judgement = self.read(command, &received, implied.into_iter().collect())?;
        if judgement.is_stop() {
            let Response { status, body, .. } = received;
            judgement.note(&format!("The answer was {status}."));
            judgement.answer = Some(body).filter(|body| !body.trim().is_empty());
        }
        Ok(judgement)
    }

    fn request_of(&mut self, command: &Command) -> Judged<Request> {
        let (method, address) = request_line(&command.target).expect("the expanded command has been validated");
        let mut headers = HeaderMap::new();
        let bearer =
            command.optional("token").map(|it| (AUTHORIZATION.to_string(), Node::text(format!("Bearer {it}"))));
        for (name, value) in command.data("headers").entries().iter().chain(&bearer) {
            let value = value.inline();
            let header =
                HeaderName::try_from(name.trim()).ok().zip(HeaderValue::from_bytes(value.trim().as_bytes()).ok());
            let invalid =
                || Judgement::blocked(format!("The header `{name}` has a character that no header can hold."));
            let (name, header) = header.ok_or_else(invalid)?;
            self.hide_parts_of(&name, &value);
            headers.append(name, header);
        }
        let body = body_of(command).map(|(media, body)| {
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(media));
            body
        });
        let accepts =
            |code| expected_status(command).is_some_and(|it| Subject::Status.comparison(it).holds(&Found::count(code)));
        Ok(Request {
            method: method.parse().expect("the catalogue has only valid methods"),
            url: match ftp_address(address).filter(|_| method == "GET") {
                Some(url) => url,
                None => web_address(address, self.base_url()?.as_ref())?,
            },
            headers,
            body,
            // A step that expects a redirect is about the redirect itself.
            follows_redirects: accepts(200) || ![301, 302, 303, 307, 308].into_iter().any(accepts),
        })
    }

    /// A server may repeat a credential without what the header had around it.
    fn hide_parts_of(&mut self, header: &HeaderName, value: &str) {
        if header == COOKIE {
            hide_cookies(&mut self.redactor, value);
        } else if let Some((_, credential)) = value.trim().split_once(' ').filter(|_| header == AUTHORIZATION) {
            self.redactor.hide_typed(credential);
            let decoded = BASE64_STANDARD.decode(credential).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some((_, password)) = decoded.as_deref().and_then(|pair| pair.split_once(':')) {
                self.redactor.hide_typed(password);
            }
        }
    }
}

fn expected_status(command: &Command) -> Option<&Node> {
    command.data("expect").get("status")
}

/// The media type and the text.
fn body_of(command: &Command) -> Option<(&'static str, String)> {
    let given = |key| Some(command.data(key)).filter(|node| !node.is_absent());
    if let Some(node) = given("json") {
        let written_out = node.as_text().filter(|text| text.trim_start().starts_with(['{', '[']));
        return Some(("application/json", written_out.map_or_else(|| json::write(node), str::to_owned)));
    }
    if let Some(node) = given("form") {
        let fields = node.entries().iter().map(|(name, value)| (name, value.inline()));
        let encoded = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        return Some(("application/x-www-form-urlencoded", encoded));
    }
    given("body").map(|node| ("text/plain; charset=utf-8", node.inline()))
}
