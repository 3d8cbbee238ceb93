//! What the index knows of one file, and how it learns it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::step_text::{StepText, TextPlace};
use super::text;
use crate::case::catalogue::{Op, server};
use crate::case::credentials::MOST_PASSWORDS;
use crate::case::{Case, Header, Node, Problem};
use crate::formats::{self, Found, Unread};
use crate::project::{Project, ProjectError, ProjectPath, Revision, validate_document};

/// A list shows no more of a field than this many bytes, so that no file can fill the memory.
const LONGEST_FIELD: usize = 1024;
const MOST_TAGS: usize = 100;

/// A case or a convention file. Values that many cases share are stored once.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub path: ProjectPath,
    /// Among the several cases of its file, from 1. Otherwise 0.
    pub(super) position: u32,
    /// That of no bytes, if the file cannot be read.
    pub revision: Revision,
    pub id: Box<str>,
    pub title: Box<str>,
    pub portal: Option<Arc<str>>,
    pub section: Option<Arc<str>>,
    pub project: Option<Arc<str>>,
    pub priority: Option<Arc<str>>,
    /// The file's `type`.
    pub kind: Option<Arc<str>>,
    pub reference: Option<Box<str>>,
    pub tags: Box<[Arc<str>]>,
    pub step_count: u32,
    /// The first fault of a file that is unreadable, broken or invalid.
    pub problem: Option<Box<Problem>>,
    pub needs_device: bool,
    /// Its device speaks a protocol that is not built in.
    pub needs_emulator: bool,
    pub needs_database: bool,
    /// False for a setup, a teardown, `rules.md`, `ui.md`, and a file that holds no cases.
    pub is_case: bool,
    pub modified: SystemTime,
    pub(super) stamp: Stamp,
    pub(super) step_text: TextPlace,
}

/// A hash of a file's size, times and inode, which tells without reading that it has not changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64);

impl Stamp {
    pub const UNSURE: Self = Self(0);

    /// File times are coarse, so a file that has just changed could change again and keep its stamp.
    pub fn of(file: &Metadata) -> Self {
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(file.ctime().max(0) as u64);
        if changed.elapsed().is_ok_and(|age| age > Duration::from_secs(2)) {
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()].map(i64::cast_unsigned);
            let facts = times.into_iter().chain([file.len(), file.ino()]);
            Self(facts.fold(1, |hash, fact| (hash ^ fact).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)))
        } else {
            Self::UNSURE
        }
    }
}

pub(super) enum Reading {
    Unchanged,
    Gone,
    /// One entry, or one for each of several cases.
    Read(Vec<Entry>),
}

/// Looks at the file at `path`, whose first entry in the index is `known`.
pub(super) fn read(project: &Project, step_text: &StepText, path: &ProjectPath, known: Option<&Entry>) -> Reading {
    let mut real = project.unresolved(path);
    let found = match real.symlink_metadata() {
        Ok(link) if link.is_symlink() => project.resolve(path).and_then(|target| {
            real = target;
            real.metadata().map_err(|error| project.failure(path, error))
        }),
        found => found.map_err(|error| project.failure(path, error)),
    };
    let (stamp, modified) = match &found {
        Ok(file) if file.is_dir() => return Reading::Gone,
        Ok(file) => (Stamp::of(file), file.modified().unwrap_or(SystemTime::UNIX_EPOCH)),
        Err(_) => (Stamp::UNSURE, SystemTime::UNIX_EPOCH),
    };
    if stamp != Stamp::UNSURE && known.is_some_and(|known| known.stamp == stamp) {
        return Reading::Unchanged;
    }
    let mut entries = match found.and_then(|file| project.read_at(path, &real, &file)) {
        Err(ProjectError::NotFound(_) | ProjectError::FolderGone(_)) => return Reading::Gone,
        Err(error) => vec![Entry::broken(path, Revision::of(b""), error.into_problems())],
        Ok(bytes) => {
            let revision = Revision::of(&bytes);
            let mut entries = match known.filter(|known| known.revision == revision && known.problem.is_none()) {
                Some(known) if (known.stamp, known.modified) == (stamp, modified) => return Reading::Unchanged,
                Some(known) if known.position == 0 => vec![known.clone()],
                _ => Entry::parse(path, revision, &bytes, step_text),
            };
            entries.iter_mut().for_each(|entry| entry.stamp = stamp);
            entries
        }
    };
    entries.iter_mut().for_each(|entry| entry.modified = modified);
    Reading::Read(entries)
}

