//! Which rows make one case.

use std::collections::HashMap;

use rayon::prelude::*;

use super::cells::{add_steps, is_a_list, step_number};
use super::columns::Columns;
use super::{Row, facts, merged};
use crate::case::{MOST_STEPS, Problem};
use crate::formats::draft::{self, Draft, clean};
use crate::formats::role::{Role, folded};
use crate::formats::{MOST_CASES, details};

/// A case's rows, and what was said of it outside them.
struct Gathered {
    case: Draft,
    rows: Vec<Row>,
}

struct Gatherer<'a> {
    columns: &'a Columns,
    header: Row,
    cases: Vec<Gathered>,
    /// How many of them have a row.
    begun: usize,
    current: Option<usize>,
    /// For a table that is sorted by something else than its cases.
    by_id: HashMap<String, usize>,
    /// From a row that holds nothing else.
    section: String,
    /// Xray lists preconditions among the cases, which name them by id.
    shared_preconditions: HashMap<String, String>,
    notes: &'a mut Vec<Problem>,
}

pub fn read(columns: &Columns, rows: Vec<Row>, notes: &mut Vec<Problem>) -> Vec<Draft> {
    let header = rows[columns.header].clone();
    for at in &columns.passed_over {
        let fault = format!("the column “{}” was kept as a field, since another holds the steps", columns.names[*at]);
        notes.push(Problem::new(
            header.line,
            fault,
            "if it holds the steps, rename the other or map them on the Import page",
        ));
    }
    let (by_id, shared_preconditions) = Default::default();
    let mut gatherer = Gatherer {
        columns,
        header,
        cases: Vec::new(),
        begun: 0,
        current: None,
        by_id,
        section: String::new(),
        shared_preconditions,
        notes,
    };
    for (at, row) in rows.into_iter().enumerate() {
        match at.cmp(&columns.header) {
            _ if gatherer.begun > MOST_CASES => break,
            std::cmp::Ordering::Less if !columns.names_cases() => gatherer.take_facts(&row),
            std::cmp::Ordering::Greater => gatherer.take(row),
            _ => {}
        }
    }
    let Gatherer { cases, shared_preconditions, .. } = gatherer;
    let cases = cases.into_par_iter().filter(|it| !it.rows.is_empty());
    cases.map(|gathered| finish(gathered, columns, &shared_preconditions)).collect()
}

