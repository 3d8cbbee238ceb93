//! An editor records whole journeys in the live view, and they replay. `CASEBOOK_REPLAYS` says how often.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use casebook::browser::Target;
use casebook::run::Site;
use serde_json::{Value, json};

use crate::support::browser::Tab;
use crate::support::site::{TestSite, eventually};

const SPOT: &str = "css=#spot";

/// The live view is only a picture, so a twin of the application tells where things are in it.
pub struct Editor {
    pub tab: Tab,
    twin: Tab,
}

impl Editor {
    /// The tab has the dialog open that starts a recording.
    pub async fn starts(tab: Tab, twin: Tab) -> Self {
        tab.click("Start recording").await;
        tab.sees("Steps so far").await;
        eventually(async || tab.evaluate("!!document.querySelector('canvas').dataset.number").await == true).await;
        Self { tab, twin }
    }

    /// Lays a spot on the picture where the twin's pointer goes last.
    async fn follow(&self, action: impl Future) {
        let note = "addEventListener('pointermove', event => sessionStorage.at = [event.x, event.y], true)";
        self.twin.evaluate(note).await;
        action.await;
        let at = self.twin.evaluate("sessionStorage.at").await;
        let lay = "(x, y) => {
            const spot = window.spot ?? screen_.appendChild(Object.assign(document.createElement('i'), {id: 'spot'}));
            const scale = screen_.firstChild.clientWidth / screen_.firstChild.width;
            spot.style.cssText = `position: absolute; padding: 2px; left: ${x * scale - 2}px; top: ${y * scale - 2}px`;
        }";
        let script = format!("window.screen_ = document.querySelector('#screen'); ({lay})({})", at.as_str().unwrap());
        self.tab.evaluate(&script).await;
    }

    pub async fn click(&self, target: impl Into<Target>) {
        self.follow(self.twin.click(target)).await;
        self.tab.click(SPOT).await;
    }

    async fn tick(&self, label: &str) {
        self.follow(self.twin.tick(label)).await;
        self.tab.click(SPOT).await;
    }

    async fn point_at(&self, selector: &str) {
        let middle = "({x, y, width, height}) => sessionStorage.at = [x + width / 2, y + height / 2]";
        let script = format!("({middle})(document.querySelector({selector:?}).getBoundingClientRect())");
        self.follow(self.twin.evaluate(&script)).await;
    }

    async fn pick(&self, selector: &str) {
        self.point_at(selector).await;
        self.tab.click("Check").await;
        self.tab.click(SPOT).await;
    }

    /// Types the first letter, and pastes the rest.
    async fn write(&self, label: &str, text: &str) {
        self.twin.fill(label, text).await;
        self.tab.press("Control+a").await;
        self.tab.press(&text[..1]).await;
        self.tab.evaluate(&format!("document.execCommand('insertText', false, {:?})", &text[1..])).await;
    }

    async fn fill(&self, label: &str, text: &str) {
        self.click(label).await;
        self.write(label, text).await;
    }

    async fn press(&self, key: &str) {
        self.twin.press(key).await;
        self.tab.press(key).await;
    }

    async fn expect(&self, text: &str, button: &str) {
        self.tab.fill("Text to check", text).await;
        self.tab.click(button).await;
    }

    async fn save_as(&self, title: &str) {
        self.tab.fill("Title", title).await;
        self.tab.click("Save recording").await;
        self.tab.sees("Change history").await;
    }
}

pub fn site_at(base_url: &str, files: &[(&str, &str)]) -> TestSite {
    let settings = format!("environments:\n  test:\n    base_url: {base_url}\n");
    TestSite::with(&[&[("casebook.yaml", settings.as_str())], files].concat())
}

