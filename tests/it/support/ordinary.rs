//! Casebook with its private Postgres, run by someone who is not root and so is bound by permissions.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::unistd::{Pid, Uid};
use tempfile::TempDir;

use super::TempProject;

const NOBODY: u32 = 65534;

pub struct OrdinaryUser {
    pub project: TempProject,
    pub id: u32,
    home: TempDir,
}

impl OrdinaryUser {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let (project, home) = (TempProject::with(files), TempDir::new().unwrap());
        let (built, program) = (env!("CARGO_BIN_EXE_casebook"), home.path().join("casebook"));
        std::fs::hard_link(built, &program).or_else(|_| std::fs::copy(built, &program).map(drop)).unwrap();
        let id = if Uid::effective().is_root() { NOBODY } else { Uid::effective().as_raw() };
        for folder in [home.path(), project.dir()] {
            chown(folder, Some(id), None).unwrap();
        }
        Self { project, id, home }
    }

    pub fn data(&self) -> PathBuf {
        self.home.path().join("data")
    }

    /// A write beyond a limit of size fails, as on a full disk, instead of ending the process.
    pub fn casebook(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", r#"trap '' XFSZ; exec "$HOME/casebook" "$@""#, "sh"]).args(arguments);
        command.arg("--data").arg(self.data()).current_dir(self.project.dir()).uid(self.id);
        command.env_remove("DATABASE_URL").env("HOME", self.home.path()).env("CASEBOOK_LISTEN", "127.0.0.1:0");
        command
    }
}

pub fn postgres_pid(data: &Path) -> Pid {
    let pid_file = std::fs::read_to_string(data.join("postgres/postmaster.pid")).unwrap();
    Pid::from_raw(pid_file.lines().next().unwrap().parse().unwrap())
}
