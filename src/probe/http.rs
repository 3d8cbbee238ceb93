//! A step's HTTP request. Redirects are followed here, so that each hop is judged and has its own cookies.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, HeaderMap, HeaderValue, LOCATION, SET_COOKIE};
use reqwest::{Method, StatusCode};
use url::{Origin, Url};

use super::{Error, Result, cause, within};
use crate::outbound::{self, Unread};

const LARGEST_BODY: usize = 16 << 20;
const MOST_REDIRECTS: usize = 10;

/// Says why no request may go to an address, if none may. It is asked again once a name's sockets are known.
pub type Guard = Arc<dyn Fn(&Url, &[SocketAddr]) -> Option<String> + Send + Sync>;

/// Where a case keeps its cookies.
pub trait Cookies {
    /// The value of the `Cookie` header, or an empty text.
    fn header_for(&mut self, url: &Url) -> impl Future<Output = Result<String>> + Send;
    fn store(&mut self, url: &Url, set_cookies: Vec<String>) -> impl Future<Output = Result<()>> + Send;
}

pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
    pub follows_redirects: bool,
}

pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
}

/// Keeps connections open for all cases of a run. It holds no cookies.
#[derive(Default)]
pub struct Client {
    guard: Option<Guard>,
    /// A resolver is not told the port, so each origin has its own.
    pools: Mutex<HashMap<Origin, reqwest::Client>>,
}

impl Client {
    pub fn new(guard: Option<Guard>) -> Self {
        Self { guard, pools: Mutex::default() }
    }

    pub async fn send(&self, mut request: Request, cookies: &mut impl Cookies, limit: Duration) -> Result<Response> {
        let hops = async {
            for _ in 0..=MOST_REDIRECTS {
                let response = self.hop(&request, cookies).await?;
                let is_redirect =
                    request.follows_redirects && matches!(response.status.as_u16(), 301..=303 | 307 | 308);
                match response.headers.get(LOCATION).filter(|_| is_redirect) {
                    Some(location) => request.redirect(response.status, &header_text(location))?,
                    None => return Ok(response),
                }
            }
            Err(Error::Failed(format!("The request was redirected more than {MOST_REDIRECTS} times.")))
        };
        within(limit, "The request", hops).await
    }

    async fn hop(&self, request: &Request, cookies: &mut impl Cookies) -> Result<Response> {
        let Request { method, url, headers, body, .. } = request;
        if let Some(refusal) = self.guard.as_ref().and_then(|guard| guard(url, &[])) {
            return Err(Error::Blocked(refusal));
        }
        if url.scheme() == "ftp" {
            return super::ftp::get(url, self.guard.as_ref()).await;
        }
        let mut outgoing = self.pool(url)?.request(method.clone(), url.clone()).headers(headers.clone());
        let cookie = cookies.header_for(url).await?;
        if !cookie.is_empty() && !headers.contains_key(COOKIE) {
            outgoing = outgoing.header(COOKIE, cookie);
        }
        outgoing = match body {
            Some(body) => outgoing.body(body.clone()),
            // Some servers refuse these methods without a length.
            None if matches!(*method, Method::POST | Method::PUT | Method::PATCH) => outgoing.header(CONTENT_LENGTH, 0),
            None => outgoing,
        };
        let incoming = outgoing.send().await.map_err(|error| failure(url, &error))?;
        let set_cookies: Vec<String> = incoming.headers().get_all(SET_COOKIE).iter().map(header_text).collect();
        if !set_cookies.is_empty() {
            cookies.store(url, set_cookies).await?;
        }
        let (head, body) = http::Response::from(incoming).into_parts();
        let body = outbound::read(body, LARGEST_BODY).await.map_err(|error| match error {
            Unread::TooLarge(_) => Error::Blocked(format!("The answer is larger than {} MiB.", LARGEST_BODY >> 20)),
            Unread::CutOff(error) => failure(url, &error),
        })?;
        let body = encoding_rs::UTF_8.decode(&body).0.into_owned();
        Ok(Response { status: head.status, headers: head.headers, body })
    }

    fn pool(&self, url: &Url) -> Result<reqwest::Client> {
        let mut pools = self.pools.lock();
        if let Some(pool) = pools.get(&url.origin()) {
            return Ok(pool.clone());
        }
        // Unpacking would hide the answer's own `Content-Length` and `Content-Encoding` from a check.
        let mut builder = outbound::client_for(url).no_gzip();
        if let Some(guard) = self.guard.clone() {
            // A proxy would resolve names out of the guard's sight.
            builder = builder.no_proxy().dns_resolver(GuardedResolver { guard, url: url.clone() });
        }
        let pool = builder.build().map_err(|error| failure(url, &error))?;
        Ok(pools.entry(url.origin()).or_insert(pool).clone())
    }
}

impl Request {
    /// Changes the request as a browser would. Another origin gets none of the step's own headers but the formats.
    fn redirect(&mut self, status: StatusCode, location: &str) -> Result<()> {
        let url = self.url.join(location).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Error::Failed(format!("The answer redirects to `{location}`, not to the web.")))?;
        if url.origin() != self.url.origin() {
            let kept = |name| self.headers.get(&name).cloned().map(|value| (name, value));
            self.headers = [ACCEPT, CONTENT_TYPE].into_iter().filter_map(kept).collect();
        }
        let becomes_get = match status.as_u16() {
            301 | 302 => self.method == Method::POST,
            303 => self.method != Method::HEAD,
            _ => false,
        };
        if becomes_get {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(CONTENT_TYPE);
        }
        self.url = url;
        Ok(())
    }
}

pub fn header_text(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

fn failure(url: &Url, error: &reqwest::Error) -> Error {
    let (origin, cause) = (url.origin().ascii_serialization(), cause(error));
    match cause.downcast_ref::<Error>() {
        Some(refusal) => refusal.clone(),
        None if error.is_connect() || error.is_builder() => {
            Error::Blocked(format!("{origin} could not be reached: {cause}."))
        }
        None => Error::Failed(format!("{origin} gave no whole answer: {cause}.")),
    }
}

/// The sockets that the guard sees are the ones that are used, however the name's answer changes.
struct GuardedResolver {
    guard: Guard,
    url: Url,
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (guard, url) = (self.guard.clone(), self.url.clone());
        Box::pin(async move {
            let port = url.port_or_known_default().unwrap_or_default();
            let sockets: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), port)).await?.collect();
            match guard(&url, &sockets) {
                Some(refusal) => Err(Error::Blocked(refusal).into()),
                None => Ok(Box::new(sockets.into_iter()) as Addrs),
            }
        })
    }
}
