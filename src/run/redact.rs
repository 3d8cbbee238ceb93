//! Removes secrets from text, however they are spelled there.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

use crate::case::credentials;

const MASK: &str = "•••";
/// Shorter encoded forms would match by chance.
const SHORTEST_ENCODING: usize = 6;
/// Masking a shorter text would hide ordinary words.
const SHORTEST_TYPED: usize = 4;
const SHORTEST_PART: usize = 8;
/// Each may begin another spelling of a character.
const ESCAPES: [char; 4] = ['%', '\\', '&', '+'];

/// Knows each secret plain, in base64 and in hex, with any of its characters escaped as in a URL, JSON or HTML.
#[derive(Clone, Default)]
pub struct Redactor {
    forms: BTreeSet<String>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut redactor = Self::default();
        secrets.into_iter().for_each(|secret| redactor.hide(secret));
        redactor
    }

    pub fn hide(&mut self, secret: &str) {
        if secret.trim().is_empty() || self.forms.contains(secret) {
            return;
        }
        // Pages even out spaces, and style sheets change the letter case.
        let even = secret.split_whitespace().collect::<Vec<_>>().join(" ");
        let recased = [even.to_uppercase(), even.to_lowercase(), hex::encode(secret), hex::encode_upper(secret)];
        self.forms.extend(recased.into_iter().chain(in_base64(secret)).filter(|form| form.len() >= SHORTEST_ENCODING));
        // Output is cut at line ends, an address at its `#`, and a header may come back read as Latin-1.
        let parts = secret.lines().map(str::trim).chain(secret.split('#').next()).map(str::to_owned);
        let altered = parts.chain([secret.bytes().map(char::from).collect()]);
        self.forms.extend(altered.filter(|form| form.len() >= SHORTEST_PART));
        self.forms.extend([secret.to_owned(), even]);
    }

    /// For a text that only its place says is a credential. That of `Bearer abc` is `abc`.
    pub fn hide_typed(&mut self, text: &str) {
        let bare = ["Bearer ", "Basic "].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text);
        if bare.len() >= SHORTEST_TYPED && crate::case::scalars::flag(bare).is_none() {
            self.hide(bare);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    pub fn finds_secret(&self, text: &str) -> bool {
        self.spans(text).next().is_some()
    }

    /// For the text of a page, in which a style sheet may have capitalised a secret.
    pub fn finds_secret_shown(&self, text: &str) -> bool {
        self.finds_secret(text) || self.finds_secret(&text.to_lowercase())
    }

    pub fn redact(&self, text: &str) -> String {
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for span in self.spans(text) {
            // Secrets that overlap share one mask.
            if span.start >= copied {
                redacted.extend([&text[copied..span.start], MASK]);
            }
            copied = copied.max(span.end);
        }
        redacted + &text[copied..]
    }

    /// For the application's own texts, which may hold credentials that Casebook has never seen.
    pub fn redact_foreign(&self, text: &str) -> String {
        let text = self.redact(text);
        let mut named = Self::default();
        let values = credentials::named_in(&text).into_iter().chain(credentials::in_address(&text));
        values.for_each(|value| named.hide_typed(value));
        named.redact(&text)
    }

    /// The forms that agree with the first few plain characters of a text.
    fn candidates<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a String> {
        let ends = text.char_indices().take(SHORTEST_TYPED).take_while(|(_, it)| !ESCAPES.contains(it));
        let ends = ends.map(|(at, character)| at + character.len_utf8());
        let start = &text[..ends.clone().last().unwrap_or(0)];
        let longer = self.forms.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        ends.filter_map(|end| self.forms.get(&text[..end]))
            .chain(longer.take_while(move |form| form.starts_with(start)))
    }

    fn spans(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        text.char_indices().filter_map(move |(at, _)| {
            let longest = self.candidates(&text[at..]).filter_map(|form| spelled_length(form, &text[at..])).max()?;
            Some(at..at + longest)
        })
    }
}

