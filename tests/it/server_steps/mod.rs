//! The steps that need no browser, against real servers.

mod databases;
mod ftp;
mod http;
mod logs;
mod scripts;

use casebook::report::json::Results;
use casebook::run::Outcome::{self, Blocked, Failed, Passed};
use casebook::run::{CaseResult, Runner};

use crate::support::TempProject;

pub const SECRET: &str = "p@ss/w:rd 9";

/// Steps as the items of a YAML flow list, the verdict that they get, and words that its explanation holds.
type Story<'a> = (&'a str, Outcome, &'a str);

fn project_in(environment: &str) -> TempProject {
    TempProject::with(&[("casebook.yaml", &format!("environments: {{qa: {{{}}}}}", environment.replace('\n', " ")))])
}

/// Runs each as a case, one after another, where no browser could start.
#[track_caller]
fn tell(project: &TempProject, stories: &[Story<'_>]) -> Vec<CaseResult> {
    for (at, (steps, ..)) in stories.iter().enumerate() {
        project.write(&format!("{at}.yaml"), format!("steps: [{}]", steps.replace('\n', " ")));
    }
    let mut command = project.command(&["run", "--jobs=1", "--json=_results.json"]);
    let output = command.env("CASEBOOK_BROWSER", "./none").env("CASEBOOK_SECRET_PW", SECRET).output().unwrap();
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let cases = serde_json::from_str::<Results>(&project.read("_results.json")).unwrap().cases;
    assert_eq!(cases.len(), stories.len());
    let mut untrue = Vec::new();
    for (case, (steps, verdict, words)) in cases.iter().zip(stories) {
        let told = casebook::report::explanation(case).join("\n");
        if case.verdict != *verdict || !told.contains(words) || case.runner != Some(Runner::Server) {
            untrue.push(format!("{steps}\nis not {verdict} with `{words}`, but {}:\n{told}", case.verdict));
        }
    }
    assert!(untrue.is_empty(), "{}", untrue.join("\n\n"));
    cases
}

#[test]
fn remembered_values_are_compared() {
    tell(
        &project_in("variables: {total: 10.50, code: 00005, names: '[\"Ann\", \"Bo\"]', day: 2030-02-01}"),
        &[
            ("{compare: '${total}', equals: 10.50, greater_than: 9.99, at_most: 10.5, not_equals: 10.5}", Passed, ""),
            ("{compare: '${names}', contains: Ann, length: 2}, {compare: '${day}', at_least: 2030-01-31}", Passed, ""),
            ("{compare: '${code}', equals: 5}", Failed, "“00005”"),
            ("{compare: '${names}', contains: An}", Failed, "contains “An”"),
            ("{compare: '${day}', less_than: 3, continue_on_error: true}", Failed, "less than 3"),
            ("{set: none, value: ''}, {compare: abc, contains: '${none}'}", Blocked, "`contains` cannot be"),
        ],
    );
}

#[test]
fn a_step_that_could_not_be_judged_is_refused_with_its_fix() {
    for (step, words) in [
        ("http: /devices", "GET /api/devices"),
        ("{http: GET /, expect: {staus: 200}}", "write `status`"),
        ("{http: GET /, expect: {status: okay}}", "such as 200"),
        ("{http: GET /, expect: {'$.a[': 1}}", "not a JSONPath"),
        ("{http: GET /, expect: {$.a: }}", "nothing to compare"),
        ("{http: GET /, expect: {$.a: {greater_then: 1}}}", "write `greater_than`"),
        ("{http: GET /, expct: {status: 200}}", "write `expect`"),
        ("{http: GET /, status: 201}", "under `expect`"),
        ("{http: GET /, remember: {id: id}}", "a JSONPath such as"),
        ("{http: POST /, json: {}, body: a}", "both the body"),
        ("{db_query: SELECT 1, expect: 1}", "must be a map"),
        ("{log_check: app, pattern: '('}", "not a regular expression"),
        ("compare: a", "equals: 5"),
        ("{compare: a, at_least: many}", "a number"),
        ("script: ../casebook.yaml", "under _scripts/"),
    ] {
        let run = TempProject::with(&[("a.yaml", &format!("steps:\n  - {step}"))]).casebook(&["check"]);
        assert!(run.code == 2 && run.stdout.starts_with("a.yaml:2: step 1") && run.stdout.contains(words), "{run:#?}");
    }
    let project = project_in("databases: {a: 'oracle://db', b: {writable: true}}, logs: {c: {file: c, key_file: k}}");
    project.write("a.yaml", "steps: [log_check: c]");
    let told = project.casebook(&["check"]).stdout;
    assert!(["a `script` step", "`b` needs `url`", "no `ssh`"].iter().all(|words| told.contains(words)), "{told}");
}
