//! A picture names the masks that it was taken with, since its pixels cannot tell one mask from another.

use std::io::Cursor;

use png::text_metadata::{EncodableTextChunk, ITXtChunk};

use crate::run::Pixels;

const KEYWORD: &str = "Casebook mask";
/// A PNG's signature and its first chunk.
const HEADER_BYTES: usize = 33;

/// A baseline, as one capture is compared with it.
#[derive(Clone)]
pub(super) struct Baseline {
    pub png: Vec<u8>,
    /// The masks that it has and the capture lacks.
    pub lost_masks: Vec<String>,
    /// Without them, only what the capture itself masks is left out.
    keeps_masks: bool,
}

impl Baseline {
    pub fn new(png: &[u8], masks: &[String]) -> Self {
        let lost_masks: Vec<String> = named_in(png).into_iter().filter(|mask| !masks.contains(mask)).collect();
        Self { png: png.to_vec(), keeps_masks: lost_masks.is_empty() && !masks.is_empty(), lost_masks }
    }

    pub fn pixels(&self) -> Result<Pixels, String> {
        let mut pixels = Pixels::read(&self.png)?;
        if !self.keeps_masks {
            pixels.void_masks();
        }
        Ok(pixels)
    }
}

pub(super) fn name_in(png: &mut Vec<u8>, masks: &[String]) -> Result<(), png::EncodingError> {
    let mut chunks = Vec::new();
    masks.iter().try_for_each(|mask| ITXtChunk::new(KEYWORD, mask.as_str()).encode(&mut chunks))?;
    let at = HEADER_BYTES.min(png.len());
    png.splice(at..at, chunks);
    Ok(())
}

/// True if `named` is `png`, with or without the names of masks.
pub(super) fn is_but_for_names(png: &[u8], named: &[u8]) -> bool {
    png.split_at_checked(HEADER_BYTES).is_some_and(|(header, rest)| named.starts_with(header) && named.ends_with(rest))
}

pub(super) fn named_in(png: &[u8]) -> Vec<String> {
    let Ok(reader) = png::Decoder::new(Cursor::new(png)).read_info() else { return Vec::new() };
    let own = reader.info().utf8_text.iter().filter(|chunk| chunk.keyword == KEYWORD && !chunk.compressed);
    own.filter_map(|chunk| chunk.get_text().ok()).collect()
}
