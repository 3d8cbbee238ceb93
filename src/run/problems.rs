//! The faults that keep a well-formed case from running.

use super::Phase;
use super::script::{Item, Script};
use super::variables::{self, Fault};
use crate::case::{Case, Command, Key, Node, Problem, key};

/// What a run would refuse in any environment and with any `--var`.
pub fn certain_problems(case: &Case, document: &Node) -> Vec<Problem> {
    let (before, after) = (case.before.as_deref().unwrap_or_default(), case.after.as_deref().unwrap_or_default());
    let items = [
        Item::steps(Phase::Before, None, before),
        Item::conditions(Phase::Precondition, document, &case.preconditions),
        Item::steps(Phase::Step, None, &case.steps),
        Item::conditions(Phase::Postcondition, document, &case.postconditions),
        Item::steps(Phase::After, None, after),
    ];
    let mut problems = examples(document).err().unwrap_or_default();
    problems.extend(problems_in(&items.concat(), variables::without_values));
    problems
}

/// Undefined variables and unknown keys. A missing value is no fault of the file: it blocks its step.
pub fn problems_of(script: &Script) -> Vec<Problem> {
    let expand = |text: &str| script.variables.expand(text, &|_| Some("a"));
    let mut problems = Vec::new();
    if script.variables.has_value("base_url")
        && let Err(Fault::Invalid { fault, fix }) = expand("${base_url}")
    {
        problems.push(Problem::new(0, format!("in the base URL, {fault}"), fix));
    }
    problems.extend(problems_in(&script.items, expand));
    problems
}

fn problems_in(items: &[Item], expand: impl Fn(&str) -> Result<String, Fault>) -> Vec<Problem> {
    let fault_in = |text: &str| match expand(text) {
        Err(Fault::Invalid { fault, fix }) => Some((fault, fix)),
        _ => None,
    };
    let (mut problems, mut number) = (Vec::new(), 0);
    for item in items {
        let is_own_step = item.listed.phase == Phase::Step;
        number += usize::from(is_own_step);
        for mut instruction in item.instructions().cloned() {
            let unknown_key = match &instruction.command {
                Command::Press { key } => expand(key).ok().and_then(|key| key.parse::<Key>().err()),
                _ => None,
            };
            let unknown_key = unknown_key.map(|fault| (fault, key::HOW_TO_NAME.into()));
            for (fault, fix) in instruction.texts_mut().filter_map(|text| fault_in(text)).chain(unknown_key) {
                let problem = Problem { step: is_own_step.then_some(number), ..Problem::new(item.line, fault, fix) };
                problems.push(match &item.file {
                    Some(file) => from_file(file, problem),
                    None => problem,
                });
            }
        }
    }
    problems
}

/// A problem of another file, as one of a case that depends on it.
pub fn from_file(file: &str, problem: Problem) -> Problem {
    Problem::new(0, format!("{file}:{}: {problem}", problem.line.max(1)), problem.fix)
}

pub fn examples(document: &Node) -> Result<Option<&[Node]>, Vec<Problem>> {
    let Some(rows) = document.get("examples").filter(|rows| !rows.is_absent()) else { return Ok(None) };
    let is_row = |row: &Node| row.is_map() && row.entries().iter().all(|(_, value)| value.as_text().is_some());
    if rows.is_list() && rows.items().iter().all(is_row) {
        return Ok(Some(rows.items()).filter(|rows| !rows.is_empty()));
    }
    let fix = "write each row as `- {name: value, other: value}`";
    Err(vec![Problem::new(rows.line, "`examples` must be a list of rows of texts", fix).at_key("examples")])
}
