//! Where a fenced browser may go, and the words for a refusal.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use tokio::net::lookup_host;
use url::{Origin, Url};

const ADMIN_ADDS_IT: &str = "An admin can add it under Settings → Environments.";

pub type SecretTest = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// Tabs show only `hosts`, and only those get secrets. Nothing at all goes to Casebook's own addresses.
pub struct Fence {
    hosts: Vec<Origin>,
    own_names: Vec<(String, u16)>,
    own_sockets: Vec<SocketAddr>,
    /// `None` if there are no secrets.
    is_secret: Option<SecretTest>,
}

impl Fence {
    pub async fn new(hosts: Vec<Origin>, own: &[Url], is_secret: Option<SecretTest>) -> Self {
        let own_names: Vec<_> = own.iter().filter_map(name_and_port).collect();
        let mut own_sockets = Vec::new();
        for (name, port) in &own_names {
            // A public name may be unknown from the inside. It is then refused as a name.
            own_sockets.extend(resolve(name, *port).await.unwrap_or_default());
        }
        Self { hosts, own_names, own_sockets, is_secret }
    }

    pub(super) fn has_secrets(&self) -> bool {
        self.is_secret.is_some()
    }

    fn holds_secret(&self, text: &str) -> bool {
        self.is_secret.as_ref().is_some_and(|is_secret| is_secret(text))
    }

    fn lists(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.hosts.contains(&url.origin()))
    }

    /// Why a tab may not show an address, if it may not.
    pub(super) fn against_opening(&self, url: &str) -> Option<String> {
        self.against_own(url).or_else(|| {
            let host = host_of(url);
            (!self.lists(url)).then(|| format!("{host} is not one of this environment's hosts. {ADMIN_ADDS_IT}"))
        })
    }

    /// Why a step may not call an address whose name leads to `sockets`, if it may not.
    pub fn against_calling(&self, url: &Url, sockets: &[SocketAddr]) -> Option<String> {
        let own = name_and_port(url).and_then(|(name, port)| self.against_connecting(&name, port, sockets));
        own.or_else(|| self.against_opening(url.as_str()))
    }

    /// Why a page may not load something, if it may not.
    pub(super) fn against_loading(&self, url: &str) -> Option<String> {
        let leak = || (!self.lists(url) && self.holds_secret(url)).then(|| secret_for(url, "put into an address at"));
        self.against_own(url).or_else(leak)
    }

    fn against_own(&self, url: &str) -> Option<String> {
        let (name, port) = name_and_port(&Url::parse(url).ok()?)?;
        self.against_connecting(&name, port, &spelled_out(&name, port))
    }

    /// Makes the own addresses unknown to a remote browser, for its WebSockets too. Its machine may have further
    /// names for them, so a port that nothing else needs is closed under every name.
    pub(super) fn resolver_rules(&self) -> String {
        let is_needed = |port| {
            [80, 443].contains(&port)
                || self.hosts.iter().any(|host| matches!(host, Origin::Tuple(.., own) if *own == port))
        };
        let named = self.own_names.iter().flat_map(|&(ref name, port)| match is_needed(port) {
            true => [name, &format!("{name}."), "localhost", "*.localhost", "127.*", "0.0.0.0", "[::*]"]
                .map(|name| format!("{name}:{port}"))
                .to_vec(),
            false => vec![format!("*:{port}")],
        });
        let all = named.chain(self.own_sockets.iter().map(SocketAddr::to_string));
        all.map(|address| format!("MAP {address} ~NOTFOUND")).collect::<Vec<_>>().join(", ")
    }

    /// Why a text may not be typed into a frame, if it may not.
    pub(super) fn against_typing(&self, text: &str, origin: &str) -> Option<String> {
        (!self.lists(origin) && self.holds_secret(text)).then(|| secret_for(origin, "typed into a frame of"))
    }

    /// Why no connection may be made to a name that leads to `sockets`, if none may.
    pub(super) fn against_connecting(&self, name: &str, port: u16, sockets: &[SocketAddr]) -> Option<String> {
        let is_own = self.own_names.contains(&(plain(name), port))
            || sockets.iter().any(|socket| self.own_sockets.iter().any(|own| may_be_one(*own, *socket)));
        is_own.then(|| {
            let host = if name.contains(':') { format!("[{name}]") } else { name.to_owned() };
            format!(
                "{host}:{port} is Casebook's own address or its Grid's, which no case may use. \
                 An admin can give the application's address under Settings → Environments."
            )
        })
    }
}

fn secret_for(url: &str, use_of_it: &str) -> String {
    let host = host_of(url);
    format!("A secret would be {use_of_it} {host}, which is not one of this environment's hosts. {ADMIN_ADDS_IT}")
}

fn host_of(url: &str) -> String {
    let origin = Url::parse(url).ok().map(|url| url.origin()).filter(Origin::is_tuple);
    origin.map_or("an unnamed host".into(), |origin| origin.ascii_serialization())
}

fn plain(name: &str) -> String {
    name.trim_matches(['[', ']', '.']).to_ascii_lowercase()
}

fn name_and_port(url: &Url) -> Option<(String, u16)> {
    Some((plain(url.host_str()?), url.port_or_known_default()?))
}

/// The sockets of a name that needs no look-up. Browsers take every name under `localhost` for this machine.
fn spelled_out(name: &str, port: u16) -> Vec<SocketAddr> {
    let name = plain(name);
    let addresses: Vec<IpAddr> = match name.rsplit('.').next() {
        Some("localhost") => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        _ => name.parse().into_iter().collect(),
    };
    addresses.into_iter().map(|address| SocketAddr::new(address, port)).collect()
}

pub(super) async fn resolve(name: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let known = spelled_out(name, port);
    if known.is_empty() { Ok(lookup_host((name, port)).await?.collect()) } else { Ok(known) }
}

/// A server that listens on one of this machine's addresses may answer on all of them.
fn may_be_one(a: SocketAddr, b: SocketAddr) -> bool {
    let is_here =
        |address: IpAddr| address.is_loopback() || address.is_unspecified() || UdpSocket::bind((address, 0)).is_ok();
    let (first, second) = (a.ip().to_canonical(), b.ip().to_canonical());
    a.port() == b.port() && (first == second || is_here(first) && is_here(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_own_address_is_known_under_every_spelling() {
        let fence = Fence::new(Vec::new(), &["http://0.0.0.0:8080".parse().unwrap()], None).await;
        let is_own = |host: &str| fence.against_opening(&format!("http://{host}/")).unwrap().contains("own address");
        for name in ["localhost", "A.LocalHost.", "127.0.0.2", "2130706433", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"] {
            assert!(is_own(&format!("{name}:8080")) && !is_own(&format!("{name}:8081")), "{name}");
        }
        assert!(fence.against_connecting("alias.test", 8080, &[(Ipv4Addr::LOCALHOST, 8080).into()]).is_some());
    }
}
