//! A step's own test data, as a spreadsheet's column gives it: `ana`, or `Username: ana, Password: x1`.

use super::pattern::pattern;
use super::sentence::LONGEST_SENTENCE;
use super::token::{self, Kind, Token, joined};
use super::vocabulary::squeezed;
use super::{Vocabulary, value};

/// Values by their squeezed names. A lone value has an empty name.
#[derive(Debug, Default)]
pub struct TestData(Vec<(String, String)>);

impl TestData {
    /// Empty unless all of the text is values, because the rest may qualify them.
    pub fn read(text: &str, vocabulary: &Vocabulary) -> Self {
        let lines = token::sentences(text);
        let parts: Vec<_> = lines.iter().flat_map(|line| line.tokens.split(|token| token.is(", ;"))).collect();
        let entry = |part: &[Token]| {
            // A full stop may belong to an unquoted value.
            let value = |tokens: &[Token]| {
                let last = tokens.last()?;
                let is_cut = !last.is_literal() && text.contains(&format!("{}.", last.text));
                // Stars and underscores may be a password's own, or its mask.
                let is_stressed = last.kind == Kind::Stressed;
                let bare = || value::bare(tokens).filter(|value| !value::may_be_a_kind(value));
                value::exact(tokens, vocabulary).or_else(bare).filter(|_| !is_cut && !is_stressed)
            };
            let named = pattern!("{name} :/= {value}")
                .read(part, |fit| Some((squeezed(&joined(fit.get("name")?)), value(fit.get("value")?)?)));
            // `user=ana` and `ana/x1` are more than a value.
            let is_lone = matches!(part, [only] if parts.len() == 1 && (only.is_literal() || !only.text.contains(['=', ':', '/', '|'])));
            named.or_else(|| Some((String::new(), value(part).filter(|_| is_lone)?)))
        };
        let is_short = lines.iter().map(|line| line.tokens.len()).sum::<usize>() <= LONGEST_SENTENCE;
        let entries = parts.iter().filter(|part| !part.is_empty()).map(|part| is_short.then(|| entry(part))?);
        Self(entries.collect::<Option<_>>().unwrap_or_default())
    }

    pub fn is_unnamed(&self) -> bool {
        matches!(self.0.as_slice(), [(name, _)] if name.is_empty())
    }

    /// A user name and a password, if it names both.
    pub fn credentials(&self) -> Option<[String; 2]> {
        let password = self.value_of("password").filter(|_| !self.is_unnamed())?;
        let user = ["username", "user", "login", "email"].iter().find_map(|name| self.value_of(name))?;
        Some([user, password].map(str::to_owned))
    }

    /// The only value that has this name, or the lone value.
    pub fn value_of(&self, name: &str) -> Option<&str> {
        let name = squeezed(name);
        let mut values = self.0.iter().filter(|(known, _)| known.is_empty() || *known == name);
        values.next().filter(|_| values.next().is_none()).map(|(_, value)| value.as_str())
    }
}
