//! The procedures that cases may call, each read once, and the words that a project's sentences may use.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::targets::Targets;
use super::task::Task;
use super::variables::Variables;
use crate::case::catalogue::{Op, server};
use crate::case::{Command, MOST_STEPS, Node, ParameterKind, Problem, Procedure, Step, nearest};
use crate::device::Tree;
use crate::phrase::Vocabulary;
use crate::project::{Environment, PROCEDURES_FOLDER, Procedures, Program, Project, Rules};

/// Calls that each call others can multiply without end.
const DEEPEST: usize = 16;
/// Names this short are a slip away from other words, as `mode` is from `model`.
const SHORT_NAME: usize = 4;

/// A procedure that can be run, as can all that it calls.
#[derive(Debug)]
pub struct Routine {
    pub procedure: Arc<Procedure>,
    pub file: String,
    pub steps: Vec<Task>,
    pub undo: Vec<Task>,
    /// It has `undo` steps, or calls a procedure that has.
    pub has_undo: bool,
    /// Its parameters and what its steps remember, all still without values. They hide the caller's.
    pub locals: Variables,
    /// How many steps a call comes to, and how deep its calls go.
    size: usize,
    depth: usize,
}

#[derive(Debug, Default)]
pub struct Library {
    /// Where scripts are. Only a case that cannot run has none.
    project: Option<Project>,
    pub targets: Arc<Targets>,
    procedures: Arc<Procedures>,
    /// Read when a case that names them is planned.
    pub(super) rules: OnceLock<Rules>,
    pub vocabulary: Arc<Vocabulary>,
    routines: HashMap<String, OnceLock<Box<Result<Routine, Problem>>>>,
    trees: parking_lot::Mutex<HashMap<String, Result<Arc<Tree>, Problem>>>,
    programs: parking_lot::Mutex<HashMap<String, Result<Arc<Program>, Problem>>>,
}

impl Library {
    pub fn new(project: &Project, procedures: Arc<Procedures>, environment: &Environment) -> Self {
        let vocabulary = procedures.vocabulary(environment);
        let routines = procedures.names().map(|name| (name.to_owned(), OnceLock::new())).collect();
        Self {
            project: Some(project.clone()),
            targets: Targets::of(environment).into(),
            procedures,
            rules: OnceLock::new(),
            vocabulary,
            routines,
            trees: Default::default(),
            programs: Default::default(),
        }
    }

    pub fn project(&self) -> &Project {
        self.project.as_ref().expect("a library that cases run with has a project")
    }

    /// What a `tree_file` names, read once.
    pub fn tree(&self, name: &str) -> Result<Arc<Tree>, Problem> {
        self.trees
            .lock()
            .entry(name.to_owned())
            .or_insert_with(|| Tree::named(self.project(), name).map(Arc::new))
            .clone()
    }

    /// What a `script` step names, read once: when its case is planned.
    pub fn program(&self, name: &str) -> Result<Arc<Program>, Problem> {
        let read = || self.project().program(name.trim()).map(Arc::new);
        self.programs.lock().entry(name.trim().to_owned()).or_insert_with(read).clone()
    }

    pub fn needs_page(&self, command: &Command) -> bool {
        match command.verb.op {
            Op::Server(server::Op::Script) => self.program(&command.target).is_ok_and(|it| it.is_for_page()),
            op => matches!(op, Op::Page(_) | Op::Agent(_)),
        }
    }

    /// The single steps that a task comes to, without its conditions and expectations.
    pub fn deeds<'a>(&'a self, task: &'a Task) -> Vec<&'a Task> {
        match (&task.reading, self.callee(&task.step.command)) {
            (Some(Ok(parts)), _) | (None, Ok(Some(Routine { steps: parts, .. }))) => {
                parts.iter().flat_map(|part| self.deeds(part)).collect()
            }
            _ => vec![task],
        }
    }

    pub fn knows(&self, procedure: &str) -> bool {
        self.routines.contains_key(procedure)
    }

    pub fn procedures(&self) -> &Arc<Procedures> {
        &self.procedures
    }

    pub fn rules(&self) -> &Rules {
        self.rules.get_or_init(|| self.project().rules())
    }

    pub fn routine(&self, name: &str) -> Result<&Routine, Problem> {
        self.routine_for(name, &mut Vec::new())
    }

    /// Those that have been asked for.
    pub fn prepared(&self) -> impl Iterator<Item = &Routine> {
        self.routines.values().filter_map(|slot| Result::as_ref(slot.get()?).ok())
    }

