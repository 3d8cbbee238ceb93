//! The cases of `tests/portal/project/library` pass on the right portal. On a wrong one, each step that has
//! `x-fails-with` fails with those words.

use std::collections::BTreeSet;
use std::fs;

use casebook::case::catalogue::{self, Family, Group, Op};
use casebook::case::{Node, Step};
use casebook::formats::yaml;
use casebook::project::Procedures;
use casebook::report::json::Results;
use casebook::run::{CaseResult, Outcome, Phase, Plan, PlanOptions, Settings, StepResult};
use serde_json::{Value, json};

use super::with_callees;
use crate::support::acs::Acs;
use crate::support::pages::execute;
use crate::support::path;
use crate::support::portal::{FOLDER, Portal};

/// These drive the emulated device or the ACS, so they pass in `with-device.yaml` and fail in `offline-device.yaml`.
const OF_THE_DEVICE: &str = "run_diagnostics run_interference_diagnostics run_neighboring_wifi_diagnostics \
    run_upload_diagnostic verify_device_online acs_task ensure_param_present ensure_param_absent";

/// Each with its file's stem.
fn cases() -> Vec<(String, Value)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let file = entry.unwrap().path();
        let case = yaml::read_case(&fs::read(&file).unwrap()).unwrap().to_json();
        (file.file_stem().unwrap().to_str().unwrap().to_owned(), case)
    };
    fs::read_dir(format!("{FOLDER}/project/library")).unwrap().map(read).collect()
}

fn steps_of(case: &Value) -> &[Value] {
    case["steps"].as_array().unwrap()
}

fn callee_of(step: &Value) -> Option<String> {
    Step::read(&Node::from_json(step)).unwrap().command.callee().map(str::to_owned)
}

fn run(cases: &[(String, Value)]) -> Vec<CaseResult> {
    let project = Portal::project();
    cases.iter().for_each(|(name, case)| project.write(&format!("{name}.yaml"), case.to_string()));
    let files: Vec<_> = cases.iter().map(|(name, _)| path(&format!("{name}.yaml"))).collect();
    execute(Plan::prepare(&project.open(), &files, &PlanOptions::default()).unwrap(), Settings::default(), |_, _| {})
}

#[test]
fn every_procedure_passes_on_the_right_portal_and_leaves_nothing_behind() {
    let (portal, mut cases) = (Portal::start(None), cases());
    for (name, case) in &mut cases {
        case["base_url"] = portal.url(&format!("right-{name}")).into();
        case["after"] = json!([{"http": "GET ${base_url}/leftovers", "expect": {"$": []}}]);
    }
    let results = run(&cases);
    let told =
        |it: &CaseResult| format!("{}: {} {}\n", it.file, it.message, casebook::report::explanation(it).join(" "));
    let faults: String = results.iter().filter(|it| it.verdict != Outcome::Passed).map(told).collect();
    assert!(faults.is_empty(), "{faults}");
    let steps = results.iter().flat_map(|case| &case.steps).filter(|step| step.phase == Phase::Step);
    let skipped: Vec<&str> = steps.filter(|step| step.outcome != Outcome::Passed).map(|step| &*step.verb).collect();
    assert_eq!(skipped, ["noop"]);
}

