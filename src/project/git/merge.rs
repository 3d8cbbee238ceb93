//! Merging two commits inside git's object store, so that the work tree never holds a half-done merge.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, BufRead, Read};

use serde::{Deserialize, Serialize};

use super::{Git, GitError};
use crate::project::{Revision, validate};

/// A file that both sides changed in ways that do not go together. `None` is a side that deleted it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conflict {
    /// Names this conflict in a choice. It changes when either side does, so a choice never discards unseen work.
    pub id: Revision,
    /// From the top of the checkout, because the file may be outside the project.
    pub path: String,
    pub ours: Option<Vec<u8>>,
    pub theirs: Option<Vec<u8>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Ours,
    Theirs,
}

pub enum Merged {
    Tree(String),
    Conflicts(Vec<Conflict>),
}

struct Blob {
    hash: String,
    bytes: Vec<u8>,
}

/// The mode and hash that git staged for each side of a conflict.
type Stages = [Option<(String, String)>; 2];

impl Git {
    pub(super) fn merge(&self, commits: [&str; 2], choices: &HashMap<Revision, Side>) -> Result<Merged, GitError> {
        let answer =
            self.call_at_top("merge-tree --write-tree -z --no-messages").arg(commits[0]).arg(commits[1]).ask()?;
        let report = String::from_utf8_lossy(&answer.output).into_owned();
        let mut records = report.split('\0');
        let tree = records.next().unwrap_or_default();
        let mut disputed = stages(records);
        if !answer.is_yes && disputed.is_empty() {
            let message = "the two histories moved folders in ways that conflict; merge them with git".to_owned();
            return Err(GitError::Failed { command: "merge-tree", message });
        }
        for path in self.broken_by_merging(tree, commits)? {
            disputed.entry(path).or_default();
        }
        if disputed.is_empty() {
            return Ok(Merged::Tree(tree.to_owned()));
        }

        let (ours, theirs) = (self.side(commits, Side::Ours, &disputed)?, self.side(commits, Side::Theirs, &disputed)?);
        let (mut conflicts, mut settled, mut is_settled) = (Vec::new(), Vec::new(), true);
        for ((path, stages), blobs) in disputed.into_iter().zip(ours.into_iter().zip(theirs)) {
            let blobs: [Option<Blob>; 2] = blobs.into();
            let hashes = blobs.each_ref().map(|blob| blob.as_ref().map(|blob| blob.hash.as_str()));
            let id = Revision::of(format!("{path}\0{hashes:?}").as_bytes());
            // Where both sides renamed a file, its old name is on neither, and there is nothing to choose.
            let choice = if hashes == [None, None] { Some(Side::Ours) } else { choices.get(&id).copied() };
            is_settled &= choice.is_some();
            settled.extend(choice.map(|side| {
                let mode = stages[side as usize].as_ref().map_or("100644", |(mode, _)| mode);
                let removal = || format!("0 {}\t{path}", "0".repeat(tree.len()));
                hashes[side as usize].map_or_else(removal, |hash| format!("{mode} {hash}\t{path}"))
            }));
            if hashes != [None, None] {
                let [ours, theirs] = blobs.map(|blob| blob.map(|blob| blob.bytes));
                conflicts.push(Conflict { id, path, ours, theirs });
            }
        }
        if !is_settled {
            return Ok(Merged::Conflicts(conflicts));
        }
        let scratch = tempfile::tempdir()?;
        let call = |words| self.call_at_top(words).index(&scratch.path().join("index"));
        call("read-tree").arg(tree).bytes()?;
        call("update-index -z --index-info").records(settled).bytes()?;
        Ok(Merged::Tree(call("write-tree").text()?))
    }

    /// Lines that merge cleanly can still break a case, as when both sides add the same key.
    fn broken_by_merging(&self, tree: &str, commits: [&str; 2]) -> Result<Vec<String>, GitError> {
        let changed =
            |commit| self.call_at_top("diff-tree -r -z --name-only --diff-filter=M").arg(commit).arg(tree).text();
        let (ours, theirs) = (changed(commits[0])?, changed(commits[1])?);
        let ours: HashSet<&str> = ours.split('\0').collect();
        let blended: Vec<_> = (theirs.split_terminator('\0').filter(|path| ours.contains(path)))
            .filter_map(|path| {
                Some((path, self.in_project(path).filter(|file| file.is_tracked() || file.is_config())?))
            })
            .collect();
        let names =
            blended.iter().flat_map(|(path, _)| [tree, commits[0], commits[1]].map(|at| format!("{at}:{path}")));
        let blobs = self.blobs(names.collect())?;
        let broken = blended.iter().zip(blobs.as_chunks::<3>().0).filter(|((_, file), versions)| {
            let is_valid = |blob: &Option<Blob>| blob.as_ref().is_some_and(|blob| validate(file, &blob.bytes).is_ok());
            !is_valid(&versions[0]) && versions[1..].iter().all(is_valid)
        });
        Ok(broken.map(|((path, _), _)| (*path).to_owned()).collect())
    }

    /// A side's own file is preferred, because after two renames git stages one with markers in it.
    fn side(
        &self,
        commits: [&str; 2],
        side: Side,
        disputed: &BTreeMap<String, Stages>,
    ) -> Result<Vec<Option<Blob>>, GitError> {
        let names = disputed.iter().flat_map(|(path, stages)| {
            let own = format!("{}:{path}", commits[side as usize]);
            [own.clone(), stages[side as usize].as_ref().map_or(own, |(_, hash)| hash.clone())]
        });
        let mut blobs = self.blobs(names.collect())?.into_iter();
        Ok(std::iter::from_fn(|| Some(blobs.next()?.or(blobs.next()?))).collect())
    }

    fn blobs(&self, names: Vec<String>) -> Result<Vec<Option<Blob>>, GitError> {
        let batch = self.call_at_top("cat-file --batch -z").records(names.iter().cloned());
        Ok(batch.gather(|output| names.iter().map(|_| read_blob(output)).collect())?.output)
    }
}

fn stages<'a>(records: impl Iterator<Item = &'a str>) -> BTreeMap<String, Stages> {
    let mut stages: BTreeMap<String, Stages> = BTreeMap::new();
    for (about, path) in records.filter_map(|record| record.split_once('\t')) {
        let sides = stages.entry(path.to_owned()).or_default();
        if let [mode, hash, stage @ ("2" | "3")] = about.split(' ').collect::<Vec<_>>()[..] {
            sides[usize::from(stage == "3")] = Some((mode.to_owned(), hash.to_owned()));
        }
    }
    stages
}

fn read_blob(output: &mut dyn BufRead) -> io::Result<Option<Blob>> {
    let mut heading = String::new();
    output.read_line(&mut heading)?;
    let [hash, kind, size] = heading.trim_end().split(' ').collect::<Vec<_>>()[..] else { return Ok(None) };
    let Ok(size) = size.parse::<u64>() else { return Ok(None) };
    let mut bytes = Vec::new();
    output.take(size + 1).read_to_end(&mut bytes)?;
    bytes.pop();
    Ok((kind == "blob").then(|| Blob { hash: hash.to_owned(), bytes }))
}
