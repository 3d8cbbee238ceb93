//! Follows every link as each role. No page may be refused, too wide for a phone, or seriously at fault with axe-core.

use std::collections::HashSet;
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::browser::Tab;
use crate::support::site::{TestSite, eventually};

const AXE: &str = include_str!("../../src/browser/inject/vendor/axe-core.min.js");
const SERIOUS: &str = "axe.run({resultTypes: ['violations'], preload: false}).then(({violations}) => violations
    .filter(({impact}) => ['serious', 'critical'].includes(impact)).map(({id, nodes}) => `${id}: ${nodes[0].html}`))";
const TOO_WIDE: &str = "[...document.querySelectorAll('html, main')].some((it) => it.scrollWidth > it.clientWidth + 1)";
const LINKS: &str = "[...document.querySelectorAll('a[href^=\"/\"]:not([download], [data-picture])')].map((it) => it.getAttribute('href'))";

async fn faults_of(tab: &Tab) -> Vec<String> {
    let mut faults = Vec::new();
    tab.evaluate(AXE).await;
    for (width, scheme) in [(390, "dark"), (1280, "light")] {
        tab.set_viewport((width, 800), Duration::from_secs(30)).await.unwrap();
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        tab.command("Emulation.setEmulatedMedia", features).await.unwrap();
        let found = tab
            .command("Runtime.evaluate", json!({"expression": SERIOUS, "awaitPromise": true, "returnByValue": true}));
        faults.extend(found.await.unwrap()["result"]["value"].as_array().unwrap().iter().map(Value::to_string));
        faults.extend((tab.evaluate(TOO_WIDE).await == true).then(|| format!("too wide for {width} pixels")));
    }
    faults
}

#[tokio::test]
async fn every_page_that_is_linked_opens_fits_a_phone_and_is_accessible() {
    let site = TestSite::example();
    // A run with a capture and a finding has every tab.
    site.project.write("_rules/imprint.yaml", "checks: [{text: Imprint}]");
    site.project.write("fails.yaml", "title: Fails\nsteps: [{capture: home}, {check_rules: imprint}]");
    eventually(async || !site.api("Ada").files("q=Fails").await.is_empty()).await;
    site.api("Ada").run(json!({"files": ["fails.yaml", "C1"]})).await;
    // Pages that differ only by which case, run or filter they show count as one.
    let particular = Regex::new(r"\d+|[\w/%-]+\.yaml|\?[^t].*").unwrap();
    let (mut faults, mut examined) = (Vec::new(), HashSet::new());
    for name in ["Ada", "Ana", "Vic"] {
        let (tab, mut waiting, mut seen) =
            (site.browser(name, "/cases").await, vec!["/overview".to_owned()], HashSet::new());
        while let Some(link) = waiting.pop() {
            let shape = particular.replace_all(&link, "").into_owned();
            if !seen.insert(shape.clone()) {
                continue;
            }
            let answer = site.api(name).get(&link).await;
            faults.extend((answer.status >= 400).then(|| format!("{name} gets {} for {link}", answer.status)));
            if answer.status == 200 && !answer.header("content-type").starts_with("text/html") {
                continue;
            }
            tab.open(&site.url(&link)).await;
            waiting.extend(
                tab.evaluate(LINKS).await.as_array().unwrap().iter().map(|link| link.as_str().unwrap().to_owned()),
            );
            // A viewer's form is another page than an editor's.
            if examined.insert((shape, name == "Vic" && link.contains(".yaml"))) {
                faults.extend(faults_of(&tab).await.into_iter().map(|fault| format!("{link} for {name}: {fault}")));
            }
        }
    }
    assert!(faults.is_empty() && examined.len() > 25, "{} pages: {faults:#?}", examined.len());
}
