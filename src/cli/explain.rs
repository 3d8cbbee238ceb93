//! `casebook explain`.

use std::io::{self, BufRead};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::say;
use crate::case::Node;
use crate::phrase;
use crate::project::{self, Environment};

#[derive(clap::Args)]
pub struct Args {
    /// Read the sentences as expected results
    #[arg(long)]
    expected: bool,
    /// Add the reason and a rewording to each sentence that is not understood
    #[arg(long)]
    why: bool,
    /// A folder of the project whose procedures, pages and data the sentences may name
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The environment whose pages and data count
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
}

/// Answers each line with one line, as it arrives.
pub fn run(args: &Args) -> Result<ExitCode> {
    let project = project::around(&args.project)?;
    let config = project.config()?;
    let nowhere = Environment::default();
    let vocabulary = project.procedures().vocabulary(config.environment(args.env.as_deref())?.unwrap_or(&nowhere));
    let read = if args.expected { phrase::expectation } else { phrase::action };
    for line in io::stdin().lock().split(b'\n') {
        say(match read(&String::from_utf8_lossy(&line?), &vocabulary) {
            Ok(steps) => json!({"steps": Node::list(steps).to_json()}),
            Err(unread) if args.why => json!({"steps": null, "why": unread.why, "rewording": unread.rewording}),
            Err(_) => json!({"steps": null}),
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
