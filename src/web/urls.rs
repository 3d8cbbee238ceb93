//! Builds every link, so that all of them follow the public URL.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::project::ProjectPath;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Debug, Clone)]
pub struct Urls {
    public: Url,
}

impl Urls {
    pub fn new(public: Url) -> Self {
        Self { public }
    }

    /// The path that all routes live under: empty, or such as `/qa`.
    pub fn base(&self) -> &str {
        self.public.path().trim_end_matches('/')
    }

    pub fn origin(&self) -> String {
        self.public.origin().ascii_serialization()
    }

    pub fn is_https(&self) -> bool {
        self.public.scheme() == "https"
    }

    /// `route` starts with a slash.
    pub fn to(&self, route: &str) -> String {
        format!("{}{route}", self.base())
    }

    /// A link for use outside the site.
    pub fn absolute(&self, route: &str) -> String {
        format!("{}{}", self.origin(), self.to(route))
    }

    pub fn with(&self, route: &str, name: &str, value: &str) -> String {
        format!("{}?{name}={}", self.to(route), encode(value))
    }

    pub fn asset(&self, name: &str) -> String {
        self.to(&format!("/static/{}/{name}", *super::assets::EDITION))
    }

    pub fn case(&self, file: &ProjectPath) -> String {
        if file.is_tree() {
            return self.to("/cases");
        }
        if let Some(name) = file.baseline_name() {
            return self.baseline(name);
        }
        if file.is_plan() { self.plan(file.stem()) } else { self.to(&format!("/cases/{}", encode(file.as_str()))) }
    }

    pub fn baseline(&self, name: &str) -> String {
        self.with("/baselines/history", "name", name)
    }

    pub fn plan(&self, name: &str) -> String {
        self.to(&format!("/plans/{}", encode(name)))
    }

    pub fn run(&self, id: impl std::fmt::Display) -> String {
        self.to(&format!("/runs/{id}"))
    }

    /// The dialog that starts a recording in a file, or of a new case in a folder.
    pub fn recorder(&self, path: &str) -> String {
        self.with("/recordings/new", "path", path)
    }

    pub fn job(&self, id: impl std::fmt::Display) -> String {
        self.to(&format!("/bulk/{id}"))
    }

    pub fn attachment(&self, file: &ProjectPath, name: &str) -> String {
        format!("{}/attachments/{}", self.case(file), encode(name))
    }

    /// True for a link that stays on this site, however a browser reads it.
    pub fn is_own(&self, link: &str) -> bool {
        let is_plain = link.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        is_plain && !link.starts_with("//") && link.starts_with(&self.to("/"))
    }
}

pub(super) fn encode(text: &str) -> impl std::fmt::Display + '_ {
    utf8_percent_encode(text, ESCAPED)
}
