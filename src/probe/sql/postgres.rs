//! Postgres. Parameters and cells travel as text, so every type works and reads as it does in `psql`.

use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use futures_util::TryStreamExt;
use rustls::ClientConfig;
use rustls_platform_verifier::ConfigVerifierExt;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config, NoTls, SimpleQueryMessage, Transaction};
use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_util::bytes::BytesMut;

use super::{Cell, MOST_ROWS, Statement, Table, bad_url, read_only, refused, unreachable};
use crate::probe::{Error, Result, cause};
use crate::project::Database;

static TLS: LazyLock<std::result::Result<ClientConfig, rustls::Error>> =
    LazyLock::new(ClientConfig::with_platform_verifier);

/// The server reads it as whichever type the statement needs.
#[derive(Debug)]
struct AsTyped<'a>(&'a str);

impl ToSql for AsTyped<'_> {
    fn to_sql(
        &self,
        _: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        out.extend_from_slice(self.0.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.as_db_error() {
            Some(refusal) if *refusal.code() == SqlState::READ_ONLY_SQL_TRANSACTION => read_only(),
            Some(refusal) => refused(refusal.message()),
            None => refused(&cause(&error).to_string()),
        }
    }
}

pub async fn query(database: &Database, statement: &Statement, limit: Duration) -> Result<Table> {
    let mut client = connect(database).await?;
    let transaction = client.build_transaction().read_only(!database.writable).start().await?;
    // After its first query, a transaction can no longer be made writable.
    transaction.batch_execute(&format!("SET LOCAL statement_timeout = {}; SELECT 1", limit.as_millis().max(1))).await?;
    let table = run(&transaction, statement).await?;
    if database.writable {
        transaction.commit().await?;
    }
    Ok(table)
}

async fn connect(database: &Database) -> Result<Client> {
    let mut config: Config = database.url.parse().map_err(|error| bad_url(cause(&error)))?;
    if let Some(password) = &database.password {
        config.password(password);
    }
    if config.get_ssl_mode() != SslMode::Disable {
        let secured = async {
            let tls = MakeRustlsConnect::new(TLS.clone().map_err(|error| unreachable(&error))?);
            let (client, connection) = config.connect(tls).await.map_err(|error| unreachable(&error))?;
            tokio::spawn(connection);
            Ok(client)
        };
        // As with libpq, the default of `prefer` goes on without TLS.
        match secured.await {
            Err(_) if config.get_ssl_mode() == SslMode::Prefer => {}
            result => return result,
        }
    }
    let (client, connection) = config.connect(NoTls).await.map_err(|error| unreachable(&error))?;
    tokio::spawn(connection);
    Ok(client)
}

async fn run(transaction: &Transaction<'_>, statement: &Statement) -> Result<Table> {
    let prepared = transaction.prepare(&statement.text).await?;
    let parameters = || statement.parameters.iter().map(|text| AsTyped(text)).collect::<Vec<_>>();
    let columns = prepared.columns();
    if columns.is_empty() {
        return Ok(Table {
            changed: Some(transaction.execute_raw(&prepared, parameters()).await?),
            ..Table::default()
        });
    }
    let mut table = Table::with_columns(columns.iter().map(|column| column.name().to_owned()).collect())?;
    // The driver would ask for binary cells. `FETCH` reads the same portal as text.
    let _portal = transaction.bind_raw(&prepared, parameters()).await?;
    let named = transaction.query_one("SELECT quote_ident(name) FROM pg_cursors WHERE name <> ''", &[]).await?;
    let fetch = format!("FETCH {} FROM {}", MOST_ROWS + 1, named.try_get::<_, &str>(0)?);
    let mut messages = pin!(transaction.client().simple_query_raw(&fetch).await?);
    while let Some(message) = messages.try_next().await? {
        if let SimpleQueryMessage::Row(row) = message {
            table.push(columns.iter().enumerate().map(|(at, column)| cell(column.type_(), row.get(at))))?;
        }
    }
    Ok(table)
}

fn cell(kind: &Type, text: Option<&str>) -> (Cell, Option<String>) {
    match kind.name() {
        "bool" => (Cell::Json, text.map(|text| (text == "t").to_string())),
        "int2" | "int4" | "int8" | "float4" | "float8" | "numeric" | "json" | "jsonb" => {
            (Cell::Json, text.map(str::to_owned))
        }
        _ => (Cell::Text, text.map(str::to_owned)),
    }
}
