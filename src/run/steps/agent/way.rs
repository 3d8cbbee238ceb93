//! Carries out a sentence that the grammar cannot read: by its trace, and where that ends, by the model.

use serde_json::json;

use super::operate::{Walk, line_of};
use super::{Question, text_in};
use crate::case::Node;
use crate::model::Model;
use crate::run::agent::{Origin, Sentence, Trace, move_of, move_tools, tool};
use crate::run::steps::{Context, Judged, Judgement, Performer, page_download};
use crate::run::task::{Misread, Task};
use crate::run::{Classification, Outcome};

const MOST_MOVES_A_TURN: usize = 12;
/// These alone do nothing to an application.
const PASSIVE: [&str; 4] = ["hover", "scroll", "expect_text", "reload"];

/// How the model left a step.
enum Ending {
    Done { has_changed: bool, verifies: bool },
    GaveUp(String),
}

impl<'a> Performer<'a> {
    pub(in crate::run::steps) async fn find_way(
        &mut self,
        task: &'a Task,
        unread: &Misread,
        context: &Context<'a>,
    ) -> Judged {
        let (step, why_not) = (&task.step, self.why_no_model());
        let sentence = Sentence::of(step.action.as_deref().unwrap_or_default());
        let unreadable = || Judgement::blocked(format!("This sentence could not be read. {why_not} {}", unread.advice));
        if sentence.acts_again() {
            return Err(Judgement::blocked("This sentence verifies something and then acts again. Make it two steps."));
        }
        if sentence.deed.is_empty() && task.awaited_file.is_some() {
            return Err(Judgement::blocked(super::NO_FILE));
        }
        if sentence.deed.is_empty() {
            // Nothing may act here, or it could make true what is to be verified.
            return if self.has_model() || task.has_evidence() {
                Ok(Judgement::nothing_done())
            } else {
                Err(unreadable())
            };
        }
        let place = self.place_of(task);
        let known = self.traces_at(&place).await;
        if known.is_empty() && !self.has_model() {
            return Err(unreadable());
        }
        let brief = self.brief(&Sentence::words_for_acting(step))?;
        let known = known.into_iter().find(|trace| trace.given == brief.given_beside(&trace.text()));
        let mut walk = self.begin_walk(task, context, brief).await?;
        let walked = self.walk(&mut walk, known.as_ref(), unreadable).await;
        self.record_way(&walk, known.as_ref());
        let verifies = walked?;

        let Walk { brief, way, mut judgement, file, is_replay, .. } = walk;
        let is_checked = task.awaited_file.is_some();
        if let Some(wanted) = &task.awaited_file {
            let wanted = self.instruction(wanted, context)?.command;
            let mut checked: Judgement = match file {
                Some(file) => page_download::judge(file, &wanted, Default::default()).await.into(),
                None => Judgement::new(Outcome::Failed, "No file was downloaded."),
            };
            checked.is_failed_check = checked.outcome == Outcome::Failed;
            judgement.add(checked);
        }
        if judgement.outcome.is_pass() {
            let runs = known.filter(|_| is_replay).map_or(0, |trace| trace.runs);
            let trace = Trace { step: brief.text.clone(), verifies, runs, way, ..Trace::default() };
            self.learn(place, Trace { given: brief.given_beside(&trace.text()), ..trace }, is_checked);
        }
        if verifies && task.evidence.is_empty() && !task.has_evidence() && judgement.outcome.is_pass() {
            let whole = Misread { sentence: sentence.deed.to_owned(), advice: String::new() };
            judgement.add(self.judge(task, &whole, None, context).await);
        }
        Ok(judgement)
    }

    /// Gives whether the words also ask for a check.
    async fn walk(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        known: Option<&Trace>,
        unreadable: impl Fn() -> Judgement,
    ) -> Judged<bool> {
        let mut broken = None;
        if let Some(trace) = known {
            walk.is_replay = true;
            for at in 0..trace.way.len() {
                if let Err(failure) = self.take_move(walk, &trace.way[at..]).await? {
                    broken = Some((line_of(&trace.way[at]), failure));
                    break;
                }
            }
            if broken.is_none() {
                return Ok(trace.verifies);
            }
        }
        let Some(model) = self.model() else {
            let Some((line, failure)) = broken else { return Err(unreadable()) };
            let mut failure = failure.at(|| format!("Its trace no longer works at {line}"));
            failure.note(self.why_no_model());
            return Err(failure);
        };
        walk.is_replay = false;
        self.agent.has_decided |= walk.task.expectations.is_empty() && !walk.task.has_evidence();
        let mut history: Vec<String> = walk.way.iter().map(|done| format!("{}: done", line_of(done))).collect();
        history.extend(
            broken.iter().map(|(line, failure)| format!("{line}, which worked on an earlier run: {}", told(failure))),
        );
        let (replayed, ending) = (walk.way.len(), self.ask_for_moves(model, walk, history).await?);
        let is_active = |written: &Node| PASSIVE.iter().all(|verb| written.get(verb).is_none());
        let has_acted = walk.way[replayed..].iter().any(is_active);
        match (ending, broken) {
            (Ending::Done { has_changed, verifies }, broken)
                if has_acted || has_changed && walk.way.len() > replayed =>
            {
                if let Some((line, _)) = broken {
                    let message =
                        format!("The page has changed: {line} no longer worked, and the model found another way.");
                    walk.judgement
                        .add(Judgement::new(Outcome::Warning, message).classified(Classification::TraceRepaired));
                }
                Ok(verifies || known.is_some_and(|trace| trace.verifies))
            }
            // What failed was measured, and only another way can stand in for it.
            (ending, Some((line, mut failure))) => {
                if let Ending::GaveUp(reason) = ending {
                    failure.note(&format!("The model found no other way: {reason}"));
                }
                Err(failure.at(|| format!("Its trace no longer works at {line}")))
            }
            (Ending::GaveUp(reason), None) if !walk.task.has_evidence() => {
                self.agent.has_decided = true;
                Err(Judgement::new(Outcome::Failed, format!("The model found no way to do this: {reason}")))
            }
            // The step's checks may still fail it. If they hold, they may have done so all along.
            (ending, None) => {
                let message = match ending {
                    Ending::GaveUp(reason) => format!("The model gave up: {reason}"),
                    Ending::Done { .. } => "The model said that it was done, but did nothing.".to_owned(),
                };
                walk.judgement.add(Judgement::new(Outcome::Inconclusive, message));
                Ok(false)
            }
        }
    }

