//! Telling an assistant's answer from the rest of its page, and waiting for it.

use std::sync::LazyLock;
use std::time::Duration;

use humantime::format_duration;
use regex::Regex;
use tokio::time::{Instant, sleep};

use super::turns::{is_echo, is_reworded};
use super::{Agent, fresh_lines};
use crate::browser::{Mismatch, Snapshot, within_answer};
use crate::case::{Command, DEFAULT_TIMEOUT};
use crate::patterns::pattern;
use crate::run::Outcome;
use crate::run::steps::episode::Episode;
use crate::run::steps::{Context, Judged, Judgement, Performer};

/// An answer that has not grown for this long may be checked for what it holds.
const STILLNESS: Duration = Duration::from_secs(1);
/// How many times its stillness an answer may take to end, unless the step's `timeout` is longer.
const PATIENCE: u32 = 6;
const PAUSE: Duration = Duration::from_millis(200);
/// The checks of what a page says, as against those of its address and its controls.
const OF_CONTENT: &str = "expect_text expect_no_text expect_count expect_order expect_field expect_rows expect_cell \
    expect_column expect_sorted";

/// The last message that was sent, and the page before it.
#[derive(Clone)]
pub(in crate::run::steps) struct Exchange {
    pub message: String,
    pub before: Vec<String>,
    pub within: Option<String>,
}

/// An answer that may yet go on.
#[derive(Clone)]
pub(in crate::run::steps) struct OpenAnswer {
    lines: Vec<String>,
    still_since: Instant,
    /// The page no longer knows them for the message's once the case has hovered or scrolled.
    carriers: Vec<String>,
}

impl Agent<'_> {
    /// On the whole page, the question's own echo or an earlier answer could satisfy a check.
    pub fn scope_of(&self, check: &Command, within: Option<String>) -> Option<String> {
        let is_of_content = || {
            OF_CONTENT.split_whitespace().any(|verb| verb == check.verb.name)
                || check.verb.name == "expect_state" && check.text("value") == "visible"
        };
        if self.is_answered && is_of_content() { Some(within_answer(within)) } else { within }
    }
}

/// False for nothing, and for a sign that the assistant is still at work.
fn is_answer(answer: &Snapshot) -> bool {
    static AT_WORK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^.{0,60}(?:…|\.\.\.)$|^.{0,30}\b(?:thinking|typing|generating|loading)\W*$"));
    answer.lines.last().is_some_and(|last| !AT_WORK.is_match(last.trim()))
}

fn without_furniture(mut answer: Snapshot) -> Snapshot {
    static FURNITURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(?:button|textbox|icon|image) “|\w+:$)"));
    answer.lines.retain(|line| !FURNITURE.is_match(line));
    answer
}

