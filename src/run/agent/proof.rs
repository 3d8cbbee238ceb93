//! Holds a model's verdict against the page. A model is believed only as far as its evidence is there, and to the point.

use super::wording::{
    QUOTED, bears_out, holds_words, is_denial, is_negation, is_number, is_opposite, is_telling, is_trouble, words_of,
};

const MOST_QUOTES: usize = 12;

/// What a model offers for a verdict on an expectation.
pub struct Claim<'a> {
    pub expectation: &'a str,
    /// Texts that it says are on the page, and are not.
    pub quotes: &'a [String],
    pub absent: &'a [String],
    pub page: &'a [String],
    /// The lines that the step has brought.
    pub fresh: &'a [String],
}

#[derive(Debug, PartialEq, Eq)]
pub enum Proof {
    Holds,
    /// It holds with this reservation.
    Nearly(String),
    /// Why it proves nothing.
    Void(String),
}

impl Claim<'_> {
    /// Each quote with the first line that holds it. The error is one that is on no line.
    fn placed(&self) -> Result<Vec<(&str, String)>, String> {
        let quotes = self.quotes.iter().flat_map(|quote| quote.lines()).filter(|quote| !quote.trim().is_empty());
        let is_of_options = ["option", "offer", "choice"].iter().any(|word| holds_words(self.expectation, word));
        let lines = self.fresh.iter().chain(self.page).map(|line| line.trim());
        let lines: Vec<String> =
            lines.map(|line| if is_of_options { line.to_owned() } else { without_options(line) }).collect();
        let place = |quote| {
            let line = lines.iter().find(|line| holds_words(line, quote));
            line.map(|line| (quote, line.clone())).ok_or_else(|| format!("“{quote}” is not on the page"))
        };
        match quotes.map(place).collect::<Result<Vec<_>, _>>()? {
            placed if placed.is_empty() => Err("it quotes nothing".into()),
            placed if placed.len() > MOST_QUOTES => Err(format!("it has more than {MOST_QUOTES} quotes")),
            placed => Ok(placed),
        }
    }

    /// The page's own lines that are quoted.
    pub fn evidence(&self) -> Result<Vec<String>, String> {
        let mut lines: Vec<String> = self.placed()?.into_iter().map(|(_, line)| line).collect();
        lines.dedup();
        Ok(lines)
    }

    /// What the claim is worth as a reason to pass.
    pub fn proof(&self) -> Proof {
        match self.reservation() {
            Ok(None) => Proof::Holds,
            Ok(Some(reservation)) => Proof::Nearly(reservation),
            Err(fault) => Proof::Void(fault),
        }
    }

    fn reservation(&self) -> Result<Option<String>, String> {
        let (placed, expected) = (self.placed()?, words_of(self.expectation));
        let mut shown = Vec::new();
        for (quote, line) in &placed {
            refuse_contrary(&expected, quote, line)?;
            shown.extend(words_of(quote));
        }
        let is_denied = words_of(&QUOTED.replace_all(self.expectation, " ")).iter().any(|word| is_denial(word));
        let missing = if is_denied { self.absences(&expected)? } else { Vec::new() };
        // What is said of a thing comes last: in “the order is shipped”, quoting the order is not enough.
        let telling: Vec<&String> = expected.iter().filter(|word| is_telling(word)).collect();
        let (anchors, last) = (anchors(self.expectation), telling.last().copied());
        let denies = |cell: &str| words_of(cell).iter().any(|word| is_denial(word)) && speaks_of(cell, last);
        if is_denied && missing.is_empty() && !placed.iter().any(|(_, line)| line.split(" | ").any(denies)) {
            return Err("the expectation is about an absence, and it names nothing that is absent".into());
        }
        let is_data =
            |(quote, line): &&(&str, String)| line.contains(" | ") && speaks_of(quote, anchors.iter().chain(last));
        let is_in_one_row = |row: &String| placed.iter().filter(is_data).all(|(quote, _)| holds_words(row, quote));
        let is_of_several = holds_words(self.expectation, "and") || self.expectation.contains(", ");
        if !is_of_several && !self.page.iter().any(is_in_one_row) {
            return Err("its quotes come from different rows".into());
        }
        let is_borne_out = |word: &String| shown.iter().chain(&missing).any(|it| bears_out(it, word));
        if let Some(word) = anchors.iter().find(|word| !is_borne_out(word)) {
            return Err(format!("its evidence lacks “{word}”"));
        }
        let covered = telling.iter().filter(|word| is_borne_out(word)).count();
        if covered * 2 >= telling.len() && (last.is_some_and(is_borne_out) || !missing.is_empty()) {
            let stands = |literal: &&str| placed.iter().any(|(_, line)| line.contains(literal));
            let reworded = literals(self.expectation).find(|literal| !stands(literal) && missing.is_empty());
            return Ok(reworded.map(|literal| format!("The page does not write “{literal}” exactly so.")));
        }
        let is_news = |(quote, line): &(&str, String)| {
            self.fresh.iter().any(|fresh| fresh.contains(line.as_str()) && !fresh.contains('“'))
                && words_of(quote).len() > 2
                && speaks_of(quote, telling.iter().copied())
        };
        match placed.iter().any(is_news) {
            true => Ok(Some("The page says it in other words.".into())),
            false => Err("its evidence does not speak of what is expected".into()),
        }
    }

    /// The words of the texts that are indeed absent. Each has to be one that the expectation denies.
    fn absences(&self, expected: &[String]) -> Result<Vec<String>, String> {
        let mut missing = Vec::new();
        for text in self.absent {
            let words = words_of(text);
            let is_literal = literals(self.expectation).any(|literal| words_of(literal) == words);
            if !holds_words(self.expectation, text) || !is_literal && !words.iter().all(|word| is_telling(word)) {
                return Err(format!("“{text}” is not among the expectation's own words"));
            }
            // Several words are absent as a phrase even where the thing that they name is there.
            let is_exact = is_literal || words.iter().any(|word| is_number(word));
            let is_there = |line: &&String| match is_exact {
                true => holds_words(line, text),
                false => speaks_of(line, &words),
            };
            if let Some(line) = self.page.iter().find(is_there) {
                return Err(format!("“{text}” is not absent: the page has “{}”", line.trim()));
            }
            missing.extend(words);
        }
        let denied: Vec<String> = literals(self.expectation).flat_map(words_of).collect();
        let is_central = |word: &String| is_number(word) || denied.contains(word);
        match missing.is_empty() || missing.iter().any(is_central) || !expected.iter().any(is_central) {
            true => Ok(missing),
            false => Err("what it finds absent is not what the expectation names".into()),
        }
    }
}

