//! The project as a git checkout: committing saves, syncing, and asking git who changed what.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::jobs::Lane;
use super::{App, AppError, Job, Result, Role, User};
use crate::db::{Conn, jobs, settings, users, versions};
use crate::project::{Author, Git, GitError, GitStatus, ProjectPath, Revision, Side, SyncOutcome};
use crate::run::agent::Traces;

const COMMITS_SAVES: &str = "git commits saves";
const LAST_HEAD: &str = "git head last seen";

pub struct GitOverview {
    pub status: GitStatus,
    pub commits_saves: bool,
    /// Commits of saves that git refused. Their edits are on disk, and the next sync takes them.
    pub failed_commits: Vec<Job>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Commit {
    files: Vec<ProjectPath>,
}

/// What git knows about files that changed on disk.
#[derive(Default)]
pub(super) struct Provenance {
    /// The author's name and the commit's hash.
    pub authors: HashMap<ProjectPath, (String, String)>,
    pub renamed_from: HashMap<ProjectPath, ProjectPath>,
    head: Option<String>,
}

impl From<GitError> for AppError {
    fn from(error: GitError) -> Self {
        Self::Conflict(error.to_string())
    }
}

impl App {
    /// `None` when the project is not in a checkout.
    pub fn git_overview(&self, user: &User) -> Result<Option<GitOverview>> {
        user.require(Role::Admin)?;
        let Some(status) = Git::of(&self.project).map(|git| git.status()).transpose()? else { return Ok(None) };
        let conn = &mut *self.db.conn()?;
        let mut failed_commits = jobs::recent(conn, Lane::Git.name(), 20)?;
        failed_commits.retain(|job| !job.faults.is_empty());
        Ok(Some(GitOverview { status, commits_saves: commits_saves(conn)?, failed_commits }))
    }

    pub fn set_committing(&self, user: &User, is_on: bool) -> Result<()> {
        user.require(Role::Admin)?;
        self.git()?;
        self.db.transaction(|conn| {
            settings::set(conn, COMMITS_SAVES, &is_on)?;
            let subject = if is_on { "Saves are committed" } else { "Saves are not committed" };
            self.audit(conn, Some(user), "git setting changed", subject)
        })
    }

    /// Pulls and pushes. `choices` settles the conflicts that an earlier sync showed.
    pub fn sync(&self, user: &User, choices: &HashMap<Revision, Side>) -> Result<SyncOutcome> {
        user.require(Role::Admin)?;
        // Saves that wait for their commit get it first, or the sync would commit them under the admin's name.
        while jobs::is_busy(&mut *self.db.conn()?, Lane::Git.name())? && !self.stopping.is_cancelled() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        let outcome = self.git()?.sync_choosing(&author_of(user), choices)?;
        self.db.transaction(|conn| {
            jobs::clear_done(conn, Lane::Git.name())?;
            let subject = match &outcome {
                SyncOutcome::Synced { pulled, pushed } => format!("Commits pulled: {pulled}, pushed: {pushed}"),
                SyncOutcome::Conflicts(conflicts) => format!("Stopped by conflicts: {}", conflicts.len()),
            };
            self.audit(conn, Some(user), "git synced", &subject)
        })?;
        self.absorb(&[ProjectPath::root()])?;
        Ok(outcome)
    }

    /// Queues a commit of these files if saves are committed, and tells whether it did.
    pub(super) fn queue_commit(
        &self,
        conn: &mut Conn,
        user: &User,
        files: &[ProjectPath],
        message: impl FnOnce() -> String,
    ) -> Result<bool> {
        let is_on = commits_saves(conn)?;
        if is_on {
            Lane::Git.enqueue(conn, user, &message(), &Commit { files: files.to_vec() }, files.len())?;
        }
        Ok(is_on)
    }

    /// Its versions tell what a job has changed, also if it failed or was cut off.
    pub(super) fn queue_commit_of(&self, job: &Job) -> Result<()> {
        let conn = &mut *self.db.conn()?;
        if !commits_saves(conn)? {
            return Ok(());
        }
        let (mut files, mut ways_back) = (Vec::<ProjectPath>::new(), Vec::new());
        for (file, former) in versions::files_of_job(conn, job.id)? {
            match former {
                Some(former) => ways_back.push((file.parse()?, former.parse()?)),
                None => files.push(file.parse()?),
            }
        }
        let traces = Traces::moving_with(&self.project, &ways_back);
        files.extend(ways_back.into_iter().chain(traces).flat_map(|(new, old)| [old, new]));
        let user = users::by_id(conn, job.user_id)?;
        if !files.is_empty() && self.queue_commit(conn, &user, &files, || job.title.clone())? {
            self.bells.of(Lane::Git).ring();
        }
        Ok(())
    }

    pub(super) fn do_commit(&self, job: &Job, commit: &Commit) -> Result<()> {
        let author = author_of(&users::by_id(&mut *self.db.conn()?, job.user_id)?);
        self.git()?.commit(&commit.files, &author, &job.title)?;
        Ok(())
    }

    /// A version is worth having without its author, so git's failures only leave this empty.
    pub(super) fn provenance(&self, files: &[ProjectPath]) -> Result<Provenance> {
        let Some(git) = (!files.is_empty()).then(|| Git::of(&self.project)).flatten() else {
            return Ok(Provenance::default());
        };
        git.wait_until_idle();
        let head = git.head().ok().flatten();
        let since: Option<String> = settings::get(&mut *self.db.conn()?, LAST_HEAD)?;
        let renames = since.iter().chain(&head).find_map(|since| git.renames(since).ok()).unwrap_or_default();
        let authors = git.authors(files).inspect_err(|error| tracing::warn!("cannot ask git for authors: {error}"));
        Ok(Provenance {
            authors: authors
                .into_iter()
                .flatten()
                .map(|(file, commit)| (file, (commit.author.name, commit.hash)))
                .collect(),
            renamed_from: renames.into_iter().map(|(from, to)| (to, from)).collect(),
            head,
        })
    }

    pub(super) fn remember_head(&self, provenance: &Provenance) -> Result<()> {
        let Some(head) = &provenance.head else { return Ok(()) };
        Ok(settings::set(&mut *self.db.conn()?, LAST_HEAD, head)?)
    }

    fn git(&self) -> Result<Git> {
        Git::of(&self.project).ok_or_else(|| AppError::Conflict("The project is not in a git checkout.".to_owned()))
    }
}

fn commits_saves(conn: &mut Conn) -> Result<bool> {
    Ok(settings::get(conn, COMMITS_SAVES)?.unwrap_or(false))
}

fn author_of(user: &User) -> Author {
    Author { name: user.name.clone(), email: user.email.clone() }
}
