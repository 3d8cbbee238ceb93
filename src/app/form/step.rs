//! One step of the form, with the inputs that the catalogue gives its verb.

use super::extra::{self, Extra};
use super::{as_browsers_hold, lines_of, lookup, one_a_line, relisted};
use crate::case::catalogue::{self, Family, Field, INTERACT, Kind, Verb};
use crate::case::{Node, Problem, Step, Value, Written};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepForm {
    /// Which step of the opened case this one began as.
    pub origin: Option<usize>,
    /// Empty for a step whose verb cannot be told; all its keys are then extras.
    pub verb: String,
    pub target: String,
    /// By the catalogue's keys. A field that is left out is empty, as an unticked box is.
    pub fields: Vec<(String, String)>,
    pub extras: Vec<Extra>,
}

impl StepForm {
    pub fn new(verb: &str) -> Self {
        Self { verb: verb.to_owned(), ..Self::default() }
    }

    pub(super) fn of(step: &Node, origin: Option<usize>) -> Self {
        let step = as_map(step);
        let written = Written::of(&step).ok();
        let target = written.and_then(|written| step.get(written.target_key?));
        Self {
            origin,
            verb: written.map_or("", |written| written.verb.name).to_owned(),
            target: as_browsers_hold(&target.map(Node::inline).unwrap_or_default()),
            fields: fields_of(written.map(|written| written.verb))
                .map(|field| (field.key.to_owned(), shown(&step, field)))
                .collect(),
            extras: extra::shown(&step, |key| has_input(written, key)),
        }
    }

    pub(super) fn take_input(&mut self, name: &str, value: String) {
        match name {
            "verb" => self.verb = value,
            "target" => self.target = value,
            _ => match name.strip_prefix("extra.") {
                Some(name) => extra::take_input(&mut self.extras, name, value),
                None => self.fields.push((name.to_owned(), value)),
            },
        }
    }

    pub fn known_verb(&self) -> Option<&'static Verb> {
        catalogue::verb(&self.verb)
    }

    pub fn field(&self, key: &str) -> &str {
        lookup(&self.fields, key).unwrap_or_default()
    }

    /// A long-form verb that this version cannot run may have a target, as its file decides.
    pub fn has_target(&self) -> bool {
        self.known_verb().is_some_and(|verb| verb.target.is_some() || verb.family == Family::NotRunnable)
    }

    pub(super) fn apply(&self, base: Option<&Node>) -> Result<Node, Problem> {
        let original = base.map_or_else(Node::empty_map, as_map);
        let (old, was) = (Written::of(&original).ok(), Self::of(&original, self.origin));
        let verb = self.known_verb();
        if verb.is_none() && !self.verb.is_empty() {
            return Err(Problem::new(0, format!("there is no verb `{}`", self.verb), "choose one from the list"));
        }
        let mut step = original.clone();
        extra::apply(&self.extras, &mut step, |key| has_input(old, key))?;

        let mut target_key = old.and_then(|old| old.target_key);
        let new_verb = verb.filter(|_| self.verb != was.verb);
        if let Some(verb) = new_verb {
            for dropped in fields_of(old.map(|old| old.verb)).filter(|field| verb.field(field.key).is_none()) {
                step.remove(dropped.key);
            }
            target_key = Written::respell(&mut step, old, verb);
        }
        if self.has_target()
            && (self.target != was.target
                || target_key.is_some_and(|key| new_verb.is_some() && step.get(key).is_none()))
        {
            step.set_after(&["type", "nav_action"], target_key.unwrap_or("nav_target"), Node::text(&self.target));
        }
        for field in fields_of(verb) {
            let is_needed = verb.is_some_and(|verb| verb.fields.iter().any(|own| own.key == field.key));
            if self.field(field.key) != was.field(field.key)
                || is_needed && new_verb.is_some() && step.get(field.key).is_none()
            {
                set(&mut step, field, self.field(field.key), is_needed);
            }
        }
        Ok(match (base, step.entries()) {
            (Some(base), _) if step == original => base.clone(),
            (Some(base), [(key, sentence)]) if !base.is_map() && key == "action" && self.verb == INTERACT => {
                Node { value: sentence.value.clone(), line: base.line }
            }
            _ => step,
        })
    }
}

/// A step that is only a sentence is its `action`.
fn as_map(step: &Node) -> Node {
    match step.is_map() {
        true => step.clone(),
        false => Node { value: Value::Map(vec![("action".to_owned(), step.clone())]), line: step.line },
    }
}

fn fields_of(verb: Option<&'static Verb>) -> impl Iterator<Item = &'static Field> {
    verb.map_or(&[][..], |verb| verb.fields).iter().chain(catalogue::COMMON_FIELDS)
}

fn has_input(written: Option<Written>, key: &str) -> bool {
    written.is_some_and(|written| written.owns(key))
        || fields_of(written.map(|written| written.verb)).any(|field| field.key == key)
}

fn shown(step: &Node, field: &Field) -> String {
    let Some(node) = step.get(field.key) else { return String::new() };
    as_browsers_hold(&match field.kind {
        Kind::Flag if node.as_text().and_then(Step::flag) == Some(true) => "true".to_owned(),
        Kind::Flag => String::new(),
        _ if node.is_list() => one_a_line(node),
        _ if node.value == Value::Literal("null".to_owned()) => String::new(),
        _ => node.inline(),
    })
}

fn set(step: &mut Node, field: &Field, typed: &str, is_needed: bool) {
    let node = match field.kind {
        _ if typed.trim().is_empty() && !is_needed => return drop(step.remove(field.key)),
        Kind::Prose if step.get(field.key).is_some_and(Node::is_list) => relisted(step.get(field.key), lines_of(typed)),
        Kind::Text | Kind::Prose => Node::text(typed),
        Kind::Position | Kind::Duration | Kind::Flag => Value::unquoted(typed.trim()).into(),
    };
    step.set(field.key, node);
}
