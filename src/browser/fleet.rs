//! The browsers of one run: one on this machine, or several of a Grid's.

use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use futures_util::future::join_all;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use super::launch::Manner;
use super::page::TICK;
use super::{Browser, Error, Fence, Grid, Page, Result};

/// A Grid gives each session about one core.
const PAGES_PER_SESSION: usize = 2;
/// How long a case waits for a browser that is starting, rather than crowd one that has.
const CROWDING_PATIENCE: Duration = Duration::from_secs(5);
/// How long the end of a run waits for a session that is still on its way, in order to give it back.
const LATECOMER_PATIENCE: Duration = Duration::from_secs(20);

/// Where a run's browsers come from.
#[derive(Debug, Clone, Default)]
pub struct Supply {
    pub grid: Option<Grid>,
    /// With a window that a person can watch.
    pub is_headed: bool,
}

pub struct Fleet {
    grid: Option<Grid>,
    manner: Manner,
    fence: Option<Arc<Fence>>,
    /// The share of the run's pages that each browser should have.
    share: usize,
    members: Mutex<Members>,
}

#[derive(Default)]
struct Members {
    ready: Vec<Arc<Browser>>,
    starting: JoinSet<Result<Browser>>,
    /// A browser that did not start is not tried again.
    failure: Option<Error>,
    ending: JoinSet<()>,
}

impl Fleet {
    /// Starts browsers for `jobs` pages at once. With a fence, every page is behind it.
    pub async fn start(supply: Supply, is_for_captures: bool, fence: Option<Fence>, jobs: usize) -> Result<Self> {
        let size = match &supply.grid {
            Some(grid) => grid.free_slots().await?.min(jobs.div_ceil(PAGES_PER_SESSION)).max(1),
            None => 1,
        };
        let (manner, grid) = (Manner { is_headed: supply.is_headed, paints_whole_pages: is_for_captures }, supply.grid);
        let fleet =
            Self { grid, manner, fence: fence.map(Arc::new), share: jobs.div_ceil(size), members: Mutex::default() };
        for _ in 0..size {
            fleet.recruit(&mut *fleet.members.lock().await);
        }
        Ok(fleet)
    }

    /// A page in a fresh context, and why it cannot reach other machines, if it cannot.
    /// `sites` are the addresses of folders that this machine serves on its loopback.
    pub async fn new_page(&self, sites: &[String]) -> Result<(Page, Option<&'static str>)> {
        let mut has_retried = false;
        loop {
            let browser = self.least_busy().await?;
            match browser.relay(sites).and_then(|()| browser.new_page()).await {
                // The case has not begun, so a crash need not cost it.
                Err(_) if !browser.is_alive() && !has_retried => has_retried = true,
                page => return Ok((page?, browser.restriction())),
            }
        }
    }

    /// Ends the browsers, and waits until they are gone.
    pub async fn close(self) {
        let Members { ready, mut starting, ending, .. } = self.members.into_inner();
        join_all(ready.iter().map(|browser| browser.close())).await;
        ending.join_all().await;
        while let Ok(Some(started)) = timeout(LATECOMER_PATIENCE, starting.join_next()).await {
            if let Ok(Ok(browser)) = started {
                browser.close().await;
            }
        }
    }

    fn recruit(&self, members: &mut Members) {
        let (grid, manner, fence) = (self.grid.clone(), self.manner, self.fence.clone());
        members.starting.spawn(async move {
            match grid {
                Some(grid) => Browser::borrow(&grid, manner, fence).await,
                None => Browser::launch_with(manner, fence).await,
            }
        });
    }

    /// A session that waits in a Grid's queue holds up no case for long: another run may be keeping its slot.
    async fn least_busy(&self) -> Result<Arc<Browser>> {
        let crowding_from = Instant::now() + CROWDING_PATIENCE;
        let members = &mut *self.members.lock().await;
        for dead in members.ready.extract_if(.., |browser| !browser.is_alive()).collect::<Vec<_>>() {
            members.ending.spawn(async move { dead.close().await });
            self.recruit(members);
        }
        // Whoever holds a browser is about to make a page in it.
        let load = |browser: &Arc<Browser>| browser.pages() + Arc::strong_count(browser) - 1;
        loop {
            let started = match members.starting.try_join_next() {
                Some(started) => Some(started),
                None => {
                    let is_all = members.starting.is_empty();
                    match (members.ready.iter().min_by_key(|browser| load(browser)), &members.failure) {
                        (Some(browser), _)
                            if is_all || load(browser) < self.share || Instant::now() >= crowding_from =>
                        {
                            return Ok(browser.clone());
                        }
                        (None, Some(failure)) if is_all => return Err(failure.clone()),
                        _ => timeout(TICK, members.starting.join_next()).await.ok().flatten(),
                    }
                }
            };
            match started.map(|ended| ended.unwrap_or_else(|error| Err(Error::Blocked(error.to_string())))) {
                Some(Ok(browser)) => members.ready.push(browser.into()),
                Some(Err(error)) => members.failure = Some(error),
                None => {}
            }
        }
    }
}
