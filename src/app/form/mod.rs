//! A case as a form shows it, and the case that a filled-in form means.
//!
//! A form is always laid over the document that it was made from, and only inputs that differ from what was shown
//! change anything. So whatever a form cannot show faithfully survives it.

mod emulator;
mod extra;
mod fields;
mod lists;
mod settings;
mod step;

pub use emulator::{EmulatorForm, EntryForm};
pub use extra::Extra;
pub use fields::{CORE_FIELDS, CoreField, Shape, set_core_field};
pub use lists::StepList;
pub use settings::{CASE_SETTINGS, PROCEDURE_SETTINGS, Setting};
pub use step::StepForm;

use crate::case::{Node, Problem, settle_types};
use crate::formats::retype::plain as as_browsers_hold;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseForm {
    /// By [`CoreField::name`]. A field that is left out is not changed.
    pub fields: Vec<(String, String)>,
    pub extras: Vec<Extra>,
    pub steps: Vec<StepForm>,
    /// A list that is left out is not changed.
    pub lists: Vec<StepList>,
    /// A block that is left out is not changed.
    pub emulator: Option<EmulatorForm>,
}

impl CaseForm {
    /// False for a document whose shape only the source editor can repair.
    pub fn can_show(document: &Node) -> bool {
        (document.is_map() || document.is_absent()) && lists::can_show(document, "steps")
    }

    pub fn of(document: &Node) -> Self {
        Self {
            fields: CORE_FIELDS.iter().map(|field| (field.name.to_owned(), field.shown(document))).collect(),
            extras: extra::shown(document, |key| fields::has_input(document, key)),
            steps: lists::shown(document, "steps"),
            lists: StepList::all_of(document),
            emulator: EmulatorForm::of(document),
        }
    }

    /// Reads a form's inputs in page order. `step` starts a step, which owns the `step.…` inputs after it.
    /// `list` starts another list of steps.
    pub fn from_inputs(inputs: &[(String, String)]) -> Self {
        let mut form = Self::default();
        for (name, value) in inputs {
            let value = as_browsers_hold(value);
            let steps = form.lists.last_mut().map_or(&mut form.steps, |list| &mut list.steps);
            if name == "step" {
                steps.push(StepForm { origin: value.parse().ok(), ..StepForm::default() });
            } else if let (Some(name), Some(step)) = (name.strip_prefix("step."), steps.last_mut()) {
                step.take_input(name, value);
            } else if name == "list" {
                form.lists.push(StepList { key: value, ..StepList::default() });
            } else if let ("list.own", Some(list)) = (name.as_str(), form.lists.last_mut()) {
                list.is_own = true;
            } else if let Some(name) = name.strip_prefix("emulator.") {
                form.emulator.get_or_insert_default().take_input(name, value);
            } else if let Some(name) = name.strip_prefix("extra.") {
                extra::take_input(&mut form.extras, name, value);
            } else if CORE_FIELDS.iter().any(|field| field.name == name) {
                form.fields.push((name.clone(), value));
            }
        }
        form
    }

    pub fn field(&self, name: &str) -> &str {
        lookup(&self.fields, name).unwrap_or_default()
    }

    /// The document that this form means, given the one that it was made from.
    pub fn apply(&self, base: &Node) -> Result<Node, Vec<Problem>> {
        let mut document = base.clone();
        let mut problems = Vec::new();
        problems.extend(extra::apply(&self.extras, &mut document, |key| fields::has_input(base, key)).err());
        for field in CORE_FIELDS {
            if let Some(typed) = lookup(&self.fields, field.name).filter(|typed| *typed != field.shown(base)) {
                field.set(&mut document, typed);
            }
        }
        problems.extend(self.emulator.as_ref().and_then(|form| form.apply(base, &mut document).err()));
        problems.extend(lists::apply(&self.steps, base, "steps", &mut document));
        problems.extend(self.lists.iter().flat_map(|list| list.apply(base, &mut document)));
        settle_types(&mut document);
        if problems.is_empty() { Ok(document) } else { Err(problems) }
    }
}

fn lookup<'a>(inputs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    inputs.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
}

/// The typed lines as a list. A line that was there before keeps its node, and so its comments and shape.
fn relisted(old: Option<&Node>, lines: impl IntoIterator<Item = String>) -> Node {
    let mut old: Vec<&Node> = old.map_or(&[][..], Node::items).iter().collect();
    Node::list(lines.into_iter().map(|line| match old.iter().position(|item| as_line(item) == line) {
        Some(at) => old.remove(at).clone(),
        None => Node::text(line),
    }))
}

fn one_a_line(list: &Node) -> String {
    list.items().iter().map(as_line).collect::<Vec<_>>().join("\n")
}

fn as_line(item: &Node) -> String {
    as_browsers_hold(&item.inline()).trim().replace('\n', " ")
}

fn lines_of(text: &str) -> Vec<String> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
