//! The commands and their terminal output. Each command is a file with its `Args` and a `run`.

mod accounts;
mod backup;
mod check;
mod completions;
mod device;
mod explain;
mod init;
mod list;
mod merge;
mod model;
mod place;
mod proxy;
mod record;
mod run;
mod run_dry;
mod run_failures;
mod run_files;
mod run_mail;
mod run_plan;
mod run_progress;
mod run_selection;
mod run_watch;
mod schema;
mod serve;
mod smtp;
mod testrail;
mod testrail_site;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{Parser, Subcommand};

use crate::case::Problem;
use crate::project::{Project, ProjectPath, Selection};

/// Bad usage, an invalid file or nothing selected.
const BAD_INPUT: u8 = 2;
const NO_CASES: &str =
    "no cases found; a case is a file such as .yaml, .md or .csv, and `casebook init DIR` writes examples";

#[derive(Parser)]
#[command(name = "casebook", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the example project
    Init(init::Args),
    /// Run cases in a browser
    Run(Box<run::Args>),
    /// Record steps in a browser's window
    Record(record::Args),
    /// Join the results of a run's shards
    Merge(merge::Args),
    /// Serve a project's pages and API
    Serve(Box<serve::Args>),
    /// Import cases from TestRail, and post results to it
    #[command(subcommand)]
    Testrail(testrail::Command),
    /// Manage users
    #[command(subcommand)]
    User(accounts::UserCommand),
    /// Manage access keys
    #[command(subcommand)]
    Key(accounts::KeyCommand),
    /// Write the database and the data folder into one file
    Backup(backup::BackupArgs),
    /// Bring a backup back
    Restore(backup::RestoreArgs),
    /// Validate cases without running them
    Check(check::Args),
    /// List cases and their steps
    List(list::Args),
    /// Show the steps that each sentence on standard input means
    Explain(explain::Args),
    /// Run emulated TR-069 devices until stopped
    Device(Box<device::Args>),
    /// Print a JSON Schema for text editors
    Schema(schema::Args),
    /// Print a script that completes commands in a shell
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Init(args) => init::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Merge(args) => merge::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Testrail(command) => testrail::run(&command),
        Command::User(command) => accounts::user(&command),
        Command::Key(command) => accounts::key(&command),
        Command::Backup(args) => backup::back_up(&args),
        Command::Restore(args) => backup::restore(&args),
        Command::Check(args) => check::run(&args),
        Command::Device(args) => device::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::List(args) => list::run(&args),
        Command::Explain(args) => explain::run(&args),
    };
    outcome.unwrap_or_else(|error| {
        complain(format_args!("error: {error:#}"));
        ExitCode::from(BAD_INPUT)
    })
}

/// Prints a line. A reader that has left, as `head` does, is no error and does not change the exit code.
fn say(line: impl std::fmt::Display) -> io::Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Prints a line on standard error. If that fails, there is nowhere left to say so.
fn complain(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Keeps a file's text from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// A file's path as the user would type it from the current folder.
fn shown_path(project: &Project, path: &ProjectPath) -> PathBuf {
    static CURRENT: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let full = project.root().join(path.as_str());
    full.strip_prefix(&*CURRENT).map(Path::to_owned).unwrap_or(full)
}

/// Each problem as `file:line: fault`, with its fix below.
fn describe(project: &Project, path: &ProjectPath, problems: &[Problem]) -> String {
    let file = shown_path(project, &path.file());
    printable(&problems.iter().map(|problem| problem.in_file(file.display())).collect::<Vec<_>>().join("\n"))
}

/// What a selection left out, each as a warning.
fn warnings(Selection { project, notes, .. }: &Selection) -> impl Iterator<Item = String> {
    notes.iter().map(|(file, note)| {
        describe(project, file, &[Problem { fault: format!("warning: {}", note.fault), ..note.clone() }])
    })
}

/// Where commands keep what may be deleted at any time.
fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("CASEBOOK_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("casebook")))
}

/// `1 case`, `2 cases`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
