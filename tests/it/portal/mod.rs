//! The built-in procedures, against the stand-in portal.

mod library;
mod manual;
mod primitives;
mod settings;

use casebook::project::Procedures;

/// The text of a built-in procedure.
fn text_of(name: &str) -> String {
    String::from_utf8(Procedures::built_in_text(name).unwrap()).unwrap()
}

/// A built-in procedure, and all that it calls.
fn with_callees(name: &str) -> Vec<String> {
    let procedures = Procedures::default();
    let procedure = procedures.valid(name).unwrap_or_else(|| panic!("{name}: {:?}", procedures.get(name)));
    let callees = procedure.steps.iter().chain(&procedure.undo).filter_map(|step| step.command.callee());
    callees.flat_map(with_callees).chain([name.to_owned()]).collect()
}
