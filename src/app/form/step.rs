//! One step of the form, with the inputs that the catalogue gives its verb.

use super::extra::{self, Extra};
use super::{as_browsers_hold, lines_of, lookup, one_a_line, relisted};
use crate::case::catalogue::{self, Field, INTERACT, Kind, Op, Verb};
use crate::case::{Node, Problem, Procedure, Step, Value, Written, scalars};
use crate::formats::yaml;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepForm {
    /// Which step of the opened case this one began as.
    pub origin: Option<usize>,
    /// Empty for a step whose verb cannot be told; all its keys are then extras.
    pub verb: String,
    pub target: String,
    /// By the catalogue's keys. A field that is left out is empty, as an unticked box is.
    pub fields: Vec<(String, String)>,
    /// The keys under a call's `with`.
    pub arguments: Vec<Extra>,
    pub extras: Vec<Extra>,
}

const ARGUMENTS: &str = "with";
const FIELD_CALLED_TARGET: &str = "own_target";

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
            arguments: match step.get(ARGUMENTS).filter(|_| takes_arguments(written.map(|written| written.verb))) {
                Some(arguments) => extra::shown(arguments, |_| false),
                None => Vec::new(),
            },
            extras: extra::shown(&step, |key| has_input(written, key)),
        }
    }

    pub(super) fn take_input(&mut self, name: &str, value: String) {
        match name {
            "verb" => self.verb = value,
            "target" => self.target = value,
            FIELD_CALLED_TARGET => self.fields.push(("target".to_owned(), value)),
            _ => match name.split_once("extra.") {
                Some(("with.", name)) => extra::take_input(&mut self.arguments, name, value),
                Some((_, name)) => extra::take_input(&mut self.extras, name, value),
                None => self.fields.push((name.to_owned(), value)),
            },
        }
    }

    /// A verb may have a field that is called as the input of its own target is.
    pub fn input_of(field: &Field) -> &'static str {
        if field.key == "target" { FIELD_CALLED_TARGET } else { field.key }
    }

    /// True for a call's arguments, which have a row each in place of one input.
    pub fn has_rows(field: &Field) -> bool {
        field.kind == Kind::Arguments && field.key == ARGUMENTS
    }

    pub fn known_verb(&self) -> Option<&'static Verb> {
        catalogue::verb(&self.verb)
    }

    pub fn field(&self, key: &str) -> &str {
        lookup(&self.fields, key).unwrap_or_default()
    }

    /// The name of the procedure that the step runs, if it runs one.
    pub fn callee(&self) -> Option<&str> {
        match self.known_verb()? {
            verb if verb.op == Op::LongForm => Some(verb.name),
            verb => takes_arguments(Some(verb)).then(|| self.target.trim()),
        }
    }

    /// Leaves out the rows that nothing was typed into, and adds one for each parameter of the step's procedure.
    pub fn offer(&mut self, procedure: Option<&Procedure>) {
        let is_call = takes_arguments(self.known_verb());
        self.extras.retain(|row| !row.is_blank());
        self.arguments.retain(|row| !row.is_blank());
        let rows = if is_call { &mut self.arguments } else { &mut self.extras };
        for name in procedure.iter().flat_map(|it| &it.parameters).map(|parameter| &parameter.name) {
            if (is_call || name != "target") && rows.iter().all(|row| row.key != *name) {
                rows.push(Extra { key: name.clone(), ..Extra::default() });
            }
        }
    }

    pub fn has_target(&self) -> bool {
        self.known_verb().is_some_and(takes_target)
    }

    /// The step that these inputs mean, if they are valid.
    pub fn read(&self) -> Option<Step> {
        Step::read(&self.apply(None).ok()?).ok()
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
            for dropped in old.iter().flat_map(|old| old.verb.fields).filter(|field| verb.field(field.key).is_none()) {
                step.remove(dropped.key);
            }
            target_key = Written::respell(&mut step, old, verb);
        }
        if self.has_target()
            && (self.target != was.target
                || target_key.is_some_and(|key| new_verb.is_some() && step.get(key).is_none()))
        {
            let is_number = verb.and_then(|verb| verb.target.as_ref()).is_some_and(|it| it.kind == Kind::Position);
            let target = if is_number { Value::unquoted(self.target.trim()).into() } else { Node::text(&self.target) };
            step.set_after(&["type", "nav_action"], target_key.unwrap_or("nav_target"), target);
        }
        // The key of a verb without a target must be there, and hold nothing else.
        if let (Some(verb), Some(key)) = (new_verb.filter(|_| !self.has_target()), target_key) {
            match key == verb.name {
                true => step.set_after(&[], key, Value::unquoted("true").into()),
                false => drop(step.remove(key)),
            }
        }
        if takes_arguments(verb) && self.arguments != was.arguments {
            let mut arguments = step.get(ARGUMENTS).cloned().unwrap_or_default();
            extra::apply(&self.arguments, &mut arguments, |_| false)?;
            match arguments.entries() {
                [] if was.arguments.is_empty() => {}
                [] => drop(step.remove(ARGUMENTS)),
                _ => step.set(ARGUMENTS, arguments),
            }
        }
        for field in fields_of(verb) {
            let is_needed = field.is_required;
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
    let own = verb.map_or(&[][..], |verb| verb.fields).iter().filter(|field| !StepForm::has_rows(field));
    own.chain(catalogue::COMMON_FIELDS).filter(move |field| verb.is_none_or(|verb| verb.name != field.key))
}

