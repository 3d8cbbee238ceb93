//! Unsaved recordings outlive the server. Their steps are stored within a second, and come back at its start.

use std::sync::Arc;

use parking_lot::Mutex;

use super::HeldRecording;
use crate::app::{App, AppError, Result};
use crate::author::recording::{Outset, Recording};
use crate::case::Node;
use crate::db::recordings::{self, StoredRecording};
use crate::formats::yaml;

impl App {
    pub(in crate::app) fn store_recordings(&self) -> Result<()> {
        let all: Vec<Arc<HeldRecording>> = self.recordings.held.lock().values().cloned().collect();
        all.iter().try_for_each(|held| self.store_recording(held))
    }

    fn store_recording(&self, held: &HeldRecording) -> Result<()> {
        let mut stored_edits = held.stored_edits.lock();
        let Some((journey, edits)) = stored_edits.and_then(|edits| held.recording.journey_after(edits)) else {
            return Ok(());
        };
        let (conn, outset) = (&mut *self.db.conn()?, &held.recording.outset);
        if journey.is_empty() {
            recordings::delete(conn, &held.id)?;
        } else {
            let row = StoredRecording {
                id: held.id.clone(),
                user_id: held.owner,
                began_at: held.began,
                environment: held.environment.clone(),
                file: outset.path.to_string(),
                source: held.source.clone(),
                step: outset.stale().map(|_| outset.position as i32 + 1),
                journey: self.vault.seal(&serde_json::to_string(&journey)?),
            };
            recordings::put(conn, &row)?;
        }
        *stored_edits = Some(edits);
        Ok(())
    }

    /// One that cannot be read stays stored, since the right key may come back.
    pub(in crate::app) fn restore_recordings(&self) -> Result<()> {
        let stored = recordings::all(&mut *self.db.conn()?)?;
        for row in stored {
            match self.restored(row) {
                Ok(held) => drop(self.recordings.held.lock().insert(held.id.clone(), held.into())),
                Err(error) => tracing::warn!("an unsaved recording cannot be read: {error}"),
            }
        }
        Ok(())
    }

    fn restored(&self, row: StoredRecording) -> Result<HeldRecording> {
        let StoredRecording { id, user_id: owner, began_at: began, environment, file, source, step, journey } = row;
        let document = source.as_deref().map_or_else(|| Ok(Node::empty_map()), yaml::read_case)?;
        let outset =
            Outset::new(file.parse()?, document, step.map(|step| step as usize), "").map_err(AppError::BadInput)?;
        let journey = serde_json::from_str(&self.vault.open(&journey)?)?;
        let recording = Recording::ended(outset, journey, "The browser was closed, because the server stopped.");
        Ok(HeldRecording { id, recording, source, environment, owner, began, stored_edits: Mutex::new(Some(0)) })
    }
}
