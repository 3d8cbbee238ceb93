//! `casebook merge`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::run::exit_code;
use super::run_files::{Destinations, Files, RESULTS};
use super::run_progress::{say_case, say_totals};
use crate::report::html::PICTURES;
use crate::report::json::Results;
use crate::report::merge::merge;

#[derive(clap::Args)]
pub struct Args {
    /// Each shard's --json file, or its --report folder, which brings its pictures along
    #[arg(required = true, value_name = "RESULTS")]
    parts: Vec<PathBuf>,
    #[command(flatten)]
    destinations: Destinations,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut pictures = Vec::new();
    let parts = args.parts.iter().map(|path| Ok((path.display().to_string(), read(path, &mut pictures)?)));
    let whole = merge(parts.collect::<Result<_>>()?)?;
    let files = Files::prepare(&args.destinations)?;
    for (source, name) in pictures {
        let copying =
            fs::create_dir_all(files.pictures()).and_then(|()| fs::copy(&source, files.pictures().join(name)));
        copying.with_context(|| format!("cannot copy {}", source.display()))?;
    }
    for case in whole.cases.iter().filter(|case| !case.verdict.is_pass()) {
        say_case(case, &files.pictures())?;
    }
    say_totals(&whole)?;
    files.write(&whole)?;
    Ok(ExitCode::from(exit_code(&whole)))
}

/// Renames the pictures, since every shard numbers its own from 1, and notes where each is.
fn read(path: &Path, pictures: &mut Vec<(PathBuf, String)>) -> Result<Results> {
    let file = if path.is_dir() { path.join(RESULTS) } else { path.to_owned() };
    let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut part: Results = serde_json::from_slice(&bytes)
        .with_context(|| format!("{} does not hold the results of a run that has ended", file.display()))?;
    let shard = part.shard.as_ref().map_or(0, |share| share.shard.number);
    for step in part.cases.iter_mut().flat_map(|case| &mut case.steps) {
        let captured = step.captures.iter_mut().flat_map(|it| [&mut it.picture, &mut it.expected, &mut it.difference]);
        for picture in captured.chain([&mut step.picture]) {
            let Some(name) = picture.take().filter(|name| !name.contains('/')) else { continue };
            let source = path.join(PICTURES).join(&name);
            if source.symlink_metadata().is_ok_and(|about| about.is_file()) {
                pictures.push((source, picture.insert(format!("{shard}-{name}")).clone()));
            }
        }
    }
    Ok(part)
}
