//! What every HTTP client for one outside server starts from, and how it reads an answer.

use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes};
use url::{Host, Url};

/// Node and Apache close a connection after five idle seconds, and a request that crosses that is lost.
const LONGEST_IDLE: Duration = Duration::from_secs(4);

/// For the origin of `url` alone. It follows no redirect, which would carry a key to another host.
pub fn client_for(url: &Url) -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let builder = builder.user_agent("Casebook").pool_idle_timeout(LONGEST_IDLE);
    // Reading the system's certificates takes as long as a hundred requests.
    let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
    // A proxy has another loopback.
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

#[derive(Debug, thiserror::Error)]
pub enum Unread<E> {
    #[error("its answer is larger than {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("its answer was cut off")]
    CutOff(#[source] E),
}

/// Reads no further than `largest` bytes, and nothing of a body that announces more.
pub async fn read<B: Body<Data = Bytes> + Unpin>(mut body: B, largest: usize) -> Result<Vec<u8>, Unread<B::Error>> {
    let mut bytes = Vec::new();
    while body.size_hint().lower().saturating_add(bytes.len() as u64) <= largest as u64 {
        let Some(frame) = body.frame().await else { return Ok(bytes) };
        bytes.extend_from_slice(&frame.map_err(Unread::CutOff)?.into_data().unwrap_or_default());
    }
    Err(Unread::TooLarge(largest))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        None => false,
    }
}
