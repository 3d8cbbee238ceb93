//! Where a recording starts, and where its steps go.

use crate::case::{Node, Procedure, Step, movable_capture};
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
        if let Some(user) = self.user() {
            recorded.iter_mut().for_each(|step| step.set("as", Node::text(user)));
        }
        if let Some(stale) = self.stale().filter(|_| placement != Placement::Insert) {
            inherit(stale, &mut recorded);
        }
        let mut document = self.document.clone();
        let steps = Node::list(before.iter().cloned().chain(recorded).chain(after.iter().cloned()));
        match document.get_mut("steps") {
            Some(old) => old.value = steps.value,
            None => document.set("steps", steps),
        }
        if self.path.is_procedure() {
            make_draft(&mut document);
        }
        document
    }
}

/// A replaced step's comments stay with the first new step, and what it checked is still checked after the last.
fn inherit(stale: &Node, recorded: &mut [Node]) {
    recorded.iter_mut().take(1).for_each(|first| first.line = stale.line);
    let mut keys = vec!["expected"];
    keys.extend(stale.get("expected").filter(|it| !it.is_absent()).map(|_| "poll"));
    // The first of several steps may change what a condition asks, or be the one that changes the page.
    if recorded.len() == 1 {
        keys.extend(["if", "unless", "wait_for_content_change", "continue_on_error"]);
    }
    let Some(last) = recorded.last_mut() else { return };
    let kept = keys.into_iter().filter_map(|key| Some((key, stale.get(key)?.clone())));
    kept.chain(movable_capture(stale).map(|capture| ("capture", capture))).for_each(|(key, node)| last.set(key, node));
}

/// Nothing may call a draft until someone has approved it.
pub fn make_draft(procedure: &mut Node) {
    procedure.set_after(&["title"], "approved", Node::from_json(&false.into()));
}

fn steps_of(document: &Node) -> &[Node] {
    document.get("steps").map(Node::items).unwrap_or_default()
}
