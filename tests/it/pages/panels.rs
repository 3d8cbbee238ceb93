//! History, runs, attachments, the More menu and the trash.

use casebook::browser::Target;
use serde_json::json;

use super::{choose_file, count};
use crate::support::site::{TestSite, eventually};

const CASE: &str = "id: C7\ntitle: One   # odd spacing\r\nsteps: []\n";

#[tokio::test]
async fn a_version_is_compared_and_restored_byte_for_byte() {
    let site = TestSite::with(&[("c.yaml", CASE), ("casebook.yaml", "jira_url: https://jira.example.com/\n")]);
    for number in 2..=12 {
        site.api("Ben").edit("c.yaml?bug=DEV-4", |case| case["title"] = json!(format!("Title {number}"))).await.json();
    }
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    assert_eq!(
        tab.evaluate("document.querySelector('.versions .reference').href").await,
        "https://jira.example.com/browse/DEV-4"
    );
    tab.click("Show older versions").await;
    tab.click("Diff v1").await;
    tab.sees("+title: Title 12").await;
    tab.click("Restore this version").await;
    tab.sees_value("Title", "One").await;
    assert_eq!(site.project.read("c.yaml"), CASE);

    tab.click("Restore v12").await;
    tab.click("Restore it").await;
    tab.sees_value("Title", "Title 12").await;
    assert_eq!(site.api("Ana").history("c.yaml").await[..2], ["14 restored Ana", "13 restored Ana"]);
}

#[tokio::test]
async fn a_case_lists_its_runs_and_a_run_links_to_its_version() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    site.api("Ben").run(json!({"files": ["c.yaml"]})).await;
    site.api("Ben").edit("c.yaml", |case| case["title"] = json!("Two")).await.json();
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.sees(Target::from("blocked").within("css=#rows")).await;
    tab.click("Mine").await;
    tab.sees("You have not run this case.").await;
    tab.click("Everyone's").await;
    tab.click("Run 1").await;
    tab.click("v1").await;
    tab.sees("From v1 to now").await;
    tab.sees("+title: Two").await;
}

#[tokio::test]
async fn attachments_are_uploaded_pasted_duplicated_and_deleted() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    choose_file(&tab, "#attachments [type=file]", "tree.xml", "<tree/>").await;
    tab.sees(Target::from("7 B").within("tree.xml")).await;
    tab.evaluate(
        "{ const clipboardData = new DataTransfer(); clipboardData.items.add(new File(['png'], 'image.png'));
           document.body.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true})) }",
    )
    .await;
    eventually(async || count(&tab, "#attachments a[href*=pasted-]").await == 1).await;

    tab.click("More").await;
    tab.click("Duplicate").await;
    tab.sees_value("Test ID", "C7-copy").await;
    tab.click("Delete tree.xml").await;
    tab.click("Delete it").await;
    eventually(async || count(&tab, "#attachments tr").await == 1).await;
    assert_eq!(site.api("Vic").get("/cases/c.yaml/attachments/tree.xml").await.text, "<tree/>");
}

#[tokio::test]
async fn yaml_is_uploaded_with_the_same_validation() {
    let site = TestSite::with(&[]);
    let tab = site.browser("Ana", "/cases").await;
    tab.click("More actions").await;
    tab.click("Upload files…").await;
    tab.fill("Into folder", "new/").await;
    choose_file(&tab, "#dialog [type=file]", "c.yaml", "steps:\n  - clik: x\n").await;
    tab.click("Upload").await;
    tab.sees("c.yaml:2: step 1: there is no verb clik").await;
    choose_file(&tab, "#dialog [type=file]", "c.yaml", CASE).await;
    tab.click("Upload").await;
    tab.is_at("/cases/new/c.yaml").await;
    assert_eq!(site.project.read("new/c.yaml"), CASE);
}

#[tokio::test]
async fn a_deleted_case_comes_back_and_only_an_admin_empties_the_trash() {
    let site = TestSite::with(&[("c.yaml", CASE), ("d.yaml", "title: Doomed\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    let delete = async || {
        tab.click("More").await;
        tab.click("Delete").await;
        tab.click("Move to trash").await;
        tab.sees("Pick a case to open it").await;
    };
    delete().await;
    tab.click("Undo").await;
    tab.sees_value("Title", "One").await;
    delete().await;
    site.api("Ben").delete("/api/tests/d.yaml").await.json();
    site.project.write("c.yaml", "title: Squatter\n");

    tab.click("Trash").await;
    tab.sees("Doomed").await;
    tab.sees_no("Empty trash").await;
    tab.click(Target::from("Restore").within("c.yaml")).await;
    tab.sees("c restored.yaml").await;
    assert_eq!(
        (site.project.read("c restored.yaml").as_str(), site.project.read("c.yaml").as_str()),
        (CASE, "title: Squatter\n")
    );

    let admin = site.browser("Ada", "/trash").await;
    admin.click("Empty trash").await;
    admin.click("Remove for good").await;
    admin.sees("The trash is empty").await;
}
