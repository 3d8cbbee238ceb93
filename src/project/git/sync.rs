//! Commit, pull and push in one go.

use std::collections::HashMap;

use super::merge::{Conflict, Merged, Side};
use super::{Author, Git, GitError};
use crate::project::Revision;

/// How often to start again when someone else pushes between our fetch and our push.
const ATTEMPTS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SyncOutcome {
    /// Numbers of commits.
    Synced { pulled: usize, pushed: usize },
    /// Nothing was pushed, and these files are as they were. [`Git::sync_choosing`] settles them.
    Conflicts(Vec<Conflict>),
}

impl Git {
    /// Commits the project's uncommitted edits as `author`, merges the upstream branch and pushes.
    pub fn sync(&self, author: &Author) -> Result<SyncOutcome, GitError> {
        self.sync_choosing(author, &HashMap::new())
    }

    /// As [`Self::sync`], with a side for each [`Conflict::id`]. The other side stays in git's history.
    pub fn sync_choosing(&self, author: &Author, choices: &HashMap<Revision, Side>) -> Result<SyncOutcome, GitError> {
        let branch = self.branch()?;
        let setting = |key| {
            let value = self.call("config --get").arg(format!("branch.{branch}.{key}")).optional()?;
            value.ok_or_else(|| GitError::NoUpstream(branch.clone()))
        };
        let (remote, remote_branch) = (setting("remote")?, setting("merge")?);
        let (mut pulled, mut attempt) = (0, 1);
        loop {
            self.call("fetch --quiet --").arg(&remote).bytes()?;
            let theirs = self.call("rev-parse -q --verify @{upstream}").optional()?;
            match self.take_in(theirs.as_deref(), author, choices)? {
                Ok(commits) => pulled += commits,
                Err(conflicts) => return Ok(SyncOutcome::Conflicts(conflicts)),
            }
            let ours = self.head()?;
            let pushed = self.commits_only_in(ours.as_deref(), theirs.as_deref())?;
            let Some(ours) = ours.filter(|_| pushed > 0) else { return Ok(SyncOutcome::Synced { pulled, pushed }) };
            match self.call("push --quiet --").arg(&remote).arg(format!("{ours}:{remote_branch}")).bytes() {
                Err(GitError::Failed { message, .. }) if attempt < ATTEMPTS && message.contains("[rejected]") => {
                    attempt += 1
                }
                result => return result.map(|_| SyncOutcome::Synced { pulled, pushed }),
            }
        }
    }

    /// Brings `theirs` into the branch and counts its new commits. The work tree changes in one fast-forward,
    /// which git refuses as a whole if it would overwrite an edit. Saves wait meanwhile.
    fn take_in(
        &self,
        theirs: Option<&str>,
        author: &Author,
        choices: &HashMap<Revision, Side>,
    ) -> Result<Result<usize, Vec<Conflict>>, GitError> {
        let _locks = (self.lock()?, self.project.lock()?);
        self.commit_locked(&self.status_and_paths()?.1, author, "Update test cases")?;
        let ours = self.head()?;
        let new_commits = self.commits_only_in(theirs, ours.as_deref())?;
        let Some(theirs) = theirs.filter(|_| new_commits > 0) else { return Ok(Ok(0)) };
        let has_diverged = self.commits_only_in(ours.as_deref(), Some(theirs))? > 0;
        let target = match ours.as_deref().filter(|_| has_diverged) {
            None => theirs.to_owned(),
            Some(ours) => match self.merge([ours, theirs], choices)? {
                Merged::Conflicts(conflicts) => return Ok(Err(conflicts)),
                Merged::Tree(tree) => {
                    let commit = self.call("commit-tree").arg(tree).arg("-p").arg(ours).arg("-p").arg(theirs);
                    commit.by(author).input("Merge the upstream branch\n").text()?
                }
            },
        };
        self.call("merge --quiet --ff-only --no-autostash --no-overwrite-ignore").arg(target).by(author).bytes()?;
        Ok(Ok(new_commits))
    }

    fn commits_only_in(&self, commit: Option<&str>, other: Option<&str>) -> Result<usize, GitError> {
        let Some(commit) = commit else { return Ok(0) };
        let range = other.map_or(commit.to_owned(), |other| format!("{other}..{commit}"));
        Ok(self.call("rev-list --count").arg(range).arg("--").text()?.parse().unwrap_or(0))
    }
}
