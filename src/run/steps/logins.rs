//! Lets a run's cases start from a login that one of them made.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Context, Judged, Judgement, Performer};
use crate::browser::{Address, Login};
use crate::case::{DEFAULT_TIMEOUT, Node};
use crate::run::Outcome;
use crate::run::library::Routine;

/// A kept login that does not show itself this soon is made again.
const PROOF_TIMEOUT: Duration = Duration::from_secs(3);

/// They live in memory, for one run.
#[derive(Default)]
pub struct Logins(parking_lot::Mutex<HashMap<String, Arc<Slot>>>);

type Slot = Mutex<Option<Arc<Kept>>>;

struct Kept {
    login: Login,
    expires: Instant,
    returned: Vec<(String, Node)>,
}

impl<'a> Performer<'a> {
    pub(super) async fn keeping_login(
        &mut self,
        routine: &'a Routine,
        arguments: &[(&str, Node)],
        lifetime: Duration,
        context: &Context<'a>,
    ) -> Judged {
        // A page that has been used may hold more than the login, and a check of the kept one could not be undone.
        if self.session().page.is_some() || !self.session().jar.is_empty() {
            return Ok(self.steps_of(routine, &routine.steps, context).await);
        }
        let slot = self.engine.logins.0.lock().entry(self.login_key(routine, arguments)).or_default().clone();
        let mut refused: Option<Arc<Kept>> = None;
        // Cases that need the same login wait for the one that makes it.
        let mut kept = loop {
            let kept = slot.lock().await;
            let is_usable = |it: &Arc<Kept>| it.expires > Instant::now() && !it.login.has_expired();
            let Some(usable) = kept.clone().filter(|it| is_usable(it) && refused.is_none()) else {
                match (&*kept, &refused) {
                    (Some(newer), Some(old)) if !Arc::ptr_eq(newer, old) && is_usable(newer) => refused = None,
                    _ => break kept,
                }
                continue;
            };
            drop(kept);
            if self.resumes(routine, &usable).await? {
                return Ok(Judgement::new(Outcome::Passed, "Used the login of an earlier case."));
            }
            self.sessions.remove(&self.user);
            refused = Some(usable);
        };
        *kept = None;
        let judgement = self.steps_of(routine, &routine.steps, context).await;
        let exported = match self.page().filter(|_| judgement.outcome.is_pass()) {
            Some(page) => page.export_login().await.ok(),
            None => None,
        };
        if let Some(login) = exported {
            login.secret_values().into_iter().for_each(|token| self.redactor.hide(token));
            let returned =
                self.returned_by(routine).into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
            *kept = Some(Kept { login, expires: Instant::now() + lifetime, returned }.into());
        }
        Ok(judgement)
    }

    /// All that decides whose login it is: the arguments, and whatever else the procedure's steps refer to.
    fn login_key(&self, routine: &Routine, arguments: &[(&str, Node)]) -> String {
        let tasks = self.library.all_tasks(routine);
        let written = tasks.flat_map(|task| [Node::text(&task.step.command.target), task.step.command.fields.clone()]);
        let standing = ["${base_url}", "${credentials.username}", "${credentials.password}"].map(Node::text);
        let used = written.chain(standing).filter_map(|node| self.expand_node(&node).ok());
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).chain(used).collect();
        format!("{} {}", routine.procedure.name, Node::list(values).to_json())
    }

    /// True if the application still takes the login: it stays on its page, and the procedure's closing checks hold.
    async fn resumes(&mut self, routine: &'a Routine, kept: &Kept) -> Judged<bool> {
        kept.login.secret_values().into_iter().for_each(|token| self.redactor.hide(token));
        let page = self.blank_or_open_page().await?;
        let opening = page.within_fence(page.restore_login(&kept.login, DEFAULT_TIMEOUT), DEFAULT_TIMEOUT, false).await;
        if !opening.is_ok_and(|done| done.warning.is_none()) {
            return Ok(false);
        }
        kept.returned.iter().for_each(|(name, value)| self.remember(name, value.clone()));
        let context = Context { timeout: Some(PROOF_TIMEOUT), next: routine.steps.first(), ..Context::default() };
        for checks in self.library.closing_checks(routine) {
            if self.tasks(checks, &context, &|_| None).await.is_stop() {
                return Ok(false);
            }
        }
        let Some(page) = self.page() else { return Ok(false) };
        Ok(page.expect_url(Address { written: kept.login.address(), base: None }, PROOF_TIMEOUT).await.is_ok())
    }
}