fn speaks_of<'a>(text: &str, expected: impl IntoIterator<Item = &'a String>) -> bool {
    let shown = words_of(text);
    expected.into_iter().any(|word| shown.iter().any(|it| bears_out(it, word)))
}

/// A list's options are what could be chosen, not what is so.
fn without_options(line: &str) -> String {
    let cells = line.split(" | ").map(|cell| cell.split_once(" (options: ").map_or(cell, |(control, _)| control));
    cells.collect::<Vec<_>>().join(" | ")
}

/// Refuses a quote that is cut out of words to the contrary, or out of what was typed into an unrelated field.
fn refuse_contrary(expected: &[String], quote: &str, line: &str) -> Result<(), String> {
    let passage = line.split(" | ").flat_map(|cell| cell.split(". ")).find(|it| holds_words(it, quote)).unwrap_or(line);
    let words = words_of(passage);
    let is_bad = |word: &String| is_negation(word) || is_trouble(word);
    let expects_bad = expected.iter().any(|word| is_bad(word) || is_denial(word) || bears_out("invalid", word));
    let opposes = |word: &String| {
        !expected.contains(word) && expected.iter().any(|it| is_opposite(word, it) && !words.contains(it))
    };
    if !expects_bad && words.iter().any(is_bad)
        || words.iter().any(opposes) && !expected.iter().any(|it| is_negation(it))
    {
        return Err(format!("the page says “{passage}”"));
    }
    match passage.split_once("” = “").and_then(|(field, _)| field.split_once('“')) {
        Some((_, label)) if !words_of(label).iter().any(|word| is_telling(word) && expected.contains(word)) => {
            Err(format!("“{quote}” is only what the field “{label}” holds"))
        }
        _ => Ok(()),
    }
}

fn literals(expectation: &str) -> impl Iterator<Item = &str> {
    let inside =
        |quoted: &'_ str| quoted.char_indices().nth(1).zip(quoted.char_indices().last()).map(|(a, b)| a.0..b.0);
    QUOTED.find_iter(expectation).filter_map(move |found| Some(found.as_str()[inside(found.as_str())?].trim()))
}

/// The data in an expectation, which no rewording may lose: its numbers, and the words that are quoted or are names.
fn anchors(expectation: &str) -> Vec<String> {
    let bare = QUOTED.replace_all(expectation, "_");
    let after_first = bare.split(['.', ':', ';']).flat_map(|sentence| sentence.split_whitespace().skip(1));
    let names = after_first.filter(|word| word.starts_with(char::is_uppercase)).flat_map(words_of);
    let named = names.filter(|word| is_telling(word) && !is_number(word));
    let quoted = literals(expectation).flat_map(words_of).filter(|word| is_telling(word) || is_denial(word));
    words_of(&bare).into_iter().filter(|word| is_number(word)).chain(named).chain(quoted).collect()
}
