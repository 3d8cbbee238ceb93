//! Where a recording starts, and where its steps go.

use super::inheritance::{generalise, inherit, recognise};
use crate::case::{Node, Parameter, Procedure, Step};
use crate::project::ProjectPath;

/// The case or the procedure that a recording continues.
#[derive(Debug, Clone)]
pub struct Outset {
    /// It need not exist. Its folder's setups run first.
    pub path: ProjectPath,
    pub document: Node,
    /// How many of its steps are replayed.
    pub position: usize,
    /// What is opened after them.
    pub address: Option<String>,
}

/// What becomes of the step at which the recording began.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Placement {
    Insert,
    ReplaceStep,
    ReplaceRest,
}

impl Outset {
    /// Before the step of this number, or else after the last.
    pub fn new(path: ProjectPath, document: Node, step: Option<usize>, address: &str) -> Result<Self, String> {
        let count = steps_of(&document).len();
        let position = match step {
            None => count,
            Some(number) if (1..=count).contains(&number) => number - 1,
            Some(number) => return Err(format!("`{path}` has no step {number}, but {count} in all.")),
        };
        let address = Some(address.trim().to_owned()).filter(|address| !address.is_empty());
        Ok(Self { path, document, position, address })
    }

    pub fn replayed(&self) -> &[Node] {
        &steps_of(&self.document)[..self.position]
    }

    /// The step that is recorded anew.
    pub fn stale(&self) -> Option<&Node> {
        steps_of(&self.document).get(self.position)
    }

    pub fn stale_summary(&self) -> Option<String> {
        self.stale().map(|node| Step::read(node).map_or_else(|_| node.inline(), |step| step.summary()))
    }

    pub(super) fn user(&self) -> Option<&str> {
        self.stale()?.text_at("as")
    }

    /// A procedure is replayed as a case whose variables are the defaults of its parameters.
    pub(super) fn as_case(&self) -> Node {
        let (mut case, mut variables) = (self.document.clone(), Node::empty_map());
        if let Some(procedure) = Procedure::read(&case, self.path.stem()).ok().filter(|_| self.path.is_procedure()) {
            procedure.parameters.iter().for_each(|it| variables.set(&it.name, it.default.clone().unwrap_or_default()));
            case.set("variables", variables);
        }
        case
    }

    /// The document with the recorded steps in it. A procedure becomes a draft.
    pub fn with(&self, mut recorded: Vec<Node>, placement: Placement) -> Node {
        let (before, rest) = steps_of(&self.document).split_at(self.position);
        let after = match placement {
            Placement::Insert => rest,
            Placement::ReplaceStep => rest.get(1..).unwrap_or_default(),
            Placement::ReplaceRest => &[],
        };
        if let (Placement::ReplaceRest, [_, later @ ..], [_, others @ ..]) = (placement, rest, &mut recorded[..]) {
            recognise(later, others);
        }
        if let Some(user) = self.user() {
            recorded.iter_mut().for_each(|step| step.set("as", Node::text(user)));
        }
        if let Some(stale) = self.stale().filter(|_| placement != Placement::Insert) {
            inherit(stale, &mut recorded);
        }
        let mut document = self.document.clone();
        set_steps(&mut document, before.iter().cloned().chain(recorded).chain(after.iter().cloned()));
        if self.path.is_procedure() {
            make_draft(&mut document);
        }
        document
    }

    /// The procedure that the stale step calls.
    pub fn callee(&self) -> Option<String> {
        Step::read(self.stale()?).ok()?.command.callee().map(str::to_owned)
    }

    /// That procedure as a draft with the recorded steps for its own, and its parameters where they typed the arguments.
    pub fn callee_with(&self, mut procedure: Node, mut recorded: Vec<Node>) -> Node {
        let command = self.stale().and_then(|stale| Step::read(stale).ok()).map(|step| step.command);
        let parameters = Procedure::read(&procedure, "").map(|it| it.parameters).unwrap_or_default();
        let argument = |parameter: &Parameter| {
            let given =
                command.as_ref().and_then(|it| it.data("with").get(&parameter.name).or(it.fields.get(&parameter.name)));
            Some((parameter.name.clone(), given.or(parameter.default.as_ref())?.clone()))
        };
        generalise(&mut recorded, &parameters.iter().filter_map(argument).collect::<Vec<_>>());
        if !recorded.iter().any(|step| Step::read(step).is_ok_and(|step| step.command.is_check())) {
            procedure.remove("verifies");
        }
        set_steps(&mut procedure, recorded);
        make_draft(&mut procedure);
        procedure
    }
}

/// Nothing may call a draft until someone has approved it.
pub fn make_draft(procedure: &mut Node) {
    procedure.set_after(&["title"], "approved", Node::from_json(&false.into()));
}

fn set_steps(document: &mut Node, steps: impl IntoIterator<Item = Node>) {
    let line = document.get("steps").map_or(0, |old| old.line);
    document.set("steps", Node { line, ..Node::list(steps) });
}

fn steps_of(document: &Node) -> &[Node] {
    document.get("steps").map(Node::items).unwrap_or_default()
}
