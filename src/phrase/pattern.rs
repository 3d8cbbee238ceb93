//! The notation of the grammar's tables, and how tokens fit it.
//!
//! | Part | Fits |
//! |---|---|
//! | `in/into` | One of these words or marks, in any letter case; `LP` and `RP` are parentheses |
//! | `~click/press` | The same, or their third person |
//! | `( a b \| c )` | One of the sequences |
//! | `[ a b \| c ]` | One of them, or nothing |
//! | `<name>` | A part of the lexicon |
//! | `{name}` | One or more tokens, which are kept under that name |
//! | `+name` | Nothing, but notes that this way was taken |
//! | `*` | Any tokens, or none |

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::lexicon::LEXICON;
use super::sieve::{Digest, Sieve};
use super::token::Token;

/// Fitting gives up after trying this many parts, so that no phrase of a project can make it slow.
const MOST_TRIES: u32 = 20_000;

type Choices = Arc<[Vec<Part>]>;

static NAMED: LazyLock<HashMap<&str, Choices>> = LazyLock::new(|| {
    let mut named = HashMap::new();
    for (name, notation) in LEXICON {
        let choices = parse(notation, &named);
        named.insert(*name, choices);
    }
    named
});

#[derive(Debug)]
pub enum Part {
    Words(Vec<&'static str>),
    Verbs(Vec<&'static str>),
    /// A word of a project's phrase, quoted or not. The first one may be a verb.
    Taught(String),
    Choice(Choices),
    Slot(String),
    Note(&'static str),
    Anything,
}

#[derive(Debug)]
pub struct Pattern {
    pub parts: Vec<Part>,
    /// Tokens that fit have a word of each. Most sentences are turned away by these, without a search.
    needs: Vec<Sieve>,
}

/// One way in which tokens fit a pattern.
#[derive(Debug, Default)]
pub struct Fit<'t>(Vec<(&'t str, &'t [Token<'t>])>);

impl<'t> Fit<'t> {
    pub fn get(&self, name: &str) -> Option<&'t [Token<'t>]> {
        self.0.iter().find(|(slot, _)| *slot == name).map(|(_, tokens)| *tokens)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The names of the slots and notes, in the order of the sentence.
    pub fn names(&self) -> impl Iterator<Item = &'t str> {
        self.0.iter().map(|(name, _)| *name)
    }
}

impl Pattern {
    pub fn new(notation: &'static str) -> Self {
        Self::of(vec![Part::Choice(parse(notation, &NAMED))])
    }

    pub fn of(parts: Vec<Part>) -> Self {
        Self { needs: needs(&parts), parts }
    }

    /// The words that a project has given it.
    pub fn taught(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Taught(word) = part { Some(word.as_str()) } else { None })
    }

    /// The first fit of all the tokens that `read` accepts. Short slots and the first of several choices come first.
    pub fn read<'t, T>(&'t self, tokens: &'t [Token<'t>], mut read: impl FnMut(&Fit<'t>) -> Option<T>) -> Option<T> {
        if !self.needs.iter().all(|words| tokens.iter().any(|token| words.may_hold(token.digest))) {
            return None;
        }
        let mut found = None;
        let mut accept = |fit: &Fit<'t>| {
            found = read(fit);
            found.is_some()
        };
        Search { fit: Fit::default(), tries: 0, accept: &mut accept }.go(&self.parts, None, tokens);
        found
    }

    pub fn fits(&self, tokens: &[Token]) -> bool {
        self.read(tokens, |_| Some(())).is_some()
    }
}

/// A pattern that is parsed when it is first used.
macro_rules! pattern {
    ($notation:expr) => {{
        use $crate::phrase::pattern::Pattern;
        static PATTERN: std::sync::LazyLock<Pattern> = std::sync::LazyLock::new(|| Pattern::new($notation));
        &*PATTERN
    }};
}
pub(super) use pattern;

/// What is left to fit once a choice has ended.
struct Later<'t, 'l>(&'t [Part], Option<&'l Later<'t, 'l>>);

struct Search<'t, 'a> {
    fit: Fit<'t>,
    tries: u32,
    accept: &'a mut dyn FnMut(&Fit<'t>) -> bool,
}

