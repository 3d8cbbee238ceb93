//! Another tool's JUnit files as a run.

use std::collections::HashMap;
use std::sync::Arc;

use super::recording::{record, stored};
use super::signature::{UPLOADED, failing_step};
use crate::app::{App, AppError, Result, Role, RunKind, Status, User};
use crate::db::run_cases::{self, Listed};
use crate::db::runs::{self, NewRun};
use crate::db::storable;
use crate::formats::junit::{self, Ending, MOST_TESTS, Test};
use crate::project::{Entry, ProjectPath};
use crate::run::{CaseResult, Outcome, Phase, PlannedStep, StepResult};

const LONGEST_LINE: usize = 1000;
const LONGEST_DETAILS: usize = 8000;
/// Of an id that is looked for in a test's name, as `WEB-TC-12` has three.
const MOST_WORDS: usize = 4;

pub struct JunitUpload<'a> {
    /// Each file's name and bytes.
    pub files: Vec<(&'a str, &'a [u8])>,
    /// `None` is the first file's name.
    pub title: Option<&'a str>,
    /// Any label, since the tests ran elsewhere.
    pub environment: Option<&'a str>,
}

impl App {
    /// Gives the run, and how many tests fit no case.
    pub fn upload_run(&self, user: &User, upload: &JunitUpload<'_>) -> Result<(i64, usize)> {
        user.require(Role::Editor)?;
        let mut tests = Vec::new();
        for (name, bytes) in &upload.files {
            tests.extend(junit::read(bytes).map_err(|problem| AppError::BadInput(problem.in_file(name)))?);
            if tests.len() > MOST_TESTS {
                return Err(AppError::TooLarge(format!("Upload at most {MOST_TESTS} tests as one run.")));
            }
        }
        let (listed, results): (Vec<Listed>, Vec<CaseResult>) = self.as_cases(&tests).into_iter().unzip();
        let ended = results.iter().zip(0..).map(|(result, position)| stored(position, result, true));
        let ended = ended.collect::<Result<Vec<_>>>()?;
        let given = |text: Option<&str>| text.map(|text| cut(text, 200)).filter(|text| !text.is_empty());
        let environment = given(upload.environment);
        let took = chrono::TimeDelta::milliseconds(tests.iter().map(|test| test.duration_ms as i64).sum());
        let run = NewRun {
            title: given(upload.title).or(given(upload.files.first().map(|file| file.0))).unwrap_or_default(),
            environment: environment.as_deref(),
            user_id: Some(user.id),
            plan: None,
            kind: RunKind::Uploaded,
            status: Status::Running,
            started_at: Some(chrono::Utc::now() - took.min(chrono::TimeDelta::days(30))),
            total: listed.len() as i32,
        };
        let id = self.change_results(|conn| {
            let id = runs::enqueue(conn, &run)?;
            run_cases::list(conn, id, &listed)?;
            record(conn, id, &ended)?;
            self.audit(conn, Some(user), "run uploaded", &format!("run {id}"))?;
            self.end_run(conn, id)?;
            Ok(id)
        })?;
        self.live_runs.changed();
        Ok((id, listed.iter().filter(|case| case.file.is_empty()).count()))
    }

    /// A case for each that some test covers, with those tests as its steps; and one for each other test.
    fn as_cases(&self, tests: &[Test]) -> Vec<(Listed, CaseResult)> {
        let mut cases: Vec<(Listed, CaseResult)> = Vec::new();
        let mut places: HashMap<ProjectPath, usize> = HashMap::new();
        let begun = |case: Listed| {
            let result = CaseResult::without_steps(&case.test_id, &case.title, &case.file, Outcome::Skipped, "");
            (case, result)
        };
        for test in tests {
            let step = as_step(test);
            let mut covered = Vec::new();
            for entry in self.covered_by(test) {
                covered.push(*places.entry(entry.path.clone()).or_insert_with(|| {
                    cases.push(begun(self.listed(&entry.path, None)));
                    cases.len() - 1
                }));
            }
            if covered.is_empty() {
                covered.push(cases.len());
                let (test_id, title) = (step.summary.clone(), cut(&test.name, LONGEST_LINE));
                cases.push(begun(Listed { test_id, title, ..Listed::default() }));
            }
            covered.sort_unstable();
            covered.dedup();
            for at in covered {
                let result = &mut cases[at].1;
                result.verdict = result.verdict.worst(step.outcome);
                result.duration_ms += step.duration_ms;
                result.steps.push(step.clone());
            }
        }
        for (_, result) in &mut cases {
            let telling = failing_step(result).or(result.steps.iter().find(|step| step.outcome == result.verdict));
            result.message = telling.map(|step| step.message.clone()).unwrap_or_default();
        }
        cases
    }

