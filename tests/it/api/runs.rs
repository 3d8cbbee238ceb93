use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::site::{Api, TestSite, eventually};

const SITE: [(&str, &str); 2] =
    [("casebook.yaml", "environments:\n  demo:\n    site: _site\n"), ("_site/index.html", "<h1>Hello</h1>")];
const ENDLESS: (&str, &str) = ("slow.yaml", "steps:\n  - expect_text: Never\n    timeout: 5m\n");

fn verdicts(run: &Value) -> Vec<&str> {
    run["cases"].as_array().unwrap().iter().map(|case| case["verdict"].as_str().unwrap()).collect()
}

async fn wait_for(api: &Api, id: u32, status: &str) -> Value {
    eventually(async || api.get(&format!("/api/runs/{id}")).await.json()["status"] == status).await;
    api.get(&format!("/api/runs/{id}")).await.json()
}

#[tokio::test]
async fn a_run_reports_each_case_and_keeps_the_version_that_it_ran() {
    let site = TestSite::with(&[
        SITE[0],
        SITE[1],
        ("s/good.yaml", "id: G\nsteps:\n  - expect_text: Hello\n"),
        ("s/bad.yaml", "steps:\n  - expect_text: \"Bye\\0\"\n    timeout: 300ms\n"),
        ("s/invalid.yaml", "steps:\n  - clik: x\n"),
    ]);
    let ana = site.api("Ana");
    let run = ana.run(json!({"files": ["s"], "env": "demo"})).await;
    assert_eq!(verdicts(&run), ["failed", "passed", "blocked"]);
    let step = &run["cases"][1]["steps"][0];
    assert_eq!(
        (&step["verb"], &step["outcome"], &step["judge"]),
        (&json!("expect_text"), &json!("passed"), &json!("measured"))
    );
    let picture = site.api("Vic").get(&format!("/runs/1/pictures/{}", step["picture"].as_str().unwrap())).await;
    assert_eq!(picture.header("content-type"), "image/jpeg");

    ana.edit("s/good.yaml", |case| case["title"] = json!("Later")).await.json();
    ana.post("/api/tests/s/good.yaml/move", json!({"to": "good.yaml"})).await.json();
    assert_eq!(ana.get("/api/runs/1").await.json(), run);
    assert_eq!(ana.get("/api/tests/good.yaml/runs").await.json()["runs"][0]["version"], 1);
    assert_eq!(site.api("Ben").get("/api/tests/good.yaml/runs?mine=true").await.json()["runs"], json!([]));
    assert_eq!(verdicts(&ana.run(json!({"files": ["good.yaml#G"]})).await), ["passed"]);
    assert_eq!(ana.files("run=2").await, ["good.yaml"]);

    for (request, status) in
        [(json!({"files": []}), 400), (json!({"files": ["no.yaml"]}), 404), (json!({"files": ["s"], "env": "x"}), 400)]
    {
        assert_eq!(ana.post("/api/runs", request).await.status, status);
    }
}

#[tokio::test]
async fn a_cancelled_or_interrupted_run_never_passes_and_the_queue_survives() {
    let quick = "steps:\n  - expect_text: Hello\n";
    let mut site = TestSite::with(&[SITE[0], SITE[1], ENDLESS, ("a.yaml", quick), ("b.yaml", quick)]);
    let ana = site.api("Ana");
    ana.post("/api/runs", json!({"files": ["slow.yaml"]})).await.json();
    wait_for(&ana, 1, "running").await;
    ana.post("/api/runs/1/cancel", json!(null)).await;
    assert_ne!(verdicts(&wait_for(&ana, 1, "done").await), ["passed"]);

    ana.post("/api/runs", json!({"files": ["slow.yaml", "a.yaml"]})).await.json();
    wait_for(&ana, 2, "running").await;
    ana.post("/api/runs", json!({"files": ["a.yaml", "b.yaml"]})).await.json();
    // One case does not wait for a long run.
    assert_eq!(verdicts(&ana.run(json!({"files": ["b.yaml"]})).await), ["passed"]);
    wait_for(&ana, 3, "queued").await;

    site.restart(Signal::SIGKILL, |_| {});
    assert_eq!(verdicts(&wait_for(&ana, 2, "done").await)[0], "blocked");
    assert_eq!(verdicts(&wait_for(&ana, 3, "done").await), ["passed", "passed"]);
}

