//! Starts plans when their time comes. It reads their files each time it looks, so it follows every edit.

use chrono::Utc;

use crate::app::{App, AppError, Result};
use crate::db::plans::{self, Progress};
use crate::mail::Message;
use crate::project::TestPlan;

impl App {
    pub(in crate::app) fn start_due_plans(&self) -> Result<()> {
        let files = self.project.plan_files()?;
        if files.is_empty() {
            return Ok(());
        }
        let known = plans::progress(&mut *self.db.conn()?)?;
        let mut outcome = Ok(());
        for file in files {
            // A broken plan keeps its progress, so a time that it missed is made up for once it is mended.
            let Ok(plan) = self.project.read_plan(&file) else { continue };
            let schedule = plan.schedule.as_ref().map(ToString::to_string).unwrap_or_default();
            let now = Progress { plan: file.stem().to_owned(), schedule, handled_at: Utc::now(), fault: String::new() };
            match known.iter().find(|last| (&last.plan, &last.schedule) == (&now.plan, &now.schedule)) {
                None => plans::advance(&mut *self.db.conn()?, &now)?,
                Some(last) if plan.schedule.as_ref().is_some_and(|it| it.is_due(last.handled_at, now.handled_at)) => {
                    // One plan's trouble does not hold up the others.
                    outcome = outcome.and(self.start_scheduled(&plan, last, now));
                }
                Some(_) => {}
            }
        }
        outcome
    }

    /// The run and the progress are one transaction, so a crash neither loses a time nor repeats it.
    fn start_scheduled(&self, plan: &TestPlan, last: &Progress, now: Progress) -> Result<()> {
        let started = self.pick(plan).and_then(|picked| {
            self.db.transaction(|conn| {
                self.queue_plan(conn, None, &now.plan, plan, &picked)?;
                Ok(plans::advance(conn, &now)?)
            })
        });
        let fault = match started {
            Ok(()) => {
                self.run_queued();
                return Ok(());
            }
            Err(error @ (AppError::Internal(_) | AppError::Unavailable(_))) => return Err(error),
            Err(refusal) => refusal.to_string(),
        };
        self.db.transaction(|conn| {
            // Silence would read as success. A run that is still under way will send its own report.
            if fault != last.fault && plans::lock_unfinished(conn, &now.plan)?.is_none() {
                let text = format!("The scheduled run did not start.\n\n{fault}\n\n{}\n", self.link("/plans"));
                let subject = format!("Not run: {}", plan.title);
                self.queue_mail(conn, Message { to: plan.mail_to.clone(), subject, text, ..Message::default() })?;
            }
            Ok(plans::advance(conn, &Progress { fault, ..now })?)
        })
    }
}
