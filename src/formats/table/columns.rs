//! Finding a table's header, and what each column holds.

use std::collections::HashSet;

use super::cells::step_number;
use super::{Mapping, Row, series};
use crate::formats::draft::{clean, is_nothing};
use crate::formats::role::{Meaning, Role, folded};

/// The header is among this many first rows.
pub const HEADER_WITHIN: usize = 50;
/// The rows whose values settle what a doubtful name means.
const SAMPLE: usize = 200;

pub struct Columns {
    /// The header's place among the rows.
    pub header: usize,
    pub names: Vec<String>,
    pub roles: Vec<Role>,
    /// What each name means by itself.
    pub meanings: Vec<Option<Meaning>>,
    /// Columns that were taken for fields, though their names say steps.
    pub passed_over: Vec<usize>,
    /// The number of the step that each column is about, where each step has its own columns. Otherwise it is empty.
    pub steps: Vec<Option<u32>>,
}

/// How many different parts of a case a row names.
pub fn header_score(row: &Row) -> usize {
    row.filled().filter_map(|(_, cell)| Some(Meaning::of(&clean(cell))?.role)).collect::<HashSet<_>>().len()
}

impl Columns {
    /// `None` unless some row names the columns of cases.
    pub fn find(rows: &[Row], mapping: &Mapping) -> Option<Self> {
        let mut candidates = Self::candidates(rows, mapping).into_iter().take_while(|(_, score)| *score > 0);
        candidates.find_map(|(at, _)| Some(Self::at(rows, at, mapping)).filter(|it| it.is_of_cases(mapping)))
    }

    /// The row that a person would map, where none is known for a header.
    pub fn likeliest(rows: &[Row], mapping: &Mapping) -> Option<Self> {
        let widest = rows.iter().take(HEADER_WITHIN).map(|row| row.filled().count()).max()?;
        Some(Self::at(rows, rows.iter().position(|row| row.filled().count() == widest)?, mapping))
    }

    /// The first rows with their scores, the best first.
    fn candidates(rows: &[Row], mapping: &Mapping) -> Vec<(usize, usize)> {
        let mapped = |row: &Row| row.filled().filter(|(_, cell)| mapping.contains_key(&*clean(cell))).count();
        let mut scores: Vec<_> =
            rows.iter().take(HEADER_WITHIN).map(|row| header_score(row) + mapped(row)).enumerate().collect();
        scores.sort_by_key(|(_, score)| std::cmp::Reverse(*score));
        scores
    }

