use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::site::{Api, TestSite, eventually};

const CASE: &str = "title: Press Send # stays\nsection: Old\nsteps:\n  - click: Send # why\n  - expect_text: ${Send}\n";

async fn undo(api: &Api, job: &Value) -> Value {
    api.post(&format!("/api/bulk/{}/undo", job["id"]), json!(null)).await.json()
}

#[tokio::test]
async fn a_replacement_is_undone_once_and_spares_later_edits() {
    let site =
        TestSite::with(&[("a.yaml", CASE), ("b.yaml", CASE), ("c.yaml", "title: Send\n"), ("broken.yaml", "a: [")]);
    let ana = site.api("Ana");
    let job = ana
        .post("/api/bulk", json!({"files": [""], "action": "replace", "find": "Send", "with": "Post: now"}))
        .await
        .json();
    assert_eq!((&job["changed"], job["errors"].as_array().unwrap().len()), (&json!(2), 1));
    assert_eq!(site.project.read("a.yaml"), CASE.replace("click: Send", "click: \"Post: now\""));

    site.api("Ben").edit("b.yaml", |case| case["section"] = json!("New")).await.json();
    let undone = undo(&ana, &job).await;
    assert_eq!(undone["errors"], json!(["b.yaml: changed since, so it was left as it is"]));
    assert_eq!(site.project.read("a.yaml"), CASE);
    assert!(site.project.read("b.yaml").contains("section: New"));
    assert_eq!(ana.post(&format!("/api/bulk/{}/undo", job["id"]), json!(null)).await.status, 409);
}

#[tokio::test]
async fn moves_and_deletes_are_undone() {
    let site = TestSite::with(&[
        ("a.yaml", CASE),
        ("s/b.yaml", "section: Other\n"),
        ("s/setup.yaml", "steps: []\n"),
        ("s/_files/x.txt", "x"),
    ]);
    let ana = site.api("Ana");
    let moved = ana
        .post("/api/bulk", json!({"files": ["a.yaml", "s", "s/b.yaml"], "action": "move", "folder": "t"}))
        .await
        .json();
    assert_eq!(ana.files("").await, ["t/a.yaml", "t/s/b.yaml"]);
    undo(&ana, &moved).await;
    assert_eq!((ana.files("").await, &moved["errors"]), (vec!["a.yaml".to_owned(), "s/b.yaml".to_owned()], &json!([])));
    assert_eq!(site.project.read("s/_files/x.txt"), "x");

    assert_eq!(ana.delete("/api/tests?sektion=Old").await.status, 400);
    assert_eq!(ana.delete("/api/tests?section=Old").await.json()["changed"], 1);
    assert_eq!(ana.files("").await, ["s/b.yaml"]);
    let all = ana.delete("/api/tests").await.json();
    assert_eq!((ana.files("").await.len(), site.project.read("s/setup.yaml").as_str()), (0, "steps: []\n"));
    undo(&ana, &all).await;
    assert_eq!(ana.files("").await, ["s/b.yaml"]);
}

#[tokio::test]
async fn in_a_batch_each_file_goes_or_stays_on_its_own_and_keeps_its_history() {
    let site =
        TestSite::with(&[("a.yaml", CASE), ("b.yaml", CASE), ("c.yaml", CASE), ("t/b.yaml", "title: Here first\n")]);
    let ana = site.api("Ana");
    let files = ["a.yaml", "b.yaml", "c.yaml"];
    let moved = ana.post("/api/bulk", json!({"files": files, "action": "move", "folder": "t"})).await.json();
    assert_eq!((&moved["changed"], moved["errors"].as_array().unwrap().len()), (&json!(2), 1));
    assert_eq!(ana.files("").await, ["b.yaml", "t/a.yaml", "t/b.yaml", "t/c.yaml"]);

    let files = ["t/a.yaml", "gone.yaml", "t/c.yaml"];
    let deleted = ana.post("/api/bulk", json!({"files": files, "action": "delete"})).await.json();
    assert_eq!((&deleted["changed"], deleted["errors"].as_array().unwrap().len()), (&json!(2), 1));
    site.project.write("t/a.yaml", "title: Newcomer\n");
    assert_eq!(undo(&ana, &deleted).await["changed"], 2);
    assert_eq!(["t/a restored.yaml", "t/c.yaml"].map(|file| site.project.read(file)), [CASE, CASE]);
    assert_eq!(site.project.read("t/a.yaml"), "title: Newcomer\n");
    let history = ana.get("/api/tests/t%2Fc.yaml/history").await.text;
    assert!(["found", "moved", "deleted", "restored"].iter().all(|action| history.contains(action)), "{history}");
}

#[tokio::test]
async fn files_that_a_crash_removed_before_the_trash_had_them_can_come_back() {
    let mut site = TestSite::with(&[("a.yaml", CASE), ("b.yaml", "title: Other\n")]);
    let ana = site.api("Ana");
    let job = ana.post("/api/bulk", json!({"files": ["a.yaml", "b.yaml"], "action": "delete"})).await.json();
    site.server.signal(Signal::SIGKILL);
    site.sql("UPDATE cases SET trashed_at = NULL, trashed_by = NULL");
    site.sql("DELETE FROM versions WHERE action = 'deleted'");
    site.sql("UPDATE jobs SET status = 'running', done = 0, changed = 0");
    site.restart(Signal::SIGKILL, |_| {});
    eventually(async || ana.get(&format!("/api/bulk/{}", job["id"])).await.json()["status"] == "done").await;
    assert_eq!(undo(&ana, &job).await["changed"], 2);
    assert_eq!(site.project.read("a.yaml"), CASE);
}

#[tokio::test]
async fn a_job_that_a_crash_cuts_off_is_closed_and_repeats_nothing() {
    let project = TempProject::with(&[]);
    (0..600).for_each(|number| project.write(&format!("c{number}.yaml"), format!("id: c{number}\n{CASE}")));
    let mut site = TestSite::serving(project, &[]);
    let ana = site.api("Ana");
    let request = json!({"files": [""], "action": "replace", "find": "Send", "with": "Send!"});
    tokio::select! {
        _ = ana.post("/api/bulk", request) => panic!("the job ended too soon to be cut off"),
        () = eventually(async || site.project.read("c3.yaml").contains("Send!")) => {}
    }
    site.restart(Signal::SIGKILL, |_| {});
    eventually(async || ana.get("/api/bulk/1").await.json()["status"] == "done").await;
    assert!(ana.get("/api/bulk/1").await.text.contains("The server stopped"));
    assert!(ana.files("steps=true&q=Send!!").await.is_empty());
    undo(&ana, &json!({"id": 1})).await;
    assert_eq!(site.project.read("c0.yaml"), format!("id: c0\n{CASE}"));
}
