//! Triage, comparing and the overview, on results that are uploaded as JUnit.

use chrono::{Days, Utc};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::site::{Answer, Api, TestSite};

const CASES: [(&str, &str); 5] = [
    ("C1.yaml", "project: Shop\nsection: Cart\nreference: DEV-1 DEV-2\n"),
    ("C2.yaml", "project: Shop\nsection: Pay\nreference: DEV-1\n"),
    ("C3.yaml", "title: Third\n"),
    ("C12.yaml", "title: Twelfth\n"),
    ("C13.yaml", "reference: DEV-1\n"),
];

/// Uploads tests, each with the message of its failure or none. Gives the run's route.
async fn upload(api: &Api, tests: &[(&str, &str)]) -> String {
    let written = |(name, message): &(&str, &str)| match *message {
        "" => format!("<testcase name='{name}' time='1.5'/>"),
        _ => format!("<testcase name='{name}'><failure message='{message}'/></testcase>"),
    };
    let xml = format!("<testsuite>{}</testsuite>", tests.iter().map(written).collect::<String>());
    format!("/api/runs/{}", api.upload("/api/runs/junit", "ci.xml", xml).await.json()["id"])
}

async fn put(api: &Api, route: &str, body: Value) -> Answer {
    Answer::of(api.request(Method::PUT, route).json(&body)).await
}

