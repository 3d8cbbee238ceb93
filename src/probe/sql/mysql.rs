//! MySQL and MariaDB.

use std::time::Duration;

use mysql_async::consts::ColumnType;
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Conn, Opts, OptsBuilder, Value};

use super::{Cell, MOST_ROWS, Statement, Table, bad_url, read_only, refused, unreachable};
use crate::probe::{Error, Result, cause};
use crate::project::Database;

const CANNOT_WRITE_IN_READ_ONLY_TRANSACTION: u16 = 1792;

impl From<mysql_async::Error> for Error {
    fn from(error: mysql_async::Error) -> Self {
        match &error {
            mysql_async::Error::Server(refusal) if refusal.code == CANNOT_WRITE_IN_READ_ONLY_TRANSACTION => read_only(),
            mysql_async::Error::Server(refusal) => refused(&refusal.message),
            _ => refused(&cause(&error).to_string()),
        }
    }
}

pub async fn query(database: &Database, statement: &Statement, limit: Duration) -> Result<Table> {
    let options = Opts::from_url(&database.url.replacen("mariadb:", "mysql:", 1)).map_err(|error| bad_url(&error))?;
    let password = database.password.clone().or(options.pass().map(str::to_owned));
    // The driver would otherwise move to whichever local socket has the name that the server gives.
    let options = OptsBuilder::from_opts(options).pass(password).prefer_socket(false);
    let mut connection = Conn::new(options).await.map_err(|error| unreachable(&error))?;
    // Each server skips the other's comment: MariaDB those of MySQL 5.7 and later.
    let (seconds, milliseconds) = (limit.as_secs_f64(), limit.as_millis());
    let mut setup = format!(
        "SET sql_select_limit = {} /*M! , max_statement_time = {seconds} */ /*!50708 , max_execution_time = {milliseconds} */",
        MOST_ROWS + 1
    );
    if !database.writable {
        setup += "; SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY";
    }
    connection.query_drop(setup).await?;
    let table = run(&mut connection, statement).await?;
    // The result is whole, however the goodbye goes.
    let _ = connection.disconnect().await;
    Ok(table)
}

async fn run(connection: &mut Conn, statement: &Statement) -> Result<Table> {
    let mut result = connection.exec_iter(statement.text.as_str(), statement.parameters.clone()).await?;
    let Some(columns) = result.columns().filter(|columns| !columns.is_empty()) else {
        return Ok(Table { changed: Some(result.affected_rows()), ..Table::default() });
    };
    let mut table = Table::with_columns(columns.iter().map(|column| column.name_str().into_owned()).collect())?;
    while let Some(row) = result.next().await? {
        table.push(columns.iter().zip(row.unwrap()).map(|(column, value)| cell(column, value)))?;
    }
    Ok(table)
}

fn cell(column: &Column, value: Value) -> (Cell, Option<String>) {
    let kind = column.column_type();
    let text = match value {
        Value::NULL => None,
        Value::Bytes(bits) if kind == ColumnType::MYSQL_TYPE_BIT => {
            Some(bits.into_iter().fold(0, |number, byte| number << 8 | u64::from(byte)).to_string())
        }
        Value::Bytes(bytes) => Some(
            String::from_utf8(bytes).unwrap_or_else(|binary| format!("0x{}", hex::encode_upper(binary.as_bytes()))),
        ),
        Value::Date(year, month, day, 0, 0, 0, 0) if kind != ColumnType::MYSQL_TYPE_DATE => {
            Some(format!("{year:04}-{month:02}-{day:02} 00:00:00"))
        }
        // The driver writes hours with three digits.
        Value::Time(..) => Some(value.as_sql(true).replacen("'0", "", 1).replacen("-0", "-", 1).replace('\'', "")),
        _ => Some(value.as_sql(true).replace('\'', "")),
    };
    (if kind.is_numeric_type() || kind == ColumnType::MYSQL_TYPE_JSON { Cell::Json } else { Cell::Text }, text)
}
