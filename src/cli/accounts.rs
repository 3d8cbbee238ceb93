//! `casebook user` and `casebook key`, which work with or without a running server.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::say;
use crate::app::{Accounts, DataFolder, NewUser, Role, Store};
use crate::project::Project;

#[derive(clap::Subcommand)]
pub enum UserCommand {
    /// Add a user, whose password is read from standard input
    Add {
        name: String,
        /// viewer, editor or admin
        #[arg(long, default_value = "viewer")]
        role: Role,
        #[arg(long, default_value = "", hide_default_value = true)]
        email: String,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Subcommand)]
pub enum KeyCommand {
    /// Print a new access key that acts as this user
    Create {
        name: String,
        #[command(flatten)]
        place: Place,
    },
}

/// Which installation is meant.
#[derive(clap::Args)]
pub struct Place {
    /// The server's data folder, as it prints at start
    #[arg(long, env = "CASEBOOK_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// The project whose default data folder is meant
    #[arg(long, env = "CASEBOOK_DIR", value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

pub fn user(UserCommand::Add { name, role, email, place }: &UserCommand) -> Result<ExitCode> {
    let password = read_password()?;
    let user =
        place.with_accounts(|accounts| Ok(accounts.add_user(&NewUser { name, email, password: &password }, *role)?))?;
    say(format_args!("Added {} as {}.", user.name, user.role))?;
    Ok(ExitCode::SUCCESS)
}

pub fn key(KeyCommand::Create { name, place }: &KeyCommand) -> Result<ExitCode> {
    say(place.with_accounts(|accounts| Ok(accounts.create_key(name)?))?)?;
    Ok(ExitCode::SUCCESS)
}

fn read_password() -> Result<String> {
    if std::io::stdin().is_terminal() {
        let terminal = console::Term::stderr();
        terminal.write_str("Password: ")?;
        return Ok(terminal.read_secure_line()?);
    }
    Ok(std::io::stdin().lines().next().transpose()?.unwrap_or_default())
}

impl Place {
    fn with_accounts<T>(&self, work: impl FnOnce(&Accounts) -> Result<T>) -> Result<T> {
        let store = Store::for_command(|| DataFolder::open(&self.data_folder()?))?;
        work(&Accounts::new(store.db.clone()))
    }

    fn data_folder(&self) -> Result<PathBuf> {
        if let Some(data) = &self.data {
            return Ok(data.clone());
        }
        let project = Project::open(&self.project)?;
        let data = DataFolder::default_for(&project)?;
        let fix =
            "pass --project with the folder that is served, or --data with the folder that the server prints at start";
        ensure!(data.exists(), "{} has never been served\n  fix: {fix}", project.root().display());
        Ok(data)
    }
}
