use casebook::device::Tree;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{IMPORT, SUITE, WATER, connected, document, imported, stamps, two_cases};
use crate::support::TempProject;
use crate::support::site::eventually;
use crate::support::testrail::TestRail;

fn plan(id: u64, case: u64, content: &str) -> Value {
    json!({"id": id, "case_id": case, "name": "plan.txt", "content": content})
}

#[test]
fn an_attachment_replaces_only_its_own_former_self_and_may_be_large() {
    let (rail, project) = imported();
    project.write("_files/testrail/C1/plan.txt", "Mine");
    let attach = |id: u64, photo: &str| {
        rail.change(json!({"attachments": [
            {"id": 1, "case_id": 1, "name": "plan.txt", "content": "Theirs"},
            {"id": 2, "case_id": 1, "name": "鉢".repeat(100), "content": "Its name is too long for a file"},
            {"id": id, "case_id": 1, "name": "photo.png", "content": photo},
        ]}));
        let import = rail.command(&project, "import . --case 1 --overwrite");
        assert!(import.code == 0 && import.stdout.matches("was left out").count() == 2, "{import:?}");
        assert!(project.read("_files/testrail/C1/photo.png") == photo);
    };
    attach(3, &"x".repeat(5 << 20));
    attach(4, "Newer");
    assert_eq!(project.read("_files/testrail/C1/plan.txt"), "Mine");
}

#[tokio::test]
async fn an_uploaded_file_is_not_replaced_by_testrails_of_the_same_name() {
    let (rail, site) = connected(two_cases()).await;
    let (ana, route) = (site.api("Ana"), format!("/api/tests/{WATER}/attachments/plan.txt"));
    ana.job(IMPORT, json!({"case_id": 1})).await;
    ana.upload(&format!("/api/tests/{WATER}/attachments"), "plan.txt", "Mine").await.json();
    rail.change(json!({"attachments": [{"id": 3, "case_id": 1, "name": "plan.txt", "content": "Theirs"}]}));
    let job = ana.job("/api/testrail/reimport", json!({"case_id": 1})).await;
    assert!(job["cases"][0]["reason"].as_str().unwrap().contains("another file of that name"), "{job}");
    assert_eq!(ana.get(&route).await.text, "Mine");
}

#[test]
fn an_attachment_that_always_fails_is_left_out_until_a_sync_gets_it() {
    let (rail, project) = (TestRail::with(two_cases()), TempProject::with(&[]));
    let tree = Tree::template("181-cellular.xml").unwrap().to_xml();
    rail.change(json!({
        "attachments": [{"id": 3, "case_id": 1, "name": "tree.xml", "content": tree}, plan(4, 2, "Feed")],
        "faults": [{"call": "get_attachment/3", "status": 500}],
    }));
    let import = rail.command(&project, SUITE);
    assert!(import.code == 0 && import.stdout.contains("C1 created: tree.xml was left out."), "{import:?}");
    assert_eq!((project.read("_files/testrail/C2/plan.txt"), rail.calls("get_attachment/3")), ("Feed".to_owned(), 6));

    rail.change(json!({"faults": []}));
    assert_eq!(rail.command(&project, "sync").stdout, "1 case: 1 updated\n");
    assert!(document(&project, WATER)["emulator_setup"]["tree_file"].as_str().unwrap().starts_with("tree-"));
}

#[test]
fn a_site_that_fails_at_everything_stops_the_import_and_the_next_brings_the_rest() {
    let (rail, project) = (TestRail::with(two_cases()), TempProject::with(&[]));
    rail.change(json!({
        "attachments": [plan(3, 1, "Wet"), plan(4, 2, "Feed")],
        "faults": [{"call": "get_attachment/", "status": 503}, {"call": "get_priorities", "status": 401, "after": 1}],
    }));
    let import = rail.command(&project, SUITE);
    assert!(import.code == 2 && import.stdout.matches("plan.txt had not come").count() == 2, "{import:?}");
    assert_eq!((stamps(&project).len(), rail.calls("get_attachment/4")), (4, 0));

    rail.change(json!({"faults": []}));
    assert!(rail.command(&project, SUITE).stdout.ends_with("2 cases: 2 updated\n"));
    assert_eq!(project.read("_files/testrail/C2/plan.txt"), "Feed");
    assert_eq!(rail.command(&project, SUITE).stdout, "2 cases: 2 unchanged\n");
}