    fn at(rows: &[Row], header: usize, mapping: &Mapping) -> Self {
        let mut names: Vec<String> = Vec::new();
        for (cell, number) in rows[header].cells().zip(1..) {
            let name = clean(cell).trim_matches('*').replace('\n', " ");
            names.push(match name {
                _ if name.is_empty() => format!("Column {number}"),
                _ if names.contains(&name) => format!("{name} ({number})"),
                _ => name,
            });
        }
        // A spreadsheet saves the second `Steps` as `Steps_1`.
        let meaning = |name: &String| Meaning::of_header(name.strip_suffix("_1").unwrap_or(name));
        let series = series::of(&names);
        let in_series = |at: usize| Some(series.get(at).copied()??.0);
        let meanings: Vec<_> = names.iter().enumerate().map(|(at, it)| in_series(at).or_else(|| meaning(it))).collect();
        let steps = series.iter().map(|it| it.map(|(_, number)| number)).collect();
        let roles = meanings.iter().map(|meaning| meaning.map_or(Role::Other, |it| it.role)).collect();
        let mut columns = Self { header, names, roles, meanings, passed_over: Vec::new(), steps };
        columns.settle(&rows[header + 1..rows.len().min(header + 1 + SAMPLE)]);
        for (at, name) in columns.names.iter().enumerate() {
            let Some(chosen) = mapping.get(name).filter(|chosen| **chosen != columns.roles[at]) else { continue };
            let rivals = columns.names.iter().zip(&mut columns.roles).filter(|(name, _)| !mapping.contains_key(*name));
            rivals.filter(|(_, role)| *role == chosen).for_each(|(_, role)| *role = Role::Other);
            (columns.roles[at], columns.meanings[at]) = (*chosen, None);
        }
        columns.passed_over.retain(|at| !mapping.contains_key(&columns.names[*at]));
        columns
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |at| self.roles[*at] == role)
    }

    pub fn first(&self, role: Role) -> Option<usize> {
        self.all(role).next()
    }

    pub fn step_of(&self, at: usize) -> Option<u32> {
        self.steps.get(at).copied().flatten()
    }

    /// Where nothing is named as the results, the column of unknown meaning that stands in their usual place.
    pub fn likely_results(&self, mapping: &Mapping) -> Option<usize> {
        let is_of_step = |at: &usize| matches!(self.roles[*at], Role::Action | Role::Data);
        let at = (self.first(Role::Action)?..self.roles.len()).find(|at| !is_of_step(at))?;
        let has_results = self.first(Role::Expected).or(self.first(Role::Postconditions)).is_some();
        (!has_results && self.meanings[at].is_none() && !mapping.contains_key(&self.names[at])).then_some(at)
    }

    pub fn is_named(&self, at: usize, names: &[&str]) -> bool {
        self.meanings[at].is_some_and(|meaning| names.contains(&meaning.name))
    }

    pub fn names_cases(&self) -> bool {
        self.first(Role::Id).or(self.first(Role::Title)).is_some()
    }

    /// False where numbers may as well count the cases.
    pub fn counts_steps(&self) -> bool {
        self.all(Role::StepNumber).any(|at| !self.names_cases() || folded(&self.names[at]).contains("step"))
    }

    pub fn has_steps(&self) -> bool {
        [Role::Action, Role::Expected, Role::Gherkin].into_iter().any(|role| self.first(role).is_some())
    }

    /// Data has columns such as `id`, `name` and `action` too, so it takes a word that only tests use.
    fn is_of_cases(&self, mapping: &Mapping) -> bool {
        let says =
            |role, words: &[&str]| self.all(role).any(|at| words.iter().any(|it| folded(&self.names[at]).contains(it)));
        let is_vague = |at: usize| {
            self.is_named(at, &["action", "actions", "script", "result", "outcome", "expected", "check", "checks"])
        };
        let is_telling = |role| self.all(role).any(|at| !is_vague(at));
        let is_mapped = self.names.iter().any(|name| mapping.get(name).is_some_and(|role| *role != Role::Other));
        let has = |role| self.first(role).is_some();
        // A report of a run lists steps too, each with how it went.
        let tells_outcomes = self.all(Role::Other).any(|at| self.is_named(at, &["status", "outcome", "result"]));
        if tells_outcomes && !is_mapped && !self.names_cases() && !has(Role::Expected) {
            return false;
        }
        is_mapped && (self.has_steps() || has(Role::Title))
            || is_telling(Role::Action) && (self.roles.len() == 1 || self.meanings.iter().flatten().count() > 1)
            || has(Role::Gherkin)
            || has(Role::Action)
                && (has(Role::Expected)
                    || says(Role::StepNumber, &["step"])
                    || self.all(Role::Title).any(|at| !self.is_named(at, &["name"])))
            || has(Role::Title)
                && (is_telling(Role::Expected) || says(Role::Id, &["test", "tc"]) || has(Role::Preconditions))
    }

    /// Settles doubtful names by the values below them, and leaves each role to its surest column.
    fn settle(&mut self, sample: &[Row]) {
        let values = |at: usize| sample.iter().map(move |row| row.cell(at)).filter(|value| !value.is_empty());
        let mostly = |at: usize, fits: &dyn Fn(&str) -> bool| {
            let said = values(at).filter(|value| !is_nothing(value));
            let (fitting, all) = said.fold((0, 0), |(fitting, all), it| (fitting + usize::from(fits(it)), all + 1));
            all > 0 && 2 * fitting >= all
        };
        for at in 0..self.roles.len() {
            let Some(meaning) = self.meanings[at] else { continue };
            self.roles[at] = match meaning.role {
                // `Step` may head numbers. `Action` never does, though a step may be no more than a key to press.
                Role::Action if !self.is_named(at, &["action"]) && mostly(at, &|it| step_number(it).is_some()) => {
                    Role::StepNumber
                }
                Role::Expected
                    if meaning.may_be_a_verdict() && mostly(at, &is_verdict) && !mostly(at, &|it| !is_verdict(it)) =>
                {
                    Role::Other
                }
                Role::Title if self.is_named(at, &["testcase", "case", "test"]) && mostly(at, &is_id) => Role::Id,
                Role::Title | Role::Id if !sample.is_empty() && values(at).next().is_none() => Role::Other,
                Role::Wait | Role::Extraction => Role::Other,
                role => role,
            };
        }
        let is_filled = |at: usize| values(at).next().is_some();
        for role in self.roles.iter().copied().filter(|role| *role != Role::Other).collect::<HashSet<_>>() {
            // A column that its values gave this role comes after those that were named for it.
            let rank = |at: usize| self.meanings[at].filter(|it| it.role == role).map_or(usize::MAX, |it| it.rank);
            let Some(best) = self.all(role).min_by_key(|at| (!is_filled(*at), rank(*at))) else { continue };
            // An export has a column for each of its templates, and each row fills one.
            let stays = |at: usize| match role {
                _ if self.step_of(at).is_some() => true,
                Role::Action => {
                    sample.iter().all(|row| row.cell(at).is_empty() || row.cell(best).is_empty())
                        || self.holds_a_list(best)
                        || rank(at) == rank(best)
                }
                Role::Expected => self.meanings[at].is_some_and(|it| !it.may_be_a_verdict()),
                _ => matches!(role, Role::Tags | Role::Preconditions | Role::Postconditions | Role::Description),
            };
            for at in self.all(role).filter(|at| *at != best && !stays(*at)).collect::<Vec<_>>() {
                self.roles[at] = Role::Other;
                self.passed_over.extend((role == Role::Action).then_some(at));
            }
        }
        self.find_a_use_for_the_description();
    }

    fn find_a_use_for_the_description(&mut self) {
        let Some(at) = self.first(Role::Description) else { return };
        let has = |role| self.first(role).is_some();
        let counts_steps = self.all(Role::StepNumber).any(|at| folded(&self.names[at]).contains("step"));
        if !has(Role::Action) && !has(Role::Gherkin) && (counts_steps || has(Role::Expected) && has(Role::Title)) {
            self.roles[at] = Role::Action;
        } else if !has(Role::Title) && self.has_steps() && (has(Role::Id) || !counts_steps) {
            self.roles[at] = Role::Title;
        }
    }

    /// True for a column in which TestRail or Qase lists one part of every step.
    pub fn holds_a_list(&self, at: usize) -> bool {
        self.is_named(at, &["stepsstep", "stepsexpectedresult", "stepsactions", "stepsresult", "stepsdata"])
    }
}

fn is_verdict(value: &str) -> bool {
    let words = [
        "pass",
        "passed",
        "fail",
        "failed",
        "ok",
        "nok",
        "blocked",
        "skipped",
        "untested",
        "notrun",
        "na",
        "",
        "warning",
        "passwithwarning",
        "inconclusive",
    ];
    words.contains(&folded(value).as_str())
}

fn is_id(value: &str) -> bool {
    !value.contains(' ') && value.contains(|c: char| c.is_ascii_digit())
}
