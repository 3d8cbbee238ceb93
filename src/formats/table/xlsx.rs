//! Excel workbooks.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::sync::Arc;

use calamine::{DataRef, Dimensions, Reader, SheetType, Xlsx};

use super::{MOST_COLUMNS, MOST_ROWS, Row, Sheet, count_values, too_many};
use crate::case::Problem;
use crate::formats::{LARGEST_UNPACKED, unpacks_too_far};

pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Problem> {
    let has_merged_cells = survey(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    // Many cells can share one long text.
    let mut room = LARGEST_UNPACKED;
    let (mut sheets, mut values) = (Vec::new(), 0);
    for name in names {
        let merged = has_merged_cells.then(|| workbook.merge_cells_by_sheet_name(&name));
        let merged = merged.transpose().map_err(unreadable)?.unwrap_or_default();
        // Cell by cell, since a range would hold every empty cell between two far corners.
        let (mut cells, mut rows) = (workbook.worksheet_cells_reader(&name).map_err(unreadable)?, Vec::<Row>::new());
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let (text, (row, column)) = (shown(&cell.value), cell.pos);
            let line = row.saturating_add(1);
            match column as usize {
                _ if cell.formula.is_some() && cell.value == DataRef::Empty => {
                    let fault =
                        format!("in the sheet “{name}”, the formula in column {} has no saved value", column + 1);
                    return Err(Problem::new(line, fault, "open the workbook in a spreadsheet, and save it"));
                }
                _ if text.trim().is_empty() => continue,
                MOST_COLUMNS.. => return Err(too_many("columns", MOST_COLUMNS, line)),
                _ if rows.len() > MOST_ROWS => return Err(too_many("rows", MOST_ROWS, line)),
                _ => count_values(&mut values, &text, line)?,
            }
            if rows.last().is_none_or(|last| last.line != line) {
                rows.push(Row::at(line));
            }
            let Some(row) = rows.last_mut() else { continue };
            let skipped = (column as usize).saturating_sub(row.width());
            room = room.checked_sub((text.len() + 4 * skipped) as u64).ok_or_else(unpacks_too_far)?;
            (0..skipped).for_each(|_| row.push(""));
            row.push(&text);
        }
        // A row ends at its last value, which says nothing of its cells' places.
        let width = rows.iter().map(Row::width).max().unwrap_or(0);
        room = room.checked_sub((4 * width * rows.len()) as u64).ok_or_else(unpacks_too_far)?;
        rows.retain(Row::says_something);
        rows.iter_mut().for_each(|row| row.width = width as u32);
        merged.iter().try_for_each(|area| mark_merged(&mut rows, area, &mut room))?;
        sheets.push(Sheet::new(name, rows));
    }
    Ok(sheets)
}

/// A merged cell's text is stored only in its first row, so the others are told of it.
fn mark_merged(rows: &mut [Row], area: &Dimensions, room: &mut u64) -> Result<(), Problem> {
    let Ok(first) = rows.binary_search_by_key(&area.start.0.saturating_add(1), |row| row.line) else { return Ok(()) };
    let column = area.start.1 as usize;
    let text: Arc<str> = rows[first].cell(column).into();
    *room = room.checked_sub(text.len() as u64).ok_or_else(unpacks_too_far)?;
    for row in rows[first + 1..].iter_mut().take_while(|row| !text.is_empty() && row.line - 1 <= area.end.0) {
        let size = size_of::<(usize, Arc<str>)>() + text.len() + row.text.len() + 4 * row.width();
        *room = room.checked_sub(size as u64).ok_or_else(unpacks_too_far)?;
        row.from_above.push((column, Arc::clone(&text)));
    }
    Ok(())
}

/// The sizes that an archive claims refuse most bombs at once. The rest lie, and are caught by unpacking.
/// Tells whether any cell may be merged, since finding out which takes a second reading of each sheet.
fn survey(bytes: &[u8]) -> Result<bool, Problem> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    if archive.decompressed_size().is_some_and(|size| size > u128::from(LARGEST_UNPACKED)) {
        return Err(unpacks_too_far());
    }
    let (mut room, mut has_merged_cells) = (LARGEST_UNPACKED, false);
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(unreadable)?;
        let claimed = part.size().min(room);
        let (mut part, mut size) = (BufReader::with_capacity(64 << 10, part.take(claimed + 1)), 0);
        while let chunk @ [_, ..] = part.fill_buf().map_err(unreadable)? {
            // The word comes at least three times, so a chunk's end does not hide it.
            has_merged_cells |= memchr::memmem::find(chunk, b"mergeCell").is_some();
            let length = chunk.len();
            part.consume(length);
            size += length as u64;
        }
        if size > claimed {
            return Err(unpacks_too_far());
        }
        room -= size;
    }
    Ok(has_merged_cells)
}

fn shown<'a>(value: &'a DataRef) -> std::borrow::Cow<'a, str> {
    match value {
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.as_str().into(),
        DataRef::Int(number) => number.to_string().into(),
        // Excel shows 15 digits, which hides the noise of binary fractions.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string().into(),
        DataRef::Bool(flag) => (if *flag { "TRUE" } else { "FALSE" }).into(),
        DataRef::DateTime(time) => match time.as_datetime() {
            Some(at) if time.as_f64() < 1.0 => at.time().to_string().into(),
            Some(at) => at.to_string().trim_end_matches(" 00:00:00").to_owned().into(),
            None => time.to_string().into(),
        },
        DataRef::Error(error) => error.to_string().into(),
        DataRef::Empty => "".into(),
    }
}

fn unreadable(error: impl std::fmt::Display) -> Problem {
    let fix = "open it in a spreadsheet and save it as .xlsx, without a password";
    Problem::new(0, format!("this is not a readable workbook: {error}"), fix)
}
