//! Undoes on disk what the database would not record, so that a refusal means no change.

use crate::project::{Expect, Project, ProjectError, ProjectPath, Revision, Written};
use crate::run::agent::Traces;

/// A change on disk, with all that is needed to undo it, since the database may be away.
pub(super) enum Done<'a> {
    Wrote(&'a ProjectPath, &'a Written),
    Removed(&'a ProjectPath, &'a [u8]),
    /// A file that was removed, and the new one that stands for it.
    Replaced((&'a ProjectPath, &'a [u8]), (&'a ProjectPath, Revision)),
    Renamed(&'a ProjectPath, &'a ProjectPath),
    MovedTrace(&'a ProjectPath, &'a ProjectPath),
}

/// A change that cannot be undone stays, and arrives later as an edit on disk.
pub(super) fn take_back(project: &Project, done: &[Done<'_>]) {
    use Done::{MovedTrace, Removed, Renamed, Replaced, Wrote};
    for done in done.iter().rev() {
        let (Wrote(path, _) | Removed(path, _) | Replaced((path, _), _) | Renamed(path, _) | MovedTrace(path, _)) =
            done;
        if let Err(error) = undo(project, done) {
            tracing::error!("cannot take back the change to {path}: {error}");
        }
    }
}

fn undo(project: &Project, done: &Done<'_>) -> Result<(), ProjectError> {
    match *done {
        Done::Wrote(path, written) => match &written.replaced {
            Some(bytes) => project.write_unchecked(path, bytes, Expect::Revision(written.revision)).map(drop),
            None => project.remove(path, written.revision).map(drop),
        },
        Done::Removed(path, bytes) => project.write_unchecked(path, bytes, Expect::New).map(drop),
        Done::Replaced((old, bytes), (new, revision)) => {
            project.write_unchecked(old, bytes, Expect::New)?;
            project.remove(new, revision).map(drop)
        }
        Done::Renamed(from, to) => project.rename(to, from).map(drop),
        Done::MovedTrace(from, to) => Traces::relocate(project, to, from),
    }
}
