//! Tables with a column for each step: `Step 1`, `Expected 1`, `Step 2`.

use crate::formats::role::{Meaning, Role};

/// The part of a step that a name such as `Step 2` or `Step 2 result` means, and that step's number.
fn numbered(name: &str) -> Option<(Meaning, u32)> {
    let number = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    let meaning = Meaning::of(&name.replace(|c: char| c.is_ascii_digit(), ""))?;
    let role = if matches!(meaning.name, "step#" | "stepno") { Role::Action } else { meaning.role };
    matches!(role, Role::Action | Role::Expected | Role::Data).then_some((Meaning { role, ..meaning }, number))
}

/// Each column's step. It is empty unless the names count several actions from 1.
pub fn of(names: &[String]) -> Vec<Option<(Meaning, u32)>> {
    let series: Vec<_> = names.iter().map(|name| numbered(name)).collect();
    let has_action = |step| series.iter().flatten().any(|(it, number)| it.role == Role::Action && *number == step);
    if has_action(1) && has_action(2) { series } else { Vec::new() }
}
