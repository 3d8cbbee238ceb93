//! What is believed of the proxies that stand before the server.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use actix_web::HttpRequest;
use actix_web::http::header::{HeaderName, X_FORWARDED_FOR};
use ipnet::IpNet;

use crate::app::{AppError, Result, Role};

pub struct Proxies {
    /// Those that may say where a request came from.
    pub forwarding: Vec<IpNet>,
    pub sign_in: Option<ProxySignIn>,
}

pub struct ProxySignIn {
    /// Those that may also say who is asking.
    pub trusted: Vec<IpNet>,
    pub header: HeaderName,
    /// For a name that is new.
    pub role: Role,
}

impl Proxies {
    /// The nearest address that is not one of our proxies. What lies beyond it in `X-Forwarded-For` is its own claim.
    pub(super) fn client(&self, request: &HttpRequest) -> IpAddr {
        let lines: Vec<_> = request.headers().get_all(X_FORWARDED_FOR).map(|line| line.as_bytes()).collect();
        let mut hops = lines.iter().flat_map(|line| line.split(|byte| *byte == b',')).rev();
        let ours = || self.forwarding.iter().chain(self.sign_in.iter().flat_map(|sign_in| &sign_in.trusted));
        let mut client = peer(request);
        while ours().any(|network| network.contains(&client))
            && let Some(earlier) = hops.next().and_then(address_of)
        {
            client = earlier;
        }
        client
    }

    /// The name that a trusted proxy gives, and the role for it if it is new.
    pub(super) fn vouched(&self, request: &HttpRequest) -> Result<Option<(String, Role)>> {
        let is_trusted = |sign_in: &&ProxySignIn| sign_in.trusted.iter().any(|ours| ours.contains(&peer(request)));
        let Some(ProxySignIn { header, role, .. }) = self.sign_in.as_ref().filter(is_trusted) else { return Ok(None) };
        let names: Vec<_> = request.headers().get_all(header).map(|name| str::from_utf8(name.as_bytes())).collect();
        match names[..] {
            [] | [Ok("")] => Ok(None),
            [Ok(name)] => Ok(Some((name.to_owned(), *role))),
            _ => Err(AppError::BadInput(format!("The proxy must send one {header} header, in UTF-8."))),
        }
    }
}

fn peer(request: &HttpRequest) -> IpAddr {
    request.peer_addr().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip().to_canonical())
}

/// Some proxies add the port.
fn address_of(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    Some(hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok()?.to_canonical())
}

#[cfg(test)]
mod tests {
    use actix_web::test::TestRequest;

    use super::*;

    #[test]
    fn the_client_is_the_nearest_address_that_is_not_ours() {
        let proxies = Proxies { forwarding: vec!["10.0.0.0/8".parse().unwrap()], sign_in: None };
        for (peer, lines, client) in [
            ("192.0.2.1:1", &["198.51.100.1"][..], "192.0.2.1"),
            ("10.0.0.1:1", &[], "10.0.0.1"),
            ("10.0.0.1:1", &["198.51.100.1, 192.0.2.7, 10.0.0.2"], "192.0.2.7"),
            ("10.0.0.1:1", &["198.51.100.1", "192.0.2.7:4711"], "192.0.2.7"),
            ("[::ffff:10.0.0.1]:1", &["nonsense, 2001:db8::1"], "2001:db8::1"),
            ("10.0.0.1:1", &["192.0.2.7, unknown"], "10.0.0.1"),
        ] {
            let request = TestRequest::default().peer_addr(peer.parse().unwrap());
            let request = lines.iter().fold(request, |request, line| request.append_header((X_FORWARDED_FOR, *line)));
            assert_eq!(proxies.client(&request.to_http_request()).to_string(), client);
        }
    }
}
