//! Folders as suites: looking into them, and making, renaming and pasting what they hold.

use super::bulk::{Item, Task};
use super::writer::not_a_suite;
use super::{Action, App, AppError, Result, Role, User};
use crate::formats::Format;
use crate::project::{Children, Entry, Expect, ProjectPath};

const NEW_MARKDOWN: &str = include_str!("new_case.md");
const NEW_CSV: &str = include_str!("new_cases.csv");

/// A paste under way.
pub struct Pasted {
    pub job: i64,
    /// The new files and folders directly in the target.
    pub copies: Vec<ProjectPath>,
    /// Convention files that the target has already.
    pub skipped: Vec<ProjectPath>,
}

impl App {
    pub fn children(&self, folder: &ProjectPath) -> Children {
        self.index.children(folder)
    }

    pub fn cases_of(&self, file: &ProjectPath) -> Vec<std::sync::Arc<Entry>> {
        self.index.entries_below(file)
    }

    pub fn folders(&self) -> Vec<ProjectPath> {
        self.index.folders()
    }

    pub fn create_folder(&self, user: &User, folder: &ProjectPath) -> Result<()> {
        self.check_suite(user, folder)?;
        self.project.create_folder(folder)?;
        self.index.refresh(std::slice::from_ref(folder));
        self.lists_changed();
        Ok(())
    }

    /// Makes a case or a convention file from a template. A name without an extension is a case's.
    pub fn create_file(&self, user: &User, folder: &ProjectPath, name: &str) -> Result<ProjectPath> {
        if name.trim().is_empty() {
            return Err(AppError::BadInput("Give the file a name.".to_owned()));
        }
        let mut path = folder.join(name.trim())?;
        if !matches!(path.format(), Some(Format::Yaml | Format::Markdown | Format::Csv)) {
            path = folder.join(&format!("{}.yaml", name.trim()))?;
        }
        if path.is_convention()
            && self
                .children(&path.parent())
                .files
                .iter()
                .any(|file| file.path.is_convention() && file.path.stem() == path.stem())
        {
            return Err(AppError::Conflict(format!("This folder has its {} already.", path.stem())));
        }
        let template = match path.stem() {
            "setup" if path.is_yaml() => "# Runs before each case in this folder and below.\nsteps: []\n",
            "teardown" if path.is_yaml() => {
                "# Runs after each case in this folder and below, even one that failed.\nsteps: []\n"
            }
            _ if path.is_yaml() => "steps: []\n",
            "setup" | "teardown" if path.is_frame() => "## Steps\n\n1. Open /\n",
            _ if path.format() == Some(Format::Csv) && path.is_case() => NEW_CSV,
            _ if path.is_case() => NEW_MARKDOWN,
            _ => "# Guidance for the cases in this folder\n",
        };
        let name = crate::formats::slug(path.stem());
        let template = template.replace("{title}", &name.replace(['-', '_'], " ")).replace("{id}", &name);
        let template = if path.extension() == Some("tsv") { template.replace(',', "\t") } else { template };
        self.writer(user)?.put(&path, template.as_bytes(), Expect::New, Action::Created)?;
        Ok(path)
    }

    /// Renames or moves one file or folder. A file keeps its extension if the new name has none.
    pub fn rename(&self, user: &User, from: &ProjectPath, to: &ProjectPath) -> Result<ProjectPath> {
        let to = match from
            .extension()
            .filter(|_| from.is_tracked() && to.format().is_none() && !self.project.is_folder(from))
        {
            Some(extension) => ProjectPath::parse(&format!("{to}.{extension}"))?,
            None => to.clone(),
        };
        if from.format() != to.format() && !self.project.is_folder(from) {
            return Err(AppError::BadInput(format!(
                "A new name does not change what {} holds. Keep its ending.",
                from.name()
            )));
        }
        let writer = self.writer(user)?;
        if *from != to {
            writer.relocate(from, &to)?;
        }
        Ok(to)
    }

    /// Copies files and folders into `target`. With `None`, each beside itself.
    pub fn paste(&self, user: &User, sources: &[ProjectPath], target: Option<&ProjectPath>) -> Result<Pasted> {
        user.require(Role::Editor)?;
        let (mut items, mut copies, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        let groups = sources.chunk_by(|a, b| target.is_some() || a.parent() == b.parent());
        for group in groups {
            let target = target.cloned().unwrap_or_else(|| group[0].parent());
            self.check_suite(user, &target)?;
            let plan = self.project.plan_paste(group, &target)?;
            plan.folders.iter().try_for_each(|folder| self.create_folder(user, folder))?;
            let made = plan.folders.iter().chain(plan.copies.iter().map(|(_, to)| to));
            copies.extend(made.filter(|made| made.parent() == target).cloned());
            items.extend(plan.copies.into_iter().map(|(file, to)| Item { file, to: Some(to) }));
            skipped.extend(plan.skipped);
        }
        Ok(Pasted { job: self.queue_bulk(user, Task::Copy, items)?, copies, skipped })
    }

    fn check_suite(&self, user: &User, folder: &ProjectPath) -> Result<()> {
        self.check_place(user, folder)?;
        if folder.is_hidden() { Err(not_a_suite(folder)) } else { Ok(()) }
    }
}
