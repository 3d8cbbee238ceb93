//! Separated values, whatever separates them.

use std::borrow::Cow;

use super::columns::{HEADER_WITHIN, header_score};
use super::{MOST_COLUMNS, MOST_ROWS, Row, Sheet, count_values, too_many};
use crate::case::Problem;
use crate::formats::{Lines, line_at};

const SEPARATORS: [u8; 4] = *b",;\t|";
const SAMPLE: usize = 64 << 10;
/// A spreadsheet may pad a row with empty cells up to its own last column.
const MOST_CELLS: usize = 16_384;

pub fn read(text: &str) -> Result<Sheet, Problem> {
    // Excel's own hint stays in the text, as a row above the header.
    let hint = text.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    let separator = hint.filter(u8::is_ascii).unwrap_or_else(|| likeliest_separator(text));
    let (text, open_quote) = without_padding(text, separator);
    if let Some(at) = first_too_wide(&text, separator) {
        return Err(too_many("columns", MOST_COLUMNS, line_at(&text, at)));
    }
    let rows = rows(&text, separator, usize::MAX)?;
    match open_quote {
        Some(line) if rows.iter().take(HEADER_WITHIN).any(|row| header_score(row) > 1) => {
            let fix = "close it, and write a quote inside a quoted cell twice";
            Err(Problem::new(
                line,
                "a quote opens a cell here and is never closed, so the rows below would be lost",
                fix,
            ))
        }
        _ => Ok(Sheet::new(String::new(), rows.into_iter().skip(usize::from(hint.is_some())).collect())),
    }
}

/// True for a sheet that Excel saved as text.
pub fn starts_with_tabbed_header(text: &str) -> bool {
    let first = text.trim_start().split(['\r', '\n']).next().unwrap_or_default();
    header_score(&Row::of(1, first.split('\t').take(MOST_COLUMNS))) > 2
}

/// The one that reveals a header, or else the most cells.
fn likeliest_separator(text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLE)];
    let merit = |separator: &u8| {
        let Ok(rows) = rows(&without_padding(sample, *separator).0, *separator, HEADER_WITHIN) else {
            return (Some(0), usize::MAX);
        };
        (rows.iter().map(header_score).max(), rows.iter().map(Row::width).sum::<usize>())
    };
    SEPARATORS.into_iter().rev().max_by_key(merit).unwrap_or(b',')
}

/// The reader takes eight bytes for each cell of a row before it can be asked how many there are.
fn first_too_wide(text: &str, separator: u8) -> Option<usize> {
    let (mut cells, mut is_quoted, mut may_open) = (1, false, true);
    text.bytes().position(|byte| {
        match byte {
            b'"' if may_open => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'\r' | b'\n' => (cells, may_open) = (1, true),
            _ if byte == separator => (cells, may_open) = (cells + 1, true),
            _ => may_open = false,
        }
        cells > MOST_CELLS
    })
}

fn rows(text: &str, separator: u8, most: usize) -> Result<Vec<Row>, Problem> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut record, mut lines) = (Vec::new(), csv::StringRecord::new(), Lines::new(text, 1));
    let unreadable = |error: csv::Error| Problem::new(0, error.to_string(), "save the table as CSV again");
    let mut values = 0;
    while rows.len() < most && reader.read_record(&mut record).map_err(unreadable)? {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let line = lines.at(start + text.as_bytes()[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count());
        if record.len() > MOST_COLUMNS && record.iter().skip(MOST_COLUMNS).any(|cell| !cell.is_empty()) {
            return Err(too_many("columns", MOST_COLUMNS, line));
        }
        if rows.len() == MOST_ROWS {
            return Err(too_many("rows", MOST_ROWS, line));
        }
        let filled = record.iter().filter(|cell| !cell.is_empty()).count();
        let (text, ends) = (String::with_capacity(record.as_slice().len()), Vec::with_capacity(filled));
        let mut row = Row { text, ends, ..Row::at(line) };
        for cell in record.iter().take(MOST_COLUMNS) {
            count_values(&mut values, cell, line)?;
            row.push(unguarded(cell));
        }
        rows.extend(Some(row).filter(Row::says_something));
    }
    Ok(rows)
}

/// True for a cell that a spreadsheet would take for a formula, and for one that only looks guarded against that.
pub fn needs_guard(cell: &str) -> bool {
    cell.trim_start_matches(|c: char| c == '\'' || c.is_whitespace()).starts_with(['=', '+', '-', '@'])
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}

/// Mends two habits of typed files: spaces before a cell's opening quote, and a cell such as `"Saved" is shown`, whose
/// quotes are its own. Also gives the line of a quote that is never closed.
fn without_padding(text: &str, separator: u8) -> (Cow<'_, str>, Option<u32>) {
    let bytes = text.as_bytes();
    let is_end = |byte: &u8| *byte == separator || b"\r\n".contains(byte);
    let (mut mended, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(quote) = memchr::memchr(b'"', &bytes[at..]).map(|offset| at + offset) {
        let start = quote - bytes[..quote].iter().rev().take_while(|byte| **byte == b' ').count();
        at = quote + 1;
        if start > 0 && !is_end(&bytes[start - 1]) {
            continue;
        }
        loop {
            let Some(offset) = memchr::memchr(b'"', &bytes[at..]) else {
                return (Cow::Borrowed(text), Some(line_at(text, quote)));
            };
            at += offset + 1;
            if bytes.get(at) != Some(&b'"') {
                break;
            }
            at += 1;
        }
        let end = at + bytes[at..].iter().take_while(|byte| !is_end(byte)).count();
        if !text[at..end].trim().is_empty() {
            // A quote that was meant to close on its own line would swallow rows.
            if text[quote..at].contains('\n') {
                return (Cow::Borrowed(text), Some(line_at(text, quote)));
            }
            mended.extend([&text[copied..start], "\"", &text[quote..end].replace('"', "\"\""), "\""]);
            copied = end;
        } else if start < quote {
            mended += &text[copied..start];
            copied = quote;
        }
        at = end;
    }
    (if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(mended + &text[copied..]) }, None)
}
