//! Starts plans when their time comes. It reads their files each time it looks, so it follows every edit.

use chrono::Utc;

use crate::app::{App, AppError, Result};
use crate::case::Problem;
use crate::db::Conn;
use crate::db::plans::{self, Progress};
use crate::mail::Message;
use crate::project::{ProjectError, ProjectPath, Schedule, TestPlan};

const INVALID: &str = "The plan's file was invalid.";

impl App {
    pub(in crate::app) fn start_due_plans(&self) -> Result<()> {
        let files = self.project.plan_files()?;
        if files.is_empty() {
            return Ok(());
        }
        let known = plans::progress(&mut *self.db.conn()?)?;
        let mut outcome = Ok(());
        for file in &files {
            // One plan's trouble does not hold up the others.
            outcome = outcome.and(self.follow_plan(file, known.iter().find(|last| last.plan == file.stem())));
        }
        outcome
    }

    fn follow_plan(&self, file: &ProjectPath, last: Option<&Progress>) -> Result<()> {
        let (plan, problems) = match self.project.read_plan(file) {
            Ok(plan) => (plan, Vec::new()),
            Err(ProjectError::NotFound(_)) => return Ok(()),
            // The progress under this name is that of another file.
            Err(_) if self.project.plan_file(file.stem())? != *file => return Ok(()),
            Err(error) => (self.remains_of(file, last), error.into_problems()),
        };
        let now = Progress {
            plan: file.stem().to_owned(),
            schedule: plan.schedule.as_ref().map(ToString::to_string).unwrap_or_default(),
            handled_at: Utc::now(),
            fault: String::new(),
            mail_to: plan.mail_to.clone(),
        };
        let Some(last) = last.filter(|last| last.schedule == now.schedule) else {
            return Ok(plans::advance(&mut *self.db.conn()?, &now)?);
        };
        // Nobody can say when a schedule that was never readable is due.
        let is_due = match &plan.schedule {
            Some(schedule) => schedule.is_due(last.handled_at, now.handled_at),
            None => problems.iter().any(TestPlan::hides_schedule),
        };
        if is_due && problems.is_empty() {
            self.start_scheduled(&plan, last, now)
        } else if is_due && last.fault != INVALID {
            self.tell_of_invalid(file, &plan, &problems, Progress { handled_at: last.handled_at, ..now })
        } else if last.mail_to != now.mail_to {
            Ok(plans::advance(&mut *self.db.conn()?, &Progress { mail_to: now.mail_to, ..last.clone() })?)
        } else {
            Ok(())
        }
    }

    /// When an invalid plan would run, and who would hear of it.
    fn remains_of(&self, file: &ProjectPath, last: Option<&Progress>) -> TestPlan {
        let read = self.project.read(file).ok().and_then(|bytes| TestPlan::read_partly(&bytes, file.stem()).ok());
        let mut plan = read.map_or_else(|| TestPlan { title: file.stem().into(), ..TestPlan::default() }, |it| it.0);
        if let Some(last) = last {
            plan.schedule = Schedule::displayed(&last.schedule).or(plan.schedule);
            if plan.mail_to.is_empty() {
                plan.mail_to.clone_from(&last.mail_to);
            }
        }
        plan
    }

    /// The time stays unhandled, so it is made up for once the file is mended.
    fn tell_of_invalid(&self, file: &ProjectPath, plan: &TestPlan, problems: &[Problem], kept: Progress) -> Result<()> {
        let faults: Vec<String> = problems.iter().map(|problem| problem.in_file(file)).collect();
        self.db.transaction(|conn| {
            self.tell_not_run(conn, plan, &faults.join("\n"))?;
            Ok(plans::advance(conn, &Progress { fault: INVALID.to_owned(), ..kept })?)
        })
    }

    /// Silence would read as success.
    fn tell_not_run(&self, conn: &mut Conn, plan: &TestPlan, why: &str) -> Result<()> {
        let text = format!("The scheduled run did not start.\n\n{why}\n\n{}\n", self.link("/plans"));
        let subject = format!("Not run: {}", plan.title);
        self.queue_mail(conn, Message { to: plan.mail_to.clone(), subject, text, ..Message::default() })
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
            // A run that is still under way will send its own report.
            if fault != last.fault && plans::lock_unfinished(conn, &now.plan)?.is_none() {
                self.tell_not_run(conn, plan, &fault)?;
            }
            Ok(plans::advance(conn, &Progress { fault, ..now })?)
        })
    }
}