/// A verb of the long form may have a target, as its file decides.
fn takes_target(verb: &Verb) -> bool {
    verb.target.is_some() || verb.op == Op::LongForm
}

fn takes_arguments(verb: Option<&Verb>) -> bool {
    verb.is_some_and(|verb| verb.fields.iter().any(StepForm::has_rows))
}

fn has_input(written: Option<Written>, key: &str) -> bool {
    // A verb without a target has no input for the one that a step of the long form may give it.
    let is_stray = |verb: &Verb| key == "nav_target" && !takes_target(verb);
    written.is_some_and(|it| it.owns(key) && !is_stray(it.verb) || it.verb.field(key).is_some())
        || fields_of(written.map(|written| written.verb)).any(|field| field.key == key)
}

fn shown(step: &Node, field: &Field) -> String {
    let Some(node) = step.get(field.key) else { return String::new() };
    let flag = node.as_text().and_then(scalars::flag);
    as_browsers_hold(&match field.kind {
        Kind::Flag if flag == Some(false) && !field.false_counts => String::new(),
        Kind::Flag if flag.is_some() => (flag == Some(true)).to_string(),
        Kind::Data | Kind::Arguments if node.as_text().is_none() => yaml::write(node).trim_end().to_owned(),
        _ if node.is_list() => one_a_line(node),
        _ if node.value == Value::Literal("null".to_owned()) => String::new(),
        _ => node.inline(),
    })
}

fn set(step: &mut Node, field: &Field, typed: &str, is_needed: bool) {
    let node = match field.kind {
        _ if typed.trim().is_empty() && !is_needed => return drop(step.remove(field.key)),
        Kind::Prose if step.get(field.key).is_some_and(Node::is_list) => relisted(step.get(field.key), lines_of(typed)),
        Kind::List => relisted(step.get(field.key), lines_of(typed)),
        Kind::Data | Kind::Arguments => match yaml::read(typed.as_bytes()) {
            Ok(mut node) if node.as_text().is_none() => {
                node.forget_lines();
                node
            }
            _ => Value::unquoted(typed).into(),
        },
        Kind::Text | Kind::Prose | Kind::Name | Kind::Choice(_) => Node::text(typed),
        Kind::Position | Kind::Duration | Kind::Flag => Value::unquoted(typed.trim()).into(),
    };
    step.set(field.key, node);
}
