use nix::sys::signal::Signal;
use serde_json::json;

use super::{IMPORT, WATER, connected, document, replace, two_cases};
use crate::support::site::{Server, TestSite, eventually};
use crate::support::testrail::{KEY, TestRail, USER};

#[tokio::test]
async fn an_import_is_previewed_and_makes_versions_and_attachments() {
    let (rail, site) = connected(two_cases()).await;
    rail.change(json!({
        "cases": [{"id": 2, "custom_steps_separated": [{"content": "Do the needful"}]}],
        "attachments": [{"id": 3, "case_id": 1, "name": "plan.txt", "content": "Wet"}],
    }));
    let (ana, suite) = (site.api("Ana"), json!({"project_id": 1, "suite_id": 10}));
    let choices = ana.get("/api/testrail/choices?project_id=1&suite_id=10").await.json();
    assert_eq!(choices["sections"][1]["path"], json!(["Watering", "Drip / timer"]));
    let preview = ana.post("/api/testrail/preview", suite.clone()).await.json();
    assert_eq!([&preview["steps"], &preview["steps_without_model"], &preview["cases"][0]["attachments"]], [4, 3, 1]);

    let job = ana.job(IMPORT, suite).await;
    assert_eq!((&job["status"], &job["created"], &job["cases"][0]["file"]), (&json!("done"), &json!(2), &json!(WATER)));
    assert_eq!(ana.get(&format!("/api/tests/{WATER}/attachments/plan.txt")).await.text, "Wet");
    rail.change(json!({"cases": [{"id": 1, "title": "Water well"}]}));
    assert_eq!(site.api("Ben").job("/api/testrail/reimport", json!({"case_id": "C1"})).await["updated"], 1);
    assert_eq!(ana.history(WATER).await, ["2 reimported Ben", "1 imported Ana"]);
    assert_eq!((ana.files("q=well").await, rail.calls("get_attachment/")), (vec![WATER.to_owned()], 1));
    assert_eq!(ana.post(IMPORT, json!({"case_id": 1, "folder": "_scripts"})).await.status, 403);

    replace(&site.project, "_imports/testrail/C2.json", "\"converter\": ", "\"converter\": 99");
    assert_eq!(ana.get("/api/testrail/stale").await.json()["cases"][0]["case_id"], 2);
    ana.job("/api/testrail/sync", json!({})).await;
    assert_eq!(ana.get("/api/testrail/stale").await.json()["cases"], json!([]));
}

#[tokio::test]
async fn one_job_runs_at_a_time_can_be_cancelled_and_goes_on_after_a_restart() {
    let stall = json!([{"call": "get_attachments_for_case/100250", "stall": true}]);
    let (rail, mut site) = connected(json!({"many": 251, "faults": stall})).await;
    let (ana, suite) = (site.api("Ana"), json!({"project_id": 1, "suite_id": 11}));
    let first = ana.post(IMPORT, suite.clone()).await.json()["job_id"].clone();
    let second = ana.post(IMPORT, suite.clone()).await;
    assert!(
        second.status == 409 && second.text.contains(&format!("import already running (job {first})")),
        "{second:?}"
    );
    for (signal, stalled) in [(Signal::SIGTERM, 1), (Signal::SIGKILL, 2)] {
        eventually(async || rail.calls("get_attachments_for_case/100250") == stalled).await;
        site.restart(signal, |_| rail.change(if stalled == 2 { json!({"faults": []}) } else { json!({}) }));
    }
    let resumed = ana.ended(&first).await;
    assert_eq!(
        (&resumed["status"], [&resumed["total"], &resumed["done"], &resumed["created"]]),
        (&json!("done"), [&json!(251); 3])
    );
    assert_eq!(rail.calls("get_attachments_for_case/100000"), 1);

    rail.change(json!({"faults": [{"call": "get_cases", "status": 429, "headers": {"Retry-After": "300"}}]}));
    let route = format!("{IMPORT}/jobs/{}", ana.post(IMPORT, suite.clone()).await.json()["job_id"]);
    eventually(async || ana.get(&route).await.text.contains("Trying again in 300 s")).await;
    assert_eq!(ana.job(&format!("{route}/cancel"), json!({})).await["status"], "cancelled");
    rail.change(json!({"faults": [{"call": "get_cases", "status": 403}]}));
    assert_eq!(ana.job(IMPORT, suite).await["status"], "failed");
}

