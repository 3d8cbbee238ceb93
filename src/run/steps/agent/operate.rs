//! Takes one action that a model chose or a trace holds, by the code of the ordinary steps.

use std::time::Duration;

use crate::browser::{Download, Hosts, Target};
use crate::case::catalogue::{Op, page};
use crate::case::{Command, DEFAULT_TIMEOUT, Key, Node, Step};
use crate::run::agent::{Brief, Refusal, admit};
use crate::run::steps::{Context, Instruction, Judged, Judgement, Performer, web_address};
use crate::run::task::Task;
use crate::run::{Classification, Outcome};

/// The model has just seen what it names.
const SEEN_TIMEOUT: Duration = Duration::from_secs(3);

/// The actions of one step so far.
pub(super) struct Walk<'w, 'a> {
    pub task: &'a Task,
    pub context: &'w Context<'a>,
    pub brief: Brief,
    pub hosts: Hosts,
    /// Those that worked.
    pub way: Vec<Node>,
    /// Their warnings.
    pub judgement: Judgement,
    pub file: Option<Download>,
    pub is_replay: bool,
}

impl<'a> Performer<'a> {
    /// Opens the page. A host that the case's own steps have gone to counts as the environment's.
    pub(super) async fn begin_walk<'w>(
        &mut self,
        task: &'a Task,
        context: &'w Context<'a>,
        brief: Brief,
    ) -> Judged<Walk<'w, 'a>> {
        self.session().require_course()?;
        let here = self.open_page().await?.origin();
        let own = here.and_then(|origin| web_address(&origin, None).ok()).into_iter().chain(self.base_url()?);
        let hosts = Hosts(own.map(|url| url.origin()).chain(self.engine.hosts()).collect());
        let (way, judgement) = (Vec::new(), Judgement::passed());
        Ok(Walk { task, context, brief, hosts, way, judgement, file: None, is_replay: false })
    }

    /// Takes the first of `moves`; a `dialog` after it is its answer. The inner error is why that did not work.
    pub(super) async fn take_move(&mut self, walk: &mut Walk<'_, 'a>, moves: &[Node]) -> Judged<Result<(), Judgement>> {
        let mut written = moves[0].clone();
        let step = match admit(&written, &walk.brief) {
            Ok(step) => step,
            Err(Refusal::Mistake(fault)) => return Ok(Err(Judgement::new(Outcome::Failed, fault))),
            Err(Refusal::Breach(fault)) => return Err(breach(fault)),
        };
        let Step { command, within, nth, .. } = step;
        let is_slow =
            walk.is_replay || ["open", "reload", "back", "download", "expect_text"].contains(&command.verb.name);
        let timeout = walk.context.timeout.unwrap_or(if is_slow { DEFAULT_TIMEOUT } else { SEEN_TIMEOUT });
        let target = Target { within: within.clone(), nth, timeout, ..command.target.trim().into() };
        if command.verb.op == Op::Page(page::Op::Open) {
            let base = self.base_url()?;
            let url = web_address(&command.target, base.as_ref()).map_err(|error| breach(error.to_string()))?;
            walk.hosts.against(url.as_str()).map_or(Ok(()), |why| Err(breach(why)))?;
            // A path holds in every environment.
            let origin = base.map(|base| base.origin().ascii_serialization() + "/").unwrap_or_default();
            if let Some(path) =
                written.text_at("open").and_then(|it| it.strip_prefix(&origin)).filter(|_| origin.len() > 1)
            {
                written.set("open", Node::text(format!("/{}", path.trim_start_matches('/'))));
            }
        }
        let secrets = walk.brief.secrets_in(written.text_at("value").unwrap_or_default());
        if !secrets.is_empty() {
            let field = match self.open_page().await?.destination(&target).await {
                Ok(field) => field,
                Err(error) => return outcome_of(error.into()).map(|result| result.map(drop)),
            };
            walk.hosts.against(&field.origin).map_or(Ok(()), |why| Err(breach(why)))?;
            if let Some(secret) = secrets.iter().find(|it| !field.is_masked && !walk.brief.pairs(it, &target.label)) {
                return Err(breach(format!(
                    "The model was kept from typing {secret} into {target}, which is no password field."
                )));
            }
        }
        if edits_in_place(&command) && self.has_secret_in_focus().await? {
            let fault = "The focused field holds a secret, which may not be edited or copied. Replace it with `fill`.";
            return Ok(Err(Judgement::new(Outcome::Failed, fault)));
        }
        let judgement = if matches!(command.verb.op, Op::Agent(_)) {
            match Box::pin(self.converse(&command, walk.task, walk.context)).await {
                // To ask again would hide that the assistant did not answer.
                Err(failure) if failure.is_failed_check || failure.outcome == Outcome::Inconclusive => {
                    return Err(failure);
                }
                judged => judged.unwrap_or_else(|early| early),
            }
        } else if command.verb.op == Op::Page(page::Op::Download) {
            let (page, file) = (self.open_page().await?, &mut walk.file);
            let catching = async {
                let (download, done) = page.download(target, true).await?;
                *file = Some(download);
                Ok(done)
            };
            page.within_fence(catching, timeout, false).await.into()
        } else {
            let answers = moves[1..].iter().map_while(|it| it.get("dialog").and(admit(it, &walk.brief).ok()));
            let answers: Vec<Command> = answers.map(|step| step.command).collect();
            let dialogs = answers.iter().chain(walk.context.dialogs.iter().copied()).collect();
            let instruction =
                Instruction { within, nth, dialogs, ..self.plain_instruction(command, timeout, walk.task) };
            self.carry_out(&instruction).await
        };
        Ok(outcome_of(judgement)?.map(|judgement| {
            walk.judgement.add(judgement);
            walk.way.push(written);
        }))
    }

    async fn has_secret_in_focus(&mut self) -> Judged<bool> {
        let page = self.open_page().await?;
        let (passwords, focused) = (page.passwords().await?, page.focused_texts().await?);
        Ok(focused.iter().any(|text| passwords.contains(text) || self.redactor.finds_secret(text)))
    }

    /// `command` has its values already.
    pub(super) fn plain_instruction(&self, command: Command, timeout: Duration, task: &'a Task) -> Instruction<'a> {
        Instruction {
            command,
            within: None,
            nth: None,
            is_from_sentence: false,
            timeout,
            next: Some(task),
            dialogs: Vec::new(),
        }
    }

    pub(super) async fn carry_out(&mut self, instruction: &Instruction<'_>) -> Judgement {
        let Op::Page(op) = instruction.command.verb.op else { unreachable!("only verbs of the page are admitted") };
        self.session().note(&instruction.command);
        self.on_page(op, instruction).await.unwrap_or_else(|early| early)
    }

    /// Ends the step if the leash has stopped a navigation.
    pub(super) fn heed_leash(&self) -> Judged<()> {
        self.page().and_then(|page| page.take_refusal()).map_or(Ok(()), |why| Err(breach(why)))
    }
}

/// What is left of a secret after such a move would not be recognised.
fn edits_in_place(command: &Command) -> bool {
    let only_leaves = |key: Key| ["Enter", "Tab", "Escape"].contains(&&*key.name);
    command.verb.name == "drag" || command.verb.name == "press" && !command.target.parse().is_ok_and(only_leaves)
}

/// A failure leaves room for another way. Anything worse ends the step.
fn outcome_of(judgement: Judgement) -> Judged<Result<Judgement, Judgement>> {
    match judgement.outcome {
        Outcome::Passed | Outcome::Warning => Ok(Ok(judgement)),
        Outcome::Failed | Outcome::Inconclusive => Ok(Err(judgement)),
        _ => Err(judgement),
    }
}

fn breach(fault: String) -> Judgement {
    Judgement::blocked(fault).classified(Classification::ModelRefused)
}

/// A move as a line to read.
pub(super) fn line_of(written: &Node) -> String {
    let nth = written.text_at("nth").map(|nth| format!(", match {nth}")).unwrap_or_default();
    Step::read(written).map_or_else(|_| written.to_json().to_string(), |step| step.summary() + &nth)
}
