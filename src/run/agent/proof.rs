//! Holds a model's verdict against the page. A model is believed only as far as its evidence is there, and to the point.

use super::wording::{
    QUOTED, bears_out, clauses_of, holds_words, is_denial, is_negation, is_number, is_opposite, is_removal, is_telling,
    is_trouble, negated, words_of,
};

const MOST_QUOTES: usize = 12;

/// What a model offers for a verdict on an expectation.
pub struct Claim<'a> {
    pub expectation: &'a str,
    /// Texts that it says are on the page, and that it says are not.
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

    /// Each statement needs its own evidence, or the proof of one would carry the others.
    fn reservation(&self) -> Result<Option<String>, String> {
        let (placed, expected) = (self.placed()?, words_of(self.expectation));
        placed.iter().try_for_each(|(quote, line)| refuse_contrary(&expected, quote, line))?;
        let is_of_several = holds_words(self.expectation, "and") || self.expectation.contains(", ");
        let (clauses, mut reservation) = (clauses_of(self.expectation), None);
        for clause in &clauses {
            let (words, mut placed, mut absent) = (words_of(clause), placed.clone(), self.absent.to_vec());
            placed.retain(|(quote, line)| refuse_contrary(&words, quote, line).is_ok());
            absent.retain(|text| clauses.len() == 1 || holds_words(clause, text));
            let own = Claim { expectation: clause, absent: &absent, ..*self };
            reservation = reservation.or(own.weigh(&placed, is_of_several || clauses.len() > 1)?);
        }
        Ok(reservation)
    }

    /// For one statement.
    fn weigh(&self, placed: &[(&str, String)], is_of_several: bool) -> Result<Option<String>, String> {
        let (expected, bare) = (words_of(self.expectation), words_of(&QUOTED.replace_all(self.expectation, " ")));
        let shown: Vec<String> = placed.iter().flat_map(|(quote, _)| words_of(quote)).collect();
        let is_denied = bare.iter().any(|word| is_denial(word));
        // That a thing is “not deleted” is not shown by its absence.
        let is_of_absence = is_denied && !negated(&bare).any(|word| is_removal(word));
        let missing = if is_of_absence { self.absences(&expected)? } else { Vec::new() };
        // What is said of a thing comes last: in “the order is shipped”, quoting the order is not enough.
        let telling: Vec<&String> = expected.iter().filter(|word| is_telling(word)).collect();
        let (anchors, last) = (anchors(self.expectation), telling.last().copied());
        let denies = |cell: &str| denies_alike(cell, &expected, last);
        if is_denied && missing.is_empty() && !placed.iter().any(|(_, line)| line.split(" | ").any(denies)) {
            return Err("the expectation is about an absence, and it names nothing that is absent".into());
        }
        let is_data =
            |(quote, line): &&(&str, String)| line.contains(" | ") && speaks_of(quote, anchors.iter().chain(last));
        let is_in_one_row = |row: &String| placed.iter().filter(is_data).all(|(quote, _)| holds_words(row, quote));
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
            // In “the deleted order came to 350”, only what stands before the removal can be what has gone.
            let subject = expected.split(|word| is_removal(word)).next().unwrap_or_default();
            if !is_literal && !expected.iter().any(|word| is_negation(word)) && !speaks_of(text, subject) {
                return Err(format!("the expectation does not say that “{text}” is absent"));
            }
            // A table shows “order 1042” as a heading and a cell.
            let is_id = |word: &&str| !is_literal && word.len() > 2 && word.contains(|it: char| it.is_ascii_digit());
            let ids: Vec<&str> = text.split_whitespace().filter(is_id).collect();
            // Several words are absent as a phrase even where the thing that they name is there.
            let is_exact = is_literal || words.iter().any(|word| is_number(word));
            let is_there = |line: &&String| match is_exact {
                true => holds_words(line, text) || !ids.is_empty() && ids.iter().all(|id| holds_words(line, id)),
                false => speaks_of(line, &words),
            };
            if let Some(line) = self.page.iter().find(is_there) {
                return Err(format!("“{text}” is not absent: the page has “{}”", line.trim()));
            }
            missing.extend(words);
        }
        let subjects = expected.split(|word| is_denial(word)).next().unwrap_or_default();
        let is_left = |word: &&String| is_number(word) && !missing.contains(word);
        if let Some(word) = subjects.iter().find(is_left).filter(|_| subjects.iter().any(|word| word == "and")) {
            return Err(format!("it does not name “{word}” as absent"));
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

/// True if the page's own words deny what the expectation denies, and not something else about the same thing.
fn denies_alike(cell: &str, expected: &[String], thing: Option<&String>) -> bool {
    let shown = words_of(cell);
    if let Some(denied) = negated(expected).next() {
        return negated(&shown).any(|word| bears_out(word, denied));
    }
    let Some(at) = shown.iter().position(|word| thing.is_some_and(|thing| bears_out(word, thing))) else {
        return false;
    };
    let is_deletion = |word: &String| word.starts_with("delet") || word.starts_with("remov");
    let is_as_expected = |word: &String| {
        is_removal(word) && (expected.contains(word) || is_deletion(word) && expected.iter().any(is_deletion))
    };
    // Either “The cart is empty”, or “No items in the cart”.
    let says_so = match shown.iter().find(|word| is_negation(word)) {
        None => shown.iter().any(is_as_expected),
        Some(_) => {
            shown[..at].iter().any(|word| word == "no" || word == "nothing")
                && !shown.iter().any(|word| is_removal(word) || is_deletion(word))
        }
    };
    says_so && !cell.contains('?') && !shown.iter().any(|word| is_trouble(word))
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
