//! What is known of a run only while it runs, and a way to wait for news of it.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::ShownStep;
use crate::run::{Locks, PlannedStep, StepResult};

#[derive(Default)]
pub struct LiveRuns {
    /// Held while a run goes from the queue to here, so that a cancel finds it in one or the other.
    pub(super) claims: Mutex<()>,
    pub(super) locks: Locks,
    runs: Mutex<HashMap<i64, LiveRun>>,
    news: watch::Sender<u64>,
}

struct LiveRun {
    cancel: CancellationToken,
    /// The steps of the cases that are under way, by position.
    cases: HashMap<usize, Vec<ShownStep>>,
}

impl LiveRuns {
    pub(super) fn begin(&self, id: i64, cancel: CancellationToken) {
        self.runs.lock().insert(id, LiveRun { cancel, cases: HashMap::new() });
        self.changed();
    }

    pub(super) fn end(&self, id: i64) {
        self.runs.lock().remove(&id);
        self.changed();
    }

    pub(super) fn cancel(&self, id: i64) {
        self.update(id, |run| run.cancel.cancel());
    }

    pub(super) fn case_started(&self, id: i64, case: usize, steps: &[PlannedStep]) {
        let steps =
            steps.iter().map(|step| ShownStep { result: StepResult::pending(step), has_ended: false }).collect();
        self.update(id, |run| drop(run.cases.insert(case, steps)));
    }

    pub(super) fn step_ended(&self, id: i64, case: usize, step: usize, result: StepResult) {
        self.update(id, |run| {
            if let Some(shown) = run.cases.get_mut(&case).and_then(|steps| steps.get_mut(step)) {
                *shown = ShownStep { result, has_ended: true };
            }
        });
    }

    pub(super) fn case_ended(&self, id: i64, case: usize) {
        self.update(id, |run| drop(run.cases.remove(&case)));
    }

    pub(super) fn cases(&self, id: i64) -> HashMap<usize, Vec<ShownStep>> {
        self.runs.lock().get(&id).map(|run| run.cases.clone()).unwrap_or_default()
    }

    fn update(&self, id: i64, change: impl FnOnce(&mut LiveRun)) {
        if let Some(run) = self.runs.lock().get_mut(&id) {
            change(run);
        }
        self.changed();
    }

    pub(super) fn changed(&self) {
        self.news.send_modify(|tick| *tick += 1);
    }

    pub(super) fn news(&self) -> watch::Receiver<u64> {
        self.news.subscribe()
    }
}
