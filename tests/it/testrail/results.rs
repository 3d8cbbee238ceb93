use casebook::report::json::Results;
use casebook::run::{CaseResult, Outcome, Share};
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::site::{TestSite, eventually};
use crate::support::testrail::TestRail;

fn ran(verdicts: &[(&str, Outcome)]) -> TempProject {
    let title = |id: &str| id.replace('C', "Case ").replace('[', " (example ").replace(']', ")");
    let cases = verdicts.iter().map(|(id, verdict)| CaseResult::without_steps(id, &title(id), id, *verdict, "<b>Why"));
    let results = Results { cases: cases.collect(), ..Results::default() };
    TempProject::with(&[("results.json", &json!(results).to_string())])
}

fn posted(rail: &TestRail) -> Value {
    let seen = rail.seen();
    seen["results"].as_array().unwrap().iter().map(|it| json!([it["run_id"], it["case_id"], it["status_id"]])).collect()
}

#[test]
fn a_result_outside_the_run_is_named_and_the_others_are_sent() {
    let cases: Vec<Value> = (1..=7).map(|id| json!({"id": id, "refuses_results": id == 7})).collect();
    let runs = json!([{"id": 7, "case_ids": [1, 2, 3, 4, 5, 7]}, {"id": 8, "case_ids": [1], "is_completed": true}]);
    let rail = TestRail::with(json!({"cases": cases, "runs": runs}));
    let project = ran(&[
        ("C1", Outcome::Warning),
        ("C2[1]", Outcome::Passed),
        ("C2[2]", Outcome::Failed),
        ("C3", Outcome::Inconclusive),
        ("C4", Outcome::Blocked),
        ("C5", Outcome::Skipped),
        ("C6", Outcome::Passed),
        ("C7", Outcome::Passed),
        ("login", Outcome::Passed),
    ]);
    let post = rail.command(&project, "post results.json --run 7");
    assert_eq!(posted(&rail), json!([[7, 1, 1], [7, 2, 5], [7, 3, 4], [7, 4, 2]]));
    for omitted in
        ["login has no TestRail id", "C5 was skipped", "C6 is not in TestRail's run 7", "C7: TestRail refused"]
    {
        assert!(post.stderr.contains(omitted), "{post:?}");
    }
    assert!(rail.seen()["results"][1]["comment"].as_str().unwrap().contains("&lt;b>Why"));
    assert!(rail.command(&project, "post results.json --run 8").stderr.contains("is closed"));
}

#[test]
fn each_suite_gets_a_new_run_and_an_unsure_post_is_not_repeated() {
    let rail = TestRail::with(json!({"cases": [{"id": 1}, {"id": 2}, {"id": 3, "section_id": 200}]}));
    let project = ran(&[("C1", Outcome::Passed), ("C3", Outcome::Failed), ("C9", Outcome::Passed)]);
    rail.change(json!({"faults": [{"call": "add_run", "status": 429, "times": 1}]}));
    assert!(rail.command(&project, "post results.json --name Nightly").stderr.contains("C9 is not in TestRail"));
    assert_eq!(posted(&rail), json!([[900, 1, 1], [901, 3, 5]]));
    let run = &rail.seen()["runs"][0];
    assert_eq!((&run["name"], &run["include_all"], &run["case_ids"]), (&json!("Nightly"), &json!(false), &json!([1])));

    rail.change(json!({"faults": [{"call": "add_run", "status": 500}]}));
    let before = rail.calls("add_run");
    assert_eq!(rail.command(&project, "post results.json").code, 2);
    assert_eq!(rail.calls("add_run"), before + 1);
}

#[tokio::test]
async fn a_plan_posts_each_of_its_runs() {
    let site = TestSite::with(&[("C1.yaml", "title: Case 1\n"), ("_plans/night.yaml", "select: all\ntestrail: new\n")]);
    let (rail, ana) = (TestRail::with(json!({"cases": [{"id": 1}]})), site.api("Ana"));
    rail.connect(&site, 0).await;
    let route = format!("/api/runs/{}/testrail", ana.run(json!({"plan": "night"})).await["id"]);
    eventually(async || ana.get(&route).await.json()["posts"][0]["status"] == "done").await;
    assert_eq!(ana.get(&route).await.json()["posts"][0]["runs"], json!([900]));
    assert_eq!(posted(&rail), json!([[900, 1, 2]]));
}

#[test]
fn one_shards_rows_do_not_pass_their_case() {
    let rail =
        TestRail::with(json!({"cases": [{"id": 1}, {"id": 2}, {"id": 3}], "runs": [{"id": 7, "case_ids": [1, 2, 3]}]}));
    let project = ran(&[("C1[1]", Outcome::Passed), ("C2[2]", Outcome::Failed), ("C3", Outcome::Passed)]);
    let mut results: Results = serde_json::from_str(&project.read("results.json")).unwrap();
    results.shard = Some(Share { shard: "1/2".parse().unwrap(), selection: String::new(), cases: 3 });
    project.write("results.json", json!(results).to_string());
    assert!(rail.command(&project, "post results.json --run 7").stderr.contains("C1 may have rows in other shards"));
    assert_eq!(posted(&rail), json!([[7, 2, 5], [7, 3, 1]]));
}

#[test]
fn a_result_goes_only_to_the_case_that_it_came_from_or_has_the_title_of() {
    let cases: Vec<Value> = (1..=4).map(|id| json!({"id": id})).collect();
    let site = json!({"cases": cases, "runs": [{"id": 7, "case_ids": [1, 2, 3, 4]}]});
    let (rail, other, project) = (TestRail::with(site.clone()), TestRail::with(site), TempProject::with(&[]));
    rail.command(&project, "import cases --case 1,4");
    project.write("cases/Watering/C1.yaml", "id: C1\ntitle: Renamed here\n");
    for (file, text) in [("C2", "title: Never in TestRail"), ("C3", "title: Case 3"), ("mine", "id: C4\ntitle: Mine")] {
        project.write(&format!("cases/{file}.yaml"), text);
    }
    project.casebook(&["run", "cases", "--json", "results.json"]);
    let post = rail.command(&project, "post results.json cases --run 7");
    assert_eq!(posted(&rail), json!([[7, 1, 2], [7, 3, 2], [7, 4, 2]]), "{post:?}");
    for omitted in ["C2 in C2.yaml is not known to come from this TestRail, whose C2 is “Case 2”", "C4 in mine.yaml"]
    {
        assert!(post.stderr.contains(omitted), "{post:?}");
    }
    let post = other.command(&project, "post results.json cases --run 7");
    assert!(post.stderr.contains(&format!("C1 came from {}", rail.url)), "{post:?}");
}