impl Gatherer<'_> {
    fn cell<'r>(&self, row: &'r Row, role: Role) -> &'r str {
        self.columns.all(role).map(|at| row.cell(at)).find(|cell| !cell.is_empty()).unwrap_or_default()
    }

    fn take(&mut self, row: Row) {
        if row.cell(0) == self.header.cell(0) && row.filled().eq(self.header.filled()) {
            return;
        }
        let row = self.with_shared_steps_as_action(self.realigned(row));
        let [id, title, action, expected, gherkin, details] =
            [Role::Id, Role::Title, Role::Action, Role::Expected, Role::Gherkin, Role::StepDetails]
                .map(|role| self.cell(&row, role));
        let has_step = [action, expected, gherkin, details].iter().any(|cell| !cell.is_empty());
        let first = row.filled().next().map_or("", |(_, cell)| cell);
        if !self.columns.names_cases() && step_number(first).is_none() && self.is_a_fact(&row) {
            return self.take_facts(&row);
        }
        if self.columns.names.iter().zip(row.cells()).any(|(name, cell)| cell == "precondition" && name == "Issue Type")
        {
            self.shared_preconditions.insert(id.to_owned(), title.to_owned());
            return;
        }
        let is_total = matches!(&*folded(first), "total" | "totals" | "sum")
            && row.filled().skip(1).all(|(_, it)| step_number(it).is_some());
        let adds_to_case =
            [Role::Preconditions, Role::Postconditions, Role::Data].iter().any(|it| !self.cell(&row, *it).is_empty());
        if is_total || !has_step && title.is_empty() && !(adds_to_case && self.current.is_some()) {
            return self.leave_out(&row);
        }
        let at = self.case_of(&row).unwrap_or_else(|| self.start_case(row.line));
        if !id.is_empty() && self.cases[at].rows.is_empty() && self.columns.first(Role::StepNumber).is_some() {
            self.by_id.insert(id.to_owned(), at);
        }
        self.current = Some(at);
        let fault = self.misfit(&row, !self.cases[at].rows.is_empty());
        self.cases[at].case.problems.extend(fault);
        self.begun += usize::from(self.cases[at].rows.is_empty());
        self.cases[at].rows.push(row);
    }

    fn start_case(&mut self, line: u32) -> usize {
        let mut case = Draft::at(line);
        case.put(Role::Section, "", &self.section, line);
        self.cases.push(Gathered { case, rows: Vec::with_capacity(1) });
        self.cases.len() - 1
    }

    /// The case that a row goes on with, if it does not start one.
    fn case_of(&self, row: &Row) -> Option<usize> {
        let current = self.current?;
        let Some(first) = self.cases[current].rows.first() else { return Some(current) };
        let (id, title) = (self.cell(row, Role::Id), self.cell(row, Role::Title));
        if self.columns.first(Role::CaseDetails).is_some() {
            return (id.is_empty() && title.is_empty()).then_some(current);
        }
        let number = |row| step_number(self.cell(row, Role::StepNumber));
        let previous = self.cases[current].rows.last().and_then(number);
        let starts_over =
            number(row).zip(previous).is_some_and(|(number, previous)| number <= 1.0 && number <= previous);
        let differs = |role| {
            let (own, known) = (self.cell(row, role), self.cell(first, role));
            !own.is_empty() && own != known && clean(own) != clean(known)
        };
        let is_later_step = number(row).is_some_and(|number| number > 1.0) && self.columns.counts_steps();
        let has_own_list = || is_a_list(self.cell(row, Role::Action)) && !is_later_step;
        match (id, title) {
            ("", "") if self.columns.names_cases() => Some(current),
            _ if differs(Role::Id) && is_later_step => self
                .by_id
                .get(id)
                .copied()
                .or((title.is_empty() && self.columns.first(Role::Title).is_some()).then_some(current)),
            _ if differs(Role::Id) || starts_over || has_own_list() => None,
            _ if differs(Role::Title) => (is_later_step && !id.is_empty()).then_some(current),
            ("", _) if differs(Role::Section) => None,
            _ => Some(current),
        }
    }

    /// Azure DevOps gives shared steps the id and title of their own work item, in the middle of the case that uses them.
    fn with_shared_steps_as_action(&self, row: Row) -> Row {
        let is_shared =
            row.cells().zip(&self.columns.names).any(|(it, name)| it == "Shared Steps" && name == "Work Item Type");
        if !is_shared || self.current.is_none() || self.cell(&row, Role::StepNumber).is_empty() {
            return row;
        }
        let cells = self.columns.roles.iter().enumerate().map(|(at, role)| match role {
            Role::Action if row.cell(at).is_empty() => self.cell(&row, Role::Title),
            Role::Action | Role::Expected | Role::StepNumber => row.cell(at),
            _ => "",
        });
        Row::of(row.line, cells)
    }

    /// Someone who types a further step's row easily gives it an empty cell too few or too many. Its number shows that.
    fn realigned(&self, row: Row) -> Row {
        let Some((column, (at, first))) = self.columns.first(Role::StepNumber).zip(row.filled().next()) else {
            return row;
        };
        let is_shifted = at > 0 && at != column && at.abs_diff(column) <= 2 && self.columns.counts_steps();
        let follows =
            |last: &Row| step_number(self.cell(last, Role::StepNumber)).map(|it| it + 1.0) == step_number(first);
        let is_next = || {
            step_number(first).is_some() && self.current.and_then(|at| self.cases[at].rows.last()).is_some_and(follows)
        };
        match is_shifted && step_number(row.cell(column)).is_none() && is_next() {
            true => Row::of(row.line, std::iter::repeat_n("", column).chain(row.cells().skip(at))),
            false => row,
        }
    }

    /// A row whose cells are not under their columns must not be run as if they were.
    fn misfit(&self, row: &Row, goes_on: bool) -> Option<Problem> {
        let (width, columns) = (row.filled().last().map_or(0, |(at, _)| at + 1), self.header.width());
        let is_short = goes_on
            && row.width() < columns
            && row.cell(0).is_empty()
            && !self.cell(row, Role::Preconditions).is_empty();
        let (count, fix) = match width > columns {
            true => (width, "put a cell that holds the separator in quotes, or name every column"),
            false if is_short => (row.width(), "add the empty cells that it lacks"),
            false => return None,
        };
        Some(Problem::new(
            row.line,
            format!("this row has {count} cells and the header {columns}, so it is unclear which is which"),
            fix,
        ))
    }

    fn is_a_fact(&self, row: &Row) -> bool {
        let is_of_case = |(_, role, _): &facts::Fact| role.key().is_some();
        let is_action = row
            .filled()
            .next()
            .is_some_and(|(at, cell)| self.columns.roles.get(at) == Some(&Role::Action) && !cell.contains(':'));
        // The facts between two tables of steps need not all be known ones.
        let is_between = self.current.is_some_and(|at| self.cases[at].rows.is_empty())
            && self.columns.first(Role::StepNumber).is_some()
            && self.cases.len() > 1;
        !is_action && facts::in_row(row).first().is_some_and(|fact| is_of_case(fact) || is_between)
    }

    /// In a table that has only steps, the rows around them say whose they are.
    fn take_facts(&mut self, row: &Row) {
        let mut facts = facts::in_row(row);
        if let [(name, role @ Role::Other, value)] = facts.as_mut_slice()
            && value.is_empty()
        {
            (*role, *value, *name) = (Role::Description, row.cells().collect(), String::new());
        }
        let names_a_case = facts.iter().any(|(_, role, _)| matches!(role, Role::Id | Role::Title));
        let current = self.current.filter(|at| !names_a_case || self.cases[*at].rows.is_empty());
        let at = current.unwrap_or_else(|| self.start_case(row.line));
        self.current = Some(at);
        facts::add(&mut self.cases[at].case, &facts, row.line);
    }

    fn leave_out(&mut self, row: &Row) {
        let mut cells = row.filled();
        match (cells.next(), cells.next()) {
            (Some((0, text)), None)
                if self.columns.first(Role::Section).is_none()
                    && !text.contains(|c: char| c.is_ascii_digit())
                    && folded(text) != "total" =>
            {
                self.section = clean(text).into_owned();
            }
            _ => {
                let fault = format!("the row “{}” has no title and no step, and was left out", row.excerpt());
                self.notes.push(Problem::new(row.line, fault, "give it one, if it is a case"));
            }
        }
    }
}

