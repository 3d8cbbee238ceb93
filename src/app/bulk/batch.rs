//! Hands a job's next items to the writer together, and tells what came of each.

use super::Item;
use crate::app::writer::{Source, Writer};
use crate::app::{Action, Result};
use crate::project::{Expect, ProjectPath, Put, Revision};

/// The paths that an item changed.
pub type Touched = Vec<ProjectPath>;
/// A file's new bytes, and what they replace.
pub type Text = (Vec<u8>, Expect);

pub enum Change {
    Put(Source, ProjectPath, Text),
    Delete(ProjectPath, Option<Revision>),
}

pub fn carry_out(writer: &Writer<'_>, action: Action, changes: Vec<Result<Change>>) -> Result<Vec<Result<Touched>>> {
    let (mut puts, mut deletions) = (Vec::new(), Vec::new());
    for change in changes.iter().flatten() {
        match change {
            Change::Put(source, path, (bytes, expect)) => puts.push((*source, Put { path, bytes, expect: *expect })),
            Change::Delete(path, revision) => deletions.push((path, *revision)),
        }
    }
    let mut deleted = writer.delete_all(&deletions)?.into_iter();
    let mut written = writer.put_from(&puts, action)?.into_iter();
    let outcome = |change: Result<Change>| match change? {
        Change::Put(_, path, _) => written.next().expect("each has an outcome").map(|_| vec![path]),
        Change::Delete(path, _) => deleted.next().expect("each has an outcome").map(|_| vec![path]),
    };
    Ok(changes.into_iter().map(outcome).collect())
}

/// Writes the texts of the first items. One that is as its file was is left alone, valid or not.
pub fn put_each(
    writer: &Writer<'_>,
    items: &[Item],
    texts: Vec<Result<Text>>,
    action: Action,
) -> Result<Vec<Result<Touched>>> {
    let is_new = |(bytes, expect): &Text| *expect != Expect::Revision(Revision::of(bytes));
    let puts = items.iter().zip(&texts).filter_map(|(item, text)| {
        let (bytes, expect) = text.as_ref().ok().filter(|text| is_new(text))?;
        Some(Put { path: &item.file, bytes, expect: *expect })
    });
    let mut written = writer.put_all(&puts.collect::<Vec<_>>(), action)?.into_iter();
    let outcome = |(item, text): (&Item, Result<Text>)| match is_new(&text?) {
        true => written.next().expect("each has an outcome").map(|_| vec![item.file.clone()]),
        false => Ok(Vec::new()),
    };
    Ok(items.iter().zip(texts).map(outcome).collect())
}
