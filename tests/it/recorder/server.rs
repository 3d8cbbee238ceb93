//! Re-recording, drafts, and what a recording on the server may not do.

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use super::desk::{press, rows};
use super::journeys::{Editor, site_at};
use crate::support::browser::Tab;
use crate::support::pages::Pages;
use crate::support::site::{Answer, Api, PEOPLE, TestSite, eventually};

/// A recording that is operated by its requests.
struct Remote {
    api: Api,
    route: String,
}

impl Remote {
    async fn start(site: &TestSite, inputs: &[(&str, &str)]) -> Self {
        let mut remote = Self { api: site.api("Ana"), route: "/recordings".into() };
        let link = remote.post("", inputs).await.header("hx-redirect").to_owned();
        remote.route = link[link.find("/recordings").unwrap()..].to_owned();
        eventually(async || !remote.state().await.contains("Getting the page ready")).await;
        remote
    }

    async fn post(&self, action: &str, inputs: &[(&str, &str)]) -> Answer {
        let request = self.api.request(Method::POST, &format!("{}{action}", self.route));
        Answer::of(request.header("HX-Request", "true").form(inputs)).await
    }

    async fn send(&self, commands: Vec<Value>) {
        assert_eq!(self.post("/input", &[("commands", &json!(commands).to_string())]).await.status, 204);
    }

    async fn state(&self) -> String {
        self.api.get(&format!("{}/state", self.route)).await.text
    }

    async fn shows(&self, text: &str) {
        eventually(async || self.state().await.contains(text)).await;
    }
}

const STALE: &str = "steps:
  - click: Start # first
  # It sends the order.
  - click: Submit
    timeout: 1s
    expected: '\"Sent\" is shown'
  - expect_no_text: Failed
";

