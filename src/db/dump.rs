//! Copies all tables out of a database and into another, in a form that no version of Postgres owns.
//!
//! The tables and their columns come from the catalogue. A row is one line: a JSON array of its values as text.

use std::io::{BufRead, Write};

use anyhow::{Context, Result, anyhow, ensure};
use diesel::connection::{AnsiTransactionManager, SimpleConnection, TransactionManager};
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_query;
use diesel::sql_types::{Array, BigInt, Text};
use diesel_migrations::MigrationHarness;
use serde::{Deserialize, Serialize};

use super::{Conn, MIGRATIONS, lock_migrations};

const MIGRATIONS_TABLE: &str = "__diesel_schema_migrations";
const BATCH_BYTES: usize = 4 << 20;
/// Values read and write the same way, whatever the server's own settings.
const NEUTRAL: &str = "SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC; SET bytea_output = hex; \
                       SET extra_float_digits = 3; SET statement_timeout = 0; \
                       SET idle_in_transaction_session_timeout = 0; SET client_min_messages = warning";
/// Of `pg_class c`: a table of our schema.
const IS_OURS: &str =
    "c.relkind = 'r' AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

/// What a database holds besides its rows.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    migrations: Vec<String>,
    pub tables: Vec<Table>,
    sequences: Vec<Sequence>,
}

#[derive(Serialize, Deserialize, QueryableByName)]
pub struct Table {
    #[diesel(sql_type = Text)]
    pub name: String,
    #[diesel(sql_type = Array<Text>)]
    columns: Vec<String>,
    #[diesel(sql_type = Array<Text>)]
    #[serde(skip)]
    types: Vec<String>,
}

#[derive(Serialize, Deserialize, QueryableByName)]
struct Sequence {
    #[diesel(sql_type = Text)]
    name: String,
    #[diesel(sql_type = BigInt)]
    value: i64,
}

#[derive(QueryableByName)]
struct Line {
    #[diesel(sql_type = Text)]
    line: String,
}

/// The database as it was at one moment, while others go on writing. It never changes the schema.
pub struct Snapshot(Conn);

impl Snapshot {
    pub fn take(url: &str) -> Result<Self> {
        let mut conn = connect(url)?;
        conn.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")?;
        ensure!(
            tables(&mut conn)?.iter().any(|table| table.name == MIGRATIONS_TABLE),
            "this database has never been used by Casebook\n  fix: check --data and DATABASE_URL"
        );
        Ok(Self(conn))
    }

    pub fn outline(&mut self) -> Result<Outline> {
        let migrations = lines(&mut self.0, &format!("SELECT version::text AS line FROM {MIGRATIONS_TABLE}"))?;
        let mut tables = tables(&mut self.0)?;
        tables.retain(|table| table.name != MIGRATIONS_TABLE);
        let sequences = sql_query(
            "SELECT quote_ident(sequencename) AS name, last_value AS value FROM pg_sequences
             WHERE schemaname = current_schema() AND last_value IS NOT NULL",
        );
        Ok(Outline { migrations, tables, sequences: sequences.load(&mut self.0)? })
    }

    /// The files that attachments refer to.
    pub fn blobs(&mut self) -> Result<Vec<String>> {
        lines(&mut self.0, "SELECT DISTINCT blob AS line FROM attachments")
    }

    pub fn write_rows(&mut self, table: &Table, to: &mut impl Write) -> Result<()> {
        let query = format!(
            "SELECT array_to_json(ARRAY[{}::text])::text AS line FROM ONLY {}",
            table.columns.join("::text, "),
            table.name
        );
        // Row by row, so that memory does not grow with the table.
        for row in sql_query(query).load_iter::<Line, diesel::pg::PgRowByRowLoadingMode>(&mut self.0)? {
            writeln!(to, "{}", row?.line)?;
        }
        Ok(())
    }
}

/// Replaces a database in one transaction. Dropped before [`Self::finish`], it has changed nothing.
pub struct Replacement {
    conn: Conn,
    /// The statements that bring back the foreign keys and triggers, which are off so that tables load in any order.
    afterwards: Vec<String>,
}

impl Replacement {
    pub fn is_needed(url: &str) -> Result<bool> {
        Ok(!tables(&mut connect(url)?)?.is_empty())
    }

