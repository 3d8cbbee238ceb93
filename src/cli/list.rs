//! `casebook list`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;

use super::{BAD_INPUT, complain, counted, describe, printable, say, warnings};
use crate::case::{Case, Step};
use crate::project::{self, ProjectPath, Selection};

/// Files read at a time, so that memory does not grow with the project.
const BATCH: usize = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Case files, folders, or FILE#ID
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a JSON array, with each case's steps
    #[arg(long)]
    json: bool,
}

/// Lists the valid cases, and reports the others on standard error.
pub fn run(args: &Args) -> Result<ExitCode> {
    let selections = project::select(&args.paths)?;
    let render = if args.json { as_json } else { as_line };
    selections.iter().flat_map(warnings).for_each(complain);
    let is_empty = selections.iter().all(|selection| selection.cases.is_empty());
    let mut is_valid = !is_empty;
    // A JSON row is held back until it is known whether a comma follows.
    let mut held: Option<String> = None;
    if args.json {
        say("[")?;
    }
    for Selection { project, cases, .. } in &selections {
        for batch in cases.chunks(BATCH) {
            let rows: Vec<_> =
                batch.par_iter().map(|path| project.read_case(path).map(|it| render(path, &it))).collect();
            let mut lines = Vec::with_capacity(batch.len());
            for (path, row) in batch.iter().zip(rows) {
                match row {
                    Ok(row) if args.json => lines.extend(held.replace(row).map(|row| format!("  {row},"))),
                    Ok(row) => lines.push(row),
                    Err(error) => {
                        is_valid = false;
                        complain(describe(project, path, &error.into_problems()));
                    }
                }
            }
            if !lines.is_empty() {
                say(lines.join("\n"))?;
            }
        }
    }
    if args.json {
        say(held.map_or("]".to_owned(), |row| format!("  {row}\n]")))?;
    }
    if is_empty {
        complain(format_args!("error: {}", super::NO_CASES));
    }
    Ok(if is_valid { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

fn as_line(path: &ProjectPath, Case { header, steps, .. }: &Case) -> String {
    let line = format!("{:<12} {}  ({}, {})", header.id, header.title, path.file(), counted(steps.len(), "step"));
    printable(&line).replace('\n', " ")
}

fn as_json(path: &ProjectPath, Case { header, steps, .. }: &Case) -> String {
    let step = |step: &Step| {
        let action = step.action.clone().unwrap_or_else(|| step.summary());
        json!({"verb": step.command.verb.name, "action": action, "expected": step.expected})
    };
    let steps: Vec<_> = steps.iter().map(step).collect();
    json!({"id": header.id, "title": header.title, "file": path.file(), "section": header.section, "steps": steps})
        .to_string()
}