impl Entry {
    /// The path of its file.
    pub(super) fn file(&self) -> &str {
        let path = self.path.as_str();
        if self.position == 0 { path } else { path.rsplit_once('#').map_or(path, |(file, _)| file) }
    }

    /// True for a file that is named as cases are, and holds none.
    pub(super) fn is_stray(&self) -> bool {
        !self.is_case && self.path.is_case()
    }

    fn parse(path: &ProjectPath, revision: Revision, bytes: &[u8], step_text: &StepText) -> Vec<Self> {
        let Some(format) = path.format().filter(|_| path.is_yaml() || path.is_case() || path.is_frame()) else {
            return vec![Self::broken(path, revision, formats::text(bytes).err().into_iter().collect())];
        };
        let cases = match format.read(bytes, path.stem()) {
            Ok(file) => file.cases,
            Err(Unread::NoCases(why)) => {
                return vec![Self { is_case: false, ..Self::broken(path, revision, vec![why]) }];
            }
            Err(Unread::Invalid(problem)) => return vec![Self::broken(path, revision, vec![problem])],
        };
        let (is_alone, mut labelled) = (cases.len() == 1, format.labelled_passwords(bytes));
        labelled.truncate(MOST_PASSWORDS);
        let entry = |(found, position): (Found, u32)| {
            let mut entry = match is_alone {
                true => Self::of_case(path, revision, &found),
                false => Self { position, ..Self::of_case(&path.with_member(&found.key), revision, &found) },
            };
            if entry.is_case {
                entry.step_text = step_text.append(&text::of_steps(&found.document, &labelled));
            }
            entry
        };
        cases.into_iter().zip(1..).map(entry).collect()
    }

    fn broken(path: &ProjectPath, revision: Revision, problems: Vec<Problem>) -> Self {
        Self { problem: first(problems), ..Self::of(path, revision, &Node::default()) }
    }

    fn of_case(path: &ProjectPath, revision: Revision, found: &Found) -> Self {
        let document = &found.document;
        let mut entry = Self::of(path, revision, document);
        match found.case(path.stem()) {
            Ok(Case { before, steps, after, emulator, .. }) => {
                let mut all = steps.iter().chain(before.iter().chain(&after).flatten());
                entry.needs_database = all.clone().any(|step| step.command.verb.op == Op::Server(server::Op::DbQuery));
                entry.needs_emulator = emulator.as_ref().is_some_and(|setup| setup.protocol.is_some());
                entry.needs_device = emulator.is_some_and(|setup| setup.describes_a_device())
                    || all.any(|step| matches!(step.command.verb.op, Op::Device(_)));
            }
            Err(problems) => entry.problem = first(problems),
        }
        if path.is_rule() || path.is_procedure() {
            entry.problem = validate_document(path, document).err().and_then(first);
        }
        entry
    }

    fn of(path: &ProjectPath, revision: Revision, document: &Node) -> Self {
        let header = Header::read(document, path.stem());
        let shared = |text: Option<String>| text.map(|text| Arc::from(clipped(&text)));
        let mut tags: Vec<Arc<str>> = Vec::new();
        for tag in header.tags.iter().take(MOST_TAGS).map(|tag| clipped(tag).into()) {
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        Self {
            path: path.clone(),
            position: 0,
            revision,
            id: clipped(&header.id).into(),
            title: clipped(&header.title).into(),
            portal: shared(header.portal),
            section: shared(header.section),
            project: shared(header.project),
            priority: shared(header.priority),
            kind: shared(header.kind),
            reference: header.reference.map(|text| clipped(&text).into()),
            tags: tags.into(),
            step_count: document.get("steps").map_or(0, |steps| steps.items().len() as u32),
            problem: None,
            needs_device: false,
            needs_emulator: false,
            needs_database: false,
            is_case: path.is_case(),
            modified: SystemTime::UNIX_EPOCH,
            stamp: Stamp::UNSURE,
            step_text: TextPlace::default(),
        }
    }
}

fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_FIELD)]
}

fn first(problems: Vec<Problem>) -> Option<Box<Problem>> {
    problems.into_iter().next().map(Box::new)
}
