//! Checks on tables and lists, and on the order of things.

use humantime::format_duration;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Seen;
use super::columns::Column;
use crate::browser::error::unless_replaced;
use crate::browser::frames::Visit;
use crate::browser::lists::quoted;
use crate::browser::locate::{Purpose, Query, nearest};
use crate::browser::target::Clock;
use crate::browser::{Done, Error, Page, Result, Target};
use crate::case::measures::Count;

#[derive(Deserialize)]
struct Survey {
    scoped: bool,
    tables: Vec<Table>,
}

#[derive(Deserialize)]
pub(super) struct Table {
    pub description: String,
    behind: bool,
    headings: Vec<Option<String>>,
    /// How well its best column fits the label, if any does.
    rank: Option<u32>,
    pub loose: Option<String>,
    count: usize,
    /// For each row, the ways of reading its cell in that column.
    pub cells: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Order {
    scoped: bool,
    texts: Vec<String>,
}

impl Page {
    /// Counts the data rows of the one table, or else list. The target's label is not used.
    pub async fn expect_rows(&self, target: &Target, wanted: Count) -> Result<Done> {
        let clock = Clock::start(target.timeout);
        let look = || async {
            let Some(tables) = self.tables(target, "rows", clock).await? else { return Ok(Seen::NoScope) };
            // A page may leave out a table that would be empty.
            let (count, place) = match one_of(tables, target, "table or list", |table| &table.description) {
                Ok(table) => (table.as_ref().map_or(0, |it| it.count), table.map(|it| it.description)),
                Err(error) => return Ok(Seen::Wrong(error)),
            };
            let time = format_duration(target.timeout);
            let message = match place {
                _ if wanted.admits(count) => return Ok(Seen::Right(Done::default())),
                Some(place) => format!("The {place} has {count} rows, not {wanted}, after {time}."),
                None => format!("No table or list is shown, after {time}."),
            };
            Ok(Seen::Wrong(Error::failed(message, format!("{wanted} rows"), format!("{count} rows"))))
        };
        self.expect_until(&Target { label: "A row".into(), ..target.clone() }, clock, wanted.admits(0), look).await
    }

    /// The target's label is the column's heading, and `within` or `nth` picks the row.
    pub async fn expect_cell(&self, target: &Target, value: &str) -> Result<Done> {
        let clock = Clock::start(target.timeout);
        let look = || async {
            let tables = match self.tables_with_column(target, "cell", clock).await? {
                Ok(tables) => tables,
                Err(seen) => return Ok(seen),
            };
            let loose = tables[0].loose.clone();
            let cells = tables.into_iter().flat_map(|table| table.cells).collect();
            Ok(match one_of(cells, target, "row", |texts: &Vec<String>| &texts[0]) {
                Ok(Some(texts)) => loosely(Seen::comparing(&target.to_string(), value, &texts), target, loose),
                Ok(None) => Seen::Wrong(Error::failed(
                    format!("The column {target} has no rows."),
                    format!("“{value}”"),
                    "no rows",
                )),
                Err(error) => Seen::Wrong(error),
            })
        };
        self.expect_until(target, clock, false, look).await
    }

    pub async fn expect_sorted(&self, target: &Target, is_descending: bool) -> Result<Done> {
        let (clock, order) = (Clock::start(target.timeout), if is_descending { "descending" } else { "ascending" });
        let look = || async {
            let Column { cells, loose } = match self.column(target, clock).await? {
                Ok(column) => column,
                Err(seen) => return Ok(seen),
            };
            let is_value = |text: &String| !["", "-", "–", "—"].contains(&text.as_str());
            let values: Vec<String> =
                cells.into_iter().filter_map(|texts| texts.into_iter().next()).filter(is_value).collect();
            let fault: Option<usize> =
                self.ask_the_page("firstOutOfOrder", json!([values, is_descending]), clock).await?;
            let wrong = |message| Seen::Wrong(Error::failed(message, format!("{order} order"), quoted(&values)));
            Ok(match fault {
                Some(at) => {
                    wrong(format!("{target} is not in {order} order: “{}” follows “{}”.", values[at], values[at - 1]))
                }
                None if values.is_empty() => wrong(format!("The column {target} has no values.")),
                None if values.iter().all(|value| *value == values[0]) => Seen::Nearly(format!(
                    "The column {target} has only the value “{}”, which is in any order.",
                    values[0]
                )),
                None => loosely(Seen::Right(Done::default()), target, loose),
            })
        };
        self.expect_until(target, clock, false, look).await
    }

