//! Two sites give the same ids to unrelated cases, and one site may change its address.

use serde_json::{Value, json};

use super::{IMPORT, STEPS, WATER, connected, document, imported, replace, stamps, two_cases};
use crate::support::testrail::{TestRail, case};

const SNAPSHOT: &str = "_imports/testrail/C1.json";

/// Its C1 is another case, and it has no C2.
fn another_site(title: &str) -> TestRail {
    let run = json!({"id": 7, "project_id": 1, "suite_id": 10, "name": "Wave", "case_ids": [1]});
    TestRail::with(json!({"cases": [case(1, title, &[("Open /taps", "")])], "runs": [run]}))
}

#[test]
fn another_sites_case_changes_nothing_unless_it_is_named_and_preferred() {
    let ((rail, project), other) = (imported(), another_site("Water"));
    let before = stamps(&project);
    let sync = other.command(&project, "sync --runs");
    assert!(sync.stdout.contains(&format!("C1 skipped: It came from {}", rail.url)), "{sync:?}");
    assert!(sync.code == 0 && sync.stdout.ends_with("2 cases: 2 skipped\n"), "{sync:?}");
    for (words, outcome) in [
        ("import . --run 7", "skipped"),
        ("import . --suite 10 --overwrite --prefer testrail", "conflict"),
        ("import . --case 1 --overwrite", "conflict"),
        ("import . --case 1 --overwrite --prefer casebook", "skipped"),
    ] {
        let import = other.command(&project, words);
        assert!(import.stdout.ends_with(&format!("1 case: 1 {outcome}\n")), "{words}: {import:?}");
    }
    assert_eq!(stamps(&project), before);

    assert_eq!(other.command(&project, "import . --case 1 --overwrite --prefer testrail").code, 0);
    assert_eq!(document(&project, WATER)["steps"], json!([{"action": "Open /taps"}]));
    assert!(project.read(SNAPSHOT).contains(&other.url));
}

#[test]
fn a_site_that_has_moved_keeps_its_cases_and_their_edits() {
    let ((_, project), moved) = (imported(), TestRail::with(two_cases()));
    replace(&project, WATER, "title: Water", "title: Mine");
    assert_eq!(moved.command(&project, "sync").stdout, "2 cases: 2 unchanged\n");
    moved.change(json!({"cases": [case(1, "Water", &STEPS[..1])]}));
    assert_eq!(moved.command(&project, "sync").stdout, "1 case: 1 updated\n");
    assert_eq!(document(&project, WATER)["title"], "Mine");
}

#[test]
fn a_snapshot_without_a_site_lets_no_case_of_the_same_title_in() {
    let (_, project) = imported();
    let mut snapshot: Value = project.read(SNAPSHOT).parse().unwrap();
    snapshot.as_object_mut().unwrap().remove("site").unwrap();
    project.write(SNAPSHOT, snapshot.to_string());
    let (before, sync) = (stamps(&project), another_site("Water").command(&project, "sync"));
    assert!(sync.stdout.contains("C1.json is damaged (missing field `site`"), "{sync:?}");
    assert_eq!(stamps(&project), before);
}

#[tokio::test]
async fn a_case_is_not_validated_against_another_sites() {
    let ((rail, site), other) = (connected(two_cases()).await, another_site("Taps"));
    let ana = site.api("Ana");
    ana.job(IMPORT, json!({"case_id": 1})).await;
    let has_link = async || ana.get("/cases/Watering%2FC1.yaml/source").await.text.contains("Open in TestRail");
    assert!(has_link().await);
    other.connect(&site, 0).await;
    assert!(!has_link().await);
    let report = ana.post(&format!("/api/tests/{WATER}/validation"), json!({})).await.json();
    assert_eq!((&report["against"], &report["score"]), (&json!("snapshot"), &json!(100)));
    assert!(report["note"].as_str().unwrap().contains(&rail.url), "{report}");
}
