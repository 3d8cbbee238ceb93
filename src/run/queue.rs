//! Hands out a run's cases in order, but never two at once that name the same lock.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

/// The locks that running cases hold. Runs that share this keep out of each other's way too.
#[derive(Debug, Clone, Default)]
pub struct Locks(Arc<(Mutex<HashSet<String>>, Notify)>);

/// Holds a case's locks until it is dropped.
pub struct Turn<'a> {
    pub case: usize,
    names: &'a [String],
    locks: &'a Locks,
}

/// Holds a device's serial until it is dropped.
pub struct Lease {
    pub serial: String,
    locks: Locks,
}

impl Locks {
    /// Waits for the first of these serials that is free.
    pub(super) async fn lease(&self, serials: &[String]) -> Lease {
        loop {
            let released = self.0.1.notified();
            if let Some(serial) = serials.iter().find(|serial| self.0.0.lock().insert(Lease::lock_of(serial))) {
                return Lease { serial: serial.clone(), locks: self.clone() };
            }
            released.await;
        }
    }
}

impl Lease {
    /// No case can name it, since the names of locks are trimmed.
    fn lock_of(serial: &str) -> String {
        format!(" device {serial}")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.locks.0.0.lock().remove(&Self::lock_of(&self.serial));
        self.locks.0.1.notify_waiters();
    }
}

/// The cases that name the same locks, in order.
type Line<'a> = (&'a [String], VecDeque<usize>);

pub struct Queue<'a> {
    /// By the first case of each line.
    lines: Mutex<BTreeMap<usize, Line<'a>>>,
    locks: &'a Locks,
}

impl<'a> Queue<'a> {
    /// Takes each case's locks, in the order of the cases.
    pub fn new(cases: impl Iterator<Item = &'a [String]>, locks: &'a Locks) -> Self {
        let mut lines: HashMap<&[String], VecDeque<usize>> = HashMap::new();
        cases.enumerate().for_each(|(case, names)| lines.entry(names).or_default().push_back(case));
        Self { lines: Mutex::new(lines.into_iter().map(|line| (line.1[0], line)).collect()), locks }
    }

    /// `None` when every case has had its turn. After a cancel no case runs, so none waits for a lock.
    pub async fn next(&self, cancel: &CancellationToken) -> Option<Turn<'a>> {
        loop {
            let released = self.locks.0.1.notified();
            if let Some(turn) = self.take(cancel.is_cancelled()) {
                return Some(turn);
            }
            if self.lines.lock().is_empty() {
                return None;
            }
            cancel.run_until_cancelled(released).await;
        }
    }

    fn take(&self, ignores_locks: bool) -> Option<Turn<'a>> {
        let (mut lines, mut held) = (self.lines.lock(), self.locks.0.0.lock());
        let is_free = |names: &[String]| ignores_locks || !names.iter().any(|name| held.contains(name));
        let case = *lines.iter().find(|(_, (names, _))| is_free(names))?.0;
        let (names, mut line) = lines.remove(&case)?;
        line.pop_front();
        if let Some(&first) = line.front() {
            lines.insert(first, (names, line));
        }
        let names = if ignores_locks { &[] } else { names };
        held.extend(names.iter().cloned());
        Some(Turn { case, names, locks: self.locks })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let (held, released) = &*self.locks.0;
        held.lock().retain(|name| !self.names.contains(name));
        released.notify_waiters();
    }
}
