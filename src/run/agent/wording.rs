//! Comparing texts by their words.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub(super) static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[^"\n]+"|“[^”\n]+”|«[^»\n]+»|`[^`\n]+`|\B'[^'\n]+'\B|‘[^’\n]+’"#).expect("the pattern is valid")
});

/// Words that say nothing of what is expected.
const FILLERS: &str = "a an the this that these those it its there their they them he she his her i we you your is are was \
    were be been being am has have had do does did will would should must can could may shall to of in at by for from with \
    as into about after before when while and or but if so than also only still now again just very all any each every some \
    both which who what where how appear appeared show shown showing display displayed visible see seen present contain \
    include indicate indicating say saying tell telling state stating mention read get become remain stay user page screen \
    message text label button field list listed table row section area notification toast banner app application system \
    correct correctly properly expected successfully longer anymore answer reply response assistant s";
const NEGATIONS: &str = "no not never without none nothing nobody cannot neither t";
/// That something has gone is a claim of absence too.
const REMOVALS: &str =
    "disappear disappeared gone removed deleted hidden absent empty closed cleared dismissed vanish vanished";
/// These tell of something going away, though not of its absence by themselves.
const ENDINGS: &str = "close closing clear dismiss dismisses hide remove vanishes away reset blank collapse collapsed";
/// Words by which a clause is known to be a statement.
const STATING: &str = "is are was were has have does should must will can appear disappear show display contain remain \
    stay read say";
const TROUBLES: &str = "error failed failure fail unable invalid denied wrong incorrect forbidden refused rejected \
    unauthorized timeout timed aborted";
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Words for a kind of thing, and the words by which a page shows one.
const KINDS: [(&str, &str); 4] = [
    (
        "confirmation confirm confirmed succes successful succeed succeeded",
        "saved created updated added sent submitted deleted removed thank succes successful successfully completed",
    ),
    (
        "error validation warning warn rejected refused fail failed",
        "required must invalid wrong incorrect denied failed error unable",
    ),
    ("logged signed authenticated", "welcome logout"),
    ("greeting greet greeted welcomed", "welcome hello hi"),
];

/// The words and numbers of a text, in lower case and without a plural's `s`.
pub fn words_of(text: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}";
        let word = format!(r"(?:\B-)?[0-9]+(?:[.,][0-9]+)*|[{unspaced}]|[\p{{L}}\p{{M}}&&[^{unspaced}]]+");
        Regex::new(&word).expect("the pattern is valid")
    });
    WORD.find_iter(&text.to_lowercase()).map(|word| singular(word.as_str()).to_owned()).collect()
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)
}

/// True if the words of `phrase` stand in `text` in a row.
pub fn holds_words(text: &str, phrase: &str) -> bool {
    let phrase = words_of(phrase);
    !phrase.is_empty() && words_of(text).windows(phrase.len()).any(|words| words == phrase)
}

/// By whole words, unless `wanted` has none, as with a check mark.
pub fn holds_text(text: &str, wanted: &str) -> bool {
    holds_words(text, wanted) || words_of(wanted).is_empty() && text.contains(wanted.trim())
}

/// The text with `_` for each byte that is quoted.
pub(super) fn outside_quotes(text: &str) -> String {
    QUOTED.replace_all(text, |found: &Captures| "_".repeat(found[0].len())).into_owned()
}

/// The statements of a text, at least one. Each after the first begins with its joint, such as ` and `.
pub(super) fn clauses_of(text: &str) -> Vec<&str> {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i),?\s(?:and|but|while|without|with no)\s|[,;.]\s").expect("the pattern is valid")
    });
    let bare = outside_quotes(text);
    let states = |from: usize, to: usize| {
        words_of(&bare[from..to]).iter().any(|word| is_among(STATING, word) || is_negation(word))
            && words_of(&text[from..to]).iter().any(|word| is_telling(word))
    };
    let joints: Vec<usize> = JOINT.find_iter(&bare).map(|joint| joint.start()).chain([text.len()]).collect();
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (&at, &next) in joints.iter().zip(&joints[1..]) {
        if states(start, at) && states(at, next) {
            clauses.push(&text[start..at]);
            start = at;
        }
    }
    clauses.push(&text[start..]);
    clauses
}

/// The word that each negation is about, such as `sent` in “could not be sent”.
pub(super) fn negated(words: &[String]) -> impl Iterator<Item = &String> {
    let negations = (0..words.len()).filter(|at| is_negation(&words[*at]));
    negations.filter_map(|at| words[at + 1..].iter().find(|word| is_telling(word) || is_removal(word)))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word || singular(known) == word)
}

pub(super) fn is_negation(word: &str) -> bool {
    is_among(NEGATIONS, word)
}

pub(super) fn is_removal(word: &str) -> bool {
    is_among(REMOVALS, word)
}

pub(super) fn is_denial(word: &str) -> bool {
    is_negation(word) || is_removal(word)
}

/// True if a sentence says that something is not so, has gone, or goes.
pub fn denies(sentence: &str) -> bool {
    words_of(&outside_quotes(sentence)).iter().any(|word| is_denial(word) || is_among(ENDINGS, word))
}

/// True if `text` has a word of failure that `original` lacks.
pub fn adds_failure(text: &str, original: &str) -> bool {
    let original = words_of(original);
    words_of(text).iter().any(|word| (is_negation(word) || is_trouble(word)) && !original.contains(word))
}

pub(super) fn is_trouble(word: &str) -> bool {
    is_among(TROUBLES, word)
}

pub(super) fn is_telling(word: &str) -> bool {
    !is_among(FILLERS, word) && !is_denial(word) && !["isn", "aren", "doesn", "don"].contains(&word)
}

pub(super) fn is_number(word: &str) -> bool {
    word.ends_with(|last: char| last.is_ascii_digit())
}

/// True if a page's word bears out an expectation's: the same, or one of its kind.
pub(super) fn bears_out(shown: &str, expected: &str) -> bool {
    shown == expected
        || is_number(expected) && amount(shown) == amount(expected)
        || KINDS.iter().any(|(kind, signs)| is_among(kind, expected) && is_among(signs, shown))
}

/// True for pairs such as `inactive` and `active`.
pub(super) fn is_opposite(a: &str, b: &str) -> bool {
    const PAIRS: [(&str, &str); 6] = [
        ("on", "off"),
        ("online", "offline"),
        ("enabled", "disabled"),
        ("open", "closed"),
        ("true", "false"),
        ("up", "down"),
    ];
    let negates = |a: &str, b: &str| {
        PAIRS.contains(&(a, b))
            || b.len() > 3 && ["in", "un", "dis", "de", "non"].iter().any(|it| a.strip_prefix(it) == Some(b))
    };
    negates(a, b) || negates(b, a)
}

/// A number or a month, however it is written. Digits are kept as text, since ids may be long.
fn amount(word: &str) -> String {
    if let Some(at) = MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word)) {
        return (at + 1).to_string();
    }
    let is_grouped = word.split('.').next().unwrap_or(word).split(',').skip(1).all(|group| group.len() == 3);
    let plain = if is_grouped { word.replace(',', "") } else { word.replace(',', ".") };
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    format!("{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_to_go_away_is_denied() {
        for sentence in ["The dialog closes", "The spinner goes away", "The form resets", "No error is shown"] {
            assert!(denies(sentence), "{sentence}");
        }
        assert!(!denies(r#"The report offers "Close""#));
    }
}