    /// `callers` are the procedures on the way here.
    fn routine_for(&self, name: &str, callers: &mut Vec<String>) -> Result<&Routine, Problem> {
        let slot = self.routines.get(name).ok_or_else(|| self.unknown(name))?;
        if let Some(start) = callers.iter().position(|caller| caller == name) {
            let fault = format!("the procedure `{name}` calls itself: {} → {name}", callers[start..].join(" → "));
            return Err(Problem::new(0, fault, "remove one of these calls"));
        }
        if slot.get().is_none() {
            callers.push(name.to_owned());
            let _ = slot.set(self.prepare(name, callers).into());
            callers.pop();
        }
        Result::as_ref(slot.wait()).map_err(Problem::clone)
    }

    fn prepare(&self, name: &str, callers: &mut Vec<String>) -> Result<Routine, Problem> {
        let source = self.procedures.get(name).ok_or_else(|| self.unknown(name))?;
        let file = source.path.as_ref().map_or_else(|| format!("the built-in `{name}`"), ToString::to_string);
        let refuse = |state: &str, fix: String| Err(Problem::new(0, format!("the procedure `{name}` {state}"), fix));
        let procedure = match &source.procedure {
            Err(problems) => {
                let Problem { line, fix, .. } = &problems[0];
                return refuse(&format!("is invalid: {file}:{}: {}", line.max(&1), problems[0]), fix.clone());
            }
            Ok(it) if !it.is_enabled => return refuse("is disabled", format!("enable it in {file}")),
            Ok(it) if !it.is_approved => {
                return refuse(
                    "is not approved",
                    format!("approve the draft on its page, or set `approved: true` in {file}"),
                );
            }
            Ok(it) if it.steps.is_empty() => return refuse("has no steps", format!("add them in {file}")),
            Ok(_) if callers.len() > DEEPEST * 4 => return refuse("is too deep within calls", "call it sooner".into()),
            Ok(procedure) => procedure.clone(),
        };
        let tasks = |steps: &[Step]| steps.iter().map(|step| Task::of(step, &self.vocabulary)).collect::<Vec<_>>();
        let (steps, undo) = (tasks(&self.framed(&procedure.preconditions, &procedure.steps)), tasks(&procedure.undo));
        let (mut has_undo, mut size, mut depth) = (!undo.is_empty(), 0, 1);
        for task in steps.iter().chain(&undo).flat_map(Task::with_parts) {
            size += 1;
            if let Some(callee) = self.callee_for(&task.step.command, callers)? {
                (has_undo, size, depth) =
                    (has_undo || callee.has_undo, size + callee.size, depth.max(callee.depth + 1));
            }
        }
        if size > MOST_STEPS || depth > DEEPEST {
            let limits = format!("comes to more than {MOST_STEPS} steps, or {DEEPEST} calls within calls");
            return refuse(&limits, "make it smaller".into());
        }
        let mut locals = Variables::default();
        procedure.parameters.iter().for_each(|parameter| locals.expect(&parameter.name));
        self.announce(steps.iter().chain(&undo), &mut locals);
        Ok(Routine { procedure, file, steps, undo, has_undo, locals, size, depth })
    }

    /// The steps of a procedure or a setup, after those of its preconditions that can be checked.
    pub fn framed(&self, preconditions: &[String], steps: &[Step]) -> Vec<Step> {
        let checks = preconditions.iter().map(|sentence| Step::expecting(sentence, 0));
        checks
            .filter(|check| Task::of(check, &self.vocabulary).unread().is_none())
            .chain(steps.iter().cloned())
            .collect()
    }

    fn unknown(&self, name: &str) -> Problem {
        let meant = nearest(name, self.procedures.names());
        let fix = meant.map_or_else(|| format!("add {PROCEDURES_FOLDER}/{name}.yaml"), |it| format!("write `{it}`"));
        Problem::new(0, format!("there is no procedure `{name}`"), fix)
    }

    /// What a command calls. A verb of the long form that has no procedure is no fault of its file: it blocks its step.
    pub fn callee(&self, command: &Command) -> Result<Option<&Routine>, Problem> {
        self.callee_for(command, &mut Vec::new())
    }

    fn callee_for(&self, command: &Command, callers: &mut Vec<String>) -> Result<Option<&Routine>, Problem> {
        let is_long_form = command.verb.op == Op::LongForm;
        match command.callee() {
            Some(name) if !is_long_form || self.routines.contains_key(name) => {
                let routine = self.routine_for(name, callers)?;
                if is_long_form { routine.check_keys(command) } else { routine.check_call(command) }?;
                Ok(Some(routine))
            }
            _ => Ok(None),
        }
    }

    /// The procedures that a task calls itself.
    pub fn callees<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Routine> {
        task.with_parts().filter_map(|task| self.callee(&task.step.command).ok().flatten())
    }

