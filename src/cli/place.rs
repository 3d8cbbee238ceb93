//! Which installation a command means.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::app::DataFolder;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Place {
    /// The server's data folder, as it prints at start
    #[arg(long, env = "CASEBOOK_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// The project whose default data folder is meant
    #[arg(long, env = "CASEBOOK_DIR", value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Place {
    /// The default folder must exist. One that is named is created.
    pub fn data_folder(&self) -> Result<DataFolder> {
        if self.data.is_none() {
            let fix = "pass --project with the folder that is served, or --data with the folder that the server prints at start";
            ensure!(self.path()?.exists(), "{} has never been served\n  fix: {fix}", self.project.display());
        }
        self.create_data_folder()
    }

    pub fn create_data_folder(&self) -> Result<DataFolder> {
        let data = DataFolder::open(&self.path()?)?;
        data.check_user()?;
        Ok(data)
    }

    pub fn path(&self) -> Result<PathBuf> {
        self.data.clone().map_or_else(|| DataFolder::default_for(&Project::open(&self.project)?), Ok)
    }
}