#[test]
fn a_sync_brings_a_change_that_is_only_an_attachment() {
    let (rail, project) = imported();
    rail.change(json!({"attachments": [plan(3, 1, "Wet")]}));
    assert_eq!(rail.command(&project, "sync --no-attachments").stdout, "Nothing has changed.\n");
    assert_eq!(rail.command(&project, "sync").stdout, "C1 updated: plan.txt was attached.\n1 case: 1 updated\n");
    assert_eq!(rail.command(&project, "sync").stdout, "Nothing has changed.\n");

    // The file that it replaces is still known for TestRail's after a try that failed.
    rail.change(
        json!({"attachments": [plan(4, 1, "Dry")], "faults": [{"call": "get_attachment/", "status": 403, "times": 1}]}),
    );
    assert!(rail.command(&project, "sync").stdout.contains("plan.txt was left out"));
    rail.command(&project, "sync");
    assert_eq!(project.read("_files/testrail/C1/plan.txt"), "Dry");
}

#[tokio::test]
async fn the_automatic_sync_asks_for_the_attachments_of_a_hundred_cases_in_turn() {
    let (rail, site) = connected(json!({"cases": (1..=101).map(|id| json!({"id": id})).collect::<Vec<_>>()})).await;
    let ana = site.api("Ana");
    ana.job(IMPORT, json!({"suite_id": 10, "attachments": false})).await;
    rail.change(json!({"attachments": [plan(3, 101, "Wet")]}));
    let latest = async || ana.get("/api/testrail/import/jobs").await.json()["jobs"][0].clone();
    for (updated, requests) in [(0, 100), (1, 102)] {
        let before = latest().await["job_id"].clone();
        site.sql("DELETE FROM settings WHERE name = 'testrail last sync'");
        rail.connect(&site, 60).await;
        eventually(async || latest().await["job_id"] != before).await;
        assert_eq!(ana.ended(&latest().await["job_id"]).await["updated"], updated);
        assert_eq!(rail.calls("get_attachments_for_case"), requests);
    }
    assert_eq!(ana.get("/api/tests/Watering/C101.yaml/attachments/plan.txt").await.text, "Wet");
}

#[tokio::test]
async fn a_stop_during_downloads_leaves_every_case_its_snapshot() {
    let (rail, mut site) = connected(two_cases()).await;
    let stall = json!([{"call": "get_attachment/", "stall": true}]);
    rail.change(json!({"attachments": [plan(3, 1, "Wet")], "faults": stall}));
    let ana = site.api("Ana");
    let first = ana.post(IMPORT, json!({"suite_id": 10})).await.json()["job_id"].clone();
    eventually(async || rail.calls("get_attachment/") == 1).await;
    let cancelled = ana.job(&format!("{IMPORT}/jobs/{first}/cancel"), json!({})).await;
    assert_eq!((&cancelled["status"], &cancelled["created"]), (&json!("cancelled"), &json!(2)));
    for file in [WATER, "Watering/C2.yaml"] {
        assert_eq!(ana.get(&format!("/api/tests/{file}/source")).await.json()["score"], 100);
    }

    let second = ana.post(IMPORT, json!({"suite_id": 10})).await.json()["job_id"].clone();
    eventually(async || rail.calls("get_attachment/") == 2).await;
    site.restart(Signal::SIGTERM, |_| rail.change(json!({"faults": []})));
    assert_eq!(ana.ended(&second).await["status"], "done");
    assert_eq!(ana.get(&format!("/api/tests/{WATER}/attachments/plan.txt")).await.text, "Wet");
}
