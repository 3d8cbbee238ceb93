//! The threads that work in the background, from start to stop.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tokio::runtime::Handle;

use super::jobs::Lane;
use super::{App, Result, disk, stamps};

/// How many runs of a single case may pass a long run, so that Save & Run never waits for the nightly.
const QUICK_RUNNERS: usize = 2;

/// How often work that falls due by the clock is looked for.
const TICK: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(60 * 60);

pub struct Workers {
    app: Arc<App>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub(super) fn start(
        app: &Arc<App>,
        runtime: &Handle,
        watched: disk::Watched,
        stamps: stamps::Queue,
    ) -> std::io::Result<Self> {
        let mut workers = Self { app: app.clone(), threads: Vec::new() };
        workers.spawn("disk", move |app| app.follow_disk(&watched))?;
        for lane in [Lane::Edits, Lane::Git] {
            workers.spawn(lane.name(), move |app| app.work(app.bells.of(lane), || app.do_next_job(lane)))?;
        }
        workers.spawn("testrail", |app| app.work(app.bells.of(Lane::TestRail), || app.do_next_for_testrail()))?;
        workers.spawn("testrail results", |app| app.work_every(TICK, &app.bells.clock, || app.post_next_results()))?;
        for most_cases in std::iter::once(i32::MAX).chain([1; QUICK_RUNNERS]) {
            let runtime = runtime.clone();
            workers.spawn("runs", move |app| app.work(&app.bells.runs, || app.do_next_run(most_cases, &runtime)))?;
        }
        workers
            .spawn("plans", |app| app.work_every(TICK, &app.bells.clock, || app.start_due_plans().map(|()| false)))?;
        workers.spawn("recordings", |app| {
            app.work_every(TICK, &app.bells.clock, || app.store_recordings().map(|()| false))
        })?;
        let mailing = runtime.clone();
        workers.spawn("mail", move |app| app.work_every(TICK, &app.bells.clock, || app.send_next_mail(&mailing)))?;
        workers.spawn("retention", |app| {
            app.work_every(HOUR, &app.bells.retention, || app.remove_expired().map(|()| false))
        })?;
        workers.spawn("tidying", |app| app.work_every(HOUR, &app.bells.retention, || app.tidy_up().map(|()| false)))?;
        runtime.spawn(super::overview::keep_fresh(app.clone()));
        runtime.spawn(stamps::stamp_versions(app.clone(), stamps));
        Ok(workers)
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce(&App) + Send + 'static) -> std::io::Result<()> {
        let app = self.app.clone();
        self.threads.push(std::thread::Builder::new().name(name.to_owned()).spawn(move || work(&app))?);
        Ok(())
    }
}

/// Cancels the runs and jobs under way, and waits until they have been recorded.
impl Drop for Workers {
    fn drop(&mut self) {
        self.app.stopping.cancel();
        self.app.bells.ring_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
        if let Err(error) = self.app.store_recordings() {
            tracing::error!("cannot store the last steps of a recording: {error:#}");
        }
        self.app.recordings.wait();
    }
}

impl App {
    /// Calls `next` until it says that there was nothing to do, then waits for the bell.
    fn work(&self, bell: &Bell, next: impl Fn() -> Result<bool>) {
        self.work_every(Duration::from_secs(30), bell, next);
    }

    fn work_every(&self, idle: Duration, bell: &Bell, next: impl Fn() -> Result<bool>) {
        loop {
            let heard = *bell.rings.lock();
            if self.stopping.is_cancelled() {
                return;
            }
            let pause = match next() {
                Ok(true) => continue,
                Ok(false) => idle,
                Err(error) => {
                    tracing::error!("background work failed: {error:#}");
                    Duration::from_secs(2)
                }
            };
            bell.rung.wait_while_for(&mut bell.rings.lock(), |rings| *rings == heard, pause);
        }
    }
}

/// Wakes the workers of one queue.
#[derive(Default)]
pub(super) struct Bell {
    rings: Mutex<u64>,
    rung: Condvar,
}

impl Bell {
    pub fn ring(&self) {
        *self.rings.lock() += 1;
        self.rung.notify_all();
    }
}
