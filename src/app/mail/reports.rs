//! Mailing a run's report.

use super::settings::no_mail_server;
use crate::app::{
    App, AppError, Delivery, Failure, Finding, FindingChange, MailState, Mark, Result, Role, RunSummary, Standing, User,
};
use crate::db::outbox::{self, Contents};
use crate::db::{Conn, findings, plans};
use crate::formats::addresses;
use crate::mail::Message;
use crate::project::Occasion;
use crate::report::html::Report;
use crate::report::mailed_findings::MailedFinding;
use crate::report::message::{Excuse, RunMail};
use crate::run::Outcome;

pub struct RunMailing {
    pub run: RunSummary,
    /// The latest for each recipient.
    pub deliveries: Vec<Delivery>,
    /// How many cases its plan left to people.
    pub manual: usize,
}

impl App {
    /// The addresses in `lists`, if mail can be sent to them.
    pub fn recipients(&self, lists: &[String]) -> Result<Vec<String>> {
        let recipients = addresses::recipients(lists).map_err(AppError::BadInput)?;
        if recipients.is_empty() || self.can_mail() { Ok(recipients) } else { Err(no_mail_server()) }
    }

    /// Has the report mailed when the run has ended. `to` comes from [`App::recipients`] or from a plan.
    pub fn queue_report(&self, conn: &mut Conn, run: i64, to: &[String], occasion: Occasion) -> Result<()> {
        Ok(outbox::add(conn, to, &Contents::Report { run, occasion: occasion.as_str() })?)
    }

    /// Mails the report now, or when the run ends.
    pub fn mail_report(&self, user: &User, run: i64, lists: &[String]) -> Result<()> {
        user.require(Role::Editor)?;
        self.run(run)?;
        let to = self.recipients(lists)?;
        if to.is_empty() {
            return Err(AppError::BadInput("Give an address to mail the report to.".to_owned()));
        }
        self.db.transaction(|conn| {
            self.queue_report(conn, run, &to, Occasion::Always)?;
            self.audit(conn, Some(user), "report mailed", &format!("Run {run} to {}", to.join(", ")))
        })?;
        // The new rows locked the run, and a runner that looked meanwhile has passed it over.
        self.run_queued();
        Ok(())
    }

    pub fn run_mailing(&self, id: i64) -> Result<RunMailing> {
        let run = self.run(id)?;
        let conn = &mut *self.db.conn()?;
        let mut deliveries = outbox::of_run(conn, id)?;
        deliveries.sort_by_key(|it| (it.recipient.clone(), it.state == MailState::Unneeded, -it.id));
        deliveries.dedup_by(|later, earlier| later.recipient == earlier.recipient);
        Ok(RunMailing { run, deliveries, manual: plans::manual_of(conn, id)? })
    }

    /// `None` when the run gives no such occasion.
    pub(super) fn report_message(&self, id: i64, occasion: Occasion) -> Result<Option<Message>> {
        let (run, failures) = (self.run(id)?, self.failures(id)?);
        let verdict = run.verdict().unwrap_or(Outcome::Blocked);
        let mut findings = findings::of_run(&mut *self.db.conn()?, id)?;
        findings.retain(|(finding, _)| finding.mute_reason.is_none());
        findings.sort_by_key(|(_, change)| *change);
        let is_wanted = match occasion {
            Occasion::Always => true,
            Occasion::Failure => !verdict.is_pass(),
            Occasion::Change => failures.changed || findings.iter().any(|(_, change)| *change != FindingChange::Seen),
        };
        if !is_wanted {
            return Ok(None);
        }
        let (_, cases) = self.run_results(id)?;
        let (environment, duration_ms) = (run.environment.as_deref(), run.duration_ms.unwrap_or(0).unsigned_abs());
        let manual = plans::manual_of(&mut *self.db.conn()?, id)?;
        let mail = RunMail {
            title: &run.title,
            verdict,
            report: Report { cases: &cases, environment, started: run.created_at, duration_ms },
            excuses: Some(failures.cases.into_iter().filter_map(excuse).collect()),
            fixed: failures.fixed,
            findings: findings.into_iter().map(|(finding, change)| self.mailed(finding, change)).collect(),
            manual,
            link: Some(self.link(&format!("/runs/{id}"))),
            pictures: &self.data.evidence(id),
        };
        Ok(Some(mail.message(Vec::new()).map_err(anyhow::Error::from)?))
    }

    fn mailed(
        &self,
        Finding { id, severity, title, place, evidence, .. }: Finding,
        change: FindingChange,
    ) -> MailedFinding {
        let news = match change {
            FindingChange::Opened => "new",
            FindingChange::Seen => "still open",
            other => other.as_str(),
        };
        let (is_closed, link) = (change == FindingChange::Closed, Some(self.link(&format!("/findings/{id}"))));
        MailedFinding { news, is_closed, severity, title, place, evidence, link }
    }
}

fn excuse(failure: Failure) -> Option<(usize, Excuse)> {
    let excuse = match failure.standing {
        Standing::New => return None,
        Standing::Quarantined(reason) => Excuse::Quarantined(reason),
        Standing::Known(Mark { cause, jira, assignee, note, .. }) => {
            let parts = [Some(cause.label()), jira, assignee, Some(note).filter(|note| !note.is_empty())];
            Excuse::Known(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
        }
    };
    Some((failure.case.position as usize, excuse))
}
