use casebook::browser::Target;

use super::{choose_file, count};
use crate::support::site::{TestSite, eventually};

fn in_preview(text: &str) -> Target {
    Target::from(text).within("css=#read")
}

#[tokio::test]
async fn a_new_markdown_case_is_typed_beside_its_steps_and_converted() {
    let site = TestSite::with(&[]);
    let tab = site.browser("Ana", "/cases").await;
    tab.click("More actions").await;
    tab.click("New Markdown…").await;
    tab.fill("Name", "water").await;
    tab.click("Create").await;
    tab.sees(in_preview("Click \"Cancel\"")).await;

    tab.fill("Source", "# Water\n\nNothing yet\n").await;
    tab.sees(in_preview("it has no steps")).await;
    let typed = "# Water\n\n## Steps\n1. Click Water\n   Expected: Wet\n";
    tab.fill("Source", typed).await;
    tab.sees(in_preview("Expected Wet")).await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    assert_eq!(site.project.read("water.md"), typed);

    tab.click("Convert to YAML").await;
    tab.is_at("/cases/water.yaml").await;
    assert_eq!(site.project.read("water.yaml"), "title: Water\nsteps:\n  - action: Click Water\n    expected: Wet\n");
}

#[tokio::test]
async fn a_table_is_saved_in_its_code_page_from_one_of_its_cases() {
    let site = TestSite::with(&[]);
    site.project.write("pots.csv", b"ID;Title;Steps\r\n1;Caf\xe9 cr\xe8me;Open /\r\n2;Fern;Open /\r\n");
    let tab = site.browser("Ana", "/cases").await;
    tab.click("Fern").await;
    tab.fill("Source", "ID;Title;Steps\n1;Café crème;Open /\n2;Moss;Open /\n").await;
    tab.click("Save").await;
    tab.sees(Target::from("Moss").within("css=#rows")).await;
    let saved = std::fs::read(site.project.dir().join("pots.csv")).unwrap();
    assert_eq!(saved, b"ID;Title;Steps\r\n1;Caf\xe9 cr\xe8me;Open /\r\n2;Moss;Open /\r\n");
}

#[tokio::test]
async fn a_table_with_unknown_columns_is_mapped_and_imported() {
    let site = TestSite::with(&[]);
    let tab = site.browser("Ana", "/cases").await;
    tab.click("Import").await;
    choose_file(&tab, "[name=file]", "odd.csv", "Wat,Hoe,Dan\nWater,Click Water,Wet\nFeed,Click Feed,Fed\n").await;
    tab.sees("no column is named as the steps").await;
    for (column, role) in [("Wat", "Title"), ("Hoe", "Action"), ("Dan", "Expected result")] {
        tab.select(column, role).await;
        eventually(async || count(&tab, "#import.htmx-request").await == 0).await;
    }
    tab.click("Import 2 cases").await;
    tab.sees("2 unchanged").await;
    assert_eq!(
        site.project.read("feed.yaml"),
        "id: feed\ntitle: Feed\nsteps:\n  - action: Click Feed\n    expected: Fed\n"
    );
}