#[tokio::test(flavor = "multi_thread")]
async fn a_stale_step_is_recorded_anew_from_its_report_and_from_the_editor() {
    let page = "<button onclick='send.hidden = false'>Start</button><button id=send hidden onclick=\"say('Sent')\">Send</button>";
    let pages = Pages::serve(&[("/", page)]);
    let site = site_at(&pages.url, &[("c.yaml", STALE)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.hover("css=.step:nth-child(3) select").await.unwrap();
    tab.click("css=.step:nth-child(3) [data-step=record]").await;
    tab.sees("Re-record from step 3").await;
    tab.click("Start recording").await;
    tab.sees("The recording could not begin").await;
    tab.sees("Step 2: No visible control is called “Submit”").await;
    tab.click("Discard").await;
    tab.click("Discard steps").await;

    tab.click("Save & Run").await;
    tab.click("Re-record from here").await;
    tab.sees("Re-record from step 2").await;
    let twin = Tab::at(&pages.url).await;
    twin.click("Start").await;
    let editor = Editor::starts(tab, twin).await;
    editor.click("Send").await;
    assert_eq!(site.api("Ana").edit("c.yaml", |case| case["tags"] = json!(["meanwhile"])).await.status, 200);
    editor.tab.click("Save recording").await;
    editor.tab.sees("Change history").await;
    let saved = site.project.read("c.yaml");
    assert!(
        saved.starts_with(&STALE.replace("Submit\n    timeout: 1s", "Send")) && saved.contains("meanwhile"),
        "{saved}"
    );
    assert_eq!(site.api("Ana").run(json!({"files": ["c.yaml"]})).await["cases"][0]["verdict"], "passed");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recorded_procedure_is_a_draft_until_it_is_approved() {
    let pages = Pages::serve(&[("/", &rows(&["<button>Order</button>"]))]);
    let site = site_at(&pages.url, &[("c.yaml", "steps: [open: /]"), ("_procedures/taken.yaml", "steps: [open: /]")]);
    let (api, remote) = (site.api("Ana"), Remote::start(&site, &[]).await);
    remote.send(press((0, 0), Value::Null)).await;
    for (name, status) in [("", 400), ("taken", 409), ("login", 409), ("order", 204)] {
        assert_eq!(remote.post("/save", &[("destination", "procedure"), ("name", name)]).await.status, status);
    }
    assert_eq!(site.project.read("_procedures/order.yaml"), "approved: false\nsteps:\n  - click: Order\n");

    let calling = json!([{"open": "/"}, {"call": "order"}]);
    let refusal = api.edit("c.yaml", |case| case["steps"] = calling.clone()).await;
    assert!(refusal.status == 422 && refusal.text.contains("step 2: the procedure `order` is not approved"));
    site.project.write("c.yaml", format!("steps: {calling}"));
    let run = api.run(json!({"files": ["c.yaml"]})).await;
    assert!(run["cases"][0]["verdict"] == "blocked" && run.to_string().contains("step 2: the procedure"), "{run}");

    let tab = site.browser("Ana", "/cases/_procedures/order.yaml").await;
    tab.sees("This procedure is a draft").await;
    tab.click("Approve").await;
    tab.sees_no("This procedure is a draft").await;
    assert_eq!(api.run(json!({"files": ["c.yaml"]})).await["cases"][0]["verdict"], "passed");

    let remote = Remote::start(&site, &[("path", "_procedures/order.yaml")]).await;
    remote.send(vec![json!({"type": "reload"})]).await;
    assert_eq!(remote.post("/save", &[("destination", "insert")]).await.status, 204);
    assert_eq!(
        site.project.read("_procedures/order.yaml"),
        "approved: false\nsteps:\n  - click: Order\n  - reload: true\n"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recording_is_its_editors_alone_and_keeps_to_its_environment() {
    let elsewhere = Pages::serve(&[]);
    let pages = Pages::serve(&[("/", &rows(&[&format!("<a href={}/log/link>Away</a>", elsewhere.url)]))]);
    let site = site_at(&pages.url, &[("c.yaml", "tags: [sprint]\ntestrail_runs: {R7: sprint}\nsteps: [click: Old]")]);
    let remote = Remote::start(&site, &[("path", "c.yaml"), ("step", "1")]).await;
    for (name, _) in PEOPLE.iter().filter(|(name, _)| *name != "Ana") {
        let other = Remote { api: site.api(name), route: remote.route.clone() };
        for part in ["", "/state", "/picture"] {
            assert!([403, 404].contains(&other.api.get(&format!("{}{part}", other.route)).await.status));
        }
        assert!([403, 404].contains(&other.post("/input", &[("commands", "[]")]).await.status));
    }
    for (address, why) in [
        (site.server.url.as_str(), "own address"),
        (&format!("{}/log/typed", elsewhere.url), "not one of this environment"),
        ("about:version", "not a web address"),
    ] {
        remote.send(vec![json!({"type": "open", "address": address})]).await;
        assert!(remote.state().await.contains(why), "{address}");
    }
    remote.send(press((0, 0), Value::Null)).await;
    remote.shows("not one of this environment").await;
    assert_eq!(elsewhere.log(), [""; 0]);
    let unreadable = remote.post("/input", &[("commands", r#"[{"type": "hunter2"}]"#)]).await;
    assert!(unreadable.status == 400 && !unreadable.text.contains("hunter2"));

    // A later recording ends its browser, and an edit of the same step stops its save. Neither loses it.
    Remote::start(&site, &[]).await;
    remote.shows("you began another recording").await;
    site.api("Ana").edit("c.yaml", |case| case["steps"][0]["click"] = "New".into()).await;
    assert_eq!(remote.post("/save", &[("destination", "replace_step")]).await.status, 409);
    assert_eq!(remote.post("/save", &[("title", "Kept")]).await.status, 204);
    assert_eq!(site.project.read("kept.yaml"), "title: Kept\nsteps:\n  - click: Away\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stored_secret_is_blurred_in_the_live_view() {
    let field = |label| {
        format!(
            "<input aria-label={label} style='font: bold 100px sans-serif; width: 1200px; border: 0; outline: 0; caret-color: white'>"
        )
    };
    let pages = Pages::serve(&[("/", &[field("Plain"), field("Hidden")].concat())]);
    let case = "steps: [{fill: Plain, value: 'no 1 1 1 1'}, {fill: Hidden, value: '${secrets.CODE}'}]";
    let site = site_at(&pages.url, &[("c.yaml", case)]);
    let admin = PEOPLE.iter().find(|(_, role)| *role == casebook::app::Role::Admin).unwrap().0;
    let storing = site.api(admin).request(Method::PUT, "/api/environments/test/secrets/CODE");
    assert!(Answer::of(storing.json(&json!({"value": "on 1 1 1 1"}))).await.status < 300);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.click("Record").await;
    tab.click("Start recording").await;
    tab.sees("Steps so far").await;
    eventually(async || tab.evaluate("!!document.querySelector('canvas').dataset.number").await == true).await;
    let has_black = "[20, 140].map(top => document.querySelector('canvas').getContext('2d')
        .getImageData(0, top, 1200, 90).data.some(channel => channel < 40))";
    assert_eq!(tab.evaluate(has_black).await, json!([true, false]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_recording_outlives_the_server_and_replaces_the_steps_of_a_stale_procedure() {
    let fields = ["<input aria-label=User>", "<input aria-label=Key type=password>", "<button>Go</button>"];
    let pages = Pages::serve(&[("/", &rows(&fields))]);
    let procedure = "parameters: [user] # who\nverifies: true\nsteps:\n  - expect_text: Old\n";
    let case = "steps: [{call: enter, with: {user: ana}}]";
    let mut site = site_at(&pages.url, &[("c.yaml", case), ("_procedures/enter.yaml", procedure)]);
    let remote = Remote::start(&site, &[("path", "c.yaml"), ("step", "1")]).await;
    for (row, text) in ["ana", "hunter2-hunter2"].into_iter().enumerate() {
        remote.send([press((row, 0), Value::Null), vec![json!({"type": "text", "text": text})]].concat()).await;
    }
    remote.send(press((2, 0), Value::Null)).await;
    remote.shows("Click “Go”").await;
    site.restart(Signal::SIGTERM, |_| {});
    site.sql("DO $$ BEGIN ASSERT EXISTS (SELECT FROM recordings r WHERE r::text NOT LIKE '%hunter2%'); END $$");
    site.restart(Signal::SIGKILL, |_| {});

    assert!(remote.state().await.contains("because the server stopped"));
    assert_eq!(site.api("Ben").get(&remote.route).await.status, 404);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.click("Record").await;
    tab.click("3 steps for c.yaml").await;
    tab.select("Save as", "The new steps of the procedure enter").await;
    tab.click("Save recording").await;
    tab.sees("This procedure is a draft").await;
    let saved = site.project.read("_procedures/enter.yaml");
    let is_kept = ["# who", "${user}", "${secrets.KEY_", "click: Go"].iter().all(|part| saved.contains(part));
    assert!(is_kept && !saved.contains("verifies") && !saved.contains("Old"), "{saved}");
    tab.click("Approve").await;
    tab.sees_no("This procedure is a draft").await;
    assert_eq!(site.api("Ana").run(json!({"files": ["c.yaml"]})).await["verdict"], "passed");
    site.sql("DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM recordings); END $$");
}
