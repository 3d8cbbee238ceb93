//! A step's `expect` and `remember`, for any kind of answer.

use crate::case::{Command, Comparison, Found, Node, Subject, Value};
use crate::run::steps::{Judged, Judgement, Performer};
use crate::run::{Check, Outcome};

pub trait Answer {
    fn subject(text: &str) -> Result<Subject, (String, String)>;

    /// The error says why nothing at all can be said of the subject.
    fn find(&self, subject: &Subject) -> Result<Found, String>;

    fn satisfies(&self, _: &Subject, comparison: &Comparison, found: &Found) -> bool {
        comparison.holds(found)
    }
}

pub fn at_path(nodes: Vec<Node>, may_match_several: bool) -> Found {
    match may_match_several {
        true => Found::Matches(Value::List(nodes).into()),
        false => nodes.into_iter().next().map_or(Found::Nothing, Found::One),
    }
}

impl Performer<'_> {
    /// What can be remembered is, even if a check fails, so that cleanup can remove what the step has made.
    pub(super) fn read<A: Answer>(&mut self, command: &Command, answer: &A, mut checks: Vec<Check>) -> Judged {
        let subject =
            |text: &str| A::subject(text).map_err(|(fault, fix)| Judgement::blocked(format!("{fault}; {fix}.")));
        for (key, expected) in command.data("expect").entries() {
            let subject = subject(key)?;
            let comparison = subject.comparison(expected);
            checks.push(match answer.find(&subject) {
                Ok(found) => self.check(key, answer.satisfies(&subject, &comparison, &found), &comparison, &found),
                Err(reason) => Check { found: Some(reason), ..self.check(key, false, &comparison, &Found::Nothing) },
            });
        }
        let mut judgement = Judgement::of_checks(checks);
        for (name, source) in command.data("remember").entries() {
            let source = source.inline();
            let value = match answer.find(&subject(&source)?) {
                Ok(Found::One(value)) => Ok(value),
                // A filter usually picks one item, and a wildcard asks for a list.
                Ok(Found::Matches(all)) if source.contains('*') || all.items().len() > 1 => Ok(all),
                Ok(Found::Matches(all)) if all.items().len() == 1 => Ok(all.items()[0].clone()),
                Ok(_) => Err("nothing".to_owned()),
                Err(reason) => Err(reason),
            };
            match value {
                Ok(value) => {
                    self.hide_under(&source, &value);
                    self.remember(name, value);
                }
                Err(_) if judgement.is_stop() => {}
                Err(found) => {
                    let message = format!("There is no `{source}` to remember as `{name}`; found {found}.");
                    judgement.add(Judgement::new(Outcome::Failed, message));
                }
            }
        }
        Ok(judgement)
    }
}
