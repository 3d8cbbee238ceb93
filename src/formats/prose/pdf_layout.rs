//! Tells a PDF's headings, lines and tables by their size and place. A block's line is its page.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::Block;
use super::label::{Label, Title};
use super::line::{Join, Line, Marker};
use super::pdf::Run;
use crate::formats::draft::plain_text;
use crate::formats::pattern;
use crate::formats::role::{Meaning, Role};
use crate::formats::table::Row;

/// In font sizes: lines further apart are not one paragraph, or one row.
const WIDEST_LEADING: f64 = 1.55;

pub(super) fn blocks(mut runs: Vec<Run>) -> Vec<Block> {
    for run in &mut runs {
        let is_ligature = |c: char| ('\u{fb00}'..='\u{fb06}').contains(&c);
        let spelled = run.text.chars().flat_map(|c| if is_ligature(c) { c.nfkc().collect() } else { vec![c] });
        run.text = plain_text(spelled.collect::<String>().trim());
    }
    let mut characters: HashMap<i64, usize> = HashMap::new();
    runs.iter().for_each(|run| *characters.entry(half_points(run)).or_default() += run.text.len());
    let body = characters.iter().max_by_key(|(size, count)| (**count, -**size)).map_or(0, |(size, _)| *size);
    drop_headers_and_footers(&mut runs, body);
    let is_heading = |size: i64| size * 100 > body * 112;
    let margin = runs.iter().map(|run| run.left).fold(f64::INFINITY, f64::min);

    let (mut blocks, mut rest, mut above) = (Vec::new(), runs.as_slice(), None::<&Run>);
    while let Some(first) = rest.first() {
        if let Some((header, below)) = header(rest) {
            let (rows, used) = table(&header, below.iter().take_while(|run| !is_heading(half_points(run))));
            blocks.push(Block::Table(rows));
            (rest, above) = (&below[used..], None);
            continue;
        }
        let (line, after) = rest.split_at(rest.iter().take_while(|run| is_beside(first, run)).count().max(1));
        rest = after;
        let text = joined(line);
        let is_close = above.is_some_and(|above| above.page != first.page || !is_well_below(above, first));
        let level = 1 + characters.keys().filter(|size| **size > half_points(first)).count().min(5) as u8;
        match blocks.last_mut() {
            Some(Block::Heading { level: known, text: start, .. })
                if *known == level && is_close && is_heading(half_points(first)) =>
            {
                start.extend([" ", &text]);
            }
            _ if is_heading(half_points(first)) => blocks.push(Block::Heading { level, text, line: first.page }),
            _ => {
                let indent = (2.0 * (first.left - margin) / first.size) as usize;
                let read = Line::parse(&text, first.page, if is_close { Join::Wrapped } else { Join::Apart });
                blocks.push(Block::Line(Line { indent, ..read }));
            }
        }
        above = Some(first);
    }
    blocks
}

fn half_points(run: &Run) -> i64 {
    (run.size * 2.0).round() as i64
}

fn is_beside(first: &Run, run: &Run) -> bool {
    run.page == first.page && (run.baseline - first.baseline).abs() < first.size / 2.0
}

fn is_well_below(above: &Run, run: &Run) -> bool {
    run.page != above.page || run.baseline - above.baseline > WIDEST_LEADING * run.size
}

/// A label and its value side by side are a row of a table of facts.
fn joined(line: &[Run]) -> String {
    let texts: Vec<&str> = line.iter().map(|run| run.text.as_str()).collect();
    match texts.as_slice() {
        [name, value] if !name.ends_with(':') && Meaning::of(name).is_some() => format!("{name}: {value}"),
        _ => texts.join(" "),
    }
}

