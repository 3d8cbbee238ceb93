//! What is typed, counted or waited: values, lists, numbers, times and keys.

use super::pattern::pattern;
use super::token::{Kind, Token, joined, literal};
use super::{Vocabulary, words};
use crate::case::Key;

const NUMBERS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
const LONGEST_BARE_VALUE: usize = 5;

/// A value that is beyond doubt: quoted, a secret, a variable or the project's test data.
pub fn exact(tokens: &[Token], vocabulary: &Vocabulary) -> Option<String> {
    let quoted = pattern!("[[the] value/text/word/string/number/option/term/keyword [:]] {text}");
    let secret = pattern!("[the] [value of [the]] (secret [named/called] {name} | {name} secret)");
    let variable = pattern!("[the] [value of [the]] (variable [named/called] {name} | {name} variable)");
    (secret.read(tokens, |fit| Some(format!("${{secrets.{}}}", secret_name(fit.get("name")?)?))))
        .or_else(|| variable.read(tokens, |fit| Some(format!("${{{}}}", name(fit.get("name")?)?))))
        .or_else(|| quoted.read(tokens, |fit| written(fit.get("text")?).map(str::to_owned)))
        .or_else(|| vocabulary.datum(tokens)?.as_text().map(str::to_owned))
}

/// A quotation that stands for itself, unlike `"Hello, <name>"`, `[Valid Email]` and `{{email}}`.
pub fn written<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    let (text, token) = (literal(tokens)?, &tokens[0]);
    let names_data = |blank: &str| {
        blank.chars().all(|c| c.is_alphabetic() || " _-".contains(c))
            && blank.rsplit([' ', '_', '-']).next().is_some_and(words::is_data_noun)
    };
    let has_blank = |open, close| {
        let mut blanks = token.lower.split(open).skip(1).filter_map(|rest| rest.split_once(close));
        blanks.any(|(blank, _)| names_data(blank) && !["script", "html", "input"].contains(&blank))
    };
    let is_described = token.kind == Kind::Stressed
        && names_data(&token.lower)
        && token.lower.split_once(' ').is_some_and(|(first, _)| ["your", "valid", "any"].contains(&first));
    let is_template = has_blank("<", ">") && !text.contains("</") || has_blank("{{", "}}");
    (!is_described && !is_template).then_some(text)
}

/// An exact value, or unquoted words that cannot be a description of one.
pub fn read(tokens: &[Token], vocabulary: &Vocabulary) -> Option<String> {
    exact(tokens, vocabulary).or_else(|| bare(tokens))
}

pub fn bare(tokens: &[Token]) -> Option<String> {
    let describes = |token: &Token| {
        let is_kind = |word: &str| words::is_data_noun(word) || word.strip_suffix('s').is_some_and(words::is_data_noun);
        let is_description = |word: &str| is_kind(word) || words::is_vague(word) || word == "non";
        // `user1` and `new@example.com` are values; `10-digit`, `valid_email` and `email/password` are not.
        let is_compound = !token.text.contains(['@', '.']) && {
            let parts: Vec<_> = token.lower.split(['-', '_', '/']).collect();
            parts.iter().all(|part| is_description(part)) || token.lower.ends_with("-digit") || parts[0] == "non"
        };
        is_compound
            || token.is_prose() && !(token.is_capitalised() && is_colour_or_name(&token.lower))
            || words::is_page_part(&token.lower)
            || ordinal(token).is_some()
    };
    let is_word = |token: &Token| token.kind == Kind::Word && !token.text.contains(['<', '"', '“', '`', '[', '(', '…']);
    let is_marked = |token: &Token| token.is_capitalised() || token.is_identifier();
    let is_value = match tokens {
        [] => false,
        [only] => !only.text.ends_with("..") && !is_blank(only) && (!describes(only) || is_colour_or_name(&only.lower)),
        _ => tokens.len() <= LONGEST_BARE_VALUE && tokens.iter().all(|token| is_marked(token) && !describes(token)),
    };
    (is_value && tokens.iter().all(is_word)).then(|| joined(tokens))
}

/// Such as `SKU`, `vowels`, `1-100` or `100+`.
pub fn may_be_a_kind(value: &str) -> bool {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    value.len() > 1 && value.chars().all(|c| c.is_ascii_uppercase())
        || value.ends_with('s') && !value.ends_with("ss") && value.chars().all(|c| c.is_ascii_lowercase())
        || value.split_once('-').is_some_and(|(from, to)| is_number(from) && is_number(to))
        || value.strip_suffix('+').is_some_and(is_number)
}

/// Such as `$name`, `%s` or `DD/MM/YYYY`.
fn is_blank(token: &Token) -> bool {
    token.text.strip_prefix(['$', '%']).is_some_and(|rest| {
        rest.chars().all(|c| c.is_alphabetic() || "_%".contains(c)) && rest.starts_with(char::is_alphabetic)
    }) || token.lower.split(['/', '-', '.', ':']).all(|part| ["dd", "mm", "yy", "yyyy", "hh"].contains(&part))
}

fn is_colour_or_name(word: &str) -> bool {
    ["red", "green", "blue", "yellow", "orange", "black", "white", "main", "may", "large", "small"].contains(&word)
}

/// The name of a variable, a parameter or a procedure.
pub fn name<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    let [token] = tokens else { return None };
    let name = token.text.trim_start_matches(['$', '{']).trim_end_matches('}');
    let is_name = name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_name && (token.is_literal() || !words::is_grammar(&token.lower) && !words::is_vague(&token.lower)))
        .then_some(name)
}

/// In capitals or quoted, so that `the secret question` names none.
pub fn secret_name<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    name(tokens).filter(|name| tokens[0].is_literal() || !name.contains(char::is_lowercase))
}

