//! `serve`, `user` and `key` with the private Postgres, from the first start to a crash.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;
use tempfile::TempDir;

use crate::support::TempProject;
use crate::support::browser::Tab;
use crate::support::ordinary::{OrdinaryUser, postgres_pid};
use crate::support::site::{Api, PASSWORD, Server, TestSite, eventually, with_input};

const CASE: (&str, &str) = ("a.yaml", "title: First\nsteps:\n  - open: /\n");

fn private(project: &TempProject, data: &Path, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    command.arg("--data").arg(data).env_remove("DATABASE_URL").env("CASEBOOK_LISTEN", "127.0.0.1:0");
    command
}

/// An orphan that has ended may wait a long time to be reaped.
fn is_running(pid: Pid) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    kill(pid, None).is_ok() && !state.starts_with(b"Z")
}

fn key_of(project: &TempProject, data: &Path, name: &str) -> String {
    let output = private(project, data, &["key", "create", name]).output().unwrap();
    let key = String::from_utf8(output.stdout).unwrap();
    assert_eq!(key.lines().count(), 1, "{}", String::from_utf8_lossy(&output.stderr));
    key.trim().to_owned()
}

#[tokio::test]
async fn a_first_start_makes_its_database_and_a_one_time_link_and_survives_a_crash() {
    let (project, parent) = (TempProject::with(&[CASE]), TempDir::new().unwrap());
    // A long path under a folder that only we may enter.
    std::fs::set_permissions(parent.path(), std::fs::Permissions::from_mode(0o700)).unwrap();
    let data = parent.path().join("a folder with a long name ".repeat(6));
    let mut server = Server::start(private(&project, &data, &["serve"]));
    assert_eq!(Api::new(&server.url, None).get("/healthz").await.status, 200);

    let link = server.printed.split_whitespace().find(|word| word.contains("/setup?token=")).unwrap().to_owned();
    assert_eq!(Api::new(&server.url, None).get("/setup?token=guess").await.status, 403);
    let tab = Tab::at(&link).await;
    tab.fill("Username", "Ada").await;
    tab.fill("Password", PASSWORD).await;
    tab.click("Create admin").await;
    tab.sees("First").await;
    tab.open(&link).await;
    tab.sees("This link has been used").await;

    let second = private(&project, &data, &["serve"]).output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another Casebook server"), "{second:?}");

    let added = with_input(private(&project, &data, &["user", "add", "Ana", "--role", "editor"]), PASSWORD);
    assert!(added.status.success(), "{added:?}");
    let key = key_of(&project, &data, "ana");
    Api::new(&server.url, Some(&key)).edit("a.yaml", |case| case["title"] = json!("Second")).await.json();

    let postgres = postgres_pid(&data);
    server.stop(Signal::SIGKILL);
    eventually(async || !is_running(postgres)).await;

    let mut server = Server::start(private(&project, &data, &["serve"]));
    assert!(!server.printed.contains("/setup"));
    assert_eq!(Api::new(&server.url, Some(&key)).history("a.yaml").await, ["2 edited Ana", "1 found -"]);
    let postgres = postgres_pid(&data);
    assert!(server.stop(Signal::SIGINT).success());
    assert!(!is_running(postgres));
}

#[tokio::test]
async fn an_ordinary_user_adds_accounts_before_the_first_start() {
    let user = OrdinaryUser::with(&[CASE]);
    let casebook = |arguments: &[&str]| user.casebook(arguments);
    let add = |name, password| with_input(casebook(&["user", "add", name, "--role", "admin"]), password);
    assert!(add("Ada", PASSWORD).status.success());
    assert!(String::from_utf8_lossy(&add("ADA", PASSWORD).stderr).contains("already"));
    assert!(String::from_utf8_lossy(&add("Ben", "short").stderr).contains("at least 8"));

    let server = Server::start(casebook(&["serve"]));
    let key = String::from_utf8(casebook(&["key", "create", "Ada"]).output().unwrap().stdout).unwrap();
    assert_eq!(Api::new(&server.url, Some(key.trim())).files("").await, ["a.yaml"]);
    assert_eq!(user.data().join("postgres").metadata().unwrap().uid(), user.id);
}

#[tokio::test]
async fn a_database_stays_with_its_project_until_that_has_gone() {
    let mut site = TestSite::with(&[CASE]);
    site.api("Ana").edit("a.yaml", |case| case["title"] = json!("Second")).await.json();
    site.server.stop(Signal::SIGTERM);
    let other = TempProject::with(&[("a.yaml", &site.project.read("a.yaml"))]);
    let serve = || {
        let mut command = private(&other, site.data.path(), &["serve"]);
        command.env("DATABASE_URL", &site.database_url);
        command
    };
    assert!(String::from_utf8_lossy(&serve().output().unwrap().stderr).contains("belongs to the project"));

    std::fs::remove_dir_all(site.project.dir()).unwrap();
    site.server = Server::start(serve());
    assert_eq!(site.api("Ana").history("a.yaml").await, ["2 edited Ana", "1 found -"]);
}

#[test]
fn the_data_folder_is_never_inside_the_project() {
    let project = TempProject::with(&[CASE]);
    let refused = project.casebook(&["serve", "--data", "state/data"]);
    assert_eq!(refused.code, 2);
    assert!(refused.stderr.contains("inside the project") && !project.dir().join("state").exists());
}

#[tokio::test]
async fn the_server_recovers_when_its_connections_are_cut() {
    let site = TestSite::with(&[CASE]);
    site.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
    eventually(async || site.nobody().get("/healthz").await.status == 200).await;
    assert_eq!(site.api("Ana").edit("a.yaml", |case| case["title"] = json!("Second")).await.status, 200);
}
