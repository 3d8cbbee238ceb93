//! The stand-in portal of `tests/portal`, and the project that is written for it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::TempProject;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/portal");

pub struct Portal {
    process: Child,
    origin: String,
}

impl Portal {
    /// With the address of an ACS's NBI, it shows that ACS's devices too.
    pub fn start(nbi: Option<&str>) -> Self {
        let mut node = Command::new("node");
        node.arg(format!("{FOLDER}/server.mjs")).args(nbi).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = node.spawn().expect("node is not installed; run scripts/setup.sh --tests");
        let origin = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, origin }
    }

    /// Each name is a portal with records of its own. It starts with `right`, `wrong` or `forgetful`.
    pub fn url(&self, name: &str) -> String {
        format!("{}/{name}", self.origin)
    }

    /// A copy of the example cases and their settings.
    pub fn project() -> TempProject {
        fn copy(from: &Path, under: &str, project: &TempProject) {
            for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
                let path = format!("{under}{}", entry.file_name().to_str().unwrap());
                match entry.path().is_dir() {
                    true => copy(&entry.path(), &format!("{path}/"), project),
                    false => project.write(&path, fs::read(entry.path()).unwrap()),
                }
            }
        }
        let project = TempProject::with(&[]);
        copy(&Path::new(FOLDER).join("project"), "", &project);
        project
    }
}

impl Drop for Portal {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}
