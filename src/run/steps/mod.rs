//! Carries out a case's steps, and judges them.

mod absence;
mod agent;
mod calls;
mod device;
mod episode;
mod flow;
mod ignored_keys;
mod inspection;
mod judgement;
mod logins;
mod page;
mod page_download;
mod page_lists;
mod server;
mod session;
mod waiting;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Duration;

use url::Url;

pub use inspection::Acceptances;
pub use judgement::Judgement;
pub use logins::Logins;
use logins::Proof;
use session::Session;

use super::engine::Engine;
use super::library::Library;
use super::script::{Item, Script, Work};
use super::targets::Targets;
use super::task::Task;
use super::variables::{Fault, Variables};
use super::{Outcome, Phase, Redactor};
use crate::browser::{self, Error, Page};
use crate::case::catalogue::{Family, Op, flow::Op as Flow, page::Op as OnPage};
use crate::case::{Command, DEFAULT_TIMEOUT, Node};
use crate::project::ProjectPath;

/// A judgement, or the one that ended a step before its own work.
type Judged<T = Judgement> = Result<T, Judgement>;

/// One command with its variables replaced.
pub struct Instruction<'a> {
    pub command: Command,
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    pub is_from_sentence: bool,
    pub timeout: Duration,
    /// What comes next, unless that is cleanup.
    pub next: Option<&'a Task>,
    /// The `dialog` steps that follow it directly.
    pub dialogs: Vec<&'a Command>,
}

/// What a step takes from the step that it is part of, unless it has its own.
#[derive(Clone, Default)]
struct Context<'a> {
    within: Option<String>,
    nth: Option<NonZeroU32>,
    is_from_sentence: bool,
    timeout: Option<Duration>,
    poll: Option<Duration>,
    is_condition: bool,
    /// How often the lists of `for_each` around it run it.
    rounds: usize,
    next: Option<&'a Task>,
    dialogs: Vec<&'a Command>,
}

/// The state of one attempt at one case.
pub struct Performer<'a> {
    engine: &'a Engine,
    library: &'a Library,
    /// The case's own.
    file: &'a ProjectPath,
    targets: &'a Targets,
    marks: server::Marks,
    lab: device::Lab<'a>,
    /// Those of the case, or of the procedure that is running.
    variables: Variables,
    /// Grows as steps use passwords that could not be known beforehand.
    pub redactor: Redactor,
    /// Whose session the step uses; empty for the first user's.
    user: String,
    sessions: HashMap<String, Session>,
    calls: calls::Calls<'a>,
    agent: agent::Agent<'a>,
    /// The rounds that the checks since the last action have used.
    episode: Option<episode::Episode>,
    is_cleaning: bool,
    /// Its pages are drawn at full size from the start, which saves a capture a frame.
    is_captured: bool,
}

impl<'a> Performer<'a> {
    pub fn new(
        engine: &'a Engine,
        file: &'a ProjectPath,
        script: &'a Script,
        variables: Variables,
        mut redactor: Redactor,
    ) -> Self {
        let (user, sessions, calls, marks) = Default::default();
        let (library, targets) = (&*script.library, &*script.targets);
        targets.passwords(&engine.settings.secrets).iter().for_each(|password| redactor.hide_typed(password));
        let lab = device::Lab::of(script.device.as_ref());
        let agent = agent::Agent::new(script);
        Self {
            agent,
            engine,
            file,
            library,
            targets,
            marks,
            lab,
            variables,
            redactor,
            user,
            sessions,
            calls,
            episode: None,
            is_cleaning: false,
            is_captured: script.has_captures(),
        }
    }

    /// `at` is the item's index. The future may be dropped, as on a cancel, and cleanup still finds what it needs.
    pub async fn perform(&mut self, at: usize, item: &'a Item, next: Option<&'a Task>, later: &'a [Item]) -> Judgement {
        self.leave_calls();
        self.user.clear();
        self.calls.item = at;
        self.is_cleaning = item.listed.phase.is_cleanup();
        let mut judgement = match &item.work {
            Work::Task(task) => {
                let dialogs = Task::leading_dialogs(later.iter().map_while(Item::task), &[]);
                self.task(task, Context { next, dialogs, ..Context::default() }).await
            }
            Work::Handover(handover) => self.hand_over(handover).await.unwrap_or_else(|stop| stop),
            Work::Undo(of) => {
                self.undo(*of).await.unwrap_or_else(|| Judgement::new(Outcome::Skipped, "Nothing to undo."))
            }
        };
        if item.listed.phase == Phase::Emulator {
            self.lab.end_stage();
        }
        // No later step is listed for what cleanup itself calls.
        if self.is_cleaning
            && let Some(undone) = self.undo(at).await
        {
            judgement.add(undone);
        }
        self.settle_lessons(&mut judgement).await;
        self.page().into_iter().flat_map(Page::take_dialogs).take(5).for_each(|dialog| judgement.note(&dialog));
        if let Some(restriction) = self.session().restriction.filter(|_| judgement.is_stop()) {
            judgement.note(restriction);
        }
        judgement
    }

    /// The page of the user whose step ran last.
    pub fn page(&self) -> Option<&Page> {
        self.sessions.get(&self.user)?.page.as_ref()
    }

    /// Lets a list of cleanup steps start afresh, also if the tab or the browser has crashed.
    pub fn begin_cleanup(&mut self) {
        self.sessions.retain(|_, session| session.page.as_ref().is_none_or(Page::is_alive));
        self.sessions.values_mut().for_each(|session| session.is_astray = false);
    }

    fn session(&mut self) -> &mut Session {
        self.sessions.entry(self.user.clone()).or_default()
    }

