//! Scoring cases against TestRail, and keeping each one's latest report.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Task;
use super::jobs::Progress;
use crate::app::{App, AppError, Result, Role, User};
use crate::author::testrail::{Destination, Entry, Outcome, Snapshot, Validation, validate};
use crate::case::Header;
use crate::db::testrail::{self as stored, NewScore};
use crate::formats::testrail::linked_number;
use crate::formats::yaml;
use crate::project::{ProjectPath, Revision};
use crate::run::Library;
use crate::testrail::{Client, Error, Fetched};
use crate::words::words;

const BATCH: usize = 250;

words! {
    /// What a case was compared with.
    #[schema(as = TestRailBasis)]
    Basis {
        Live = "live",
        Snapshot = "snapshot",
    }
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = TestRailReport)]
pub struct Checked {
    pub case_id: u64,
    pub against: Basis,
    /// Why not against the live case.
    pub note: Option<String>,
    pub checked_at: DateTime<Utc>,
    /// The case has been edited since.
    pub is_outdated: bool,
    #[serde(flatten)]
    pub validation: Validation,
}

/// TestRail's address and its cases as they are now, or why they were not read.
/// With neither, the snapshot was asked for.
type Live = Result<(String, HashMap<u64, Fetched>), Option<String>>;

fn read_live(client: Option<&Client>, cases: Vec<u64>, progress: &dyn Fn(usize)) -> Result<Live> {
    let Some(client) = client else { return Ok(Err(Some("TestRail is not set up.".to_owned()))) };
    let site = client.connection().base().to_owned();
    match client.cases(cases, progress) {
        Err(Error::Cancelled) => Err(Error::Cancelled.into()),
        Err(error) => Ok(Err(Some(error.to_string()))),
        Ok(cases) => Ok(Ok((site, cases.into_iter().map(|case| (case.id(), case)).collect()))),
    }
}

impl App {
    /// There is a snapshot of the case with this id, or a site to ask for it.
    pub fn has_testrail_source(&self, id: &str) -> bool {
        let is_connected = || self.testrail_connection().is_ok_and(|connection| connection.is_some());
        linked_number(id).is_some_and(|number| self.project.exists(&Snapshot::path(number)) || is_connected())
    }

    /// Against the live case if `is_live` and TestRail gives it, or else against the snapshot.
    pub fn validate_case(&self, user: &User, path: &ProjectPath, is_live: bool) -> Result<Checked> {
        user.require(Role::Editor)?;
        self.read_recorded(path)?;
        let client = self.testrail_connection()?.map(|_| self.testrail_for(user)).transpose()?;
        let numbers = self.testrail_numbers(std::slice::from_ref(path))?;
        let live = if is_live { read_live(client.as_ref(), numbers, &|_| {})? } else { Err(None) };
        let (checked, score) = self.check(path, &live, &self.library(None))?;
        stored::put_scores(&mut *self.db.conn()?, &[score])?;
        self.lists_changed();
        Ok(checked)
    }

    /// The case beside its snapshot. Nothing is kept of it.
    pub fn testrail_source(&self, user: &User, path: &ProjectPath) -> Result<Checked> {
        user.require(Role::Editor)?;
        Ok(self.check(path, &Err(None), &self.library(None))?.0)
    }

    pub fn last_validation(&self, user: &User, path: &ProjectPath) -> Result<Checked> {
        user.require(Role::Editor)?;
        let (row, _) = self.read_recorded(path)?;
        let last = stored::report_of(&mut *self.db.conn()?, row.id)?;
        let (report, revision) = last.ok_or_else(|| AppError::NotFound("This case has not been validated.".into()))?;
        Ok(Checked { is_outdated: revision != row.revision, ..serde_json::from_str(&report)? })
    }

    /// Queues the validation of those among these cases that have a TestRail id.
    pub fn start_validation(&self, user: &User, paths: &[ProjectPath], is_live: bool) -> Result<i64> {
        user.require(Role::Editor)?;
        let mut files = self.cases_in(paths)?;
        files.retain(|file| self.index.get(file).is_some_and(|entry| linked_number(&entry.id).is_some()));
        let total = self.testrail_numbers(&files)?.len();
        let title = format!("Validate {total} case{}", if total == 1 { "" } else { "s" });
        self.queue_for_testrail(user, &title, &Task::Validate { files, is_live }, total)
    }

