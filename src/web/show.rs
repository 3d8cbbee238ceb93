//! Numbers, times and references, as pages write them.

use chrono::{DateTime, SecondsFormat, Utc};

use crate::case::references::{self, is_key};

pub trait ShowNumber {
    fn whole(&self) -> u64;

    /// `12,345`
    fn grouped(&self) -> String {
        indicatif::HumanCount(self.whole()).to_string()
    }

    /// `1 case`, `12,345 cases`
    fn counted(&self, noun: &str) -> String {
        format!("{} {noun}{}", self.grouped(), if self.whole() == 1 { "" } else { "s" })
    }

    /// Of milliseconds.
    fn as_duration(&self) -> String {
        crate::report::duration(self.whole())
    }

    /// Of bytes.
    fn as_size(&self) -> String {
        indicatif::HumanBytes(self.whole()).to_string()
    }
}

impl<T: Copy + TryInto<u64>> ShowNumber for T {
    fn whole(&self) -> u64 {
        (*self).try_into().unwrap_or(0)
    }
}

pub trait ShowTime {
    /// A `<time>` element, which a script puts into the reader's zone.
    fn element(&self) -> askama::filters::Safe<String>;
}

impl ShowTime for DateTime<Utc> {
    fn element(&self) -> askama::filters::Safe<String> {
        let exact = self.to_rfc3339_opts(SecondsFormat::Secs, true);
        askama::filters::Safe(format!("<time datetime=\"{exact}\">{}</time>", self.format("%Y-%m-%d %H:%M UTC")))
    }
}

/// Makes links of Jira keys, if the project says where Jira is.
#[derive(Clone, Default)]
pub struct Jira(pub Option<String>);

impl Jira {
    /// Each reference in a text, with its link if it is a key.
    pub fn links<'a>(&self, references: &'a str) -> Vec<(&'a str, Option<String>)> {
        let base = self.0.as_deref().filter(|url| url.starts_with("http://") || url.starts_with("https://"));
        let base = base.map(|url| url.trim_end_matches('/').trim_end_matches("/browse"));
        let link = |key: &str| base.filter(|_| is_key(key)).map(|base| format!("{base}/browse/{key}"));
        references::split(references).map(|reference| (reference, link(reference))).collect()
    }
}

/// A class for the four usual priorities, which have colours.
pub fn priority_class(priority: &str) -> &'static str {
    ["low", "medium", "high", "critical"].into_iter().find(|known| known.eq_ignore_ascii_case(priority)).unwrap_or("")
}

/// The start of a long text.
pub fn clipped(text: &str) -> std::borrow::Cow<'_, str> {
    text.char_indices().nth(160).map_or(text.into(), |(at, _)| format!("{}…", &text[..at]).into())
}
