//! Cases in rows and columns: CSV, xlsx, and the tables inside documents.

mod cases;
mod cells;
mod columns;
pub mod csv;
mod facts;
mod merged;
mod series;
pub mod xlsx;

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use self::columns::Columns;
use super::draft::{Draft, clean};
use super::role::Role;
use super::{MOST_VALUES, Unread, too_many_values};
use crate::case::Problem;

const MOST_COLUMNS: usize = 1000;
const MOST_ROWS: usize = 2_000_000;

/// The roles that a person gave to columns, by their names. Other columns keep the roles that their names suggest.
pub type Mapping = HashMap<String, Role>;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct Column {
    pub name: String,
    pub role: Role,
    /// The role is the mapping's, and not what its name suggests.
    pub is_mapped: bool,
    /// Its first value.
    pub example: String,
}

#[derive(Debug, Default)]
pub struct Sheet {
    /// Empty in a format that has only one.
    pub name: String,
    /// Without the empty ones.
    pub rows: Vec<Row>,
}

impl Sheet {
    fn new(name: String, mut rows: Vec<Row>) -> Self {
        merged::join_header(&mut rows);
        Self { name, rows }
    }
}

/// The cells share one text, since a sheet may have millions.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub line: u32,
    text: String,
    width: u32,
    /// The column of each cell that is not empty, and where its text ends.
    ends: Vec<(u32, u32)>,
    /// The columns and texts of the merged cells that start in an earlier row.
    from_above: Vec<(usize, Arc<str>)>,
}

impl Row {
    pub fn at(line: u32) -> Self {
        Self { line, ..Self::default() }
    }

    pub fn of<'a>(line: u32, cells: impl IntoIterator<Item = &'a str>) -> Self {
        let mut row = Self::at(line);
        cells.into_iter().for_each(|cell| row.push(cell));
        row
    }

    pub fn push(&mut self, cell: &str) {
        let cell = cell.trim();
        if !cell.is_empty() {
            self.text += cell;
            self.ends.push((self.width, self.text.len() as u32));
        }
        self.width += 1;
    }

    fn set(&mut self, at: usize, text: &str) {
        let cells = (0..self.width().max(at + 1)).map(|it| if it == at { text } else { self.cell(it) });
        Self { text: self.text, width: self.width, ends: self.ends, .. } = Self::of(self.line, cells);
    }

    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// Empty beyond the row's end.
    pub fn cell(&self, at: usize) -> &str {
        self.ends.binary_search_by_key(&at, |(column, _)| *column as usize).map_or("", |nth| self.nth_filled(nth))
    }

    fn nth_filled(&self, nth: usize) -> &str {
        let start = nth.checked_sub(1).map_or(0, |before| self.ends[before].1);
        &self.text[start as usize..self.ends[nth].1 as usize]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|at| self.cell(at))
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.ends.iter().enumerate().map(|(nth, (column, _))| (*column as usize, self.nth_filled(nth)))
    }

    /// False for an empty row, a rule and the like.
    fn says_something(&self) -> bool {
        self.text.contains(char::is_alphanumeric) || self.filled().nth(1).is_some() && !self.text.contains("--")
    }

    /// The start of the row, for a message.
    fn excerpt(&self) -> String {
        let cells = self.filled().take(4).map(|(_, cell)| clean(cell).replace('\n', " "));
        cells.collect::<Vec<_>>().join(", ").chars().take(60).collect()
    }
}

pub fn read(sheets: Vec<Sheet>, mapping: &Mapping, notes: &mut Vec<Problem>) -> Result<Vec<Draft>, Unread> {
    let (mut named, has_several) = (Vec::new(), sheets.iter().filter(|sheet| !sheet.rows.is_empty()).count() > 1);
    let first_row = sheets.iter().find_map(|sheet| sheet.rows.first()).map(Row::excerpt);
    let has_header = sheets.iter().any(|sheet| Columns::find(&sheet.rows, mapping).is_some());
    for Sheet { name, rows } in sheets.into_iter().filter(|sheet| !sheet.rows.is_empty()) {
        let (first_note, line) = (notes.len(), rows[0].line);
        let mut cases = match Columns::find(&rows, mapping) {
            Some(mut columns) => {
                notes.extend(take_likely_results(&mut columns, &rows, mapping));
                cases::read(&columns, rows, notes)
            }
            None => facts::as_case(&rows).filter(|case| !case.steps.is_empty()).into_iter().collect(),
        };
        if has_several {
            if cases.is_empty() {
                notes.push(Problem::new(line, "it holds no cases, and was left out", NAME_THE_COLUMNS));
            }
            for problem in notes[first_note..].iter_mut().chain(cases.iter_mut().flat_map(|case| &mut case.problems)) {
                problem.fault = format!("in the sheet “{name}”: {}", problem.fault);
            }
        }
        named.extend(Some((name, cases)).filter(|(_, cases)| !cases.is_empty()));
    }
    // Among several sheets of cases, a sheet's name is their section, or the title of its only one.
    for (name, cases) in named.iter_mut().filter(|_| has_several) {
        if let [only] = cases.as_mut_slice()
            && only.get(Role::Title).is_none()
        {
            only.put(Role::Title, "", &std::mem::take(name), only.keys.line);
        }
    }
    let names_sections = named.len() > 1;
    let mut all = Vec::with_capacity(named.iter().map(|(_, cases)| cases.len()).sum());
    for (name, mut cases) in named {
        for case in
            cases.iter_mut().filter(|case| names_sections && case.get(Role::Section).is_none() && case.origin.is_none())
        {
            case.put(Role::Section, "", &name, case.keys.line);
        }
        all.append(&mut cases);
    }
    match first_row {
        _ if !all.is_empty() => Ok(all),
        None => Err(Unread::no_cases("it is empty", "add a header such as `Title,Steps,Expected result`, and rows")),
        Some(_) if has_header => Err(Unread::no_cases("no row below its header is a case", "add one")),
        Some(row) => {
            Err(Unread::no_cases(&format!("no column is named as the steps (it starts “{row}”)"), NAME_THE_COLUMNS))
        }
    }
}