    /// The target's text, and then the others, are drawn from top to bottom or along a line.
    pub async fn expect_order(&self, target: &Target, later: &[String]) -> Result<Done> {
        let clock = Clock::start(target.timeout);
        let wanted = [std::slice::from_ref(&target.label), later].concat();
        let query = Query { detail: json!(wanted), ..Query::new(target, Purpose::Value, 0) };
        let look = || async {
            let visit = unless_replaced(self.visit::<Order>("drawnOrder", &query, Value::Null, clock).await)?;
            let frames = visit.into_iter().flat_map(Visit::answers).filter(|frame| frame.scoped);
            let Some(Order { texts, .. }) = frames.max_by_key(|frame| frame.texts.len()) else {
                return Ok(Seen::NoScope);
            };
            let (message, near) = match wanted.iter().find(|text| !texts.contains(text)) {
                None if texts == wanted => return Ok(Seen::Right(Done::default())),
                None => ("The texts are in another order".to_owned(), Vec::new()),
                Some(missing) => {
                    let shown = if clock.is_over() { self.inventory(&query, false).await } else { Vec::new() };
                    (format!("“{missing}” is not shown"), nearest(missing, shown))
                }
            };
            let message = format!("{message}, after {}.", format_duration(target.timeout));
            Ok(Seen::Wrong(Error::failed(message, quoted(&wanted), quoted(&texts)).near(near)))
        };
        self.expect_until(target, clock, false, look).await
    }

    /// Those in front of a dialog, if there are any. `None` without the target's scope.
    async fn tables(&self, target: &Target, reading: &str, clock: Clock) -> Result<Option<Vec<Table>>> {
        let query = Query { detail: reading.into(), ..Query::new(target, Purpose::Value, 0) };
        let visit = unless_replaced(self.visit::<Survey>("surveyTables", &query, Value::Null, clock).await)?;
        let frames = visit.into_iter().flat_map(Visit::answers).filter(|frame| frame.scoped);
        let tables = frames.map(|frame| frame.tables).reduce(|all, more| all.into_iter().chain(more).collect());
        Ok(tables.map(|mut tables| {
            if tables.iter().any(|table| !table.behind) {
                tables.retain(|table| !table.behind);
            }
            tables
        }))
    }

    /// At least one table, or else what was seen instead.
    pub(super) async fn tables_with_column(
        &self,
        target: &Target,
        reading: &str,
        clock: Clock,
    ) -> Result<Result<Vec<Table>, Seen>> {
        let Some(mut tables) = self.tables(target, reading, clock).await? else { return Ok(Err(Seen::NoScope)) };
        let Some(best) = tables.iter().filter_map(|table| table.rank).min() else {
            let headings: Vec<String> = tables.into_iter().flat_map(|table| table.headings).flatten().collect();
            let message = format!("No table has a column {target}, after {}.", format_duration(target.timeout));
            let error = Error::failed(message, format!("a column “{}”", target.label), quoted(&headings));
            return Ok(Err(Seen::Wrong(error.near(nearest(&target.label, headings)))));
        };
        tables.retain(|table| table.rank == Some(best));
        Ok(Ok(tables))
    }
}

/// The only one, or the one that `nth` picks.
pub(super) fn one_of<T>(
    all: Vec<T>,
    target: &Target,
    kind: &str,
    describe: impl Fn(&T) -> &String,
) -> Result<Option<T>> {
    let (count, nth) = (all.len(), super::times(target));
    let message = match target.nth {
        None if count > 1 => format!("More than one {kind} fits: there are {count}. Choose one with `in` or `nth`."),
        Some(_) if count < nth => format!("There is no {kind} number {nth}, only {count}."),
        _ => return Ok(all.into_iter().nth(nth - 1)),
    };
    let listed: Vec<&str> = all.iter().take(10).map(|it| describe(it).as_str()).collect();
    Err(Error::failed(message, format!("one {kind}"), listed.join("; ")))
}

pub(super) fn loosely(seen: Seen, target: &Target, heading: Option<String>) -> Seen {
    match (seen, heading) {
        (Seen::Right(_), Some(heading)) => {
            Seen::Nearly(format!("No column is called exactly “{}”; used “{heading}”.", target.label))
        }
        (seen, _) => seen,
    }
}
