use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::site::{TestSite, eventually};

#[tokio::test]
async fn edits_on_disk_become_versions_also_while_the_server_is_down() {
    let mut site = TestSite::with(&[("a.yaml", "title: One\n"), ("b.yaml", "title: Moving\n")]);
    let ana = site.api("Ana");
    for (title, versions) in [("Two", 2), ("Three", 3)] {
        site.project.write("a.yaml", format!("title: {title}\n"));
        eventually(async || ana.files(&format!("q={title}")).await == ["a.yaml"]).await;
        eventually(async || ana.history("a.yaml").await.len() == versions).await;
    }
    site.restart(Signal::SIGTERM, |project| {
        project.write("a.yaml", "title: Four\n");
        project.write("sub/new.yaml", "title: New\n");
        fs::rename(project.dir().join("b.yaml"), project.dir().join("sub/b.yaml")).unwrap();
    });
    assert_eq!(ana.files("").await, ["a.yaml", "sub/b.yaml", "sub/new.yaml"]);
    assert_eq!(
        ana.history("a.yaml").await,
        ["4 edited on disk -", "3 edited on disk -", "2 edited on disk -", "1 found -"]
    );
    assert_eq!(ana.history("sub/b.yaml").await, ["2 moved -", "1 found -"]);
}

#[tokio::test]
async fn a_trace_follows_a_move_on_disk_unless_one_came_along() {
    let site = TestSite::with(&[
        ("s/a.yaml", "title: One\n"),
        ("s/b.yaml", "title: Two\n"),
        ("_traces/s/a.trace.yaml", "traces: [] # of a\n"),
        ("_traces/s/b.trace.yaml", "traces: [] # older\n"),
        ("_traces/t/b.trace.yaml", "traces: [] # newer\n"),
    ]);
    let (ana, folder) = (site.api("Ana"), site.project.dir());
    fs::rename(folder.join("s"), folder.join("t")).unwrap();
    eventually(async || !folder.join("_traces/s/a.trace.yaml").exists()).await;
    // A save waits until the move has been dealt with.
    ana.edit("t/b.yaml", |case| case["title"] = json!("Three")).await.json();
    assert_eq!(site.project.read("_traces/t/a.trace.yaml"), "traces: [] # of a\n");
    assert_eq!(site.project.read("_traces/t/b.trace.yaml"), "traces: [] # newer\n");
}

#[tokio::test]
async fn a_file_that_vanishes_returns_with_its_history_and_attachments() {
    let site = TestSite::with(&[("a.yaml", "title: One\n")]);
    let ana = site.api("Ana");
    ana.edit("a.yaml", |case| case["title"] = json!("Two")).await.json();
    ana.upload("/api/tests/a.yaml/attachments", "note.txt", "kept").await.json();
    fs::remove_file(site.project.dir().join("a.yaml")).unwrap();
    eventually(async || ana.files("").await.is_empty()).await;
    site.api("Ada").delete("/api/trash").await.json();

    site.project.write("a.yaml", "title: Two\n");
    assert_eq!(ana.history("a.yaml").await, ["2 edited Ana", "1 found -"]);
    fs::rename(site.project.dir().join("a.yaml"), site.project.dir().join("b.yaml")).unwrap();
    assert_eq!(ana.get("/api/tests/b.yaml/attachments/note.txt").await.text, "kept");
}

#[tokio::test]
async fn writes_stop_while_the_whole_folder_is_gone() {
    let site = TestSite::with(&[("a.yaml", "title: One\n")]);
    let (ana, away) = (site.api("Ana"), site.project.dir().with_extension("away"));
    fs::rename(site.project.dir(), &away).unwrap();
    assert_eq!(ana.post("/api/tests", json!({"id": "b"})).await.status, 503);
    assert!(!site.project.dir().exists());
    fs::rename(&away, site.project.dir()).unwrap();
    eventually(async || ana.files("").await == ["a.yaml"]).await;
    assert_eq!(ana.history("a.yaml").await, ["1 found -"]);
}

#[tokio::test]
async fn a_deleted_case_that_returns_on_disk_leaves_the_trash_and_a_new_one_starts_afresh() {
    let site = TestSite::with(&[("a.yaml", "title: One\n")]);
    let ana = site.api("Ana");
    ana.delete("/api/tests/a.yaml").await.json();
    site.project.write("a.yaml", "title: One\n");
    assert_eq!(ana.history("a.yaml").await, ["2 restored -", "- deleted Ana", "1 found -"]);

    fs::remove_file(site.project.dir().join("a.yaml")).unwrap();
    ana.post("/api/tests?file=a", json!({"title": "Another"})).await.json();
    assert_eq!(ana.history("a.yaml").await, ["1 created Ana"]);
    assert_eq!(ana.post("/api/tests", json!({"id": "setup"})).await.status, 400);
}
