//! The database, the disk and the folder fail and come back under a running server.

use std::fs::{Permissions, set_permissions};
use std::io::BufWriter;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use casebook::formats::ExportFormat;
use nix::sys::signal::{Signal, kill};
use serde_json::json;

use crate::support::ordinary::{OrdinaryUser, postgres_pid};
use crate::support::site::{Answer, Api, PASSWORD, Server, TestSite, eventually, with_input};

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
    user.project.write("b.yaml", "steps: [click: Unstored]");
    eventually(async || ada.files("q=unstored&steps=true").await == ["b.yaml"]).await;
    std::fs::remove_file(user.project.dir().join("b.yaml")).unwrap();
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

#[tokio::test]
async fn a_change_that_a_full_database_refuses_is_not_made() {
    const CASE: &str = "title: Kept # as it was\nsteps: [wait: 1ms]\n";
    let site = TestSite::with(&[("a.yaml", CASE)]);
    let ana = site.api("Ana");
    site.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'No space left on device'; END $$",
    );
    for table in ["versions", "attachments"] {
        site.sql(&format!("CREATE TRIGGER no_room BEFORE INSERT ON {table} EXECUTE FUNCTION no_room()"));
    }
    let rename = async || ana.edit("a.yaml", |case| case["title"] = json!("New")).await;
    for answer in [
        rename().await,
        ana.upload("/api/tests/upload-yaml", "b.yaml", CASE).await,
        ana.upload("/api/tests/a.yaml/attachments", "a.txt", "Text").await,
    ] {
        assert!(answer.status == 503 && answer.text.contains("No space left"), "{answer:?}");
    }
    assert!(site.project.read("a.yaml") == CASE && !site.project.dir().join("b.yaml").exists());
    assert_eq!(std::fs::read_dir(site.data.path().join("attachments")).unwrap().count(), 0);
    site.sql("DROP FUNCTION no_room CASCADE");
    rename().await.json();
    assert_eq!(ana.history("a.yaml").await[0], "2 edited Ana");
}

#[test]
fn an_export_whose_end_finds_no_room_is_an_error() {
    for format in [ExportFormat::Csv, ExportFormat::Xlsx, ExportFormat::Xml] {
        assert!(format.write(&[], BufWriter::with_capacity(1 << 20, &mut [0_u8; 8][..])).is_err(), "{format:?}");
    }
}
