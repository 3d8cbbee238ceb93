//! Asks for a page's links as its user would, without leaving the page.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use futures_util::future::join_all;
use regex::Regex;
use reqwest::Method;
use reqwest::header::{HeaderMap, LOCATION};
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::rules::{Inspector, is_ignored};
use crate::browser::{Error, Page, Result};
use crate::patterns::pattern;
use crate::probe::{self, http};
use crate::run::steps::server::cookie_header;
use crate::run::steps::web_address;

const MOST_LINKS: usize = 1000;
const AT_ONCE: usize = 6;
const MOST_REDIRECTS: usize = 10;

/// Some applications act on a mere link. Its verb may be part of a word, as in `bulkdelete`.
fn may_act(text: &str) -> bool {
    static ACTING: LazyLock<Regex> = LazyLock::new(|| {
        let words = "(log|sign)[-_ ]?(out|off)|delete|destroy|remove|unsubscribe|cancel|revoke|deactivate|disable|reset|reboot|restart";
        pattern(&format!(r"(?i)(?<harmless>\bpreset)|{words}"))
    });
    ACTING.captures_iter(text).any(|found| found.name("harmless").is_none())
}

/// Sends the page's cookies, and changes none.
struct Borrowed<'a>(&'a Page);

impl http::Cookies for Borrowed<'_> {
    async fn header_for(&mut self, url: &Url) -> probe::Result<String> {
        cookie_header(self.0, url).await
    }

    async fn store(&mut self, _: &Url, _: Vec<String>) -> probe::Result<()> {
        Ok(())
    }
}

pub(super) async fn add_broken_links(
    inspector: &Inspector<'_>,
    ignored: &[String],
    broken: &mut Vec<String>,
) -> Result<()> {
    let mut links = BTreeMap::new();
    for link in inspector.page.links().await?.into_iter().filter(|link| !may_act(&link.name)) {
        let address = link.value.as_deref().and_then(|address| address.split('#').next()).unwrap_or_default();
        if let Some(url) = web_address(address, None).ok().filter(|url| may_ask(inspector, url, ignored)) {
            links.entry(url).or_insert(link.name);
        }
    }
    if links.len() > MOST_LINKS {
        let advice = format!("and at most {MOST_LINKS} are checked. Leave some out with `ignore`");
        return Err(Error::Undecided(format!("The page has {} links, {advice}.", links.len())));
    }
    let (links, deadline): (Vec<_>, _) = (links.into_iter().collect(), Instant::now() + inspector.timeout);
    for batch in links.chunks(AT_ONCE) {
        let asking: Vec<_> =
            batch.iter().map(|(url, _)| timeout_at(deadline, fault_of(inspector, url.clone(), ignored))).collect();
        let faults = join_all(asking).await;
        let is_late = faults.iter().any(|fault| fault.is_err());
        let answered = batch.iter().zip(faults);
        broken.extend(answered.filter_map(|((url, name), fault)| Some(format!("{name} to {url}: {}", fault.ok()??))));
        if is_late {
            return Err(Error::Unresponsive);
        }
    }
    Ok(())
}

fn may_ask(inspector: &Inspector<'_>, url: &Url, ignored: &[String]) -> bool {
    inspector.own.contains(&url.origin())
        && !may_act(&url[Position::BeforePath..])
        && !is_ignored(url.as_str(), ignored)
}

/// A redirect is followed only to where a link would be.
async fn fault_of(inspector: &Inspector<'_>, mut url: Url, ignored: &[String]) -> Option<String> {
    for _ in 0..=MOST_REDIRECTS {
        // Not every server knows HEAD.
        let answer = match ask(inspector, Method::HEAD, &url).await {
            Ok(answer) if answer.status.as_u16() < 400 => Ok(answer),
            _ => ask(inspector, Method::GET, &url).await,
        };
        let answer = match answer {
            Ok(answer) if answer.status.as_u16() >= 400 => return Some(answer.status.as_u16().to_string()),
            Ok(answer) => answer,
            Err(error) => return Some(error.to_string()),
        };
        let location = answer.headers.get(LOCATION).filter(|_| answer.status.is_redirection())?;
        url = url.join(&http::header_text(location)).ok().filter(|url| may_ask(inspector, url, ignored))?;
    }
    Some(format!("redirected more than {MOST_REDIRECTS} times"))
}

async fn ask(inspector: &Inspector<'_>, method: Method, url: &Url) -> probe::Result<http::Response> {
    let request =
        http::Request { method, url: url.clone(), headers: HeaderMap::new(), body: None, follows_redirects: false };
    // The deadline of all the links comes first, since a slow link is not a broken one.
    inspector.client.send(request, &mut Borrowed(inspector.page), inspector.timeout * 2).await
}