/// Cases whose results are in a column of an unknown name would pass unchecked.
fn take_likely_results(columns: &mut Columns, rows: &[Row], mapping: &Mapping) -> Option<Problem> {
    let at = columns.likely_results(mapping)?;
    rows[columns.header + 1..].iter().find(|row| row.cell(at).split_whitespace().nth(2).is_some())?;
    columns.roles[at] = Role::Expected;
    let fault = format!("no column is named as the expected result, so “{}” is taken for it", columns.names[at]);
    let fix = "name it `Expected result`; or if it holds something else, `Notes`, or map it on the Import page";
    Some(Problem::new(rows[columns.header].line, fault, fix))
}

const NAME_THE_COLUMNS: &str =
    "name the columns `Title`, `Steps` and `Expected result`, or map them on the Import page";

/// Every sheet's named columns, each name once.
pub fn columns_of(sheets: &[Sheet], mapping: &Mapping) -> Vec<Column> {
    let mut all: Vec<Column> = Vec::new();
    for Sheet { rows, .. } in sheets {
        let Some(columns) = Columns::find(rows, mapping).or_else(|| Columns::likeliest(rows, mapping)) else {
            continue;
        };
        for (at, (name, role)) in columns.names.iter().zip(&columns.roles).enumerate() {
            let mut values = rows[columns.header + 1..].iter().take(100).map(|row| row.cell(at));
            let example = values.find(|value| !value.is_empty()).unwrap_or_default();
            if all.iter().all(|known| known.name != *name) && !matches!(role, Role::CaseDetails | Role::StepDetails) {
                all.push(Column {
                    name: name.clone(),
                    role: *role,
                    is_mapped: mapping.contains_key(name),
                    example: clean(example).chars().take(80).collect(),
                });
            }
        }
    }
    all
}

/// Each cell on a line. Above the header, a cell may be the label of the next, so they also come as `label: value`.
pub fn whole_text(sheets: &[Sheet]) -> String {
    let mut text = String::new();
    for Sheet { rows, .. } in sheets {
        text.extend(rows.iter().flat_map(Row::filled).flat_map(|(_, cell)| [cell, "\n"]));
        for row in &rows[..Columns::find(rows, &Mapping::new()).map_or(0, |columns| columns.header)] {
            let pairs = row.filled().zip(row.filled().skip(1));
            text.extend(pairs.flat_map(|((_, label), (_, value))| [label.trim_end_matches(':'), ": ", value, "\n"]));
        }
    }
    text
}

/// A table inside a document.
pub enum Embedded {
    Cases(Vec<Draft>),
    /// The steps or the facts of the case that it stands in.
    Part(Draft),
}

pub fn embedded(rows: &[Row], notes: &mut Vec<Problem>) -> Option<Embedded> {
    let columns = Columns::find(rows, &Mapping::new()).filter(|columns| columns.header == 0 && columns.has_steps());
    let Some(mut columns) = columns else { return facts::as_case(rows).map(Embedded::Part) };
    // In a table of steps, `ID` heads their numbers.
    if let Some(id) = columns.first(Role::Id).filter(|_| columns.first(Role::Title).is_none())
        && rows[1..].iter().all(|row| cells::step_number(row.cell(id)).is_some())
    {
        columns.roles[id] = Role::StepNumber;
    }
    notes.extend(take_likely_results(&mut columns, rows, &Mapping::new()));
    let mut cases = cases::read(&columns, rows.iter().filter(|row| row.says_something()).cloned().collect(), notes);
    Some(if columns.names_cases() || cases.len() != 1 {
        Embedded::Cases(cases)
    } else {
        Embedded::Part(cases.remove(0))
    })
}

/// Adds a cell to the count of a file's values. Each of its lines may become a step.
fn count_values(count: &mut usize, cell: &str, line: u32) -> Result<(), Problem> {
    *count += usize::from(!cell.is_empty()) + memchr::memchr_iter(b'\n', cell.as_bytes()).count();
    if *count > MOST_VALUES { Err(too_many_values("lines of text in its cells", line)) } else { Ok(()) }
}

fn too_many(what: &str, most: usize, line: u32) -> Problem {
    Problem::new(line, format!("the table has more than {most} {what}"), "split it, or remove what is not a case")
}
