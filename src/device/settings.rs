//! What a device is given, and which addresses it has and may call.

use std::net::SocketAddr;
use std::sync::Arc;

use url::Url;

use super::listener::{self, Door};
use super::{Login, Result, Tree, Version};

/// Says why the device may not call an address whose name leads to these sockets, if it may not.
pub type Guard = Arc<dyn Fn(&Url, &[SocketAddr]) -> Option<String> + Send + Sync>;
/// Hears of each session: the serial, the events, and how it ended.
pub type Observer = Arc<dyn Fn(&str, &[String], &Result<()>) + Send + Sync>;

#[derive(Clone)]
pub struct Settings {
    /// The only ACS that the device talks to, whatever its tree says or is told.
    pub acs: Url,
    pub serial: String,
    pub tree: Arc<Tree>,
    pub version: Version,
    /// These replace the tree's.
    pub login: Option<Login>,
    pub connection_request_login: Option<Login>,
    /// For connection requests. By default a free port on the interface that leads to the ACS.
    pub listen: Option<SocketAddr>,
    /// How the ACS reaches `listen`, if not directly.
    pub public_url: Option<Url>,
    /// If false, not even the ACS can turn the periodic Inform on.
    pub informs_periodically: bool,
    pub keeps_requests: bool,
    /// Judges redirects and transfers that leave the ACS's own host.
    pub guard: Option<Guard>,
    pub observer: Option<Observer>,
}

impl Settings {
    pub fn new(acs: Url, serial: &str, tree: Arc<Tree>) -> Self {
        Self {
            acs,
            serial: serial.to_owned(),
            tree,
            version: Version::V1_4,
            login: None,
            connection_request_login: None,
            listen: None,
            public_url: None,
            informs_periodically: true,
            keeps_requests: false,
            guard: None,
            observer: None,
        }
    }

    /// The sockets of an address that the device may call. The error says why it cannot.
    pub(super) async fn reach(&self, url: &Url) -> std::result::Result<Vec<SocketAddr>, String> {
        let guard = self.guard.as_ref().filter(|_| url.origin() != self.acs.origin());
        let refusal = |sockets: &[SocketAddr]| guard.and_then(|guard| guard(url, sockets)).map_or(Ok(()), Err);
        refusal(&[])?;
        let host = url.host_str().unwrap_or_default();
        let found = tokio::net::lookup_host(format!("{host}:{}", url.port_or_known_default().unwrap_or(80))).await;
        let sockets: Vec<_> = found.map_err(|error| format!("{host} cannot be found: {error}."))?.collect();
        refusal(&sockets).map(|()| sockets)
    }

    pub(super) async fn connection_request_url(&self, door: &Door) -> std::result::Result<String, String> {
        let facing = async || {
            let mut routes = self.reach(&self.acs).await?;
            routes.sort_by_key(SocketAddr::is_ipv6);
            routes.into_iter().find_map(|acs| listener::facing(acs).ok()).ok_or("No route leads to the ACS.".to_owned())
        };
        let address = if let Some(address) = self.listen { address } else { facing().await? };
        let bound = listener::listen(address).map_err(|it| format!("The device cannot listen on {address}: {it}."))?;
        let base = match &self.public_url {
            Some(url) => url.as_str().trim_end_matches('/').to_owned(),
            None if bound.ip().is_unspecified() => {
                format!("http://{}", SocketAddr::new(facing().await?.ip(), bound.port()))
            }
            None => format!("http://{bound}"),
        };
        Ok(format!("{base}/{}", door.path()))
    }
}
