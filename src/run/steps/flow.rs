//! What any step may ask for: another user, repetition, a condition, and its expectations.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Context, Judged, Judgement, Performer, on_heap};
use crate::case::catalogue::Op;
use crate::case::{Header, Node, scalars};
use crate::run::Outcome;
use crate::run::survey::{ITEM, MOST_REPEATS, MOST_STOPS};
use crate::run::task::{Task, Test};
use crate::run::variables::Fault;

/// How long a condition waits for its check to hold, unless the check says.
const CONDITION_TIMEOUT: Duration = Duration::from_secs(1);
const NOT_TO_RUN: &str = "Its condition says not to run it.";

impl<'a> Performer<'a> {
    pub(super) fn task<'b>(&'b mut self, task: &'a Task, outer: Context<'a>) -> BoxFuture<'b, Judgement> {
        async move {
            let mut judgement = self.repeated(task, outer).await.unwrap_or_else(|early| early);
            if task.step.continue_on_error {
                judgement.forgive();
                judgement.goes_on = true;
            }
            judgement
        }
        .boxed()
    }

    /// Runs the parts of a step until one stops it. `place` names a part in messages.
    pub(super) async fn tasks(
        &mut self,
        tasks: &'a [Task],
        context: &Context<'a>,
        place: &(dyn Fn(usize) -> Option<String> + Sync),
    ) -> Judgement {
        let (mut whole, user) = (Judgement::nothing_done(), self.user.clone());
        for (at, task) in tasks.iter().enumerate() {
            self.user.clone_from(&user);
            let dialogs = Task::leading_dialogs(tasks[at + 1..].iter(), &context.dialogs);
            let part =
                self.task(task, Context { next: tasks.get(at + 1).or(context.next), dialogs, ..context.clone() }).await;
            let is_stop = part.stops_the_case();
            // That a condition did not hold is news only if nothing else is done.
            if part.outcome == Outcome::Skipped {
                whole = if whole.outcome == Outcome::Skipped { part } else { whole };
                continue;
            }
            if whole.outcome == Outcome::Skipped {
                whole.message.clear();
            }
            whole.add(match place(at) {
                Some(place) => part.at(|| place),
                None => part,
            });
            if is_stop {
                return whole;
            }
        }
        self.user = user;
        whole
    }

    async fn repeated(&mut self, task: &'a Task, outer: Context<'a>) -> Judged {
        let Some(written) = &task.step.for_each else { return self.once(task, outer).await };
        let list = self.expand_node(written)?;
        // A text that a step remembered is one item, commas and all.
        let items = match list.as_text() {
            _ if list.is_absent() => Vec::new(),
            Some(_) if written.as_text().is_some_and(|it| self.variables.is_remembered(it)) => vec![list.clone()],
            Some(text) => Header::split_tags(text).into_iter().map(Node::text).collect(),
            None => list.items().to_vec(),
        };
        if list.is_map() || items.len() > MOST_REPEATS {
            return Err(Judgement::blocked(format!("`for_each` needs a list of at most {MOST_REPEATS} items.")));
        }
        let rounds = outer.rounds.max(1) * items.len();
        if rounds > MOST_STOPS {
            return Err(Judgement::blocked(format!("Lists within lists come to more than {MOST_STOPS} rounds.")));
        }
        let is_guard = |test: &Test| matches!(test, Test::Value(it) if Some(it.as_str()) == written.as_text());
        if items.is_empty() && task.only_if.iter().any(is_guard) {
            return Err(Judgement::new(Outcome::Skipped, NOT_TO_RUN));
        }
        if items.is_empty() {
            let outcome = if self.is_cleaning { Outcome::Skipped } else { Outcome::Inconclusive };
            return Err(Judgement::new(outcome, "The list of `for_each` is empty, so nothing was done."));
        }
        let (mut whole, before, count) = (Judgement::nothing_done(), self.variables.clone(), items.len());
        for (item, number) in items.into_iter().zip(1..) {
            let name = item.inline();
            self.variables.remember(ITEM, item);
            let next = if number < count { Some(task) } else { outer.next };
            let part = self.once(task, Context { next, rounds, ..outer.clone() }).await.unwrap_or_else(|early| early);
            // A step that never waits would keep a cancel from being heard.
            tokio::task::coop::consume_budget().await;
            let is_stop = part.outcome == Outcome::Blocked || part.stops_the_case() && !task.step.continue_on_error;
            if part.outcome != Outcome::Skipped {
                whole.add(part.at(|| format!("For “{name}”")));
            }
            if is_stop {
                break;
            }
        }
        self.variables.restore(ITEM, &before);
        Ok(whole)
    }

    async fn once(&mut self, task: &'a Task, outer: Context<'a>) -> Judged {
        let step = &task.step;
        self.agent.is_answered &= task.is_from_sentence;
        if let Some(user) = &step.user {
            self.user = self.expand(user)?.trim().to_owned();
        }
        // What needs no look at the page is asked first.
        let is_quick = |tests: &[Test]| !tests.iter().any(|test| matches!(test, Test::Check(_)));
        let (unless, is_unless_first) = (task.unless.as_slice(), is_quick(&task.unless));
        if is_unless_first && !unless.is_empty() && self.all_hold(unless).await?
            || !self.all_hold(&task.only_if).await?
            || !is_unless_first && self.all_hold(unless).await?
        {
            return Err(Judgement::new(Outcome::Skipped, NOT_TO_RUN));
        }
        let checks: Vec<&Task> = task.evidence.iter().chain(&task.expectations).flatten().flatten().collect();
        let context = Context {
            within: step.within.as_deref().map(|within| self.expand(within)).transpose()?.or(outer.within),
            nth: step.nth.or(outer.nth),
            is_from_sentence: task.is_from_sentence,
            timeout: step.timeout.or(outer.timeout),
            poll: step.poll.or(outer.poll),
            is_condition: outer.is_condition,
            rounds: outer.rounds,
            dialogs: Task::leading_dialogs(checks.iter().copied().filter(|it| it.is_dialog()), &outer.dialogs),
            next: checks.first().copied().or(outer.next),
        };
        let before = on_heap(|| self.prepare_model(task)).await;
        let mut judgement = self.watching(task, &context).await?;
        self.doubt_ignored_keys(step, &mut judgement);
        let context = Context { within: None, nth: None, next: outer.next, ..context };
        // A procedure that had nothing to do does not excuse what its call expects.
        if judgement.outcome == Outcome::Skipped
            && !self.is_cleaning
            && !task.expectations.is_empty()
            && step.command.callee().is_some()
        {
            judgement.message.clear();
        }
        let was_skipped = judgement.outcome == Outcome::Skipped && !judgement.message.is_empty();
        let mut expectations: Vec<_> =
            task.evidence.iter().chain(&task.expectations).filter(|_| !was_skipped).collect();
        // What is measured goes first, so a model is not asked about a step that has failed.
        expectations.sort_by_key(|expectation| expectation.is_err() && self.has_model());
        let is_answered = self.agent.is_answered;
        for expectation in expectations {
            self.agent.is_answered = is_answered;
            if judgement.stops_the_case() && (judgement.outcome == Outcome::Blocked || !step.continue_on_error) {
                break;
            }
            let mut part = match expectation {
                Ok(checks) => self.tasks(checks, &context, &|_| None).await,
                Err(unread) => on_heap(|| self.judge(task, unread, before.as_ref(), &context)).await,
            };
            if task.has_evidence() {
                part.checks.push(super::agent::as_check(expectation, &part));
            }
            part.is_failed_check |= part.outcome == Outcome::Failed;
            // An optional action that failed must not hide an expectation that nothing judged.
            judgement.forgive();
            judgement.add(part);
        }
        Ok(judgement)
    }

    /// What the step itself does, apart from its expectations.
    pub(super) async fn deed(&mut self, task: &'a Task, context: &Context<'a>) -> Judged {
        let command = &task.step.command;
        if !command.is_check() || !command.is_repeatable() || task.step.poll.is_some() {
            self.episode = None;
        }
        match &task.reading {
            _ if matches!(task.step.command.verb.op, Op::Agent(_)) => on_heap(|| self.with_agent(task, context)).await,
            Some(Ok(tasks)) => Ok(self.tasks(tasks, context, &|_| None).await),
            Some(Err(unread)) => on_heap(|| self.find_way(task, unread, context)).await,
            None if task.step.command.verb.op == Op::Interact => Ok(Judgement::nothing_done()),
            None => self.carefully(&task.step, context).await,
        }
    }

    async fn all_hold(&mut self, tests: &'a [Test]) -> Judged<bool> {
        for test in tests {
            let holds = match test {
                Test::Comparison { left, right, is_equal } => (self.expand(left)? == self.expand(right)?) == *is_equal,
                Test::Value(reference) => self.is_set(reference)?,
                Test::Check(check) => {
                    let is_on_server = matches!(check.step.command.verb.op, Op::Server(_));
                    let timeout = (!is_on_server).then_some(CONDITION_TIMEOUT);
                    let context = Context { timeout, next: Some(check), is_condition: true, ..Context::default() };
                    let user = self.user.clone();
                    let judgement = self.task(check, context).await;
                    self.user = user;
                    // Without an answer, or with several matches, nothing was found to be otherwise.
                    let is_otherwise = judgement.mismatch.as_ref().is_some_and(|mismatch| !mismatch.is_ambiguous);
                    match judgement.outcome {
                        Outcome::Passed | Outcome::Warning => true,
                        Outcome::Failed if is_otherwise => false,
                        Outcome::Skipped => false,
                        _ => {
                            return Err(Judgement::blocked(format!(
                                "Its condition is undecided. {}",
                                judgement.message
                            )));
                        }
                    }
                }
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_set(&self, reference: &str) -> Judged<bool> {
        match self.variables.expand(reference, &|name| self.engine.settings.secrets.get(name)) {
            Ok(value) => Ok(scalars::flag(&value).unwrap_or(!["", "0", "null", "[]"].contains(&value.trim()))),
            Err(fault @ Fault::Invalid { .. }) => Err(Judgement::blocked(fault)),
            Err(Fault::NotRemembered(name)) if !self.variables.knows(&name) => {
                Err(Judgement::blocked(format!("There is no variable `{name}`.")))
            }
            Err(_) => Ok(false),
        }
    }
}
