//! Everything that one case will do, in order.

use std::path::PathBuf;
use std::sync::Arc;

use super::handover::Handover;
use super::lab::DevicePlan;
use super::library::Library;
use super::survey::{self, Stop};
use super::targets::Targets;
use super::task::Task;
use super::variables::{SecretLookup, Variables};
use super::{Outcome, Phase, PlannedStep, Redactor, Runner};
use crate::case::catalogue::{Op, page, server};
use crate::case::{Case, Node, Step, credentials};
use crate::project::ProjectPath;

/// A step, a precondition or a postcondition, as a report lists it.
#[derive(Debug, Clone)]
pub struct Item {
    pub listed: PlannedStep,
    /// The file that it comes from, unless that is the case's own.
    pub file: Option<String>,
    pub work: Work,
}

#[derive(Debug, Clone)]
pub enum Work {
    Task(Arc<Task>),
    /// The `undo` of the procedures that the item at this index called.
    Undo(usize),
    Handover(Handover),
}

#[derive(Debug, Clone, Default)]
pub struct Script {
    /// The case's own.
    pub path: ProjectPath,
    /// A model is to take what the grammar cannot read.
    pub has_model: bool,
    pub items: Vec<Item>,
    pub library: Arc<Library>,
    pub variables: Variables,
    pub targets: Arc<Targets>,
    pub device: Option<DevicePlan>,
    /// A folder to serve as the base URL.
    pub site: Option<PathBuf>,
    /// The verdict of a case that, though valid, is not run, and the reason.
    pub obstacle: Option<(Outcome, String)>,
}

/// What runs before and after a case's own steps.
#[derive(Default)]
pub struct Surroundings {
    pub device: Option<DevicePlan>,
    pub opening: Vec<Item>,
    pub closing: Vec<Item>,
}

impl Item {
    pub fn steps(phase: Phase, file: Option<&str>, steps: &[Step], library: &Library) -> Vec<Self> {
        let item = |step: &Step| Self {
            listed: PlannedStep {
                phase,
                verb: step.command.verb.name.into(),
                summary: step.summary(),
                action: step.action.clone(),
                expected: step.expected.clone(),
            },
            file: file.map(str::to_owned),
            work: Work::Task(Task::of(step, &library.vocabulary).into()),
        };
        steps.iter().map(item).collect()
    }

    fn conditions(phase: Phase, case: &Node, sentences: &[String], library: &Library) -> Vec<Self> {
        let key = if phase == Phase::Precondition { "preconditions" } else { "postconditions" };
        let line = case.get(key).map_or(0, |node| node.line);
        let item = |sentence: &String| Self {
            listed: PlannedStep::of(phase, sentence.clone()),
            file: None,
            work: Work::Task(Task::of(&Step::expecting(sentence, line), &library.vocabulary).into()),
        };
        sentences.iter().map(item).collect()
    }

    pub fn task(&self) -> Option<&Task> {
        match &self.work {
            Work::Task(task) => Some(task),
            Work::Undo(_) | Work::Handover(_) => None,
        }
    }

    /// True for a precondition that nothing can read.
    pub fn is_unchecked(&self) -> bool {
        self.listed.phase == Phase::Precondition && self.task().is_some_and(|task| task.unread().is_some())
    }
}

impl Script {
    pub fn of(case: &Case, document: &Node, around: Surroundings, library: Arc<Library>) -> Self {
        let mut steps = Item::steps(Phase::Step, None, &case.steps, &library);
        let logs_in = steps.first().and_then(Item::task).is_some_and(|task| task.logs_in(&library));
        let (device, mut closing) = (around.device, around.closing);
        let mut items = device.as_ref().map(|device| device.stages(&library)).unwrap_or_default();
        items.extend(around.opening);
        items.extend(steps.drain(..usize::from(logs_in)));
        items.extend(Item::conditions(Phase::Precondition, document, &case.preconditions, &library));
        items.extend(steps);
        items.extend(Item::conditions(Phase::Postcondition, document, &case.postconditions, &library));
        if let Some(device) = &device {
            items.iter_mut().chain(&mut closing).for_each(|item| device.expand(item, &library));
        }
        let has_undo = |item: &Item| item.task().is_some_and(|task| library.callees(task).any(|it| it.has_undo));
        let undo = |(at, item): (usize, &Item)| Item {
            listed: PlannedStep::of(Phase::Undo, item.listed.summary.clone()),
            file: None,
            work: Work::Undo(at),
        };
        let undos: Vec<Item> = items.iter().enumerate().rev().filter(|(_, item)| has_undo(item)).map(undo).collect();
        items.extend(undos.into_iter().chain(closing));
        let mut variables = Variables::default();
        library.announce(items.iter().filter_map(Item::task), &mut variables);
        Self { items, targets: library.targets.clone(), library, variables, device, ..Self::default() }
    }

    /// What the case needs in order to run, and the targets of its `log_check` steps.
    pub fn needs(&self) -> (Option<Runner>, Vec<String>) {
        let (mut runner, mut logs) = (None, Vec::new());
        survey::walk(self, &|_| None, &mut |Stop { task, .. }| {
            let command = &task.step.command;
            match command.verb.op {
                _ if self.library.needs_page(command) => runner = Some(Runner::Browser),
                _ if matches!(task.reading, Some(Err(_))) => runner = Some(Runner::Browser),
                Op::Server(_) | Op::Device(_) => runner = runner.or(Some(Runner::Server)),
                _ => {}
            }
            logs.extend(
                (command.verb.op == Op::Server(server::Op::LogCheck)).then(|| command.target.trim().to_owned()),
            );
        });
        (runner, logs)
    }

    pub fn has_captures(&self) -> bool {
        let mut has_one = false;
        survey::walk(self, &|_| None, &mut |stop| {
            has_one |= stop.task.step.command.verb.op == Op::Page(page::Op::Capture)
        });
        has_one
    }

    /// Hides `secrets`, the case's password, and whatever its steps use as a credential.
    pub fn redactor<'a>(&self, secrets: impl Iterator<Item = &'a str>, lookup: SecretLookup) -> Redactor {
        let mut redactor = Redactor::new(secrets);
        for reference in ["${password}", "${credentials.password}"] {
            self.variables.expand(reference, lookup).iter().for_each(|password| redactor.hide(password));
        }
        survey::walk(self, lookup, &mut |Stop { task, variables, .. }| {
            let mut written = self.library.passwords_in(&task.step.command);
            task.step.for_each.iter().for_each(|items| credentials::collect_sent("", items, &mut written));
            task.unread().iter().for_each(|unread| credentials::collect_in_text(&unread.sentence, &mut written));
            let values = written.into_iter().filter_map(|text| variables.expand(text, lookup).ok());
            values.for_each(|password| redactor.hide_typed(&password));
        });
        redactor
    }
}
