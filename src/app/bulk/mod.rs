//! One change to many files, as a job that shows its progress, can be cancelled, and can be undone once.

mod apply;
mod batch;
mod interrupted;
mod replace;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use replace::LONGEST_REPLACEMENT;
pub use replace::ReplacePreview;

use super::jobs::Lane;
use super::{Action, App, AppError, Job, Result, Role, User};
use crate::db::{jobs, versions};
use crate::project::{ProjectPath, Revision};

/// The core fields that it makes sense to give many cases at once.
pub const SETTABLE_FIELDS: [&str; 8] =
    ["priority", "type", "section", "portal", "project", "reference", "tags", "base_url"];

#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum BulkEdit {
    /// An empty value removes the field.
    Set {
        field: String,
        value: String,
    },
    AddTag {
        value: String,
    },
    RemoveTag {
        value: String,
    },
    /// In the text of steps, with letter case as typed.
    Replace {
        find: String,
        with: String,
    },
    Move {
        folder: ProjectPath,
    },
    Delete,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Edit(BulkEdit),
    Copy,
    Write(Writing),
    /// Undoes a move, also of a folder's other files, which have no versions.
    MoveBack,
    Undo(Vec<Made>),
}

/// An entry that a job made in a history: (case, version, action). A delete has no version.
pub(super) type Made = (i64, Option<i32>, Action);

/// Such an entry is undone by deleting its case.
fn is_new_case(&(_, version, action): &Made) -> bool {
    version == Some(1) || action == Action::Duplicated
}

