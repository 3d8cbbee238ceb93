//! `casebook user` and `casebook key`, which work with or without a running server.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;

use super::place::Place;
use super::say;
use crate::app::{Accounts, AppError, NewUser, Role, Store};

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
    /// Set a user's password from standard input, and enable the account
    Password {
        name: String,
        #[command(flatten)]
        place: Place,
    },
    /// Change a user's role
    Role {
        name: String,
        /// viewer, editor or admin
        role: Role,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Subcommand)]
pub enum KeyCommand {
    /// Print a new access key that acts as this user
    Create {
        name: String,
        /// What the key is for, as the account pages show it
        #[arg(long, default_value = "Command line")]
        label: String,
        #[command(flatten)]
        place: Place,
    },
}

pub fn user(command: &UserCommand) -> Result<ExitCode> {
    say(match command {
        UserCommand::Add { name, role, email, place } => {
            let password = &read_password()?;
            let user = with_accounts(place, |accounts| accounts.add_user(&NewUser { name, email, password }, *role))?;
            format!("Added {} as {}.", user.name, user.role)
        }
        UserCommand::Password { name, place } => {
            let password = read_password()?;
            let user = with_accounts(place, |accounts| accounts.set_password(name, &password))?;
            format!("{} can sign in with the new password, and is signed out everywhere.", user.name)
        }
        UserCommand::Role { name, role, place } => {
            with_accounts(place, |accounts| accounts.set_role(name, *role))?;
            format!("{name} has the {role} role.")
        }
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn key(KeyCommand::Create { name, label, place }: &KeyCommand) -> Result<ExitCode> {
    say(with_accounts(place, |accounts| accounts.create_key(name, label))?)?;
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

fn with_accounts<T>(place: &Place, work: impl FnOnce(&Accounts) -> Result<T, AppError>) -> Result<T> {
    let store = Store::for_command(|| place.data_folder())?;
    Ok(work(&Accounts::new(store.db.clone()))?)
}
