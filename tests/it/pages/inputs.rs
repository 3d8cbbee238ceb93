//! The editor hides nothing that a file says, and shows what is wrong in it.

use casebook::case::catalogue;
use serde_json::{Value, json};

use super::{of_step, use_tool};
use crate::support::site::{TestSite, eventually};

#[tokio::test]
async fn every_key_of_every_verb_is_on_the_page() {
    let mut marks = Vec::new();
    let mut steps = Vec::new();
    for verb in catalogue::all() {
        let mut step = json!({"type": verb.name});
        let fields = verb.all_fields().filter(|field| field.key != verb.name);
        let fields = fields.map(|field| (field.key, field.kind == catalogue::Kind::Arguments));
        for (key, is_map) in [("nav_target", false), ("x-own", true)].into_iter().chain(fields) {
            let mark = format!("mark-{}-{key}-end", verb.name);
            step[key] = if is_map { json!({"name": mark}) } else { json!(mark) };
            marks.push(mark);
        }
        steps.push(step);
    }
    let site = TestSite::with(&[("c.yaml", &json!({"steps": steps}).to_string())]);
    let page = site.api("Ana").get("/cases/c.yaml").await.text;
    // A fault may quote a value that has no input.
    marks.retain(|mark| !page.contains(&format!("value=\"{mark}\"")) && !page.contains(&format!("{mark}</textarea>")));
    assert!(marks.is_empty(), "{marks:?}");
}

#[tokio::test]
async fn an_emulators_arguments_a_false_flag_and_a_hint_are_edited() {
    let case = "\
edited_by: Importer
steps:
  - type: emulator_action
    emulator_action: set_parameters_batch
    params:
      Device.WiFi.Radio.1.Channel: \"11\"   # quiet
  - acs_task: reboot
  - type: interact
    action: Look at the grade
    nav_target: Health
  - param_gpv: Device.X
    exists: no
";
    let site = TestSite::with(&[("c.yaml", case)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.sees("Last edited by Importer").await;
    tab.sees_value(of_step(4, "Exists"), "false").await;
    tab.fill(of_step(1, "Arguments"), "Device.WiFi.Radio.1.Channel: \"6\"").await;
    use_tool(&tab, 2, "Step details").await;
    tab.select(of_step(2, "Push"), "false").await;
    tab.fill(of_step(3, "Target hint"), "Score").await;
    tab.click("Save").await;
    tab.sees("Last edited by Ana").await;
    let edited = case.replace("11", "6").replace("reboot", "reboot\n    push: false").replace("Health", "Score");
    assert_eq!(site.project.read("c.yaml"), edited);
}

#[tokio::test]
async fn an_invalid_rule_shows_its_fault_and_a_new_phrase_is_read_at_once() {
    let site = TestSite::with(&[("_rules/r.yaml", "severity: error\n"), ("c.yaml", "steps: [Frob the widget]\n")]);
    let ana = site.api("Ana");
    assert!(ana.get("/cases/_rules%2Fr.yaml").await.text.contains("this rule checks nothing"));

    let is_unread = async || ana.get("/cases/c.yaml").await.text.contains("Will be blocked without a model");
    assert!(is_unread().await);
    site.project.write("_procedures/frob.yaml", "phrases: [Frob the widget]\nsteps: [click: Frob]\n");
    assert!(!is_unread().await);
}

#[tokio::test]
async fn what_an_editor_was_shown_of_a_change_does_not_reach_a_viewer() {
    let site = TestSite::with(&[("c.yaml", "steps:\n  - {fill: Password, value: first-s3cret}\n")]);
    site.project.write("c.yaml", "steps:\n  - {fill: Password, value: other-s3cret}\n");
    let changes = async |name| -> Value { site.api(name).get("/api/tests/c.yaml/history").await.json() };
    assert_eq!(changes("Ana").await["versions"].as_array().unwrap().len(), 2);
    assert!(!changes("Vic").await.to_string().contains("s3cret"));
}

#[tokio::test]
async fn the_picked_environment_holds_for_a_copy_and_for_the_next_run() {
    let config = "default_environment: a\nenvironments: {a: {}, b: {}}\n";
    let site = TestSite::with(&[("casebook.yaml", config), ("C1.yaml", "id: C1\ntitle: One\n")]);
    let tab = site.browser("Ana", "/cases/C1.yaml").await;
    tab.select("Environment", "b").await;
    tab.hover("css=#rows li > a").await.unwrap();
    tab.click("Copy C1").await;
    eventually(async || tab.evaluate("document.querySelector('#case').dataset.path").await != "C1.yaml").await;
    tab.sees_value("Environment", "b").await;
    tab.click("More actions").await;
    tab.click("Run all cases…").await;
    tab.sees_value("css=#dialog [name=environment]", "b").await;
}
