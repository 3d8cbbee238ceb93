//! `chat_ask`: asks an assistant in the page, and waits for its answer. Only judging the answer's meaning needs a model.

use std::sync::LazyLock;
use std::time::Duration;

use humantime::format_duration;
use regex::Regex;
use tokio::time::{Instant, sleep};

use super::fresh_lines;
use crate::browser::{Mismatch, Snapshot};
use crate::case::catalogue::{Op, page};
use crate::case::{Command, DEFAULT_TIMEOUT, Node, Step, scalars};
use crate::patterns::pattern;
use crate::run::agent::{holds_words, words_of};
use crate::run::steps::{Context, Instruction, Judged, Judgement, Performer};
use crate::run::task::Task;
use crate::run::{Classification, Outcome};

const FIRST_WAIT: Duration = Duration::from_secs(30);
const ROUNDS: u32 = 5;
/// An answer that has not grown for this long has ended.
const STILLNESS: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(200);

/// The last message that was sent.
#[derive(Clone)]
pub(super) struct Exchange {
    message: String,
    before: Vec<String>,
    within: Option<String>,
}

fn asks_for_confirmation(answer: &Snapshot) -> bool {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)(?:shall i|should i|do you want|would you like|are you sure|proceed|continue|confirm)[^?\n]*\?|please confirm",
        )
    });
    answer.lines.iter().any(|line| ASKING.is_match(line))
}

/// By whole words, unless it has none, as with a check mark.
fn holds(answer: &str, wanted: &str) -> bool {
    holds_words(answer, wanted) || words_of(wanted).is_empty() && answer.contains(wanted.trim())
}

/// False for nothing, and for a sign that the assistant is still at work.
fn is_answer(answer: &Snapshot) -> bool {
    static AT_WORK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^.{0,60}(?:…|\.\.\.)$|^.{0,30}\b(?:thinking|typing|generating|loading)\W*$"));
    answer.lines.last().is_some_and(|last| !AT_WORK.is_match(last.trim()))
}

impl<'a> Performer<'a> {
    pub(super) async fn chat(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        let command = self.instruction(&task.step.command, context)?.command;
        let question = match (command.target.trim(), &task.step.action) {
            ("", Some(action)) => self.expand(action)?,
            ("", None) => return Err(Judgement::blocked("There is no question. Write it after `chat_ask:`.")),
            (question, _) => question.to_owned(),
        };
        let mut wanted = command.list("contains");
        // On the page, the question's own echo or an earlier answer would satisfy these.
        for Task { step, .. } in task.expectations.iter().flatten().flatten() {
            if step.command.verb.op == Op::Page(page::Op::ExpectText) && step.within.is_none() {
                wanted.push(self.expand(&step.command.target)?);
            }
        }
        let is_wanted = |answer: &Snapshot| wanted.iter().all(|text| holds(&answer.lines.join("\n"), text));
        let mut judgement = self.send(&question, &command, task, context).await?;
        if let Some(reply) = command.optional("confirm").map(str::trim) {
            let asked = self.await_answer(asks_for_confirmation, context, &mut judgement).await?;
            if !asks_for_confirmation(&asked) {
                return Ok(unlike(
                    "The assistant did not ask for confirmation.",
                    "a question such as “Shall I proceed?”",
                    &asked,
                ));
            }
            let page = self.snapshot(context.within.clone()).await?;
            let buttons = page.labels("button").filter(|label| *label == reply).count();
            judgement.add(match (buttons, scalars::flag(reply)) {
                (count @ 1.., _) => {
                    self.agent.chat = Some(Exchange {
                        message: reply.to_owned(),
                        before: page.lines,
                        within: context.within.clone(),
                    });
                    self.act(&[("click", reply), ("nth", &count.to_string())], task, context).await?
                }
                (_, Some(true)) => self.send("Yes, please proceed.", &command, task, context).await?,
                (_, Some(false)) => self.send("No, do not proceed.", &command, task, context).await?,
                (_, None) => self.send(reply, &command, task, context).await?,
            });
        }
        let answer = self.await_answer(is_wanted, context, &mut judgement).await?;
        let text = answer.lines.join("\n");
        for wanted in &wanted {
            if !holds(&text, wanted) {
                return Ok(unlike(
                    &format!("The answer does not contain “{wanted}”."),
                    &format!("“{wanted}”"),
                    &answer,
                ));
            }
            if !text.contains(wanted.trim()) {
                judgement
                    .add(Judgement::new(Outcome::Warning, format!("The answer does not write “{wanted}” exactly so.")));
            }
        }
        match (wanted.is_empty(), task.expectations.is_empty()) {
            (true, true) => judgement
                .add(Judgement::new(Outcome::Inconclusive, "Nothing checks the answer. Add `contains` or `expected`.")),
            (false, _) => self.note_check(),
            _ => {}
        }
        Ok(Judgement { answer: Some(text), ..judgement })
    }

    async fn send(&mut self, message: &str, command: &Command, task: &'a Task, context: &Context<'a>) -> Judged {
        let before = self.snapshot(context.within.clone()).await?;
        let field = command.optional("field").or(before.labels("textbox").last());
        let field = field.ok_or_else(|| Judgement::new(Outcome::Failed, "The page has no field for a message."))?;
        let mut judgement = self.act(&[("fill", field), ("value", message)], task, context).await?;
        // The button may come only once there is something to send.
        let typed = self.snapshot(context.within.clone()).await?;
        let sends = |label: &&str| words_of(label).first().is_some_and(|word| word == "send");
        let button = command.optional("send").or(typed.labels("button").filter(sends).last());
        judgement.add(match button {
            Some(button) => self.act(&[("click", button)], task, context).await?,
            None => self.act(&[("press", "Enter")], task, context).await?,
        });
        let message = self.redactor.redact(message);
        self.agent.chat = Some(Exchange { message, before: before.lines, within: context.within.clone() });
        Ok(judgement)
    }

