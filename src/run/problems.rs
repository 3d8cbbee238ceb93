//! The faults that keep a well-formed case from running.

use std::sync::Arc;

use super::Phase;
use super::lab::DevicePlan;
use super::library::Library;
use super::script::{Item, Script, Surroundings};
use super::survey::{self, MOST_STOPS, Stop};
use super::task::Task;
use super::variables::Fault;
use crate::case::catalogue::{Op, page, server};
use crate::case::{Case, Node, Problem, Step};
use crate::project::{Environment, Project, ProjectPath, read_valid};

const MOST_EXAMPLES: usize = 10_000;

/// Finds all that keeps files from being saved. It reads the project's procedures once.
pub struct Checker<'a> {
    project: &'a Project,
    library: Arc<Library>,
}

impl<'a> Checker<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, library: Library::new(project, project.procedures(), &Environment::default()).into() }
    }

    pub fn check(&self, path: &ProjectPath, bytes: &[u8]) -> Result<(), Vec<Problem>> {
        let Some(document) = read_valid(path, bytes)? else { return Ok(()) };
        let library = if path.is_procedure() {
            let procedures = self.library.procedures().with(path, bytes);
            Arc::new(Library::new(self.project, procedures.into(), &Environment::default()))
        } else {
            self.library.clone()
        };
        let problems = certain_problems(&document, &library);
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}

/// What a run would refuse in a valid document, in any environment and with any `--var`.
pub fn certain_problems(document: &Node, library: &Arc<Library>) -> Vec<Problem> {
    let mut problems = examples(document).err().unwrap_or_default();
    problems.extend(on_its_own(document, library).iter().flat_map(problems_of));
    problems
}

/// True if one of a file's own steps calls this procedure.
pub fn calls(document: &Node, name: &str, library: &Arc<Library>) -> bool {
    let script = on_its_own(document, library).unwrap_or_default();
    let mut tasks = script.items.iter().filter_map(Item::task).flat_map(Task::with_parts);
    tasks.any(|task| task.step.command.callee() == Some(name))
}

/// The steps of a case, a setup, a procedure or the settings, with nothing around them and any variable allowed.
pub(super) fn on_its_own(document: &Node, library: &Arc<Library>) -> Option<Script> {
    let case = Case::read(document, "").ok()?;
    let items = |phase, steps: &Option<Vec<Step>>| Item::steps(phase, None, steps.as_deref().unwrap_or(&[]), library);
    let undo = Step::read_list(document, "undo", &mut Vec::new());
    let closing = [items(Phase::Undo, &undo), items(Phase::After, &case.after)].concat();
    let device = DevicePlan::of(&case, document, library, &Environment::default(), false);
    let around = Surroundings { device, opening: items(Phase::Before, &case.before), closing };
    let mut script = Script::of(&case, document, around, library.clone());
    script.variables.expect_any();
    Some(script)
}

/// Undefined variables, and calls that cannot be made. A missing value is no fault of the file: it blocks its step.
pub fn problems_of(script: &Script) -> Vec<Problem> {
    let secret = &|_: &str| Some("a");
    let invalid = |fault: Fault| match fault {
        Fault::Invalid { fault, fix } => Some(Problem::new(0, fault, fix)),
        _ => None,
    };
    let mut problems = script.device.as_ref().map(|device| device.problems.clone()).unwrap_or_default();
    if script.variables.has_value("base_url") {
        let problem = script.variables.expand("${base_url}", secret).err().and_then(invalid);
        problems.extend(problem.map(|it| Problem { fault: format!("in the base URL, {}", it.fault), ..it }));
    }
    let is_whole = survey::walk(script, secret, &mut |stop| {
        let command = &stop.task.step.command;
        let is_script = command.verb.op == Op::Server(server::Op::Script);
        let unrunnable = is_script.then(|| script.library.program(&command.target).err()).flatten();
        let rules = (command.verb.op == Op::Page(page::Op::CheckRules)).then(|| script.library.rules());
        let named = rules.filter(|_| !command.is_open(&command.target)).and_then(|it| it.fault_of(&command.target));
        let unrunnable = unrunnable.or(named);
        let call = script.library.callee(command).err().or(unrunnable).map(|problem| problem.at_key(command.verb.name));
        for problem in stop.faults(secret).into_iter().filter_map(invalid).chain(call) {
            let problem = placed(problem, &stop, script);
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    });
    if !is_whole {
        let fault = format!("the case comes to more than {MOST_STOPS} steps, with its calls and `for_each`");
        problems.push(Problem::new(0, fault, "split it"));
    }
    problems
}

/// Names the case's own step, and the procedure's line where the fault is in one.
fn placed(problem: Problem, Stop { item: (at, item), task, file, .. }: &Stop, script: &Script) -> Problem {
    let problem = match file {
        Some(file) => from_file(file, Problem { line: task.step.line, ..problem }),
        None => problem,
    };
    let is_own = |item: &&Item| item.listed.phase == Phase::Step;
    let step = is_own(item).then(|| script.items[..=*at].iter().filter(is_own).count());
    let problem = Problem { step, line: item.task().map_or(0, |task| task.step.line), ..problem };
    match &item.file {
        Some(file) => from_file(file, problem),
        None => problem,
    }
}

/// A problem of another file, as one of a case that depends on it.
pub fn from_file(file: &str, problem: Problem) -> Problem {
    Problem::new(0, format!("{file}:{}: {problem}", problem.line.max(1)), problem.fix)
}

pub fn examples(document: &Node) -> Result<Option<&[Node]>, Vec<Problem>> {
    let Some(rows) = document.get("examples").filter(|rows| !rows.is_absent()) else { return Ok(None) };
    let is_row = |row: &Node| row.is_map() && row.entries().iter().all(|(_, value)| value.as_text().is_some());
    let (count, steps) = (rows.items().len(), document.get("steps").map_or(0, |steps| steps.items().len()));
    if count > MOST_EXAMPLES || count * steps > MOST_STOPS {
        let fault = format!("`examples` has more than {MOST_EXAMPLES} rows, or comes to more than {MOST_STOPS} steps");
        return Err(vec![Problem::new(rows.line, fault, "spread the rows over several cases").at_key("examples")]);
    }
    if rows.is_list() && rows.items().iter().all(is_row) {
        return Ok(Some(rows.items()).filter(|rows| !rows.is_empty()));
    }
    let fix = "write each row as `- {name: value, other: value}`";
    Err(vec![Problem::new(rows.line, "`examples` must be a list of rows of texts", fix).at_key("examples")])
}
