//! TestRail, against the stand-in.

mod attachments;
mod command;
mod conversion;
mod faults;
mod model_stage;
mod properties;
mod results;
mod server;
mod sites;
mod validation;
mod xml;

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::support::site::TestSite;
use crate::support::testrail::{TestRail, case};
use crate::support::{TempProject, path};

const SUITE: &str = "import . --project 1 --suite 10";
const IMPORT: &str = "/api/testrail/import";
const WATER: &str = "Watering/C1.yaml";
const STEPS: [(&str, &str); 3] = [
    ("Open /", "\"Pots\" is shown"),
    ("Click \"Water\"", "\"Wet\" is shown"),
    ("Click \"Done\"", "\"Finished\" is shown"),
];

fn two_cases() -> Value {
    json!({"cases": [case(1, "Water", &STEPS), case(2, "Feed", &[("Open /", "\"Pots\" is shown")])]})
}

fn imported() -> (TestRail, TempProject) {
    let (rail, project) = (TestRail::with(two_cases()), TempProject::with(&[]));
    assert_eq!(rail.command(&project, SUITE).stdout, "2 cases: 2 created\n");
    (rail, project)
}

async fn connected(changes: Value) -> (TestRail, TestSite) {
    let (rail, site) = (TestRail::with(changes), TestSite::with(&[]));
    rail.connect(&site, 0).await;
    (rail, site)
}

fn document(project: &TempProject, file: &str) -> Value {
    project.open().read_document(&path(file)).unwrap().to_json()
}

fn replace(project: &TempProject, file: &str, old: &str, new: &str) {
    assert!(project.read(file).contains(old), "{}", project.read(file));
    project.write(file, project.read(file).replace(old, new));
}

/// A file that is rewritten gets another inode and time, even with the same bytes.
fn stamps(project: &TempProject) -> Vec<(std::path::PathBuf, u64, i64)> {
    let files = walkdir::WalkDir::new(project.dir()).sort_by_file_name().into_iter().map(Result::unwrap);
    let stamp = |file: walkdir::DirEntry| {
        let about = file.path().metadata().unwrap();
        (file.into_path(), about.ino(), about.mtime_nsec())
    };
    files.filter(|file| file.file_type().is_file()).map(stamp).collect()
}