    /// The surest sign counts: a property, Casebook's own `file`, the test's name, and last its class.
    fn covered_by(&self, test: &Test) -> Vec<Arc<Entry>> {
        let only = |id: &str| <[_; 1]>::try_from(self.index.with_id(id)).ok().map(|[entry]| entry);
        if !test.ids.is_empty() {
            return test.ids.iter().filter_map(|id| only(id)).collect();
        }
        if let Some(entry) =
            test.file.parse().ok().and_then(|file| self.index.get(&file)).filter(|entry| entry.path.member().is_none())
        {
            return vec![entry];
        }
        let named = ids_in(&test.name, &only);
        if named.is_empty() { ids_in(&test.class, &only) } else { named }
    }
}

/// What `find` gives for the whole ids in a text. An id that is an ordinary word or a number could be there by
/// chance, so it counts only in square brackets.
fn ids_in<T>(text: &str, find: &impl Fn(&str) -> Option<T>) -> Vec<T> {
    let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let bracketed = text.split('[').skip(1).filter_map(|rest| rest.split_once(']')).map(|(inside, _)| inside);
    // pytest puts a test's parameters in brackets at the end of its name.
    let has_parameters =
        text.ends_with(']') && text.split('[').next().is_some_and(|name| !name.is_empty() && !name.contains(' '));
    let mut found: Vec<T> = bracketed.filter(|id| !has_parameters && !is_distinct(id)).filter_map(find).collect();

    let mut words: Vec<(usize, usize)> = Vec::new();
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        match words.last_mut() {
            Some((_, end)) if *end == at => *end += c.len_utf8(),
            _ => words.push((at, at + c.len_utf8())),
        }
    }
    let mut first = 0;
    while first < words.len() {
        let longest = (first..words.len().min(first + MOST_WORDS)).rev().find_map(|last| {
            let (id, rest) = (&text[words[first].0..words[last].1], &text[words[last].1..]);
            let goes_on = rest.strip_prefix(['-', '.']).is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            // A function's name cannot hold a hyphen, and is often in lower case.
            let as_function = || find(&id.to_uppercase()).or_else(|| find(&id.to_uppercase().replace('_', "-")));
            (is_distinct(id) && !goes_on).then(|| find(id).or_else(as_function)).flatten().map(|it| (it, last))
        });
        first = longest.as_ref().map_or(first, |(_, last)| *last) + 1;
        found.extend(longest.map(|(it, _)| it));
    }
    found
}

fn is_distinct(id: &str) -> bool {
    id.contains(char::is_alphabetic) && id.contains(|c: char| c.is_ascii_digit()) && !id.contains(' ')
}

fn as_step(test: &Test) -> StepResult {
    let outcome = match (test.ending, test.kind.parse()) {
        (Ending::Passed, _) => Outcome::Passed,
        (Ending::Retried, _) => Outcome::Warning,
        (Ending::Skipped, _) => Outcome::Skipped,
        (Ending::Failed, Ok(own @ (Outcome::Blocked | Outcome::Inconclusive))) => own,
        (Ending::Failed, _) => Outcome::Failed,
    };
    let summary = match test.class.is_empty() || test.name.starts_with(&test.class) {
        true => cut(&test.name, LONGEST_LINE),
        false => cut(&format!("{} › {}", test.class, test.name), LONGEST_LINE),
    };
    let first_line = test.details.trim().lines().next().unwrap_or(&test.kind);
    let planned = PlannedStep { phase: Phase::Step, verb: UPLOADED.to_owned(), summary, action: None, expected: None };
    let message = cut(if test.message.is_empty() { first_line } else { &test.message }, LONGEST_LINE);
    StepResult {
        outcome,
        duration_ms: test.duration_ms,
        found: Some(cut(&test.details, LONGEST_DETAILS)).filter(|details| !details.is_empty() && *details != message),
        message,
        ..StepResult::pending(&planned)
    }
}

fn cut(text: &str, longest: usize) -> String {
    let text = storable(text.trim());
    text.char_indices().nth(longest).map_or_else(|| text.clone(), |(at, _)| format!("{}…", &text[..at]))
}

#[cfg(test)]
mod tests {
    use super::ids_in;

    #[test]
    fn only_whole_ids_are_found() {
        let known = ["C1", "C12", "C12-copy", "TC-7", "search", "5"];
        let find = |id: &str| known.into_iter().find(|known| *known == id);
        for (name, ids) in [
            ("C12 renames a device", "C12"),
            ("C123 and AC1 and C1x and C1.2 and TC-7-1", ""),
            ("test_c1_and_tc_7", "C1 TC-7"),
            ("C12-copy: C1, [C12]", "C12-copy C1 C12"),
            ("search finds 5 rows", ""),
            ("[search] finds rows", "search"),
            ("test_page[search]", ""),
            ("C1[5]", "C1"),
        ] {
            assert_eq!(ids_in(name, &find).join(" "), ids, "{name}");
        }
    }
}
