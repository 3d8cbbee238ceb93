use casebook::browser::Target;
use serde_json::json;

use super::choose_file;
use crate::support::pages::Pages;
use crate::support::site::TestSite;
use crate::support::testrail::{KEY, TestRail, USER, case};

const FILE: &str = "Watering/C1.yaml";

fn in_dialog(text: &str) -> Target {
    Target::from(text).within("css=#dialog")
}

#[tokio::test]
async fn a_suite_is_imported_run_edited_reimported_and_its_result_posted() {
    let pages = Pages::serve(&[("/", "<h1>Pots</h1><button onclick=\"say('Wet')\">Water</button>")]);
    let site = TestSite::with(&[("casebook.yaml", &format!("environments:\n  lab:\n    base_url: {}\n", pages.url))]);
    let water = ("Click \"Water\"", "\"Wet\" is shown");
    let rail = TestRail::with(
        json!({"cases": [case(1, "Water a pot", &[water]), case(2, "Feed", &[("Feed it well", "")]), {"id": 3}]}),
    );
    let tab = site.browser("Ada", "/import/testrail").await;
    tab.sees("Disconnected").await;
    tab.click("Open the settings").await;
    for (label, text) in [("Address", rail.url.as_str()), ("User", USER), ("API key", KEY)] {
        tab.fill(label, text).await;
    }
    tab.click("Save").await;
    tab.sees("Saved.").await;

    tab.open(&site.url("/import/testrail")).await;
    tab.sees("Connected").await;
    tab.select("Project", "Garden").await;
    tab.select("Suite", "Pots").await;
    tab.click("Preview").await;
    tab.sees("50% of 2 steps will run without a model").await;
    tab.click("Select C3").await;
    tab.click("Import 2 cases").await;
    tab.sees("2 created").await;
    tab.click(in_dialog("Water a pot")).await;

    tab.fill("Title", "Water my pot").await;
    tab.click("Save & Run").await;
    tab.sees(Target::from("passed").within("css=#verdict")).await;

    rail.change(json!({"cases": [case(1, "Water a pot", &[("Open /", "\"Pots\" is shown"), water])]}));
    tab.open(&site.url(&format!("/cases/{FILE}"))).await;
    tab.click("TestRail source").await;
    tab.sees("1 of 1 step converted").await;
    tab.click(in_dialog("Validate vs TestRail")).await;
    tab.sees("TestRail has changed since the import.").await;
    tab.sees(in_dialog("dropped")).await;
    tab.click("Close").await;
    tab.click(Target::from("57 · drift").within("css=#rows")).await;
    tab.click(in_dialog("Reimport")).await;
    tab.sees("C1 was updated.").await;
    let text = site.project.read(FILE);
    assert!(text.contains("title: Water my pot") && text.contains("action: Open /"), "{text}");
    assert_eq!(site.api("Ana").history(FILE).await, ["3 reimported Ada", "2 edited Ada", "1 imported Ada"]);

    tab.sees("v3").await;
    tab.click("Save & Run").await;
    tab.click("Post to TestRail").await;
    tab.click("Post results").await;
    tab.sees("Posted 1 result to R900").await;
    let result = &rail.seen()["results"][0];
    assert_eq!([&result["case_id"], &result["status_id"], &result["custom_step_results"][1]["status_id"]], [1, 1, 1]);
}

#[tokio::test]
async fn xml_is_imported_and_a_conflict_is_decided_from_the_journal() {
    let (site, rail) = (TestSite::with(&[]), TestRail::with(json!({"cases": [{"id": 1}, {"id": 2}]})));
    rail.connect(&site, 0).await;
    let tab = site.browser("Ana", "/cases").await;
    tab.click("More actions").await;
    tab.click("Import XML…").await;
    choose_file(
        &tab,
        "#dialog [name=file]",
        "suite.xml",
        "<cases><case><id>C1</id></case><case><id>C2</id></case></cases>",
    )
    .await;
    tab.click(in_dialog("Import")).await;
    tab.sees("2 created").await;
    tab.click("Close").await;
    tab.sees(Target::from("Case 2").within("css=#rows")).await;
    tab.tick("Select all").await;
    tab.click(Target::from("Edit").within("css=#bulk")).await;
    tab.click("Validate vs TestRail…").await;
    tab.click(in_dialog("Validate")).await;
    tab.sees("2 validated").await;

    site.api("Ben").edit(FILE, |case| case["title"] = json!("Ours")).await.json();
    rail.change(json!({"cases": [{"id": 1, "title": "Theirs"}]}));
    tab.open(&site.url("/import/converter")).await;
    tab.click("Sync now").await;
    tab.sees(in_dialog("Ours")).await;
    tab.click("Close").await;
    tab.sees(Target::from("1 conflict").within("css=#journal")).await;
    tab.click(Target::from("Sync").within("css=#journal")).await;
    tab.click("Reimport with TestRail's").await;
    tab.sees_value("Title", "Theirs").await;
}
