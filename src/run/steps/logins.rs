//! Lets a run's cases start from a login that one of them made.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::server::Jar;
use super::{Context, Instruction, Judged, Judgement, Performer};
use crate::browser::{Address, Login};
use crate::case::catalogue::{Op, page, server};
use crate::case::{Command, DEFAULT_TIMEOUT, Node};
use crate::run::Outcome;
use crate::run::library::Routine;

/// A kept login that does not show itself this soon is made again.
const PROOF_TIMEOUT: Duration = Duration::from_secs(3);

/// They live in memory, for one run.
#[derive(Default)]
pub struct Logins(parking_lot::Mutex<HashMap<String, Arc<Slot>>>);

type Slot = Mutex<Option<Arc<Kept>>>;

struct Kept {
    /// `None` for a login that was made without a browser.
    page: Option<Login>,
    jar: Jar,
    proofs: Vec<Proof>,
    expires: Instant,
    returned: Vec<(String, Node)>,
}

/// One of the checks with which a login ended.
pub(super) struct Proof {
    command: Command,
    within: Option<String>,
    nth: Option<NonZeroU32>,
    is_from_sentence: bool,
}

impl Proof {
    /// Adds a check that has passed, or starts anew after an action.
    pub(super) fn note(check: &Instruction<'_>, proofs: &mut Vec<Self>) {
        let &Instruction { ref command, ref within, nth, is_from_sentence, .. } = check;
        match command.verb.op {
            Op::Page(page::Op::Remember | page::Op::ExpectRequest | page::Op::CheckRules | page::Op::Capture) => {}
            Op::Page(_) | Op::Server(server::Op::Http) if command.is_check() && command.is_repeatable() => {
                proofs.push(Self { command: command.clone(), within: within.clone(), nth, is_from_sentence });
            }
            Op::Page(_) | Op::Server(server::Op::Http) => proofs.clear(),
            _ => {}
        }
    }
}

impl Kept {
    fn is_fresh(&self) -> bool {
        self.expires > Instant::now() && !self.page.as_ref().is_some_and(Login::has_expired)
    }
}

impl<'a> Performer<'a> {
    pub(super) async fn keeping_login(
        &mut self,
        routine: &'a Routine,
        arguments: &[(&str, Node)],
        lifetime: Duration,
        context: &Context<'a>,
    ) -> Judged {
        // What the case has done in this session would be lost, or be handed to other cases.
        if self.session().has_acted {
            return Ok(self.steps_of(routine, &routine.steps, context).await);
        }
        let key = self.login_key(routine, arguments);
        let slot = self.engine.logins.0.lock().entry(key).or_default().clone();
        let mut refused: Option<Arc<Kept>> = None;
        // Cases that need the same login wait for the one that makes it.
        let mut kept = loop {
            let kept = slot.lock().await;
            let is_untried = |it: &Arc<Kept>| !refused.as_ref().is_some_and(|refused| Arc::ptr_eq(it, refused));
            let Some(usable) = kept.clone().filter(|it| it.is_fresh() && is_untried(it)) else { break kept };
            drop(kept);
            let own = std::mem::take(self.session());
            if self.resumes(&usable).await? {
                self.session().has_acted = true;
                return Ok(Judgement::new(Outcome::Passed, "Used the login of an earlier case."));
            }
            *self.session() = own;
            refused = Some(usable);
        };
        *kept = None;
        let judgement = self.steps_of(routine, &routine.steps, context).await;
        if judgement.outcome.is_pass() {
            *kept = self.keep(routine, lifetime).await.map(Arc::new);
        }
        Ok(judgement)
    }

    async fn keep(&mut self, routine: &'a Routine, lifetime: Duration) -> Option<Kept> {
        // Only the procedure's own checks can tell that the login has ended.
        let proofs = Some(std::mem::take(&mut self.session().proofs)).filter(|proofs| !proofs.is_empty())?;
        let page = match self.page() {
            Some(page) => Some(page.export_login().await.ok()?),
            None => None,
        };
        page.iter().flat_map(Login::secret_values).for_each(|token| self.redactor.hide(token));
        let returned = self.returned_by(routine).into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Some(Kept { page, jar: self.session().jar.copy(), proofs, expires: Instant::now() + lifetime, returned })
    }

    /// All that decides whose login it is: the arguments, what else its steps refer to, and the pages opened before.
    fn login_key(&mut self, routine: &Routine, arguments: &[(&str, Node)]) -> String {
        let opened = self.session().opened.join(" ");
        let tasks = self.library.all_tasks(routine);
        let written = tasks.flat_map(|task| [Node::text(&task.step.command.target), task.step.command.fields.clone()]);
        let standing = ["${base_url}", "${credentials.username}", "${credentials.password}"].map(Node::text);
        let used = written.chain(standing).filter_map(|node| self.expand_node(&node).ok());
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).chain(used).collect();
        format!("{} {} {opened}", routine.procedure.name, Node::list(values).to_json())
    }

    /// True if the application still takes the login: it stays on its page, and the procedure's closing checks hold.
    async fn resumes(&mut self, kept: &Kept) -> Judged<bool> {
        self.session().jar = kept.jar.copy();
        if let Some(login) = &kept.page {
            login.secret_values().into_iter().for_each(|token| self.redactor.hide(token));
            let page = self.blank_or_open_page().await?;
            let opening = page.within_fence(page.restore_login(login, DEFAULT_TIMEOUT), DEFAULT_TIMEOUT, false).await;
            if !opening.is_ok_and(|done| done.warning.is_none()) {
                return Ok(false);
            }
        }
        kept.returned.iter().for_each(|(name, value)| self.remember(name, value.clone()));
        for &Proof { ref command, ref within, nth, is_from_sentence } in &kept.proofs {
            let (command, within) = (command.clone(), within.clone());
            let check = Instruction {
                command,
                within,
                nth,
                timeout: PROOF_TIMEOUT,
                next: None,
                dialogs: Vec::new(),
                is_from_sentence,
            };
            let judgement = match check.command.verb.op {
                Op::Page(op) => self.on_page(op, &check).await?,
                _ => self.on_server(server::Op::Http, &check.command, &check).await,
            };
            if !judgement.outcome.is_pass() {
                return Ok(false);
            }
        }
        let (Some(page), Some(login)) = (self.page(), &kept.page) else { return Ok(true) };
        Ok(page.expect_url(Address { written: login.address(), base: None }, PROOF_TIMEOUT).await.is_ok())
    }
}
