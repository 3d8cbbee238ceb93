//! The state of testing at a glance. It is drawn from rollups, which are held in memory.

mod facts;
mod summary;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use summary::{CaseFigure, Coverage, Day, Listing, Overview, OverviewFilter, Rate};

use self::facts::Facts;
use super::{App, Result};

/// Up to this size the rollups are read for the request that needs them. Above it they are read in the background.
const MOST_CASES_READ_AT_ONCE: usize = 1000;
/// The background reading rests this many times as long as it took.
const REST: u32 = 20;

#[derive(Default)]
pub(super) struct Kept {
    latest: Mutex<Option<Arc<Snapshot>>>,
    reading: Mutex<()>,
}

struct Snapshot {
    generation: u64,
    facts: Facts,
    /// For the filter that most people have.
    usual: Arc<Overview>,
}

impl App {
    pub fn overview(&self, filter: &OverviewFilter) -> Result<Arc<Overview>> {
        let kept = self.overview.latest.lock().clone().filter(|_| self.index.len() > MOST_CASES_READ_AT_ONCE);
        let snapshot = kept.map_or_else(|| self.fresh_snapshot(), Ok)?;
        if *filter == OverviewFilter::default() {
            return Ok(snapshot.usual.clone());
        }
        Ok(Arc::new(Overview::of(&snapshot.facts, filter)))
    }

    fn fresh_snapshot(&self) -> Result<Arc<Snapshot>> {
        let _one_at_a_time = self.overview.reading.lock();
        let (generation, today) = (self.generation(), chrono::Utc::now().date_naive());
        let kept = self.overview.latest.lock().clone();
        if let Some(kept) = kept.filter(|kept| kept.generation == generation && kept.facts.today == today) {
            return Ok(kept);
        }
        let facts = Facts::read(&mut *self.db.conn()?, self.index.entries(), today)?;
        let usual = Arc::new(Overview::of(&facts, &OverviewFilter::default()));
        let snapshot = Arc::new(Snapshot { generation, facts, usual });
        // Freed after the lock is, since that takes a while.
        let _outdated = self.overview.latest.lock().replace(snapshot.clone());
        Ok(snapshot)
    }
}

/// Keeps a large project's overview up to date until the server stops.
pub(super) async fn keep_fresh(app: Arc<App>) {
    let mut rest = Duration::from_secs(1);
    while app.stopping.run_until_cancelled(tokio::time::sleep(rest)).await.is_some() {
        let (began, own) = (Instant::now(), app.clone());
        if app.index.len() > MOST_CASES_READ_AT_ONCE
            && let Ok(Err(error)) = tokio::task::spawn_blocking(move || own.fresh_snapshot()).await
        {
            tracing::error!("cannot bring the overview up to date: {error:#}");
        }
        rest = (began.elapsed() * REST).clamp(Duration::from_secs(1), Duration::from_secs(60));
    }
}
