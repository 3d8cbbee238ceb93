//! Tables that are forms: a name, and its value beside or below it.

use super::Row;
use crate::formats::draft::{Draft, clean};
use crate::formats::prose::body::add_cells;
use crate::formats::prose::label::Label;
use crate::formats::role::{Meaning, Role};

/// A name, what it means and its value.
pub type Fact = (String, Role, String);

/// The facts in a row: `Name | value | Name | value`, or `Name: value` in one cell.
pub fn in_row(row: &Row) -> Vec<Fact> {
    let (mut facts, mut cells) = (Vec::new(), row.filled().map(|(_, cell)| clean(cell)).peekable());
    while let Some(cell) = cells.next() {
        let Some(label) = Label::of(&cell) else { continue };
        let is_a_name =
            |next: &str| Label::of(next).is_some_and(|it| it.meaning.is_some() && it.value.is_empty() && it.has_colon);
        let value = match label.value {
            "" => cells.next_if(|next| !is_a_name(next)).unwrap_or_default().into_owned(),
            value => value.to_owned(),
        };
        facts.push((label.name.to_owned(), label.role().unwrap_or(Role::Other), value));
    }
    facts
}

pub fn add(case: &mut Draft, facts: &[Fact], line: u32) {
    for (name, role, value) in facts {
        case.put(*role, name, if value.matches('`').count() == 2 { value.trim_matches('`') } else { value }, line);
    }
}

/// `None` unless the table names parts of a case, down its first column or across its only other row.
pub fn as_case(rows: &[Row]) -> Option<Draft> {
    let is_known = |cell: &str| Meaning::of(cell).is_some_and(|meaning| meaning.role != Role::StepNumber);
    let is_action = |cell: &str| Meaning::of(cell).is_some_and(|meaning| meaning.role == Role::Action);
    let is_caption = |row: &Row| {
        ["field", "attribute", "item", "property"].contains(&&*row.cell(0).trim_matches('*').to_lowercase())
    };
    let down = rows.iter().filter(|row| row.filled().next().is_some_and(|(_, name)| is_known(name))).count();
    let facts: Vec<(u32, Fact)> = match rows {
        [names, values]
            if !names.cells().any(is_action) && names.cells().filter(|name| is_known(name)).count() > down.max(1) =>
        {
            let fact = |(at, name): (usize, &str)| {
                (
                    names.line,
                    (name.to_owned(), Meaning::of(name).map_or(Role::Other, |it| it.role), values.cell(at).to_owned()),
                )
            };
            names.filled().map(fact).collect()
        }
        _ if down > 0
            && (down > 1 || rows.len() <= 3)
            && rows[0].filled().count() != 3
            && rows.iter().all(|row| row.filled().count() <= 4) =>
        {
            let rows = rows.iter().filter(|row| !is_caption(row));
            rows.flat_map(|row| in_row(row).into_iter().map(|fact| (row.line, fact))).collect()
        }
        _ => return None,
    };
    let mut case = Draft::at(rows[0].line);
    let of = |role: Role| facts.iter().filter(move |(_, fact)| fact.1 == role);
    let texts =
        [Role::Action, Role::Expected].map(|role| of(role).map(|(_, fact)| &*fact.2).collect::<Vec<_>>().join("\n"));
    for (line, fact) in facts.iter().filter(|(_, fact)| !matches!(fact.1, Role::Action | Role::Expected)) {
        add(&mut case, std::slice::from_ref(fact), *line);
    }
    if let Some((line, _)) = of(Role::Action).chain(of(Role::Expected)).next() {
        add_cells(&mut case, [&texts[0], &texts[1], ""], *line);
    }
    Some(case)
}
