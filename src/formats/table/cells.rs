//! The steps in one row.

use std::collections::{BTreeMap, HashMap};

use super::Row;
use super::columns::Columns;
use crate::case::Problem;
use crate::formats::draft::{self, Draft, clean};
use crate::formats::prose::body::add_cells;
use crate::formats::prose::line::{self, Marker};
use crate::formats::role::Role;
use crate::formats::{details, gherkin};

/// Reads `3`, `3.`, `3.0`, `#3` and `Step 3`.
pub fn step_number(cell: &str) -> Option<f64> {
    let digits = cell.get(..4).filter(|word| word.eq_ignore_ascii_case("step")).map_or(cell, |_| &cell[4..]);
    let digits = digits.trim_matches([' ', '#', '.', ')', ':', '*']);
    digits.starts_with(|c: char| c.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// True for a cell that numbers several steps from 1.
pub fn is_a_list(cell: &str) -> bool {
    Marker::split(cell).0 == Some(Marker::Number(1)) && line::items(&line::of_cell(&clean(cell), 0)).len() > 1
}

/// `is_one_step` tells that the table has a row for each step, so that a line break does not start another.
pub fn add_steps(case: &mut Draft, columns: &Columns, row: &Row, is_one_step: bool) {
    let filled = |role| columns.all(role).filter(|at| !row.cell(*at).is_empty());
    let cell = |role| filled(role).next().map_or("", |at| row.cell(at));
    if columns.first(Role::StepDetails).is_some() {
        let texts = [Role::Action, Role::Expected, Role::Data, Role::StepDetails].map(cell);
        return details::add_step(case, texts, row.line);
    }
    if !columns.steps.is_empty() {
        return add_series(case, columns, row);
    }
    if !cell(Role::Gherkin).is_empty() {
        gherkin::add_scenario(case, cell(Role::Gherkin), row.line);
    }
    let listed = |role| filled(role).find(|at| columns.holds_a_list(*at)).map_or("", |at| row.cell(at));
    if !listed(Role::Action).is_empty() || !listed(Role::Expected).is_empty() {
        add_parallel_lists(case, [Role::Action, Role::Expected, Role::Data].map(listed), is_one_step, row.line);
        let overall = filled(Role::Expected).filter(|at| !columns.holds_a_list(*at));
        return overall.for_each(|at| case.expect(&clean(row.cell(at)), row.line));
    }
    let mut actions = filled(Role::Action);
    if let Some((first, second)) = actions.next().zip(actions.next()) {
        let fault = format!("both “{}” and “{}” could hold the steps", columns.names[first], columns.names[second]);
        case.problems.push(Problem::new(row.line, fault, "rename one, or map the columns on the Import page"));
    }
    let expected = filled(Role::Expected).map(|at| row.cell(at)).collect::<Vec<_>>().join("\n");
    let (action, data) = (cell(Role::Action), cell(Role::Data));
    let is_plain = |text: &str| !text.contains(['\n', '\r', ':', '|', '<', '\\']) && Marker::split(text).0.is_none();
    match action {
        "" => {
            case.put(Role::Data, "Test data", data, row.line);
            let results = line::items(&line::of_cell(&clean(&expected), row.line));
            results.iter().for_each(|result| case.expect(&result.text, row.line));
        }
        _ if is_one_step && !is_a_list(action) || [action, &expected, data].into_iter().all(is_plain) => {
            let [action, expected, data] = [action, &expected, data].map(clean);
            case.steps.push(draft::step(unnumbered(&action), unnumbered(&expected), &data, row.line));
        }
        _ => add_cells(case, [action, &expected, data], row.line),
    }
}

/// Columns without a number, such as an overall result, come last.
fn add_series(case: &mut Draft, columns: &Columns, row: &Row) {
    let mut steps: BTreeMap<u32, [Vec<&str>; 3]> = BTreeMap::new();
    for (part, role) in [Role::Action, Role::Expected, Role::Data].into_iter().enumerate() {
        for at in columns.all(role).filter(|at| !row.cell(*at).is_empty()) {
            steps.entry(columns.step_of(at).unwrap_or(u32::MAX)).or_default()[part].push(row.cell(at));
        }
    }
    for texts in steps.into_values() {
        add_cells(case, texts.map(|cells| cells.join("\n")).each_ref().map(String::as_str), row.line);
    }
}

fn unnumbered(text: &str) -> &str {
    match Marker::split(text) {
        (Some(_), rest) if !rest.contains('\n') && !is_a_list(text) => rest,
        _ => text,
    }
}

/// The nth entries of the lists are one step, empty or not.
fn add_parallel_lists(case: &mut Draft, cells: [&str; 3], is_one_step: bool, line: u32) {
    let is_whole = is_one_step && !is_a_list(cells[0]);
    let mut lists = cells.map(|cell| if is_whole { vec![unnumbered(&clean(cell)).to_owned()] } else { entries(cell) });
    // Qase quotes each entry as JSON does.
    for list in lists.iter_mut().filter(|_| !is_whole) {
        let unquoted: Option<Vec<String>> = list.iter().map(|entry| serde_json::from_str(entry).ok()).collect();
        if let Some(unquoted) = unquoted.filter(|_| cells.iter().all(|it| it.is_empty() || it.starts_with("1. "))) {
            *list = unquoted.iter().map(|entry| clean(entry).into_owned()).collect();
        }
    }
    for at in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
        match lists.each_ref().map(|list| list.get(at).map_or("", String::as_str)) {
            ["", expected, _] if at >= lists[0].len() || draft::is_nothing(expected) => case.expect(expected, line),
            [action, expected, data] => case.steps.push(draft::step(action, expected, data, line)),
        }
    }
}

/// TestRail parts entries with CRLF and breaks lines inside one with LF. Where a save has made them alike, the
/// numbers decide.
fn entries(cell: &str) -> Vec<String> {
    let pieces: Vec<&str> =
        if cell.contains("\r\n") { cell.split("\r\n").collect() } else { cell.split(['\n', '\r']).collect() };
    let number = |piece: &str| Marker::number(Marker::split(piece).0).or_else(|| piece.strip_suffix('.')?.parse().ok());
    if pieces.first().and_then(|first| number(first)) != Some(1) {
        return pieces.into_iter().map(|piece| clean(piece).into_owned()).collect();
    }
    let last_with: HashMap<u32, usize> =
        pieces.iter().enumerate().filter_map(|(at, it)| Some((number(it)?, at))).collect();
    let (mut entries, mut inner): (Vec<String>, Option<u32>) = (Vec::new(), None);
    for (at, piece) in pieces.into_iter().enumerate() {
        let (next, own) = (entries.len() as u32 + 1, number(piece));
        let is_inner = inner.map(|it| it + 1) == own && last_with.get(&next).is_some_and(|last| *last > at);
        match entries.last_mut().filter(|_| own != Some(next) || is_inner) {
            Some(last) => {
                last.extend(["\n", piece]);
                inner = own.or(inner);
            }
            None => {
                let text = piece.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(['.', ')']).trim();
                inner = number(text).filter(|_| !text.contains('\n'));
                entries.push(text.to_owned());
            }
        }
    }
    entries.iter().map(|entry| clean(entry).into_owned()).collect()
}
