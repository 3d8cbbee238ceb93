//! Bounded polling: the five doubling waits that a step has for its outcome, whoever judges that.

use std::time::Duration;

use humantime::format_duration;
use tokio::time::Instant;

use super::agent::fresh_lines;
use super::{Judged, Judgement, Performer};
use crate::case::DEFAULT_TIMEOUT;
use crate::run::{Classification, Outcome};

const ROUNDS: u32 = 5;

pub(super) struct Episode {
    first_wait: Duration,
    start: Instant,
    /// From 1.
    pub round: u32,
    round_end: Instant,
    reloads: u32,
    was_just_reloaded: bool,
    /// The last round whose lateness has been reported.
    excused: u32,
}

impl Episode {
    pub fn new(first_wait: Duration) -> Self {
        let start = Instant::now();
        let round_end = start + first_wait;
        Self { first_wait, start, round: 1, round_end, reloads: 0, was_just_reloaded: false, excused: 1 }
    }

    pub fn is_in_last_round(&self) -> bool {
        self.round == ROUNDS
    }

    /// Of this round, in the whole hundredths that a message can show.
    pub fn left(&self) -> Duration {
        let left = self.round_end.saturating_duration_since(Instant::now());
        Duration::from_millis((left.as_millis() as u64).next_multiple_of(10))
    }

    /// A further check of the step gets a fair look even at a round's end.
    pub fn time_for_a_check(&self) -> Duration {
        self.left().max(self.first_wait.min(DEFAULT_TIMEOUT))
    }

    /// Adds a warning to an outcome that came after the first round.
    pub fn note_lateness(&mut self, judgement: &mut Judgement) {
        if std::mem::replace(&mut self.excused, self.round) < self.round {
            let kind = if self.was_just_reloaded {
                Classification::TransientRendering
            } else {
                Classification::TransientDelay
            };
            judgement.add(Judgement::new(Outcome::Warning, format!("It came only in {self}.")).classified(kind));
        }
    }

    /// What the last look comes to. A failure has had all the rounds.
    pub fn ended_with(&mut self, mut judgement: Judgement) -> Judgement {
        if judgement.outcome.is_pass() {
            self.note_lateness(&mut judgement);
        }
        if judgement.outcome == Outcome::Failed { self.timed_out(judgement) } else { judgement }
    }

    pub fn timed_out(&self, failure: Judgement) -> Judgement {
        let message = format!("performance_timeout in {self}. {}", failure.message);
        Judgement { message, ..failure }.classified(Classification::PerformanceTimeout)
    }
}

impl std::fmt::Display for Episode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { round, reloads, .. } = self;
        let waited = format_duration(Duration::from_millis(self.start.elapsed().as_millis() as u64 / 100 * 100));
        let first_wait = format_duration(self.first_wait);
        write!(f, "round {round} of {ROUNDS} (the first of {first_wait}), after {waited} and {reloads} reloads")
    }
}

impl Performer<'_> {
    /// With `reloads`, the same address is loaded again first, and the session keeps what that wipes.
    pub(super) async fn begin_next_round(&mut self, episode: &mut Episode, reloads: bool) -> Judged<()> {
        if reloads {
            let page = self.open_page().await?;
            // The browser's error page has no snapshot, and a reload may well mend it.
            let (before, faults) = (page.snapshot(None).await.unwrap_or_default(), page.faults_of_document());
            page.within_fence(page.reload(DEFAULT_TIMEOUT), DEFAULT_TIMEOUT, false).await?;
            let after = page.snapshot(None).await.unwrap_or_default();
            let wiped = &mut self.session().wiped;
            wiped.lines.extend(fresh_lines(&after.lines, &before.lines));
            wiped.faults.console.extend(faults.console);
            wiped.faults.failed_requests.extend(faults.failed_requests);
        }
        (episode.reloads, episode.was_just_reloaded) = (episode.reloads + u32::from(reloads), reloads);
        episode.round_end = Instant::now() + episode.first_wait * 2_u32.pow(episode.round);
        episode.round += 1;
        Ok(())
    }
}
