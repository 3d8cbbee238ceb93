//! Writes a batch of changes: the cases, their attachments, and then their snapshots.

use anyhow::Result;

use super::importer::{BATCH, Course, Importer};
use super::local::Change;
use super::{Outcome, Snapshot};
use crate::project::Put;

impl Importer<'_> {
    /// Snapshots come last, so that whatever a crash cuts off is done again. Gives how many cases have changed.
    pub(super) fn commit(&self, mut changes: Vec<Change>, course: &Course<'_>) -> Result<usize> {
        self.write_cases(&mut changes, course)?;
        let mut stands: Vec<&mut Change> = changes.iter_mut().filter(|it| it.entry.outcome != Outcome::Error).collect();
        // A case that is written gets its snapshot and its line in the journal, even if the import ends here.
        let mut stop = None;
        stands.iter_mut().for_each(|change| change.bring_attachments(course, &mut stop));
        let changed = stands.iter().filter(|it| it.text.is_some() || it.entry.outcome == Outcome::Updated).count();
        self.write_snapshots(stands)?;
        let recorded = course.to.record(changes.into_iter().map(|change| change.entry).collect());
        stop.map_or(recorded, Err).map(|()| changed)
    }

    pub(super) fn commit_all(&self, changes: Vec<Change>, course: &Course<'_>) -> Result<()> {
        let mut changes = changes.into_iter().peekable();
        while changes.peek().is_some() {
            self.commit(changes.by_ref().take(BATCH).collect(), course)?;
        }
        Ok(())
    }

    fn write_cases(&self, changes: &mut [Change], course: &Course<'_>) -> Result<()> {
        let puts = changes.iter().filter_map(|change| {
            let ((bytes, expect), path) = change.text.as_ref().zip(change.entry.file.as_ref())?;
            Some(Put { path, bytes, expect: *expect })
        });
        let outcomes = course.to.write(&puts.collect::<Vec<_>>())?;
        for (change, outcome) in changes.iter_mut().filter(|change| change.text.is_some()).zip(outcomes) {
            match outcome {
                Ok(()) => self.touched.lock().extend(change.entry.file.clone()),
                Err(why) => {
                    change.entry.file.take_if(|_| change.entry.outcome == Outcome::Created);
                    change.entry = change.entry.clone().ending(Outcome::Error, why);
                }
            }
        }
        Ok(())
    }

    fn write_snapshots(&self, changes: Vec<&mut Change>) -> Result<()> {
        let snapshots = changes.into_iter().filter_map(|change| {
            let (snapshot, expect) = change.snapshot.take()?;
            Some((Snapshot::path(snapshot.source.id), snapshot.bytes(), expect, &mut change.entry))
        });
        let snapshots: Vec<_> = snapshots.collect();
        let puts: Vec<_> =
            snapshots.iter().map(|(path, bytes, expect, _)| Put { path, bytes, expect: *expect }).collect();
        let outcomes = self.index.project().write_all(&puts)?;
        for ((path, .., entry), outcome) in snapshots.into_iter().zip(outcomes) {
            match outcome {
                Ok(written) => self.touched.lock().extend(written.changed.then_some(path)),
                Err(error) => {
                    *entry = entry.clone().ending(Outcome::Error, format!("Its snapshot was not kept: {error}"))
                }
            }
        }
        Ok(())
    }
}
