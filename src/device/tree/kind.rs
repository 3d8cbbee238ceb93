//! The types of parameters, and the values that each takes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{DateTime, NaiveDateTime};

use crate::case::scalars;
use crate::device::xml;
use crate::words::words;

/// How CWMP writes a time that is not known.
pub const UNKNOWN_TIME: &str = "0001-01-01T00:00:00Z";
const LONGEST_VALUE: usize = 64 << 10;

words! {
    /// As XML Schema names it.
    Kind {
        String = "string",
        Int = "int",
        UnsignedInt = "unsignedInt",
        Long = "long",
        UnsignedLong = "unsignedLong",
        Decimal = "decimal",
        Boolean = "boolean",
        DateTime = "dateTime",
        Base64 = "base64",
        HexBinary = "hexBinary",
    }
}

impl Kind {
    /// With or without a prefix such as `xsd:`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.rsplit(':').next()?.trim().to_lowercase().as_str() {
            "base64binary" => Some(Self::Base64),
            "integer" => Some(Self::Long),
            "bool" => Some(Self::Boolean),
            name => Self::ALL.iter().copied().find(|kind| kind.as_str().eq_ignore_ascii_case(name)),
        }
    }

    /// For a parameter whose file gives no type.
    pub fn guessed_from(value: &str) -> Self {
        let is_spelled_as = |kind: &Self| kind.spell(value).as_deref() == Some(value);
        let likely = [Self::UnsignedInt, Self::Int, Self::Boolean, Self::DateTime];
        likely.into_iter().find(is_spelled_as).unwrap_or(Self::String)
    }

    /// The value as a device sends it, if it is one of this type.
    pub fn spell(self, value: &str) -> Option<String> {
        let bare = value.trim();
        match self {
            _ if value.len() > LONGEST_VALUE || !value.chars().all(xml::can_hold) => None,
            Self::String => Some(value.to_owned()),
            Self::Int => bare.parse::<i32>().ok().map(|it| it.to_string()),
            Self::UnsignedInt => bare.parse::<u32>().ok().map(|it| it.to_string()),
            Self::Long => bare.parse::<i64>().ok().map(|it| it.to_string()),
            Self::UnsignedLong => bare.parse::<u64>().ok().map(|it| it.to_string()),
            Self::Decimal => bare.parse::<f64>().is_ok_and(f64::is_finite).then(|| bare.to_owned()),
            Self::Boolean if matches!(bare, "0" | "1") => Some((bare == "1").to_string()),
            Self::Boolean => scalars::flag(bare).map(|it| it.to_string()),
            Self::DateTime => time(bare).map(|_| bare.to_owned()),
            Self::Base64 => BASE64_STANDARD.decode(bare).ok().map(|_| bare.to_owned()),
            Self::HexBinary => hex::decode(bare).ok().map(|_| bare.to_owned()),
        }
    }

    /// True for two spellings of one value, such as `1` and `true`.
    pub fn same(self, one: &str, other: &str) -> bool {
        match self {
            _ if one == other => true,
            Self::DateTime => time(one).is_some_and(|one| Some(one) == time(other)),
            _ => self.spell(one).is_some_and(|one| Some(one) == self.spell(other)),
        }
    }

    pub(super) fn blank(self) -> &'static str {
        match self {
            Self::String | Self::Base64 | Self::HexBinary => "",
            Self::Boolean => "false",
            Self::DateTime => UNKNOWN_TIME,
            _ => "0",
        }
    }
}

fn time(text: &str) -> Option<NaiveDateTime> {
    DateTime::parse_from_rfc3339(text).map(|it| it.naive_utc()).or_else(|_| text.parse()).ok()
}
