//! `casebook list`.

use std::borrow::Cow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::{BAD_INPUT, complain, counted, describe, printable, say, warnings};
use crate::case::credentials::{masked, passwords};
use crate::case::{Case, Node, Step};
use crate::project::{self, Project, ProjectError, ProjectPath, Selection};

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
            let rows: Vec<_> = batch.par_iter().map(|path| row_of(project, path, args.json)).collect();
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
    // The process is about to end, and freeing a large sheet case by case takes a twentieth of its time.
    std::mem::forget(selections);
    Ok(if is_valid { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

fn row_of(project: &Project, path: &ProjectPath, is_json: bool) -> Result<String, ProjectError> {
    let file = project.read_file(path)?;
    let found = file.found(path).map_err(ProjectError::Invalid)?;
    let case = found.case(path.stem()).map_err(ProjectError::Invalid)?;
    Ok(if is_json { as_json(path, &case, &found.document) } else { as_line(path, &case) })
}

fn as_line(path: &ProjectPath, Case { header, steps, .. }: &Case) -> String {
    let line = format!("{:<12} {}  ({}, {})", header.id, header.title, path.file(), counted(steps.len(), "step"));
    printable(&line).replace('\n', " ")
}

/// It borrows its texts: a tree of JSON values for each case keeps the allocator busier than reading the sheet does.
#[derive(Serialize)]
struct Listed<'a> {
    id: &'a str,
    title: &'a str,
    file: ProjectPath,
    section: Option<&'a str>,
    steps: Vec<ListedStep<'a>>,
}

#[derive(Serialize)]
struct ListedStep<'a> {
    verb: &'a str,
    action: Cow<'a, str>,
    expected: Option<Cow<'a, str>>,
}

impl<'a> ListedStep<'a> {
    fn of(step: &'a Step, passwords: &[String]) -> Self {
        let action = match &step.action {
            Some(action) => masked(action, passwords),
            None => masked(&step.summary(), passwords).into_owned().into(),
        };
        Self {
            verb: step.command.verb.name,
            action,
            expected: step.expected.as_deref().map(|it| masked(it, passwords)),
        }
    }
}

fn as_json(path: &ProjectPath, Case { header, steps, .. }: &Case, document: &Node) -> String {
    let passwords = passwords(document);
    let steps = steps.iter().map(|step| ListedStep::of(step, &passwords)).collect();
    let (id, title, section) = (&header.id, &header.title, header.section.as_deref());
    serde_json::to_string(&Listed { id, title, file: path.file(), section, steps }).expect("a case is plain data")
}
