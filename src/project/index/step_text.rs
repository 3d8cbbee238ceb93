//! The searchable text of all steps. It is as large as the project, so it lives in a file that only grows.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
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
    has_gaps: AtomicBool,
}

impl StepText {
    /// If another process uses the file, this one gets a temporary file of its own.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        let file = if file.try_lock().is_ok() { file } else { tempfile::tempfile_in(path.parent().unwrap_or(path))? };
        Ok(Self { end: file.metadata()?.len().into(), file, has_gaps: false.into() })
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

    /// A full disk costs the search of this text until the next start, and not the listing of its case.
    pub fn append(&self, text: &str) -> TextPlace {
        let offset = self.end.fetch_add(text.len() as u64, Relaxed);
        if let Err(error) = self.file.write_all_at(text.as_bytes(), offset) {
            if !self.has_gaps.swap(true, Relaxed) {
                tracing::warn!(%error, "the index cannot store step text, so searching steps will miss cases");
            }
            return TextPlace::default();
        }
        TextPlace { offset, length: text.len() as u32 }
    }

    pub fn read(&self, place: TextPlace, into: &mut Vec<u8>) -> io::Result<()> {
        into.resize(place.length as usize, 0);
        self.file.read_exact_at(into, place.offset)
    }

    /// Makes the text as durable as a cache that points into it.
    pub fn sync(&self) -> io::Result<()> {
        if self.has_gaps.load(Relaxed) {
            Err(io::Error::other("some step text could not be stored"))
        } else {
            self.file.sync_data()
        }
    }
}
