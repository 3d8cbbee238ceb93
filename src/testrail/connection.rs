//! Where TestRail is, and who asks it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;

#[derive(Clone)]
pub struct Connection {
    pub(super) url: Url,
    /// Without `index.php` or a last slash.
    base: String,
    user: String,
    key: String,
}

impl Connection {
    /// Takes the address of any page of the site.
    pub fn new(url: &str, user: &str, key: &str) -> Result<Self, String> {
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("TestRail's address starts with https://, as in https://example.testrail.io")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("Give TestRail's user and API key apart from its address.".to_owned());
        }
        if user.trim().is_empty() || key.trim().is_empty() {
            return Err("TestRail needs a user and an API key.".to_owned());
        }
        let path = url.path().trim_end_matches("index.php").trim_end_matches('/');
        let base = format!("{}{path}", url.origin().ascii_serialization());
        Ok(Self { url, base, user: user.trim().to_owned(), key: key.trim().to_owned() })
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn user(&self) -> &str {
        &self.user
    }

    /// The page of a case (`cases`) or a run (`runs`).
    pub fn link(&self, kind: &str, id: u64) -> String {
        format!("{}/index.php?/{kind}/view/{id}", self.base)
    }

    pub(super) fn request(
        &self,
        http: &reqwest::Client,
        method: reqwest::Method,
        call: &str,
    ) -> reqwest::RequestBuilder {
        http.request(method, format!("{}/index.php?/api/v2/{call}", self.base)).basic_auth(&self.user, Some(&self.key))
    }

    /// A proxy's error page may quote the request's headers.
    pub(super) fn without_key(&self, text: &str) -> String {
        text.replace(&STANDARD.encode(format!("{}:{}", self.user, self.key)), "[key]").replace(&self.key, "[key]")
    }
}