    /// Gives a variable a value that is never searched for references.
    fn remember(&mut self, name: &str, value: Node) {
        self.hide_under(name, &value);
        self.variables.remember(name.trim(), value);
    }

    /// Hides the value if its name is a credential's, and so for each of its parts.
    fn hide_under(&mut self, name: &str, value: &Node) {
        let mut passwords = Vec::new();
        crate::case::credentials::collect_sent(name, value, &mut passwords);
        passwords.into_iter().for_each(|password| self.redactor.hide_typed(password));
    }

    fn expand(&self, text: &str) -> Judged<String> {
        self.variables.expand(text, &|name| self.engine.settings.secrets.get(name)).map_err(|it| self.lacking(it))
    }

    fn expand_node(&self, node: &Node) -> Judged<Node> {
        self.variables.expand_node(node, &|name| self.engine.settings.secrets.get(name)).map_err(|it| self.lacking(it))
    }

    fn lacking(&self, fault: Fault) -> Judgement {
        match fault {
            Fault::NotRemembered(_) if self.is_cleaning => Judgement::new(Outcome::Skipped, fault.to_string()),
            _ => Judgement::blocked(fault),
        }
    }

    fn base_url(&self) -> Judged<Option<Url>> {
        self.variables.has_value("base_url").then(|| Ok(web_address(&self.expand("${base_url}")?, None)?)).transpose()
    }

    /// Does what one verb says.
    async fn command(&mut self, written: &'a Command, context: &Context<'a>) -> Judged {
        if written.callee().is_some() {
            return self.call(written, context).await;
        }
        on_heap(|| self.primitive(written, context)).await
    }

    async fn primitive(&mut self, written: &'a Command, context: &Context<'a>) -> Judged {
        let instruction = self.instruction(written, context).inspect_err(|judgement| {
            self.session().is_astray |= judgement.outcome == Outcome::Skipped && matches!(written.verb.op, Op::Page(_));
        })?;
        let command = &instruction.command;
        self.session().note(command);
        let mut judgement = match command.verb.op {
            Op::Page(op @ (OnPage::CheckRules | OnPage::Capture)) => self.inspect(op, written, &instruction).await?,
            Op::Page(op) => self.on_page(op, &instruction).await?,
            Op::Server(op) => self.on_server(op, written, &instruction).await,
            Op::Device(op) => Box::pin(self.on_device(op, command, context)).await,
            Op::Flow(Flow::Set) => {
                self.remember(&command.target, command.data("value").clone());
                Judgement::passed()
            }
            Op::Flow(Flow::NewSession) => {
                *self.session() = Session::default();
                Judgement::passed()
            }
            Op::Flow(Flow::Conclude) => {
                let outcome = command.target.trim().to_lowercase().parse().unwrap_or(Outcome::Blocked);
                Judgement {
                    is_failed_check: outcome == Outcome::Failed,
                    ..Judgement::new(outcome, command.text("because"))
                }
            }
            Op::Flow(Flow::Wait) => {
                tokio::time::sleep(crate::case::scalars::duration(&command.target).unwrap_or_default()).await;
                Judgement::passed()
            }
            Op::Flow(Flow::Call) | Op::LongForm | Op::Interact | Op::Agent(_) => {
                Judgement::blocked(format!("A `{}` step cannot stand here.", command.verb.name))
            }
        };
        let is_page_check = matches!(command.verb.op, Op::Page(_)) && command.is_repeatable();
        self.session().was_checked = is_page_check && judgement.outcome.is_pass() && !context.is_condition;
        judgement.is_failed_check |= judgement.outcome == Outcome::Failed && command.verb.family == Family::Check;
        if !context.is_condition && judgement.outcome.is_pass() && command.is_check() && command.verb.name != "dialog" {
            self.note_check();
        }
        if !context.is_condition && judgement.outcome.is_pass() && self.calls.is_keeping_login() {
            Proof::note(&instruction, &mut self.session().proofs);
        }
        Ok(judgement)
    }

    fn instruction(&mut self, written: &Command, context: &Context<'a>) -> Judged<Instruction<'a>> {
        let expanded = self.variables.expand_command(written, &|name| self.engine.settings.secrets.get(name));
        let command = expanded.map_err(|fault| self.lacking(fault))?;
        command.passwords().into_iter().for_each(|password| self.redactor.hide_typed(password));
        command.validate().map_err(|it| Judgement::blocked(format!("With its variables, {it}; {}.", it.fix)))?;
        let Context { within, nth, is_from_sentence, timeout, next, dialogs, .. } = context.clone();
        let within = self.agent.scope_of(&command, within);
        Ok(Instruction {
            command,
            within,
            nth,
            is_from_sentence,
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            next,
            dialogs,
        })
    }
}

/// Keeps a large future out of the stack frames that each call within a call repeats.
fn on_heap<F: Future>(make: impl FnOnce() -> F) -> std::pin::Pin<Box<F>> {
    Box::pin(make())
}

/// Resolves a path as a link on the base URL's page would. Only http and https are allowed.
pub fn web_address(written: &str, base: Option<&Url>) -> browser::Result<Url> {
    match Url::options().base_url(base).parse(written) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(url::ParseError::RelativeUrlWithoutBase) if written.is_empty() || written.starts_with('/') => {
            Err(Error::Blocked(
                "There is no base URL. Give `--base-url`, or set `base_url` in the environment or the case.".into(),
            ))
        }
        _ => Err(Error::Blocked(format!(
            "`{written}` is not a web address. Start it with `/`, `https://` or `http://`."
        ))),
    }
}

pub fn ftp_address(written: &str) -> Option<Url> {
    Url::parse(written).ok().filter(|url| url.scheme() == "ftp")
}