    /// A procedure's tasks, and those of all that it calls.
    pub fn all_tasks<'a>(&'a self, routine: &'a Routine) -> Box<dyn Iterator<Item = &'a Task> + 'a> {
        let inner = routine.steps.iter().flat_map(|task| self.callees(task)).flat_map(|callee| self.all_tasks(callee));
        Box::new(routine.steps.iter().flat_map(Task::with_parts).chain(inner))
    }

    /// Tells `variables` the names that these tasks are to remember.
    pub fn announce<'a>(&self, tasks: impl Iterator<Item = &'a Task>, variables: &mut Variables) {
        for command in tasks.flat_map(Task::with_parts).map(|task| &task.step.command) {
            let returned = self.callee(command).ok().flatten().into_iter().flat_map(|it| &it.procedure.returns);
            command.remembered_names().chain(returned.map(String::as_str)).for_each(|name| variables.expect(name));
            if command.verb.name == "script" {
                variables.expect_any();
            }
        }
    }

    /// A command's own passwords, and its arguments for secret parameters.
    pub fn passwords_in<'a>(&'a self, command: &'a Command) -> Vec<&'a str> {
        let mut passwords = command.passwords();
        if let Some(routine) = command.callee().and_then(|name| self.routine(name).ok()) {
            let secrets = routine.procedure.parameters.iter().filter(|it| it.kind == ParameterKind::Secret);
            passwords.extend(secrets.filter_map(|it| arguments_of(command).text_at(&it.name)));
        }
        passwords
    }
}

impl Routine {
    /// Each parameter's argument or default, as written.
    pub fn arguments(&self, command: &Command) -> Result<BTreeMap<&str, Node>, Problem> {
        let target = Some(&command.target).filter(|target| command.verb.op == Op::LongForm && !target.is_empty());
        let mut arguments = BTreeMap::new();
        for parameter in &self.procedure.parameters {
            let name = parameter.name.as_str();
            let given = target.filter(|_| name == "target").map(Node::text);
            let value = given.or_else(|| arguments_of(command).get(name).or(parameter.default.as_ref()).cloned());
            let lacking = || {
                let (key, fix) = match (command.verb.op, name) {
                    (Op::LongForm, "target") => ("nav_target", "add a `nav_target:` line to this step".to_owned()),
                    (Op::LongForm, _) => (name, format!("add a `{name}:` line to this step")),
                    _ => (name, format!("add `{name}:` under `with`")),
                };
                Problem::new(0, format!("the procedure `{}` needs `{key}`", self.procedure.name), fix)
            };
            arguments.insert(name, value.ok_or_else(lacking)?);
        }
        Ok(arguments)
    }

    /// The long form may have keys of any name, but a check would go on without an argument that is misspelt.
    fn check_keys(&self, command: &Command) -> Result<(), Problem> {
        let Procedure { name, parameters, verifies, .. } = &*self.procedure;
        let lacking = || parameters.iter().map(|it| it.name.as_str()).filter(|it| command.fields.get(it).is_none());
        for (key, _) in command.fields.entries().iter().filter(|(key, _)| self.procedure.parameter(key).is_none()) {
            let fix = match nearest(key, lacking().filter(|it| *verifies && it.len() > SHORT_NAME)) {
                Some(meant) => format!("write `{meant}`"),
                None if key == "expect_state" => "start a new step with `- expect_state:`".to_owned(),
                None => continue,
            };
            return Err(Problem::new(0, format!("`{name}` takes no `{key}`, so its check would be dropped"), fix));
        }
        Ok(())
    }

    /// An argument that nothing takes, or a value that nothing returns, would be dropped in silence.
    fn check_call(&self, command: &Command) -> Result<(), Problem> {
        let Procedure { name, parameters, returns, .. } = &*self.procedure;
        let mut given = command.data("with").entries().iter();
        if let Some((stranger, _)) = given.find(|(given, _)| self.procedure.parameter(given).is_none()) {
            let meant = nearest(stranger, parameters.iter().map(|parameter| parameter.name.as_str()));
            let fix =
                meant.map_or_else(|| format!("remove it, or add it to {}", self.file), |it| format!("write `{it}`"));
            return Err(Problem::new(0, format!("the procedure `{name}` has no parameter `{stranger}`"), fix));
        }
        let (remember, returns) =
            (command.data("remember"), returns.iter().map(String::as_str).collect::<HashSet<_>>());
        let is_returned = |(_, theirs): &(String, Node)| theirs.as_text().is_some_and(|it| returns.contains(it.trim()));
        if !remember.is_absent() && (!remember.is_map() || !remember.entries().iter().all(is_returned)) {
            let fault = format!("`remember` must map names to values that `{name}` returns");
            return Err(Problem::new(0, fault, format!("write `mine: theirs`, and see `returns` in {}", self.file)));
        }
        self.arguments(command).map(drop)
    }
}

fn arguments_of(command: &Command) -> &Node {
    if command.verb.op == Op::LongForm { &command.fields } else { command.data("with") }
}
