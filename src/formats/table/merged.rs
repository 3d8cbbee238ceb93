//! Cells that a spreadsheet shows across several rows.

use super::Row;
use super::columns::{Columns, HEADER_WITHIN, header_score};
use crate::formats::role::{Meaning, Role};

/// Makes one row of a header that has `ID` and `Title` on its first, and the parts of `Steps` on its second.
pub fn join_header(rows: &mut Vec<Row>) {
    let Some(at) = rows.iter().take(HEADER_WITHIN).position(|row| header_score(row) > 1) else { return };
    let [upper, lower, ..] = &rows[at..] else { return };
    let role = |name: &str| Meaning::of(name).map(|meaning| meaning.role);
    let names_cases = |(at, name)| lower.cell(at).is_empty() && matches!(role(name), Some(Role::Id | Role::Title));
    let is_of_steps = |(_, name)| matches!(role(name), Some(Role::Action | Role::Expected));
    let is_all_names = 4 * header_score(lower) >= 3 * lower.filled().count() && header_score(lower) > 1;
    // In a form, a value stands beside its name.
    let is_a_header = 2 * header_score(upper) > upper.filled().count();
    if is_a_header && is_all_names && upper.filled().any(names_cases) && lower.filled().any(is_of_steps) {
        let name = |at| if lower.cell(at).is_empty() { upper.cell(at) } else { lower.cell(at) };
        rows[at] = Row::of(upper.line, (0..upper.width().max(lower.width())).map(name));
        rows.remove(at + 1);
    }
}

/// A cell that reaches into a case from the one above is its own too. A result beside several steps follows the last.
pub fn resolve(rows: &mut [Row], columns: &Columns) {
    for position in 0..rows.len() {
        for (at, text) in std::mem::take(&mut rows[position].from_above) {
            match (columns.roles.get(at), position.checked_sub(1)) {
                (Some(Role::Id | Role::StepNumber), _) => {}
                (_, None) => rows[position].set(at, &text),
                (Some(Role::Expected), Some(above)) if rows[above].cell(at) == &*text => {
                    rows[above].set(at, "");
                    rows[position].set(at, &text);
                }
                _ => {}
            }
        }
    }
}
