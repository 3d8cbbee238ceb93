//! The database of an installation, private or external.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::DataFolder;
use crate::db::{Cluster, Db, settings};
use crate::project::Project;

/// Keeps the private Postgres running, if that is the one in use. The fields end in this order.
pub struct Store {
    pub db: Db,
    _cluster: Option<Cluster>,
    _turn: Option<File>,
}

impl Store {
    pub fn for_server(data: &DataFolder) -> Result<Self> {
        Self::external().unwrap_or_else(|| Self::private(Cluster::start(data.root())?, None))
    }

    /// `data` is asked for only when the private Postgres is the one in use.
    pub fn for_command(data: impl FnOnce() -> Result<DataFolder>) -> Result<Self> {
        Self::external().unwrap_or_else(|| {
            let data = data()?;
            let turn = data.lock_for_command()?;
            Self::private(Cluster::join_or_start(data.root())?, Some(turn))
        })
    }

    fn external() -> Option<Result<Self>> {
        let url = std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty())?;
        Some(Db::open(&url).map(|db| Self { db, _cluster: None, _turn: None }))
    }

    fn private(cluster: Cluster, turn: Option<File>) -> Result<Self> {
        Ok(Self { db: Db::open(cluster.url())?, _cluster: Some(cluster), _turn: turn })
    }
}

/// Ties the database to a project. One whose project has moved away follows it; another project's is refused.
pub(super) fn attach(db: &Db, project: &Project) -> Result<()> {
    let conn = &mut *db.conn()?;
    let owner: Option<PathBuf> = settings::get(conn, "project")?;
    if let Some(owner) = owner.filter(|owner| owner.canonicalize().is_ok_and(|owner| owner != project.root())) {
        bail!(
            "this database belongs to the project {}\n  fix: give this project a --data folder or DATABASE_URL of its own",
            owner.display()
        );
    }
    Ok(settings::set(conn, "project", &project.root())?)
}
