//! The tabs of a context, and moving between them.

use std::sync::Arc;

use parking_lot::Mutex;

use super::state::Tracker;

/// The tabs that a case has been in, the current one last.
pub struct Tabs(Mutex<Vec<Arc<Tracker>>>);

impl Tabs {
    pub fn with(first: Arc<Tracker>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(vec![first])))
    }

    pub fn current(&self) -> Arc<Tracker> {
        self.0.lock().last().expect("the last tab is never removed").clone()
    }

    pub fn all(&self) -> Vec<Arc<Tracker>> {
        self.0.lock().clone()
    }
}
