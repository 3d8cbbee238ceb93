//! `casebook backup` and `casebook restore`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use indicatif::HumanBytes;

use super::place::Place;
use super::{complain, counted, say};
use crate::app::backup;

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The zip file to write
    file: PathBuf,
    #[command(flatten)]
    place: Place,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `casebook backup` wrote
    file: PathBuf,
    /// Discard what the database and the data folder hold now
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    place: Place,
}

pub fn back_up(BackupArgs { file, place }: &BackupArgs) -> Result<ExitCode> {
    let folder = place.path()?;
    ensure!(
        folder.is_dir(),
        "there is no data folder {}\n  fix: pass --data as the server prints it",
        folder.display()
    );
    let contents = backup::back_up(&place.data_folder()?, file)?;
    let (size, files) = (HumanBytes(file.metadata()?.len()), counted(contents.files.len(), "file"));
    say(format_args!("Wrote {} ({size}): the database and {files}. Keep it private.", file.display()))?;
    if contents.missing > 0 {
        let lost = counted(contents.missing, "attachment");
        complain(format_args!("warning: the backup lacks {lost}, not found in {}", folder.display()));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

pub fn restore(RestoreArgs { file, replace, place }: &RestoreArgs) -> Result<ExitCode> {
    let data = place.create_data_folder()?;
    let contents = backup::restore(&data, file, *replace)?;
    let (made, files) = (contents.made_at.format("%Y-%m-%d %H:%M UTC"), counted(contents.files.len(), "file"));
    say(format_args!("Restored the database and {files}, as of {made}, into {}.", data.root().display()))?;
    Ok(ExitCode::SUCCESS)
}
