//! What the tests share: a project in a temporary folder, and the real binary.

pub mod acs;
pub mod browser;
pub mod daemons;
pub mod echo;
pub mod mcp;
pub mod model;
pub mod nginx;
pub mod ordinary;
pub mod pages;
pub mod portal;
mod serving;
pub mod site;
pub mod smtp;
pub mod testrail;
pub mod visitor;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use casebook::project::{Project, ProjectPath};
use tempfile::TempDir;

pub fn git(folder: &TempProject, words: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Remote", "-c", "user.email=remote@example.com", "-c", "commit.gpgsign=false"]);
    let output = command.args(words.split(' ')).current_dir(folder.dir()).output().unwrap();
    assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn path(text: &str) -> ProjectPath {
    ProjectPath::parse(text).unwrap()
}

pub struct TempProject(TempDir);

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TempProject {
    /// A folder that holds these `(path, text)` files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("casebook-test-").tempdir().unwrap());
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn open(&self) -> Project {
        Project::open(self.dir()).unwrap()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let file = self.dir().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    /// A shell script under `_scripts/`.
    pub fn script(&self, name: &str, body: &str) {
        let path = format!("_scripts/{name}");
        self.write(&path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.dir().join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir().join(path)).unwrap()
    }

    /// The real binary, to be started in this folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_casebook"));
        command.args(args).current_dir(self.dir()).env("CASEBOOK_CACHE", self.dir().join(".cache"));
        command
    }

    /// Runs the real binary in this folder, to its end.
    pub fn casebook(&self, args: &[&str]) -> Finished {
        let output = self.command(args).output().unwrap();
        Finished {
            code: output.status.code().expect("casebook was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
