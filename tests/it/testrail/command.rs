use serde_json::json;

use super::{STEPS, SUITE, WATER, document, imported, replace, stamps};
use crate::support::TempProject;
use crate::support::testrail::{TestRail, case};

#[test]
fn every_case_of_a_long_suite_arrives_once_and_a_second_import_rewrites_nothing() {
    for (form, cases, pages) in [("paged", 251, 2), ("old", 250, 1)] {
        let (rail, project) = (TestRail::start(form, json!({"many": cases})), TempProject::with(&[]));
        let import = "import . --project 1 --suite 11 --no-attachments";
        assert_eq!(rail.command(&project, import).stdout, format!("{cases} cases: {cases} created\n"));
        assert_eq!((rail.calls("get_cases/"), rail.calls("get_case/")), (pages, 0));
        assert_eq!(document(&project, "Digging/Row-1002/C100249.yaml")["priority"], "Low");
        let before = stamps(&project);
        assert_eq!(before.len(), 2 * cases);
        assert_eq!(
            rail.command(&project, &format!("{import} --overwrite")).stdout,
            format!("{cases} cases: {cases} unchanged\n")
        );
        assert_eq!(stamps(&project), before);
    }
}

#[test]
fn a_section_a_run_a_case_or_a_project_can_be_picked() {
    let placed = [(1, 100), (2, 101), (3, 102), (4, 200), (5, 210)]
        .map(|(id, section)| json!({"id": id, "section_id": section}));
    let run = json!({"id": 7, "project_id": 1, "suite_id": 10, "name": "Wave 1, east", "case_ids": [2, 3]});
    let rail = TestRail::with(json!({"cases": placed, "runs": [run]}));
    for (words, files) in [
        ("--section 100", &["Watering/C1.yaml", "Watering/Drip-timer/C2.yaml"][..]),
        ("--project 1 --section 102", &["Feeding/C3.yaml"]),
        ("--case C4", &["Tools/C4.yaml"]),
        ("--project 2", &["Tools/C4.yaml"]),
        ("--run 7", &["Feeding/C3.yaml", "Watering/Drip-timer/C2.yaml"]),
    ] {
        let project = TempProject::with(&[]);
        assert_eq!(rail.command(&project, &format!("import . {words}")).code, 0, "{words}");
        let written = project.open().case_files(&Default::default()).unwrap();
        assert_eq!(written.iter().map(|file| file.as_str()).collect::<Vec<_>>(), files);
        let first = document(&project, files[0]);
        assert_eq!(first["project"], if files[0].starts_with("Tools") { "Shed" } else { "Pots" });
        assert_eq!(first["tags"] == json!(["Run 7 — Wave 1 east"]), words == "--run 7");
    }
    let missing = rail.command(&TempProject::with(&[]), "import . --case 1,99");
    assert_eq!(
        (missing.code, &*missing.stdout),
        (1, "C99 error: TestRail has no such case.\n2 cases: 1 created, 1 error\n")
    );
    assert_eq!(rail.command(&TempProject::with(&[]), "import . --project 1 --suite 20").code, 2);
}

#[test]
fn a_reimport_keeps_edits_comments_and_the_place() {
    let (rail, project) = imported();
    replace(
        &project,
        WATER,
        "  - action: Click \"Water\"\n",
        "  # The blue one.\n  - action: Click \"Water\"\n    timeout: 30s\n",
    );
    project.write("moved/here.yaml", project.read(WATER) + "tags: [mine]\nbase_url: http://127.0.0.1:1\n");
    std::fs::remove_file(project.dir().join(WATER)).unwrap();
    let mut changed = case(1, "Water well", &[("Open /pots", STEPS[0].1), ("Wait 1 second", ""), STEPS[1], STEPS[2]]);
    changed["labels"] = json!([{"id": 1, "title": "theirs"}]);
    rail.change(json!({"cases": [changed]}));

    assert!(rail.command(&project, SUITE).stdout.starts_with("C1 skipped: It has changed in TestRail."));
    assert_eq!(rail.command(&project, &format!("{SUITE} --overwrite")).stdout, "2 cases: 1 unchanged, 1 updated\n");
    let joined = document(&project, "moved/here.yaml");
    assert_eq!((&joined["title"], &joined["tags"]), (&json!("Water well"), &json!(["mine", "theirs"])));
    assert_eq!(
        (&joined["steps"][0]["action"], &joined["steps"][1]["action"]),
        (&json!("Open /pots"), &json!("Wait 1 second"))
    );
    assert!(
        project.read("moved/here.yaml").contains("  # The blue one.\n  - action: Click \"Water\"\n    timeout: 30s\n")
    );
    assert_eq!(joined["base_url"], "http://127.0.0.1:1");
}

