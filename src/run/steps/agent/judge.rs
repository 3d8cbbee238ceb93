//! Has the model judge an expectation that the grammar cannot read, and checks its evidence.

use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{Question, fresh_lines, text_in};
use crate::browser::{Fingerprint, Mismatch, Snapshot};
use crate::case::DEFAULT_TIMEOUT;
use crate::case::catalogue::{Op, agent, device};
use crate::model::{Call, Model, Usage};
use crate::run::Outcome;
use crate::run::agent::{Claim, Proof, Ruling, denies, tool};
use crate::run::steps::episode::Episode;
use crate::run::steps::{Context, Judged, Judgement, Performer, absence};
use crate::run::task::{Misread, Task};

const VERDICTS: [&str; 4] = ["passed", "deviation", "failed", "cannot_tell"];
/// How often a page that goes on changing is judged, without `poll`.
const LOOKS: u32 = 3;

impl<'a> Performer<'a> {
    /// Before a step acts: starts its count against the limits, and gives the page if the model is to judge it afterwards.
    pub(in crate::run::steps) async fn prepare_model(&mut self, task: &Task) -> Option<Snapshot> {
        let is_judged = task.expectations.iter().chain(&task.evidence).any(Result::is_err);
        let is_chat = task.step.command.verb.op == Op::Agent(agent::Op::ChatAsk);
        if is_judged || task.unread().is_some() || matches!(task.step.command.verb.op, Op::Agent(_)) {
            self.agent.step_usage = Usage::default();
        }
        let acts = task.step.command.verb.op != Op::Interact || task.reading.is_some();
        if !is_judged || is_chat || !acts || !self.has_model() || self.page().is_none() {
            return None;
        }
        Box::pin(self.snapshot()).await.ok()
    }

    pub(in crate::run::steps) async fn judge(
        &mut self,
        task: &'a Task,
        Misread { sentence, advice }: &Misread,
        before: Option<&Snapshot>,
        context: &Context<'a>,
    ) -> Judgement {
        let unjudged =
            |why: &str| Judgement::new(Outcome::Inconclusive, format!("Nothing could judge “{sentence}”. {why}"));
        let Some(model) = self.model() else { return unjudged(advice) };
        // The page says nothing of an API's answer or a query's rows.
        if self.is_off_page(task) || self.page().is_none() && !self.variables.has_value("base_url") {
            return unjudged(advice);
        }
        match Box::pin(self.rule_in_time(model, sentence, before, context)).await {
            Ok(judgement) => judgement,
            Err(early) if early.outcome == Outcome::Inconclusive => unjudged(&early.message),
            Err(early) => early,
        }
    }

    /// True for a step that, with all that it calls, asks a server and leaves the page alone.
    fn is_off_page(&self, task: &Task) -> bool {
        let deeds = self.library.deeds(task);
        let is_on_page = |Task { reading, step, .. }: &&Task| {
            reading.is_some()
                || self.library.needs_page(&step.command)
                || step.command.verb.op == Op::Device(device::Op::Phase)
        };
        let asks = |task: &&Task| matches!(task.step.command.verb.op, Op::Server(_) | Op::Device(device::Op::ParamGpv));
        !task.has_evidence() && deeds.iter().any(asks) && !deeds.iter().any(is_on_page)
    }

    /// A page that is still changing gets another look. The same page is never asked about until the answer suits.
    async fn rule_in_time(
        &mut self,
        model: &Model,
        sentence: &str,
        before: Option<&Snapshot>,
        context: &Context<'a>,
    ) -> Judged {
        let (expectation, is_chat) = (self.brief(sentence)?.spelled_out(), self.agent.is_answered);
        let is_of_absence = denies(&expectation) && !context.is_condition;
        if is_chat || is_of_absence {
            self.await_whole_answer(context).await?;
        }
        let first_wait = context.poll.filter(|_| !is_chat);
        let mut episode = first_wait.map(|first| self.episode.take().unwrap_or_else(|| Episode::new(first)));
        let end = Instant::now() + context.timeout.unwrap_or(DEFAULT_TIMEOUT);
        for look in 1.. {
            let seen = self.open_page().await?.fingerprint().await?;
            let page = if is_chat { self.chat_answer().await? } else { self.open_page().await?.snapshot(None).await? };
            let page = self.without_secrets(page).await?;
            let fresh = match before {
                _ if is_chat => page.lines.clone(),
                Some(before) => fresh_lines(&before.lines, &page.lines),
                None => Vec::new(),
            };
            let (ruling, mut judgement) = self.rule(model, &expectation, &page, &fresh).await?;
            let has_changed = match &mut episode {
                _ if ruling.outcome.is_pass() => false,
                // A reload would wipe a message that is to go away by itself.
                Some(episode) => self.poll_for_change(seen, look, !denies(&expectation), episode).await?,
                None if look < LOOKS && ruling.said == "failed" => {
                    let left = end.saturating_duration_since(Instant::now());
                    self.open_page().await?.wait_for_change(seen, left).await?
                }
                None => false,
            };
            if has_changed {
                continue;
            }
            self.agent.has_decided = true;
            self.agent.work.rulings.push(ruling);
            if judgement.outcome.is_pass() && is_of_absence && !self.session().wiped.lines.is_empty() {
                let subject = format!("What “{expectation}” denies");
                judgement.add(Judgement::new(Outcome::Inconclusive, absence::doubt(&subject)));
            }
            if judgement.outcome.is_pass() && !context.is_condition {
                self.note_check();
            }
            judgement.is_failed_check = judgement.outcome == Outcome::Failed;
            let judgement = match &mut episode {
                Some(episode) => episode.ended_with(judgement),
                None => judgement,
            };
            self.episode = episode;
            return Ok(judgement);
        }
        unreachable!("the last look returns")
    }

