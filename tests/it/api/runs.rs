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
