//! What every HTTP client for one outside server starts from.

use std::time::Duration;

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

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        None => false,
    }
}