impl<'t> Search<'t, '_> {
    fn go(&mut self, parts: &'t [Part], later: Option<&Later<'t, '_>>, tokens: &'t [Token<'t>]) -> bool {
        self.tries += 1;
        let Some((part, rest)) = parts.split_first() else {
            return match later {
                Some(Later(parts, later)) => self.go(parts, *later, tokens),
                None => tokens.is_empty() && (self.accept)(&self.fit),
            };
        };
        let word = tokens.first().filter(|token| !token.is_literal()).map(|token| token.lower.as_str());
        let takes_one = match part {
            _ if self.tries > MOST_TRIES => false,
            Part::Words(words) => word.is_some_and(|word| words.contains(&word)),
            Part::Verbs(verbs) => word.is_some_and(|word| verbs.iter().any(|verb| is_form_of(word, verb))),
            Part::Taught(taught) => tokens.first().is_some_and(|token| is_form_of(&token.lower, taught)),
            Part::Choice(choices) => {
                return choices.iter().any(|choice| self.go(choice, Some(&Later(rest, later)), tokens));
            }
            Part::Slot(name) => return (1..=tokens.len()).any(|length| self.keep(name, length, rest, later, tokens)),
            Part::Note(name) => return self.keep(name, 0, rest, later, tokens),
            Part::Anything => return (0..=tokens.len()).any(|length| self.go(rest, later, &tokens[length..])),
        };
        takes_one && self.go(rest, later, &tokens[1..])
    }

    fn keep(
        &mut self,
        name: &'t str,
        length: usize,
        rest: &'t [Part],
        later: Option<&Later<'t, '_>>,
        tokens: &'t [Token<'t>],
    ) -> bool {
        self.fit.0.push((name, &tokens[..length]));
        let fits = self.go(rest, later, &tokens[length..]);
        self.fit.0.pop();
        fits
    }
}

/// The sets of words of which each fit has one, the smallest first.
fn needs(parts: &[Part]) -> Vec<Sieve> {
    let forms = |verb: &str| {
        let stem = verb.strip_suffix('y').unwrap_or(verb);
        [verb.to_owned(), format!("{verb}s"), format!("{verb}es"), format!("{stem}ies")].map(|form| Digest::of(&form))
    };
    let of_part = |part: &Part| match part {
        Part::Words(words) => vec![words.iter().copied().map(Digest::of).collect()],
        Part::Verbs(verbs) => vec![verbs.iter().copied().flat_map(forms).collect()],
        Part::Taught(word) => vec![forms(word).into_iter().collect()],
        Part::Choice(choices) if choices.len() == 1 => needs(&choices[0]),
        Part::Choice(choices) => {
            let mut smallest = choices.iter().map(|choice| needs(choice).into_iter().next());
            Vec::from_iter(smallest.try_fold(Sieve::default(), |all, one| Some(all.joined(&one?))))
        }
        Part::Slot(_) | Part::Note(_) | Part::Anything => Vec::new(),
    };
    let mut all: Vec<Sieve> = parts.iter().flat_map(of_part).collect();
    all.sort_by_key(Sieve::size);
    all
}

fn is_form_of(word: &str, verb: &str) -> bool {
    let Some(ending) = word.strip_prefix(verb) else {
        return verb.strip_suffix('y').is_some_and(|stem| word.strip_prefix(stem) == Some("ies"));
    };
    matches!(ending, "" | "s") || ending == "es" && verb.ends_with(['s', 'h', 'x', 'o'])
}

fn parse(notation: &'static str, named: &HashMap<&str, Choices>) -> Choices {
    let signs = ['(', ')', '[', ']', '|'];
    let mut lexemes = (notation.split_whitespace())
        .flat_map(|word| word.split_inclusive(signs))
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.find(signs).unwrap_or(piece.len()))))
        .filter(|lexeme| !lexeme.is_empty());
    choices(&mut lexemes, named)
}

/// Up to the bracket that ends them.
fn choices(lexemes: &mut dyn Iterator<Item = &'static str>, named: &HashMap<&str, Choices>) -> Choices {
    let (mut all, mut parts) = (Vec::new(), Vec::new());
    while let Some(lexeme) = lexemes.next() {
        let inside = |open, close| lexeme.strip_prefix(open)?.strip_suffix(close);
        let part = match lexeme {
            ")" => break,
            "|" | "]" => {
                all.push(std::mem::take(&mut parts));
                if lexeme == "]" { break } else { continue }
            }
            "(" | "[" => Part::Choice(choices(lexemes, named)),
            "*" => Part::Anything,
            "LP" => Part::Words(vec!["("]),
            "RP" => Part::Words(vec![")"]),
            _ if lexeme.starts_with('+') => Part::Note(&lexeme[1..]),
            _ if lexeme.starts_with('~') => Part::Verbs(lexeme[1..].split('/').collect()),
            _ => match (inside('<', '>'), inside('{', '}')) {
                (Some(name), _) => Part::Choice(named[name].clone()),
                (_, Some(name)) => Part::Slot(name.to_owned()),
                _ => Part::Words(lexeme.split('/').collect()),
            },
        };
        parts.push(part);
    }
    all.push(parts);
    all.into()
}
