//! The flags of `serve` for standing behind a proxy.

use std::net::IpAddr;

use actix_web::http::header::HeaderName;
use anyhow::{Context, Result, bail, ensure};
use ipnet::IpNet;
use url::Url;

use crate::app::Role;
use crate::web::{Proxies, ProxySignIn};

#[derive(clap::Args)]
pub struct ProxyArgs {
    /// The address that people reach the server by, with its sub-path if it has one
    #[arg(long, env = "CASEBOOK_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub public_url: Option<Url>,
    /// Addresses or networks whose X-Forwarded-For is believed
    #[arg(long, env = "CASEBOOK_FORWARDING_PROXY", value_name = "ADDRESS", value_delimiter = ',', value_parser = network)]
    forwarding_proxy: Vec<IpNet>,
    /// The header in which a trusted proxy names the user, such as X-Forwarded-User
    #[arg(long, env = "CASEBOOK_AUTH_HEADER", value_name = "NAME")]
    auth_header: Option<HeaderName>,
    /// Addresses or networks whose --auth-header and X-Forwarded-For are believed
    #[arg(long, env = "CASEBOOK_TRUSTED_PROXY", value_name = "ADDRESS", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// The role of a user whom the proxy names for the first time
    #[arg(long, env = "CASEBOOK_AUTH_ROLE", value_name = "ROLE", default_value = "viewer")]
    auth_role: Role,
}

impl ProxyArgs {
    pub fn proxies(&self) -> Result<Proxies> {
        let sign_in = match (&self.auth_header, self.trusted_proxy.as_slice()) {
            (None, []) => None,
            (Some(_), []) => bail!(
                "with --auth-header alone, anyone could claim any name\n  fix: add --trusted-proxy with the proxy's address"
            ),
            (None, _) => bail!(
                "--trusted-proxy needs --auth-header\n  fix: add it, or use --forwarding-proxy for a proxy that signs nobody in"
            ),
            (Some(header), trusted) => {
                ensure!(
                    trusted.iter().all(|network| network.prefix_len() > 0),
                    "this --trusted-proxy trusts everyone\n  fix: give the proxy's own address"
                );
                Some(ProxySignIn { trusted: trusted.to_vec(), header: header.clone(), role: self.auth_role })
            }
        };
        Ok(Proxies { forwarding: self.forwarding_proxy.clone(), sign_in })
    }
}

fn network(text: &str) -> Result<IpNet> {
    let alone = |_| text.trim().parse().map(|address: IpAddr| address.to_canonical().into());
    text.trim().parse().or_else(alone).ok().context("write an address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

fn public_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.context("it must start with http:// or https://")?;
    let has_more = url.query().is_some() || url.fragment().is_some() || url.authority().contains('@');
    ensure!(!has_more, "it must have no user, query or fragment");
    let is_plain = url.path().chars().all(|c| c.is_ascii_alphanumeric() || "/-._~".contains(c));
    ensure!(
        is_plain && !url.path().contains("//"),
        "its path may hold only letters, digits and - . _ ~ between single slashes"
    );
    Ok(url)
}