impl Performer<'_> {
    /// The lines that have come since the last message, without that message, which must not answer itself.
    async fn lines_since_message(&mut self) -> Judged<Snapshot> {
        let Exchange { message, before, within } =
            self.session().chat.clone().ok_or_else(|| Judgement::blocked("Nothing was asked."))?;
        let page = self.open_page().await?.snapshot(within).await?;
        let mut lines = fresh_lines(&before, &page.lines);
        // What stands above the message is not its answer.
        lines.drain(..lines.iter().position(|line| is_echo(line.trim(), &message)).unwrap_or(0));
        let is_said = |&(at, line): &(usize, &str)| !is_echo(line, &message) || at > 0 && is_reworded(line, &message);
        let lines = lines.iter().map(|line| line.trim()).enumerate().filter(is_said);
        let lines = lines.map(|(_, line)| line.to_owned()).collect();
        Ok(Snapshot { address: page.address, lines })
    }

    /// Its texts, with any secret still in them.
    pub(super) async fn chat_answer(&mut self) -> Judged<Snapshot> {
        self.lines_since_message().await.map(without_furniture)
    }

    /// From here on, the step's checks look only at the answer.
    pub(super) async fn mark_answer(&mut self) -> Judged<()> {
        let lines = self.lines_since_message().await?.lines;
        self.open_page().await?.mark_answer(&lines).await?;
        self.agent.is_answered = true;
        Ok(())
    }

    /// An answer that is not the wanted one has the rest of its round to become it.
    pub(super) async fn await_answer(
        &mut self,
        is_wanted: impl Fn(&Snapshot) -> bool,
        first_wait: Duration,
        judgement: &mut Judgement,
    ) -> Judged<Snapshot> {
        let mut episode = Episode::new(first_wait);
        let (mut answer, mut since) = (self.chat_answer().await?, Instant::now());
        let mut changed_in = 0;
        loop {
            sleep(PAUSE).await;
            let now = self.chat_answer().await?;
            if now.lines != answer.lines {
                (since, changed_in) = (Instant::now(), episode.round);
            }
            answer = now;
            let is_over = episode.left().is_zero();
            let has_ended = since.elapsed() >= STILLNESS && is_answer(&answer) && (is_over || is_wanted(&answer));
            if !has_ended && !is_over {
                continue;
            }
            // A chat gets its own address only some time after the first message.
            let (address, urls) = (self.redactor.redact_foreign(&answer.address), &mut self.agent.work.chat_urls);
            if !urls.contains(&address) {
                urls.push(address);
            }
            if has_ended {
                if changed_in > 1 {
                    episode.note_lateness(judgement);
                }
                let (lines, carriers) = (answer.lines.clone(), self.open_page().await?.carriers());
                self.session().open_answer = Some(OpenAnswer { lines, still_since: since, carriers });
                return Ok(answer);
            }
            if episode.is_in_last_round() {
                return Err(episode.timed_out(self.unlike("No whole answer came.", "an answer", &answer)));
            }
            // The same chat is loaded again. A new one would hide that this one hung.
            let is_stuck = !is_answer(&answer) && changed_in < episode.round;
            self.begin_next_round(&mut episode, is_stuck).await?;
        }
    }

    /// An answer may pause, so what it lacks is known only once it has stood still for long, with no sign of more to come.
    pub(in crate::run::steps) async fn await_whole_answer(&mut self, context: &Context<'_>) -> Judged<()> {
        static STOP: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)^button “stop(?: (?:generat|respon|stream|answer)[^”]*)?”$"));
        let Some(open) = self.session().open_answer.clone() else { return Ok(()) };
        let OpenAnswer { mut lines, still_since: mut since, carriers } = open;
        let timeout = context.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let stillness = timeout.min(DEFAULT_TIMEOUT);
        let (start, patience) = (Instant::now(), timeout.max(stillness * PATIENCE));
        loop {
            let all = self.lines_since_message().await?;
            let can_be_stopped = all.lines.iter().any(|line| STOP.is_match(line));
            let answer = without_furniture(all);
            if answer.lines != lines || can_be_stopped || self.open_page().await?.is_receiving_on(&carriers) {
                since = Instant::now();
            }
            if since.elapsed() >= stillness && is_answer(&answer) {
                break;
            }
            if start.elapsed() >= patience {
                let time = format_duration(patience);
                let message = format!("The answer had not ended after {time}, so what it lacks proves nothing.");
                return Err(Judgement::new(Outcome::Inconclusive, message));
            }
            lines = answer.lines;
            sleep(PAUSE).await;
        }
        self.session().open_answer = None;
        if self.agent.is_answered { self.mark_answer().await } else { Ok(()) }
    }

    pub(super) fn unlike(&self, message: &str, expected: &str, answer: &Snapshot) -> Judgement {
        let found = if answer.lines.is_empty() { "nothing".to_owned() } else { self.foreign(&answer.lines.join("\n")) };
        let mismatch = Mismatch { expected: expected.to_owned(), found, ..Mismatch::default() };
        Judgement { mismatch: Some(mismatch.into()), is_failed_check: true, ..Judgement::new(Outcome::Failed, message) }
    }
}
