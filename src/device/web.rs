//! What the device's sessions, its transfers and the calls to the ACS's API share.

use std::sync::LazyLock;
use std::time::Duration;

use http_auth::{PasswordClient, PasswordParams};
use reqwest::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, Response, StatusCode, redirect};
use rustls::ClientConfig;
use rustls_platform_verifier::ConfigVerifierExt;
use url::{Position, Url};

use super::{Error, Result};

const LARGEST_ANSWER: usize = 32 << 20;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Login {
    pub username: String,
    pub password: String,
}

/// It follows no redirect and uses no proxy.
pub fn client_for(url: &Url) -> ClientBuilder {
    // Each session has a client of its own, and reading the system's certificates takes longer than a session.
    static TLS: LazyLock<Option<ClientConfig>> = LazyLock::new(|| ClientConfig::with_platform_verifier().ok());
    let builder = Client::builder().redirect(redirect::Policy::none()).no_proxy().user_agent("Casebook");
    let builder = builder.connect_timeout(Duration::from_secs(10));
    match (url.scheme() == "https").then(|| TLS.clone()).flatten() {
        Some(tls) => builder.tls_backend_preconfigured(tls),
        None => builder.tls_certs_only([]),
    }
}

pub fn unreachable(url: &Url, error: &reqwest::Error) -> Error {
    let cause = std::iter::successors(Some(error as &dyn std::error::Error), |it| it.source()).last();
    let cause = cause.filter(|_| std::error::Error::source(error).is_some()).map(ToString::to_string);
    Error::Unreachable(format!("{} gave no answer: {}.", url.origin().ascii_serialization(), cause.unwrap_or_default()))
}

pub async fn text_of(url: &Url, mut response: Response) -> Result<String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| unreachable(url, &error))? {
        if body.len() + chunk.len() > LARGEST_ANSWER {
            return Err(Error::Failed(format!("The ACS sent more than {} MiB at once.", LARGEST_ANSWER >> 20)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(encoding_rs::UTF_8.decode(&body).0.into_owned())
}

/// The start of a server's text, for a message.
pub fn excerpt(text: &str) -> String {
    text.split_whitespace().flat_map(|word| word.chars().chain([' '])).take(200).collect::<String>().trim().to_owned()
}

/// Answers a Basic or Digest challenge, and from then on signs each request.
pub struct Caller {
    pub client: Client,
    login: Login,
    challenge: Option<PasswordClient>,
}

impl Caller {
    pub fn new(client: Client, login: Login) -> Self {
        Self { client, login, challenge: None }
    }

    pub async fn send(
        &mut self,
        method: Method,
        url: &Url,
        body: &str,
        prepare: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let mut is_repeat = false;
        loop {
            let mut request = prepare(self.client.request(method.clone(), url.clone()));
            if method != Method::GET {
                request = request.header(reqwest::header::CONTENT_LENGTH, body.len()).body(body.to_owned());
            }
            let Login { username, password } = &self.login;
            let (uri, body) = (&url[Position::BeforePath..Position::AfterQuery], Some(body.as_bytes()));
            let signing = PasswordParams { username, password, uri, method: method.as_str(), body };
            if let Some(Ok(signature)) = self.challenge.as_mut().map(|challenge| challenge.respond(&signing)) {
                request = request.header(AUTHORIZATION, signature);
            }
            let response = request.send().await.map_err(|error| unreachable(url, &error))?;
            if response.status() != StatusCode::UNAUTHORIZED || is_repeat {
                return Ok(response);
            }
            let offered = response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|it| it.to_str().ok());
            let Ok(challenge) = offered.fold(PasswordClient::builder(), |all, it| all.challenges(it)).build() else {
                return Ok(response);
            };
            // Reading to the end keeps the connection, to which some servers tie their nonce.
            text_of(url, response).await?;
            (self.challenge, is_repeat) = (Some(challenge), true);
        }
    }
}
