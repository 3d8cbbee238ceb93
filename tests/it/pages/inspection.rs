//! Rules, findings and builds, as people use them.

use casebook::browser::Target;
use serde_json::json;

use super::count;
use crate::support::site::{TestSite, eventually};

const CONFIG: (&str, &str) = ("casebook.yaml", "environments: {demo: {site: _site}}");

#[tokio::test]
async fn an_editor_writes_a_rule_tries_it_and_mutes_its_finding() {
    let case = ("a.yaml", "steps: [{check_rules: footer, timeout: 2s}]");
    let site = TestSite::with(&[CONFIG, ("_site/index.html", "<h1>Hello</h1>"), case]);
    let tab = site.browser("Ana", "/rules").await;
    tab.fill("Name of a new rule", "footer").await;
    tab.click("New rule").await;
    tab.fill("URL", "/").await;
    tab.click("Try").await;
    tab.sees("The page keeps this rule.").await;
    tab.fill("Source", "checks: [txet: Imprint]").await;
    tab.click("Try").await;
    tab.sees("write text").await;
    tab.fill("Source", "title: Has a footer\nchecks: [text: Imprint]\n").await;
    tab.click("Try").await;
    tab.sees("“Imprint”: expected at least 1, found 0").await;
    tab.click("Save").await;
    tab.sees("Saved.").await;

    site.api("Ana").run(json!({"files": ["a.yaml"]})).await;
    tab.open(&site.url("/runs/1")).await;
    tab.click("Findings 1").await;
    tab.click("Has a footer").await;
    tab.fill("Reason", "Legal is <b>on</b> it").await;
    tab.click("Mute").await;
    tab.sees("Muted. Legal is <b>on</b> it").await;
    tab.click("Unmute").await;
    tab.sees("unmuted").await;
    assert_eq!(site.api("Vic").get("/api/findings?state=open").await.json()["total"], 1);
}

#[tokio::test]
async fn a_reviewer_accepts_and_rejects_captures_and_restores_a_baseline() {
    let case = "steps: [{capture: home, continue_on_error: true}, {capture: head & foot, target: css=h1}]";
    let site = TestSite::with(&[CONFIG, ("_site/index.html", "<h1>Hello</h1>"), ("a.yaml", case)]);
    let ana = site.api("Ana");
    let verdict = async || ana.run(json!({"files": ["a.yaml"]})).await["verdict"].clone();
    let home = || std::fs::read(site.project.dir().join("_baselines/home.png")).unwrap();
    assert_eq!(verdict().await, "inconclusive");
    let tab = site.browser("Ben", "/builds").await;
    tab.click("css=.whole-row").await;
    tab.click("Accept all").await;
    tab.click("Accept them").await;
    tab.sees("2 captures accepted.").await;
    let first = home();
    assert_eq!(verdict().await, "passed");

    for greeting in ["Hullo", "Hallo"] {
        site.project.write("_site/index.html", format!("<h1>{greeting}</h1>"));
        assert_eq!(verdict().await, "failed");
    }
    tab.open(&site.url("/runs/4/build")).await;
    let in_first = |label: &str| Target::from(label).nth(1);
    for (view, shown) in
        [("Overlay", "Baseline,Captured"), ("Difference", "Difference"), ("Side by side", "Baseline,Captured")]
    {
        tab.click(in_first(view)).await;
        let figures = "[...document.querySelector('.capture').querySelectorAll('figure')]";
        assert_eq!(
            tab.evaluate(&format!("{figures}.filter(it => it.checkVisibility()).map(it => it.dataset.of).join()"))
                .await,
            shown
        );
    }
    tab.fill(Target::from("Note").nth(2), "A typo").await;
    tab.click(Target::from("Reject").nth(2)).await;
    tab.sees("by Ben: A typo").await;
    tab.click(in_first("Accept")).await;
    tab.sees("1 accepted").await;
    let counts = ana.get("/api/runs/4/build").await.json()["counts"].clone();
    assert_eq!(counts, json!({"changed": 0, "new": 0, "same": 0, "accepted": 1, "rejected": 1}));
    assert_ne!(home(), first);

    let stale = format!("/api/runs/3/build/{}", ana.get("/api/runs/3/build").await.json()["captures"][0]["id"]);
    let refused = ana.post(&stale, json!({"review": "accepted"})).await;
    assert!(refused.status == 409 && refused.text.contains("has changed since this run"), "{refused:?}");

    tab.open(&site.url("/baselines")).await;
    tab.click("head & foot").await;
    tab.sees("accepted from run 1").await;
    eventually(async || tab.evaluate("document.images[0].naturalWidth > 0").await == true).await;
    tab.open(&site.url("/baselines/history?name=home")).await;
    tab.click("Restore v1").await;
    eventually(async || count(&tab, ".capture").await == 3).await;
    assert_eq!(home(), first);
}

#[tokio::test]
async fn the_form_keeps_a_captures_name_and_its_element_apart() {
    let site = TestSite::with(&[("a.yaml", "steps:\n  - capture: cart\n    target: Basket\n")]);
    let tab = site.browser("Ana", "/cases/a.yaml").await;
    tab.fill("Element", "Totals").await;
    tab.fill("Baseline", "totals").await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    assert_eq!(site.project.read("a.yaml"), "steps:\n  - capture: totals\n    target: Totals\n");
}

#[tokio::test]
async fn the_form_offers_the_rules_and_the_scripts_that_may_run() {
    let site = TestSite::with(&[
        ("a.yaml", "steps:\n  - check_rules: all\n"),
        ("_rules/polite.yaml", "checks: [text: Please]"),
        ("_rules/off.yaml", "enabled: false\nchecks: [text: Please]"),
        ("_scripts/stock.sh", "#!/bin/sh"),
        ("_scripts/notes.txt", ""),
    ]);
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(site.project.dir().join("_scripts/stock.sh"), executable).unwrap();
    let tab = site.browser("Ana", "/cases/a.yaml").await;
    let offered = async |list: &str| tab.evaluate(&format!("[...{list}.options].map(it => it.value).join('|')")).await;
    assert_eq!(offered("document.getElementById('for-script')").await, "stock.sh");
    tab.fill("css=[name='step.target']", "accessibility, ").await;
    let rules = offered("document.querySelector('[name=\"step.target\"]').list").await.to_string();
    assert!(rules.contains("|accessibility, polite") && !rules.contains("off"), "{rules}");
}
