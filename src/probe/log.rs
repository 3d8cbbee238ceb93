//! The lines that a log has gained since a mark, on this machine or through the system's `ssh`.

use std::path::Path;
use std::time::Duration;

use tokio::process::Command;

use super::process::{self, LARGEST_OUTPUT, Output};
use super::{Error, Result, within};
use crate::project::Log;

const LINES_MAY_BE_MISSING: i32 = 3;

/// Where a log ended at some moment.
#[derive(Debug, Clone)]
pub struct Mark(Vec<String>);

pub struct Lines {
    pub text: String,
    /// Why these may not be all.
    pub gap: Option<String>,
}

/// Paths in `log` are relative to `folder`, unless they are on another machine.
pub async fn mark(log: &Log, folder: &Path, limit: Duration) -> Result<Mark> {
    let output = ask(log, folder, &["mark", &log.file], limit).await?;
    if !output.status.success() {
        return Err(unreadable(&output));
    }
    Ok(Mark(output.stdout.split_whitespace().map(str::to_owned).collect()))
}

pub async fn since(log: &Log, folder: &Path, Mark(mark): &Mark, limit: Duration) -> Result<Lines> {
    let arguments: Vec<&str> = ["since", &log.file].into_iter().chain(mark.iter().map(String::as_str)).collect();
    let output = ask(log, folder, &arguments, limit).await?;
    let gap = match output.status.code() {
        _ if output.is_cut => Some(format!("Only the first {} MiB of the new lines were read.", LARGEST_OUTPUT >> 20)),
        Some(0) => None,
        Some(LINES_MAY_BE_MISSING) => Some("The log was rotated, and the end of the old file is gone.".to_owned()),
        _ => return Err(unreadable(&output)),
    };
    Ok(Lines { text: output.stdout, gap })
}

fn unreadable(output: &Output) -> Error {
    Error::Blocked(format!("The log could not be read: {}", output.complaint()))
}

async fn ask(log: &Log, folder: &Path, arguments: &[&str], limit: Duration) -> Result<Output> {
    let mut command = Command::new(if log.ssh.is_some() { "ssh" } else { "sh" });
    if let Some(destination) = &log.ssh {
        command.args(["-T", "-o", "BatchMode=yes", "-o", "LogLevel=ERROR"]);
        if let Some(file) = &log.key_file {
            command.args(["-o", "IdentitiesOnly=yes", "-i", file]);
        }
        if let Some(file) = &log.known_hosts_file {
            command.arg("-o").arg(format!("UserKnownHostsFile=\"{file}\""));
        }
        command.args(["--", destination, "sh"]);
    }
    command.arg("-s").current_dir(folder);
    // The arguments go in with the script, so that the account's own shell, whichever it is, never reads them.
    let quoted: Vec<String> = arguments.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
    let script = format!("set -- {}\n{}", quoted.join(" "), include_str!("log.sh"));
    let program = command.as_std().get_program().display().to_string();
    let cannot_start = |error| Error::Blocked(format!("`{program}` could not be started: {error}."));
    within(limit, "Reading the log", async { process::run(command, &script).await.map_err(cannot_start) }).await
}
