//! The long form's procedures and the device's checks have defaults, so one whose key is misnamed would do something else.

use super::{Judgement, Performer};
use crate::case::catalogue::{Family, Op};
use crate::case::{Procedure, Step};
use crate::run::Outcome;

/// The keys that played no part in a step, those that it takes, and the best that it can come to.
type Doubt<'s> = (Vec<&'s str>, Vec<&'s str>, Outcome);

impl Performer<'_> {
    pub(super) fn doubt_ignored_keys(&self, step: &Step, judgement: &mut Judgement) {
        let Some((ignored, taken, outcome)) = self.doubt(step).filter(|(ignored, ..)| !ignored.is_empty()) else {
            return;
        };
        if judgement.outcome.is_pass() {
            let takes = if taken.is_empty() { String::new() } else { format!(" It takes `{}`.", taken.join("`, `")) };
            let message = format!(
                "`{}` takes no `{}`, so it may not have done what was meant.{takes} Start a key of your own with `x-`.",
                step.command.verb.name,
                ignored.join("` or `")
            );
            judgement.add(Judgement::new(outcome, message));
        }
    }

    fn doubt<'s>(&'s self, step: &'s Step) -> Option<Doubt<'s>> {
        let (command, others) = (&step.command, step.other_keys.iter().map(String::as_str));
        match command.verb.op {
            Op::Device(_) if command.verb.family == Family::Check => {
                let taken = command.verb.fields.iter().map(|field| field.key).collect();
                Some((others.collect(), taken, Outcome::Inconclusive))
            }
            Op::LongForm => {
                let procedure: &Procedure = &self.library.callee(command).ok()??.procedure;
                let taken: Vec<&str> = procedure.parameters.iter().map(|it| it.name.as_str()).collect();
                // Without parameters, there is nothing that the target could have been meant for.
                let has_target = !command.target.is_empty();
                let is_stray = has_target && !taken.is_empty() && !taken.contains(&"target") && !procedure.is_login();
                let ignored = others.filter(|key| !taken.contains(key)).chain(is_stray.then_some("nav_target"));
                let ignored = ignored.collect();
                // An action that was given all its arguments has done as it was told, and a login proves itself.
                let is_given = |name: &&str| command.fields.get(name).is_some() || *name == "target" && has_target;
                let is_sound = procedure.is_login() || !procedure.verifies && taken.iter().all(is_given);
                Some((ignored, taken, if is_sound { Outcome::Warning } else { Outcome::Inconclusive }))
            }
            _ => None,
        }
    }
}
