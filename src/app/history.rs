//! A case's versions: listing, comparing and restoring them.

use std::cell::LazyCell;

use chrono::{DateTime, Utc};
use serde::Serialize;
use similar::TextDiff;

use super::masking::{visible, visible_cases};
use super::{Action, App, AppError, Result, Role, User};
use crate::case::{Change, Node, changes};
use crate::db::cases;
use crate::db::versions::{self, Version};
use crate::formats::{retype, yaml};
use crate::memo::Memo;
use crate::project::{Expect, ProjectPath, Revision};

/// What each version changed, by its row and as a role may see it. Every opening of a case lists the same again.
pub(super) type Kept = Memo<(i64, Role), Vec<Change>>;

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct HistoryEntry {
    /// A delete has no number.
    pub version: Option<i32>,
    pub action: Action,
    pub user: Option<String>,
    pub at: DateTime<Utc>,
    pub changes: Vec<Change>,
    pub bug: Option<String>,
    pub build: Option<String>,
    pub commit: Option<String>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct VersionDiff {
    pub version: i32,
    pub content: String,
    /// The unified diff from that version to the file as it is now; empty when they are the same.
    pub diff: String,
}

pub struct DiffLine<'a> {
    /// `added`, `removed`, `hunk` or `same`.
    pub kind: &'static str,
    pub text: &'a str,
}

impl VersionDiff {
    pub fn lines(&self) -> impl Iterator<Item = DiffLine<'_>> {
        DiffLine::all_of(&self.diff)
    }
}

impl DiffLine<'_> {
    /// The lines of a unified diff, without its heading.
    pub fn all_of(diff: &str) -> impl Iterator<Item = DiffLine<'_>> {
        diff.lines().skip(2).map(|text| {
            let kind = match text.bytes().next() {
                Some(b'+') => "added",
                Some(b'-') => "removed",
                Some(b'@' | b'\\') => "hunk",
                _ => "same",
            };
            DiffLine { kind, text }
        })
    }
}

/// The case that a name stands for in the history.
struct Subject {
    id: i64,
    /// `None` for a file that has vanished or is in the trash.
    bytes: Option<Vec<u8>>,
}

impl App {
    /// Newest first, and whether older ones follow.
    pub fn history(
        &self,
        user: &User,
        path: &ProjectPath,
        offset: i64,
        limit: i64,
    ) -> Result<(Vec<HistoryEntry>, bool)> {
        let id = self.subject(path)?.id;
        self.history_of(user, id, offset, limit)
    }

    pub(super) fn history_of(
        &self,
        user: &User,
        case_id: i64,
        offset: i64,
        limit: i64,
    ) -> Result<(Vec<HistoryEntry>, bool)> {
        // Two more, since the last entry is compared with the version before it, and a delete may lie between.
        let rows = versions::of_case(&mut *self.db.conn()?, case_id, offset, limit.saturating_add(2))?;
        let documents: Vec<_> = rows.iter().map(|row| LazyCell::new(move || compared(user, row))).collect();
        let compare = |before: usize, after: usize| {
            let (from, to) = (&rows[before].file, &rows[after].file);
            let moved = Change { field: "file".to_owned(), before: Some(from.clone()), after: Some(to.clone()) };
            let mut found = Vec::from_iter((from != to).then_some(moved));
            if let (Some(before), Some(after)) = (&*documents[before], &*documents[after]) {
                found.extend(changes(before, after));
            }
            let texts =
                found.iter().flat_map(|change| change.before.iter().chain(&change.after).chain([&change.field]));
            let weight = texts.map(|text| size_of::<String>() + text.len()).sum::<usize>();
            (found, weight)
        };
        let entry = |(at, row): (usize, &Version)| {
            let before =
                (at + 1..rows.len()).find(|older| rows[*older].version.is_some()).filter(|_| row.version.is_some());
            let recalled = |before: usize| self.changes.recall((row.id, user.role), || compare(before, at));
            HistoryEntry {
                version: row.version,
                action: row.action,
                user: row.author.clone(),
                at: row.created_at,
                changes: before.map(recalled).unwrap_or_default(),
                bug: row.bug.clone(),
                build: row.build.clone(),
                commit: row.git_commit.clone(),
            }
        };
        Ok((rows.iter().enumerate().take(limit as usize).map(entry).collect(), rows.len() as i64 > limit))
    }

