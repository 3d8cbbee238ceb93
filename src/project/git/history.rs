//! Who wrote a file, and what was renamed.

use std::collections::HashMap;
use std::io::{self, BufRead};

use super::{Author, Git, GitError};
use crate::project::ProjectPath;

/// Git is slower with more paths than this than with the whole folder.
const MOST_PATHSPECS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LastCommit {
    pub hash: String,
    pub author: Author,
}

impl Git {
    /// For each of these files that is as `HEAD` has it, the commit that made it so.
    pub fn authors(&self, files: &[ProjectPath]) -> Result<HashMap<ProjectPath, LastCommit>, GitError> {
        let blobs = self.unedited_blobs(files)?;
        if blobs.is_empty() {
            return Ok(HashMap::new());
        }
        let log =
            self.call("log -z -c --raw --root --no-abbrev --no-renames --no-follow --no-relative --no-show-signature");
        let log = log.arg("--format=%H%x00%aN%x00%aE").paths(scope(blobs.keys()));
        Ok(log.stream(|log| self.find_commits(log, blobs))?.output)
    }

    fn unedited_blobs(&self, files: &[ProjectPath]) -> Result<HashMap<ProjectPath, String>, GitError> {
        let is_file =
            |file: &&ProjectPath| self.project.unresolved(file).symlink_metadata().is_ok_and(|it| it.is_file());
        let files: Vec<&ProjectPath> = files.iter().filter(is_file).collect();
        if files.is_empty() || self.head()?.is_none() {
            return Ok(HashMap::new());
        }
        let lines: String = files.iter().map(|file| format!("./{}{file}\n", self.prefix)).collect();
        let hashes = self.call_at_top("hash-object --stdin-paths").input(lines).text()?;
        let on_disk: HashMap<&ProjectPath, &str> = files.iter().copied().zip(hashes.lines()).collect();
        let tree = self.call("ls-tree -r -z --full-name HEAD").paths(scope(files.into_iter())).text()?;
        let committed = tree.split('\0').filter_map(|record| {
            let (about, path) = record.split_once('\t')?;
            Some((self.in_project(path)?, about.rsplit(' ').next()?.to_owned()))
        });
        Ok(committed.filter(|(path, blob)| on_disk.get(path) == Some(&blob.as_str())).collect())
    }

    /// Reads the log only until every blob is found. The blob tells a change from one that a merge discarded.
    fn find_commits(
        &self,
        log: &mut dyn BufRead,
        mut blobs: HashMap<ProjectPath, String>,
    ) -> io::Result<HashMap<ProjectPath, LastCommit>> {
        let mut fields = log.split(0).map(|field| field.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
        let mut next = || fields.next().transpose();
        let (mut found, mut commit) = (HashMap::new(), None);
        while !blobs.is_empty()
            && let Some(field) = next()?
        {
            let field = field.trim_start();
            if field.starts_with(':') {
                let path = next()?.and_then(|path| self.in_project(&path));
                let is_wanted = |path: &ProjectPath| blobs.get(path).map(String::as_str) == field.rsplit(' ').nth(1);
                if let Some(path) = path.filter(is_wanted) {
                    blobs.remove(&path);
                    found.extend(commit.clone().map(|commit| (path, commit)));
                }
            } else if !field.is_empty() {
                let author = Author { name: next()?.unwrap_or_default(), email: next()?.unwrap_or_default() };
                commit = Some(LastCommit { hash: field.to_owned(), author });
            }
        }
        Ok(found)
    }

    /// The files that were moved between the commit `since` and what is staged now, as `git mv` leaves them.
    pub fn renames(&self, since: &str) -> Result<Vec<(ProjectPath, ProjectPath)>, GitError> {
        if since.is_empty() || !since.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(GitError::NotACommit(since.to_owned()));
        }
        let diff =
            self.call("diff-index --cached -z -M --diff-filter=R --name-status").arg(since).paths(["."]).text()?;
        let fields: Vec<&str> = diff.split('\0').collect();
        let pair = |[_, from, to]: &[&str; 3]| Some((self.in_project(from)?, self.in_project(to)?));
        Ok(fields.as_chunks().0.iter().filter_map(pair).collect())
    }
}

fn scope<'a>(files: impl ExactSizeIterator<Item = &'a ProjectPath>) -> Vec<&'a str> {
    if files.len() > MOST_PATHSPECS { vec!["."] } else { files.map(ProjectPath::as_str).collect() }
}
