//! The searchable text of all steps. It is as large as the project, so it lives in a file that only grows.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextPlace {
    offset: u64,
    pub length: u32,
}

/// Ties a cache to the file that its places point into.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edition {
    /// The random bytes that the file starts with.
    mark: [u8; 8],
    pub length: u64,
}

pub struct StepText {
    file: File,
    end: AtomicU64,
    /// What a full disk kept out of the file.
    unstored: RwLock<HashMap<TextPlace, Vec<u8>>>,
}

impl StepText {
    /// If another process uses the file, this one gets a temporary file of its own.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        let file = if file.try_lock().is_ok() { file } else { tempfile::tempfile_in(path.parent().unwrap_or(path))? };
        Ok(Self { end: file.metadata()?.len().into(), file, unstored: RwLock::default() })
    }

    pub fn edition(&self) -> io::Result<Edition> {
        let mut mark = [0; 8];
        self.file.read_exact_at(&mut mark, 0)?;
        Ok(Edition { mark, length: self.end.load(Relaxed) })
    }

    /// True when the file still holds all that it held at `earlier`.
    pub fn continues(&self, earlier: Edition) -> bool {
        self.edition().is_ok_and(|now| now.mark == earlier.mark && now.length >= earlier.length)
    }

    pub fn start_over(&self) -> io::Result<()> {
        let mark: [u8; 8] = rand::random();
        self.file.set_len(0)?;
        self.end.store(mark.len() as u64, Relaxed);
        self.file.write_all_at(&mark, 0)
    }

    pub fn append(&self, text: &str) -> TextPlace {
        let place = TextPlace { offset: self.end.fetch_add(text.len() as u64, Relaxed), length: text.len() as u32 };
        if self.file.write_all_at(text.as_bytes(), place.offset).is_err() {
            self.unstored.write().insert(place, text.into());
        }
        place
    }

    pub fn read(&self, place: TextPlace, into: &mut Vec<u8>) -> io::Result<()> {
        if let Some(text) = self.unstored.read().get(&place) {
            into.clone_from(text);
            return Ok(());
        }
        into.resize(place.length as usize, 0);
        self.file.read_exact_at(into, place.offset)
    }

    /// Makes the text as durable as a cache that points into it.
    pub fn sync(&self) -> io::Result<()> {
        let is_whole = self.unstored.read().is_empty();
        match is_whole {
            true => self.file.sync_data(),
            false => Err(io::Error::other("some step text could not be stored")),
        }
    }
}
