//! Models on the server: their settings, a run's choice, promoting, fixing and exploring.

use serde_json::json;

use super::{DEVICES, renaming};
use crate::support::TempProject;
use crate::support::model::{KEY, Says, ScriptedModel};
use crate::support::pages::Pages;
use crate::support::site::{Answer, TestSite, eventually};

const CASE: &str = "title: Rename
steps:
  - open: / # the list
  - type: ai_step
    action: Rechristen the second device
    owner: ana
    evidence_spec:
      - {kind: ui_text, text: Device saved}
";

fn project(pages: &Pages, case: &str) -> TempProject {
    let config = format!("default_environment: test\nenvironments: {{test: {{base_url: '{}'}}}}", pages.url);
    TempProject::with(&[("casebook.yaml", &config), ("a.yaml", case)])
}

#[tokio::test]
async fn a_stable_step_is_promoted_to_ordinary_steps() {
    let (pages, model) = (Pages::serve(&[("/", DEVICES)]), ScriptedModel::answering(renaming));
    let site = TestSite::serving(project(&pages, CASE), &[]);
    let admin = site.browser("Ada", "/settings/models").await;
    admin.fill("Name", "scripted").await;
    admin.click("Save").await;
    admin.sees("needs the URL of its server").await;
    admin.fill("URL", &model.url).await;
    admin.fill("Key", KEY).await;
    admin.click("Save").await;
    admin.sees("Test").await;
    let stored = site.api("Ada").get("/api/settings/models").await;
    assert!(stored.json()["models"][0]["has_key"] == true && !stored.text.contains(KEY));

    let api = site.api("Ana");
    assert_eq!(api.post("/api/runs", json!({"files": ["a.yaml"], "model": "other"})).await.status, 400);
    assert_eq!(api.run(json!({"files": ["a.yaml"], "model": "frozen"})).await["verdict"], "blocked");
    let first = api.run(json!({"files": ["a.yaml"]})).await;
    assert_eq!((&first["verdict"], &first["usage"]["calls"]), (&json!("passed"), &json!(2)), "{first:#}");
    let early = api.post("/api/tests/a.yaml/promote", json!({"step": 2})).await;
    assert!(early.status == 409 && early.text.contains("1 of the 3 runs"), "{}", early.text);
    for _ in 0..2 {
        assert!(api.run(json!({"files": ["a.yaml"]})).await["usage"].is_null());
    }
    assert_eq!(api.get("/api/tests/a.yaml/promotable").await.json()["steps"][0]["step"], 2);

    admin.open(&site.url("/cases/a.yaml")).await;
    admin.click(casebook::browser::Target::from("More").within("css=#case")).await;
    admin.click("Promote…").await;
    admin.sees("- expect_text: Device saved").await;
    admin.click("Promote step 2").await;
    admin.sees("Promoted step 2.").await;
    let promoted = "title: Rename
steps:
  - open: / # the list
  - click: Edit
    in: dev-002
    action: Rechristen the second device
    owner: ana
  - fill: Name
    value: Hall
  - click: Save
  - expect_text: Device saved
";
    assert_eq!(site.project.read("a.yaml"), promoted);
    assert_eq!(api.run(json!({"files": ["a.yaml"], "model": "frozen"})).await["verdict"], "passed");

    // A key does not follow its model to another address.
    let moved = json!({"models": [{"name": "scripted", "url": pages.url}]});
    let put = site.api("Ada").request(reqwest::Method::PUT, "/api/settings/models").json(&moved);
    assert_eq!(Answer::of(put).await.status, 204);
    assert_eq!(site.api("Ada").get("/api/settings/models").await.json()["models"][0]["has_key"], false);
}

#[tokio::test]
async fn a_fix_and_a_draft_reach_the_files_only_when_a_person_accepts_them() {
    let steps = json!([{"verb": "click", "target": "Help"}, {"verb": "expect_text", "target": "Manual"}]);
    let model = ScriptedModel::saying([
        Says::call("edit", json!({"target": "Help", "reason": "The button was renamed."})),
        Says::call(
            "report",
            json!({"summary": "A list of devices.", "cases": [{"title": "Open the manual", "steps": steps}]}),
        ),
    ]);
    let (pages, case) =
        (Pages::serve(&[("/", DEVICES)]), "steps:\n  - click: Support # top right\n    timeout: 300ms\n");
    let site = TestSite::serving(project(&pages, case), &model.flags());
    let run = site.api("Ana").run(json!({"files": ["a.yaml"]})).await;
    let tab = site.browser("Ana", &format!("/runs/{}", run["id"])).await;
    tab.click("Fix this step").await;
    tab.sees("The button was renamed.").await;
    assert_eq!(site.project.read("a.yaml"), case);
    tab.click("Accept the edit").await;
    tab.is_at("/cases/a.yaml").await;
    assert_eq!(site.project.read("a.yaml"), case.replace("Support", "Help"));

    tab.click("More actions").await;
    tab.click("Explore a screen…").await;
    tab.click("Explore").await;
    tab.click("Create “Open the manual”").await;
    eventually(async || site.project.dir().join("open-the-manual.yaml").exists()).await;
    assert_eq!(site.api("Ana").run(json!({"files": ["open-the-manual.yaml"]})).await["verdict"], "passed");
}

#[tokio::test]
async fn traces_follow_their_file_and_an_environment_has_its_retries() {
    let (pages, model) = (Pages::serve(&[("/", DEVICES)]), ScriptedModel::answering(renaming));
    let project = project(&pages, CASE);
    project.write("casebook.yaml", format!("environments: {{test: {{base_url: '{}', retries: 1}}}}", pages.url));
    project.write("flaky.yaml", "steps: [{http: GET /count, expect: {body: '2'}}]");
    project.write("many.csv", "ID,Title,Action\nA,One,Open /\nB,Two,Open /\n");
    project.write("_traces/many.csv#B.trace.yaml", "traces: []");
    assert_eq!(project.casebook(&[&["run", "a.yaml"][..], &model.flags()].concat()).code, 0);
    let site = TestSite::serving(project, &[]);
    for (from, to) in [("a.yaml", "suite/b.yaml"), ("many.csv", "suite/more.csv")] {
        let moved = site.api("Ana").post(&format!("/api/tests/{from}/move"), json!({"to": to})).await;
        assert!(moved.status == 200, "{moved:?}");
    }
    assert_eq!(site.project.read("_traces/suite/more.csv#B.trace.yaml"), "traces: []");
    assert!(!site.project.dir().join("_traces/a.trace.yaml").exists());
    for (file, verdict) in [("suite/b.yaml", "passed"), ("flaky.yaml", "warning")] {
        let run = site.api("Ana").run(json!({"files": [file]})).await;
        assert_eq!(run["cases"][0]["verdict"], verdict, "{run:#}");
    }
}
