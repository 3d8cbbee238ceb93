//! An environment's `acs`. Its texts may refer to secrets and to the environment's variables.

use std::net::SocketAddr;
use std::time::Duration;

use super::config::Reader;
use crate::case::{Node, scalars};

const KEYS: [&str; 12] = [
    "cwmp_url",
    "nbi_url",
    "nbi_key",
    "username",
    "password",
    "connection_request_username",
    "connection_request_password",
    "listen",
    "public_url",
    "cwmp_version",
    "serials",
    "timeout",
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Acs {
    /// Where emulated devices report.
    pub cwmp_url: Option<String>,
    /// GenieACS's northbound interface.
    pub nbi_url: Option<String>,
    pub nbi_key: Option<String>,
    /// The username and password of a device at the ACS, and of the ACS at a device.
    pub login: [Option<String>; 2],
    pub connection_request_login: [Option<String>; 2],
    pub listen: Option<SocketAddr>,
    pub public_url: Option<String>,
    pub cwmp_version: Option<String>,
    /// The pool. If it is empty, the serials are made from the default one.
    pub serials: Vec<String>,
    pub timeout: Option<Duration>,
}

impl Reader {
    pub(super) fn acs(&mut self, environment: &Node) -> Acs {
        let Some(acs) = environment.get("acs") else { return Acs::default() };
        self.expect_map(acs, "acs", &KEYS);
        let is_version = |text: &str| ["1.0", "1.1", "1.2", "1.3", "1.4"].contains(&text).then(|| text.to_owned());
        Acs {
            cwmp_url: self.url(acs, "cwmp_url"),
            nbi_url: self.url(acs, "nbi_url"),
            nbi_key: self.text(acs, "nbi_key"),
            login: ["username", "password"].map(|key| self.text(acs, key)),
            connection_request_login: [KEYS[5], KEYS[6]].map(|key| self.text(acs, key)),
            listen: self.parsed(acs, "listen", |text| text.parse().ok(), "write an address and a port: 0.0.0.0:7548"),
            public_url: self.url(acs, "public_url"),
            cwmp_version: self.parsed(acs, "cwmp_version", is_version, "write one from 1.0 to 1.4"),
            serials: acs.names_at("serials"),
            timeout: self.parsed(acs, "timeout", scalars::duration, "write a time such as 30s"),
        }
    }

    fn parsed<T>(&mut self, parent: &Node, key: &str, parse: impl Fn(&str) -> Option<T>, fix: &str) -> Option<T> {
        let text = self.text(parent, key)?;
        let parsed = parse(text.trim());
        if parsed.is_none() {
            self.fault(parent, key, format!("`{key}` cannot be `{text}`"), fix);
        }
        parsed
    }
}
