//! The steps that need no browser.

mod cookies;
mod database;
mod http;
mod log;
mod readings;
mod script;

use std::collections::BTreeMap;

pub(super) use cookies::{Jar, cookie_header};
pub(super) use log::Marks;

use super::{Instruction, Judgement, Performer};
use crate::case::catalogue::server::Op;
use crate::case::{Command, Comparison, Found, Node, Value};
use crate::probe::{self, json};
use crate::run::{Check, Outcome, publish};

impl Performer<'_> {
    /// `written` is the command before its variables were replaced.
    pub(super) async fn on_server(&mut self, op: Op, written: &Command, instruction: &Instruction<'_>) -> Judgement {
        let Instruction { command, timeout, .. } = instruction;
        let judged = match op {
            Op::Http => self.request(command, *timeout).await,
            Op::Script => self.script(written, command, *timeout).await,
            Op::DbQuery => self.query(&written.target, command, *timeout).await,
            Op::LogCheck => self.check_logs(command, *timeout).await,
            Op::Compare => Ok(self.compare(written, command)),
        };
        let mut judgement = judged.unwrap_or_else(|early| early);
        // A check that got no answer has failed too, and `continue_on_error` must not forgive it.
        judgement.is_failed_check |= judgement.outcome == Outcome::Failed && (command.is_check() || op == Op::Script);
        judgement
    }

    fn compare(&mut self, written: &Command, command: &Command) -> Judgement {
        let (value, comparison) = (&command.target, Comparison::of(&command.fields));
        let is_of_parts = ["contains", "not_contains", "length"].iter().any(|key| command.fields.get(key).is_some());
        let list = json::read(value).ok().filter(|json| is_of_parts && json.is_list());
        // A number, a null, a list or a map from an API or a database is still one.
        let typed =
            self.expand_node(&Node::text(&written.target)).ok().filter(|it| !matches!(it.value, Value::Text(_)));
        let found = Found::One(typed.or(list).unwrap_or_else(|| Node::text(value)));
        let passed = comparison.holds(&found);
        Judgement::of_checks(vec![self.check(written.target.trim(), passed, &comparison, &found)])
    }

    /// A value under a name such as `$.token` is a secret, whoever made it.
    pub(super) fn check(&mut self, name: &str, passed: bool, comparison: &Comparison, found: &Found) -> Check {
        if !passed {
            comparison.0.iter().for_each(|(_, operand)| self.hide_under(name, operand));
            if let Found::One(value) | Found::Matches(value) = found {
                self.hide_under(name, value);
            }
        }
        let found = (!passed).then(|| self.foreign(&found.describe()));
        Check { name: name.to_owned(), passed, expected: Some(comparison.describe()), found }
    }

    pub(super) fn foreign(&self, text: &str) -> String {
        self.redactor.redact_foreign(publish::searched(text))
    }
}

impl Judgement {
    /// Passes only if all of them did. The first that did not gives what was expected and found.
    pub(super) fn of_checks(checks: Vec<Check>) -> Self {
        let failed: Vec<&Check> = checks.iter().filter(|check| !check.passed).collect();
        let Some(first) = failed.first() else { return Self::passed() };
        let names: Vec<String> = failed.iter().map(|check| format!("“{}”", check.name)).collect();
        let message = format!("Not as expected: {}.", names.join(", "));
        let (expected, found) = (first.expected.clone().unwrap_or_default(), first.found.clone().unwrap_or_default());
        let mismatch = (first.expected.is_some() || first.found.is_some())
            .then(|| crate::browser::Mismatch { expected, found, ..Default::default() }.into());
        let checks = if checks.len() > 1 { checks } else { Vec::new() };
        Self { mismatch, checks, ..Self::new(Outcome::Failed, message) }
    }
}

impl From<probe::Error> for Judgement {
    fn from(error: probe::Error) -> Self {
        match error {
            probe::Error::Blocked(reason) => Self::blocked(reason),
            probe::Error::Failed(reason) => Self::new(Outcome::Failed, reason.trim()),
        }
    }
}

/// Says that the environment lacks what a step names under `list`, and what it has.
fn not_among<T>(known: &BTreeMap<String, T>, list: &str, name: Option<&str>) -> String {
    let known: Vec<&str> = known.keys().map(String::as_str).collect();
    match name {
        _ if known.is_empty() => format!("The environment has no `{list}`. Add them in casebook.yaml."),
        Some(name) => format!("`{name}` is not among the environment's `{list}`: {}.", known.join(", ")),
        None => format!("Name one of the environment's `{list}`: {}.", known.join(", ")),
    }
}
