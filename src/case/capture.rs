//! A capture, as a step or as a declaration on another step.

use std::str::FromStr;

use super::{Command, Node, Problem, Step, Written, nearest};

pub const CAPTURE: &str = "capture";
const OWN_KEYS: [&str; 5] = ["kind", "target", "mask", "variation", "threshold"];
const STEP_KEYS: [&str; 5] = ["name", "in", "nth", "timeout", "continue_on_error"];
const LONGEST_NAME: usize = 120;

/// How many pixels may differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    Pixels(u64),
    Share(f64),
}

impl Threshold {
    pub fn admits(self, differing: u64, all: u64) -> bool {
        match self {
            Self::Pixels(most) => differing <= most,
            Self::Share(most) => differing as f64 <= all as f64 * most,
        }
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let share = match text.strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().map(|percent: f64| percent / 100.0),
            None => text.parse().ok(),
        };
        let pixels = text.trim_end_matches("px").trim().parse().ok().map(Self::Pixels);
        (pixels.or_else(|| share.filter(|share| (0.0..1.0).contains(share)).map(Self::Share)))
            .ok_or("a number of pixels such as `50px`, or a share below the whole such as `0.1%`")
    }
}

/// The capture that a step of another verb declares, as a step of its own.
pub(super) fn declared(node: &Node, written: &Written) -> Result<Option<Step>, Problem> {
    let Some(declaration) = declaration_in(node, written) else { return Ok(None) };
    let mut step = Node { line: declaration.line, ..Node::empty_map() };
    let name = if declaration.is_map() { declaration.get("name") } else { Some(declaration) };
    let nameless = || Problem::new(declaration.line, "this capture has no name", "add `name:` under it");
    step.set(CAPTURE, name.ok_or_else(nameless).map_err(|problem| problem.at_key(CAPTURE))?.clone());
    for (key, value) in beside(node, *written).chain(declaration.entries()) {
        let known = OWN_KEYS.into_iter().chain(STEP_KEYS);
        if known.clone().all(|known| known != key) {
            let fix = nearest(key, known).map_or_else(|| "remove it".to_owned(), |meant| format!("write `{meant}`"));
            return Err(Problem::new(value.line, format!("a capture has no key `{key}`"), fix).at_key(CAPTURE));
        }
        if key != "name" {
            step.set(key, value.clone());
        }
    }
    Step::read(&step).map(Some).map_err(|problem| problem.at_key(CAPTURE))
}

/// What a step declares under `capture`, together with the capture's keys beside it, so that another step can take it.
pub fn movable_capture(node: &Node) -> Option<Node> {
    let written = Written::of(node).ok()?;
    let mut whole = declaration_in(node, &written)?.clone();
    for (key, value) in beside(node, written) {
        if !whole.is_map() {
            let name = std::mem::replace(&mut whole, Node::empty_map());
            whole.set("name", name);
        }
        if whole.get(key).is_none() {
            whole.set(key, value.clone());
        }
    }
    Some(whole)
}

fn declaration_in<'a>(node: &'a Node, written: &Written) -> Option<&'a Node> {
    node.get(CAPTURE).filter(|it| written.verb.name != CAPTURE && !it.is_absent())
}

fn beside(node: &Node, written: Written) -> impl Iterator<Item = &(String, Node)> {
    let is_own = move |key: &str| OWN_KEYS.contains(&key) && !written.owns(key) && written.verb.field(key).is_none();
    node.entries().iter().filter(move |(key, _)| is_own(key))
}

/// True for `capture` after the `action` of a step that has no other verb: the sentence is done, and then captured.
pub(super) fn follows_sentence(step: &Node) -> bool {
    let place = |key: &str| step.entries().iter().position(|(name, node)| name == key && !node.is_absent());
    place("action").zip(place(CAPTURE)).is_some_and(|(action, capture)| action < capture)
}

pub(super) fn validate(command: &Command) -> Result<(), Problem> {
    let refuse = |key: &str, fault: String, fix: &str| Err(Problem::new(0, fault, fix).at_key(key));
    let closed = |key| command.optional(key).map(str::trim).filter(|text| !command.is_open(text));
    let name = Some(command.target.trim()).filter(|name| !command.is_open(name));
    for (key, text) in [(CAPTURE, name), ("variation", closed("variation"))] {
        if let Some(text) = text.filter(|text| !is_file_name(text) || key != CAPTURE && text.contains('/')) {
            let fix = "use at most 120 bytes, none of \\ : * ? \" < > | # @, and no `.` or `_` at the start";
            return refuse(key, format!("`{text}` cannot be part of a baseline's file name"), fix);
        }
    }
    if let Some((text, Err(form))) = closed("threshold").map(|text| (text, text.parse::<Threshold>())) {
        return refuse("threshold", format!("`threshold` cannot be `{text}`"), &format!("write {form}"));
    }
    match (closed("kind").map(|kind| kind.eq_ignore_ascii_case("element")), command.optional("target")) {
        (Some(true), None) => refuse("kind", "`kind: element` needs `target`".into(), "add the element's label"),
        (Some(false), Some(_)) => refuse("kind", "only an element has a `target`".into(), "write `kind: element`"),
        _ => Ok(()),
    }
}

/// Without a `target`, `in` names the region to capture. Neither it nor `nth` has a meaning for the window or the page.
pub(super) fn refuse_idle_place(step: &Step) -> Result<(), Problem> {
    let command = &step.command;
    let (key, fix) = match (&step.within, step.nth) {
        _ if command.verb.name != CAPTURE || command.optional("target").is_some() => return Ok(()),
        (Some(_), _) if command.optional("kind").is_some() => ("in", "remove `kind` to capture that region"),
        (None, Some(_)) => ("nth", "add `target` or `in`, or remove `nth`"),
        _ => return Ok(()),
    };
    Err(Problem::new(step.line, format!("this capture would ignore `{key}`"), fix).at_key(key))
}

/// On any system that the project may be checked out on. Slashes make folders.
fn is_file_name(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name == name.trim() && !name.starts_with(['.', '_']);
    let is_banned = |character: char| character.is_control() || "\\:*?\"<>|#@".contains(character);
    text.len() <= LONGEST_NAME && text.split('/').all(is_name) && !text.contains(is_banned)
}
