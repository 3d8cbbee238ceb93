//! The list, its selection and bulk actions.

use casebook::browser::Target;

use super::count;
use crate::support::TempProject;
use crate::support::browser::Tab;
use crate::support::site::{Answer, TestSite, eventually};

/// Cases `c1` to `c120`: every third is in the section Shop, the others in Admin.
fn many() -> TestSite {
    let project = TempProject::with(&[("casebook.yaml", "jira_url: https://jira.example.com\n")]);
    for number in 1..=120 {
        let section = if number % 3 == 0 { "Shop" } else { "Admin" };
        let case = format!(
            "title: Case {number}\nsection: {section}\nreference: DEV-{number}\nsteps:\n  - click: Send {number}x\n"
        );
        project.write(&format!("c{number}.yaml"), case);
    }
    TestSite::serving(project, &[])
}

async fn shows(tab: &Tab, total: &str) {
    eventually(async || tab.evaluate("count.textContent").await == total).await;
}

async fn bulk(tab: &Tab, action: &str) {
    tab.click("Edit").await;
    tab.click(action).await;
}

#[tokio::test]
async fn the_list_searches_filters_sorts_pages_and_keeps_its_address() {
    let site = many();
    let tab = site.browser("Vic", "/cases").await;
    assert_eq!(count(&tab, "#rows [data-path]").await, 50);
    assert_eq!(
        tab.evaluate("document.querySelector('#rows .reference').href").await,
        "https://jira.example.com/browse/DEV-1"
    );
    eventually(async || {
        tab.evaluate("rows.scrollTop = 1e6").await;
        count(&tab, "#rows [data-path]").await == 120
    })
    .await;

    tab.press("/").await;
    assert_eq!(tab.evaluate("document.activeElement.name").await, "q");
    tab.fill("Search", "117X").await;
    tab.sees("No case matches").await;
    tab.tick("In steps").await;
    shows(&tab, "1").await;
    tab.fill("Search", "case 11").await;
    tab.select("Filter by section", "Shop").await;
    tab.select("Sort", "By title, descending").await;
    eventually(async || {
        tab.evaluate("[...rows.children].map(it => it.dataset.path).join()").await == "c117.yaml,c114.yaml,c111.yaml"
    })
    .await;
    tab.click("Case 114").await;
    tab.is_at("/cases/c114.yaml?q=case+11&steps=true&section=Shop&sort=-title").await;
    tab.click("Case 111").await;
    tab.sees_value("Title", "Case 111").await;

    tab.evaluate("history.back()").await;
    tab.sees_value("Title", "Case 114").await;
    tab.sees_value("Search", "case 11").await;
    tab.click("Reset").await;
    shows(&tab, "11").await;
    tab.sees_no("Reset").await;
}

#[tokio::test]
async fn select_all_means_every_match_and_a_filter_drops_what_it_hides() {
    let site = many();
    let tab = site.browser("Ana", "/cases").await;
    tab.tick("Select all").await;
    tab.sees("120 selected").await;
    tab.select("Filter by section", "Shop").await;
    tab.sees("40 selected").await;
    tab.click("Select c3").await;
    tab.click("Reset").await;
    shows(&tab, "120").await;
    tab.sees("39 selected").await;

    bulk(&tab, "Delete selected…").await;
    tab.sees("Delete 39 cases?").await;
    tab.click("Move to trash").await;
    shows(&tab, "81").await;
    assert_eq!(site.api("Ana").files("section=Shop").await, ["c3.yaml"]);
    tab.click("Undo").await;
    shows(&tab, "120").await;

    // Nor can a page that is behind its own filter reach further.
    let inputs = [("action", "delete"), ("from", "list"), ("filter", "section=Shop"), ("files", "c1.yaml\nc3.yaml")];
    Answer::of(site.api("Ana").request(reqwest::Method::POST, "/bulk").form(&inputs)).await;
    eventually(async || !site.project.dir().join("c3.yaml").exists()).await;
    assert!(site.project.dir().join("c1.yaml").exists());
}

#[tokio::test]
async fn a_selection_is_edited_exported_moved_and_run() {
    let site = many();
    let before = site.project.read("c2.yaml");
    let tab = site.browser("Ana", "/cases").await;
    tab.tick("Select c1").await;
    tab.tick("Select c2").await;

    bulk(&tab, "Replace in steps…").await;
    tab.fill("Find", "Send").await;
    tab.fill("Replace with", "Post").await;
    tab.sees("2 cases would change").await;
    tab.sees("step 1 click: Send 2x → Post 2x").await;
    assert_eq!(site.project.read("c2.yaml"), before);
    tab.click("Replace all").await;
    tab.sees("2 files changed").await;
    assert_eq!(site.project.read("c2.yaml"), before.replace("Send", "Post"));
    tab.click("Undo").await;
    tab.sees("Undo: Replace").await;
    assert_eq!(site.project.read("c2.yaml"), before);

    bulk(&tab, "Add to project…").await;
    tab.fill("Project name", "Wave 1").await;
    tab.click("Add to project").await;
    tab.sees("Set project").await;
    bulk(&tab, "Set a field…").await;
    tab.select("Field", "add a tag").await;
    tab.fill("New value", "nightly").await;
    tab.click("Set field").await;
    tab.sees("Add the tag").await;
    tab.select("Filter by project", "Wave 1").await;
    shows(&tab, "2").await;
    assert_eq!(site.api("Ana").files("tag=nightly").await, ["c1.yaml", "c2.yaml"]);

    tab.evaluate("URL.createObjectURL = blob => { window.exported = blob; return '#' }").await;
    bulk(&tab, "Export selected").await;
    eventually(async || tab.evaluate("Boolean(window.exported)").await == true).await;
    let bytes = tab.evaluate("exported.bytes().then(it => [...it])").await;
    let mut archive =
        zip::ZipArchive::new(std::io::Cursor::new(serde_json::from_value::<Vec<u8>>(bytes).unwrap())).unwrap();
    assert_eq!(archive.len(), 2);
    assert_eq!(std::io::read_to_string(archive.by_name("c2.yaml").unwrap()).unwrap(), site.project.read("c2.yaml"));

    bulk(&tab, "Move to folder…").await;
    tab.fill("To folder", "wave/one").await;
    tab.click("Move").await;
    eventually(async || count(&tab, "#rows [data-path^='wave/one/']").await == 2).await;
    eventually(async || count(&tab, "#select-all:checked").await == 0).await;

    tab.tick("Select all").await;
    tab.click("Run").await;
    tab.click("Start run").await;
    tab.sees("2 of 2 cases").await;
    tab.click("Cases").await;
    tab.select("Filter by run", "#1 2 cases").await;
    shows(&tab, "2").await;
}

#[tokio::test]
async fn a_section_or_everything_is_deleted_with_counts_and_undone_later() {
    let site = many();
    let tab = site.browser("Ana", "/cases").await;
    tab.click("More actions").await;
    tab.click("Delete by section…").await;
    tab.tick("Shop 40 cases").await;
    tab.click("Move to trash").await;
    tab.sees("40 files changed").await;
    tab.click("More actions").await;
    tab.click("Delete all cases…").await;
    tab.sees("Delete all 80 cases?").await;
    tab.click("Move to trash").await;
    tab.sees("80 files changed").await;

    tab.click("Bulk edits").await;
    tab.click(Target::from("Undo").within("40 files changed")).await;
    tab.sees("undone").await;
    eventually(async || site.api("Ana").files("").await.len() == 40).await;
}