#[tokio::test]
async fn a_run_stops_when_its_setup_keeps_failing_and_the_rest_are_blocked() {
    let names: Vec<String> = (0..100).map(|number| format!("c{number}.yaml")).collect();
    let mut files = vec![SITE[0], SITE[1], ("setup.yaml", "steps:\n  - expect_text: Never\n    timeout: 100ms\n")];
    files.extend(names.iter().map(|name| (name.as_str(), "steps:\n  - expect_text: Hello\n")));
    let site = TestSite::with(&files);
    let run = site.api("Ana").run(json!({"files": ["."]})).await;
    assert_eq!(run["counts"], json!({"blocked": 100}));
    let last = &run["cases"][99];
    assert!(last["message"].as_str().unwrap().starts_with("The run stopped early: setup failed 5 times"), "{last}");
    assert_eq!(site.api("Vic").get("/api/runs/1/triage").await.json()["total"], 2);
}

#[tokio::test]
async fn a_person_settles_what_a_run_left_open_and_the_report_is_one_file() {
    let site = TestSite::with(&[
        SITE[0],
        SITE[1],
        ("a.yaml", "steps:\n  - open: /\n    expected: It looks friendly\n  - expect_text: Hello\n"),
        ("b.yaml", "examples: [{word: Hello}, {word: Bye}]\nsteps:\n  - expect_text: ${word}\n    timeout: 2s\n"),
        ("c.yaml", "steps:\n  - expect_text: Hello\n"),
    ]);
    let ana = site.api("Ana");
    assert_eq!(verdicts(&ana.run(json!({"files": ["."]})).await), ["inconclusive", "passed", "failed", "passed"]);
    let settle = async |place: &str, outcome: &str| {
        ana.post(&format!("/api/runs/1/cases/{place}"), json!({"outcome": outcome, "note": "I looked"})).await
    };
    assert_eq!(settle("2/steps/0", "passed").await.status, 409);
    assert_eq!(settle("0/steps/0", "skipped").await.status, 400);
    assert_eq!(settle("0/steps/0", "failed").await.json()["verdict"], "failed");
    assert_eq!(settle("0/steps/0", "passed").await.json()["verdict"], "passed");
    let run = ana.get("/api/runs/1").await.json();
    let step = &run["cases"][0]["steps"][0];
    assert_eq!((&step["judge"], &step["person"]), (&json!("person"), &json!("Ana")));
    assert_eq!(run["counts"], json!({"passed": 3, "failed": 1}));
    let overview = ana.get("/api/overview").await.json();
    assert_eq!([&overview["whole"]["passed"], &overview["whole"]["total"], &overview["failing"]], [3, 4, 1]);

    let page = site.api("Vic").get("/runs/1/report.html").await.text;
    assert!(page.contains("src=\"data:image/jpeg;base64,") && !page.contains("pictures/"));
    assert!(ana.get("/api/runs/1/report.md").await.text.contains("1 failed, 3 passed"));
    let junit = ana.get("/api/runs/1/report.xml").await.text;
    assert_eq!(ana.upload("/api/runs/junit", "own.xml", junit).await.json(), json!({"id": 2, "unmatched": 0}));
    assert_eq!(verdicts(&ana.get("/api/runs/2").await.json()), ["passed", "failed", "passed"]);

    ana.post("/api/runs/1/again?failures=true", json!(null)).await.json();
    assert_eq!(verdicts(&wait_for(&ana, 3, "done").await), ["passed", "failed"]);
}
