//! Write a case, run it, read the report.

use casebook::browser::Target;

use super::{add_step, count, of_step, use_tool};
use crate::support::site::{TestSite, eventually};

#[tokio::test]
async fn an_editor_writes_a_case_runs_it_and_reads_the_report() {
    let site = TestSite::example();
    let tab = site.browser("Ana", "/cases").await;
    tab.click("Write a case").await;
    tab.fill("Title", "A stranger is refused").await;
    tab.fill("Priority", "High").await;
    tab.fill("Folder", "access").await;
    add_step(&tab, "open", &["/"]).await;
    add_step(&tab, "fill", &["Password", "00005"]).await;
    add_step(&tab, "hover", &["Nothing"]).await;
    add_step(&tab, "expect_value", &["Password", "00005"]).await;
    add_step(&tab, "expect_text", &["Welcome back"]).await;
    use_tool(&tab, 3, "Remove step").await;
    use_tool(&tab, 4, "Move up").await;
    tab.click("Save & Run").await;

    tab.is_at("/runs/1").await;
    tab.sees("Run again").await;
    assert_eq!(tab.evaluate("verdict.textContent").await, "passed");
    assert_eq!((count(&tab, ".results > .passed").await, count(&tab, ".results small").await), (4, 4));
    tab.sees(Target::from("measured").within("Expect text")).await;
    eventually(async || tab.evaluate("[...document.images].filter(it => it.naturalWidth).length").await == 4).await;
    assert_eq!(
        site.project.read("access/a-stranger-is-refused.yaml"),
        "title: A stranger is refused\npriority: High\nsteps:\n  - open: /\n  - fill: Password\n    value: \"00005\"\n  \
         - expect_text: Welcome back\n  - expect_value: Password\n    value: \"00005\"\n"
    );

    tab.click("Open in editor").await;
    tab.hover(of_step(3, "Verb")).await.unwrap();
    tab.select(of_step(3, "Verb"), "Click").await;
    tab.fill(of_step(3, "Label"), "Sign inn").await;
    use_tool(&tab, 3, "Step details").await;
    tab.fill(of_step(3, "Timeout"), "2s").await;
    tab.click("Save & Run").await;
    // The first steps are green while the third still waits.
    tab.is_at("/runs/2").await;
    eventually(async || count(&tab, ".results > .passed").await == 2).await;
    assert_eq!(count(&tab, ".results > .running").await, 1);
    tab.sees("Run again").await;
    assert_eq!(
        tab.evaluate("[...document.querySelectorAll('.results > li')].map(it => it.className).join()").await,
        "passed,passed,failed,skipped"
    );
    tab.sees("Nearest on the page").await;
    assert_eq!(tab.evaluate("document.querySelector('dd .pill').textContent").await, "Sign in");
    assert_eq!(site.api("Ana").history("access/a-stranger-is-refused.yaml").await, ["2 edited Ana", "1 created Ana"]);
}

#[tokio::test]
async fn a_viewer_reads_everything_and_writes_nothing() {
    let site = TestSite::example();
    let before = site.project.read("access/sign-in.yaml");
    let run = site.api("Ana").run(serde_json::json!({"files": ["access"]})).await;
    assert!(run["cases"].as_array().unwrap().iter().all(|case| case["verdict"] == "passed"), "{run}");
    let tab = site.browser("Vic", "/cases").await;
    tab.click("Sign in and out").await;
    tab.sees_value("Test ID", "C1").await;
    tab.tick("Select all").await;
    tab.click("More").await;
    tab.sees("Export YAML").await;
    for writing in ["New", "Save", "Save & Run", "Add step", "Duplicate", "Delete", "Attach files", "Edit"] {
        tab.sees_no(writing).await;
    }
    assert_eq!(count(&tab, "#editor fieldset [name]:enabled").await, 0);

    // Nor does it help to send what the buttons would.
    let statuses = tab.evaluate(
        "Promise.all([['POST', '/cases/access/sign-in.yaml'], ['DELETE', '/cases/access/sign-in.yaml'], ['POST', '/cases/new'], ['POST', '/runs']]
            .map(([method, url]) => fetch(document.body.dataset.base + url, {method, headers: {'X-CSRF-Token': document.body.dataset.csrf}, body: 'title=x'}).then(it => it.status)))",
    );
    assert_eq!(statuses.await, serde_json::json!([403, 403, 403, 403]));
    assert_eq!(site.project.read("access/sign-in.yaml"), before);

    tab.click("Runs").await;
    tab.click("#1 access/").await;
    tab.sees("2 of 2 cases").await;
    tab.sees_no("Run again").await;
    tab.click("Sign out").await;
    tab.is_at("/login").await;
}
