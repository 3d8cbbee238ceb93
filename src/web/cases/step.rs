//! One step of the form, with the inputs of its verb and of the procedure that it runs.

use std::sync::Arc;

use askama::Template;

use super::readings::{Reading, explain};
use crate::app::form::{CaseForm, Extra, StepForm};
use crate::case::catalogue::{self, Field, Kind};
use crate::case::{Parameter, Problem, Procedure};
use crate::project::Procedures;
use crate::run::Explanation;
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "cases/step.html")]
pub struct StepRow<'a> {
    step: StepForm,
    procedure: Option<Arc<Procedure>>,
    problem: Option<&'a Problem>,
    explanation: Explanation,
    can_edit: bool,
    /// A closed step has inputs only for the details that it has, which keeps a long case light.
    is_open: bool,
}

impl<'a> StepRow<'a> {
    pub fn new(step: StepForm, procedures: &Procedures, problem: Option<&'a Problem>, can_edit: bool) -> Self {
        let procedure = step.callee().and_then(|name| procedures.valid(name).cloned());
        let row = Self { step, procedure, problem, explanation: Explanation::default(), can_edit, is_open: false };
        if problem.is_some() { row.opened() } else { row }
    }

    pub fn with(self, explanation: Explanation) -> Self {
        Self { explanation, ..self }
    }

    fn opened(mut self) -> Self {
        self.step.offer(self.procedure.as_deref());
        Self { is_open: true, ..self }
    }

    fn is_plain(&self) -> bool {
        [catalogue::INTERACT, "ai_step"].contains(&self.step.verb.as_str())
    }

    fn target_field(&self) -> Option<&'static Field> {
        self.step.known_verb()?.target.as_ref()
    }

    /// The form has a list of what it may name.
    fn has_offered_target(&self) -> bool {
        matches!(self.step.verb.as_str(), "check_rules" | "script") && !self.step.target.contains('\n')
    }

    fn shows_target(&self) -> bool {
        let is_taken = self.procedure.as_ref().is_none_or(|procedure| procedure.parameter("target").is_some());
        self.step.has_target() && (is_taken || !self.step.target.is_empty())
    }

    fn verb_fields(&self) -> impl Iterator<Item = &'static Field> {
        self.step.known_verb().into_iter().flat_map(|verb| verb.fields).filter(|field| !StepForm::has_rows(field))
    }

    /// Those that stand on the step's first line.
    fn own_fields(&self) -> impl Iterator<Item = &'static Field> {
        self.verb_fields().filter(|field| field.is_required)
    }

    /// A plain-English step has its `action` on the first line.
    fn further_fields(&self) -> impl Iterator<Item = &'static Field> {
        let is_shown = |field: &&Field| self.is_open || !self.step.field(field.key).is_empty();
        let common = catalogue::COMMON_FIELDS.iter().filter(|field| !(self.is_plain() && field.key == "action"));
        let common = common.filter(|field| field.key != self.step.verb);
        self.verb_fields().filter(|field| !field.is_required).chain(common).filter(is_shown)
    }

    /// A box cannot hold a variable, or tell `false` from nothing.
    fn is_tick_box(&self, field: &Field) -> bool {
        field.kind == Kind::Flag && !field.false_counts && matches!(self.step.field(field.key), "" | "true")
    }

    fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.procedure.as_ref()?.parameter(name)
    }

    /// Each row of a key and a value, with the prefix of its inputs' names and whether a parameter takes it.
    fn rows(&self) -> impl Iterator<Item = (&'static str, &Extra, bool)> {
        let is_call = self.step.verb == "call";
        let arguments = self.step.arguments.iter().filter(move |_| is_call);
        (arguments.map(|row| ("step.with.", row, self.parameter(&row.key).is_some()))).chain(
            self.step.extras.iter().map(move |row| ("step.", row, !is_call && self.parameter(&row.key).is_some())),
        )
    }

    fn arguments(&self) -> impl Iterator<Item = (&'static str, &Extra)> {
        self.rows().filter_map(|(prefix, row, is_taken)| is_taken.then_some((prefix, row)))
    }

    fn other_keys(&self) -> impl Iterator<Item = (&'static str, &Extra)> {
        self.rows().filter_map(|(prefix, row, is_taken)| (!is_taken).then_some((prefix, row)))
    }

    fn parameter_help(&self, name: &str) -> String {
        self.parameter(name).map_or("Target".into(), help_for)
    }

    fn is_guilty(&self, key: &str) -> bool {
        let guilty = self.problem.and_then(|problem| problem.key.as_deref());
        guilty.is_some_and(|guilty| {
            guilty == key || key == "target" && (guilty == self.step.verb || guilty == "nav_target")
        })
    }
}

/// What the empty input of a parameter says.
pub fn help_for(Parameter { help, default, choices, .. }: &Parameter) -> String {
    let help = if help.is_empty() { &choices.join(", ") } else { help };
    match default.as_ref().map(|default| default.inline()) {
        None if help.is_empty() => "Needed".into(),
        Some(default) if !default.is_empty() => format!("{help} ({default} by default)").trim().into(),
        _ if help.is_empty() => "Optional".into(),
        _ => help.clone(),
    }
}

fn spans_lines(field: &Field) -> bool {
    field.kind == Kind::Prose || field.kind.is_structured()
}

fn choices(field: &Field) -> Option<&'static [&'static str]> {
    match field.kind {
        Kind::Choice(words) => Some(words),
        Kind::Flag => Some(&["true", "false"]),
        _ => None,
    }
}

/// The choices other than the present one, and none at all.
fn others<'a>(words: &'a [&'a str], chosen: &'a str) -> impl Iterator<Item = &'a str> {
    words.iter().copied().chain([""]).filter(move |word| *word != chosen)
}

/// A step's row again, with all the inputs of the verb that it has now.
pub async fn row(visit: Visit, inputs: Inputs) -> Reply {
    let step = CaseForm::from_inputs(&inputs.0).steps.pop().unwrap_or_default();
    let library = visit.call(|app, _| Ok(app.library(None))).await?;
    let explanation = explain(std::slice::from_ref(&step), &library).remove(0);
    html(&StepRow::new(step, library.procedures(), None, true).with(explanation).opened())
}