/// An import, or the conversion of a file of several cases.
#[derive(Serialize, Deserialize)]
pub(super) struct Writing {
    pub title: String,
    /// For each item, its YAML and the revision that it replaces.
    pub cases: Vec<(String, Option<Revision>)>,
    /// The identity and revision of the file that the cases come from, which is the last item.
    pub converts: Option<(i64, Revision)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Item {
    pub file: ProjectPath,
    pub to: Option<ProjectPath>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Bulk {
    task: Task,
    items: Vec<Item>,
}

impl App {
    /// Queues an edit of these files, and of all in these folders. A folder is moved whole.
    pub fn start_bulk(&self, user: &User, edit: BulkEdit, paths: Vec<ProjectPath>) -> Result<i64> {
        user.require(Role::Editor)?;
        let paths = self.as_whole_files(paths);
        let refuse = |message: &str| Err(AppError::BadInput(message.to_owned()));
        match &edit {
            _ if paths.is_empty() => return refuse("No case is selected."),
            BulkEdit::Set { field, .. } if !SETTABLE_FIELDS.contains(&field.as_str()) => {
                return refuse(&format!("The field is one of {}.", SETTABLE_FIELDS.join(", ")));
            }
            BulkEdit::AddTag { value } | BulkEdit::RemoveTag { value } if value.trim().is_empty() => {
                return refuse("Name the tag.");
            }
            BulkEdit::Replace { find, .. } if find.is_empty() => return refuse("Say what to find."),
            BulkEdit::Replace { with, .. } if with.len() > LONGEST_REPLACEMENT => {
                return refuse(&format!("A replacement has at most {LONGEST_REPLACEMENT} bytes."));
            }
            BulkEdit::Move { folder } => return self.start_move(user, folder, paths),
            _ if serde_json::to_string(&edit)?.contains("\\u0000") => return refuse("The text holds a NUL character."),
            _ => {}
        }
        let mut files = Vec::with_capacity(paths.len());
        for path in paths {
            if self.index.get(&path).is_some() || !self.project.is_folder(&path) {
                files.push(path);
            } else if matches!(edit, BulkEdit::Delete) {
                self.check_place(user, &path)?;
                files.extend(self.project.contents(&path)?.files);
                files.extend((!path.is_root()).then_some(path));
            } else {
                files.extend(self.project.contents(&path)?.files.into_iter().filter(ProjectPath::is_case));
            }
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        self.queue_bulk(user, Task::Edit(edit), files.into_iter().map(|file| Item { file, to: None }).collect())
    }

    /// All the cases of a file stand for that file. Some of them stay as they are, and are refused one by one.
    fn as_whole_files(&self, paths: Vec<ProjectPath>) -> Vec<ProjectPath> {
        let members: HashSet<&ProjectPath> = paths.iter().filter(|path| path.member().is_some()).collect();
        let mut whole: HashSet<ProjectPath> = members.iter().map(|member| member.file()).collect();
        whole.retain(|file| self.index.entries_below(file).iter().all(|entry| members.contains(&entry.path)));
        paths
            .iter()
            .map(|path| Some(path.file()).filter(|file| whole.contains(file)).unwrap_or_else(|| path.clone()))
            .collect()
    }

    fn start_move(&self, user: &User, folder: &ProjectPath, mut paths: Vec<ProjectPath>) -> Result<i64> {
        self.check_place(user, folder)?;
        paths.sort_unstable();
        paths.dedup_by(|later, earlier| later.starts_with(earlier));
        paths.retain(|path| path.parent() != *folder);
        let items = paths.into_iter().map(|file| Ok(Item { to: Some(folder.join(file.name())?), file }));
        self.queue_bulk(user, Task::Edit(BulkEdit::Move { folder: folder.clone() }), items.collect::<Result<_>>()?)
    }

    pub(super) fn queue_bulk(&self, user: &User, task: Task, items: Vec<Item>) -> Result<i64> {
        let (title, total) = (task.title(), items.len());
        let id = Lane::Edits.enqueue(&mut *self.db.conn()?, user, &title, &Bulk { task, items }, total)?;
        self.bells.of(Lane::Edits).ring();
        Ok(id)
    }

    /// Takes back a finished job. A case that someone has changed since is left alone, and named.
    pub fn undo_bulk(&self, user: &User, id: i64) -> Result<i64> {
        user.require(Role::Editor)?;
        let job = self.job(id)?;
        let undo = self.db.transaction(|conn| {
            let Bulk { task, items } = serde_json::from_value(jobs::task(conn, id)?)?;
            let bulk = if matches!(task, Task::MoveBack | Task::Edit(BulkEdit::Move { .. })) {
                let moved =
                    items.into_iter().take(job.done as usize).rev().filter(|item| !job.has_failed_on(&item.file));
                let items = moved.filter_map(|Item { file, to }| Some(Item { file: to?, to: Some(file) })).collect();
                Bulk { task: Task::MoveBack, items }
            } else {
                let mut made = versions::of_job(conn, id)?;
                made.sort_by_key(is_new_case);
                Bulk { task: Task::Undo(made), items: Vec::new() }
            };
            let total = if let Task::Undo(made) = &bulk.task { made.len() } else { bulk.items.len() };
            let undo = Lane::Edits.enqueue(conn, user, &format!("Undo: {}", job.title), &bulk, total)?;
            match jobs::mark_undone(conn, id, undo)? {
                true => Ok(undo),
                false => {
                    Err(AppError::Conflict("This change is still under way, or has been undone already.".to_owned()))
                }
            }
        })?;
        self.bells.of(Lane::Edits).ring();
        Ok(undo)
    }

    pub fn cancel_bulk(&self, user: &User, id: i64) -> Result<()> {
        user.require(Role::Editor)?;
        let job = self.job(id)?;
        Ok(jobs::cancel(&mut *self.db.conn()?, job.id)?)
    }

    pub fn job(&self, id: i64) -> Result<Job> {
        jobs::by_id(&mut *self.db.conn()?, Lane::Edits.name(), id)?
            .ok_or_else(|| AppError::NotFound(format!("There is no bulk edit {id}.")))
    }

    pub fn recent_jobs(&self) -> Result<Vec<Job>> {
        Ok(jobs::recent(&mut *self.db.conn()?, Lane::Edits.name(), 50)?)
    }
}

impl Job {
    fn has_failed_on(&self, file: &ProjectPath) -> bool {
        self.faults.iter().any(|fault| fault.strip_prefix(file.as_str()).is_some_and(|rest| rest.starts_with(": ")))
    }
}

impl Task {
    fn title(&self) -> String {
        match self {
            Self::Edit(BulkEdit::Set { field, value }) if value.trim().is_empty() => format!("Clear {field}"),
            Self::Edit(BulkEdit::Set { field, value }) => format!("Set {field} to “{value}”"),
            Self::Edit(BulkEdit::AddTag { value }) => format!("Add the tag “{value}”"),
            Self::Edit(BulkEdit::RemoveTag { value }) => format!("Remove the tag “{value}”"),
            Self::Edit(BulkEdit::Replace { find, with }) => format!("Replace “{find}” with “{with}”"),
            Self::Edit(BulkEdit::Move { folder }) => format!("Move to /{folder}"),
            Self::Edit(BulkEdit::Delete) => "Delete".to_owned(),
            Self::Copy => "Copy".to_owned(),
            Self::Write(writing) => writing.title.clone(),
            Self::Undo(_) | Self::MoveBack => "Undo".to_owned(),
        }
    }
}
