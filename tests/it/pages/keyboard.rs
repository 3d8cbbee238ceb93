//! The pages without a mouse.

use serde_json::json;

use super::count;
use crate::support::browser::Tab;
use crate::support::site::{PASSWORD, TestSite, eventually};

const FOCUSED: &str =
    "((it) => it.ariaLabel ?? it.labels?.[0]?.firstChild.data ?? it.textContent)(document.activeElement).trim()";
const IS_SEEN: &str = "((it) => it.checkVisibility({opacityProperty: true}) && it.getBoundingClientRect().top >= 0)(document.activeElement)";

async fn press(tab: &Tab, keys: &str) {
    for key in keys.split(' ') {
        tab.press(key).await;
    }
}

/// Pastes into whatever has the focus.
async fn write(tab: &Tab, text: &str) {
    tab.evaluate(&format!("document.execCommand('insertText', false, {text:?})")).await;
}

async fn is_on(tab: &Tab, name: &str) {
    eventually(async || tab.evaluate(FOCUSED).await == name).await;
}

/// Presses Tab, at most so often, until the focus is on this control.
async fn tab_to(tab: &Tab, name: &str, most: usize) {
    let mut passed = Vec::new();
    while tab.evaluate(FOCUSED).await != name {
        assert!(passed.len() < most, "{name} is not among {passed:?}");
        tab.press("Tab").await;
        passed.push(tab.evaluate(FOCUSED).await);
        assert_eq!(tab.evaluate(IS_SEEN).await, true, "{passed:?}");
    }
}

async fn has_loaded(tab: &Tab, route: &str) {
    tab.is_at(route).await;
    eventually(async || tab.evaluate("document.readyState").await == "complete").await;
}

#[tokio::test]
async fn an_editor_signs_in_finds_edits_and_runs_a_case_and_reads_the_report() {
    let site = TestSite::example();
    let tab = Tab::at(&site.url("/cases")).await;
    is_on(&tab, "Username").await;
    write(&tab, "Ana").await;
    tab.press("Tab").await;
    write(&tab, PASSWORD).await;
    tab.press("Enter").await;
    has_loaded(&tab, "/cases").await;

    tab_to(&tab, "Skip to the content", 1).await;
    press(&tab, "Enter Tab").await;
    is_on(&tab, "List").await;
    // A dialog from a menu gives the focus back to the menu's button.
    tab_to(&tab, "More actions", 3).await;
    press(&tab, "ArrowDown e Enter").await;
    is_on(&tab, "Starting point").await;
    tab.press("Escape").await;
    is_on(&tab, "More actions").await;

    press(&tab, "/ ArrowDown ArrowDown Space").await;
    tab.sees("1 selected").await;
    tab.press("Enter").await;
    tab.sees_value("Title", "A wrong password is refused").await;
    // The other rows are not in the way.
    tab_to(&tab, "Title", 8).await;
    tab.press("Control+a").await;
    write(&tab, "Refused again").await;
    press(&tab, "ArrowLeft Enter").await;
    tab.sees("edited").await;
    is_on(&tab, "Title").await;
    assert_eq!(tab.evaluate("document.activeElement.selectionStart").await, 12);

    tab_to(&tab, "Verb", 12).await;
    press(&tab, "Tab ArrowDown ArrowDown ArrowDown ArrowDown ArrowDown").await;
    tab_to(&tab, "Add step", 8).await;
    press(&tab, "Enter h Enter").await;
    is_on(&tab, "Label").await;
    tab.press("Control+s").await;
    eventually(async || count(&tab, "[role=alert]:focus").await == 1).await;
    tab_to(&tab, "Verb", 13).await;
    press(&tab, "Tab ArrowDown ArrowDown ArrowDown ArrowDown ArrowDown ArrowDown").await;
    write(&tab, "Email").await;
    press(&tab, "Alt+ArrowUp Control+Enter").await;

    has_loaded(&tab, "/runs/1").await;
    press(&tab, "Tab Enter").await;
    // The report is replaced as the run goes on.
    tab_to(&tab, "Results", 2).await;
    tab.sees("Run again").await;
    is_on(&tab, "Results").await;
    assert_eq!(count(&tab, ".results > .passed").await, 7);
    tab_to(&tab, "Open in editor", 8).await;
    press(&tab, "Tab Enter").await;
    eventually(async || count(&tab, "dialog[open] > img").await == 1).await;
    tab.press("Escape").await;
    eventually(async || count(&tab, ".picture:focus").await == 1).await;
    let saved = site.project.read("access/wrong-password.yaml");
    assert!(
        saved.contains("title: Refused again\n") && saved.ends_with("- hover: Email\n  - expect_no_text: Sign out\n"),
        "{saved}"
    );
}

#[tokio::test]
async fn the_tree_a_review_and_the_live_view_need_no_mouse_and_trap_nothing() {
    let site = TestSite::example();
    site.project.write("looks.yaml", "steps: [{capture: one}, {capture: two}]");
    eventually(async || !site.api("Ana").files("q=looks").await.is_empty()).await;
    site.api("Ana").run(json!({"files": ["looks.yaml"]})).await;
    let tab = site.browser("Ana", "/runs/1/build").await;
    press(&tab, "Tab Enter").await;
    tab_to(&tab, "Accept", 14).await;
    tab.press("Enter").await;
    // Not the next Accept, which a second press would give unseen.
    is_on(&tab, "one").await;
    assert_eq!(count(&tab, ".capture [value=accepted]").await, 1);

    tab.open(&site.url("/cases?view=tree")).await;
    tab.sees("looks.yaml").await;
    press(&tab, "Tab Enter").await;
    tab_to(&tab, "More actions", 4).await;
    press(&tab, "Tab End Space ArrowUp ArrowUp ArrowUp Enter").await;
    is_on(&tab, "New name").await;
    write(&tab, "seen").await;
    tab.press("Enter").await;
    tab.sees("seen.yaml").await;
    eventually(async || count(&tab, "#tree[aria-activedescendant]:focus").await == 1).await;

    tab_to(&tab, "Record a case", 2).await;
    tab.press("Enter").await;
    is_on(&tab, "Start recording").await;
    tab.press("Enter").await;
    tab.sees("Steps so far").await;
    eventually(async || tab.evaluate("!!document.querySelector('#recorder-status .verdict')").await == true).await;
    press(&tab, "Tab Enter").await;
    tab_to(&tab, "Live view", 9).await;
    press(&tab, "Enter Tab a Tab Shift+Escape").await;
    tab.sees("Fill “Email” with “a”").await;
    tab_to(&tab, "Save recording", 12).await;
}
