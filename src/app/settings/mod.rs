//! What admins decide: the project's `casebook.yaml`, secrets, and how long runs are kept.

mod connections;
mod environments;
mod reaching;
mod retention;
mod secrets;

pub use connections::{Connection, ConnectionInput, ConnectionKind, Holds};
pub use environments::EnvironmentSettings;
pub use reaching::Reached;
pub use retention::Retention;
pub use secrets::StoredSecret;

use super::jobs::Lane;
use super::{App, AppError, Result, Role, User};
use crate::case::{Node, Problem};
use crate::db::Conn;
use crate::formats::{retype, yaml};
use crate::project::{CONFIG_FILE, Config, Expect, ProjectError, ProjectPath, Revision, validate};

/// `casebook.yaml` as it is now. A project without one has it empty.
pub struct SettingsFile {
    pub text: String,
    pub revision: Revision,
    pub config: Result<Config, Vec<Problem>>,
}

impl App {
    pub fn settings_file(&self, user: &User) -> Result<SettingsFile> {
        user.require(Role::Admin)?;
        let bytes = self.read_settings()?.unwrap_or_default();
        Ok(SettingsFile { text: retype::shown(&bytes), revision: Revision::of(&bytes), config: Config::read(&bytes) })
    }

    pub fn save_settings_text(&self, user: &User, seen: Revision, typed: &str) -> Result<()> {
        self.rewrite_settings(user, Some(seen), "changed the settings file", CONFIG_FILE, |_, old| {
            Ok(retype::apply(old, typed))
        })
    }

    /// Sets the Jira address and the names of projects. With `seen`, only if the file is still at that revision.
    pub fn save_project_settings(
        &self,
        user: &User,
        seen: Option<Revision>,
        jira_url: &str,
        projects: &[String],
    ) -> Result<()> {
        self.edit_settings(user, seen, "changed the project settings", CONFIG_FILE, |_, document| {
            set_text(document, "jira_url", jira_url);
            set_lines(document, "projects", projects);
            Ok(())
        })
    }

    /// Changes only the lines that `change` touches.
    fn edit_settings(
        &self,
        user: &User,
        seen: Option<Revision>,
        action: &str,
        subject: &str,
        change: impl FnOnce(&mut Conn, &mut Node) -> Result<()>,
    ) -> Result<()> {
        self.rewrite_settings(user, seen, action, subject, |conn, old| {
            let mut document = yaml::read_case(old)?;
            change(conn, &mut document)?;
            Ok(yaml::edit(old, &document)?)
        })
    }

    /// What `change` does to the database holds only if the file is written.
    fn rewrite_settings(
        &self,
        user: &User,
        seen: Option<Revision>,
        action: &str,
        subject: &str,
        change: impl FnOnce(&mut Conn, &[u8]) -> Result<Vec<u8>>,
    ) -> Result<()> {
        user.require(Role::Admin)?;
        let (path, _turn) = (ProjectPath::parse(CONFIG_FILE)?, self.writing.lock());
        let existing = self.read_settings()?;
        let old = existing.as_deref().unwrap_or_default();
        if seen.is_some_and(|seen| seen != Revision::of(old)) {
            return Err(AppError::Conflict(
                "The settings have changed since this page was opened. Reload it, and make the edit again.".to_owned(),
            ));
        }
        self.db.transaction(|conn| {
            let new = change(conn, old)?;
            validate(&path, &new)?;
            if new != old {
                self.audit(conn, Some(user), action, subject)?;
                self.queue_commit(conn, user, std::slice::from_ref(&path), || format!("Edit {CONFIG_FILE}"))?;
                self.project.write(
                    &path,
                    &new,
                    existing.as_deref().map_or(Expect::New, |old| Expect::Revision(Revision::of(old))),
                )?;
            }
            Ok::<_, AppError>(())
        })?;
        self.bells.of(Lane::Git).ring();
        self.lists_changed();
        Ok(())
    }

    fn read_settings(&self) -> Result<Option<Vec<u8>>> {
        match self.project.read(&ProjectPath::parse(CONFIG_FILE)?) {
            Err(ProjectError::NotFound(_)) => Ok(None),
            read => Ok(Some(read?)),
        }
    }
}

/// Empty text removes the key. Text that is there already is left as it is spelt.
fn set_text(map: &mut Node, key: &str, typed: &str) {
    match typed.trim() {
        typed if map.text_at(key).unwrap_or_default().trim() == typed => {}
        "" => drop(map.remove(key)),
        typed => map.set(key, Node::text(typed)),
    }
}

fn set_lines(map: &mut Node, key: &str, typed: &[String]) {
    let lines: Vec<String> = typed.iter().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect();
    match lines {
        lines if map.lines_at(key) == lines => {}
        lines if lines.is_empty() => drop(map.remove(key)),
        lines => map.set(key, Node::list(lines.into_iter().map(Node::text))),
    }
}

/// Edits the map under `key`, which is made when it gets an entry and removed when it loses its last.
fn within(map: &mut Node, key: &str, change: impl FnOnce(&mut Node)) {
    let old = map.get(key).cloned().unwrap_or_default();
    let mut new = old.clone();
    change(&mut new);
    match new {
        new if new.entries() == old.entries() => {}
        new if new.entries().is_empty() => drop(map.remove(key)),
        new => map.set(key, new),
    }
}
