//! Bytes to cases and back. No I/O.

pub mod addresses;
mod attachment;
mod details;
mod draft;
mod export;
mod format;
mod gherkin;
pub mod json;
pub mod junit;
mod prose;
mod record;
pub mod retype;
mod role;
mod table;
pub mod testrail;
mod testrail_xml;
pub mod yaml;

use std::borrow::Cow;

pub use attachment::{LARGEST_ATTACHMENT, safe_name};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
pub use export::{ExportFormat, Exported};
pub use format::{CaseFile, EXTENSIONS, Format, Found, LARGEST_EXPORT, Unread, key_of};
pub use prose::{any_pdf_text, front_matter};
pub use role::Role;
pub use table::{Column, Mapping};

use crate::case::Problem;
use crate::patterns::pattern;

/// The largest file that is read as a document or as settings.
pub const LARGEST_FILE: usize = 4 << 20;
/// The most that a workbook or a PDF may hold once it is unpacked.
const LARGEST_UNPACKED: u64 = 512 << 20;
/// How deep lists, maps and elements may nest.
const DEEPEST: usize = 64;
/// A value takes far more memory than its text, so a file's size alone is no bound.
const MOST_VALUES: usize = 5_000_000;
/// In one file. A reader may stop once it has found more, since the file is then refused.
const MOST_CASES: usize = 500_000;

/// Decodes a file. The detector is slow, so it is shown only 256 KiB, from the first byte that is not ASCII.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + (256 << 10));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes)
}

pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let (text, encoding, is_malformed) = decode(bytes);
    if is_malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(Problem::new(line, format!("this is not {} text", encoding.name()), "save the file as UTF-8"));
    }
    Ok(text)
}

/// New text for a file, in its encoding. Where that would not be read back as it is, it becomes marked UTF-8.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = || ['\u{feff}'].into_iter().chain(text.chars()).collect::<String>();
    match decode(original).1 {
        encoding if encoding == UTF_16LE => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding if encoding == UTF_16BE => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding => match encoding.encode(text).0 {
            bytes if Encoding::for_bom(original).is_none() && decode(&bytes).0 == text => bytes.into_owned(),
            _ => marked().into_bytes(),
        },
    }
}

pub fn too_large() -> Problem {
    larger_than(LARGEST_FILE)
}

pub fn larger_than(largest: usize) -> Problem {
    Problem::new(
        0,
        format!("the file is larger than {} MiB", largest >> 20),
        "split it, or move its data into `_files/`",
    )
}

fn unpacks_too_far() -> Problem {
    let fault = format!("the file unpacks to more than {} MiB, or to more than it claims", LARGEST_UNPACKED >> 20);
    Problem::new(0, fault, "split it, or save only the cases")
}

/// `what` names the format's values.
fn too_many_values(what: &str, line: u32) -> Problem {
    Problem::new(line, format!("the file has more than {MOST_VALUES} {what}"), "split it, or export fewer fields")
}

/// What stands above several cases is copied into each, so a small file could fill the memory.
fn refuse_many_copies(shared_bytes: usize, cases: usize) -> Result<(), Problem> {
    if shared_bytes.saturating_mul(cases) as u64 <= LARGEST_UNPACKED / 8 {
        return Ok(());
    }
    let fault = format!("what its cases share comes to more than {} MiB when each has a copy", LARGEST_UNPACKED >> 23);
    Err(Problem::new(0, fault, "split the file, or move what they share into a setup"))
}

/// Letters and digits of any script, joined by dashes. It may be empty.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let slug: String = words.collect::<Vec<_>>().join("-").trim_start_matches(['_', '-']).chars().take(60).collect();
    slug.trim_end_matches('-').to_owned()
}

fn line_at(text: &str, offset: usize) -> u32 {
    Lines::new(text, 1).at(offset)
}

/// The lines of offsets that come in order, whatever ends them. An earlier offset gets the latest line.
struct Lines<'a> {
    bytes: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, first: u32) -> Self {
        Self { bytes: text.as_bytes(), offset: 0, line: first }
    }

    fn at(&mut self, offset: usize) -> u32 {
        let (start, end) = (self.offset, offset.clamp(self.offset, self.bytes.len()));
        let ends = memchr::memchr2_iter(b'\n', b'\r', &self.bytes[start..end]);
        self.line += ends.filter(|at| !self.bytes[start + at..].starts_with(b"\r\n")).count() as u32;
        self.offset = end;
        self.line
    }
}
