//! Tells the cases that can run with nobody watching from those that need a person.

use std::collections::HashSet;

use serde::Serialize;

use super::agent::Traces;
use super::variables::Fault;
use super::{Outcome, Plan, PlannedCase, Secrets, survey};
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
            if let Some(reason) = case.hindrance(secrets)
                && files.insert(case.path.clone())
            {
                manual.push(ManualCase { file: case.path.clone(), title: case.title.clone(), reason });
            }
        }
        self.cases.retain(|case| !files.contains(&case.path));
        manual
    }
}

impl PlannedCase {
    /// Why it could not be run and judged to its end, as far as that is known beforehand.
    pub fn hindrance(&self, secrets: &Secrets) -> Option<String> {
        let reason = need_for_a_person(self, secrets)?;
        Some(self.script.redactor(secrets.values(), &|name| secrets.get(name)).redact(&reason))
    }
}

fn need_for_a_person(case: &PlannedCase, secrets: &Secrets) -> Option<String> {
    let (script, secret) = (&case.script, &|name: &str| secrets.get(name));
    let lacking_secret = |fault: &Fault| matches!(fault, Fault::NoSecret(_));
    let mut need = match &script.obstacle {
        Some((Outcome::Skipped, _)) => return None,
        Some((_, reason)) => Some(reason.clone()),
        None => script.variables.expand("${base_url}", secret).err().filter(lacking_secret).map(|it| it.to_string()),
    };
    survey::walk(script, secret, &mut |stop| {
        // Such a precondition is listed as not checked, and the case runs.
        if need.is_some() || stop.item.1.is_unchecked() {
            return;
        }
        let (task, command) = (stop.task, &stop.task.step.command);
        let callee = script.library.callee(command).ok().flatten();
        let arguments = callee.and_then(|routine| routine.arguments(command).ok()).into_iter().flatten();
        let mut faults = stop.faults(secret);
        faults.extend(arguments.filter_map(|(_, written)| stop.variables.expand_node(&written, secret).err()));
        let is_traced = || Traces::path_for(&script.path).is_ok_and(|path| script.library.project().exists(&path));
        let unjudged = task.expectations.iter().chain(&task.evidence).find_map(|reading| reading.as_ref().err());
        let unread = task.reading.as_ref().filter(|reading| reading.is_err() && !script.has_model && !is_traced());
        need = match (unread, unjudged.filter(|_| !script.has_model)) {
            (Some(Err(unread)), _) => Some(format!("Nothing can read “{}”.", unread.sentence)),
            (_, Some(unread)) => Some(format!("Nothing can judge “{}”.", unread.sentence)),
            _ => faults.into_iter().find(lacking_secret).map(|fault| fault.to_string()),
        };
    });
    need
}
