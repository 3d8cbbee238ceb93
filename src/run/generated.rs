//! Variables that need no declaration: values that no other run has, and dates.

use chrono::{DateTime, Days, Utc};

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const DIGITS: &[u8] = b"123456789";

/// One attempt at one case has one seed, so a name means the same value in each of its steps.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seed([u8; 32], DateTime<Utc>);

impl Seed {
    pub fn random() -> Self {
        Self(rand::random(), Utc::now())
    }

    /// `unique.a` and `unique.b` are two values of the same kind.
    pub fn generate(&self, name: &str) -> Option<String> {
        let bytes = *blake3::keyed_hash(&self.0, name.as_bytes()).as_bytes();
        let spelled = |alphabet: &[u8], length: usize| {
            bytes[..length].iter().map(|&byte| char::from(alphabet[usize::from(byte) % alphabet.len()])).collect()
        };
        match name.split_once('.').map_or(name, |(kind, _)| kind) {
            "unique" => Some(spelled(LETTERS, 10)),
            "unique_number" => Some(spelled(DIGITS, 9)),
            "uuid" => {
                let hex = hex::encode(bytes);
                Some(format!("{}-{}-4{}-a{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30]))
            }
            "started" => Some(self.1.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)),
            "now" => Some(Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)),
            _ => day(name.strip_prefix("today")?),
        }
    }
}

/// `offset` is nothing, `+7` or `-1`.
fn day(offset: &str) -> Option<String> {
    let today = Utc::now().date_naive();
    let day = match offset.split_at_checked(1) {
        None if offset.is_empty() => today,
        Some(("+", days)) => today.checked_add_days(Days::new(days.parse().ok()?))?,
        Some(("-", days)) => today.checked_sub_days(Days::new(days.parse().ok()?))?,
        _ => return None,
    };
    Some(day.to_string())
}
