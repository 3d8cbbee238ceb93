//! The pictures of a run's steps.

use std::fs::{self, File};
use std::io::Write;

use crate::app::{App, AppError, Result};

pub const LARGEST_PICTURE: usize = 10 << 20;

impl App {
    /// The file, and its media type.
    pub fn picture(&self, run: i64, name: &str) -> Result<(File, &'static str)> {
        let is_plain_name =
            !name.starts_with('.') && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let file = is_plain_name.then(|| File::open(self.data.evidence(run).join(name)).ok()).flatten();
        let media = match name.rsplit('.').next() {
            Some("jpg") => "image/jpeg",
            Some("png") => "image/png",
            Some("gif") => "image/gif",
            Some("webp") => "image/webp",
            _ => "application/octet-stream",
        };
        Ok((file.ok_or_else(|| AppError::NotFound("There is no such picture.".to_owned()))?, media))
    }

    /// Keeps a person's picture, and gives its name. Browsers cache it for good, so the name follows its content.
    pub(super) fn keep_picture(&self, run: i64, bytes: &[u8]) -> Result<String> {
        let refusal = || AppError::BadInput("That is not a whole PNG, JPEG, GIF or WebP picture.".to_owned());
        let name = format!("{}.{}", &blake3::hash(bytes).to_hex()[..16], extension(bytes).ok_or_else(refusal)?);
        let folder = self.data.evidence(run);
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(folder.join(&name)).map_err(std::io::Error::from)?;
        Ok(name)
    }
}

/// By the marks that each format has at its start and its end, whatever the file was called.
fn extension(bytes: &[u8]) -> Option<&'static str> {
    let holds = |mark: &[u8]| memchr::memmem::rfind(bytes, mark).is_some();
    match bytes {
        _ if bytes.starts_with(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") && holds(b"IEND\xaeB`\x82") => Some("png"),
        [0xff, 0xd8, 0xff, ..] if holds(b"\xff\xda") && holds(b"\xff\xd9") => Some("jpg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', .., 0, b';'] => Some("gif"),
        [b'R', b'I', b'F', b'F', a, b, c, d, rest @ ..] if rest.starts_with(b"WEBPVP8") => {
            (u32::from_le_bytes([*a, *b, *c, *d]) as usize <= rest.len()).then_some("webp")
        }
        _ => None,
    }
}
