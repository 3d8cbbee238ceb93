//! What a step's sentences will do, for people to read.

use super::library::Library;
use super::task::{Reading, Task, Test};
use crate::case::Step;
use crate::case::catalogue::Op;
use crate::case::credentials::MASK;
use crate::phrase;

/// A line for each step that a text means, or else why it was not read.
pub type Meaning = Result<Vec<String>, super::Misread>;

#[derive(Debug, Clone, Default)]
pub struct Explanation {
    /// Of a plain-English action: one, or none.
    pub action: Vec<Meaning>,
    /// One for each line of `expected` that is not only a label.
    pub expected: Vec<Meaning>,
    /// The step is valid, and nothing in it is left to a model or a person.
    pub runs_alone: bool,
}

impl Explanation {
    pub fn of(step: &Step, library: &Library) -> Self {
        if !matches!(step.command.verb.op, Op::Interact | Op::Agent(_)) && step.expected.is_none() {
            return Self { runs_alone: true, ..Self::default() };
        }
        let task = Task::of(step, &library.vocabulary);
        let meaning = |reading: &Reading| match reading {
            Ok(tasks) => Ok(tasks.iter().map(|task| line(task, library)).collect()),
            Err(misread) => Err(misread.clone()),
        };
        Self {
            action: task.reading.iter().map(meaning).collect(),
            expected: task.expectations.iter().map(meaning).collect(),
            runs_alone: task.unread().is_none(),
        }
    }

    /// Of pre- or postconditions, one on each line.
    pub fn of_conditions(text: &str, library: &Library) -> Vec<Meaning> {
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        lines.flat_map(|line| Self::of(&Step::expecting(line, 0), library).expected).collect()
    }
}

fn line(task: &Task, library: &Library) -> String {
    let Task { step, only_if, unless, .. } = task;
    let mut text = step.summary();
    for (name, value) in step.command.data("with").entries() {
        text += &format!(", {name} “{}”", value.inline());
    }
    text.extend(step.nth.map(|nth| format!(", match {nth}")));
    text.extend(step.timeout.map(|time| format!(", within {}", humantime::format_duration(time))));
    for selector in [Some(&step.command.target), step.within.as_ref()].into_iter().flatten() {
        if let Some(name) = phrase::name_of_selector(selector) {
            text = text.replace(&format!("“{selector}”"), name);
        }
    }
    // The environment's data may hold a password that the reader is not meant to see.
    for password in library.passwords_in(&step.command).into_iter().filter(|it| !it.is_empty() && !it.starts_with("${"))
    {
        text = text.replace(&format!("“{password}”"), MASK);
    }
    for (word, test) in only_if.iter().map(|test| ("if", test)).chain(unless.iter().map(|test| ("unless", test))) {
        if let Test::Check(check) = test {
            text += &format!(", {word}: {}", line(check, library));
        }
    }
    text
}
