//! The database, the disk and the folder fail and come back under a running server.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use serde_json::json;

use crate::support::ordinary::{OrdinaryUser, postgres_pid};
use crate::support::site::{Answer, Api, PASSWORD, Server, eventually, with_input};

#[tokio::test]
async fn each_outage_gives_a_clear_error_and_needs_no_restart() {
    let user = OrdinaryUser::with(&[("a.yaml", "title: T0\nsteps:\n  - wait: 1s\n")]);
    assert!(with_input(user.casebook(&["user", "add", "Ada", "--role", "admin"]), PASSWORD).status.success());
    let server = Server::start(user.casebook(&["serve"]));
    let key = String::from_utf8(user.casebook(&["key", "create", "Ada"]).output().unwrap().stdout).unwrap();
    let ada = Api::new(&server.url, Some(key.trim()));
    let save = async |title: &str| {
        ada.put("/api/tests/a.yaml", "*", &json!({"title": title, "steps": [{"wait": "1s"}]})).await
    };
    let assert_refused =
        |answer: Answer, words: &str| assert!(answer.status == 503 && answer.text.contains(words), "{answer:?}");

    set_permissions(user.project.dir(), Permissions::from_mode(0o555)).unwrap();
    assert_refused(save("Lost").await, "a.yaml: Permission denied");
    set_permissions(user.project.dir(), Permissions::from_mode(0o755)).unwrap();
    save("T1").await.json();

    let limit = |size: &str| {
        Command::new("prlimit").uid(user.id).args([&format!("--pid={}", server.id()), size]).status().unwrap()
    };
    assert!(limit("--fsize=8:").success());
    assert_refused(save("Lost").await, "a.yaml: File too large");
    assert_refused(ada.upload("/api/tests/a.yaml/attachments", "a.txt", "More than fits").await, "File too large");
    assert!(limit("--fsize=unlimited:").success() && user.project.read("a.yaml").contains("T1"));
    assert_eq!(std::fs::read_dir(user.project.dir()).unwrap().count(), 1, "half a file is left");
    assert_eq!(std::fs::read_dir(user.data().join("attachments")).unwrap().count(), 0, "half a file is left");
    save("T2").await.json();

    for (signal, title) in [(Signal::SIGINT, "T3"), (Signal::SIGKILL, "T4")] {
        let run = format!("/api/runs/{}", ada.post("/api/runs", json!({"files": ["a.yaml"]})).await.json()["id"]);
        eventually(async || ada.get(&run).await.json()["status"] != "queued").await;
        kill(postgres_pid(&user.data()), signal).unwrap();
        eventually(async || match save(title).await {
            answer if answer.status == 200 => ada.get(&run).await.text.contains(r#""status":"done""#),
            answer => {
                assert_refused(answer, "database");
                false
            }
        })
        .await;
    }
    assert_eq!(ada.history("a.yaml").await.len(), 5);
}
