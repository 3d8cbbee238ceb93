//! Tries a case's changes on a copy of its tree, to report beforehand the paths that the tree lacks.

use std::cell::LazyCell;
use std::sync::Arc;

use crate::case::catalogue::Op;
use crate::case::catalogue::device::{self, Diagnostic, Tool, object_in, paths_in};
use crate::case::{EmulatorSetup, Node, Problem, nearest};
use crate::device::{Fault, Tree, tree};
use crate::project::Environment;
use crate::run::library::Library;
use crate::run::script::Script;
use crate::run::survey::{self, Stop};
use crate::run::{Phase, problems};

/// What the tree of a case lacks, in any environment.
pub fn tree_problems(document: &Node, library: &Arc<Library>) -> Vec<Problem> {
    let script = document.get(EmulatorSetup::KEY).and_then(|_| problems::on_its_own(document, library));
    script.iter().flat_map(Script::tree_problems).collect()
}

struct Trial<'a> {
    tree: Tree,
    name: &'a str,
    /// Rows may have been added or deleted in ways that cannot be foreseen.
    has_unknown_rows: bool,
    problems: Vec<Problem>,
}

impl Script {
    pub(in crate::run) fn tree_problems(&self) -> Vec<Problem> {
        let Some(device) = &self.device else { return Vec::new() };
        let (Some(tree), Some(name)) = (&device.tree, &device.tree_name) else { return Vec::new() };
        let config = LazyCell::new(|| self.library.project().config().unwrap_or_default());
        let is_outside = !device.setup.is_cwmp() || self.targets.emulators.contains_key(&device.emulator_name());
        // `casebook check` has no environment, so any may be meant.
        let may_be_outside = || {
            let has_emulator = |it: &Environment| it.emulators.contains_key(&device.emulator_name());
            is_outside || self.targets.environment.is_empty() && config.environments.iter().any(has_emulator)
        };
        let mut trial = Trial { tree: Tree::clone(tree), name, has_unknown_rows: false, problems: Vec::new() };
        if let Some(kpi_type) = &device.setup.kpi_type {
            for path in tree.lacks_for(kpi_type, config.kpi_types.get(kpi_type).map(Vec::as_slice)) {
                let fault = format!("the `kpi_type` {kpi_type} needs `{path}`, which {name} lacks");
                trial.problems.push(Problem::new(device.setup.line, fault, "choose a tree that has it"));
            }
        }
        survey::walk(self, &|_| None, &mut |Stop { item: (_, item), task, variables, file }| {
            let (command, is_stage) = (&task.step.command, item.listed.phase == Phase::Emulator);
            if command.verb.op != Op::Device(device::Op::EmulatorAction) {
                trial.has_unknown_rows |= !is_stage && command.verb.name != "phase";
                return;
            }
            let line = if file.is_some() { item.task().map_or(0, |it| it.step.line) } else { task.step.line };
            let params = variables.expand_node(command.data("params"), &|_| None);
            match command.target.trim().parse() {
                Ok(Tool::FactoryReset) => trial.tree = Tree::clone(tree),
                Ok(tool) => trial.apply(tool, params.as_ref().unwrap_or(command.data("params")), line, is_outside),
                Err(_) if may_be_outside() || command.is_open(&command.target) => {}
                Err(fault) => trial.problems.push(Problem::new(line, fault, "name one of the built-in device's tools")),
            }
        });
        // Also the phases that no step applies yet.
        trial.has_unknown_rows = true;
        device.setup.phases.iter().for_each(|it| trial.apply(Tool::SetParameters, &it.parameters, it.line, is_outside));
        let mut problems = Vec::new();
        for problem in trial.problems.into_iter().map(|it| it.at_key(EmulatorSetup::KEY)) {
            problems.extend(Some(problem).filter(|it| !problems.contains(it)));
        }
        problems
    }
}

impl Trial<'_> {
    fn apply(&mut self, tool: Tool, params: &Node, line: u32, is_outside: bool) {
        // An outside emulator's paths need not be a tree's, and one with a variable is not known yet.
        let is_known = |path: &str| !path.contains("${") && (!is_outside || Tree::is_rooted(path));
        let object = object_in(params).map(|(path, _)| path).filter(|path| is_known(path));
        match (tool, object) {
            (Tool::SetParameters, _) => {
                for (path, value) in paths_in(params).into_iter().filter(|(path, _)| is_known(path)) {
                    let path = self.tree.rooted(&path);
                    let is_open = |it: &Fault| it.code == Fault::INVALID_VALUE && value.inline().contains('{');
                    let fault = self.tree.set(&path, &value.inline()).err().filter(|it| !is_open(it));
                    self.note(if value.line == 0 { line } else { value.line }, &path, fault);
                }
            }
            (Tool::AddObject | Tool::DeleteObject | Tool::LimitInstances, Some(path)) => {
                let path = self.tree.rooted(&path);
                let most = params.text_at("count").and_then(|it| it.trim().parse().ok()).unwrap_or(usize::MAX);
                let tried = match tool {
                    Tool::AddObject => self.tree.add_instance(&path).map(drop),
                    Tool::DeleteObject => self.tree.delete_object(&path),
                    _ => self.tree.limit_instances(&path, most).map(drop),
                };
                self.note(line, &path, tried.err());
            }
            (Tool::RunDiagnostic, _) => {
                match params.text_at("diagnostic").filter(|name| !name.contains('{')).map(Diagnostic::named) {
                    Some(Ok(diagnostic)) => self.note(line, "", self.tree.diagnostic(diagnostic).err()),
                    Some(Err(fault)) => self.problems.push(Problem::new(line, fault, "name one of these")),
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn note(&mut self, line: u32, path: &str, fault: Option<Fault>) {
        let is_unsure =
            |it: &Fault| it.code == Fault::INVALID_NAME && self.has_unknown_rows && self.tree.could_contain(path);
        let Some(fault) = fault.filter(|it| !is_unsure(it)) else { return };
        let holder = tree::parent(path).unwrap_or_default();
        let names = self.tree.under(holder).map(|it| it.path[holder.len()..].trim_end_matches('.'));
        let own = path[holder.len()..].trim_end_matches('.');
        let fix = match nearest(own, names).filter(|meant| *meant != own) {
            _ if fault.code == Fault::INVALID_VALUE => "write a value of that type".to_owned(),
            Some(meant) => format!("write `{meant}`"),
            None => format!("correct the path, or use another tree than {}", self.name),
        };
        self.problems.push(Problem::new(line, fault.reason, fix));
    }
}
