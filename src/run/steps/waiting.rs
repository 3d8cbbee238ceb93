//! Waiting for a page to change, and bounded polling for a slow result.

use std::time::Duration;

use humantime::format_duration;
use tokio::time::{Instant, sleep};

use super::absence::is_of_absence;
use super::episode::Episode;
use super::{Context, Judged, Judgement, Performer, on_heap};
use crate::case::catalogue::{Op, page::Op as OnPage};
use crate::case::{Command, DEFAULT_TIMEOUT, Step};
use crate::run::Outcome;
use crate::run::task::Task;

/// A check on the server answers at once, so within a round it is asked again this often.
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(1);

impl<'a> Performer<'a> {
    /// Does a step's own work, and with `wait_for_content_change` waits until that shows.
    pub(super) async fn watching(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        if !task.step.waits_for_change {
            return self.deed(task, context).await;
        }
        on_heap(|| self.until_change(task, context)).await
    }

    async fn until_change(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        let before = self.open_page().await?.fingerprint().await?;
        let mut judgement = self.deed(task, context).await?;
        let timeout = context.timeout.unwrap_or(DEFAULT_TIMEOUT);
        if judgement.outcome.is_pass() && !self.open_page().await?.wait_for_change(before, timeout).await? {
            let message = format!("The page's text did not change within {}.", format_duration(timeout));
            judgement.add(Judgement { is_failed_check: true, ..Judgement::new(Outcome::Failed, message) });
        }
        Ok(judgement)
    }

    /// Only a check is ever polled, so nothing is clicked twice.
    pub(super) async fn polled(&mut self, step: &'a Step, context: &Context<'a>) -> Judged {
        let command = &step.command;
        let is_asked_for = step.poll.is_some() && step.expected.is_none() && command.may_be_polled();
        // An assistant's answer has had its rounds.
        let is_polled = (is_asked_for || command.is_check() && command.is_repeatable()) && !self.agent.is_answered;
        let Some(first_wait) = context.poll.filter(|_| is_polled) else { return self.command(command, context).await };
        on_heap(|| self.in_rounds(command, context, first_wait)).await
    }

    async fn in_rounds(&mut self, command: &'a Command, context: &Context<'a>, first_wait: Duration) -> Judged {
        let is_on_page = matches!(command.verb.op, Op::Page(_));
        // A reload would wipe a message that is to go away by itself.
        let may_reload = is_on_page
            && !matches!(command.verb.op, Op::Page(OnPage::CheckRules | OnPage::Capture))
            && !is_of_absence(&self.instruction(command, context)?.command);
        let mut seen = if may_reload { Some(self.open_page().await?.fingerprint().await?) } else { None };
        let mut episode = self.episode.take().unwrap_or_else(|| Episode::new(first_wait));
        let judgement = loop {
            let judgement = self.round(command, context, episode.time_for_a_check(), is_on_page).await?;
            if !matches!(judgement.outcome, Outcome::Failed | Outcome::Inconclusive) || episode.is_in_last_round() {
                break judgement;
            }
            let is_unchanged = may_reload && seen == Some(self.open_page().await?.fingerprint().await?);
            self.begin_next_round(&mut episode, is_unchanged).await?;
            if may_reload {
                seen = Some(self.open_page().await?.fingerprint().await?);
            }
        };
        let judgement = episode.ended_with(judgement);
        self.episode = Some(episode);
        Ok(judgement)
    }

    /// Ends the moment that the check holds.
    async fn round(&mut self, command: &'a Command, context: &Context<'a>, wait: Duration, is_on_page: bool) -> Judged {
        if is_on_page {
            return self.command(command, &Context { timeout: Some(wait), ..context.clone() }).await;
        }
        let end = Instant::now() + wait;
        loop {
            let judgement = self.command(command, context).await?;
            if judgement.outcome != Outcome::Failed || Instant::now() >= end {
                return Ok(judgement);
            }
            sleep((wait / 10).min(LONGEST_PAUSE)).await;
        }
    }
}
