//! A step's words as a model is given them: every value has a name, and a secret has nothing else.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::wording::{outside_quotes, words_of};
use crate::case::{Step, credentials};
use crate::patterns::pattern;
use crate::run::Redactor;

const CREDENTIALS: [&str; 2] = ["${credentials.username}", "${credentials.password}"];
/// A shorter value is too likely to stand in a label by chance.
const SHORTEST_RECOGNISED: usize = 3;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$?\{([^{}]+)\}"));

/// What a sentence says to do, apart from what it says to verify.
/// The model that acts is not told the second, so it cannot bring that about instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sentence<'a> {
    pub deed: &'a str,
    pub claim: Option<&'a str>,
}

impl<'a> Sentence<'a> {
    pub fn of(text: &'a str) -> Self {
        const JOINT: &str = r"(?:[,;.:\n]\s*|\s+)(?:and then|and|then|to)\s+|[,;.:\n]\s+";
        const VERB: &str = r"(?:verify|ensure|assert|make sure|expect)(?: that| if| whether)?|(?:check|confirm|validate|observe|see) (?:that|if|whether)";
        static VERIFYING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)(?:^\s*|{JOINT})(?:{VERB})\s+")));
        static DEMANDING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:should|must)\b"));
        static CLAUSE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){JOINT}")));
        let bare = outside_quotes(text);
        let joint = VERIFYING.find(&bare).map(|found| found.range()).or_else(|| {
            let before = &bare[..DEMANDING.find(&bare)?.start()];
            Some(CLAUSE.find_iter(before).last().map_or(0..0, |found| found.range()))
        });
        match joint {
            Some(joint) => Self { deed: text[..joint.start].trim(), claim: Some(text[joint.end..].trim()) },
            None => Self { deed: text.trim(), claim: None },
        }
    }

    /// All that a step says of what to do.
    pub fn words_for_acting(Step { action, data, within, nth, command, .. }: &Step) -> String {
        let more = [
            ("Test data", data.clone()),
            ("Within", within.clone()),
            ("Match", nth.map(|nth| nth.to_string())),
            ("Target", command.optional("nav_target").map(str::to_owned)),
        ];
        let more = more.into_iter().filter_map(|(name, text)| Some(format!("\n{name}: {}", text?)));
        Sentence::of(action.as_deref().unwrap_or_default()).deed.to_owned() + &more.collect::<String>()
    }

    /// True if more is to be done after the verifying, which one step cannot keep in order.
    pub fn acts_again(&self) -> bool {
        static ACTING: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?i)\bthen\b|(?:\band|[,;.])\s+(?:click|open|press|select|choose|enter|type|fill|save|submit|go|close|delete|log|sign|navigate)\s",
            )
        });
        self.claim.is_some_and(|claim| ACTING.is_match(&outside_quotes(claim)))
    }
}

/// The text with a name in place of each password that is written out in it, and those names with their values.
pub fn hide_passwords(text: &str) -> (String, Vec<(String, String)>) {
    let mut found = credentials::named_in(text);
    credentials::collect_in_text(text, &mut found);
    found.retain(|password| !password.contains('{'));
    found.sort_by_key(|password| std::cmp::Reverse(password.len()));
    let (mut text, mut names) = (text.to_owned(), Vec::new());
    for password in found {
        let name = format!("${{hidden_{}}}", names.len() + 1);
        let named = with_name(&text, password, &name);
        if named != text {
            text = named;
            names.push((name, password.to_owned()));
        }
    }
    (text, names)
}

/// The text with `name` wherever `value` stands by itself: not within a word, or within another name.
fn with_name(text: &str, value: &str, name: &str) -> String {
    let (mut named, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(value) {
        let (before, after) = (&text[..at], &text[at + value.len()..]);
        let is_in_name = before.rfind("${") > before.rfind('}');
        if !is_in_name && !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric) {
            named.extend([&text[copied..at], name]);
            copied = at + value.len();
        }
    }
    named + &text[copied..]
}

#[derive(Debug)]
struct Name {
    /// Such as `${device}`.
    reference: String,
    value: String,
    is_secret: bool,
    /// The step itself refers to it.
    is_written: bool,
}

#[derive(Debug)]
pub struct Brief {
    pub text: String,
    names: Vec<Name>,
}

