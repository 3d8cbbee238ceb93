//! `casebook run --plan`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{complain, counted, describe, say, warnings};
use crate::project::{self, Project, ProjectError, Selection, TestPlan};
use crate::run::{Plan, Secrets};

/// The cases to run, and the plan that picked them, if one did.
pub struct Chosen {
    pub selections: Vec<Selection>,
    pub plan: Option<TestPlan>,
}

/// `plan` is a name or a plan's file. It picks among the cases that `paths` name.
pub fn choose(paths: &[PathBuf], plan: Option<&str>) -> Result<Chosen> {
    let select =
        |paths: &[PathBuf]| project::select(paths).inspect(|all| all.iter().flat_map(warnings).for_each(complain));
    let Some(plan) = plan else { return Ok(Chosen { selections: select(paths)?, plan: None }) };
    let named = project::plan_at(Path::new(plan));
    let mut selections = match &named {
        Some((project, _)) if paths == [Path::new(".")] => select(&[project.root().to_owned()])?,
        _ => select(paths)?,
    };
    let with_plan = |project: &Project| {
        project.plan_file(plan).ok().filter(|file| project.exists(file)).map(|file| (project.clone(), file))
    };
    let Some((project, file)) = named.or_else(|| selections.iter().find_map(|it| with_plan(&it.project))) else {
        let files = selections.iter().flat_map(|selection| selection.project.plan_files().unwrap_or_default());
        let known = files.map(|file| file.stem().to_owned()).reduce(|all, name| format!("{all}, {name}"));
        bail!("there is no plan `{plan}`; the project's _plans folder has {}", known.as_deref().unwrap_or("none"));
    };
    let read = project.read_plan(&file).map_err(ProjectError::into_problems);
    let plan = read.or_else(|problems| bail!(describe(&project, &file, &problems)))?;
    selections.retain(|selection| selection.project == project);
    let project = selections.first().map_or(project, |selection| selection.project.clone());
    let cases = plan.selector.pick(&project, selections.into_iter().flat_map(|selection| selection.cases).collect());
    ensure!(!cases.is_empty(), "the plan `{}` picks no case", file.stem());
    Ok(Chosen { selections: vec![Selection { project, cases, notes: Vec::new() }], plan: Some(plan) })
}

/// Leaves out what an `automated` plan leaves to people, and tells how many cases that is.
pub fn leave_manual(plan: Option<&TestPlan>, prepared: &mut Plan) -> Result<usize> {
    if !plan.is_some_and(|plan| plan.automated) {
        return Ok(0);
    }
    let manual = prepared.take_manual(&Secrets::from_env());
    if let Some(first) = manual.first() {
        let example = super::printable(&format!("{}: {}", first.file, first.reason));
        ensure!(!prepared.cases.is_empty(), "no case of the plan can run unattended, as with {example}");
        say(format_args!("Left out as manual: {}, such as {example}", counted(manual.len(), "case")))?;
    }
    Ok(manual.len())
}
