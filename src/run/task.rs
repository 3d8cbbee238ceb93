//! A step with its English read.

use super::agent::Sentence;
use super::library::Library;
use crate::case::catalogue::{Op, agent, device, page};
use crate::case::{Command, Condition, Evidence, Node, Step};
use crate::phrase::{self, Unread, Vocabulary};

/// What a sentence means, or else why it was not read.
pub type Reading = Result<Vec<Task>, Misread>;

#[derive(Debug, Clone)]
pub struct Misread {
    pub sentence: String,
    pub advice: String,
}

#[derive(Debug, Clone)]
pub enum Test {
    Comparison { left: String, right: String, is_equal: bool },
    Value(String),
    Check(Box<Task>),
}

#[derive(Debug, Clone)]
pub struct Task {
    /// Its texts may still hold references.
    pub step: Step,
    /// For a step in plain English: what its `action` says to do. For a device's stage or phase: its parts.
    pub reading: Option<Reading>,
    /// One for each line of `expected`, and then its `capture`.
    pub expectations: Vec<Reading>,
    /// An `ai_step`'s evidence, or else what an action that was not read says to verify.
    pub evidence: Vec<Reading>,
    /// A `download` with the checks on the file that a model's way must bring.
    pub awaited_file: Option<Command>,
    pub is_from_sentence: bool,
    pub only_if: Vec<Test>,
    pub unless: Vec<Test>,
}

impl Task {
    pub fn of(step: &Step, vocabulary: &Vocabulary) -> Self {
        let read = |sentence: &str, steps: Result<Vec<Node>, Unread>| {
            let misread = |advice: String| Misread { sentence: sentence.to_owned(), advice };
            let task = |node: &Node| match Step::read(node) {
                Ok(read) => {
                    Ok(Self { is_from_sentence: true, ..Self::of(&Step { line: step.line, ..read }, vocabulary) })
                }
                Err(problem) => Err(misread(format!("As it was read, {problem}; {}.", problem.fix))),
            };
            let steps = steps.map_err(|unread| Misread { advice: unread.to_string(), sentence: unread.sentence });
            steps?.iter().map(task).collect()
        };
        let test = |condition: &Condition| match condition.clone() {
            Condition::Comparison { left, right, is_equal } => Test::Comparison { left, right, is_equal },
            Condition::Value(reference) => Test::Value(reference),
            Condition::Check(check) => Test::Check(Self::of(&check, vocabulary).into()),
        };
        let sentence = step
            .action
            .as_deref()
            .filter(|_| matches!(step.command.verb.op, Op::Interact | Op::Agent(agent::Op::AiStep)));
        let data = step.data.as_deref().unwrap_or_default();
        let mut action = sentence.map(|sentence| phrase::action_with(data, sentence, vocabulary));
        let (mut evidence, mut awaited_file) = (Vec::new(), None);
        for piece in Evidence::of(&step.command).unwrap_or_default() {
            let unread =
                |sentence: &str, advice: &str| Err(Misread { sentence: sentence.into(), advice: advice.into() });
            match (piece, &mut action) {
                (Evidence::Measured(check), _) => evidence.push(read("", Ok(vec![check]))),
                (Evidence::Judged(sentence), _) => evidence.push(unread(&sentence, "It needs a model.")),
                (Evidence::File(file), action) => {
                    if !action.iter_mut().flatten().any(|steps| Evidence::check_download(&file, steps)) {
                        awaited_file = Step::read(&file).ok().map(|step| step.command);
                    }
                }
            }
        }
        if step.command.data("evidence_spec").items().is_empty() && matches!(action, Some(Err(_))) {
            let claim = sentence.and_then(|sentence| Sentence::of(sentence).claim);
            evidence.extend(claim.map(|claim| read(claim, phrase::expectation(claim, vocabulary))));
        }
        let done: Vec<Node> = action.iter().flatten().flatten().cloned().collect();
        let mut task = Self {
            step: step.clone(),
            reading: (sentence.zip(action).map(|(sentence, steps)| read(sentence, steps)))
                .or_else(|| super::lab::parts_of(step, vocabulary).map(Ok)),
            expectations: (step.expected.iter().flat_map(|text| text.lines()))
                .map(|sentence| read(sentence, phrase::expectation_after(&done, sentence, vocabulary)))
                .collect(),
            evidence,
            awaited_file,
            is_from_sentence: false,
            only_if: step.only_if.iter().map(test).collect(),
            unless: step.unless.iter().map(test).collect(),
        };
        if task.verifies_itself(vocabulary) || task.has_evidence() {
            task.expectations.retain(Result::is_ok);
        }
        task.expectations.extend(step.capture.iter().map(|capture| Ok(vec![Self::of(capture, vocabulary)])));
        task
    }

    /// True for an `ai_step` with an `evidence_spec`.
    pub fn has_evidence(&self) -> bool {
        !self.step.command.data("evidence_spec").items().is_empty()
    }

    /// True if all that it does is checked, which then decides where `expected` cannot be read.
    fn verifies_itself(&self, vocabulary: &Vocabulary) -> bool {
        let command = &self.step.command;
        let verifies = |name: &str| vocabulary.procedure(name).is_some_and(|it| it.name == name && it.verifies);
        match &self.reading {
            _ if device::compares_nothing(command) => false,
            Some(_) if command.is_check() => true,
            Some(reading) => reading.as_ref().is_ok_and(|parts| parts.iter().all(|it| it.verifies_itself(vocabulary))),
            None => command.is_check() || command.callee().is_some_and(verifies),
        }
    }

    /// The first thing that it does.
    pub fn first_command(&self) -> &Command {
        self.reading.iter().flatten().flatten().next().map_or(&self.step.command, Self::first_command)
    }

    pub fn is_dialog(&self) -> bool {
        self.step.command.verb.op == Op::Page(page::Op::Dialog)
    }

    /// The `dialog` steps with which tasks begin, and `then` if they are nothing else.
    /// A dialog stops its page, so its answer has to be known before the step that opens it.
    pub fn leading_dialogs<'a>(tasks: impl Iterator<Item = &'a Self>, then: &[&'a Command]) -> Vec<&'a Command> {
        let mut dialogs = Vec::new();
        for task in tasks.flat_map(|task| match &task.reading {
            Some(Ok(parts)) => parts,
            _ => std::slice::from_ref(task),
        }) {
            if !task.is_dialog() {
                return dialogs;
            }
            dialogs.push(&task.step.command);
        }
        [&dialogs, then].concat()
    }

    pub fn logs_in(&self, library: &Library) -> bool {
        let callee = self.first_command().callee().and_then(|name| library.routine(name).ok());
        callee.is_some_and(|routine| routine.procedure.is_login())
    }

    /// The first of its own sentences that was not read.
    pub fn unread(&self) -> Option<&Misread> {
        self.reading.iter().chain(&self.expectations).chain(&self.evidence).find_map(|reading| reading.as_ref().err())
    }

    /// The tasks of its conditions and sentences.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let checks = self.only_if.iter().chain(&self.unless).filter_map(|test| match test {
            Test::Check(check) => Some(&**check),
            _ => None,
        });
        checks.chain(self.reading.iter().chain(&self.expectations).chain(&self.evidence).flatten().flatten())
    }

    /// Itself, its parts, and theirs.
    pub fn with_parts(&self) -> Box<dyn Iterator<Item = &Self> + Send + '_> {
        Box::new(std::iter::once(self).chain(self.parts().flat_map(Self::with_parts)))
    }
}
