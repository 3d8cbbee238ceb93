//! The database of an installation, private or external.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::DataFolder;
use crate::db::{Cluster, Conn, Db, QueryError, settings};
use crate::project::Project;

const PROJECT: &str = "project";

/// Connections to a database whose schema is up to date. The fields end in this order.
pub struct Store {
    pub db: Db,
    _postgres: Postgres,
}

impl Store {
    pub fn for_server(data: &DataFolder) -> Result<Self> {
        let private = || Ok(Postgres::Private { cluster: Cluster::start(data.root())?, _turn: None });
        Self::open(Postgres::external().map_or_else(private, anyhow::Ok)?)
    }

    /// `data` is asked for only when the private Postgres is the one in use.
    pub fn for_command(data: impl FnOnce() -> Result<DataFolder>) -> Result<Self> {
        Self::open(Postgres::for_command(data)?)
    }

    fn open(postgres: Postgres) -> Result<Self> {
        Ok(Self { db: Db::open(postgres.url())?, _postgres: postgres })
    }
}

/// Keeps the private Postgres running, if that is the one in use.
pub(super) enum Postgres {
    External(String),
    Private { cluster: Cluster, _turn: Option<File> },
}

impl Postgres {
    pub fn for_command(data: impl FnOnce() -> Result<DataFolder>) -> Result<Self> {
        if let Some(external) = Self::external() {
            return Ok(external);
        }
        let data = data()?;
        let turn = data.lock_for_command()?;
        Ok(Self::Private { cluster: Cluster::join_or_start(data.root())?, _turn: Some(turn) })
    }

    fn external() -> Option<Self> {
        std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty()).map(Self::External)
    }

    pub fn url(&self) -> &str {
        match self {
            Self::External(url) => url,
            Self::Private { cluster, .. } => cluster.url(),
        }
    }
}

/// Ties the database to a project. One whose project has moved away follows it; another project's is refused.
pub(super) fn attach(db: &Db, project: &Project) -> Result<()> {
    let conn = &mut *db.conn()?;
    let owner: Option<PathBuf> = settings::get(conn, PROJECT)?.flatten();
    if let Some(owner) = owner.filter(|owner| owner.canonicalize().is_ok_and(|owner| owner != project.root())) {
        bail!(
            "this database belongs to the project {}\n  fix: give this project a --data folder or DATABASE_URL of its own",
            owner.display()
        );
    }
    Ok(settings::set(conn, PROJECT, &project.root())?)
}

/// Leaves the database to the project that is served next.
pub(super) fn detach(conn: &mut Conn) -> Result<(), QueryError> {
    settings::set(conn, PROJECT, &None::<PathBuf>)
}