async fn replays(site: &TestSite, file: &str) -> Value {
    let api = site.api("Ana");
    for _ in 0..std::env::var("CASEBOOK_REPLAYS").map_or(2, |count| count.parse().unwrap()) {
        let run = api.run(json!({"files": [file]})).await;
        assert_eq!(run["cases"][0]["verdict"], "passed", "{run:#}\n{}", site.project.read(file));
    }
    api.get(&format!("/api/tests/{file}")).await.json()["steps"].take()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_journey_on_todomvc() {
    let apps = Site::serve(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/node_modules/todomvc")).unwrap();
    let url = format!("{}examples/react/", apps.url());
    let site = site_at(&url, &[]);
    let tab = site.browser("Ana", "/cases").await;
    tab.click("Record a case").await;
    let editor = Editor::starts(tab, Tab::at(&url).await).await;
    for todo in ["Buy milk", "Walk the dog", "Call home"] {
        editor.fill("What needs to be done?", todo).await;
        editor.press("Enter").await;
    }
    editor.tick("Buy milk").await;
    editor.pick("#todo-count strong").await;
    editor.follow(async { editor.twin.hover("Call home").await.unwrap() }).await;
    editor.tab.hover(SPOT).await.unwrap();
    editor.click("css=.destroy").await;
    editor.follow(async { editor.twin.double_click("Walk the dog").await.unwrap() }).await;
    editor.tab.double_click(SPOT).await.unwrap();
    editor.write("css=.edit", "Walk the cat").await;
    editor.press("Enter").await;
    editor.click("Active").await;
    editor.expect("Buy milk", "Is not shown").await;
    editor.pick("#todo-list label").await;
    editor.tab.click("Check address").await;
    editor.tab.sees("Expect address").await;
    editor.save_as("Todos").await;

    let added = |todo| [json!({"fill": "What needs to be done?", "value": todo}), json!({"press": "Enter"})];
    let rest = json!([
        {"check": "Buy milk"}, {"expect_text": "2 items left"}, {"hover": "Call home"}, {"click": "✖", "in": "Call home"},
        {"double_click": "Walk the dog"}, {"fill": "css=input.edit", "value": "Walk the cat"}, {"press": "Enter"},
        {"click": "Active"}, {"expect_no_text": "Buy milk"}, {"expect_text": "Walk the cat"},
        {"expect_url": "/examples/react/#/active"},
    ]);
    let expected = ["Buy milk", "Walk the dog", "Call home"].into_iter().flat_map(added);
    let expected: Value = expected.chain(rest.as_array().unwrap().clone()).collect();
    assert_eq!(replays(&site, "todos.yaml").await, expected);
}

struct Portal(Child);

impl Drop for Portal {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_journey_on_the_benchmarks_portal() {
    let app = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/app.mjs");
    let mut portal = Portal(Command::new("node").args([app, "0"]).stdout(Stdio::piped()).spawn().unwrap());
    let url = BufReader::new(portal.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let site = site_at(&url, &[]);
    let tab = site.browser("Ana", "/cases/new").await;
    tab.click("Record").await;
    tab.fill("Start at", "/login").await;
    let editor = Editor::starts(tab, Tab::at(&format!("{url}/login")).await).await;
    editor.fill("Username", "ana").await;
    editor.fill("Password", "demo").await;
    editor.tab.sees("Fill “Password” with “${secrets.").await;
    assert_eq!(editor.tab.evaluate("document.documentElement.outerHTML.includes('demo')").await, false);
    editor.click("Sign in").await;
    editor.expect("Showing 200 of 200", "Is shown").await;
    editor.fill("Search devices", "dev-013").await;
    editor.click("dev-013").await;
    editor.expect("Location: Berlin", "Is shown").await;
    editor.click("Configuration").await;
    editor.fill("Name", "gateway").await;
    editor.point_at("#site").await;
    editor.tab.click(SPOT).await;
    editor.tab.click("Tokyo").await;
    editor.twin.select("Site", "Tokyo").await;
    editor.tick("Monitoring enabled").await;
    for label in ["Firmware channel", "Beta", "Save"] {
        editor.click(label).await;
    }
    editor.expect("Device saved", "Is shown").await;
    editor.click("Overview").await;
    editor.pick("#panel p + p").await;
    editor.save_as("Configure").await;

    let steps = replays(&site, "configure.yaml").await;
    let secret = steps[2]["value"].as_str().unwrap();
    assert!(secret.starts_with("${secrets.PASSWORD_") && !site.project.read("configure.yaml").contains("demo"));
    let expected = json!([
        {"open": "/login"}, {"fill": "Username", "value": "ana"}, {"fill": "Password", "value": secret},
        {"click": "Sign in"}, {"expect_text": "Showing 200 of 200"}, {"fill": "Search devices", "value": "dev-013"},
        {"click": "dev-013"}, {"expect_text": "Location: Berlin"}, {"click": "Configuration"},
        {"fill": "Name", "value": "gateway"}, {"select": "Site", "value": "Tokyo"}, {"check": "Monitoring enabled"},
        {"click": "Firmware channel"}, {"click": "Beta"}, {"click": "Save"}, {"expect_text": "Device saved"},
        {"click": "Overview"}, {"expect_text": "Channel: Beta"},
    ]);
    assert_eq!(steps, expected);
}
