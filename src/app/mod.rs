//! The use cases, each with its permission check. They block, so callers keep them off the async threads.

mod accounts;
mod attachments;
mod audit;
pub mod backup;
mod baselines;
mod builds;
mod bulk;
mod data_folder;
mod device_trees;
mod disk;
mod editing;
mod error;
mod findings;
pub mod form;
mod git;
mod history;
mod importing;
mod jobs;
mod joining;
mod listing;
mod mail;
mod masking;
mod models;
mod opening;
mod overview;
mod plans;
mod procedures;
mod recordings;
mod rewriting;
mod rules;
mod runs;
mod sentences;
mod settings;
mod stamps;
mod store;
mod testrail;
mod tidying;
mod transfer;
mod trash;
mod tree;
mod vault;
mod workers;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use accounts::{
    AccountChange, Accounts, Attempt, Invitation, LOGIN_LIFETIME, Login, NewUser, PasswordLink, SHORTEST_PASSWORD,
};
pub use builds::{BuildCapture, BuildTally, Reviewed};
pub use bulk::{BulkEdit, ReplacePreview, SETTABLE_FIELDS};
pub use data_folder::DataFolder;
pub use device_trees::{StoredTree, TreeEntry, TreeFile, proposal_diffs};
pub use editing::{Clash, Edit, NewCase, Saved};
pub use error::{AppError, Result};
pub use findings::{FindingList, FindingStory};
pub use git::GitOverview;
pub use history::{DiffLine, HistoryEntry, VersionDiff};
pub use importing::{Converted, ImportPreview, ImportRequest};
pub use listing::{Choices, ListFilter, ListPage, Row};
pub use mail::{MailOverview, MailSettings, RunMailing, Surroundings};
pub use models::{FROZEN, ModelSettings, StoredModel};
pub use opening::{OpenCase, Panels};
pub use overview::{CaseFigure, Coverage, Day, Listing, Overview, OverviewFilter, Rate};
pub use plans::{Picked, PlanEdit, PlanFile, PlanForm, PlanRun, PlanSummary};
pub use procedures::Caller;
pub use recordings::{Destination, HeldRecording, RecordingRequest};
pub use rewriting::{FailedStep, Promotion, can_be_fixed};
pub use rules::{Trial, TrialRequest};
pub use runs::{
    CaseReport, Comparison, Failure, FailureGroup, Failures, Judgement, JunitUpload, LARGEST_PICTURE, MarkRequest,
    Pair, ReportFormat, RunOptions, RunReport, RunRequest, RunSummary, ShownStep, Standing, StepPlace, Triage,
    can_be_settled,
};
pub use sentences::Census;
pub use settings::{
    Connection, ConnectionInput, ConnectionKind, EnvironmentSettings, Holds, Reached, Retention, SettingsFile,
    StoredSecret,
};
pub use store::Store;
pub use testrail::{Basis, Checked, Journal, JournalEntry, Pickers, Posting, Stale, TestRailSettings, TestRailStatus};
pub use trash::TrashedCase;
pub use tree::Pasted;
pub use vault::Vault;
pub use workers::Workers;

use crate::db::Db;
pub use crate::db::access_keys::AccessKey;
pub use crate::db::attachments::Attachment;
pub use crate::db::audit::{AuditEvent, AuditFilter};
pub use crate::db::findings::{Finding, FindingEvent, FindingFilter};
pub use crate::db::jobs::Job;
pub use crate::db::outbox::Delivery;
pub use crate::db::run_cases::{CaseFilter, Execution, Only, RunCase};
pub use crate::db::runs::{RunFilter, RunState};
pub use crate::db::triage::{Mark, Quarantine};
pub use crate::db::users::{Account, User};
pub use crate::db::{Action, Cause, FindingChange, FindingState, MailState, Review, Role, RunKind, Status};
pub use crate::formats::LARGEST_ATTACHMENT;
use crate::project::{Index, Project};

/// Hears how far a long start has come: what is being done, how many are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

pub struct App {
    pub accounts: Accounts,
    pub vault: Vault,
    db: Db,
    project: Project,
    index: Index,
    data: DataFolder,
    surroundings: Surroundings,
    mail_settings: mail::StoredMailSettings,
    /// Held from a write until its version is recorded, so that nobody takes it for an edit on disk.
    writing: Mutex<()>,
    /// Held while edits on disk are turned into versions.
    absorbing: Mutex<()>,
    /// Grows whenever a list of cases would look different.
    generation: AtomicU64,
    bells: jobs::Bells,
    testrail: testrail::State,
    stamps: stamps::Stamps,
    live_runs: runs::LiveRuns,
    recordings: recordings::Recordings,
    overview: overview::Kept,
    census: sentences::Kept,
    changes: history::Kept,
    stopping: CancellationToken,
}

impl App {
    /// Reads the project, records what changed while the server was down, and starts the background work.
    pub fn start(
        project: Project,
        data: DataFolder,
        db: Db,
        surroundings: Surroundings,
        runtime: &tokio::runtime::Handle,
        progress: Progress<'_>,
    ) -> anyhow::Result<(Arc<Self>, Workers)> {
        store::attach(&db, &project)?;
        data.remember(&project)?;
        // Watching starts first, so that no edit falls between the first reading and the first event.
        let watched = disk::watch(&project)?;
        let index =
            Index::open(project.clone(), &data.index_cache(), &|done, total| progress("Reading cases", done, total))?;
        let (stamps, stamp_queue) = stamps::Stamps::new();
        let app = Arc::new(Self {
            accounts: Accounts::new(db.clone()),
            vault: Vault::with_key_at(&data.secret_key())?,
            mail_settings: mail::StoredMailSettings::load(&db)?,
            db,
            project,
            index,
            data,
            surroundings,
            writing: Mutex::new(()),
            absorbing: Mutex::new(()),
            generation: AtomicU64::new(u64::from(rand::random::<u32>())),
            bells: jobs::Bells::default(),
            testrail: testrail::State::new(runtime),
            stamps,
            live_runs: runs::LiveRuns::default(),
            recordings: recordings::Recordings::new(runtime.clone()),
            overview: overview::Kept::default(),
            census: sentences::Kept::default(),
            changes: history::Kept::default(),
            stopping: CancellationToken::new(),
        });
        app.catch_up_with_disk(progress)?;
        app.close_interrupted_runs()?;
        app.restore_recordings()?;
        let workers = Workers::start(&app, runtime, watched, stamp_queue)?;
        Ok((app, workers))
    }

    /// Fails unless the database answers.
    pub fn check_health(&self) -> Result<()> {
        crate::db::settings::get::<serde_json::Value>(&mut *self.db.conn()?, "project")?;
        Ok(())
    }

    /// Cancelled when the server begins to stop.
    pub fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    /// The project folder's own name.
    pub fn project_name(&self) -> std::borrow::Cow<'_, str> {
        self.project.root().file_name().unwrap_or_default().to_string_lossy()
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }

    fn lists_changed(&self) {
        self.generation.fetch_add(1, Ordering::Relaxed);
    }
}
