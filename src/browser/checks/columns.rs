//! Reading and checking whole columns of a table.

use humantime::format_duration;

use super::Seen;
use super::tables::{loosely, one_of};
use crate::browser::lists::quoted;
use crate::browser::target::Clock;
use crate::browser::{Done, Error, Page, Result, Target};

/// What a column must hold. `only` and `each_contains` need at least one row.
#[derive(Debug, Default)]
pub struct Cells {
    pub included: Vec<String>,
    pub excluded: Vec<String>,
    pub only: Vec<String>,
    pub each_contains: Option<String>,
}

pub(super) struct Column {
    /// For each row, the ways of reading its cell. The first is the one to quote.
    pub cells: Vec<Vec<String>>,
    /// The heading, if it fits the label only loosely.
    pub loose: Option<String>,
}

impl Column {
    fn texts(&self) -> Vec<String> {
        self.cells.iter().map(|texts| texts[0].clone()).collect()
    }
}

impl Page {
    pub async fn expect_column(&self, target: &Target, wanted: &Cells) -> Result<Done> {
        let clock = Clock::start(target.timeout);
        let look = || async {
            let column = match self.column(target, clock).await? {
                Ok(column) => column,
                Err(seen) => return Ok(seen),
            };
            let Some((fault, expected)) = wanted.fault_of(&column.cells) else {
                return Ok(loosely(Seen::Right(Done::default()), target, column.loose));
            };
            let message = format!("The column {target} {fault}, after {}.", format_duration(target.timeout));
            Ok(Seen::Wrong(Error::failed(message, expected, quoted(&column.texts()))))
        };
        self.expect_until(target, clock, true, look).await
    }

    /// The cells of each column, once the page's requests have ended. There is at least one target.
    pub async fn read_columns(&self, targets: &[Target]) -> Result<(Vec<Vec<String>>, Done)> {
        let (clock, read) = (Clock::start(targets[0].timeout), parking_lot::Mutex::new(Vec::new()));
        let look = || async {
            let (mut columns, mut seen) = (Vec::new(), Seen::Right(Done::default()));
            for target in targets {
                match self.column(target, clock).await? {
                    Ok(column) => {
                        columns.push(column.texts());
                        seen = loosely(seen, target, column.loose);
                    }
                    Err(seen) => return Ok(seen),
                }
            }
            if columns.iter().any(|column| column.len() != columns[0].len()) {
                let message = "The columns have different numbers of rows. Choose one table with `in`.";
                return Ok(Seen::Wrong(Error::failed(message, "the columns of one table", "those of several")));
            }
            *read.lock() = columns;
            Ok(seen)
        };
        let done = self.expect_until(&targets[0], clock, true, look).await?;
        Ok((read.into_inner(), done))
    }

    /// Of the one table that has it, or else what was seen instead.
    pub(super) async fn column(&self, target: &Target, clock: Clock) -> Result<Result<Column, Seen>> {
        Ok(self.tables_with_column(target, "column", clock).await?.and_then(|tables| {
            let table = one_of(tables, target, "table", |table| &table.description).map_err(Seen::Wrong)?;
            let (cells, loose) = table.map(|table| (table.cells, table.loose)).unwrap_or_default();
            Ok(Column { cells, loose })
        }))
    }
}

impl Cells {
    /// What is wrong, and what was expected.
    fn fault_of(&self, cells: &[Vec<String>]) -> Option<(String, String)> {
        let lower = |text: &String| text.to_lowercase();
        let is_shown = |text: &&String| cells.iter().flatten().any(|cell| lower(cell) == lower(text));
        if let Some(missing) = self.included.iter().find(|text| !cells.iter().flatten().any(|cell| cell == *text)) {
            return Some((format!("has no cell “{missing}”"), quoted(&self.included)));
        }
        if let Some(unwanted) = self.excluded.iter().find(is_shown) {
            return Some((format!("has the cell “{unwanted}”"), format!("no cell “{unwanted}”")));
        }
        let each = |expected: String, fits: &dyn Fn(&String) -> bool| match cells.iter().find(|it| !it.iter().any(fits))
        {
            Some(stranger) => Some((format!("has the cell “{}”", stranger[0]), expected)),
            None => cells.is_empty().then(|| ("has no rows".to_owned(), expected)),
        };
        let only = || each(format!("only {}", quoted(&self.only)), &|cell| self.only.contains(cell));
        (!self.only.is_empty()).then(only).flatten().or_else(|| {
            let part = self.each_contains.as_ref()?;
            each(format!("“{part}” in each cell"), &|cell| lower(cell).contains(&lower(part)))
        })
    }
}
