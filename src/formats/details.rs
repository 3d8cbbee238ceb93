//! How an export keeps what its columns cannot show: as JSON beside them. A cell that someone has edited since wins.

use super::draft::{self, Draft, clean};
use super::json;
use super::role::Role;
use crate::case::catalogue::Op;
use crate::case::{Node, Problem, Step, Value};

/// The parts of a case that have a column or an element of their own.
pub const SHOWN: [Role; 10] = [
    Role::Id,
    Role::Title,
    Role::Section,
    Role::Priority,
    Role::Type,
    Role::Tags,
    Role::Reference,
    Role::Description,
    Role::Preconditions,
    Role::Postconditions,
];
const ORIGIN: &str = "$file";

/// A part of a case as a person reads it.
pub fn shown(role: Role, node: Option<&Node>) -> String {
    let text = match node.filter(|node| !node.is_absent()) {
        Some(list) if list.is_list() && role.is_passage() => {
            list.items().iter().map(Node::inline).collect::<Vec<_>>().join("\n")
        }
        node => node.map(Node::inline).unwrap_or_default(),
    };
    draft::plain_text(text.trim())
}

/// What an import makes of the text that shows `node`.
fn reread(role: Role, node: &Node) -> Option<Node> {
    let mut case = Draft::at(0);
    case.put(role, "", &shown(role, Some(node)), 0);
    case.keys.remove(role.key()?)
}

fn role_of(key: &str) -> Option<Role> {
    SHOWN.into_iter().find(|role| role.key() == Some(key))
}

pub fn of_case(document: &Node, file: &str) -> String {
    let is_hidden = |(key, node): &&(String, Node)| match role_of(key) {
        Some(role) => reread(role, node).as_ref() != Some(node),
        None => key != "steps" || !node.is_list(),
    };
    let hidden = document.entries().iter().filter(is_hidden).cloned();
    as_json(&Value::Map([(ORIGIN.to_owned(), Node::text(file))].into_iter().chain(hidden).collect()).into())
}

pub fn restore(case: &mut Draft, details: &str) {
    let Some(Node { value: Value::Map(entries), .. }) = parse(case, details, case.keys.line) else { return };
    for (key, node) in entries {
        match role_of(&key) {
            _ if key == ORIGIN => case.origin = Some(node.inline()),
            Some(role) if reread(role, &node).as_ref() != case.keys.get(&key) => {}
            _ => case.keys.set(&key, node),
        }
    }
}

/// A step's action, expected result and data as a person reads them.
fn shown_step(step: &Node) -> [String; 3] {
    let summary = || Step::read(step).ok().filter(|it| it.command.verb.op != Op::Interact).map(|it| it.summary());
    let action = step.as_text().or(step.text_at("action")).map(str::to_owned).or_else(summary).unwrap_or_default();
    [
        shown(Role::Action, Some(&Node::text(action))),
        shown(Role::Expected, step.get("expected")),
        shown(Role::Data, step.get("data")),
    ]
}

fn plain_step(texts: &[impl AsRef<str>], line: u32) -> Node {
    let [action, expected, data] = [0, 1, 2].map(|at| clean(texts[at].as_ref()));
    draft::step(&action, &expected, &data, line)
}

/// The action, expected result, data and details of a step. A step in plain English needs no details.
pub fn of_step(step: &Node) -> [String; 4] {
    let texts = shown_step(step);
    let details =
        if plain_step(&texts, 0) == *step && !step.entries().is_empty() { String::new() } else { as_json(step) };
    let [action, expected, data] = texts;
    [action, expected, data, details]
}

/// Adds the step that [`of_step`] gave, or that someone has typed in its place.
pub fn add_step(case: &mut Draft, texts: [&str; 4], line: u32) {
    let typed = plain_step(&texts, line);
    let Some(mut step) = parse(case, texts[3], line) else {
        return case.steps.extend(Some(typed).filter(|step| step.get("action").or(step.get("expected")).is_some()));
    };
    let exported = plain_step(&shown_step(&step), line);
    if typed.get("action") != exported.get("action") || !step.is_map() && typed != exported {
        return case.steps.push(typed);
    }
    for key in ["expected", "data"].into_iter().filter(|key| typed.get(key) != exported.get(key)) {
        step.remove(key);
        typed.get(key).into_iter().for_each(|edited| step.set(key, edited.clone()));
    }
    case.steps.push(Node { line, ..step });
}

fn parse(case: &mut Draft, details: &str, line: u32) -> Option<Node> {
    let read = Some(details.trim()).filter(|text| !text.is_empty()).map(|text| json::read(text.as_bytes()))?;
    let damaged =
        |error| Problem::new(line, format!("what Casebook exported here is damaged: {error}"), "export the case again");
    read.map_err(|error| case.problems.push(damaged(error))).ok()
}

/// XML cannot hold the last two characters of the first plane.
fn as_json(node: &Node) -> String {
    node.to_json().to_string().replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff")
}
