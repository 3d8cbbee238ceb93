//! Casebook's own Postgres: the schema, the queries and the private cluster. Everything here blocks.

pub mod access_keys;
pub mod attachments;
pub mod audit;
pub mod captures;
pub mod cases;
mod cluster;
pub mod dump;
pub mod findings;
pub mod jobs;
pub mod outbox;
pub mod plans;
pub mod recordings;
pub mod results;
pub mod retention;
pub mod rollups;
pub mod run_cases;
pub mod runs;
mod schema;
pub mod secrets;
pub mod settings;
pub mod testrail;
mod tokens;
pub mod triage;
pub mod users;
pub mod versions;
mod words;

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::r2d2::{ConnectionManager, NopErrorHandler, Pool, PooledConnection};
use diesel::result::DatabaseErrorKind;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

pub use cluster::Cluster;
pub use diesel::r2d2::PoolError as Unreachable;
pub use diesel::result::Error as QueryError;
pub use tokens::{logins, password_links};
pub use words::{Action, Cause, FindingChange, FindingState, MailState, Review, Role, RunKind, Status};

pub type Conn = PgConnection;

const MIGRATIONS: EmbeddedMigrations = embed_migrations!();
const CONNECTIONS: u32 = 12;

#[derive(Clone)]
pub struct Db {
    pool: Pool<ConnectionManager<Conn>>,
}

impl Db {
    /// Connects, and brings the schema up to date.
    pub fn open(url: &str) -> anyhow::Result<Self> {
        migrate(&mut Conn::establish(url).context("cannot connect to Postgres")?)?;
        let pool = Pool::builder()
            .max_size(CONNECTIONS)
            .min_idle(Some(1))
            // Whoever finds no connection logs why, once.
            .error_handler(Box::new(NopErrorHandler))
            .connection_timeout(Duration::from_secs(5))
            .build(ConnectionManager::new(url))?;
        Ok(Self { pool })
    }

    /// A caller that holds a connection must not ask for another, or a full pool would wait on itself.
    pub fn conn(&self) -> Result<PooledConnection<ConnectionManager<Conn>>, Unreachable> {
        self.pool.get()
    }

    pub fn transaction<T, E>(&self, work: impl FnOnce(&mut Conn) -> Result<T, E>) -> Result<T, E>
    where
        E: From<QueryError> + From<Unreachable>,
    {
        Conn::transaction(&mut *self.conn()?, work)
    }
}

/// A server and a command may start together. The lock ends with the connection.
fn lock_migrations(conn: &mut Conn) -> QueryResult<()> {
    diesel::sql_query("SELECT pg_advisory_lock(hashtext('casebook migrations'))").execute(conn).map(drop)
}

fn migrate(conn: &mut Conn) -> anyhow::Result<()> {
    lock_migrations(conn)?;
    let known = MigrationSource::<Pg>::migrations(&MIGRATIONS).map_err(|error| anyhow!(error))?;
    let applied = conn.applied_migrations().map_err(|error| anyhow!(error))?;
    if applied.iter().any(|version| known.iter().all(|migration| migration.name().version() != *version)) {
        bail!(
            "this database was written by a newer Casebook, or by another program\n  fix: upgrade Casebook, or give it a database of its own"
        );
    }
    conn.run_pending_migrations(MIGRATIONS).map_err(|error| anyhow!(error)).context("cannot update the database")?;
    Ok(())
}

/// True if Postgres has gone away or has no room, which is no fault of the query.
pub fn is_outage(error: &QueryError) -> bool {
    // Diesel does not pass these errors' codes on.
    const SIGNS: [&str; 5] = ["connection", "No space left", "quota exceeded", "shutting down", "recovery mode"];
    match error {
        QueryError::DatabaseError(DatabaseErrorKind::ClosedConnection | DatabaseErrorKind::UnableToSendCommand, _)
        | QueryError::BrokenTransactionManager => true,
        QueryError::DatabaseError(DatabaseErrorKind::Unknown, about) => {
            SIGNS.iter().any(|sign| about.message().contains(sign))
        }
        QueryError::RollbackErrorOnCommit { commit_error, .. } => is_outage(commit_error),
        _ => false,
    }
}

/// The path of a case: its file, and after a `#` its key if it is one of several there.
pub fn case_path(file: &str, member: &str) -> String {
    if member.is_empty() { file.to_owned() } else { format!("{file}#{member}") }
}

/// A pattern for `LIKE` that fits whatever holds this text.
fn containing(text: &str) -> String {
    format!("%{}%", storable(text).replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_"))
}

/// Postgres text cannot hold NUL, which a case's title or a page's message may.
pub fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