#[tokio::test]
async fn the_automatic_sync_takes_ten_and_sync_now_the_rest() {
    let titled =
        |title: &str| json!({"cases": (1..=13).map(|id| json!({"id": id, "title": title})).collect::<Vec<_>>()});
    let (rail, site) = connected(titled("Before")).await;
    let ana = site.api("Ana");
    ana.job(IMPORT, json!({"suite_id": 10})).await;
    ana.edit(WATER, |case| case["title"] = json!("Mine")).await.json();
    rail.change(titled("After"));
    rail.connect(&site, 60).await;
    let latest = async || ana.get("/api/testrail/import/jobs").await.json()["jobs"][0].clone();
    eventually(async || latest().await["title"] == "Automatic sync").await;
    let automatic = ana.ended(&latest().await["job_id"]).await;
    assert_eq!([&automatic["updated"], &automatic["conflicts"], &automatic["skipped"]], [10, 1, 2]);
    assert_eq!(
        automatic["cases"][0]["conflicts"],
        json!([{"field": "title", "casebook": "Mine", "testrail": "After"}])
    );
    assert_eq!(ana.job("/api/testrail/sync", json!({})).await["updated"], 2);
    assert_eq!(rail.calls("get_case/"), 2);
    ana.job("/api/testrail/reimport", json!({"case_id": 1, "prefer": "testrail"})).await;
    assert_eq!(ana.files("q=After").await.len(), 13);
}

#[tokio::test]
async fn runs_are_marked_on_cases_and_not_on_their_copies() {
    let (rail, site) = connected(two_cases()).await;
    let run =
        |id: u64, cases: &[u64]| json!({"id": id, "project_id": 1, "suite_id": 10, "name": "Wave", "case_ids": cases});
    rail.change(json!({"runs": [run(7, &[1, 2])]}));
    let ana = site.api("Ana");
    ana.job(IMPORT, json!({"run_id": 7, "label": "First wave"})).await;
    rail.change(json!({"runs": [run(7, &[1]), run(8, &[1])]}));
    assert_eq!(ana.job("/api/testrail/sync-runs", json!({})).await["updated"], 2);
    assert_eq!(document(&site.project, WATER)["tags"], json!(["First wave", "Run 8 — Wave"]));
    assert_eq!(ana.files("tag=First%20wave").await, [WATER]);
    let copy = ana.post(&format!("/api/tests/{WATER}/duplicate"), json!({})).await.json();
    let copy = site.project.read(copy["file"].as_str().unwrap());
    assert!(!copy.contains("ave") && !copy.contains("testrail_runs"), "{copy}");
}

#[tokio::test]
async fn the_stored_key_is_never_shown_nor_sent_to_a_new_address() {
    let ((rail, site), other) = (connected(two_cases()).await, TestRail::with(json!({})));
    let ada = site.api("Ada");
    assert_eq!(ada.put("/api/settings/testrail", "*", &json!({"url": other.url, "user": USER})).await.status, 400);
    let typed = [("url", other.url.as_str()), ("user", USER)];
    let tested = ada.request(reqwest::Method::POST, "/settings/testrail/test").form(&typed).send().await.unwrap();
    assert!(tested.text().await.unwrap().contains("Enter the API key"));
    assert_eq!((ada.get("/api/testrail/status").await.json()["connected"].as_bool(), other.calls("")), (Some(true), 0));

    rail.change(json!({"faults": [{"call": "", "status": 403, "body": json!({"error": KEY}).to_string()}]}));
    let job = ada.job(IMPORT, json!({"suite_id": 10})).await;
    assert!(job["error"].as_str().unwrap().contains("[key]"), "{job}");
    for route in
        ["/settings/testrail", "/api/settings/testrail", "/testrail/connection", "/import/converter", "/api/audit"]
    {
        let answer = ada.get(route).await;
        assert!(answer.status == 200 && !answer.text.contains(KEY), "{route}: {answer:?}");
    }
    site.sql(&format!("SELECT 1 / (count(*) = 0)::int FROM settings WHERE value::text LIKE '%{KEY}%'"));
}

#[tokio::test]
async fn variables_set_the_connection_and_the_key_reaches_no_log() {
    let (rail, mut site) = (TestRail::with(two_cases()), TestSite::with(&[]));
    let log = site.project.dir().join(".log");
    let mut serve =
        site.project.command(&["serve", "--data", site.data.path().to_str().unwrap(), "--listen", "127.0.0.1:0"]);
    serve
        .env("DATABASE_URL", &site.database_url)
        .env("CASEBOOK_LOG", "trace")
        .stderr(std::fs::File::create(&log).unwrap());
    serve.envs(
        [("URL", rail.url.as_str()), ("USER", USER), ("KEY", KEY)]
            .map(|(name, it)| (format!("CASEBOOK_TESTRAIL_{name}"), it)),
    );
    site.server.stop(Signal::SIGTERM);
    site.server = Server::start(serve);
    rail.change(
        json!({"faults": [{"call": "get_cases", "status": 500, "body": "{\"error\": \"AUTHORIZATION\"}", "times": 1}]}),
    );
    let ada = site.api("Ada");
    assert_eq!(ada.job(IMPORT, json!({"suite_id": 10})).await["created"], 2);
    assert_eq!(ada.put("/api/settings/testrail", "*", &json!({"url": "http://127.0.0.1:1"})).await.status, 409);
    let log = std::fs::read_to_string(log).unwrap();
    assert!(log.contains("/api/testrail/import") && !log.contains(KEY) && !log.contains("cWFAZXhh"), "{log}");
}
