//! Whether the browser is at an expected address.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::case::measures;

/// An expected path or URL. Its query and its fragment count only if it has them.
#[derive(Debug, Clone)]
pub struct Address<'a> {
    pub written: &'a str,
    /// What a path without a leading `/` is relative to.
    pub base: Option<&'a Url>,
}

impl Address<'_> {
    pub(super) fn is_at(&self, actual: &str) -> bool {
        self.matches(actual, |expected, path| expected == path)
    }

    /// As `is_at`, where `*` in the path stands for any text between slashes.
    pub(super) fn fits(&self, actual: &str) -> bool {
        let text = |bytes| String::from_utf8(bytes).unwrap_or_default();
        self.matches(actual, |expected, path| {
            expected == path || expected.contains(&b'*') && measures::fits(&text(expected), "[^/]+", &text(path))
        })
    }

    fn matches(&self, actual: &str, is_path: impl Fn(Vec<u8>, Vec<u8>) -> bool) -> bool {
        let Ok(actual) = Url::parse(actual) else { return false };
        let written = self.written.trim();
        let base = if written.starts_with(['#', '?']) { &actual } else { self.base.unwrap_or(&actual) };
        let Ok(expected) = base.join(written) else { return false };
        let decoded = |text: &str| percent_decode_str(text).collect::<Vec<u8>>();
        let pairs = |url: &Url| {
            let mut pairs: Vec<_> = url.query_pairs().into_owned().collect();
            pairs.sort();
            pairs
        };
        let names_host = Url::parse(written).is_ok() || written.starts_with("//");
        matches!(actual.scheme(), "http" | "https")
            && (!names_host || expected.origin() == actual.origin())
            && is_path(decoded(expected.path()), decoded(actual.path()))
            && (expected.query().is_none() || pairs(&expected) == pairs(&actual))
            && expected.fragment().is_none_or(|fragment| decoded(fragment) == decoded(actual.fragment().unwrap_or("")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_path_counts_and_the_rest_only_if_given() {
        let base = Url::parse("https://a.test/app/").unwrap();
        let is_at = |written| Address { written, base: Some(&base) }.is_at("https://a.test/app/caf%C3%A9/3?b=2&a=1#/x");
        for written in ["/app/café/3", "café/3", "https://a.test/app/café/3", "/app/café/3?a=1&b=2", "#/x", "café/3#/x"]
        {
            assert!(is_at(written), "{written}");
        }
        for written in ["/app", "/café/3", "/app/café/30", "http://a.test/app/café/3", "café/3?a=1", "#/", "café/3/"]
        {
            assert!(!is_at(written), "{written}");
        }
    }
}
