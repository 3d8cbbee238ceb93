//! What the text of a setting means.

use std::time::Duration;

const LONGEST_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Reads a switch, in the spellings that YAML has had for one.
pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// A time with its unit, up to a day.
pub fn duration(text: &str) -> Option<Duration> {
    humantime::parse_duration(text.trim()).ok().filter(|time| *time <= LONGEST_TIME)
}

/// True for what a variable may be called.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}
