//! The steps that look at a page as a whole, and the findings that they and scripts file.

mod capture;
mod links;
mod masks;
mod rules;

pub use capture::Acceptances;

use super::{Instruction, Judged, Judgement, Performer};
use crate::case::Command;
use crate::case::catalogue::page::Op;
use crate::project::Revision;
use crate::run::{Observation, Observer, Outcome};

impl Performer<'_> {
    /// `written` is the command before its variables were replaced.
    pub(super) async fn inspect(&mut self, op: Op, written: &Command, instruction: &Instruction<'_>) -> Judged {
        // Opens the base URL if the case is nowhere yet.
        let mut judgement = self.on_page(op, instruction).await?;
        if judgement.outcome.is_pass() {
            let inspected = match op {
                Op::Capture => Box::pin(self.capture(written, instruction)).await,
                _ => Box::pin(self.check_rules(instruction)).await,
            };
            judgement.add(inspected.unwrap_or_else(|early| early));
        }
        Ok(judgement)
    }

    /// Gives an observation its key. A rule's title may be reworded, but a script's checks have no other name.
    pub(super) fn keyed(&self, observation: Observation) -> Observation {
        let Observation { checker, name, title, place, .. } = &observation;
        let check = if *checker == Observer::Script { title.as_str() } else { "" };
        let identity = self.redactor.redact(&[checker.as_str(), name, check, place].join("\n"));
        Observation { key: Revision::of(identity.as_bytes()).to_string(), ..observation }
    }

    /// The warning that stands for a failure whose finding is muted.
    pub(super) fn excuse(&self, observation: &Observation) -> Option<Judgement> {
        let reason = self.engine.settings.mutes.get(&observation.key).filter(|_| !observation.passed)?;
        Some(Judgement::new(
            Outcome::Warning,
            format!("“{}” does not hold, but is muted ({reason}).", observation.title),
        ))
    }
}