#[test]
fn a_real_conflict_is_shown_and_waits_for_a_decision() {
    let (rail, project) = imported();
    replace(&project, WATER, "Click \"Water\"", "Click \"Sprinkle\"");
    let edited = project.read(WATER);
    rail.change(json!({"cases": [case(1, "Water well", &[STEPS[0], ("Click \"Pour\"", STEPS[1].1), STEPS[2]])]}));
    let refused = rail.command(&project, "import . --case 1 --overwrite");
    assert!(
        refused.stdout.contains("step 2 action\n    casebook: Click \"Sprinkle\"\n    testrail: Click \"Pour\""),
        "{refused:?}"
    );
    assert_eq!((refused.code, project.read(WATER)), (1, edited.clone()));

    assert_eq!(rail.command(&project, "import . --case 1 --overwrite --prefer casebook").code, 0);
    assert_eq!(project.read(WATER), edited.replace("title: Water", "title: Water well"));
    assert_eq!(rail.command(&project, "sync").stdout, "Nothing has changed.\n");
}

#[test]
fn a_deleted_case_is_flagged_and_a_moved_one_is_not() {
    let (rail, project) = imported();
    let before = project.read(WATER);
    rail.change(json!({"cases": [{"id": 1, "is_deleted": 1}, {"id": 2, "section_id": 110}]}));
    assert!(rail.command(&project, &format!("{SUITE} --overwrite")).stdout.ends_with("1 updated, 1 flagged\n"));
    assert_eq!(document(&project, WATER)["tags"], json!(["deleted-in-testrail"]));
    assert_eq!(document(&project, "Watering/C2.yaml")["project"], "Beds");
    assert_eq!(rail.command(&project, "sync").stdout, "Nothing has changed.\n");

    rail.change(json!({"cases": [{"id": 1, "is_deleted": 0}], "remove": [2]}));
    assert!(rail.command(&project, "sync").stdout.ends_with("1 updated, 1 flagged\n"));
    assert_eq!(project.read(WATER), before);
}

#[test]
fn another_case_with_the_id_is_replaced_only_when_asked_and_a_lost_snapshot_comes_back() {
    let (rail, project) = imported();
    std::fs::remove_dir_all(project.dir().join("_imports")).unwrap();
    project.write("Watering/C2.yaml", "title: Mine\nportal: support\n");
    assert!(rail.command(&project, SUITE).stdout.ends_with("1 unchanged, 1 skipped\n"));
    assert!(project.read("_imports/testrail/C1.json").contains("Finished"));
    assert_eq!(document(&project, "Watering/C2.yaml")["title"], "Mine");
    assert_eq!(rail.command(&project, "import . --case 2 --overwrite").code, 0);
    let replaced = document(&project, "Watering/C2.yaml");
    assert_eq!((&replaced["title"], &replaced["portal"]), (&json!("Feed"), &json!("support")));

    project.write("_imports/testrail/C1.json", "<<<<<<< ours");
    assert!(rail.command(&project, SUITE).stdout.contains("C1 error: _imports/testrail/C1.json is damaged"));
}

#[test]
fn cached_only_skips_what_was_never_converted_and_the_default_does_not() {
    let (rail, project) = imported();
    rail.change(json!({"cases": [{"id": 3}]}));
    std::fs::remove_file(project.dir().join(WATER)).unwrap();
    let cached = rail.command(&project, &format!("{SUITE} --llm cached_only")).stdout;
    assert_eq!(cached, "C3 skipped: no cached conversion\n3 cases: 1 unchanged, 1 created, 1 skipped\n");
    assert_eq!(rail.command(&project, SUITE).stdout, "3 cases: 2 unchanged, 1 created\n");
}

#[test]
fn a_changed_action_conflicts_with_a_verb_that_was_given_to_its_step() {
    for verb in ["type: click\n    target: Water", "click: Water"] {
        let (rail, project) = imported();
        replace(&project, WATER, "Click \"Water\"\n", &format!("Click \"Water\"\n    {verb}\n"));
        rail.change(json!({"cases": [case(1, "Water", &[STEPS[0], ("Click \"Drain\"", STEPS[1].1), STEPS[2]])]}));
        let sync = rail.command(&project, "sync");
        assert!(sync.code == 1 && sync.stdout.ends_with("1 case: 1 conflict\n"), "{sync:?}");
        rail.command(&project, "import . --case 1 --overwrite --prefer testrail");
        assert_eq!(document(&project, WATER)["steps"][1], json!({"action": "Click \"Drain\"", "expected": STEPS[1].1}));
    }
}

#[test]
fn what_testrail_changed_while_there_was_no_snapshot_still_arrives() {
    let (rail, project) = imported();
    std::fs::remove_dir_all(project.dir().join("_imports")).unwrap();
    rail.change(json!({"cases": [{"id": 1, "custom_preconds": "It is dry"}, {"id": 2, "priority_id": 2}]}));
    let import = rail.command(&project, SUITE).stdout;
    assert!(import.contains("C1 skipped: It differs from TestRail's in preconditions."), "{import}");
    let sync = rail.command(&project, "sync").stdout;
    assert!(sync.contains("priority\n    casebook: Low\n    testrail: High"), "{sync}");
    assert_eq!(document(&project, WATER)["preconditions"], json!(["It is dry"]));
}