#[test]
fn every_check_fails_on_a_wrong_portal() {
    let (portal, mut cases) = (Portal::start(None), cases());
    for (name, case) in &mut cases {
        case["base_url"] = portal.url(&format!("{}-{name}", case["wrong_portal"].as_str().unwrap_or("wrong"))).into();
        let steps = case["steps"].as_array_mut().unwrap();
        steps.retain(|step| step.get("x-needs-right-portal").is_none());
        for step in steps.iter_mut().filter(|step| step.get("x-fails-with").is_some()) {
            step["continue_on_error"] = true.into();
            if step["type"] == "nav" && step.get("timeout").is_none() {
                step["timeout"] = "1500ms".into();
            }
        }
    }
    let mut faults = String::new();
    for (result, (name, case)) in run(&cases).iter().zip(&cases) {
        assert_eq!(result.verdict, Outcome::Failed, "{name}: {}", result.message);
        for (done, step) in result.steps.iter().zip(steps_of(case)) {
            let Some(words) = step["x-fails-with"].as_str() else { continue };
            let told = format!("{} Expected {:?}, found {:?}", done.message, done.expected, done.found);
            if done.outcome != Outcome::Failed || !told.contains(words) {
                faults += &format!("{name}: {step}\n  is {}: {told}\n", done.outcome);
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_user_who_is_refused_for_another_reason_is_no_refused_duplicate() {
    let portal = Portal::start(None);
    let case = |name: &str, domain: &str| {
        let step = json!({"type": "duplicate_user_verify", "login": "admin", "domain": domain});
        let after = json!([{"http": "GET ${base_url}/leftovers", "expect": {"$": []}}]);
        (name.to_owned(), json!({"base_url": portal.url(&format!("right-{name}")), "steps": [step], "after": after}))
    };
    let results = run(&[case("a", "North"), case("b", "")]);
    assert_eq!([results[0].verdict, results[1].verdict], [Outcome::Passed, Outcome::Failed], "{results:#?}");
}

#[test]
fn those_cases_leave_out_no_procedure() {
    let (cases, procedures) = (cases(), Procedures::default());
    let steps = || cases.iter().flat_map(|(_, case)| steps_of(case));
    let called: BTreeSet<String> = steps().filter_map(callee_of).collect();
    let failed: BTreeSet<String> =
        steps().filter(|it| it.get("x-fails-with").is_some()).filter_map(callee_of).collect();
    let reached: BTreeSet<String> = called.iter().flat_map(|name| with_callees(name)).collect();
    let listed: Vec<&str> = catalogue::step_groups().chain(catalogue::PRECONDITIONS).flat_map(Group::names).collect();
    let is_left_out = |name: &&str| match listed.contains(name) {
        true => !called.contains(*name) || procedures.valid(name).unwrap().verifies && !failed.contains(*name),
        false => !reached.contains(*name),
    };
    let with_device = fs::read_to_string(format!("{FOLDER}/project/with-device.yaml")).unwrap();
    assert!(OF_THE_DEVICE.split_whitespace().all(|name| with_device.contains(&name.to_uppercase())));
    let names = procedures.names().filter(|name| !OF_THE_DEVICE.split_whitespace().any(|it| it == *name));
    assert_eq!(names.filter(is_left_out).collect::<Vec<_>>(), [""; 0]);
    // Otherwise an `expected` that nothing can read would make the step inconclusive.
    assert!(
        listed.iter().filter(|name| name.ends_with("_verify")).all(|name| procedures.valid(name).unwrap().verifies)
    );
}

#[test]
fn every_name_that_cases_use_resolves() {
    let (procedures, text) = (Procedures::default(), fs::read_to_string(format!("{FOLDER}/names.yaml")).unwrap());
    let names = yaml::read(text.as_bytes()).unwrap();
    let under = |key| names.text_at(key).unwrap().split_whitespace();
    let steps = (under("nav_action").map(|name| json!({"type": "nav", "nav_action": name})))
        .chain(under("type").map(|name| json!({"type": name})));
    for step in steps {
        let verb = Step::read(&Node::from_json(&step)).unwrap().command.verb;
        assert!(verb.op == Op::LongForm && verb.family == Family::Action, "{step}");
        assert!(procedures.valid(verb.name).is_some(), "{step}: {:?}", procedures.get(verb.name));
    }
    let actions: BTreeSet<String> = under("ui_preconditions").map(str::to_lowercase).collect();
    assert_eq!(actions, catalogue::PRECONDITIONS.iter().flat_map(Group::names).map(str::to_owned).collect());
    let lacking: Vec<_> = actions.iter().filter(|name| procedures.valid(name).is_none()).collect();
    assert!(lacking.is_empty(), "{lacking:?}");
    assert_eq!(
        under("nav_action").chain(under("type")).count(),
        catalogue::step_groups().flat_map(Group::names).count()
    );
    assert!(procedures.names().all(|name| procedures.valid(name).is_some_and(|it| it.phrases.is_empty())));
}

#[test]
fn cases_with_a_device_run_through_the_acs_and_the_portal() {
    let acs = Acs::start();
    let (portal, project) = (Portal::start(Some(&acs.nbi)), Portal::project());
    let usual =
        project.read("casebook.yaml") + &format!("    acs: {{cwmp_url: '{}', nbi_url: '{}'}}\n", acs.cwmp, acs.nbi);
    project.write("casebook.yaml", usual);
    project.write("teardown.yaml", "steps: [{http: 'GET ${base_url}/leftovers', expect: {$: []}}]");
    let (url, reported) = (portal.url("right"), "settings.domain_parameter=Device.DeviceInfo.ProvisioningCode");
    // Without that setting, its parameter is not looked for in the tree.
    assert_eq!(project.casebook(&["run", "--dry-run", "with-device.yaml", "--base-url", &url]).code, 0);
    let run = |file| {
        let finished = project.casebook(&["run", file, "--base-url", &url, "--var", reported, "--json=_results.json"]);
        assert_ne!(finished.code, 2, "{finished:?}");
        serde_json::from_str::<Results>(&project.read("_results.json")).unwrap().cases.remove(0)
    };
    let case = run("with-device.yaml");
    assert_eq!(case.verdict, Outcome::Passed, "{}", case.message);
    let case = run("offline-device.yaml");
    // Under `continue_on_error`, an action that failed is a warning.
    let has_failed =
        |step: &&StepResult| step.verb == "call" && matches!(step.outcome, Outcome::Failed | Outcome::Warning);
    assert_eq!(case.steps.iter().filter(has_failed).count(), OF_THE_DEVICE.split_whitespace().count(), "{case:#?}");
}
