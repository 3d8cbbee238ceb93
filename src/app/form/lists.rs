//! The lists of steps in a form: `steps`, and those that run around them.

use super::StepForm;
use crate::case::{Node, Problem, Value};

const KEYS: [&str; 3] = ["before", "undo", "after"];

/// `before`, `undo` or `after`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepList {
    pub key: String,
    /// The file has the key. Even an empty list replaces the project's.
    pub is_own: bool,
    pub steps: Vec<StepForm>,
}

/// False for a key that only the source editor can repair.
pub(super) fn can_show(document: &Node, key: &str) -> bool {
    document.get(key).is_none_or(|steps| steps.is_list() || steps.is_absent())
}

pub(super) fn has_input(document: &Node, key: &str) -> bool {
    KEYS.contains(&key) && can_show(document, key)
}

pub(super) fn shown(document: &Node, key: &str) -> Vec<StepForm> {
    steps_of(document, key).iter().enumerate().map(|(at, step)| StepForm::of(step, Some(at))).collect()
}

impl StepList {
    pub(super) fn all_of(document: &Node) -> Vec<Self> {
        let list =
            |key: &str| Self { key: key.into(), is_own: document.get(key).is_some(), steps: shown(document, key) };
        KEYS.into_iter().filter(|key| can_show(document, key)).map(list).collect()
    }

    pub(super) fn apply(&self, base: &Node, document: &mut Node) -> Vec<Problem> {
        let key = self.key.as_str();
        if !has_input(base, key) {
            return Vec::new();
        }
        if !self.is_own {
            document.remove(key);
            return Vec::new();
        }
        if base.get(key).is_none() {
            document.set(key, Node::list([]));
        }
        let in_list = |problem: Problem| Problem::new(0, format!("`{key}` {problem}"), problem.fix).at_key(key);
        apply(&self.steps, base, key, document).into_iter().map(in_list).collect()
    }
}

/// Makes the list under `key` what the forms say.
pub(super) fn apply(forms: &[StepForm], base: &Node, key: &str, document: &mut Node) -> Vec<Problem> {
    let old = steps_of(base, key);
    let mut unused: Vec<bool> = vec![true; old.len()];
    let (mut steps, mut problems) = (Vec::new(), Vec::new());
    for (form, number) in forms.iter().zip(1..) {
        let origin = form.origin.and_then(|at| Some((at, old.get(at)?)));
        match form.apply(origin.map(|(_, step)| step)) {
            Ok(mut step) => {
                // A second use of one origin is a copy, which leaves the comments with the first.
                if !origin.is_some_and(|(at, _)| std::mem::take(&mut unused[at])) {
                    step.forget_lines();
                }
                steps.push(step);
            }
            Err(problem) => problems.push(Problem { step: Some(number), ..problem }),
        }
    }
    if steps != old || steps.iter().zip(old).any(|(new, old)| new.line != old.line) {
        let line = base.get(key).map_or(0, |steps| steps.line);
        document.set(key, Node { value: Value::List(steps), line });
    }
    problems
}

fn steps_of<'a>(document: &'a Node, key: &str) -> &'a [Node] {
    document.get(key).map_or(&[], Node::items)
}
