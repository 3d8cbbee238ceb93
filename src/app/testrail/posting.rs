//! Posting a run's results to TestRail, once the run has ended.

use serde::Serialize;

use crate::app::{App, AppError, Result, Role, Status, User};
use crate::author::testrail::outgoing;
use crate::db::Conn;
use crate::db::testrail::{self as stored, Post};
use crate::testrail::{Patience, Posted, Target};

#[derive(Serialize, utoipa::ToSchema)]
#[schema(as = TestRailPosting)]
pub struct Posting {
    pub status: Status,
    #[serde(flatten)]
    pub posted: Posted,
    /// Why it stopped before the last result.
    pub error: String,
}

impl App {
    /// To this run of TestRail's, or else to a new one, which is named after the run unless it has a `name`.
    pub fn post_results(&self, user: &User, run: i64, testrail_run: Option<u64>, name: &str) -> Result<()> {
        user.require(Role::Editor)?;
        if self.run_postings(run)?.iter().any(|posting| posting.status != Status::Done) {
            return Err(AppError::Conflict("This run's results are about to be posted already.".to_owned()));
        }
        self.required_connection()?;
        self.db.transaction(|conn| {
            self.queue_post(conn, run, testrail_run, name)?;
            self.audit(conn, Some(user), "results posted to TestRail", &format!("Run {run}"))
        })?;
        // The new row locked the run, and a runner that looked meanwhile has passed it over.
        self.run_queued();
        self.bells.clock.ring();
        Ok(())
    }

    pub(in crate::app) fn queue_post(
        &self,
        conn: &mut Conn,
        run: i64,
        testrail_run: Option<u64>,
        name: &str,
    ) -> Result<()> {
        Ok(stored::add_post(conn, run, testrail_run.map(u64::cast_signed), name.trim())?)
    }

    pub fn run_postings(&self, run: i64) -> Result<Vec<Posting>> {
        self.run(run)?;
        let posting = |post: Post| {
            Ok(Posting { status: post.status, posted: serde_json::from_str(&post.report)?, error: post.error })
        };
        stored::posts_of(&mut *self.db.conn()?, run)?.into_iter().map(posting).collect()
    }

    /// False when none is due.
    pub(in crate::app) fn post_next_results(&self) -> Result<bool> {
        let Some(post) = stored::claim_post(&mut *self.db.conn()?)? else { return Ok(false) };
        let mut posted = Posted::default();
        let error = match post.status {
            // Posting again could add a second run.
            Status::Running => Some("The server stopped meanwhile. See in TestRail what has arrived.".to_owned()),
            _ => self.send_results(&post, &mut posted).err().map(|error| error.to_string()),
        };
        stored::finish_post(
            &mut *self.db.conn()?,
            post.id,
            &serde_json::to_string(&posted)?,
            &error.unwrap_or_default(),
        )?;
        Ok(true)
    }

    fn send_results(&self, post: &Post, posted: &mut Posted) -> Result<()> {
        let ((run, cases), link) = (self.run_results(post.run_id)?, self.link(&format!("/runs/{}", post.run_id)));
        let client = self.client_of(self.required_connection()?, Patience::Job, &self.stopping)?;
        let (results, omitted) = outgoing(&client, Some(&self.index), &cases, false, Some(&link))?;
        posted.omitted = omitted;
        let name =
            if post.name.is_empty() { format!("{} (Casebook run {})", run.title, run.id) } else { post.name.clone() };
        let target = post
            .testrail_run
            .map_or(Target::New { name, description: link }, |id| Target::Existing(id.cast_unsigned()));
        Ok(client.post_results(&target, results, posted)?)
    }
}
