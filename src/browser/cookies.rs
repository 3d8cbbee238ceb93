//! The context's cookies, for requests that are made outside the browser.

use actix_web::cookie::Cookie;
use chrono::Utc;
use serde_json::{Value, json};
use url::Url;

use super::connection::text_at;
use super::error::unless_replaced;
use super::{Page, Result};

impl Page {
    /// The name and value of each cookie that the browser would send to an address.
    pub async fn cookies_for(&self, url: &Url) -> Result<Vec<(String, String)>> {
        let answer = self.command("Network.getCookies", json!({"urls": [url.as_str()]})).await?;
        let cookies = answer["cookies"].as_array().into_iter().flatten();
        Ok(cookies.map(|cookie| (text_at(cookie, "/name").into(), text_at(cookie, "/value").into())).collect())
    }

    /// Takes the `Set-Cookie` headers of an answer from `url`. As in a browser, an invalid one is ignored.
    pub async fn set_cookies_from(&self, url: &Url, headers: &[String]) -> Result<()> {
        for cookie in headers.iter().filter_map(|header| settable(url, header)) {
            unless_replaced(self.command("Network.setCookie", cookie).await)?;
        }
        Ok(())
    }
}

fn settable(url: &Url, header: &str) -> Option<Value> {
    let cookie = Cookie::parse(header).ok()?;
    let folder = url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
    let mut settable = json!({
        "url": url.as_str(),
        "name": cookie.name(),
        "value": cookie.value(),
        "path": cookie.path().filter(|path| path.starts_with('/')).or(folder).unwrap_or("/"),
        "secure": cookie.secure().unwrap_or(false),
        "httpOnly": cookie.http_only().unwrap_or(false),
    });
    if let Some(domain) = cookie.domain() {
        let domain = format!(".{}", domain.to_ascii_lowercase());
        if !format!(".{}", url.host_str()?).ends_with(&domain) {
            return None;
        }
        if url.domain().is_some() {
            settable["domain"] = domain.into();
        }
    }
    if let Some(same_site) = cookie.same_site() {
        settable["sameSite"] = same_site.to_string().into();
    }
    let by_age = cookie.max_age().map(|age| Utc::now().timestamp().saturating_add(age.whole_seconds()));
    if let Some(expires) = by_age.or(cookie.expires_datetime().map(|at| at.unix_timestamp())) {
        // The protocol takes times before 1970 for a session's end.
        settable["expires"] = expires.max(1).into();
    }
    Some(settable)
}
