//! What a look for a target came to.

use serde::Deserialize;
use serde_json::Value;

use super::{Done, Error, Result, dates};

/// What the in-page code found.
#[derive(Debug, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Finding {
    Ready(Found),
    /// There is nothing left to do.
    Done,
    Missing,
    NoScope,
    Ambiguous {
        matches: Vec<String>,
    },
    TooFew {
        matches: Vec<String>,
    },
    /// A better match may be about to appear.
    Doubtful,
    Hindered {
        why: String,
    },
    NoOption {
        matches: Vec<String>,
    },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Found {
    pub frame: String,
    pub x: f64,
    pub y: f64,
    pub value: String,
    /// The name that matched, if only loosely.
    pub loose: Option<String>,
    /// A password field.
    pub masked: bool,
    /// A `select` element.
    pub native: bool,
    /// A list whose options are showing.
    pub open: bool,
    /// An editor of formatted text.
    pub rich: bool,
    /// The type of an input whose value comes from a picker.
    pub picker: Option<String>,
    pub detail: Value,
    pub index: usize,
}

impl Found {
    pub fn done(&self, asked: &str) -> Done {
        let loosely = |name| Done::but(format!("Nothing is called exactly “{asked}”; used “{name}”."));
        self.loose.as_ref().map(loosely).unwrap_or_default()
    }

    /// A text in the form that this field takes.
    pub fn as_value(&self, written: &str) -> Result<String> {
        dates::as_value(self.picker.as_deref().unwrap_or_default(), written).map_err(|form| {
            Error::Blocked(format!("“{written}” is not one definite date or time. Write it like {form}."))
        })
    }

    /// A value of this field, as a report may show it.
    pub fn quote(&self, value: &str) -> String {
        if self.masked { format!("{} hidden characters", value.chars().count()) } else { format!("“{value}”") }
    }
}
