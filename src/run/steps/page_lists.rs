//! The lists that `remember` reads: a dropdown's options, a column's cells, or a table's rows.

use crate::browser::{Done, Page, Result, Target};
use crate::case::{Command, Node, Value};

pub fn is_asked_for(command: &Command) -> bool {
    ["options", "column", "columns"].iter().any(|key| !command.data(key).is_absent())
}

pub async fn read(page: &Page, command: &Command, called: impl Fn(&str) -> Result<Target>) -> Result<(Node, Done)> {
    let list = |texts: Vec<String>| Node::list(texts.into_iter().map(Node::text));
    if let Some(label) = command.optional("options") {
        let (options, done) = page.read_options(&called(label)?).await?;
        return Ok((list(options), done));
    }
    let named = command.data("columns").entries();
    if named.is_empty() {
        let (mut columns, done) = page.read_columns(&[called(command.text("column"))?]).await?;
        return Ok((list(columns.remove(0)), done));
    }
    let targets = named.iter().map(|(_, heading)| called(&heading.inline())).collect::<Result<Vec<_>>>()?;
    let (columns, done) = page.read_columns(&targets).await?;
    let row = |at: usize| {
        let cells = named.iter().zip(&columns).map(|((name, _), cells)| (name.clone(), Node::text(&cells[at])));
        Node::from(Value::Map(cells.collect()))
    };
    Ok((Node::list((0..columns[0].len()).map(row)), done))
}
