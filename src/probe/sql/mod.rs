//! One SQL statement against Postgres, MySQL or MariaDB, on a connection of its own.

mod mysql;
mod postgres;
mod statement;

use std::time::Duration;

pub use statement::Statement;

use super::json;
use super::{Error, Result, within};
use crate::case::{Node, Value};
use crate::project::{Database, Dialect};

const MOST_ROWS: usize = 10_000;
const MOST_BYTES: usize = 16 << 20;
/// The database gets the time limit too. This lets its own answer, which ends the statement there, come first.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<String>,
    /// Each a map from the columns' names to the cells.
    pub rows: Vec<Node>,
    /// How many rows a statement without a result has changed.
    pub changed: Option<u64>,
    bytes: usize,
}

/// `expand` gives a text with its references replaced. What it gives is only ever sent as a parameter.
pub fn prepare(database: &Database, sql: &str, expand: &dyn Fn(&str) -> Result<String>) -> Result<Statement> {
    let statement = Statement::bind(sql, dialect_of(database)?, expand)?;
    if database.writable || statement.is_query() { Ok(statement) } else { Err(read_only()) }
}

fn dialect_of(database: &Database) -> Result<Dialect> {
    Dialect::of(&database.url).ok_or_else(|| bad_url(&"it must start with `postgres://` or `mysql://`"))
}

pub async fn query(database: &Database, statement: &Statement, limit: Duration) -> Result<Table> {
    let work = async {
        match dialect_of(database)? {
            Dialect::Postgres => postgres::query(database, statement, limit).await,
            Dialect::Mysql => mysql::query(database, statement, limit).await,
        }
    };
    within(limit + GRACE, "The query", work).await
}

impl Table {
    fn with_columns(columns: Vec<String>) -> Result<Self> {
        match columns.iter().enumerate().find(|(at, name)| columns[..*at].contains(name)) {
            Some((_, name)) => Err(Error::Blocked(format!("Two columns are called `{name}`. Rename one with `AS`."))),
            None => Ok(Self { columns, ..Self::default() }),
        }
    }

    fn push(&mut self, cells: impl Iterator<Item = (Cell, Option<String>)>) -> Result<()> {
        let cells = cells.map(|(kind, text)| {
            self.bytes += text.as_ref().map_or(0, String::len);
            kind.read(text)
        });
        self.rows.push(Value::Map(self.columns.iter().cloned().zip(cells).collect()).into());
        if self.rows.len() > MOST_ROWS || self.bytes > MOST_BYTES {
            let limits = format!("{MOST_ROWS} rows or {} MiB", MOST_BYTES >> 20);
            return Err(Error::Blocked(format!("The query gives more than {limits}. Narrow it, or use `count(*)`.")));
        }
        Ok(())
    }
}

/// How a column's text is to be read.
#[derive(Clone, Copy)]
enum Cell {
    Text,
    /// A number, a flag or JSON.
    Json,
}

impl Cell {
    fn read(self, text: Option<String>) -> Node {
        match (self, text) {
            (_, None) => Value::Literal("null".into()).into(),
            // `NaN` and numbers with leading zeros are no JSON.
            (Self::Json, Some(text)) => json::read(&text).unwrap_or_else(|_| Node::text(text)),
            (Self::Text, Some(text)) => Node::text(text),
        }
    }
}

fn bad_url(fault: &dyn std::fmt::Display) -> Error {
    Error::Blocked(format!("The database's `url` is not valid: {fault}."))
}

fn unreachable(error: &(dyn std::error::Error + 'static)) -> Error {
    Error::Blocked(format!("The database could not be reached: {}.", super::cause(error)))
}

fn read_only() -> Error {
    Error::Blocked("This database is read-only. To allow changes, give it `writable: true` in casebook.yaml.".into())
}

fn refused(reason: &str) -> Error {
    Error::Failed(format!("The database refused the statement: {}.", reason.trim_end_matches('.')))
}
