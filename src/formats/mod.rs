//! Bytes to cases and back. No I/O.

pub mod addresses;
pub mod json;
pub mod junit;
pub mod retype;
pub mod yaml;

use std::borrow::Cow;

use crate::case::Problem;

/// The largest file that is read as a case or as settings.
pub const LARGEST_FILE: usize = 4 << 20;

/// Reads UTF-8, or the encoding that a byte order mark names.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(Problem::new(line, format!("this is not {} text", encoding.name()), "save the file as UTF-8"));
    }
    Ok(text)
}

pub fn too_large() -> Problem {
    let fault = format!("the file is larger than {} MiB", LARGEST_FILE >> 20);
    Problem::new(0, fault, "split the case, or move its data into `_files/`")
}

fn line_at(text: &str, offset: usize) -> u32 {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() as u32 + 1
}
