//! `casebook schema`, as ajv reads it.

use std::process::Command;

use casebook::case::{Case, Procedure};
use casebook::formats::yaml;
use serde_json::{Value, json};

use crate::support::TempProject;

const VALIDATE: &str = "const Ajv = require('ajv'), {schema, documents} = require(process.argv[1]);
    const validate = new Ajv({strictTypes: false, allowUnionTypes: true}).compile(schema);
    console.log(JSON.stringify(documents.map(document => validate(document))));";

/// The schema and Casebook itself both take the right texts, and both refuse the wrong ones.
fn agree(kind: &str, right: Vec<String>, wrong: &[&str]) {
    let project = TempProject::with(&[]);
    let schema: Value = project.casebook(&["schema", kind]).stdout.parse().unwrap();
    let texts: Vec<&str> = right.iter().map(String::as_str).chain(wrong.iter().copied()).collect();
    let nodes: Vec<_> = texts.iter().map(|text| yaml::read_case(text.as_bytes()).unwrap()).collect();
    let documents: Vec<Value> = nodes.iter().map(|node| node.to_json()).collect();
    project.write("input.json", json!({"schema": schema, "documents": documents}).to_string());
    let mut command = Command::new("node");
    command.args(["-e", VALIDATE]).arg(project.dir().join("input.json"));
    let output = command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let verdicts: Vec<bool> = serde_json::from_slice(&output.stdout).unwrap();
    for (at, (text, node)) in texts.iter().zip(&nodes).enumerate() {
        let is_valid = if kind == "case" { Case::read(node, "a").is_ok() } else { Procedure::read(node, "a").is_ok() };
        assert_eq!((verdicts[at], is_valid), (at < right.len(), at < right.len()), "{text}");
    }
}

fn yaml_files(folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let files = walkdir::WalkDir::new(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).into_iter().flatten();
    let is_yaml = |name: &str| name.ends_with(".yaml") && is_wanted(&name[env!("CARGO_MANIFEST_DIR").len()..]);
    let texts: Vec<_> = files.filter(|file| is_yaml(file.path().to_str().unwrap())).collect();
    assert!(texts.len() > 5, "{folder}");
    texts.iter().map(|file| std::fs::read_to_string(file.path()).unwrap()).collect()
}

#[test]
fn the_schema_of_cases_takes_the_examples_and_refuses_faults() {
    let mut right = yaml_files("cases", |name| !name.contains("/_") && !name.ends_with("casebook.yaml"));
    right.extend(
        [
            "steps: [Click \"Save\", {action: Save, expected: [a, b], owner: me}, {type: nav, nav_action: sidebar, nav_target: A}]",
            "steps: [{http: GET /, remember: {id: $.id}}, {fill: A, value: 5, nth: 2, timeout: 1m 30s, continue_on_error: Yes}]",
            "id: 7\nexamples: [{a: 1}]\nbefore: []\nafter:\nsteps: [wait: '${pause}', log_check: , {type: db_query, query: SELECT 1}]",
        ]
        .map(str::to_owned),
    );
    let wrong = [
        "steps: {click: Save}",
        "title: [a]",
        "steps: [clik: Save]",
        "steps: [click: ]",
        "steps: [click: [Save]]",
        "steps: [fill: Name]",
        "steps: [{type: fill, target: Name}]",
        "steps: [type: teleport]",
        "steps: [{type: nav, nav_action: sidebr}]",
        "steps: [{click: Save, timeout: 30}]",
        "steps: [{click: Save, nth: 0}]",
        "after: [{click: Save, continue_on_error: maybe}]",
        "steps: [{call: login, with: Ana}]",
    ];
    agree("case", right, &wrong);
}

#[test]
fn the_schema_of_procedures_takes_the_built_in_ones_and_refuses_faults() {
    let wrong = ["undo: [clik: Save]", "verifies: perhaps", "steps: [set: name]"];
    agree("procedure", yaml_files("src/project/procedures", |_| true), &wrong);
}
