//! The device's HTTP client. An ACS may tie a session and its nonce to one TCP connection, which a pool cannot promise.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_LENGTH, COOKIE, HOST, SET_COOKIE, USER_AGENT, WWW_AUTHENTICATE};
use http::{HeaderMap, Method, Request, Response, StatusCode};
use http_auth::{PasswordClient, PasswordParams};
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use reqwest::cookie::{CookieStore, Jar};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::{Origin, Position, Url};

use super::web::{text_of, unreachable};
use super::{Error, Result, Settings};

const CONNECTING: Duration = Duration::from_secs(10);

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Login {
    pub username: String,
    pub password: String,
}

/// Keeps cookies, answers a Basic or Digest challenge, and from then on signs each request.
pub struct Caller<'a> {
    settings: &'a Settings,
    login: Login,
    cookies: Jar,
    challenge: Option<PasswordClient>,
    connection: Option<(Origin, SendRequest<String>)>,
}

impl<'a> Caller<'a> {
    pub fn new(settings: &'a Settings, login: Login) -> Self {
        Self { settings, login, cookies: Jar::default(), challenge: None, connection: None }
    }

    /// The answer's body must be read before the next request.
    pub async fn send(
        &mut self,
        method: Method,
        url: &Url,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Response<Incoming>> {
        let response = self.send_once(&method, url, headers, body).await?;
        match challenge_in(response.headers()).filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            Some(challenge) => {
                text_of(url, response.into_body()).await?;
                self.challenge = Some(challenge);
                self.send_once(&method, url, headers, body).await
            }
            None => Ok(response),
        }
    }

    async fn send_once(
        &mut self,
        method: &Method,
        url: &Url,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Result<Response<Incoming>> {
        let mut sender = self.connection_to(url).await?;
        let uri = &url[Position::BeforePath..Position::AfterQuery];
        let mut request = Request::builder().method(method).uri(uri).header(USER_AGENT, "Casebook");
        request = request.header(HOST, &url[Position::BeforeHost..Position::AfterPort]);
        request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        if method != Method::GET {
            request = request.header(CONTENT_LENGTH, body.len());
        }
        if let Some(cookies) = self.cookies.cookies(url) {
            request = request.header(COOKIE, cookies);
        }
        // Given the body, http-auth would choose `auth-int`, which it computes wrongly.
        let Login { username, password } = &self.login;
        let signing = PasswordParams { username, password, uri, method: method.as_str(), body: None };
        if let Some(Ok(signature)) = self.challenge.as_mut().map(|challenge| challenge.respond(&signing)) {
            request = request.header(AUTHORIZATION, signature);
        }
        let request = request.body(body.to_owned()).map_err(|error| unreachable(url, &error))?;
        let response = sender.send_request(request).await.map_err(|error| unreachable(url, &error))?;
        self.cookies.set_cookies(&mut response.headers().get_all(SET_COOKIE).iter(), url);
        self.connection = Some((url.origin(), sender));
        Ok(response)
    }

    async fn connection_to(&mut self, url: &Url) -> Result<SendRequest<String>> {
        if let Some((origin, mut sender)) = self.connection.take() {
            if origin != url.origin() {
                self.challenge = None;
            } else if sender.ready().await.is_ok() {
                return Ok(sender);
            }
        }
        let sockets = self.settings.reach(url).await.map_err(Error::Unreachable)?;
        let connecting = tokio::time::timeout(CONNECTING, connect(url, &sockets)).await;
        connecting.map_err(Cause::from).and_then(|connected| connected).map_err(|error| unreachable(url, &*error))
    }
}

fn challenge_in(headers: &HeaderMap) -> Option<PasswordClient> {
    let offered = headers.get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    offered.fold(PasswordClient::builder(), |all, it| all.challenges(it)).build().ok()
}

async fn connect(url: &Url, sockets: &[std::net::SocketAddr]) -> std::result::Result<SendRequest<String>, Cause> {
    // Reading the system's certificates takes longer than a session.
    static TLS: LazyLock<std::result::Result<Arc<ClientConfig>, rustls::Error>> =
        LazyLock::new(|| ClientConfig::with_platform_verifier().map(Arc::new));
    let stream = TcpStream::connect(sockets).await?;
    stream.set_nodelay(true)?;
    if url.scheme() != "https" {
        return speak_http(stream).await;
    }
    let name = ServerName::try_from(url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned())?;
    speak_http(TlsConnector::from(TLS.clone()?).connect(name, stream).await?).await
}

async fn speak_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
) -> std::result::Result<SendRequest<String>, Cause> {
    let (sender, connection) = http1::Builder::new().title_case_headers(true).handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}