    /// The loop of snapshot and action. The step's limits end it.
    async fn ask_for_moves(
        &mut self,
        model: &Model,
        walk: &mut Walk<'_, 'a>,
        mut history: Vec<String>,
    ) -> Judged<Ending> {
        let _leash = self.open_page().await?.leash(walk.hosts.clone(), false).await?;
        let wants_file = walk.task.awaited_file.is_some();
        let mut tools = move_tools(|verb| verb != "download" || wants_file);
        let verifies = json!({"type": "boolean", "description": "True if the step also asks to verify something"});
        tools.push(tool("done", "The step has been carried out.", json!({"verifies": verifies})));
        tools.push(tool("give_up", "The step cannot be carried out.", json!({"reason": {"type": "string"}})));
        let hint =
            if wants_file { "\nThe step brings a file: use `download` for the click that starts it." } else { "" };
        let first = self.snapshot().await?;
        let (mut page, mut has_changed) = (first.clone(), false);
        loop {
            let past: String = history.iter().map(|line| format!("\n- {line}")).collect();
            let past = if past.is_empty() { "Nothing has been done yet.".to_owned() } else { format!("So far:{past}") };
            let task = format!("The step: {}{hint}\n{}\n{past}", walk.brief.text, walk.brief.legend());
            let question = Question {
                instructions: include_str!("prompts/act.txt"),
                task: &task,
                page: &page,
                tools: tools.clone(),
            };
            let calls = self.consult(model, question).await.map_err(Judgement::blocked)?;
            let count =
                calls.iter().position(|call| ["done", "give_up"].contains(&call.tool.as_str())).unwrap_or(calls.len());
            let moves: Vec<Node> = calls[..count].iter().map(|call| move_of(call, &walk.brief)).collect();
            let mut last = calls.get(count).filter(|_| count <= MOST_MOVES_A_TURN);
            for at in 0..count.min(MOST_MOVES_A_TURN) {
                let taken = match tools.iter().any(|tool| tool.name == calls[at].tool) {
                    true => self.take_move(walk, &moves[at..]).await?,
                    false => Err(Judgement::new(Outcome::Failed, "There is no such tool.")),
                };
                self.heed_leash()?;
                history.push(format!(
                    "{}: {}",
                    line_of(&moves[at]),
                    taken.as_ref().map_or_else(told, |()| "done".into())
                ));
                if taken.is_err() {
                    last = None;
                    break;
                }
            }
            if count > 0 {
                page = self.snapshot().await?;
                self.heed_leash()?;
                has_changed |= page != first;
            }
            match last {
                Some(call) if call.tool == "give_up" => return Ok(Ending::GaveUp(text_in(call, "reason").to_owned())),
                Some(call) => return Ok(Ending::Done { has_changed, verifies: call.arguments["verifies"] == true }),
                None => {}
            }
        }
    }

    fn record_way(&mut self, walk: &Walk, known: Option<&Trace>) {
        let lines = |way: &[Node]| way.iter().map(|it| line_of(it).replace('\n', " ") + "\n").collect::<String>();
        let (origin, way) = match known {
            Some(_) if walk.is_replay => (Origin::Replayed, lines(&walk.way)),
            Some(trace) => {
                let (old, new) = (lines(&trace.way), lines(&walk.way));
                let changes = similar::TextDiff::from_lines(&old, &new);
                (
                    Origin::Repaired,
                    changes.iter_all_changes().map(|it| format!("{} {}", it.tag(), it.value())).collect(),
                )
            }
            None => (Origin::Found, lines(&walk.way)),
        };
        let work = &mut self.agent.work;
        work.origin = work.origin.filter(|earlier| *earlier != Origin::Replayed).or(Some(origin));
        work.way.extend(way.lines().map(str::to_owned));
    }
}

fn told(failure: &Judgement) -> String {
    let found = failure.mismatch.as_ref().filter(|it| it.is_ambiguous).map(|it| format!(" They are: {}", it.found));
    format!("FAILED. {}{}", failure.message, found.unwrap_or_default())
}