/// The base64 characters that depend on the secret alone, at each of the three places that it can start in a longer text.
fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].into_iter().flat_map(move |engine| {
        let inside = [0, 1, 2].map(|lead: usize| {
            let encoded = engine.encode(" ".repeat(lead) + secret);
            encoded[(lead * 8).div_ceil(6)..(lead + secret.len()) * 8 / 6].to_owned()
        });
        inside.into_iter().chain([engine.encode(secret)])
    })
}

/// How much of the start of `text` spells `form`, if it does.
fn spelled_length(form: &str, text: &str) -> Option<usize> {
    if !text.starts_with(|first| form.starts_with(first) || ESCAPES.contains(&first)) {
        return None;
    }
    // `%`, `\` and `&` can each be themselves or begin an escape, so several readings go on side by side.
    let mut ends = BTreeSet::from([0]);
    for character in form.chars() {
        ends = ends.iter().flat_map(|&at| spellings(character, &text[at..]).map(move |length| at + length)).collect();
        ends.first()?;
    }
    ends.pop_last()
}

/// The length of each spelling of a character that `text` starts with.
fn spellings(character: char, text: &str) -> impl Iterator<Item = usize> {
    let bytes =
        |escape: &str| character.to_string().bytes().map(|byte| format!("{escape}{byte:02x}")).collect::<String>();
    let escapes = match text.as_bytes().first() {
        Some(b'%') => vec![bytes("%"), bytes("%25"), if character == ' ' { "%2b".into() } else { bytes("%2525") }],
        Some(b'+') if character == ' ' => vec!["+".into()],
        Some(b'\\') => {
            let units: String =
                character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
            // JSON may hold JSON as a text, which escapes each escape again.
            let again = |escape: &str| escape.replace('\\', "\\\\").replace('"', "\\\"");
            let once = [units, format!("\\{character}"), character.escape_default().to_string()];
            once.into_iter().flat_map(|escape| [again(&again(&escape)), again(&escape), escape]).collect()
        }
        Some(b'&') => {
            let code = u32::from(character);
            let name = [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos")].into_iter();
            let named = name.filter(|(named, _)| *named == character).map(|(_, name)| format!("&{name};"));
            named.chain([format!("&#{code};"), format!("&#0{code};"), format!("&#x{code:x};")]).collect()
        }
        _ => Vec::new(),
    };
    let is_start =
        move |escape: &String| text.get(..escape.len()).is_some_and(|start| start.eq_ignore_ascii_case(escape));
    let literal = text.starts_with(character).then(|| character.len_utf8());
    escapes.into_iter().filter(is_start).map(|escape| escape.len()).chain(literal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::prelude::BASE64_STANDARD;
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn overlapping_secrets_leave_no_part() {
        assert_eq!(Redactor::new(["abcd", "cdef"]).redact("1 abcdef 2 abcd"), "1 ••• 2 •••");
    }

    #[test]
    fn a_line_of_a_secret_and_a_short_secret_are_masked() {
        assert_eq!(Redactor::new(["first line\nsecond line", "ab"]).redact("second line abc a%62"), "••• •••c •••");
    }

    #[test]
    fn a_basic_authorization_header_is_recognised() {
        for user in ["a", "ab", "abc"] {
            let header = BASE64_STANDARD.encode(format!("{user}:hunter2-hunter2"));
            assert!(Redactor::new(["hunter2-hunter2"]).finds_secret(&header), "{header}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_spelling_is_masked_whole(secret in "S[ -~é😀]{5,12}[0-9]") {
            let url = utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string();
            let json = serde_json::to_string(&secret).unwrap();
            let nested = serde_json::to_string(&json).unwrap();
            for spelling in [
                secret.clone(),
                url.replace('%', "%25"),
                url,
                url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
                json[1..json.len() - 1].to_owned(),
                nested[3..nested.len() - 3].to_owned(),
                quick_xml::escape::escape(secret.as_str()).into_owned(),
                BASE64_STANDARD_NO_PAD.encode(&secret),
            ] {
                prop_assert_eq!(Redactor::new([secret.as_str()]).redact(&format!("«{spelling}»")), "«•••»");
            }
        }
    }
}
