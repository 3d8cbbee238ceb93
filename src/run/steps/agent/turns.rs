//! What one line of a chat is: the echo of the user's message, or the assistant's question about it.

use std::sync::LazyLock;

use regex::Regex;

use crate::patterns::pattern;
use crate::run::agent::{adds_failure, words_of};

/// “Shall I proceed?”, or the message itself turned into a question that a yes answers.
pub(super) fn asks_to_proceed(line: &str, message: &str) -> bool {
    static ASKING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:are you sure|proceed|continue|go ahead|confirm)[^?\n]*\?|please confirm"));
    static OPEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:why|when|where|which|what|who|how)\b"));
    let asked = words_of(message);
    let repeats = |question: &str| {
        let sentence = question.rsplit(". ").next().unwrap_or(question).trim();
        !asked.is_empty() && words_of(question).ends_with(&asked) && !OPEN.is_match(sentence)
    };
    ASKING.is_match(line) || !message.contains('?') && line.split('?').rev().skip(1).any(repeats)
}

/// True also for an offer, such as “Would you like a summary?”.
pub(super) fn asks_back(line: &str, message: &str) -> bool {
    static OFFERING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:shall i|should i|do you want|would you like)[^?\n]*\?"));
    asks_to_proceed(line, message) || OFFERING.is_match(line)
}

/// Without the marks of a snapshot.
fn said_in(line: &str) -> &str {
    line.trim_start_matches("# ").trim_start_matches("link “")
}

pub(super) fn is_echo(line: &str, message: &str) -> bool {
    let (words, said) = (words_of(line), words_of(said_in(line)));
    // Its sender's name may stand before it and a time after it, and a list of chats may show its start.
    let is_time = |word: &String| word.starts_with(char::is_numeric) || word == "am" || word == "pm";
    let frames = |part: Vec<String>| {
        let mut rests = (0..4).filter_map(|skipped| words.get(skipped..)?.strip_prefix(&part[..]));
        !part.is_empty() && rests.any(|rest| rest.iter().all(is_time) || part.len() > 3 && rest.len() < 4)
    };
    let adds_question = || {
        line.matches('?').count() > message.matches('?').count()
            || asks_back(line, message) && !asks_back(message, message)
    };
    (message.lines().map(words_of).any(frames) || said.len() > 2 && words_of(message).starts_with(&said))
        && !adds_question()
}

/// Below the message, “Failed to restart it” and “I will restart it” only look like echoes of “Restart it”.
pub(super) fn is_reworded(line: &str, message: &str) -> bool {
    let is_within = said_in(line).to_lowercase().find(&message.to_lowercase()).is_some_and(|at| at > 0);
    adds_failure(line, message) || is_within && !line.contains(message)
}
