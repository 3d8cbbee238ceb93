//! Waiting for a page to change, and bounded polling for a slow result.

use super::{Context, Judged, Judgement, Performer};
use crate::case::Command;
use crate::run::task::Task;

impl<'a> Performer<'a> {
    pub(super) async fn watching(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        if task.step.waits_for_change || context.poll.is_some() {
            self.open_page().await?;
            return Err(Judgement::blocked("This version of Casebook cannot wait in this way."));
        }
        self.deed(task, context).await
    }

    pub(super) async fn polled(&mut self, command: &'a Command, context: &Context<'a>) -> Judged {
        self.command(command, context).await
    }
}
