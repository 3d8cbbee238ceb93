//! The portal library's and the device's checks have defaults, so one whose key is misnamed would check something else.

use super::{Judgement, Performer};
use crate::case::catalogue::{Family, Op};
use crate::case::{Procedure, Step};
use crate::run::Outcome;

impl Performer<'_> {
    /// Such a check does not pass while its step has a key that played no part in it.
    pub(super) fn doubt_ignored_keys(&self, step: &Step, judgement: &mut Judgement) {
        let Some((ignored, taken)) = self.ignored_and_taken(step).filter(|(ignored, _)| !ignored.is_empty()) else {
            return;
        };
        if judgement.outcome.is_pass() {
            let takes = if taken.is_empty() { String::new() } else { format!(" It takes `{}`.", taken.join("`, `")) };
            let message = format!(
                "`{}` takes no `{}`, so it may have checked something else.{takes} Start a key of your own with `x-`.",
                step.command.verb.name,
                ignored.join("` or `")
            );
            judgement.add(Judgement::new(Outcome::Inconclusive, message));
        }
    }

    fn ignored_and_taken<'s>(&'s self, step: &'s Step) -> Option<(Vec<&'s str>, Vec<&'s str>)> {
        let (command, others) = (&step.command, step.other_keys.iter().map(String::as_str));
        match command.verb.op {
            Op::Device(_) if command.verb.family == Family::Check => {
                Some((others.collect(), command.verb.fields.iter().map(|field| field.key).collect()))
            }
            Op::LongForm => {
                let procedure: &Procedure = &self.library.callee(command).ok()??.procedure;
                let taken: Vec<&str> = procedure.parameters.iter().map(|it| it.name.as_str()).collect();
                // Without parameters, there is nothing that the target could have been meant for.
                let has_stray_target = !command.target.is_empty() && !taken.is_empty() && !taken.contains(&"target");
                let ignored = others.filter(|key| !taken.contains(key)).chain(has_stray_target.then_some("nav_target"));
                let ignored = ignored.collect();
                (procedure.verifies && !procedure.is_login()).then_some((ignored, taken))
            }
            _ => None,
        }
    }
}
