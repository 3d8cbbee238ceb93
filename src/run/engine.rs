//! Runs a plan's cases side by side.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::OnceCell;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::queue::Queue;
use super::steps::{Acceptances, Logins};
use super::{Allowance, Attachments, Confinement, Locks, Mutes, Plan, PlannedCase, RunEvent, Secrets, Site, case};
use crate::browser::{self, Fence, Fleet, Page, Supply};
use crate::probe::http;

/// A case spends more than half of its time waiting for frames, pictures and answers.
const JOBS_PER_CORE: usize = 3;
const MOST_JOBS_BY_DEFAULT: usize = 16;
/// Still legible, and cheaper to take and to keep for every step.
pub(super) const PASSED_PICTURE_WIDTH: u32 = 800;

/// Which steps get a picture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Evidence {
    /// Steps that did not pass
    #[default]
    Failures,
    /// Every step
    Steps,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// How many cases run at once.
    pub jobs: usize,
    pub evidence: Evidence,
    /// Where pictures go. It is made with the first one; without it none are taken.
    pub evidence_dir: Option<PathBuf>,
    pub secrets: Secrets,
    /// `None` lets cases reach any host.
    pub confinement: Option<Confinement>,
    /// How often a case that failed is tried again.
    pub retries: usize,
    /// A capture that differs from its baseline, or has none, becomes the baseline.
    pub accepts_baselines: bool,
    pub mutes: Mutes,
    pub locks: Locks,
    pub attachments: Attachments,
    pub supply: Supply,
    /// For what the grammar cannot read.
    pub model: Option<crate::model::Model>,
    /// Traces are replayed, but no model is called and none is written.
    pub is_frozen: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = (cores * JOBS_PER_CORE).min(MOST_JOBS_BY_DEFAULT);
        Self {
            jobs,
            evidence: Evidence::default(),
            evidence_dir: None,
            secrets: Secrets::default(),
            confinement: None,
            retries: 0,
            accepts_baselines: false,
            mutes: Mutes::new(),
            locks: Locks::default(),
            attachments: Attachments::new(),
            supply: Supply::default(),
            model: None,
            is_frozen: false,
        }
    }
}

/// What the cases of a run share.
pub(super) struct Engine {
    pub settings: Settings,
    pub cancel: CancellationToken,
    pub logins: Logins,
    /// Writes that no case waits for.
    pub chores: parking_lot::Mutex<Vec<tokio::task::JoinHandle<()>>>,
    pub acceptances: Acceptances,
    events: UnboundedSender<RunEvent>,
    allowance: Allowance,
    has_captures: bool,
    http: OnceCell<http::Client>,
    /// Started by the first case that needs a page.
    fleet: OnceCell<browser::Result<Fleet>>,
    sites: parking_lot::Mutex<HashMap<PathBuf, Site>>,
}

/// Runs every case, and ends the browser. After `cancel`, running cases do their cleanup and the rest are skipped.
/// Dropping the future ends the browser at once.
pub async fn execute(plan: Plan, settings: Settings, events: UnboundedSender<RunEvent>, cancel: CancellationToken) {
    let jobs = settings.jobs.clamp(1, plan.cases.len().max(1));
    let settings = Settings { jobs, ..settings };
    let allowance = plan.allowance.clone();
    let engine = Engine {
        settings,
        cancel,
        logins: Logins::default(),
        chores: Default::default(),
        acceptances: Acceptances::default(),
        events,
        allowance,
        has_captures: plan.cases.iter().any(|case| case.script.has_captures()),
        http: OnceCell::new(),
        fleet: OnceCell::new(),
        sites: Default::default(),
    };
    let locks: Vec<_> = plan.cases.iter().map(|case| case.locks.clone()).collect();
    let queue = Queue::new(locks.iter().map(Vec::as_slice), &engine.settings.locks);
    let waiting = parking_lot::Mutex::new(plan.cases.into_iter().map(Some).collect());
    join_all((0..jobs).map(|_| engine.work(&waiting, &queue))).await;
    drop(queue);
    if let Some(Ok(fleet)) = engine.fleet.into_inner() {
        fleet.close().await;
    }
    join_all(engine.chores.into_inner()).await;
}

impl Engine {
    /// A case is freed once it has run, so that its result takes its place in memory.
    async fn work(&self, waiting: &parking_lot::Mutex<Vec<Option<PlannedCase>>>, queue: &Queue<'_>) {
        while let Some(turn) = queue.next(&self.cancel).await {
            let planned = waiting.lock()[turn.case].take().expect("each case has one turn");
            let result = case::run(self, turn.case, &planned).await;
            self.emit(RunEvent::CaseEnded { case: turn.case, result });
        }
    }

    /// A run goes on, and cleans up, even if nobody listens any more.
    pub fn emit(&self, event: RunEvent) {
        let _ = self.events.send(event);
    }

    /// A page in a fresh context, and why it cannot reach other machines, if it cannot.
    pub async fn new_page(&self, is_captured: bool) -> browser::Result<(Page, Option<&'static str>)> {
        let Settings { supply, jobs, .. } = &self.settings;
        let start = async || Fleet::start(supply.clone(), self.has_captures, self.fence().await, *jobs).await;
        let fleet = self.fleet.get_or_init(start).await;
        let sites: Vec<String> = self.sites.lock().values().map(|site| site.url().to_owned()).collect();
        let (page, restriction) = fleet.as_ref().map_err(Clone::clone)?.new_page(&sites).await?;
        page.never_await(self.allowance.long_polls.clone());
        if supply.is_headed || is_captured {
            page.draw_at(u32::MAX).await?;
        } else if self.pictures_every_step() {
            page.draw_at(PASSED_PICTURE_WIDTH).await?;
        }
        Ok((page, restriction))
    }

    /// Those that the environment names.
    pub fn hosts(&self) -> impl Iterator<Item = url::Origin> {
        self.allowance.origins(&self.settings.secrets)
    }

    pub fn pictures_every_step(&self) -> bool {
        self.settings.evidence == Evidence::Steps && self.settings.evidence_dir.is_some()
    }

    async fn fence(&self) -> Option<Fence> {
        let mut confinement = self.settings.confinement.clone()?;
        confinement.own.extend(self.settings.supply.grid.iter().map(|grid| grid.url().clone()));
        let site_url = self.allowance.site.as_ref().and_then(|folder| self.site_url(folder).ok());
        Some(confinement.fence(&self.allowance, site_url, &self.settings.secrets).await)
    }

    /// Judges what a step or a device is about to call.
    pub async fn guard(&self) -> Option<http::Guard> {
        let fence = self.fence().await?;
        Some(Arc::new(move |url, sockets| fence.against_calling(url, sockets)))
    }

    pub async fn http_client(&self) -> &http::Client {
        self.http.get_or_init(async || http::Client::new(self.guard().await)).await
    }

    /// True for a page of a `site`.
    pub fn serves(&self, url: &url::Url) -> bool {
        let origin = url.origin().ascii_serialization();
        self.sites.lock().values().any(|site| site.url().trim_end_matches('/') == origin)
    }

    /// The address at which a folder is served.
    pub fn site_url(&self, folder: &Path) -> std::io::Result<String> {
        let mut sites = self.sites.lock();
        if !sites.contains_key(folder) {
            sites.insert(folder.to_owned(), Site::serve(folder)?);
        }
        Ok(sites[folder].url().to_owned())
    }
}
