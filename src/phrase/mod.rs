//! Plain English to short-form steps. A text is read only if all of it is understood, so nothing is guessed.
//!
//! `token` divides a text into sentences and `sentence` those into clauses. `clause` takes off who, where and why, and
//! the tables in `forms` say what the rest means, in the notation of `pattern`.

mod advice;
mod clause;
mod draft;
mod form;
mod forms;
mod label;
mod lesson;
mod lexicon;
mod pattern;
mod place;
mod sentence;
mod sieve;
mod test_data;
mod token;
mod value;
mod vocabulary;
mod words;

use draft::Draft;
pub use lesson::Lesson;
use sentence::{Mood, Reader};
use test_data::TestData;
pub use vocabulary::{Page, Vocabulary};

use crate::case::Node;

/// Why a text was not read, and how it could be written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{why}. Write it like: {rewording}")]
pub struct Unread {
    /// The first of its sentences that was not understood.
    pub sentence: String,
    pub why: &'static str,
    pub rewording: String,
}

/// Reads what to do, which may include what to verify.
pub fn action(text: &str, vocabulary: &Vocabulary) -> Result<Vec<Node>, Unread> {
    action_with("", text, vocabulary)
}

/// Reads an action whose step has test data, which supplies the value of `Enter the username`.
pub fn action_with(data: &str, text: &str, vocabulary: &Vocabulary) -> Result<Vec<Node>, Unread> {
    once(vocabulary, Mood::Doing, data.to_owned(), text, || {
        let data = TestData::read(data, vocabulary);
        let with = |data: &TestData| read(text, Mood::Doing, &[], data, vocabulary);
        let steps = with(&data)?;
        // A value without a name could be meant for any of several fields.
        let is_ambiguous = data.is_unnamed() && steps.iter().filter(|step| step.get("value").is_some()).count() > 1;
        if is_ambiguous { with(&TestData::default()) } else { Ok(steps) }
    })
}

/// Reads an expected result, a precondition or a postcondition. Its steps change nothing.
pub fn expectation(text: &str, vocabulary: &Vocabulary) -> Result<Vec<Node>, Unread> {
    expectation_after(&[], text, vocabulary)
}

/// Reads an expected result that may refer to the short-form steps of its action: `Both fields are filled`.
pub fn expectation_after(action: &[Node], text: &str, vocabulary: &Vocabulary) -> Result<Vec<Node>, Unread> {
    let anew = || read(text, Mood::Checking, action, &TestData::default(), vocabulary);
    once(vocabulary, Mood::Checking, format!("{action:?}"), text, anew)
}

/// `context` is all else that the reading depends on.
fn once(
    vocabulary: &Vocabulary,
    mood: Mood,
    context: String,
    text: &str,
    read: impl FnOnce() -> Result<Vec<Node>, Unread>,
) -> Result<Vec<Node>, Unread> {
    let weight = context.len() + text.len();
    vocabulary.readings.recall((mood, context, text.to_owned()), || (read(), weight))
}

/// What to call a selector that the grammar wrote, such as `the dialog`.
pub fn name_of_selector(selector: &str) -> Option<&'static str> {
    label::UNNAMED.iter().chain(&place::REGIONS).find(|(css, _)| *css == selector).map(|(_, name)| *name)
}

fn read(
    text: &str,
    mood: Mood,
    earlier: &[Node],
    data: &TestData,
    vocabulary: &Vocabulary,
) -> Result<Vec<Node>, Unread> {
    let steps = earlier.iter().cloned().map(Draft).collect();
    let mut reader = Reader { vocabulary, data, mood, steps, is_in_form: false, reached: 0 };
    let unread = |sentence: &str, tokens| {
        let (why, rewording) = advice::on(tokens, mood);
        Unread { sentence: sentence.to_owned(), why, rewording }
    };
    let sentences = token::sentences(text);
    let mut is_complete = false;
    for sentence in &sentences {
        let length = reader.steps.len();
        if !reader.read(&sentence.tokens) {
            let tokens = clause::without_lead(&sentence.tokens);
            return Err(unread(sentence.text, tokens.get(reader.reached..).unwrap_or(tokens)));
        }
        is_complete = reader.steps.len() > length;
    }
    if !is_complete {
        return Err(unread(text.trim(), &[]));
    }
    Ok(reader.steps.into_iter().skip(earlier.len()).map(|step| step.0).collect())
}
