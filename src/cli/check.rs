//! `casebook check`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{BAD_INPUT, counted, describe, printable, say, shown_path, warnings};
use crate::case::{Problem, Procedure, Rule};
use crate::project::{self, CONFIG_FILE, Environment, Project, ProjectError, ProjectPath, Selection};
use crate::run::{Library, certain_problems, tree_problems};

#[derive(clap::Args)]
pub struct Args {
    /// Case files, folders, or FILE#ID
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let others: Vec<_> = args.paths.iter().filter(|path| project::plan_at(path).is_none()).collect();
    let selections = project::select_to_check(&others)?;
    let mut plans: Vec<_> = args.paths.iter().flat_map(|path| project::plans_at(path)).collect();
    // A project that lies below a named folder is checked whole, too.
    let is_named =
        |root: &Path| others.iter().filter_map(|path| path.canonicalize().ok()).any(|it| root.starts_with(it));
    let roots = selections.iter().map(|selection| selection.project.root());
    plans.extend(roots.filter(|root| is_named(root)).flat_map(project::plans_at));
    let mut seen = HashSet::new();
    plans.retain(|(project, file)| seen.insert((project.root().to_owned(), file.clone())));
    selections.iter().flat_map(warnings).try_for_each(say)?;
    ensure!(selections.iter().any(|it| !it.cases.is_empty()) || !plans.is_empty(), super::NO_CASES);
    let (mut cases, mut problems) = (0, 0);
    for (project, file) in &plans {
        problems += check_plan(project, file)?;
    }
    for selection in &selections {
        cases += selection.cases.iter().filter(|path| path.is_case()).count();
        problems += check(selection)?;
    }
    let found = if problems == 0 { "no problems".to_owned() } else { counted(problems, "problem") };
    let and_plans = if plans.is_empty() { String::new() } else { format!(" and {}", counted(plans.len(), "plan")) };
    say(format_args!("Checked {}{and_plans}: {found}.", counted(cases, "case")))?;
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

/// Prints the problems of the cases and of the files that they depend on, and counts them.
fn check(Selection { project, cases, .. }: &Selection) -> Result<usize> {
    let mut files: BTreeSet<ProjectPath> = cases.iter().cloned().collect();
    let one_per_suite: HashMap<ProjectPath, &ProjectPath> = cases.iter().map(|case| (case.parent(), case)).collect();
    for frames in one_per_suite.values().map(|case| project.suite_frames(case)) {
        files.extend(frames.setups.into_iter().chain(frames.teardowns));
    }
    files.insert(ProjectPath::parse(CONFIG_FILE)?);

    files.extend(project.rules().iter().filter_map(|(_, file)| file.path.clone()));
    let procedures = project.procedures();
    files.extend(procedures.own().filter_map(|(_, file)| file.path.clone()));

    let library = Arc::new(Library::new(project, procedures, &Environment::default()));
    let results: Vec<_> = files.par_iter().map(|path| (path, id_or_problems(project, &library, path))).collect();
    let mut first_with_id = HashMap::new();
    let mut count = 0;
    for (path, result) in results {
        match result {
            Ok(None) => {}
            Ok(Some(id)) => {
                let first = *first_with_id.entry(id.clone()).or_insert(path);
                if first != path {
                    let (file, first) = (shown_path(project, path), shown_path(project, first));
                    say(printable(&format!(
                        "{}: warning: {} also has the id `{id}`",
                        file.display(),
                        first.display()
                    )))?;
                }
            }
            Err(problems) => {
                count += problems.len();
                say(describe(project, path, &problems))?;
            }
        }
    }
    Ok(count)
}

fn check_plan(project: &Project, file: &ProjectPath) -> Result<usize> {
    let problems =
        project.read_plan(file).map_or_else(ProjectError::into_problems, |plan| project.lacks_for(&plan, file));
    if !problems.is_empty() {
        say(describe(project, file, &problems))?;
    }
    Ok(problems.len())
}

fn id_or_problems(
    project: &Project,
    library: &Arc<Library>,
    path: &ProjectPath,
) -> Result<Option<String>, Vec<Problem>> {
    if path.is_config() {
        project.config().map_err(ProjectError::into_problems)?;
    }
    let read = match project.read_file(path) {
        Err(ProjectError::NotFound(_)) if path.is_config() => return Ok(None),
        read => read.map_err(ProjectError::into_problems)?,
    };
    let found = read.found(path)?;
    if path.is_rule() {
        return Rule::read(&found.document, path.stem()).map(|_| None);
    }
    if path.is_procedure() {
        Procedure::read(&found.document, path.stem())?;
    }
    let id = if path.is_config() { None } else { Some(found.case(path.stem())?.header.id) };
    let problems = [certain_problems(&found.document, library), tree_problems(&found.document, library)].concat();
    if problems.is_empty() { Ok(id.filter(|_| path.is_case())) } else { Err(problems) }
}
