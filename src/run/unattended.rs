//! Tells the cases that can run with nobody watching from those that need a person.

use std::cell::Cell;
use std::collections::HashSet;

use serde::Serialize;

use super::script::{Expectation, Item};
use super::{Phase, Plan, PlannedCase, Secrets};
use crate::case::Command;
use crate::project::ProjectPath;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct ManualCase {
    pub file: ProjectPath,
    pub title: String,
    pub reason: String,
}

impl Plan {
    /// Takes out each file with a case that could not be run and judged to its end.
    /// An invalid file stays, so that it blocks the run and is noticed.
    pub fn take_manual(&mut self, secrets: &Secrets) -> Vec<ManualCase> {
        let (mut manual, mut files) = (Vec::new(), HashSet::new());
        for case in self.cases.iter().filter(|case| case.problems.is_empty()) {
            if let Some(reason) = need_for_a_person(case, secrets)
                && files.insert(case.file.clone())
            {
                let reason = case.script.redactor(secrets.values(), &|name| secrets.get(name)).redact(&reason);
                manual.push(ManualCase { file: case.file.clone(), title: case.title.clone(), reason });
            }
        }
        self.cases.retain(|case| !files.contains(&case.file));
        manual
    }
}

fn need_for_a_person(case: &PlannedCase, secrets: &Secrets) -> Option<String> {
    let lack_in = |text: &str| {
        let lacks_secret = Cell::new(false);
        let secret = |name: &str| {
            lacks_secret.set(lacks_secret.get() || secrets.get(name).is_none());
            secrets.get(name)
        };
        let fault = case.script.variables.expand(text, &secret).err();
        fault.filter(|_| lacks_secret.get()).map(|fault| fault.to_string())
    };
    let lack_of = |item: &Item| {
        item.instructions().cloned().find_map(|mut instruction| instruction.texts_mut().find_map(|text| lack_in(text)))
    };
    (case.script.obstacle.clone())
        .or_else(|| case.script.items.iter().find_map(|item| unreadable(item).or_else(|| lack_of(item))))
        .or_else(|| lack_in("${base_url}"))
}

fn unreadable(item: &Item) -> Option<String> {
    match item.instruction.as_ref().map(|instruction| &instruction.command) {
        Some(Command::Interact) => Some(format!("Nothing can read “{}”.", item.listed.summary)),
        Some(Command::NotRunnable) => Some(format!("Nothing can run its `{}` step.", item.listed.verb)),
        // Such a precondition is listed as not checked, and the case runs.
        _ if item.listed.phase == Phase::Precondition => None,
        _ => item.expectations.iter().find_map(|expectation| match expectation {
            Expectation::Unread(text) => Some(format!("Nothing can judge “{text}”.")),
            _ => None,
        }),
    }
}
