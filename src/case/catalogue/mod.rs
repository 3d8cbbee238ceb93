//! Every verb, declared once. Validation, the form's inputs and the reference page derive from here.

pub mod agent;
pub mod device;
mod field;
pub mod flow;
mod inspection;
mod long_form;
pub mod page;
pub mod server;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use field::{COMMON_FIELDS, Field, Kind};
pub use long_form::{GENERAL_ACTIONS, Group, MEASUREMENTS, PORTAL_ACTIONS, PRECONDITIONS, step_groups};

use super::{Command, Problem};

pub const INTERACT: &str = "interact";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Action,
    /// Verifies itself, so `expected` text that nothing can read is only a label.
    Check,
    PlainEnglish,
}

/// What the runner does for a verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Page(page::Op),
    Server(server::Op),
    Device(device::Op),
    Flow(flow::Op),
    Agent(agent::Op),
    /// Calls the procedure that has the verb's name.
    LongForm,
    /// Reads the step's `action`.
    Interact,
}

#[derive(Debug)]
pub struct Verb {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub family: Family,
    pub op: Op,
    /// What the verb's own key holds.
    pub target: Option<Field>,
    /// Keys that the verb takes beside its target.
    pub fields: &'static [Field],
    /// Finds what the kinds of its fields do not. It is given the command as written, and again with variables replaced.
    pub(super) validate: fn(&Command) -> Result<(), Problem>,
}

impl PartialEq for Verb {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Verb {
    const fn action(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Self {
        Self { name, label, help, family: Family::Action, op, target: None, fields: &[], validate: |_| Ok(()) }
    }

    const fn check(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Self {
        Self { family: Family::Check, ..Self::action(name, label, op, help) }
    }

    const fn of(self, target: Field) -> Self {
        Self { target: Some(target), ..self }
    }

    const fn with(self, fields: &'static [Field]) -> Self {
        Self { fields, ..self }
    }

    const fn validated_by(self, validate: fn(&Command) -> Result<(), Problem>) -> Self {
        Self { validate, ..self }
    }

    /// True if the verb can be a step's key.
    pub fn has_short_form(&self) -> bool {
        !matches!(self.op, Op::LongForm | Op::Interact | Op::Agent(agent::Op::AiStep))
    }

    /// The verb's own fields, then those that any step takes.
    pub fn all_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.fields.iter().chain(COMMON_FIELDS)
    }

    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.all_fields().find(|field| field.key == key)
    }

    /// The heading that menus list the verb under.
    pub fn group(&self) -> &'static str {
        match (self.op, self.family) {
            (Op::Page(_), Family::Check) => "Check the page",
            (Op::Page(_), _) => "Act on the page",
            (Op::Device(_), _) => "Device",
            (Op::Flow(_) | Op::Agent(_) | Op::Interact, _) => "Flow",
            (Op::LongForm, _) => step_groups().find(|group| group.has(self.name)).map_or("", |group| group.title),
            _ => "On the server",
        }
    }
}

const HINT: Field = Field::optional("nav_target", "Target hint", Kind::Text, "What a model should look for");

static OTHERS: &[Verb] = &[Verb {
    family: Family::PlainEnglish,
    ..Verb::action(INTERACT, "Plain English", Op::Interact, "A step in your own words.").with(&[HINT])
}];

/// The verbs with a short form, and plain English.
pub fn verbs() -> impl Iterator<Item = &'static Verb> + Clone {
    [page::VERBS, inspection::VERBS, server::VERBS, device::VERBS, flow::VERBS, agent::VERBS, OTHERS]
        .into_iter()
        .flatten()
}

/// Those, and the further names that `type` or `nav_action` may hold.
pub fn all() -> impl Iterator<Item = &'static Verb> + Clone {
    verbs().chain(long_form::VERBS.iter().filter(|long| verbs().all(|verb| verb.name != long.name)))
}

pub fn verb(name: &str) -> Option<&'static Verb> {
    static BY_NAME: LazyLock<HashMap<&str, &Verb>> = LazyLock::new(|| all().map(|verb| (verb.name, verb)).collect());
    BY_NAME.get(name).copied()
}

/// The verb that a step's key names in the short form.
pub fn short_verb(key: &str) -> Option<&'static Verb> {
    verb(key).filter(|verb| verb.has_short_form())
}
