//! Everything that one case will do, in order, with its English read.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use super::variables::{SecretLookup, Variables};
use super::{Phase, PlannedStep, Redactor};
use crate::case::catalogue::Family;
use crate::case::{Command, DEFAULT_TIMEOUT, Node, Step};
use crate::phrase::{self, Reading};

/// Masking a shorter text would hide ordinary words.
const SHORTEST_TYPED_PASSWORD: usize = 4;

/// One thing to do in the browser. Its texts may still hold references.
#[derive(Debug, Clone)]
pub struct Instruction {
    pub command: Command,
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    pub timeout: Duration,
}

#[derive(Debug, Clone)]
pub enum Expectation {
    Read(Instruction),
    Unread(String),
}

/// A step, a precondition or a postcondition.
#[derive(Debug, Clone)]
pub struct Item {
    pub listed: PlannedStep,
    /// The file that it comes from, unless that is the case's own.
    pub file: Option<String>,
    pub line: u32,
    pub instruction: Option<Instruction>,
    pub expectations: Vec<Expectation>,
    pub continue_on_error: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Script {
    pub items: Vec<Item>,
    pub variables: Variables,
    /// A folder to serve as the base URL.
    pub site: Option<PathBuf>,
    /// Why the case, though valid, cannot be run.
    pub obstacle: Option<String>,
}

impl Instruction {
    fn from_reading(Reading { command, within }: Reading, timeout: Duration) -> Self {
        Self { command, within, nth: None, timeout }
    }

    pub fn is_check(&self) -> bool {
        use Command::{ExpectNoText, ExpectText, ExpectUrl, ExpectValue};
        matches!(self.command, ExpectText { .. } | ExpectNoText { .. } | ExpectValue { .. } | ExpectUrl { .. })
    }

    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let (first, second) = match &mut self.command {
            Command::Open { url: text }
            | Command::ExpectUrl { url: text }
            | Command::Click { label: text }
            | Command::DoubleClick { label: text }
            | Command::Hover { label: text }
            | Command::Check { label: text }
            | Command::Uncheck { label: text }
            | Command::Press { key: text }
            | Command::ExpectText { text }
            | Command::ExpectNoText { text } => (Some(text), None),
            Command::Fill { label, value }
            | Command::Select { label, value }
            | Command::ExpectValue { label, value } => (Some(label), Some(value)),
            Command::Interact | Command::NotRunnable => (None, None),
        };
        first.into_iter().chain(second).chain(&mut self.within)
    }
}

impl Expectation {
    fn of(sentence: &str, timeout: Duration) -> Self {
        match phrase::expectation(sentence.trim_start_matches(['-', '*', '•'])) {
            Some(reading) => Self::Read(Instruction::from_reading(reading, timeout)),
            None => Self::Unread(sentence.to_owned()),
        }
    }
}

impl Item {
    pub fn steps(phase: Phase, file: Option<&str>, steps: &[Step]) -> Vec<Self> {
        steps.iter().map(|step| Self::step(phase, file, step)).collect()
    }

    pub fn conditions(phase: Phase, case: &Node, sentences: &[String]) -> Vec<Self> {
        let key = if phase == Phase::Precondition { "preconditions" } else { "postconditions" };
        let line = case.get(key).map_or(0, |node| node.line);
        sentences.iter().map(|sentence| Self::condition(phase, line, sentence)).collect()
    }

    fn step(phase: Phase, file: Option<&str>, step: &Step) -> Self {
        let written = Instruction {
            command: step.command.clone(),
            within: step.within.clone(),
            nth: step.nth,
            timeout: step.timeout,
        };
        let instruction = match step.verb.family {
            Family::PlainEnglish => step.action.as_deref().map(|sentence| match phrase::instruction(sentence) {
                Some(Reading { command, within }) => {
                    Instruction { command, within: within.or(written.within), ..written }
                }
                None => written,
            }),
            _ => Some(written),
        };
        let verifies_itself = instruction.as_ref().is_some_and(Instruction::is_check);
        let expectations = (step.expected.iter().flat_map(|text| text.lines()))
            .map(|sentence| Expectation::of(sentence, step.timeout))
            .filter(|expectation| !(verifies_itself && matches!(expectation, Expectation::Unread(_))));
        Self {
            listed: PlannedStep {
                phase,
                verb: step.verb.name.into(),
                summary: step.summary.clone(),
                action: step.action.clone(),
                expected: step.expected.clone(),
            },
            file: file.map(str::to_owned),
            line: step.line,
            instruction,
            expectations: expectations.collect(),
            continue_on_error: step.continue_on_error,
        }
    }

    fn condition(phase: Phase, line: u32, sentence: &str) -> Self {
        Self {
            listed: PlannedStep {
                phase,
                verb: phase.as_str().into(),
                summary: sentence.into(),
                action: None,
                expected: None,
            },
            file: None,
            line,
            instruction: None,
            expectations: vec![Expectation::of(sentence, DEFAULT_TIMEOUT)],
            continue_on_error: false,
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.instruction.iter().chain(self.expectations.iter().filter_map(|expectation| match expectation {
            Expectation::Read(instruction) => Some(instruction),
            Expectation::Unread(_) => None,
        }))
    }
}

impl Script {
    /// Hides `secrets`, the case's password, and whatever it types into a field that is called a password.
    pub fn redactor<'a>(&self, secrets: impl Iterator<Item = &'a str>, lookup: SecretLookup) -> Redactor {
        let is_password = |label: &str| label.trim_end_matches([' ', ':', '*']).to_lowercase().ends_with("password");
        let typed =
            self.items.iter().flat_map(Item::instructions).filter_map(|instruction| match &instruction.command {
                Command::Fill { label, value } | Command::ExpectValue { label, value } if is_password(label) => {
                    Some(value)
                }
                _ => None,
            });
        let expand = |text: &str| self.variables.expand(text, lookup).ok();
        let typed = typed.filter_map(|value| expand(value)).filter(|value| value.len() >= SHORTEST_TYPED_PASSWORD);
        let credentials = ["${password}", "${credentials.password}"].into_iter().filter_map(expand);
        let hidden: Vec<String> = secrets.map(str::to_owned).chain(typed).chain(credentials).collect();
        Redactor::new(hidden.iter().map(String::as_str))
    }
}
