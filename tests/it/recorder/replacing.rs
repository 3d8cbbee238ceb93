//! What a step that is recorded anew keeps.

use casebook::author::recording::{Outset, Placement};
use casebook::case::{Node, Step};
use casebook::formats::yaml;
use serde_json::{Value, json};

use crate::support::path;

/// The steps as the file then has them.
fn replaced(stale: &str, recorded: &[Value]) -> Value {
    let file = format!("steps:\n  - {stale}\n");
    let outset = Outset::new(path("c.yaml"), yaml::read_case(file.as_bytes()).unwrap(), Some(1), "").unwrap();
    let document = outset.with(recorded.iter().map(Node::from_json).collect(), Placement::ReplaceStep);
    let saved = yaml::read_case(&yaml::edit(file.as_bytes(), &document).unwrap()).unwrap();
    let steps = saved.get("steps").unwrap();
    steps.items().iter().for_each(|step| assert!(Step::read(step).is_ok(), "{}", step.inline()));
    steps.to_json()
}

#[test]
fn a_replaced_step_keeps_its_capture_and_its_conditions() {
    let (menu, send) = (json!({"click": "Menu"}), json!({"click": "Send"}));
    assert_eq!(
        replaced("click: Old\n    capture: sent\n    mask: Clock\n    if: ${pro}", &[menu.clone(), send.clone()]),
        json!([{"click": "Menu", "if": "${pro}"}, {"click": "Send", "if": "${pro}", "capture": {"name": "sent", "mask": "Clock"}}])
    );
    assert_eq!(
        replaced("click: Old\n    unless: {expect_text: Sent}", &[menu, send.clone()]),
        json!([{"click": "Menu", "unless": {"expect_text": "Sent"}}, send])
    );
    let send = [send];
    assert_eq!(
        replaced("click: Old\n    if: ${pro}\n    continue_on_error: true\n    capture: sent", &send),
        json!([{"click": "Send", "if": "${pro}", "continue_on_error": true, "capture": "sent"}])
    );
    assert_eq!(replaced("capture: old", &send), json!(send));
}

#[test]
fn a_replaced_step_keeps_its_notes_and_its_patience() {
    assert_eq!(
        replaced(
            "click: Old\n    in: Cart\n    action: Get it\n    timeout: 1m\n    owner: {team: a}\n    name: mine",
            &[json!({"download": "Export"})]
        ),
        json!([{"download": "Export", "action": "Get it", "timeout": "1m", "owner": {"team": "a"}, "x-name": "mine"}])
    );
}

#[test]
fn a_repeated_step_is_still_done_for_each_item() {
    let (menu, remove) = (json!({"click": "Menu"}), json!({"click": "Remove Pen", "in": "Pencils"}));
    assert_eq!(
        replaced("click: Delete ${item}\n    for_each: [Ink, Pen]", &[menu.clone(), remove.clone()]),
        json!([menu, {"click": "Remove ${item}", "in": "Pencils", "for_each": ["Ink", "Pen"]}])
    );
    assert_eq!(
        replaced("click: Delete\n    in: ${item.row}\n    for_each: ${rows}", &[remove]),
        json!([{"click": "Remove Pen", "in": "${item.row}", "for_each": "${rows}"}])
    );
}

#[test]
fn of_the_later_steps_only_those_that_are_recorded_again_keep_their_notes() {
    let file = "steps:\n  - click: Old # one\n  # above two\n  - click: Next # two\n    x-jira: AB-2\n  \
        # above three\n  - click: Gone # three\n    x-jira: AB-3\n";
    let outset = Outset::new(path("c.yaml"), yaml::read_case(file.as_bytes()).unwrap(), Some(1), "").unwrap();
    let recorded = ["New", "Next"].map(|label| Node::from_json(&json!({"click": label})));
    let saved = yaml::edit(file.as_bytes(), &outset.with(recorded.into(), Placement::ReplaceRest)).unwrap();
    assert_eq!(
        String::from_utf8(saved).unwrap(),
        "steps:\n  - click: New # one\n  # above two\n  - click: Next # two\n    x-jira: AB-2\n  # above three\n"
    );
}
