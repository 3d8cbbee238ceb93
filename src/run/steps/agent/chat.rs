//! `chat_ask`: asks an assistant in the page. Only judging the answer's meaning needs a model.

use std::time::Duration;

use super::answer::Exchange;
use super::turns;
use crate::browser::Snapshot;
use crate::case::catalogue::{Op, page};
use crate::case::{Command, DEFAULT_TIMEOUT, Node, Step, scalars};
use crate::run::Outcome;
use crate::run::agent::{holds_text, words_of};
use crate::run::steps::{Context, Instruction, Judged, Judgement, Performer};
use crate::run::task::Task;

const FIRST_WAIT: Duration = Duration::from_secs(30);
const IF_ASKED: &str = "if asked";
const UNCONFIRMED: &str =
    "The assistant asks whether to proceed. To say yes, add `confirm: if asked`, or “and confirm if asked”.";

impl<'a> Performer<'a> {
    pub(super) async fn chat(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        let mut command = self.instruction(&task.step.command, context)?.command;
        if command.target.trim().is_empty() {
            let lacking = || Judgement::blocked("There is no question. Write it after `chat_ask:`.");
            command.target = self.expand(task.step.action.as_deref().ok_or_else(lacking)?)?;
        }
        let mut judgement = self.converse(&command, task, context).await?;
        if !command.list("contains").is_empty() {
            self.note_check();
        } else if task.expectations.is_empty() && !task.is_from_sentence {
            judgement
                .add(Judgement::new(Outcome::Inconclusive, "Nothing checks the answer. Add `contains` or `expected`."));
        }
        Ok(judgement)
    }

    /// Sends the command's question, and any confirmation. `command` has its values already.
    pub(super) async fn converse(&mut self, command: &Command, task: &'a Task, context: &Context<'a>) -> Judged {
        let (required, first_wait) = (command.list("contains"), context.poll.unwrap_or(FIRST_WAIT));
        // An answer may pause for longer than it is watched, so what is expected of it is waited for.
        let mut awaited = required.clone();
        let checks = task.expectations.iter().flatten().flatten().chain(context.next.filter(|it| it.is_from_sentence));
        for step in checks.map(|check| &check.step).filter(|it| it.command.verb.op == Op::Page(page::Op::ExpectText)) {
            awaited.push(self.expand(&step.command.target)?);
        }
        let is_wanted = |answer: &Snapshot| awaited.iter().all(|text| holds_text(&answer.lines.join("\n"), text));
        let message = command.target.trim();
        let asks_to_proceed = |answer: &Snapshot| answer.lines.iter().any(|line| turns::asks_to_proceed(line, message));
        let asks_back = |answer: &Snapshot| answer.lines.iter().any(|line| turns::asks_back(line, message));
        let mut judgement = self.send(message, command, task, context).await?;
        let reply = command.optional("confirm").map(str::trim);
        let is_optional = reply.is_some_and(|reply| reply.eq_ignore_ascii_case(IF_ASKED));
        let is_first = |answer: &Snapshot| match reply {
            Some(_) if is_optional => asks_to_proceed(answer) || is_wanted(answer),
            Some(_) => asks_back(answer),
            None => is_wanted(answer),
        };
        let mut answer = self.await_answer(is_first, first_wait, &mut judgement).await?;
        // With nothing else to wait for, only the answer's end shows that it does not ask.
        if is_optional && awaited.is_empty() && !asks_to_proceed(&answer) {
            self.await_whole_answer(context).await?;
            answer = self.chat_answer().await?;
        }
        if let Some(reply) = reply.filter(|_| !is_optional || asks_to_proceed(&answer)) {
            if !asks_back(&answer) {
                let expected = "a question such as “Shall I proceed?”";
                return Err(self.unlike("The assistant did not ask for confirmation.", expected, &answer));
            }
            judgement.add(self.confirm(if is_optional { "yes" } else { reply }, command, task, context).await?);
            answer = self.await_answer(is_wanted, first_wait, &mut judgement).await?;
        }
        let text = answer.lines.join("\n");
        let is_unconfirmed = reply.is_none() && asks_to_proceed(&answer) && !is_wanted(&answer);
        let advice = if is_unconfirmed { UNCONFIRMED } else { "" };
        for wanted in &required {
            if !holds_text(&text, wanted) {
                let message = format!("The answer does not contain “{wanted}”. {advice}");
                return Err(self.unlike(message.trim(), &format!("“{wanted}”"), &answer));
            }
            if !text.contains(wanted.trim()) {
                judgement
                    .add(Judgement::new(Outcome::Warning, format!("The answer does not write “{wanted}” exactly so.")));
            }
        }
        judgement.note(advice);
        self.mark_answer().await?;
        Ok(Judgement { answer: Some(text), ..judgement })
    }

    async fn confirm(&mut self, reply: &str, command: &Command, task: &'a Task, context: &Context<'a>) -> Judged {
        let (page, within) = (self.chat_panel(context).await?, context.within.clone());
        let buttons = page.labels("button").filter(|label| *label == reply).count();
        match (buttons, scalars::flag(reply)) {
            (count @ 1.., _) => {
                self.session().chat = Some(Exchange { message: reply.to_owned(), before: page.lines, within });
                self.act(&[("click", reply), ("nth", &count.to_string())], task, context).await
            }
            (_, Some(true)) => self.send("Yes, please proceed.", command, task, context).await,
            (_, Some(false)) => self.send("No, do not proceed.", command, task, context).await,
            (_, None) => self.send(reply, command, task, context).await,
        }
    }

    async fn chat_panel(&mut self, context: &Context<'a>) -> Judged<Snapshot> {
        Ok(self.open_page().await?.snapshot(context.within.clone()).await?)
    }

    async fn send(&mut self, message: &str, command: &Command, task: &'a Task, context: &Context<'a>) -> Judged {
        let before = self.chat_panel(context).await?;
        let field = command.optional("field").or(before.labels("textbox").last());
        let field = field.ok_or_else(|| Judgement::new(Outcome::Failed, "The page has no field for a message."))?;
        let mut judgement = self.act(&[("fill", field), ("value", message)], task, context).await?;
        // The button may come only once there is something to send.
        let typed = self.chat_panel(context).await?;
        let sends = |label: &&str| words_of(label).first().is_some_and(|word| word == "send");
        let button = command.optional("send").or(typed.labels("button").filter(sends).last());
        judgement.add(match button {
            Some(button) => self.act(&[("click", button)], task, context).await?,
            None => self.act(&[("press", "Enter")], task, context).await?,
        });
        let (message, within) = (message.to_owned(), context.within.clone());
        self.session().chat = Some(Exchange { message, before: before.lines, within });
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
}