/// The parts of `A, B and C`.
pub fn items<'t>(tokens: &'t [Token<'t>]) -> Option<Vec<&'t [Token<'t>]>> {
    let is_joint = |token: &Token| token.is(", and &");
    let is_whole = !is_joint(tokens.first()?) && !is_joint(tokens.last()?);
    is_whole.then(|| tokens.split(is_joint).filter(|item| !item.is_empty()).collect())
}

pub fn number(tokens: &[Token]) -> Option<usize> {
    let [token] = tokens else { return None };
    NUMBERS.iter().position(|word| token.is(word)).or_else(|| token.text.parse().ok())
}

pub fn ordinal(token: &Token) -> Option<usize> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| token.lower.strip_suffix(ending)?.parse().ok());
    let nth = ORDINALS.iter().position(|word| token.is(word)).map(|at| at + 1).or(digits);
    nth.filter(|&nth| nth > 0 && !token.is_literal())
}

/// Such as `3`, `>=1` or `<5`.
pub fn count(tokens: &[Token]) -> Option<String> {
    let signs = [("least", ">="), ("most", "<="), ("more", ">"), ("fewer", "<")];
    let forms = pattern!(
        "no +none | [exactly/only | at least +least | at most +most | more than +more | fewer/less than +fewer] {number}"
    );
    forms.read(tokens, |fit| {
        let sign = signs.iter().find(|(note, _)| fit.has(note)).map_or("", |(_, sign)| sign);
        Some(format!("{sign}{}", if fit.has("none") { 0 } else { number(fit.get("number")?)? }))
    })
}

/// Such as `500ms` or `2s`.
pub fn duration(tokens: &[Token]) -> Option<String> {
    let (amount, unit) = match tokens {
        [only] => only.lower.split_at(only.lower.find(char::is_alphabetic)?),
        [amount, unit] => (amount.lower.as_str(), unit.lower.as_str()),
        _ => return None,
    };
    let in_words = NUMBERS.iter().position(|word| *word == amount).or((amount == "a").then_some(1));
    let amount = in_words.map(|number| number as f64).or_else(|| amount.parse().ok())?;
    let unit = match unit {
        "ms" | "millisecond" | "milliseconds" => 1.0,
        "s" | "sec" | "secs" | "second" | "seconds" => 1e3,
        "min" | "mins" | "minute" | "minutes" => 6e4,
        _ => return None,
    };
    let milliseconds = Some(amount * unit).filter(|time| (1.0..=3.6e6).contains(time))?.round() as u32;
    Some(if milliseconds.is_multiple_of(1000) {
        format!("{}s", milliseconds / 1000)
    } else {
        format!("{milliseconds}ms")
    })
}

/// A path or a URL.
pub fn address(tokens: &[Token]) -> Option<String> {
    let forms = pattern!(
        "[the] [url/address/page/link/path/site/website [:]] {address} [page/url] \
         | [the] {name} page/site/website (LP {address} RP | [:/at] {address})"
    );
    forms.read(tokens, |fit| {
        let is_name = |name: &[Token]| {
            name.len() <= 3 && !name.iter().any(|it| !it.is_literal() && (it.is_prose() || it.kind == Kind::Mark))
        };
        fit.get("name").is_none_or(is_name).then_some(())?;
        let [token] = fit.get("address")? else { return None };
        // The one space that `{ui_base_url.replace('/apps', '')}` may have.
        let text = token.text.trim().replace(", '')}", ",'')}");
        let variable = text.trim_start_matches('$').strip_prefix('{').and_then(|rest| rest.split(['}', '.']).next());
        let is_address = ["/", "http://", "https://"].iter().any(|it| text.starts_with(it))
            || matches!(variable, Some("base_url" | "ui_base_url"));
        let is_whole = !text.contains(['<', '…', '*']) && !text.contains(char::is_whitespace) && !text.ends_with("..");
        let scheme = if text.starts_with("www.") { "https://" } else { "" };
        (is_whole && (is_address || !scheme.is_empty())).then(|| format!("{scheme}{text}"))
    })
}

/// A key as `press` names it. Unless the sentence `says_key`, one that may as well be a button is refused.
pub fn key(tokens: &[Token], says_key: bool) -> Option<String> {
    let arrow = pattern!("[the] (arrow {key} | {key} arrow)").read(tokens, |fit| {
        fit.get("key").filter(|key| matches!(key, [only] if ["up", "down", "left", "right"].contains(&&*only.lower)))
    });
    let tokens = arrow.unwrap_or(tokens);
    let written = joined(tokens.split_first().filter(|(first, _)| first.is("the")).map_or(tokens, |(_, rest)| rest));
    let written = written.replace('⌘', "cmd");
    let written = if written.eq_ignore_ascii_case("spacebar") || written.eq_ignore_ascii_case("space bar") {
        "Space".to_owned()
    } else {
        written
    };
    let key: Key = written.parse().ok()?;
    let name = if key.name == " " { "Space" } else { &key.name };
    let is_only_a_key = key.modifiers != 0
        || arrow.is_some()
        || ["Enter", "Tab", "Escape", "Backspace", "Space"].contains(&name)
        || name.starts_with("Page")
        || name.starts_with("Arrow") && written.to_lowercase().starts_with("arrow")
        || name.len() > 1 && name.starts_with('F');
    let held = crate::case::key::MODIFIERS.iter().filter(|(_, _, bit, _)| key.modifiers & bit != 0);
    let name = if key.modifiers != 0 && name.len() == 1 { name.to_uppercase() } else { name.to_owned() };
    (says_key || is_only_a_key).then(|| held.map(|(name, ..)| *name).chain([&*name]).collect::<Vec<_>>().join("+"))
}
