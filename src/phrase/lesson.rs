//! A sentence that was not understood, as the phrase of a new procedure.

use super::clause::{verified, without_lead, without_subject};
use super::pattern::pattern;
use super::sentence::LONGEST_CLAUSE;
use super::token::{self, Kind, Token};

const WORDS_IN_A_NAME: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lesson {
    /// The sentence, with a `{parameter}` for each quotation.
    pub phrase: String,
    pub parameters: Vec<String>,
    /// A name for the procedure.
    pub name: String,
    /// The same for sentences that differ only in their quotations, articles, subject and letter case.
    pub key: String,
}

impl Lesson {
    /// `None` for a text that no phrase could stand for.
    pub fn of(sentence: &str) -> Option<Self> {
        let sentences = token::sentences(sentence);
        let [sentence] = sentences.as_slice() else { return None };
        let tokens = without_lead(&sentence.tokens);
        let tokens = verified(tokens).unwrap_or(tokens);
        let (mut phrase, mut parameters) = (String::new(), Vec::new());
        for (at, token) in tokens.iter().enumerate().take(LONGEST_CLAUSE) {
            if at > 0 && !token.is(", ; : )") && !tokens[at - 1].is("(") {
                phrase.push(' ');
            }
            if token.is_literal() {
                let name = parameter(&tokens[at + 1..], &parameters);
                phrase += &format!("{{{name}}}");
                parameters.push(name);
            } else {
                phrase += token.text;
            }
        }
        let telling = || without_subject(tokens).iter().filter(|token| !token.is("the a an"));
        let key = telling().map(|token| if token.is_literal() { "{}" } else { &token.lower }).collect::<Vec<_>>();
        let words: Vec<_> = telling().filter(|token| is_plain(token)).map(|token| token.lower.as_str()).collect();
        let name = words[..words.len().min(WORDS_IN_A_NAME)].join("_");
        let has_stray_quote = phrase.contains(['"', '“', '`']);
        let can_be_taught = !words.is_empty() && tokens.len() <= LONGEST_CLAUSE && !has_stray_quote;
        can_be_taught.then(|| Self { phrase, parameters, name, key: key.join(" ") })
    }
}

fn is_plain(token: &Token) -> bool {
    token.kind == Kind::Word && token.text.len() <= 30 && token.text.chars().all(char::is_alphanumeric)
}

/// The noun after a quotation often says what it is: `the "Milk" product`.
fn parameter(after: &[Token], taken: &[String]) -> String {
    let noun = after.first().filter(|word| pattern!("<entity> | <kind> | <page>").fits(std::slice::from_ref(word)));
    let stem = noun.filter(|noun| is_plain(noun)).map_or("value", |noun| &noun.lower);
    let names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    names.take(taken.len() + 1).find(|name| !taken.contains(name)).unwrap_or_default()
}