    pub(super) fn validate_all(
        &self,
        files: &[ProjectPath],
        is_live: bool,
        client: Option<&Client>,
        progress: &Progress<'_>,
        done: &HashSet<String>,
    ) -> Result<()> {
        let cases: Vec<_> =
            files.iter().filter_map(|file| self.index.get(file)).filter(|it| !done.contains(&*it.id)).collect();
        progress.expect(cases.len())?;
        let numbers = cases.iter().filter_map(|case| linked_number(&case.id)).collect();
        let live = if is_live { read_live(client, numbers, &|cases| progress.has_read(cases))? } else { Err(None) };
        let library = self.library(None);
        for batch in cases.chunks(BATCH) {
            // Reading may wait for the write lock, whose holder may need the thread pool.
            let read: Vec<_> = batch.iter().map(|case| self.read_recorded(&case.path)).collect();
            let check = |(case, read): (&std::sync::Arc<crate::project::Entry>, Result<_>)| {
                let entry =
                    Entry { file: Some(case.path.clone()), ..Entry::new(&case.id, &case.title, Outcome::Validated) };
                match read.and_then(|read| self.check_read(&case.path, read, &live, &library)) {
                    Ok((checked, score)) => (
                        Entry { score: Some(checked.validation.score), reason: checked.remark(), ..entry },
                        Some(score),
                    ),
                    Err(error) => (entry.ending(Outcome::Error, error), None),
                }
            };
            let (entries, scores): (Vec<_>, Vec<_>) = batch.par_iter().zip(read).map(check).unzip();
            stored::put_scores(&mut *self.db.conn()?, &scores.into_iter().flatten().collect::<Vec<_>>())?;
            self.lists_changed();
            progress.record(entries)?;
        }
        Ok(())
    }

    fn check(&self, path: &ProjectPath, live: &Live, library: &Library) -> Result<(Checked, NewScore)> {
        self.check_read(path, self.read_recorded(path)?, live, library)
    }

    fn check_read(
        &self,
        path: &ProjectPath,
        (row, bytes): (crate::db::cases::CaseRow, Vec<u8>),
        live: &Live,
        library: &Library,
    ) -> Result<(Checked, NewScore)> {
        crate::app::editing::require_yaml(path)?;
        let document = yaml::read_case(&bytes)?;
        let case_id = linked_number(&Header::read(&document, path.stem()).id);
        let case_id = case_id.ok_or_else(|| AppError::BadInput("This case has no TestRail id, such as C12.".into()))?;
        let snapshot = Snapshot::read(&self.project, case_id).map_err(AppError::Conflict)?.map(|(it, _)| it);
        let now = live.as_ref().map_err(Clone::clone).and_then(|(site, cases)| {
            let fetched = cases.get(&case_id);
            match (snapshot.as_ref().zip(fetched).and_then(|(it, now)| it.why_unrelated(site, now)), fetched) {
                (Some(why), _) => Err(Some(why)),
                (_, Some(Fetched::Case(source))) => Ok(&**source),
                (_, Some(Fetched::Unreadable(_, why))) => Err(Some(why.clone())),
                (_, Some(Fetched::Gone(_)) | None) => Err(Some(format!("TestRail has no case C{case_id}."))),
            }
        });
        let imported = snapshot.map(|snapshot| snapshot.source);
        let (source, against, note) = match (now, &imported) {
            (Ok(source), _) => (source, Basis::Live, None),
            (Err(note), Some(imported)) => (imported, Basis::Snapshot, note),
            (Err(note), None) => {
                let why = format!(
                    "This case was not imported from TestRail, so it has no snapshot. {}",
                    note.unwrap_or_default()
                );
                return Err(AppError::Conflict(why.trim().to_owned()));
            }
        };
        let validation = validate(&document, source, imported.as_ref(), library);
        let checked = Checked { case_id, against, note, checked_at: Utc::now(), is_outdated: false, validation };
        let score = NewScore {
            case_id: row.id,
            revision: Revision::of(&bytes).as_bytes().to_vec(),
            score: checked.validation.score.into(),
            has_drifted: checked.validation.has_drifted,
            report: serde_json::to_string(&checked)?,
        };
        Ok((checked, score))
    }
}

impl Checked {
    fn remark(&self) -> String {
        match (self.against, &self.note) {
            (Basis::Live, _) if self.validation.has_drifted => "Against the live case, which has changed.".to_owned(),
            (Basis::Live, _) => "Against the live case.".to_owned(),
            (_, note) => format!("Against the snapshot. {}", note.as_deref().unwrap_or_default()).trim().to_owned(),
        }
    }
}
