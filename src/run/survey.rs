//! Goes through all that a case may do, into its procedures, without doing any of it.

use super::script::{Item, Script};
use super::task::{Task, Test};
use super::variables::{Fault, SecretLookup, Variables};

/// The variable that `for_each` sets.
pub const ITEM: &str = "item";
pub const MOST_REPEATS: usize = 1000;
/// Calls and lists multiply, so a short file could keep a save or a run busy for days.
pub const MOST_STOPS: usize = 250_000;

/// Tells whether the walk may go deeper.
type Visit<'a> = &'a mut dyn FnMut(Stop) -> bool;

pub struct Stop<'a> {
    /// The case's item that leads here, and its index.
    pub item: (usize, &'a Item),
    pub task: &'a Task,
    /// The file of the procedure that the task is in, if it is in one.
    pub file: Option<&'a str>,
    /// As far as they are known beforehand.
    pub variables: &'a Variables,
}

/// False if there were more than [`MOST_STOPS`]. Beyond them, it goes into no call or list.
pub fn walk(script: &Script, secret: SecretLookup, visit: &mut dyn FnMut(Stop)) -> bool {
    let mut stops = 0;
    let mut counting = |stop: Stop| {
        visit(stop);
        stops += 1;
        stops <= MOST_STOPS
    };
    for (at, item) in script.items.iter().enumerate() {
        if let Some(task) = item.task() {
            let start = Stop { item: (at, item), task, file: None, variables: &script.variables };
            walk_from(start, script, secret, &mut counting);
        }
    }
    stops <= MOST_STOPS
}

/// A case's own list is gone through item by item. Lists within lists would multiply, so theirs are left open.
fn walk_from(stop: Stop, script: &Script, secret: SecretLookup, visit: Visit) {
    let Some(list) = &stop.task.step.for_each else {
        walk_into(stop, script, secret, visit);
        return;
    };
    let known = stop.variables.expand_node(list, secret).ok().filter(|_| stop.file.is_none()).unwrap_or_default();
    let mut variables = stop.variables.clone();
    variables.expect(ITEM);
    walk_into(Stop { variables: &variables, ..stop }, script, secret, visit);
    for item in known.items().iter().take(MOST_REPEATS) {
        variables.remember(ITEM, item.clone());
        if !walk_into(Stop { variables: &variables, ..stop }, script, secret, visit) {
            break;
        }
    }
}

fn walk_into(stop: Stop, script: &Script, secret: SecretLookup, visit: Visit) -> bool {
    let goes_on = visit(Stop { ..stop });
    stop.task.parts().for_each(|task| walk_from(Stop { task, ..stop }, script, secret, visit));

    let command = &stop.task.step.command;
    let Some(routine) = script.library.callee(command).ok().flatten().filter(|_| goes_on) else { return goes_on };
    let Ok(arguments) = routine.arguments(command) else { return true };
    let mut variables = stop.variables.clone();
    variables.shadow(&routine.locals);
    for (name, written) in arguments {
        stop.variables.expand_node(&written, secret).into_iter().for_each(|value| variables.remember(name, value));
    }
    for task in routine.steps.iter().chain(&routine.undo) {
        walk_from(Stop { task, file: Some(&routine.file), variables: &variables, ..stop }, script, secret, visit);
    }
    true
}

impl Stop<'_> {
    /// What keeps each of the task's own texts from being expanded.
    pub fn faults(&self, secret: SecretLookup) -> Vec<Fault> {
        fn texts<'a>(node: &'a crate::case::Node, found: &mut Vec<&'a str>) {
            found.extend(node.as_text());
            node.items().iter().chain(node.entries().iter().map(|(_, node)| node)).for_each(|node| texts(node, found));
        }
        let step = &self.task.step;
        let mut found = vec![step.command.target.as_str()];
        found.extend(step.within.as_deref().into_iter().chain(step.user.as_deref()));
        // The other keys of a long-form step count only where a parameter takes them, which the runner finds out.
        let fields = (step.command.verb.op != crate::case::catalogue::Op::LongForm).then_some(&step.command.fields);
        fields.into_iter().chain(&step.for_each).for_each(|node| texts(node, &mut found));
        for test in self.task.only_if.iter().chain(&self.task.unless) {
            match test {
                Test::Comparison { left, right, .. } => found.extend([left.as_str(), right]),
                Test::Value(reference) => found.push(reference),
                Test::Check(_) => {}
            }
        }
        let mut faults: Vec<_> =
            found.into_iter().filter_map(|text| self.variables.expand(text, secret).err()).collect();
        let name = step.command.target.trim();
        if step.command.verb.name == "compare" && self.variables.knows(name) {
            let (fault, fix) =
                (format!("this compares the word `{name}`, not the variable"), format!("write `${{{name}}}`"));
            faults.push(Fault::Invalid { fault, fix });
        }
        faults
    }
}
