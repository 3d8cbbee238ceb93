//! The values behind `${secrets.NAME}`.

use std::collections::BTreeMap;
use std::fmt;

pub(super) const VARIABLE_PREFIX: &str = "CASEBOOK_SECRET_";

/// Names ignore letter case. An empty value is no secret: CI systems set that for one they do not have.
#[derive(Clone, Default)]
pub struct Secrets(BTreeMap<String, String>);

impl Secrets {
    /// Every `CASEBOOK_SECRET_<NAME>` variable.
    pub fn from_env() -> Self {
        let secret = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.to_str()?.strip_prefix(VARIABLE_PREFIX)?.to_owned(), value.into_string().ok()?))
        };
        std::env::vars_os().filter_map(secret).collect()
    }

    pub fn insert(&mut self, name: &str, value: String) {
        if !value.is_empty() {
            self.0.insert(name.to_uppercase(), value);
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&name.to_uppercase()).map(String::as_str)
    }

    /// Names and values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }
}

impl FromIterator<(String, String)> for Secrets {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        let mut secrets = Self::default();
        pairs.into_iter().for_each(|(name, value)| secrets.insert(&name, value));
        secrets
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
