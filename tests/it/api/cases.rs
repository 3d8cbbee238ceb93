use reqwest::Method;
use serde_json::json;

use crate::support::TempProject;
use crate::support::site::{Answer, TestSite, eventually};

const FILE: &str = "shop/C7 ä+%.yaml";
const ENCODED: &str = "shop%2FC7%20%C3%A4%2B%25.yaml";
const CASE: &str = "# Header\r\nid: C7\r\ntitle: 'Log in'  # short\r\nowner: {team: a, size: 3}\r\nbase_url: null\r\nsteps:\r\n  # why\r\n  - fill: Code\r\n    value: 00005\r\n    nth: 2\r\n    note: keep\r\n";

#[tokio::test]
async fn a_put_changes_only_what_was_edited_and_each_is_a_version() {
    let site = TestSite::with(&[(FILE, CASE)]);
    let (ana, route) = (site.api("Ana"), format!("/api/tests/{ENCODED}"));
    let read = ana.get(&route).await;
    let step = json!({"fill": "Code", "value": "00005", "nth": 2, "note": "keep"});
    assert_eq!(
        read.json(),
        json!({"id": "C7", "title": "Log in", "owner": {"team": "a", "size": 3}, "base_url": null, "steps": [step]})
    );

    let modified = || site.project.dir().join(FILE).metadata().unwrap().modified().unwrap();
    let before = modified();
    assert_eq!(ana.put(&route, read.header("etag"), &read.json()).await.header("etag"), read.header("etag"));
    assert_eq!(modified(), before);

    ana.edit(ENCODED, |case| case["title"] = json!("Sign in")).await.json();
    assert_eq!(site.project.read(FILE), CASE.replace("Log in", "Sign in"));
    assert_eq!(ana.files("q=SIGN").await, [FILE]);
    assert_eq!(ana.history(ENCODED).await, ["2 edited Ana", "1 found -"]);
    let history = ana.get(&format!("{route}/history")).await.json();
    assert_eq!(history["versions"][0]["changes"], json!([{"field": "title", "before": "Log in", "after": "Sign in"}]));
    assert!(
        ana.get(&format!("{route}/history/1")).await.json()["diff"].as_str().unwrap().contains("+title: 'Sign in'")
    );

    site.api("Ben").post(&format!("{route}/history/1/restore"), json!(null)).await.json();
    assert_eq!(site.project.read(FILE), CASE);
    assert_eq!(ana.history(ENCODED).await[0], "3 restored Ben");
    assert_eq!(ana.get(&format!("{route}/yaml")).await.text, CASE);
}

#[tokio::test]
async fn a_put_that_is_unconditional_stale_or_invalid_writes_nothing() {
    let site = TestSite::with(&[("a.yaml", CASE)]);
    let (ana, route) = (site.api("Ana"), "/api/tests/a.yaml");
    let read = ana.get(route).await;
    assert_eq!(Answer::of(ana.request(Method::PUT, route).json(&read.json())).await.status, 428);
    let invalid =
        ana.put(route, read.header("etag"), &json!({"steps": [{"open": "/"}, {"click": "A", "expcted": "x"}]})).await;
    assert!(
        invalid.status == 422 && invalid.text.contains("step 2") && invalid.text.contains("write `expected`"),
        "{invalid:?}"
    );
    assert_eq!(ana.put(route, read.header("etag"), &json!([1])).await.status, 422);
    assert_eq!(site.project.read("a.yaml"), CASE);

    site.project.write("a.yaml", "title: From disk\n");
    assert_eq!(ana.put(route, read.header("etag"), &read.json()).await.status, 412);
    assert_eq!(site.project.read("a.yaml"), "title: From disk\n");
}

#[tokio::test]
async fn of_many_puts_of_one_revision_exactly_one_wins() {
    let site = TestSite::with(&[("a.yaml", "title: Start\n")]);
    let ana = site.api("Ana");
    let etag = ana.get("/api/tests/a.yaml").await.header("etag").to_owned();
    let put =
        async |number: u32| ana.put("/api/tests/a.yaml", &etag, &json!({"title": format!("By {number}")})).await.status;
    let statuses = futures_util::future::join_all((0..12).map(put)).await;
    assert_eq!(statuses.iter().filter(|status| **status == 412).count(), 11, "{statuses:?}");
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    assert_eq!(site.project.read("a.yaml"), format!("title: By {winner}\n"));
    assert_eq!(ana.history("a.yaml").await.len(), 2);
}

#[tokio::test]
async fn the_list_is_searched_filtered_sorted_and_paged() {
    let site = TestSite::with(&[
        ("C10.yaml", "title: Überweisung\npriority: Low\ntags: [pay]\nsteps:\n  - click: Zebra\n"),
        ("C9.yaml", "title: Basket\npriority: Critical\nsection: Shop\n"),
        ("sub/twin.yaml", "id: C9\n"),
        ("broken.yaml", "title: [\n"),
        ("sub/setup.yaml", "steps: []\n"),
    ]);
    let vic = site.api("Vic");
    for (query, files) in [
        ("q=%C3%BCBER", &["C10.yaml"][..]),
        ("q=zebra", &[]),
        ("q=zebra&steps=true", &["C10.yaml"]),
        ("q=c9", &["C9.yaml", "sub/twin.yaml"]),
        ("section=Shop", &["C9.yaml"]),
        ("tag=pay&priority=Low", &["C10.yaml"]),
        ("sort=priority&limit=2", &["C9.yaml", "C10.yaml"]),
        ("offset=1&limit=2", &["C9.yaml", "C10.yaml"]),
        ("broken=true", &["broken.yaml"]),
        ("q=%25", &[]),
        ("q=%00", &[]),
    ] {
        assert_eq!(vic.files(query).await, files, "{query}");
    }
    let list = vic.get("/api/tests?limit=2").await.json();
    assert_eq!((&list["total"], &list["tests"][1]["duplicate_id"]), (&json!(4), &json!(true)));
    assert!(list["tests"][0]["error"].as_str().unwrap().starts_with("broken.yaml:"));
    assert_eq!(vic.get("/api/tests/broken.yaml").await.status, 422);
}