/// What stands in the margin in small print, on every page, or as a page's number.
fn drop_headers_and_footers(runs: &mut Vec<Run>, body: i64) {
    static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)^(page [0-9]+|[0-9]+ ?(/|of) ?[0-9]+$)"));
    let place = |run: &Run| (run.text.clone(), run.baseline as i64);
    let mut repeats: HashMap<_, u32> = HashMap::new();
    runs.iter().filter(|run| run.is_in_margin).for_each(|run| *repeats.entry(place(run)).or_default() += 1);
    let pages = runs.last().map_or(1, |last| last.page);
    let is_on_each = |run: &Run| pages > 1 && repeats[&place(run)] >= pages && Meaning::of(&run.text).is_none();
    runs.retain(|run| {
        !run.is_in_margin || !(half_points(run) < body || is_on_each(run) || PAGE_NUMBER.is_match(&run.text))
    });
}

/// The names of a table's columns, each of which may be wrapped, and what follows them.
fn header(runs: &[Run]) -> Option<(Vec<Run>, &[Run])> {
    let (mut names, mut used): (Vec<Run>, usize) = (Vec::new(), 0);
    for run in runs
        .iter()
        .take_while(|run| run.page == runs[0].page && (run.baseline - runs[0].baseline).abs() < 2.0 * run.size)
    {
        match names.last_mut() {
            Some(last) if run.left < last.right && run.right > last.left && !is_well_below(last, run) => {
                (last.right, last.baseline) = (last.right.max(run.right), run.baseline);
                last.text.extend([" ", &run.text]);
            }
            Some(last) if run.left < last.right => break,
            _ => names.push(run.clone()),
        }
        used += 1;
    }
    let roles: Vec<Role> = names.iter().filter_map(|run| Some(Meaning::of(&run.text)?.role)).collect();
    let names_steps = roles.len() > 1 && roles.iter().any(|role| matches!(role, Role::Action | Role::Expected));
    names_steps.then(|| (names, &runs[used..]))
}

/// The rows under a header, and how many runs they take. A cell starts before its own column's name ends.
fn table<'a>(header: &'a [Run], runs: impl Iterator<Item = &'a Run>) -> (Vec<Row>, usize) {
    let last_column = header.len() - 1;
    let is_number = |run: &Run| run.text.trim_start_matches("Step ").trim_end_matches('.').parse::<u32>().is_ok();
    let mut rows = vec![(header[0].page, header.iter().map(|run| run.text.clone()).collect::<Vec<_>>())];
    let (mut lowest, mut used, mut is_numbered) = (&header[0], 0, false);
    for run in runs {
        let column = header.iter().position(|name| run.left < name.right).unwrap_or(last_column);
        let is_apart = is_well_below(lowest, run);
        is_numbered |= used == 0 && column == 0 && is_number(run);
        let is_label = || {
            Label::of(&run.text).is_some_and(|it| it.meaning.is_some() && it.has_colon)
                || Title::of(&run.text).is_explicit && !Title::of(&run.text).title.is_empty()
        };
        let is_past_table = || {
            if is_numbered {
                !is_number(run)
            } else {
                is_apart && (is_label() || run.right > header[1].left + run.size)
            }
        };
        if column == 0 && run.text != header[0].text && is_past_table() {
            break;
        }
        let follows_full_row = rows.last().is_some_and(|(_, cells)| !cells[last_column].is_empty())
            && !run.text.starts_with(char::is_lowercase);
        if used == 0 || column == 0 && (is_numbered || is_apart || follows_full_row) {
            rows.push((run.page, vec![String::new(); header.len()]));
            lowest = run;
        }
        if let Some(cell) = rows.last_mut().map(|(_, cells)| &mut cells[column]) {
            cell.extend([if Marker::split(&run.text).0.is_some() { "\n" } else { " " }, &run.text]);
        }
        lowest = if run.page > lowest.page || run.baseline > lowest.baseline { run } else { lowest };
        used += 1;
    }
    (rows.into_iter().map(|(page, cells)| Row::of(page, cells.iter().map(|cell| cell.trim()))).collect(), used)
}