fn ids(list: &Value) -> String {
    list.as_array().unwrap().iter().map(|it| it["id"].to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
}

async fn only(api: &Api, run: &str, part: &str) -> String {
    ids(&api.get(&format!("{run}/cases?only={part}")).await.json()["cases"])
}

#[tokio::test]
async fn uploaded_tests_count_for_whole_ids_and_the_others_are_kept() {
    let site = TestSite::with(&CASES);
    let ana = site.api("Ana");
    let tests = [("C12 a", ""), ("test_c12_b", "boom"), ("C12 c", ""), ("C123", ""), ("C123", "x"), ("C2 and C3", "")];
    let run = upload(&ana, &tests).await;
    let document = ana.get(&run).await.json();
    assert_eq!(ids(&document["cases"]), "C12 C123 C123 C2 C3");
    assert_eq!(document["counts"], json!({"failed": 2, "passed": 3}));
    assert_eq!(document["cases"][0]["steps"].as_array().unwrap().len(), 3);
    assert_eq!(only(&ana, &run, "unmatched").await, "C123 C123");
    assert_eq!(ana.files("run=1").await, ["C2.yaml", "C3.yaml", "C12.yaml"]);

    let refused = ana.upload("/api/runs/junit", "cut.xml", "<testsuite><testcase name='C1'/>").await;
    assert!(refused.status == 400 && refused.text.contains("cut off"), "{refused:?}");
    upload(&ana, &[("C1", "")]).await;
    for (query, runs) in
        [("", "2 1"), ("state=failed", "1"), ("state=passed&q=CI&user=ana", "2"), ("q=%25", ""), ("kind=manual", "")]
    {
        assert_eq!(ids(&ana.get(&format!("/api/runs?{query}")).await.json()["runs"]), runs, "{query}");
    }
}

#[tokio::test]
async fn a_mark_carries_forward_until_the_case_passes_and_outlives_its_run() {
    let site = TestSite::with(&CASES);
    let ana = site.api("Ana");
    let first = upload(&ana, &[("C1", "No order 17"), ("C2", "No order 912"), ("C3", "Timeout"), ("C12", "")]).await;
    let second = upload(&ana, &[("C1", "No order 18"), ("C2", ""), ("C12", "No order 5")]).await;
    let triage = ana.get(&format!("{first}/triage")).await.json();
    assert_eq!((&triage["total"], ids(&triage["groups"][0]["cases"])), (&json!(2), "C1 C2".to_owned()));

    let group = format!("{first}/triage/{}", triage["groups"][0]["group"].as_str().unwrap());
    for bad in [json!({"cause": "test_fault", "jira": "soon"}), json!({"cause": "test_fault", "assignee": "Vic"})] {
        assert_eq!(put(&ana, &group, bad).await.status, 400);
    }
    let mark =
        json!({"cause": "product_bug", "assignee": "ben", "jira": "https://jira.example/browse/DEV-9", "note": "<b>"});
    let mark = put(&ana, &group, mark).await.json();
    assert_eq!([&mark["assignee"], &mark["jira"], &mark["marked_by"]], ["Ben", "DEV-9", "Ana"]);
    assert_eq!([only(&ana, &second, "known").await, only(&ana, &second, "new").await], ["C1", "C12"]);

    site.sql("DELETE FROM runs");
    let changed = upload(&ana, &[("C1", "The page is gone"), ("C2", "No order 3")]).await;
    assert_eq!(only(&ana, &changed, "new").await, "C1 C2");
    let same = upload(&ana, &[("C1", "No order 19")]).await;
    assert_eq!(ana.get(&format!("{same}/cases/0")).await.json()["mark"]["jira"], "DEV-9");
    upload(&ana, &[("C1", "")]).await;
    assert_eq!(only(&ana, &upload(&ana, &[("C1", "No order 20")]).await, "new").await, "C1");

    assert_eq!(ana.delete(&group.replace(&first, &same)).await.status, 204);
    assert_eq!(only(&ana, &same, "known").await, "");
}

#[tokio::test]
async fn a_quarantined_case_is_reported_apart_until_its_last_day() {
    let site = TestSite::with(&CASES);
    let (ana, today) = (site.api("Ana"), Utc::now().date_naive());
    let route = "/api/tests/C1.yaml/quarantine";
    assert_eq!(put(&ana, route, json!({"reason": "Slow", "until": today - Days::new(1)})).await.status, 400);
    assert_eq!(put(&ana, route, json!({"reason": " ", "until": today + Days::new(1)})).await.status, 400);
    assert_eq!(put(&ana, route, json!({"reason": "Slow", "until": today + Days::new(1)})).await.status, 204);

    let run = upload(&ana, &[("C1", "boom"), ("C2", "")]).await;
    let document = ana.get(&run).await.json();
    assert_eq!([&document["verdict"], &document["cases"][0]["verdict"]], ["warning", "failed"]);
    assert_eq!((&document["counts"], &document["quarantined"]), (&json!({"passed": 1}), &json!(1)));
    let triage = ana.get(&format!("{run}/triage")).await.json();
    assert_eq!((&triage["total"], &triage["quarantined"][0]["quarantine"]), (&json!(0), &json!("Slow")));
    assert_eq!(ana.get(&upload(&ana, &[("C1", "boom")]).await).await.json()["verdict"], "inconclusive");

    site.sql("UPDATE quarantines SET last_day = last_day - 2");
    assert_eq!(ana.get("/api/quarantine").await.json()["tests"], json!([]));
    assert_eq!(ana.get(&upload(&ana, &[("C1", "boom"), ("C2", "")]).await).await.json()["verdict"], "failed");
}

#[tokio::test]
async fn runs_are_compared_and_summed_up_even_after_they_are_deleted() {
    let site = TestSite::with(&CASES);
    let ana = site.api("Ana");
    assert!(ana.get("/overview").await.text.contains("5 cases, and no results yet"));
    upload(&ana, &[("C3", "")]).await;
    upload(&ana, &[("C3", "x")]).await;
    upload(&ana, &[("C1", ""), ("C2", "x"), ("C3", ""), ("old", "")]).await;
    let last = upload(&ana, &[("C1", "x"), ("C2", ""), ("C3", "x"), ("C12", "")]).await;
    let comparison = ana.get(&format!("{last}/compare")).await.json();
    let lists = ["newly_failing", "fixed", "flaky", "added", "gone"].map(|list| ids(&comparison[list]));
    assert_eq!(lists, ["C1", "C2", "C3", "C12", "old"]);
    assert_eq!(ids(&ana.get(&format!("{last}/compare?with=2")).await.json()["still_failing"]), "C3");

    site.sql("DELETE FROM runs");
    let overview = ana.get("/api/overview").await.json();
    assert_eq!([&overview["whole"]["passed"], &overview["whole"]["total"], &overview["failing"]], [5, 9, 2]);
    let lists = ["flakiest", "slowest", "never_run"].map(|list| ids(&overview[list]["rows"]));
    assert_eq!(lists, ["C3", "C2 C12", "C13"]);
    assert_eq!(
        overview["coverage"]["rows"][0],
        json!({"reference": "DEV-1", "passed": 1, "failing": 1, "never_run": 1})
    );
    let shop = ana.get("/api/overview?project=Shop&days=7&reference=dev-2").await.json();
    assert_eq!([&shop["cases"], &shop["whole"]["total"], &shop["sections"]["total"]], [2, 4, 2]);
    assert_eq!(ids(&shop["covering"]["rows"]), "C1");
    assert!(ana.get("/overview").await.text.contains("55.5%"));
}
