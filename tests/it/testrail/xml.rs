use serde_json::json;

use super::{WATER, document, two_cases};
use crate::support::site::TestSite;
use crate::support::testrail::TestRail;

const BATCH: &str = "/api/import-xml-batch";
const XML: &str = "<suite><sections><section><name>From file</name><cases>\
    <case><id>C1</id><title>In the file</title></case><case><id>C9</id><title>Only in the file</title></case>\
    </cases></section><section><name>Other</name><cases><case><id>C2</id><title>Two</title></case></cases></section></sections></suite>";

#[tokio::test]
async fn content_comes_from_testrail_if_there_is_a_connection_and_else_from_the_file() {
    let (alone, site, rail) = (TestSite::with(&[]), TestSite::with(&[]), TestRail::with(two_cases()));
    let (body, ana) = (
        json!({"xml": XML, "section_filter": "from FILE", "llm_model": "opus", "backend_rag": false}),
        site.api("Ana"),
    );
    for route in ["/api/parse-xml", "/api/run-xml?dry_run=true"] {
        let cases = alone.api("Ana").post(route, json!({"xml": XML, "section_filter": "other"})).await.json();
        assert_eq!(cases["cases"].as_array().unwrap().iter().map(|case| &case["id"]).collect::<Vec<_>>(), ["C2"]);
    }
    assert_eq!(alone.api("Ana").job(BATCH, body.clone()).await["created"], 2);
    assert_eq!(document(&alone.project, "From-file/C1.yaml")["title"], "In the file");
    assert_eq!(alone.api("Ana").job(BATCH, body.clone()).await["unchanged"], 2);

    rail.connect(&site, 0).await;
    let started = ana.post(BATCH, body).await.json();
    let job = ana.ended(&started["job_id"]).await;
    assert_eq!([&started["total"], &job["created"], &job["errors"]], [2, 1, 1]);
    assert_eq!((&job["cases"][0]["id"], &document(&site.project, WATER)["title"]), (&json!("C9"), &json!("Water")));
    let preview = ana.post("/api/parse-xml", json!({"xml": "<case><id>C2</id></case>"})).await.json();
    assert!(preview["yaml"].as_str().unwrap().starts_with("id: C2\ntitle: Feed\n"), "{preview}");
    for broken in ["<case><id>C2</id>", "<html/>", "<case><title>\0</title></case>"] {
        assert_eq!(ana.post(BATCH, json!({"xml": broken})).await.status, 400, "{broken}");
    }
    assert_eq!(ana.files("").await, [WATER]);
}

#[tokio::test]
async fn a_case_is_converted_and_run_in_one_request() {
    let site = TestSite::with(&[("C7.yaml", "title: Mine\n")]);
    let (ana, xml) = (site.api("Ana"), json!({"xml": "<case><id>C5</id><title>No steps</title></case>"}));
    assert!(ana.post("/api/run-xml?dry_run=true", xml.clone()).await.json()["run_id"].is_null());
    assert_eq!(ana.files("").await, ["C7.yaml"]);
    let run = ana.post("/api/run-xml", xml).await.json()["run_id"].clone();
    assert_eq!(ana.get(&format!("/api/runs/{run}")).await.json()["title"], "No steps");
    assert_eq!(
        ana.post("/api/run-xml", json!({"xml": "<case><id>C7</id><title>Other</title></case>"})).await.status,
        409
    );
}

#[tokio::test]
async fn casebooks_own_export_moves_a_case_whole_even_to_a_connected_server() {
    let case = "id: C1\ntitle: Mine\nowner: {team: lab}\nemulator_setup:\n  tree_file: 181.xml\n  parameters:\n    \
                Device.DeviceInfo.ProvisioningCode: \"00005\"\nsteps:\n  - fill: Name\n    value: \"1.10\"\n";
    let (from, to, rail) =
        (TestSite::with(&[("lab/mine.yaml", case)]), TestSite::with(&[]), TestRail::with(two_cases()));
    rail.connect(&to, 0).await;
    let xml = from.api("Ana").post("/api/export", json!({"files": ["lab"], "format": "xml"})).await.text;
    assert_eq!(to.api("Ana").job(BATCH, json!({"xml": xml})).await["created"], 1);
    assert_eq!(document(&to.project, "lab/mine.yaml"), document(&from.project, "lab/mine.yaml"));
}
