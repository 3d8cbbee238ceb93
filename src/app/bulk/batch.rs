//! Hands a job's next items to the writer together, and tells what came of each.

use super::Item;
use crate::app::writer::{Source, Writer};
use crate::app::{Action, AppError, Result};
use crate::project::{Expect, ProjectPath, Put, Revision, with_passed};

/// For each item, whether it changed anything.
pub type Outcomes = Vec<Result<bool>>;
/// A file's new bytes, and what they replace.
pub type Text = (Vec<u8>, Expect);
/// A text, with the case that it comes from and the file that it is for.
pub type Sourced = (Source, ProjectPath, Text);

/// For work that changes something whenever it succeeds.
pub fn as_changes<T>(outcomes: Vec<Result<T>>) -> Outcomes {
    outcomes.into_iter().map(|outcome| outcome.map(|_| true)).collect()
}

pub fn delete_each(
    writer: &Writer<'_>,
    files: impl IntoIterator<Item = Result<(ProjectPath, Option<Revision>)>>,
) -> Result<Outcomes> {
    with_passed(files, |files| writer.delete_all(files)).map(as_changes)
}

pub fn put_sourced(writer: &Writer<'_>, texts: Vec<Result<Sourced>>, action: Action) -> Result<Outcomes> {
    let put = |texts: &[Sourced]| {
        let puts = texts.iter().map(|(source, path, (bytes, expect))| (*source, Put { path, bytes, expect: *expect }));
        writer.put_from(&puts.collect::<Vec<_>>(), action)
    };
    with_passed(texts, put).map(as_changes)
}

/// Writes the texts of the first items. One that is as its file was is left alone, valid or not.
pub fn put_each(writer: &Writer<'_>, items: &[Item], texts: Vec<Result<Text>>, action: Action) -> Result<Outcomes> {
    let new = items.iter().zip(texts).map(|(item, text)| match text {
        Ok((bytes, expect)) if expect == Expect::Revision(Revision::of(&bytes)) => Err(None),
        text => text.map(|text| (&item.file, text)).map_err(Some),
    });
    let written: Vec<Result<_, Option<AppError>>> = with_passed(new, |texts| {
        let puts = texts.iter().map(|(path, (bytes, expect))| Put { path, bytes, expect: *expect });
        writer.put_all(&puts.collect::<Vec<_>>(), action)
    })?;
    Ok(written.into_iter().map(|it| it.map_or_else(|fault| fault.map_or(Ok(false), Err), |_| Ok(true))).collect())
}
