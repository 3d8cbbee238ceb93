use base64::Engine;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::site::TestSite;

const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const TWO_STEPS: &str = "variables: {cable: blue}\nsteps:\n  - action: Pull the ${cable} cable\n    expected: The light goes out\n  - action: Wait\n";

#[tokio::test]
async fn a_manual_run_is_pinned_and_resumable_and_passes_only_what_was_marked() {
    let mut files = ["a.yaml", "b.yaml", "c.yaml", "d.yaml", "e.yaml"].map(|name| (name, TWO_STEPS)).to_vec();
    files.push(("f.yaml", "title: No steps\n"));
    let mut site = TestSite::with(&files);
    let (ana, ben) = (site.api("Ana"), site.api("Ben"));
    let start = |assignee| json!({"files": ["."], "manual": true, "assignee": assignee});
    assert_eq!(ana.post("/api/runs", start("Nobody")).await.status, 400);
    let run = format!("/api/runs/{}", ana.post("/api/runs", start("Ben")).await.json()["id"]);
    let mark = async |case: u32, step: u32, outcome: &str| {
        let marked = ben.post(&format!("{run}/cases/{case}/steps/{step}"), json!({"outcome": outcome})).await;
        marked.json()["verdict"].as_str().unwrap_or("none").to_owned()
    };
    assert_eq!(mark(0, 0, "passed").await, "none");

    site.restart(Signal::SIGKILL, |project| project.write("a.yaml", "steps:\n  - action: Other\n"));
    let steps = ben.get(&format!("{run}/cases/0")).await.json()["steps"].take();
    let told = ["summary", "expected", "judge", "person"].map(|key| &steps[0][key]);
    assert_eq!(told, ["Pull the blue cable", "The light goes out", "person", "Ben"]);
    assert_eq!(mark(0, 1, "passed").await, "passed");
    assert_eq!(mark(1, 0, "failed").await, "failed");
    assert_eq!([mark(2, 0, "passed").await, mark(2, 1, "skipped").await], ["none", "inconclusive"]);
    assert_eq!([mark(3, 0, "passed").await, mark(3, 1, "passed").await], ["none", "passed"]);
    assert_eq!(mark(3, 1, "unmarked").await, "none");

    let (picture, png) =
        (format!("{run}/cases/1/steps/0/picture"), base64::prelude::BASE64_STANDARD.decode(PNG).unwrap());
    assert_eq!(ben.upload(&picture, "a.png", "<svg/>").await.status, 400);
    assert_eq!(ben.upload(&picture, "a.png", &png[..40]).await.status, 400);
    assert_eq!(ben.upload(&picture, "a.txt", png).await.status, 204);
    let name = ben.get(&format!("{run}/cases/1")).await.json()["steps"][0]["picture"].take();
    let shown = ben.get(&format!("{}/pictures/{}", run.trim_start_matches("/api"), name.as_str().unwrap())).await;
    assert_eq!(shown.header("content-type"), "image/png");

    assert_eq!(ben.post(&format!("{run}/finish"), json!(null)).await.status, 204);
    let document = ana.get(&run).await.json();
    assert_eq!([&document["status"], &document["assignee"]], ["done", "Ben"]);
    assert_eq!(document["counts"], json!({"passed": 1, "failed": 1, "inconclusive": 2, "skipped": 1, "blocked": 1}));
    assert_eq!(ben.post(&format!("{run}/cases/3/steps/1"), json!({"outcome": "passed"})).await.status, 409);
    assert_eq!(ana.get("/api/overview").await.json()["whole"]["total"], 5);
}