    pub fn diff(&self, user: &User, path: &ProjectPath, version: i32) -> Result<VersionDiff> {
        let subject = self.subject(path)?;
        let then = self.version_of(&subject, version)?;
        let content = as_text(user, &then.file.parse()?, &then.content);
        let now = subject.bytes.map(|bytes| as_text(user, path, &bytes)).unwrap_or_default();
        let lines = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&content, &now);
        let diff = lines.unified_diff().header(&format!("v{version}"), "now").to_string();
        Ok(VersionDiff { version, content, diff })
    }

    /// Writes that version's bytes as a new version, and gives the case's path. One from before a conversion comes
    /// back in its own format.
    pub fn restore(&self, user: &User, path: &ProjectPath, version: i32) -> Result<ProjectPath> {
        user.require(Role::Editor)?;
        let (subject, path) = (self.subject(path)?, &path.file());
        let Version { content, file, .. } = self.version_of(&subject, version)?;
        let former: ProjectPath = file.parse()?;
        if let Some(bytes) = subject.bytes.as_ref().filter(|_| former.format() != path.format()) {
            let to = path.parent().join(&format!("{}.{}", path.stem(), former.extension().unwrap_or_default()))?;
            self.writer(user)?.reformat(subject.id, (path, Revision::of(bytes)), &to, &content, Action::Restored)?;
            return Ok(to);
        }
        let expect = subject.bytes.map_or(Expect::New, |bytes| Expect::Revision(Revision::of(&bytes)));
        self.writer(user)?.put_back(subject.id, path, &content, expect).map(|_| path.clone())
    }

    fn subject(&self, path: &ProjectPath) -> Result<Subject> {
        match self.read_recorded(path) {
            Ok((row, bytes)) => Ok(Subject { id: row.id, bytes: Some(bytes) }),
            Err(AppError::NotFound(message)) => {
                let id = cases::last_named(&mut *self.db.conn()?, path.as_str())?;
                Ok(Subject { id: id.ok_or(AppError::NotFound(message))?, bytes: None })
            }
            Err(error) => Err(error),
        }
    }

    fn version_of(&self, subject: &Subject, version: i32) -> Result<Version> {
        versions::numbered(&mut *self.db.conn()?, subject.id, version)?
            .ok_or_else(|| AppError::NotFound(format!("This case has no version {version}.")))
    }
}

/// A binary file is shown by the cases that it holds.
fn as_text(user: &User, path: &ProjectPath, bytes: &[u8]) -> String {
    match path.format().is_some_and(|format| format.is_binary()) {
        true => visible_cases(user, path, bytes)
            .cases
            .iter()
            .map(|case| format!("---\n{}", yaml::write(&case.document)))
            .collect(),
        false => retype::shown(&visible(user, path, bytes)),
    }
}

/// What a version's changes are told of: its case, or its cases by their keys.
fn compared(user: &User, version: &Version) -> Option<Node> {
    /// Opening a case compares its latest versions.
    const LARGEST_COMPARED: usize = 256 << 10;
    let path: ProjectPath = version.file.parse().ok()?;
    if !path.is_yaml() && (version.content.len() > LARGEST_COMPARED || !path.is_case() && !path.is_frame()) {
        return None;
    }
    let mut cases = visible_cases(user, &path, &version.content).cases;
    let document = match cases.len() {
        0 | 1 => cases.pop()?.document,
        _ => crate::case::Value::Map(cases.into_iter().map(|case| (case.key, case.document)).collect()).into(),
    };
    document.is_map().then_some(document)
}
