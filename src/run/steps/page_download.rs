//! Judges the file that a `download` step caught.

use std::io::{Cursor, Read};

use crate::browser::{self, Done, Download, Error, Page, Target};
use crate::case::{Command, measures};

/// How much of an archive is unpacked, and how much of a file a failure shows.
const MOST_UNPACKED: u64 = 64 << 20;
const LONGEST_QUOTE: usize = 8000;

pub async fn download(page: &Page, target: Target, command: &Command) -> browser::Result<Done> {
    let (file, done) = page.download(target, !command.list("contains").is_empty()).await?;
    judge(file, command, done).await
}

pub async fn judge(Download { name, size, bytes }: Download, command: &Command, done: Done) -> browser::Result<Done> {
    let wanted = command.list("contains");
    if let Some(pattern) = command.optional("name").filter(|pattern| !measures::fits(pattern.trim(), ".*", &name)) {
        let (expected, found) = (format!("“{pattern}”"), format!("“{name}”"));
        return Err(Error::failed(format!("The file is named {found}, not {expected}."), expected, found));
    }
    let least = command.optional("min_size").and_then(|text| measures::bytes(text).ok()).unwrap_or(1);
    if size < least {
        let message = format!("“{name}” has only {size} bytes.");
        return Err(Error::failed(message, format!("at least {least} bytes"), format!("{size} bytes")));
    }
    if wanted.is_empty() {
        return Ok(done);
    }
    let is_whole = bytes.len() as u64 == size;
    let text = tokio::task::spawn_blocking(move || text_of(&bytes)).await.ok().flatten();
    let text =
        evenly_spaced(&text.ok_or_else(|| Error::Undecided(format!("The text of “{name}” could not be read.")))?);
    match wanted.iter().find(|wanted| !text.contains(&evenly_spaced(wanted))) {
        None => Ok(done),
        Some(missing) if !is_whole => Err(Error::Undecided(format!(
            "“{missing}” is not in the start of “{name}”, and the rest is too long to read."
        ))),
        Some(missing) => {
            let found = &text[..text.floor_char_boundary(LONGEST_QUOTE)];
            Err(Error::failed(format!("“{name}” does not contain “{missing}”."), format!("“{missing}”"), found))
        }
    }
}

fn evenly_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Of an archive, which a spreadsheet or a Word file is too, the names and the texts of its files.
fn text_of(bytes: &[u8]) -> Option<String> {
    if bytes.starts_with(b"%PDF") {
        return crate::formats::any_pdf_text(bytes).ok();
    }
    if !bytes.starts_with(b"PK\x03\x04") {
        return Some(encoding_rs::UTF_8.decode(bytes).0.into_owned());
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let (mut text, markup) = (String::new(), regex::Regex::new("<[^>]*>").ok()?);
    let is_document = archive.index_for_name("[Content_Types].xml").is_some();
    for at in 0..archive.len() {
        let (mut file, mut content) = (archive.by_index(at).ok()?, Vec::new());
        let room = MOST_UNPACKED.checked_sub(text.len() as u64)?;
        (file.by_ref().take(room).read_to_end(&mut content).ok()? < room as usize).then_some(())?;
        let content = encoding_rs::UTF_8.decode(&content).0;
        if is_document {
            let bare = markup.replace_all(&content, " ");
            text += &quick_xml::escape::unescape(&bare).unwrap_or_default();
        } else {
            text += &format!(" {} {content}", file.enclosed_name().unwrap_or_default().display());
        }
    }
    Some(text)
}