    /// Makes the schema, without rows, as it was when the outline was taken.
    pub fn begin(url: &str, outline: &Outline) -> Result<Self> {
        let mut known = MigrationSource::<Pg>::migrations(&MIGRATIONS).map_err(|error| anyhow!(error))?;
        known.retain(|migration| outline.migrations.contains(&migration.name().version().to_string()));
        known.sort_by_key(|migration| migration.name().to_string());
        ensure!(
            known.len() == outline.migrations.len(),
            "this backup was made by a newer Casebook\n  fix: upgrade Casebook, and restore it then"
        );
        let mut conn = connect(url)?;
        lock_migrations(&mut conn)?;
        AnsiTransactionManager::begin_transaction(&mut conn)?;
        let old = tables(&mut conn)?;
        ensure!(
            old.is_empty() || old.iter().any(|table| table.name == MIGRATIONS_TABLE),
            "this database holds another program's tables\n  fix: give Casebook a database of its own"
        );
        for table in old {
            conn.batch_execute(&format!("DROP TABLE IF EXISTS {} CASCADE", table.name))?;
        }
        conn.applied_migrations()
            .and_then(|_| conn.run_migrations(&known).map(drop))
            .map_err(|error| anyhow!(error))?;

        let of_keys = |statement: &str| {
            format!(
                "SELECT format('ALTER TABLE %s {statement}', conrelid::regclass, conname, pg_get_constraintdef(k.oid)) AS line
                 FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid WHERE contype = 'f' AND {IS_OURS}"
            )
        };
        let mut afterwards = lines(&mut conn, &of_keys("ADD CONSTRAINT %I %s"))?;
        for statement in lines(&mut conn, &of_keys("DROP CONSTRAINT %I"))? {
            conn.batch_execute(&statement)?;
        }
        for Table { name, .. } in tables(&mut conn)?.iter().filter(|table| table.name != MIGRATIONS_TABLE) {
            conn.batch_execute(&format!("ALTER TABLE {name} DISABLE TRIGGER USER; TRUNCATE {name}"))?;
            afterwards.push(format!("ALTER TABLE {name} ENABLE TRIGGER USER"));
        }
        for Sequence { name, value } in &outline.sequences {
            let set = sql_query("SELECT setval(to_regclass($1), $2)").bind::<Text, _>(name).bind::<BigInt, _>(value);
            set.execute(&mut conn)?;
        }
        Ok(Self { conn, afterwards })
    }

    pub fn read_rows(&mut self, table: &Table, from: impl BufRead) -> Result<()> {
        // Only names that the catalogue knows reach the statement.
        let here = tables(&mut self.conn)?.into_iter().find(|here| here.name == table.name);
        let here = here.with_context(|| format!("Casebook has no table {}", table.name))?;
        let value = |(column, kind): (&String, &String)| {
            let at = table.columns.iter().position(|saved| saved == column);
            at.map(|at| format!("(r->>{at})::{kind}")).with_context(|| format!("the column {column} is missing"))
        };
        let values = here.columns.iter().zip(&here.types).map(value).collect::<Result<Vec<_>>>()?;
        let insert = format!(
            "INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM unnest($1::text[]::jsonb[]) r",
            here.name,
            here.columns.join(", "),
            values.join(", ")
        );
        let (mut rows, mut batch, mut size) = (from.lines().peekable(), Vec::new(), 0);
        while let Some(row) = rows.next().transpose()? {
            size += row.len();
            batch.push(row);
            if size > BATCH_BYTES || rows.peek().is_none() {
                sql_query(&insert).bind::<Array<Text>, _>(std::mem::take(&mut batch)).execute(&mut self.conn)?;
                size = 0;
            }
        }
        Ok(())
    }

    /// Brings the schema up to date, lets `last` add to it, and commits.
    pub fn finish(mut self, last: impl FnOnce(&mut Conn) -> QueryResult<()>) -> Result<()> {
        self.conn.batch_execute(&self.afterwards.join(";"))?;
        self.conn.run_pending_migrations(MIGRATIONS).map_err(|error| anyhow!(error))?;
        last(&mut self.conn)?;
        for table in tables(&mut self.conn)? {
            self.conn.batch_execute(&format!("ANALYZE {}", table.name))?;
        }
        Ok(AnsiTransactionManager::commit_transaction(&mut self.conn)?)
    }
}

fn connect(url: &str) -> Result<Conn> {
    let mut conn = Conn::establish(url).context("cannot connect to Postgres")?;
    conn.batch_execute(NEUTRAL)?;
    Ok(conn)
}

fn lines(conn: &mut Conn, query: &str) -> Result<Vec<String>> {
    Ok(sql_query(query).load::<Line>(conn)?.into_iter().map(|row| row.line).collect())
}

/// Their names are quoted for SQL where need be.
fn tables(conn: &mut Conn) -> QueryResult<Vec<Table>> {
    sql_query(format!(
        "SELECT quote_ident(relname) AS name, array_agg(quote_ident(attname) ORDER BY attnum) AS columns,
                array_agg(format_type(atttypid, atttypmod) ORDER BY attnum) AS types
         FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
         WHERE {IS_OURS} AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
         GROUP BY relname ORDER BY relname"
    ))
    .load(conn)
}