#[tokio::test]
async fn cases_are_created_uploaded_duplicated_and_moved() {
    let site = TestSite::with(&[]);
    let ana = site.api("Ana");
    let created = ana.post("/api/tests?bug=DEV-1", json!({"id": "C1", "title": "no", "steps": [{"open": "/"}]})).await;
    assert_eq!((created.status, &created.json()["file"]), (201, &json!("C1.yaml")));
    assert_eq!(ana.post("/api/tests", json!({"id": "C1"})).await.status, 409);
    assert_eq!(ana.get("/api/tests/C1.yaml/history").await.json()["versions"][0]["bug"], "DEV-1");

    assert_eq!(ana.upload("/api/tests/upload-yaml", "../C7.yaml", CASE).await.json()["file"], "C7.yaml");
    assert_eq!(site.project.read("C7.yaml"), CASE);
    assert_eq!(ana.upload("/api/tests/upload-yaml", "C7.yaml", "title: Other\n").await.status, 409);
    assert_eq!(ana.upload("/api/tests/upload-yaml", "bad.yaml", "steps: [clik: x]\n").await.status, 422);

    ana.upload("/api/tests/C7.yaml/attachments", "tree.xml", "<a/>").await.json();
    assert_eq!(ana.post("/api/tests/C7.yaml/duplicate", json!(null)).await.json()["id"], "C7-copy");
    assert_eq!(site.project.read("C7-copy.yaml"), CASE.replace("id: C7", "id: C7-copy"));
    ana.delete("/api/tests/C7.yaml/attachments/tree.xml").await;

    assert_eq!(ana.post("/api/tests/C7-copy.yaml/move", json!({"to": "C1.yaml"})).await.status, 409);
    ana.post("/api/tests/C7-copy.yaml/move", json!({"to": "new/place.yaml"})).await.json();
    assert_eq!(ana.history("new/place.yaml").await, ["2 moved Ana", "1 duplicated Ana"]);
    assert_eq!(ana.get("/api/tests/new/place.yaml/attachments/tree.xml").await.text, "<a/>");
}

#[tokio::test]
async fn a_delete_is_undone_whole_even_when_the_name_was_taken() {
    let site = TestSite::with(&[("a.yaml", CASE)]);
    let ana = site.api("Ana");
    ana.upload("/api/tests/a.yaml/attachments", "note.txt", "kept").await.json();
    let id = ana.delete("/api/tests/a.yaml").await.json()["trash_id"].clone();
    assert_eq!(ana.get("/api/tests/a.yaml").await.status, 404);
    assert_eq!(ana.history("a.yaml").await, ["- deleted Ana", "1 found -"]);

    ana.post("/api/tests?file=a", json!({"title": "Newcomer"})).await.json();
    assert_eq!(ana.history("a.yaml").await, ["1 created Ana"]);
    assert_eq!(ana.post(&format!("/api/trash/{id}/restore"), json!(null)).await.json()["file"], "a restored.yaml");
    assert_eq!(
        (site.project.read("a restored.yaml").as_str(), site.project.read("a.yaml").as_str()),
        (CASE, "title: Newcomer\n")
    );
    assert_eq!(ana.history("a restored.yaml").await, ["2 restored Ana", "- deleted Ana", "1 found -"]);
    assert_eq!(ana.get("/api/tests/a restored.yaml/attachments/note.txt").await.text, "kept");

    ana.delete("/api/tests/a restored.yaml").await.json();
    assert_eq!(site.api("Ada").delete("/api/trash").await.json()["purged"], 1);
    assert_eq!(ana.get("/api/trash").await.json()["total"], 0);
    assert_eq!(std::fs::read_dir(site.data.path().join("attachments")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_version_notes_the_build_that_the_portal_reports() {
    let portal = TestSite::with(&[]);
    let config = format!("environments:\n  qa:\n    base_url: {}\n    build: {{url: /healthz}}\n", portal.server.url);
    let site = TestSite::serving(TempProject::with(&[("a.yaml", "title: A\n"), ("casebook.yaml", &config)]), &[]);
    let ana = site.api("Ana");
    ana.edit("a.yaml", |case| case["title"] = json!("B")).await.json();
    eventually(async || ana.get("/api/tests/a.yaml/history").await.json()["versions"][0]["build"] == "ok").await;
}

#[tokio::test]
async fn an_export_that_was_edited_goes_back_to_its_folder() {
    let site = TestSite::with(&[("shop/C1.yaml", "id: C1\n"), ("shop/login.yaml", "title: Old\n")]);
    let ana = site.api("Ana");
    for (name, text, place) in
        [("C1.yaml", "id: C1\ntitle: New\n", "shop/C1.yaml"), ("login.yaml", "title: Other\n", "login.yaml")]
    {
        assert_eq!(ana.upload("/api/tests/upload-yaml?replace=true", name, text).await.json()["file"], place);
        assert_eq!(site.project.read(place), text);
    }
}
