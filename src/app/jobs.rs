//! Queues background work in Postgres, and hands each job to the code that does it.

use serde::Serialize;

use super::workers::Bell;
use super::{App, Result, Status, User};
use crate::db::jobs::{self, NewJob};
use crate::db::{Conn, storable};

#[derive(Debug, Clone, Copy)]
pub(super) enum Lane {
    /// Changes to many files.
    Edits,
    /// Commits of saves.
    Git,
    /// Imports and validations.
    TestRail,
}

impl Lane {
    pub fn name(self) -> &'static str {
        match self {
            Self::Edits => "edits",
            Self::Git => "git",
            Self::TestRail => "testrail",
        }
    }

    /// Ring the lane's bell once the transaction has ended.
    pub fn enqueue(
        self,
        conn: &mut Conn,
        user: &User,
        title: &str,
        task: &impl Serialize,
        total: usize,
    ) -> Result<i64> {
        let (title, task) = (storable(title), serde_json::to_value(task)?);
        Ok(jobs::enqueue(conn, &NewJob { lane: self.name(), title, task, user_id: user.id, total: total as i32 })?)
    }
}

#[derive(Default)]
pub(super) struct Bells {
    edits: Bell,
    git: Bell,
    testrail: Bell,
    pub runs: Bell,
    pub retention: Bell,
    pub clock: Bell,
}

impl Bells {
    pub fn of(&self, lane: Lane) -> &Bell {
        match lane {
            Lane::Edits => &self.edits,
            Lane::Git => &self.git,
            Lane::TestRail => &self.testrail,
        }
    }

    pub fn ring_all(&self) {
        [&self.edits, &self.git, &self.testrail, &self.runs, &self.retention, &self.clock]
            .into_iter()
            .for_each(Bell::ring);
    }
}

impl App {
    /// False when the lane is empty.
    pub(super) fn do_next_job(&self, lane: Lane) -> Result<bool> {
        let Some((mut job, task)) = jobs::claim(&mut *self.db.conn()?, lane.name())? else { return Ok(false) };
        let outcome = match lane {
            Lane::Edits => self.do_bulk(&mut job, serde_json::from_value(task)?),
            Lane::Git => self.do_commit(&job, &serde_json::from_value(task)?),
            Lane::TestRail => match self.do_testrail_job(&mut job, serde_json::from_value(task)?) {
                Ok(false) => return Ok(true),
                outcome => outcome.map(drop),
            },
        };
        job.faults.extend(outcome.err().map(|error| format!("{error:#}")));
        job.status = Status::Done;
        let conn = &mut *self.db.conn()?;
        match lane {
            // Git's log is the record of a commit that worked.
            Lane::Git if job.faults.is_empty() => jobs::delete(conn, job.id)?,
            _ => drop(jobs::report(conn, &job)?),
        }
        Ok(true)
    }
}
