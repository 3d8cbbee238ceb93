//! The git checkout that a project lives in, as a whole or as a sub-folder.

mod call;
mod history;
mod merge;
mod sync;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use self::call::Call;
pub use self::history::LastCommit;
pub use self::merge::{Conflict, Side};
pub use self::sync::SyncOutcome;
use super::{Project, ProjectError, ProjectPath};

#[derive(Debug, Clone)]
pub struct Git {
    project: Project,
    top: PathBuf,
    git_dir: PathBuf,
    /// From the top of the checkout to the project, with its last slash.
    prefix: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Author {
    pub name: String,
    pub email: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct GitStatus {
    /// `None` when a commit is checked out, and no branch.
    pub branch: Option<String>,
    pub upstream: Option<String>,
    /// Commits, as of the last fetch.
    pub ahead: usize,
    pub behind: usize,
    /// Files that the next sync commits.
    pub uncommitted: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git {command} failed: {message}")]
    Failed { command: &'static str, message: String },
    #[error("git {command} did not finish within {} seconds, and was stopped", limit.as_secs())]
    TimedOut { command: &'static str, limit: Duration },
    #[error("the checkout is on no branch; switch to one with `git switch`")]
    NoBranch,
    #[error("the branch `{0}` has no upstream; set one with `git push --set-upstream`")]
    NoUpstream(String),
    #[error("a merge, rebase or cherry-pick is under way in the checkout; finish or abort it with git")]
    Unfinished,
    #[error("`{0}` is not a commit's hash")]
    NotACommit(String),
    #[error("git cannot be run: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Project(#[from] ProjectError),
}

impl Git {
    /// `None` without git, outside a checkout, or in a folder that the checkout ignores.
    pub fn of(project: &Project) -> Option<Self> {
        let places =
            Call::new(project.root(), "rev-parse --show-toplevel --absolute-git-dir --show-prefix").text().ok()?;
        let mut places = places.split('\n');
        let (top, git_dir, prefix) = (places.next()?.into(), places.next()?.into(), places.next()?.to_owned());
        let git = Self { project: project.clone(), top, git_dir, prefix };
        let is_ignored = !git.prefix.is_empty() && git.call("check-ignore -q .").ask().ok()?.is_yes;
        (!is_ignored).then_some(git)
    }

    /// The hash of the commit that is checked out; `None` before the first.
    pub fn head(&self) -> Result<Option<String>, GitError> {
        self.call("rev-parse -q --verify HEAD").optional()
    }

    /// Gives a `git pull` that is still writing files a moment to finish, so that its commits can be asked about.
    pub fn wait_until_idle(&self) {
        let is_busy = || ["index.lock", "HEAD.lock"].iter().any(|lock| self.git_dir.join(lock).exists());
        for _ in (0..50).take_while(|_| is_busy()) {
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    pub fn status(&self) -> Result<GitStatus, GitError> {
        Ok(self.status_and_paths()?.0)
    }

    fn status_and_paths(&self) -> Result<(GitStatus, Vec<ProjectPath>), GitError> {
        let report = self.call("status --porcelain=v2 --branch -z --no-renames --untracked-files=all -- .").text()?;
        let (mut status, mut paths) = (GitStatus::default(), Vec::new());
        for record in report.split('\0') {
            let fields: Vec<&str> = record.splitn(9, ' ').collect();
            match fields[..] {
                ["#", "branch.head", name] if name != "(detached)" => status.branch = Some(name.to_owned()),
                ["#", "branch.upstream", name] => status.upstream = Some(name.to_owned()),
                ["#", "branch.ab", ahead, behind] => {
                    [status.ahead, status.behind] = [ahead, behind].map(|count| count[1..].parse().unwrap_or(0));
                }
                ["1", .., path] => paths.extend(self.in_project(path)),
                ["?", ..] => {
                    paths.extend(self.in_project(&record[2..]).filter(|path| is_testware(&self.project, path)))
                }
                _ => {}
            }
        }
        Ok((GitStatus { uncommitted: paths.len(), ..status }, paths))
    }

    /// Commits these files as they are on disk, deleted ones too, and nothing else that is staged or changed.
    /// Gives the commit's hash, or `None` when they hold nothing new.
    pub fn commit(&self, files: &[ProjectPath], author: &Author, message: &str) -> Result<Option<String>, GitError> {
        let _lock = self.lock()?;
        self.commit_locked(files, author, message)
    }

    /// `git commit -- paths` compares every path with every file, so the commit is staged in an index of its own.
    fn commit_locked(&self, files: &[ProjectPath], author: &Author, message: &str) -> Result<Option<String>, GitError> {
        let named = || files.iter().map(|file| format!("./{file}"));
        let ignored = self.call("check-ignore -z --stdin").records(named()).optional()?.unwrap_or_default();
        let ignored: HashSet<&str> = ignored.split('\0').collect();
        let wanted: Vec<String> = named().filter(|file| !ignored.contains(file.as_str())).collect();
        if wanted.is_empty() {
            return Ok(None);
        }
        let stage = || self.call("update-index --add --remove --replace -z --stdin").records(wanted.iter().cloned());
        stage().bytes()?;

        let scratch = tempfile::tempdir()?;
        let index = scratch.path().join("index");
        if self.head()?.is_some() {
            // A copy knows which files are unchanged, so git need not read them all.
            self.copy_index(&index)?;
            self.call("read-tree --reset HEAD").index(&index).bytes()?;
        }
        stage().index(&index).bytes()?;
        if self.call("diff --cached --quiet --no-ext-diff").index(&index).ask()?.is_yes {
            return Ok(None);
        }
        let commit = self.call("commit --quiet --cleanup=whitespace --allow-empty-message --file=-");
        commit.index(&index).by(author).input(message.replace('\0', " ")).bytes()?;
        self.head()
    }

    /// Git compares an index's own time with its files' to know which to trust.
    fn copy_index(&self, copy: &std::path::Path) -> io::Result<()> {
        let own = self.git_dir.join("index");
        let modified = own.metadata()?.modified()?;
        fs::copy(own, copy)?;
        File::open(copy)?.set_modified(modified)
    }

    /// Lets one change to the repository happen at a time, and only on a branch with nothing half done.
    fn lock(&self) -> Result<File, GitError> {
        let lock = File::open(&self.git_dir)?;
        lock.lock()?;
        let marks = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
        if marks.iter().any(|mark| self.git_dir.join(mark).exists()) {
            return Err(GitError::Unfinished);
        }
        self.branch()?;
        Ok(lock)
    }

    fn branch(&self) -> Result<String, GitError> {
        let reference = self.call("symbolic-ref -q HEAD").optional()?.ok_or(GitError::NoBranch)?;
        Ok(reference.strip_prefix("refs/heads/").unwrap_or(&reference).to_owned())
    }

    /// Runs in the project folder.
    fn call(&self, words: &'static str) -> Call {
        Call::new(self.project.root(), words)
    }

    /// Runs at the top of the checkout.
    fn call_at_top(&self, words: &'static str) -> Call {
        Call::new(&self.top, words)
    }

    fn in_project(&self, from_top: &str) -> Option<ProjectPath> {
        ProjectPath::parse(from_top.strip_prefix(&self.prefix)?).ok()
    }
}

/// A sync adds the new files that Casebook reads. Another file, such as `.env`, may hold a secret.
fn is_testware(project: &Project, path: &ProjectPath) -> bool {
    let is_hidden = path.as_str().split('/').any(|name| name.starts_with('.'));
    let is_in_own_folder = path.as_str().starts_with('_') && !path.parent().is_root();
    !is_hidden && (project.is_testware(path) || path.is_config() || is_in_own_folder)
}