impl Brief {
    /// `expand` replaces the references in a text. The redactor learns the values that turn out to be secret.
    pub fn new<E>(
        written: &str,
        expand: impl Fn(&str) -> Result<String, E>,
        redactor: &mut Redactor,
    ) -> Result<Self, E> {
        let (written, hidden) = hide_passwords(written);
        let hidden =
            hidden.into_iter().map(|(reference, value)| Name { reference, value, is_secret: true, is_written: true });
        let mut brief = Self { text: written.clone(), names: hidden.collect() };
        let own = REFERENCE.captures_iter(&written).map(|found| (found.get_match().as_str(), true));
        for (spelling, is_written) in own.chain(CREDENTIALS.map(|reference| (reference, false))) {
            let reference = format!("${{{}}}", spelling.trim_matches(['$', '{', '}']).trim());
            if brief.named(&reference).is_none() {
                let value = match expand(spelling) {
                    Ok(value) if value != spelling => value,
                    Err(fault) if is_written => return Err(fault),
                    _ => continue,
                };
                let is_secret = redactor.finds_secret(&value)
                    || credentials::names_credential(&reference) && !reference.contains("username");
                brief.names.push(Name { reference: reference.clone(), value, is_secret, is_written });
            }
            if is_written {
                brief.text = brief.text.replace(&reference, spelling).replace(spelling, &reference);
            }
        }
        brief.names.iter().filter(|name| name.is_secret).for_each(|name| redactor.hide_typed(&name.value));
        Ok(brief)
    }

    fn named(&self, reference: &str) -> Option<&Name> {
        self.names.iter().find(|name| name.reference == reference)
    }

    fn plain(&self) -> impl Iterator<Item = &Name> {
        self.names.iter().filter(|name| name.is_written && !name.is_secret)
    }

    /// What each name stands for.
    pub fn legend(&self) -> String {
        let line = |name: &Name| match name.is_secret {
            true => format!("{} is a secret\n", name.reference),
            false => format!("{} is “{}”\n", name.reference, name.value),
        };
        self.names.iter().map(line).collect()
    }

    /// The text with each value that is no secret in quotes, where its name was.
    pub fn spelled_out(&self) -> String {
        let text = self.plain().fold(self.text.clone(), |text, name| {
            let quoted = format!("“{}”", name.value);
            let around = [("\"", "\""), ("'", "'"), ("“", "”"), ("", "")];
            around
                .iter()
                .fold(text, |text, (open, close)| text.replace(&format!("{open}{}{close}", name.reference), &quoted))
        });
        text.trim().to_owned()
    }

    /// Replaces the names, and nothing else. The error is one that it does not have.
    pub fn expand(&self, text: &str) -> Result<String, String> {
        let mut stranger = None;
        let expanded = REFERENCE.replace_all(text, |found: &Captures| match self.named(&found[0]) {
            Some(name) => name.value.clone(),
            None => {
                stranger = stranger.take().or(found[0].starts_with('$').then(|| found[0].to_owned()));
                found[0].to_owned()
            }
        });
        stranger.map_or(Ok(expanded.into_owned()), Err)
    }

    /// The secrets that a text names. A username is none, wherever it is kept.
    pub fn secrets_in(&self, text: &str) -> Vec<&str> {
        let is_guarded = |name: &&Name| name.is_secret && !name.reference.to_lowercase().contains("username");
        let guarded = self.names.iter().filter(is_guarded).map(|name| name.reference.as_str());
        guarded.filter(|it| text.contains(it)).collect()
    }

    /// True if the step itself names both the secret and the field, which then need not be a password field.
    pub fn pairs(&self, secret: &str, label: &str) -> bool {
        let (said, label) = (words_of(&REFERENCE.replace_all(&self.text, " ")), words_of(label));
        self.named(secret).is_some_and(|name| name.is_written)
            && !label.is_empty()
            && label.iter().all(|it| said.contains(it))
    }

    /// Puts the names back where a model wrote their values, so that its way holds for other values too.
    pub fn generalise(&self, text: &str) -> String {
        let is_recognised = |name: &&Name| !name.is_secret && name.value.len() >= SHORTEST_RECOGNISED;
        if let Some(name) = self.plain().chain(self.names.iter().filter(is_recognised)).find(|it| it.value == text) {
            return name.reference.clone();
        }
        self.plain()
            .filter(is_recognised)
            .fold(text.to_owned(), |text, name| with_name(&text, &name.value, &name.reference))
    }

    /// A hash of the values that a way does not name. The model may have been led by them, so it holds only for those.
    pub fn given_beside(&self, way: &str) -> Option<String> {
        let unnamed = self.plain().filter(|name| !way.contains(&name.reference));
        let values: Vec<&str> = unnamed.map(|name| name.value.as_str()).collect();
        (!values.is_empty()).then(|| blake3::hash(values.join("\0").as_bytes()).to_hex()[..16].to_owned())
    }
}
