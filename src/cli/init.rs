//! `casebook init`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::{counted, say};
use crate::project::{Expect, Project, ProjectPath};

#[derive(rust_embed::Embed)]
#[folder = "cases"]
struct Example;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write into; it is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// Writes nothing at all if a file of the example is there already with other content.
pub fn run(args: &Args) -> Result<ExitCode> {
    let folder = args.folder.display();
    fs::create_dir_all(&args.folder).with_context(|| format!("cannot make the folder {folder}"))?;
    let project = Project::open(&args.folder)?;
    let mut missing = Vec::new();
    let mut cases = 0;
    for (name, file) in Example::iter().filter_map(|name| Example::get(&name).map(|file| (name, file))) {
        let path = ProjectPath::parse(&name)?;
        cases += usize::from(path.is_case());
        if !project.exists(&path) {
            missing.push((path, file.data));
        } else if project.read(&path)? != *file.data {
            bail!("{folder} already has its own {path}, so nothing was written; choose a new folder");
        }
    }
    for (path, bytes) in &missing {
        project.write(path, bytes, Expect::New)?;
    }
    say(format_args!(
        "{folder} holds {} and the demo portal that they test.\n\n  \
         Run them:   casebook run {folder}\n  \
         Edit them:  casebook serve {folder}",
        counted(cases, "example case")
    ))?;
    Ok(ExitCode::SUCCESS)
}
