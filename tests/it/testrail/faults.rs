use serde_json::json;

use super::{SUITE, WATER, stamps, two_cases};
use crate::support::TempProject;
use crate::support::testrail::{KEY, TestRail, USER};

#[test]
fn passing_trouble_is_waited_out() {
    let (rail, project) = (TestRail::with(two_cases()), TempProject::with(&[]));
    rail.change(json!({"faults": [
        {"call": "get_cases", "status": 429, "times": 1, "headers": {"Retry-After": "1"}},
        {"call": "get_sections", "status": 429, "times": 1, "headers": {"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}},
        {"call": "get_suites", "status": 409, "times": 1, "body": "{\"error\": \"Daily maintenance\"}"},
        {"call": "get_priorities", "status": 502, "times": 1, "body": "<html>Bad gateway</html>"},
        {"call": "get_case_types", "status": 200, "times": 1, "body": "<html>One moment</html>"},
        {"call": "get_case_fields", "status": 200, "times": 1},
        {"call": "get_attachments_for_case/2", "status": 429, "times": 2},
    ]}));
    let import = rail.command(&project, SUITE);
    assert_eq!((import.code, &*import.stdout), (0, "2 cases: 2 created\n"));
    assert!(import.stderr.contains("rate limit is reached (429). Trying again in 1 s."), "{import:?}");
    assert!(import.stderr.contains("Daily maintenance") && project.read(WATER).contains("type: Functional"));
}

#[test]
fn waiting_is_bounded_and_a_partial_import_says_so() {
    let (rail, project) = (TestRail::with(json!({"many": 251})), TempProject::with(&[]));
    for (fault, told) in [
        (json!({"call": "get_cases", "status": 429, "headers": {"Retry-After": "0"}, "after": 1}), "after 0 cases"),
        (json!({"call": "get_cases", "status": 429, "headers": {"Retry-After": "86400"}}), "after 0 cases"),
        (json!({"call": "get_cases", "status": 200, "body": "{\"cases\": 7}"}), "unknown shape"),
        (
            json!({"call": "get_attachments_for_case/100250", "status": 429, "headers": {"Retry-After": "0"}}),
            "after 250 cases",
        ),
    ] {
        rail.change(json!({"faults": [fault]}));
        let import = rail.command(&project, "import . --project 1 --suite 11");
        assert!(
            import.code == 2 && import.stderr.contains("is not complete") && import.stderr.contains(told),
            "{import:?}"
        );
        assert_eq!(import.stdout, "");
    }
    rail.change(json!({"faults": []}));
    assert_eq!(
        rail.command(&project, "import . --project 1 --suite 11").stdout,
        "251 cases: 250 unchanged, 1 created\n"
    );
}

#[test]
fn what_testrail_refuses_is_named_for_its_case() {
    let site = json!({
        "cases": [{"id": 1, "custom_owner": 5}, {"id": 2, "custom_steps_separated": [{"shared_step_id": 8}]}],
        "attachments": [{"id": 3, "case_id": 1, "name": "plan.pdf", "content": ""}],
        "faults": [{"call": "get_users", "status": 403}, {"call": "get_attachment/", "status": 403}],
    });
    let project = TempProject::with(&[]);
    let import = TestRail::with(site).command(&project, SUITE);
    assert!(import.stdout.contains("C1 created: plan.pdf was left out."), "{import:?}");
    assert!(
        import.code == 1 && import.stdout.contains("C2 error: TestRail refused get_shared_step/8 (400)"),
        "{import:?}"
    );
    assert!(project.read(WATER).contains("Owner:"));
}

#[test]
fn the_key_reaches_no_output_no_file_and_no_other_host() {
    let (rail, other, project) = (TestRail::with(two_cases()), TestRail::with(json!({})), TempProject::with(&[]));
    let elsewhere = format!("{}/index.php?/api/v2/get_projects", other.url);
    let link = json!({"cases": [], "_links": {"next": format!("{elsewhere}&offset=1")}}).to_string();
    for fault in [
        json!({"call": "get_suites", "status": 302, "headers": {"Location": elsewhere}}),
        json!({"call": "get_suites", "status": 400, "body": json!({"error": format!("AUTHORIZATION has {KEY}")}).to_string()}),
        json!({"call": "get_cases", "status": 200, "body": link.replace("[]", "[{\"id\": 1}]"), "times": 1}),
    ] {
        rail.change(json!({"faults": [fault]}));
        let printed = format!("{:?}", rail.command(&project, SUITE));
        assert!(!printed.contains(KEY) && !printed.contains("Basic cWF"), "{printed}");
    }
    assert_eq!(other.calls(""), 0);
    assert_eq!(stamps(&project).len(), 4);
    assert!(stamps(&project).iter().all(|(file, ..)| !std::fs::read_to_string(file).unwrap().contains(KEY)));

    let flags = ["--testrail-url", &rail.url, "--testrail-user", USER, "--testrail-key", "wrong"];
    let refused = project.casebook(&[&["testrail", "import", ".", "--case", "1"], &flags[..]].concat());
    assert!(refused.code == 2 && refused.stderr.contains("refused the user or the API key"), "{refused:?}");
}
