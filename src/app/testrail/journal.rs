//! What each TestRail job has done.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::jobs::Lane;
use crate::app::{App, AppError, Job, Result, Role, Status, User};
use crate::author::testrail::{Entry, Outcome};
use crate::db::{jobs, testrail};
use crate::model::Usage;

const LATEST: i64 = 100;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Summary {
    pub counts: HashMap<Outcome, usize>,
    pub usage: Usage,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailJobSummary)]
pub struct JournalEntry {
    pub job_id: i64,
    pub title: String,
    pub user: String,
    pub created_at: DateTime<Utc>,
    /// `queued`, `running`, `done`, `cancelled`, or `failed` for one that stopped before its last case.
    pub status: &'static str,
    /// 0 until TestRail has been read.
    pub total: i32,
    pub done: i32,
    /// What a running job is waiting for.
    pub doing: String,
    /// Why it failed.
    pub error: String,
    pub created: usize,
    pub updated: usize,
    /// Those that were unchanged too.
    pub skipped: usize,
    pub unchanged: usize,
    pub conflicts: usize,
    pub flagged: usize,
    pub validated: usize,
    pub errors: usize,
    pub llm_usage: Usage,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TestRailJob)]
pub struct Journal {
    #[serde(flatten)]
    pub job: JournalEntry,
    /// Those that need a look come first.
    pub cases: Vec<Entry>,
}

impl JournalEntry {
    pub fn has_ended(&self) -> bool {
        !matches!(self.status, "queued" | "running")
    }

    /// The outcomes that occur, with their numbers.
    pub fn counts(&self) -> Vec<(Outcome, usize)> {
        let all = [
            (Outcome::Created, self.created),
            (Outcome::Updated, self.updated),
            (Outcome::Validated, self.validated),
            (Outcome::Unchanged, self.unchanged),
            (Outcome::Skipped, self.skipped - self.unchanged),
            (Outcome::Flagged, self.flagged),
            (Outcome::Conflict, self.conflicts),
            (Outcome::Error, self.errors),
        ];
        all.into_iter().filter(|(_, count)| *count > 0).collect()
    }
}

impl App {
    pub fn testrail_journal(&self, user: &User) -> Result<Vec<JournalEntry>> {
        user.require(Role::Editor)?;
        let latest = jobs::recent(&mut *self.db.conn()?, Lane::TestRail.name(), LATEST)?;
        latest.into_iter().map(|job| self.journal_entry(job)).collect()
    }

    pub fn testrail_job(&self, user: &User, id: i64, offset: u32, limit: u32) -> Result<Journal> {
        user.require(Role::Editor)?;
        let conn = &mut *self.db.conn()?;
        let job = jobs::by_id(conn, Lane::TestRail.name(), id)?;
        let job = job.ok_or_else(|| AppError::NotFound(format!("There is no TestRail job {id}.")))?;
        let cases = testrail::entries_of(conn, id, offset.into(), limit.into())?;
        let cases = cases.iter().map(|entry| serde_json::from_str(entry)).collect::<Result<_, _>>()?;
        Ok(Journal { job: self.journal_entry(job)?, cases })
    }

    fn journal_entry(&self, job: Job) -> Result<JournalEntry> {
        let Summary { counts, usage } = serde_json::from_value(job.summary)?;
        let count = |outcome| counts.get(&outcome).copied().unwrap_or(0);
        let running = self.testrail.running.lock();
        Ok(JournalEntry {
            job_id: job.id,
            title: job.title,
            user: job.user,
            created_at: job.created_at,
            status: match job.status {
                Status::Done if !job.faults.is_empty() => "failed",
                Status::Done if job.cancelled => "cancelled",
                status => status.as_str(),
            },
            total: job.total,
            done: job.done,
            doing: running
                .iter()
                .filter(|running| running.job == job.id)
                .map(|running| running.doing.as_str())
                .collect(),
            error: job.faults.join("\n"),
            created: count(Outcome::Created),
            updated: count(Outcome::Updated),
            skipped: count(Outcome::Skipped) + count(Outcome::Unchanged),
            unchanged: count(Outcome::Unchanged),
            conflicts: count(Outcome::Conflict),
            flagged: count(Outcome::Flagged),
            validated: count(Outcome::Validated),
            errors: count(Outcome::Error),
            llm_usage: usage,
        })
    }
}