    /// False once the rounds are over. Looks cost tokens, so a page that keeps changing gets one at each round's end.
    async fn poll_for_change(
        &mut self,
        seen: Fingerprint,
        looks: u32,
        may_reload: bool,
        episode: &mut Episode,
    ) -> Judged<bool> {
        let mut is_unchanged = false;
        loop {
            if episode.left().is_zero() {
                if episode.is_in_last_round() {
                    return Ok(false);
                }
                self.begin_next_round(episode, may_reload && is_unchanged).await?;
            }
            if looks > episode.round {
                sleep(episode.left()).await;
            }
            if self.open_page().await?.wait_for_change(seen, episode.left()).await? {
                return Ok(true);
            }
            is_unchanged = true;
        }
    }

    /// A verdict whose evidence is void may be mended once.
    async fn rule(
        &mut self,
        model: &Model,
        expectation: &str,
        page: &Snapshot,
        fresh: &[String],
    ) -> Judged<(Ruling, Judgement)> {
        if page.lines.is_empty() {
            return Err(Judgement::new(Outcome::Inconclusive, "The page is blank."));
        }
        let texts = json!({"type": "array", "items": {"type": "string"}});
        let arguments = json!({"rationale": {"type": "string"}, "quotes": texts, "absent": texts, "verdict": {"type": "string", "enum": VERDICTS}});
        let mut task = format!("The expectation: {expectation}");
        for is_last in [false, true] {
            let tools = vec![tool("verdict", "Gives the verdict, with its evidence.", arguments.clone())];
            let question = Question { instructions: include_str!("prompts/judge.txt"), task: &task, page, tools };
            let calls = self
                .consult(model, question)
                .await
                .map_err(|it| Judgement::new(Outcome::Inconclusive, it.to_string()))?;
            let (ruling, judged) = weigh(&calls, expectation, page, fresh);
            match judged {
                Ok(judgement) => return Ok((ruling, judgement)),
                Err(fault) if is_last => {
                    let message = format!("The model's verdict on “{expectation}” does not count, because {fault}.");
                    return Ok((ruling, Judgement::new(Outcome::Inconclusive, message)));
                }
                Err(fault) => {
                    task += &format!(
                        "\nYour verdict was void, because {fault}. If you have no better evidence, answer cannot_tell."
                    )
                }
            }
        }
        unreachable!("the last try returns")
    }
}

/// The error is why the verdict is void.
fn weigh(calls: &[Call], expectation: &str, page: &Snapshot, fresh: &[String]) -> (Ruling, Result<Judgement, String>) {
    let call = &calls[0];
    let texts = |key: &str| -> Vec<String> {
        let given = &call.arguments[key];
        let all = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        all.iter().filter_map(|it| it.as_str()).filter(|it| !it.trim().is_empty()).map(str::to_owned).collect()
    };
    let (quotes, absent, said, rationale) =
        (texts("quotes"), texts("absent"), text_in(call, "verdict"), text_in(call, "rationale"));
    let claim = Claim { expectation, quotes: &quotes, absent: &absent, page: &page.lines, fresh };
    let evidence = claim.evidence();
    let warning = |reservation: &str| Judgement::new(Outcome::Warning, format!("{reservation} {rationale}").trim());
    let judged = match (said, claim.proof()) {
        _ if calls.len() > 1 || call.tool != "verdict" || !VERDICTS.contains(&said) => {
            Err("it is not one verdict".to_owned())
        }
        ("cannot_tell", _) => Ok(Judgement::new(
            Outcome::Inconclusive,
            format!("The model cannot tell whether “{expectation}” holds. {rationale}"),
        )),
        ("failed", _) => evidence.clone().map(|lines| {
            let message = format!("“{expectation}” does not hold. {rationale}");
            let mismatch =
                Mismatch { expected: expectation.to_owned(), found: lines.join("\n"), ..Mismatch::default() };
            Judgement { mismatch: Some(mismatch.into()), ..Judgement::new(Outcome::Failed, message) }
        }),
        (_, Proof::Void(fault)) => Err(fault),
        ("deviation", _) if rationale.is_empty() => Err("a deviation needs its rationale".to_owned()),
        (_, Proof::Nearly(reservation)) => Ok(warning(&reservation)),
        ("deviation", _) => Ok(warning("")),
        _ => Ok(Judgement::passed()),
    };
    let ruling = Ruling {
        expectation: expectation.to_owned(),
        said: said.to_owned(),
        outcome: judged.as_ref().map_or(Outcome::Inconclusive, |judgement| judgement.outcome),
        evidence: evidence.unwrap_or_default(),
        rationale: rationale.to_owned(),
    };
    (ruling, judged)
}
