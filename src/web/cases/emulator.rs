//! The form's Emulator Setup.

use std::sync::Arc;

use askama::Template;

use crate::app::form::{CaseForm, EmulatorForm, EntryForm, Extra};
use crate::app::{App, TreeFile};
use crate::case::{EmulatorSetup, Procedure, catalogue};
use crate::project::Procedures;
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "devices/setup.html")]
pub struct EmulatorSection {
    pub(super) form: EmulatorForm,
    pub(super) trees: Vec<TreeFile>,
    pub(super) procedures: Arc<Procedures>,
    pub(super) can_edit: bool,
}

impl EmulatorSection {
    /// For an editor.
    pub fn new(app: &App, form: EmulatorForm) -> Self {
        Self { form, trees: app.trees(), procedures: app.procedures(), can_edit: true }
    }

    /// Gives the preconditions an input for each parameter of their actions.
    fn offering(mut self) -> Self {
        let mut preconditions = std::mem::take(&mut self.form.preconditions);
        for entry in &mut preconditions {
            self.procedure(entry).into_iter().for_each(|procedure| entry.offer(&procedure));
        }
        self.form.preconditions = preconditions;
        self
    }

    fn procedure(&self, entry: &EntryForm) -> Option<Arc<Procedure>> {
        self.procedures.get(&entry.head.to_lowercase())?.procedure.clone().ok()
    }

    /// What a row's empty value says.
    fn hint(&self, entry: &EntryForm, row: &Extra) -> String {
        let procedure = self.procedure(entry);
        procedure.as_ref().and_then(|it| it.parameter(&row.key)).map_or("value".to_owned(), super::step::help_for)
    }

    fn other_protocols(&self) -> impl Iterator<Item = &'static str> {
        EmulatorSetup::PROTOCOLS.into_iter().filter(|protocol| *protocol != self.form.field("protocol"))
    }

    /// A tree that has gone stays chosen, so that a save does not change it.
    fn lost_tree(&self) -> Option<&str> {
        Some(self.form.field("tree_file"))
            .filter(|name| !name.is_empty() && self.trees.iter().all(|it| it.name != *name))
    }

    fn actions() -> impl Iterator<Item = (&'static str, Vec<String>)> {
        let spelled = |name: &str| if name == "noop" { name.to_owned() } else { name.to_uppercase() };
        catalogue::PRECONDITIONS.iter().map(move |table| (table.title, table.names().map(spelled).collect()))
    }
}

/// The section again, as these inputs have it.
pub async fn section(visit: Visit, inputs: Inputs) -> Reply {
    let form = CaseForm::from_inputs(&inputs.0).emulator.unwrap_or_default();
    html(&visit.call(|app, _| Ok(EmulatorSection::new(app, form).offering())).await?)
}
