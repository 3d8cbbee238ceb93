//! The cookies of `http` steps: the page's, or until there is a page, a jar's.

use reqwest::cookie::CookieStore;
use url::Url;

use crate::browser::{self, Page};
use crate::case::credentials::names_credential;
use crate::probe::http::{Cookies, header_text};
use crate::probe::{Error, Result};
use crate::run::Redactor;
use crate::run::steps::{Performer, Session};

/// Shorter values, such as a language, are masked only if their names say that they are credentials.
const SHORTEST_SESSION_ID: usize = 16;

#[derive(Default)]
pub struct Jar {
    cookies: reqwest::cookie::Jar,
    /// Each address with the `Set-Cookie` headers that it sent.
    received: Vec<(Url, Vec<String>)>,
}

impl Jar {
    pub fn copy(&self) -> Self {
        let mut copy = Self::default();
        self.received.iter().for_each(|(url, set_cookies)| copy.store(url, set_cookies.clone()));
        copy
    }

    pub fn store(&mut self, url: &Url, set_cookies: Vec<String>) {
        set_cookies.iter().for_each(|cookie| self.cookies.add_cookie_str(cookie, url));
        self.received.push((url.clone(), set_cookies));
    }

    /// Lets a case sign in through the API and go on in the browser.
    pub async fn empty_into(&mut self, page: &Page) -> browser::Result<()> {
        for (url, set_cookies) in std::mem::take(self).received {
            page.set_cookies_from(&url, &set_cookies).await?;
        }
        Ok(())
    }
}

pub struct SessionCookies<'a> {
    pub session: &'a mut Session,
    pub redactor: &'a mut Redactor,
}

impl Cookies for SessionCookies<'_> {
    async fn header_for(&mut self, url: &Url) -> Result<String> {
        let header = match &self.session.page {
            Some(page) => cookie_header(page, url).await?,
            None => self.session.jar.cookies.cookies(url).as_ref().map(header_text).unwrap_or_default(),
        };
        hide_cookies(self.redactor, &header);
        Ok(header)
    }

    async fn store(&mut self, url: &Url, set_cookies: Vec<String>) -> Result<()> {
        set_cookies.iter().filter_map(|it| it.split(';').next()).for_each(|pair| hide_cookies(self.redactor, pair));
        match &self.session.page {
            Some(page) => page.set_cookies_from(url, &set_cookies).await.map_err(unreadable)?,
            None => self.session.jar.store(url, set_cookies),
        }
        Ok(())
    }
}

impl Performer<'_> {
    /// A page may show or log its own cookies.
    pub async fn hide_page_cookies(&mut self) {
        if let (Some(page), Ok(Some(url))) = (self.page(), self.base_url())
            && let Ok(header) = cookie_header(page, &url).await
        {
            hide_cookies(&mut self.redactor, &header);
        }
    }
}

pub async fn cookie_header(page: &Page, url: &Url) -> Result<String> {
    let cookies = page.cookies_for(url).await.map_err(unreadable)?;
    Ok(cookies.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; "))
}

fn unreadable(error: browser::Error) -> Error {
    Error::Blocked(format!("The browser's cookies could not be used. {error}"))
}

/// Takes a `Cookie` header.
pub fn hide_cookies(redactor: &mut Redactor, header: &str) {
    for (name, value) in header.split(';').filter_map(|pair| pair.split_once('=')) {
        let (name, value) = (name.trim().to_lowercase(), value.trim().trim_matches('"'));
        let is_named =
            names_credential(&name) || ["sess", "auth"].iter().any(|it| name.contains(it)) || name.ends_with("sid");
        let is_id =
            value.len() >= SHORTEST_SESSION_ID && value.contains(char::is_numeric) && !value.contains(['@', ' ']);
        if is_named || is_id {
            redactor.hide_typed(value);
        }
    }
}