fn finish(Gathered { mut case, mut rows }: Gathered, columns: &Columns, shared: &HashMap<String, String>) -> Draft {
    merged::resolve(&mut rows, columns);
    let is_one_step = rows.len() > 1 || columns.counts_steps();
    let mut details = "";
    for (position, row) in rows.iter().enumerate() {
        let known_steps = case.steps.len();
        if known_steps > MOST_STEPS {
            // The case is invalid already.
            break;
        }
        add_steps(&mut case, columns, row, is_one_step);
        for (at, cell) in row.filled().take_while(|(at, _)| *at < columns.roles.len()) {
            let (role, name) = (columns.roles[at], &columns.names[at]);
            let is_repeated = position > 0 && cell == rows[0].cell(at);
            let varies = || rows.iter().take(50).any(|other| !other.cell(at).is_empty() && other.cell(at) != cell);
            match (role, case.steps.get_mut(known_steps)) {
                (Role::Action | Role::Expected | Role::Data | Role::Gherkin | Role::StepDetails, _) => {}
                (Role::StepNumber, _) if is_one_step => {}
                (Role::CaseDetails, _) => details = cell,
                (Role::Other, Some(step)) if step.is_map() && varies() => {
                    draft::keep(step, name, &clean(cell), row.line)
                }
                _ if is_repeated => {}
                (Role::Preconditions, _) => {
                    case.put(role, name, shared.get(cell).map_or(cell, String::as_str), row.line)
                }
                _ => case.put(role, name, cell, row.line),
            }
        }
    }
    details::restore(&mut case, details);
    case
}
