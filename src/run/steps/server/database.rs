//! The `db_query` step.

use std::time::Duration;

use super::not_among;
use super::readings::{Answer, at_path};
use crate::case::{Command, Comparison, Found, Node, Subject, Test};
use crate::probe::json::{self, Document};
use crate::probe::{self, sql};
use crate::run::steps::{Judged, Judgement, Performer};

const ROWS_SHOWN: usize = 20;

struct Rows {
    columns: Vec<String>,
    count: u64,
    all: Document,
}

impl Answer for Rows {
    fn subject(text: &str) -> Result<Subject, (String, String)> {
        Subject::of_table(text)
    }

    fn find(&self, subject: &Subject) -> Result<Found, String> {
        Ok(match subject {
            Subject::Rows => Found::count(self.count),
            Subject::Path { path, may_match_several, .. } => {
                at_path(self.all.find(path).into_iter().cloned().collect(), *may_match_several)
            }
            Subject::Column(name) => {
                // Postgres folds the names of a statement to lower case.
                let column = self.columns.iter().find(|it| *it == name);
                let column = column.or_else(|| self.columns.iter().find(|it| it.eq_ignore_ascii_case(name)));
                let column = column.ok_or_else(|| format!("no column `{name}` among {}", self.columns.join(", ")))?;
                Found::Matches(Node::list(self.all.root().items().iter().filter_map(|row| row.get(column)).cloned()))
            }
            Subject::Status | Subject::Body | Subject::Header(_) => Found::Nothing,
        })
    }

    /// A column's test is one of every cell, unless it lists the cells.
    fn satisfies(&self, subject: &Subject, comparison: &Comparison, found: &Found) -> bool {
        let is_list = matches!(&comparison.0[..], [(Test::Equals, expected)] if expected.is_list());
        match (subject, found) {
            (Subject::Column(_), Found::Matches(cells)) if !is_list && self.count > 0 => {
                cells.items().iter().all(|cell| comparison.holds(&Found::One(cell.clone())))
            }
            (Subject::Column(_), _) if !is_list => comparison.holds(&Found::Nothing),
            _ => comparison.holds(found),
        }
    }
}

impl Performer<'_> {
    /// `written` is the SQL with its references still in it.
    pub(super) async fn query(&mut self, written: &str, command: &Command, timeout: Duration) -> Judged {
        if written.trim().is_empty() {
            return Err(Judgement::blocked("This step has no SQL. Write it after `db_query:`, or under `query:`."));
        }
        let (known, name) = (&self.targets.databases, command.optional("database").map(str::trim));
        let database = name.map_or(known.values().next().filter(|_| known.len() == 1), |name| known.get(name));
        let database = database.ok_or_else(|| Judgement::blocked(not_among(known, "databases", name)))?;
        let database = self.targets.database(database, &self.engine.settings.secrets).map_err(Judgement::blocked)?;
        let expand = |text: &str| self.expand(text).map_err(|lacking| probe::Error::Blocked(lacking.message));
        let statement = sql::prepare(&database, written, &expand)?;

        let sql::Table { columns, rows, changed, .. } = sql::query(&database, &statement, timeout).await?;
        let rows = Rows { columns, count: changed.unwrap_or(rows.len() as u64), all: Document::of(Node::list(rows)) };
        let mut judgement = self.read(command, &rows, Vec::new())?;
        if judgement.is_stop() {
            let first = rows.all.root().items().iter().take(ROWS_SHOWN);
            judgement.answer = first.map(json::write).reduce(|all, row| format!("{all}\n{row}"));
        }
        Ok(judgement)
    }
}
