//! Writing a procedure, calling it from a case's form, and seeing what uses it.

use serde_json::json;

use super::{add_step, of_step, use_tool};
use crate::support::site::TestSite;

#[tokio::test]
async fn a_procedure_is_edited_like_a_case_and_gives_its_calls_a_form() {
    let site = TestSite::with(&[("c.yaml", "title: Buy\nsteps: []\n"), ("other.yaml", "steps: [click: make_order]")]);
    let tab = site.browser("Ana", "/procedures").await;
    tab.fill("Name of a new procedure", "make_order").await;
    tab.click("New procedure").await;
    tab.sees("Nothing calls this procedure yet").await;
    tab.fill("Parameters", "- item\n- {name: count, default: 1}").await;
    add_step(&tab, "click", &["${item}"]).await;
    tab.click("Undo its work when the case ends").await;
    tab.click("Add a step to undo").await;
    tab.fill("Action", "Click \"Cancel\"").await;
    tab.press("Control+s").await;
    tab.sees("Saved.").await;
    let procedure = site.api("Ana").get("/api/tests/_procedures%2Fmake_order.yaml").await.json();
    let parameters = json!(["item", {"name": "count", "default": 1}]);
    assert_eq!(
        procedure,
        json!({"parameters": parameters, "steps": [{"click": "${item}"}], "undo": [{"action": "Click \"Cancel\""}]})
    );

    tab.open(&site.url("/cases/c.yaml")).await;
    add_step(&tab, "call", &["make_order"]).await;
    tab.press("Control+s").await;
    tab.sees("step 1: the procedure make_order needs item").await;
    tab.fill(of_step(1, "item"), "Tea").await;
    tab.press("Control+s").await;
    tab.sees("Saved.").await;
    assert_eq!(site.project.read("c.yaml"), "title: Buy\nsteps:\n  - call: make_order\n    with:\n      item: Tea\n");
    use_tool(&tab, 1, "Step details").await;
    tab.sees("1 by default").await;

    tab.open(&site.url("/cases/_procedures%2Fmake_order.yaml")).await;
    tab.sees("Used by 1").await;
    tab.click("css=.callers a").await;
    tab.sees_value("Title", "Buy").await;
}

#[tokio::test]
async fn callers_are_found_however_they_word_it() {
    let callers = [
        ("login", "steps: [The user signs in]"),
        ("check_out", "steps: [Run the Checkout procedure]"),
        ("check_out", "steps: [{call: check_out}]"),
        ("check_out", "steps: [The user empties the cart’s café]"),
        ("create_domain", "emulator_setup: {ui_preconditions: [{action: CREATE_DOMAIN}]}"),
    ];
    let site = TestSite::with(&[
        ("_procedures/login.yaml", "steps: [open: /]"),
        ("_procedures/check_out.yaml", "phrases: [Empty the cart's café]\nsteps: [open: /]"),
        ("bystander.yaml", "steps: [click: Check out, click: Sign in, click: Create domain]"),
    ]);
    for (number, (_, steps)) in callers.iter().enumerate() {
        site.project.write(&format!("caller-{number}.yaml"), steps);
        site.api("Ana").get(&format!("/api/tests/caller-{number}.yaml")).await.json();
    }
    for (number, (name, _)) in callers.iter().enumerate() {
        let page = site.api("Ana").get(&format!("/procedures/{name}/callers")).await.text;
        assert!(page.contains(&format!("caller-{number}")) && !page.contains("bystander"), "{number}: {page}");
    }
}

#[tokio::test]
async fn a_call_that_cannot_be_made_stops_the_save() {
    let site = TestSite::with(&[
        ("c.yaml", "steps: [call: hen]"),
        ("_procedures/hen.yaml", "steps: [call: egg]"),
        ("_procedures/egg.yaml", "steps: [open: /]"),
    ]);
    let api = site.api("Ana");
    for (file, name, words) in
        [("c.yaml", "duck", "no procedure `duck`"), ("_procedures%2Fegg.yaml", "hen", "calls itself")]
    {
        let answer = api.edit(file, |case| case["steps"] = json!([{"open": "/"}, {"call": name}])).await;
        let problem = &answer.text.parse::<serde_json::Value>().unwrap()["problems"][0];
        assert!(answer.status == 422 && problem["step"] == 2, "{problem}");
        assert!(problem["fault"].as_str().unwrap().contains(words), "{problem}");
    }
    assert_eq!(site.project.read("c.yaml"), "steps: [call: hen]");
}

#[tokio::test]
async fn a_case_can_replace_the_projects_steps_before_with_none() {
    let site = TestSite::with(&[("c.yaml", "steps: [open: /]\nafter:\n  # Tidy.\n  - click: Out\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.click("Its own steps before, in place of the project's").await;
    tab.fill("Lock", "printer").await;
    tab.fill("css=[aria-label=after] [name='step.target']", "Leave").await;
    tab.press("Control+s").await;
    tab.sees("Saved.").await;
    let saved = "steps: [open: /]\nafter:\n  # Tidy.\n  - click: Leave\nlock: printer\nbefore: []\n";
    assert_eq!(site.project.read("c.yaml"), saved);
}
