use serde_json::json;

use super::count;
use crate::support::site::{TestSite, eventually};

const PASTE: &str = "(async () => {
    const canvas = new OffscreenCanvas(4, 4);
    canvas.getContext('2d');
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'image.png'));
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
})()";

#[tokio::test]
async fn a_person_walks_a_run_with_the_keyboard_and_triages_its_failure() {
    let site = TestSite::with(&[
        (
            "a.yaml",
            "title: Power\nsteps:\n  - action: Plug it in\n  - action: Wait\n    expected: The light is green\n",
        ),
        ("b.yaml", "title: Reset\nsteps:\n  - action: Hold the button\n"),
    ]);
    let tab = site.browser("Ana", "/overview").await;
    tab.click("Run all").await;
    tab.tick("Manual: a person walks the steps").await;
    tab.click("Start run").await;
    eventually(async || count(&tab, "#walk > [aria-current]").await == 1).await;
    tab.sees("The light is green").await;
    for key in ["p", "p", "Enter"] {
        tab.press(key).await;
    }
    tab.sees("Hold the button").await;
    eventually(async || count(&tab, "#walk > [aria-current]").await == 1).await;
    tab.press("f").await;
    tab.fill("Note", "Nothing happens").await;
    tab.press("Enter").await;
    tab.evaluate(PASTE).await;
    eventually(async || count(&tab, "#walk img").await == 1).await;
    tab.click("Finish run").await;
    tab.sees("Rerun failures").await;
    assert_eq!(site.api("Vic").get("/api/runs/1").await.json()["counts"], json!({"failed": 1, "passed": 1}));

    tab.open(&site.url("/runs/1/triage")).await;
    tab.sees("Nothing happens").await;
    tab.click("Mark").await;
    tab.tick("Product bug").await;
    tab.fill("Jira key", "soon").await;
    tab.click("Save").await;
    tab.sees("Write the Jira key like DEV-12.").await;
    tab.fill("Jira key", "DEV-7").await;
    tab.click("Save").await;
    tab.sees("Known: product bug").await;

    tab.open(&site.url("/runs")).await;
    tab.select("State", "Passed").await;
    tab.sees("No run fits").await;
    tab.open(&site.url("/")).await;
    tab.sees("1 of 2 results passed").await;
}
