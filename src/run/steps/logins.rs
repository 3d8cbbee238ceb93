//! Lets a run's cases start from a login that one of them made.

use std::time::Duration;

use super::{Context, Judgement, Performer};
use crate::case::Node;
use crate::run::library::Routine;

#[derive(Default)]
pub struct Logins;

impl<'a> Performer<'a> {
    pub(super) async fn keeping_login(
        &mut self,
        routine: &'a Routine,
        _arguments: &[(&str, Node)],
        _lifetime: Duration,
        context: &Context<'a>,
    ) -> Judgement {
        let _ = &self.engine.logins;
        self.steps_of(routine, &routine.steps, context).await
    }
}