    /// Takes an ordinary step, whose failure ends this one.
    pub(super) async fn act(&mut self, keys: &[(&str, &str)], task: &'a Task, context: &Context<'a>) -> Judged {
        let mut node = Node::empty_map();
        keys.iter().for_each(|(key, text)| node.set(key, Node::text(*text)));
        let Step { command, nth, .. } = Step::read(&node).map_err(Judgement::blocked)?;
        let plain = self.plain_instruction(command, context.timeout.unwrap_or(DEFAULT_TIMEOUT), task);
        let judgement = self.carry_out(&Instruction { within: context.within.clone(), nth, ..plain }).await;
        if judgement.outcome.is_pass() { Ok(judgement) } else { Err(judgement) }
    }

    /// The texts that have come since the last message, without that message, which must not answer itself.
    pub(super) async fn chat_answer(&mut self) -> Judged<Snapshot> {
        static FURNITURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(?:button|textbox|icon|image) “|\w+:$)"));
        let Exchange { message, before, within } =
            self.agent.chat.clone().ok_or_else(|| Judgement::blocked("Nothing was asked."))?;
        let page = self.snapshot(within).await?;
        let is_echo = |line: &str| {
            let said = line.trim_start_matches("# ").trim_start_matches("link “");
            let (words, said) = (words_of(line), words_of(said));
            // Its sender's name may stand before it and a time after it, and a list of chats may show its start.
            let is_time = |word: &String| word.starts_with(char::is_numeric) || word == "am" || word == "pm";
            let frames = |part: Vec<String>| {
                let mut rests = (0..4).filter_map(|skipped| words.get(skipped..)?.strip_prefix(&part[..]));
                !part.is_empty() && rests.any(|rest| rest.iter().all(is_time) || part.len() > 3 && rest.len() < 4)
            };
            message.lines().map(words_of).any(frames) || said.len() > 2 && words_of(&message).starts_with(&said)
        };
        let mut lines = fresh_lines(&before, &page.lines);
        // What stands above the message is not its answer.
        lines.drain(..lines.iter().position(|line| is_echo(line.trim())).unwrap_or(0));
        lines.retain(|line| !FURNITURE.is_match(line.trim()) && !is_echo(line.trim()));
        let lines: Vec<String> = lines.iter().map(|line| line.trim().to_owned()).collect();
        let urls = &mut self.agent.work.chat_urls;
        if !urls.contains(&page.address) {
            urls.push(page.address.clone());
        }
        Ok(Snapshot { address: page.address, lines })
    }

    /// Bounded polling. An answer that is not the wanted one has the rest of its round to become it.
    async fn await_answer(
        &mut self,
        is_wanted: impl Fn(&Snapshot) -> bool,
        context: &Context<'a>,
        judgement: &mut Judgement,
    ) -> Judged<Snapshot> {
        let (start, first_wait, mut reloads) = (Instant::now(), context.poll.unwrap_or(FIRST_WAIT), 0);
        let (mut answer, mut since) = (self.chat_answer().await?, Instant::now());
        for round in 0..ROUNDS {
            let (began, wait) = (Instant::now(), first_wait * 2_u32.pow(round));
            loop {
                sleep(PAUSE).await;
                let now = self.chat_answer().await?;
                if now.lines != answer.lines {
                    (answer, since) = (now, Instant::now());
                }
                let is_over = began.elapsed() >= wait;
                if since.elapsed() >= STILLNESS && is_answer(&answer) && (is_over || is_wanted(&answer)) {
                    if since > start + first_wait {
                        let message = format!(
                            "The answer came only in round {} of {ROUNDS}, after {reloads} reloads.",
                            round + 1
                        );
                        judgement
                            .add(Judgement::new(Outcome::Warning, message).classified(Classification::TransientDelay));
                    }
                    return Ok(answer);
                }
                if is_over {
                    break;
                }
            }
            // The same chat is loaded again. A new one would hide that this one hung.
            if round + 1 < ROUNDS && !is_answer(&answer) && since.elapsed() >= wait {
                let page = self.open_page().await?;
                page.within_fence(page.reload(DEFAULT_TIMEOUT), DEFAULT_TIMEOUT, false).await?;
                reloads += 1;
            }
        }
        let waited = format_duration(Duration::from_secs(start.elapsed().as_secs()));
        let message = format!(
            "performance_timeout: no whole answer came in {ROUNDS} rounds, after {waited} and {reloads} reloads."
        );
        Err(unlike(&message, "an answer", &answer).classified(Classification::PerformanceTimeout))
    }
}

fn unlike(message: &str, expected: &str, answer: &Snapshot) -> Judgement {
    let found = if answer.lines.is_empty() { "nothing".to_owned() } else { answer.lines.join("\n") };
    let mismatch = Mismatch { expected: expected.to_owned(), found, ..Mismatch::default() };
    Judgement { mismatch: Some(mismatch.into()), is_failed_check: true, ..Judgement::new(Outcome::Failed, message) }
}
