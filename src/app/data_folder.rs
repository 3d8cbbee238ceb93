//! The folder for what is not part of the project: the private database, attachments, pictures and caches.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::{Uid, User};

use crate::project::{Project, Revision};

/// The file that names the project which a data folder serves.
const PROJECT_FILE: &str = "project";

#[derive(Debug, Clone)]
pub struct DataFolder {
    root: PathBuf,
}

impl DataFolder {
    /// Where a project's data goes unless told otherwise: keyed by the project's canonical path.
    pub fn default_for(project: &Project) -> Result<PathBuf> {
        let name = project.root().file_name().unwrap_or_default().to_string_lossy();
        let key = Revision::of(project.root().as_os_str().as_bytes()).to_string();
        Ok(default_parent()?.join(format!("{}-{}", name.chars().take(40).collect::<String>(), &key[..12])))
    }

    /// Default data folders whose project is no longer where it was, each with that place.
    pub fn orphans() -> Vec<(PathBuf, PathBuf)> {
        let folders =
            default_parent().into_iter().flat_map(|parent| fs::read_dir(parent).into_iter().flatten().flatten());
        folders
            .filter_map(|folder| {
                Some((folder.path(), fs::read_to_string(folder.path().join(PROJECT_FILE)).ok()?.into()))
            })
            .filter(|(_, project): &(_, PathBuf)| !project.exists())
            .collect()
    }

    /// Creates the folder if need be, for this user's eyes only.
    pub fn open(root: &Path) -> Result<Self> {
        let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(root);
        let root = created
            .and_then(|()| root.canonicalize())
            .with_context(|| format!("cannot use {} for data", root.display()))?;
        Ok(Self { root })
    }

    /// As [`Self::open`], but never inside the project, where git or a case could carry its files off.
    pub fn open_for(root: &Path, project: &Project) -> Result<Self> {
        let root = std::path::absolute(root)?;
        let real =
            root.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(root.strip_prefix(above).ok()?)));
        ensure!(
            !real.is_some_and(|real| real.starts_with(project.root())),
            "the data folder {} is inside the project\n  fix: pass --data with a folder outside it",
            root.display()
        );
        Self::open(&root)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Keeps root from leaving files here that the server, as another user, could not open.
    pub fn check_user(&self) -> Result<()> {
        let server = self.root.join("server.lock").metadata().map(|lock| Uid::from_raw(lock.uid()));
        let Some(server) = server.ok().filter(|server| *server != Uid::effective()) else { return Ok(()) };
        let name = User::from_uid(server)?.map_or_else(|| format!("'#{server}'"), |user| user.name);
        bail!("{} is served by the user {name}\n  fix: run this command after `sudo -u {name}`", self.root.display())
    }

    /// Keeps a second server out for as long as the result lives.
    pub fn lock_for_server(&self) -> Result<File> {
        let lock = File::create(self.root.join("server.lock"))?;
        ensure!(
            lock.try_lock().is_ok(),
            "another Casebook server is using {}\n  fix: stop it first",
            self.root.display()
        );
        Ok(lock)
    }

    /// Makes commands take turns, so that none stops a database that another has joined.
    pub(super) fn lock_for_command(&self) -> Result<File> {
        let lock = File::create(self.root.join("command.lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Tells a data folder from one that was named by mistake.
    pub(super) fn was_served(&self) -> bool {
        self.root.join(PROJECT_FILE).exists() || self.secret_key().exists()
    }

    pub(super) fn has_cluster(&self) -> bool {
        self.root.join("postgres").exists()
    }

    /// The files and folders at the top that a backup carries.
    pub(super) fn belongings(&self) -> Result<Vec<PathBuf>> {
        let mut entries = fs::read_dir(&self.root)?.collect::<Result<Vec<_>, _>>()?;
        entries.retain(|entry| Self::is_belonging(&entry.file_name().to_string_lossy()));
        Ok(entries.iter().map(fs::DirEntry::path).collect())
    }

    /// All but the private cluster's files, caches, locks, temporary files and what the file system keeps.
    pub(super) fn is_belonging(name: &str) -> bool {
        let mut parts = name.split('.');
        !matches!(parts.next(), Some("" | "postgres" | "lost+found" | PROJECT_FILE))
            && !parts.any(|part| matches!(part, "cache" | "lock"))
    }

    pub(super) fn remember(&self, project: &Project) -> Result<()> {
        Ok(fs::write(self.root.join(PROJECT_FILE), project.root().as_os_str().as_bytes())?)
    }

    pub(super) fn secret_key(&self) -> PathBuf {
        self.root.join("secret.key")
    }

    pub(super) fn index_cache(&self) -> PathBuf {
        self.root.join("index.cache")
    }

    pub(super) fn conversions(&self) -> PathBuf {
        self.root.join("conversions.cache")
    }

    pub(super) fn attachments(&self) -> PathBuf {
        self.root.join("attachments")
    }

    pub(super) fn evidence(&self, run: i64) -> PathBuf {
        self.root.join("evidence").join(run.to_string())
    }
}

fn default_parent() -> Result<PathBuf> {
    let parent = match Uid::effective().is_root() && cfg!(target_os = "linux") {
        true => PathBuf::from("/var/lib"),
        false => dirs::data_local_dir().context("there is no home folder for the data\n  fix: pass --data")?,
    };
    Ok(parent.join("casebook"))
}
