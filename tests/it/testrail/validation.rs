use casebook::author::testrail::validate;
use casebook::formats::testrail::{Source, SourceStep};
use casebook::formats::yaml;
use casebook::run::Library;
use serde_json::json;

use super::{STEPS, WATER, two_cases};
use crate::support::site::TestSite;
use crate::support::testrail::{TestRail, case};

#[test]
fn the_score_follows_its_formula() {
    let step = |(content, expected): (&str, &str)| SourceStep {
        content: content.into(),
        expected: expected.into(),
        ..Default::default()
    };
    let source = Source { id: 1, title: "Water".into(), steps: STEPS.map(step).to_vec(), ..Source::default() };
    let [open, water, done] = STEPS.map(|(action, expected)| json!({"action": action, "expected": expected}));
    let merged = json!({"action": "Click \"Water\" and click \"Done\"", "expected": [STEPS[1].1, STEPS[2].1]});
    // The title weighs 1, each action 2 and each expectation 3: 16 in all.
    for (steps, score, findings) in [
        (json!([open, water, done]), 100, ""),
        (json!([open, {"click": "Water"}, {"expect_text": "Wet"}, done]), 100, ""),
        (json!([open, {"hover": "Tap"}, water, done]), 100, "the case's step 2 added"),
        (json!([open, {"action": STEPS[1].0}, done]), 81, "step 2 lost"),
        (json!([open, done]), 68, "step 2 dropped, step 2 lost"),
        (json!([open, merged]), 93, "step 2 merged, step 3 merged"),
        (
            json!([open, {"action": "Click \"Water\" twice", "expected": "\"Wet\" is not shown"}, done]),
            84,
            "step 2 changed, step 2 changed",
        ),
        (json!([water, done, open]), 93, "step 1 moved"),
        (json!([]), 6, "step 1 dropped, step 2 dropped, step 3 dropped, step 1 lost, step 2 lost, step 3 lost"),
    ] {
        let case = yaml::read_case(json!({"title": "Water", "steps": steps}).to_string().as_bytes()).unwrap();
        let validation = validate(&case, &source, Some(&source), &Library::default());
        let told: Vec<String> = validation.findings.iter().map(|it| format!("{} {}", it.place, it.kind)).collect();
        assert_eq!((validation.score, told.join(", ")), (score, findings.to_owned()), "{steps}");
        assert!(validation.findings.iter().all(|finding| !finding.is_drift), "{steps}");
    }
}

#[tokio::test]
async fn a_report_says_what_it_compared_with_and_who_has_changed() {
    let (rail, site) = (TestRail::with(two_cases()), TestSite::with(&[("mine.yaml", "title: Mine\n")]));
    rail.connect(&site, 0).await;
    let (ana, route) = (site.api("Ana"), format!("/api/tests/{WATER}/validation"));
    ana.job("/api/testrail/import", json!({"suite_id": 10})).await;
    rail.change(json!({"cases": [case(1, "Water", &STEPS[..2])]}));
    let live = ana.post(&route, json!({})).await.json();
    assert_eq!((&live["against"], &live["has_drifted"], &live["score"]), (&json!("live"), &json!(true), &json!(72)));
    assert_eq!((&live["findings"][0]["kind"], &live["findings"][0]["is_drift"]), (&json!("withdrawn"), &json!(true)));
    assert_eq!(ana.get("/api/testrail/stale").await.json()["cases"][0]["reason"], "Changed in TestRail");

    rail.change(json!({"faults": [{"call": "", "status": 429, "headers": {"Retry-After": "60"}}]}));
    let fallback = ana.post(&route, json!({})).await.json();
    assert_eq!((&fallback["against"], &fallback["score"]), (&json!("snapshot"), &json!(100)));
    assert!(fallback["note"].as_str().unwrap().contains("rate limit"));

    rail.change(json!({"faults": []}));
    let scan = ana.job("/api/validate/scan", json!({"project": "Pots"})).await;
    assert_eq!([&scan["validated"], &scan["cases"][0]["score"], &scan["cases"][1]["score"]], [2, 72, 100]);
    ana.edit(WATER, |case| case["title"] = json!("Edited")).await.json();
    assert_eq!(ana.get(&route).await.json()["is_outdated"], true);
    assert_eq!(ana.post("/api/tests/mine.yaml/validation", json!({})).await.status, 400);
}
