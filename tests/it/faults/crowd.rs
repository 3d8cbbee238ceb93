//! Twenty editors on one case.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::support::TempProject;
use crate::support::site::{Answer, TestSite};

const EDITORS: usize = 20;

#[tokio::test]
async fn twenty_editors_lose_no_update() {
    let case = |edited: &dyn Fn(usize) -> bool| {
        let step = |number| {
            format!("  # Step {number}.\n  - click: {} {number}\n", if edited(number) { "New" } else { "Old" })
        };
        format!("tags: []\nsteps:\n{}", (0..EDITORS).map(step).collect::<String>())
    };
    let site = TestSite::direct(TempProject::with(&[("c.yaml", &case(&|_| false))]), &[]);
    let ana = site.api("Ana");

    // All have opened the same version, and each saves another step.
    let revision = ana.get("/api/tests/c.yaml").await.header("etag").replace('"', "");
    let save = async |editor| {
        let inputs = [("tab", "source"), ("revision", &revision), ("source", &case(&|number| number == editor))];
        Answer::of(ana.request(Method::POST, "/cases/c.yaml").header("HX-Request", "true").form(&inputs)).await.status
    };
    assert_eq!(join_all((0..EDITORS).map(save)).await, [200; EDITORS]);
    assert_eq!(site.project.read("c.yaml"), case(&|_| true));

    // All change the same list, and read it again when they are refused.
    let tag = async |editor: usize| {
        loop {
            match ana.edit("c.yaml", |case| case["tags"].as_array_mut().unwrap().push(json!(editor))).await.status {
                412 => {}
                status => return status,
            }
        }
    };
    assert_eq!(join_all((0..EDITORS).map(tag)).await, [200; EDITORS]);
    assert_eq!(ana.get("/api/tests/c.yaml").await.json()["tags"].as_array().unwrap().len(), EDITORS);
    assert_eq!(ana.history("c.yaml").await.len(), 2 * EDITORS + 1);
}
