//! `casebook check` and `casebook list`, through the real binary.

use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::support::TempProject;

const LOGIN: &str = "id: C1\ntitle: Log in\nsection: Access\nsteps:\n  - fill: Code\n    value: 00005\n  - action: Send it\n    expected: Done\n";

fn listed(project: &TempProject, paths: &[&str]) -> Vec<String> {
    let finished = project.casebook(&[&["list", "--json"], paths].concat());
    assert_eq!(finished.code, 0, "{finished:?}");
    let cases: Vec<Json> = serde_json::from_str(&finished.stdout).unwrap();
    cases.iter().map(|case| case["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn list_prints_no_password_that_a_step_writes_out() {
    let case = "steps:\n  - fill: Password\n    value: hunter2\n  - fill: PIN\n    value: 123\n  - fill: Token\n    value: ${secrets.T}\n  \
                - action: Log in as ana with password 'opensesame'\n    expected: hunter2 is not shown 123 times\n";
    let listed: Json = TempProject::with(&[("a.yaml", case)]).casebook(&["list", "--json"]).stdout.parse().unwrap();
    let steps = listed[0]["steps"].as_array().unwrap();
    assert_eq!(
        steps.iter().map(|step| &step["action"]).chain([&steps[3]["expected"]]).collect::<Vec<_>>(),
        [
            "Fill “Password” with “********”",
            "Fill “PIN” with “********”",
            "Fill “Token” with “${secrets.T}”",
            "Log in as ana with password '********'",
            "******** is not shown 123 times"
        ]
    );
}

#[test]
fn list_prints_the_documented_json() {
    let project = TempProject::with(&[("login.yaml", LOGIN)]);
    let steps = json!([
        {"verb": "fill", "action": "Fill “Code” with “00005”", "expected": null},
        {"verb": "interact", "action": "Send it", "expected": "Done"},
    ]);
    assert_eq!(
        project.casebook(&["list", "--json"]).stdout.parse::<Json>().unwrap(),
        json!([{"id": "C1", "title": "Log in", "file": "login.yaml", "section": "Access", "steps": steps}])
    );
    assert!(project.casebook(&["list"]).stdout.contains("Log in  (login.yaml, 2 steps)"));
}

#[test]
fn only_cases_are_listed_and_in_natural_order() {
    let names = "C10.yaml C2.yml a/z.yaml a-b/c.yaml _x.yaml .y.yaml _procedures/p.yaml README.yaml node_modules/n.yaml \
                 a/setup.yaml a/teardown.yml a/rules.md casebook.yaml notes.txt";
    let project = TempProject::with(&names.split(' ').map(|name| (name, "")).collect::<Vec<_>>());
    assert_eq!(listed(&project, &["."]), ["a/z.yaml", "a-b/c.yaml", "C2.yml", "C10.yaml"]);
}

#[test]
fn a_file_belongs_to_the_nearest_settings_or_else_its_folder() {
    let project = TempProject::with(&[("p/casebook.yaml", ""), ("p/s/a.yaml", LOGIN), ("loose/s/b#1.yaml", "")]);
    assert_eq!(listed(&project, &["p/s/a.yaml", "p/s", "p/s/a.yaml#C1"]), ["s/a.yaml"]);
    assert_eq!(listed(&project, &["loose/s/b#1.yaml"]), ["b#1.yaml"]);
    assert_eq!(listed(&project, &["."]), ["loose/s/b#1.yaml", "s/a.yaml"]);
}

#[test]
fn what_cannot_be_selected_says_why() {
    let project = TempProject::with(&[
        ("casebook.yaml", ""),
        ("a.yaml", LOGIN),
        ("b.yaml", LOGIN),
        ("c.md", ""),
        ("setup.yaml", ""),
        ("c.png", ""),
        ("empty/x.txt", ""),
    ]);
    assert_eq!(listed(&project, &["b.yaml#C1"]), ["b.yaml"]);
    for (argument, told) in [
        ("gone.yaml", "there is no file, folder or case `gone.yaml`"),
        ("a.yaml#C2", "has no case with the id `C2`"),
        ("C1", "fits several cases; name one of them: a.yaml, b.yaml"),
        ("c.md", "this file holds no cases"),
        ("c.png", "not a kind of file that holds cases"),
        ("setup.yaml", "not a case"),
        ("empty", "no cases found"),
    ] {
        let finished = project.casebook(&["list", argument]);
        assert!(finished.code == 2 && finished.stderr.contains(told), "{finished:?}");
    }
    let checked = project.casebook(&["check"]);
    let ending = "b.yaml: warning: a.yaml also has the id `C1`\nChecked 2 cases: no problems.\n";
    assert!(checked.stdout.starts_with("c.md:1: warning") && checked.stdout.ends_with(ending), "{checked:?}");
    assert_eq!(checked.code, 0);
}

#[test]
fn check_gives_file_line_fault_and_fix_for_cases_frames_and_settings() {
    let project = TempProject::with(&[
        ("casebook.yaml", "environments:\n  qa:\n    baseurl: https://qa.example.com\n"),
        ("s/a.yaml", "steps:\n  - open: /\n  - clik: Save\n"),
        ("setup.yaml", "title: Step 1: start\n"),
    ]);
    let finished = project.casebook(&["check", "s"]);
    assert_eq!(
        finished.stdout,
        "casebook.yaml:3: there is no setting `baseurl`\n  fix: write `base_url`\n\
         s/a.yaml:3: step 2: there is no verb `clik`\n  fix: write `click`\n\
         setup.yaml:1: this text holds `: `, which starts a new key\n  fix: put the text in quotes\n\
         Checked 1 case: 3 problems.\n"
    );
    assert_eq!(finished.code, 2);
}

#[test]
fn check_tells_what_every_run_would_refuse_but_not_what_a_variable_could_mend() {
    let project = TempProject::with(&[
        ("a.yaml", "examples: [1]\nsteps:\n  - call: logn\n  - click: '${a} ${b'\n"),
        ("b.yaml", "steps:\n  - press: '${key}'\n  - click: '${later} $${'\n"),
    ]);
    let told = project.casebook(&["check"]).stdout;
    for words in
        ["a.yaml:1: `examples`", "a.yaml:3: step 1: there is no procedure `logn`", "never closed", "3 problems"]
    {
        assert!(told.contains(words), "{told}");
    }
}

#[test]
fn a_broken_file_does_not_hide_the_others() {
    let project = TempProject::with(&[("a.yaml", LOGIN), ("b.yaml", "title: [")]);
    let finished = project.casebook(&["list", "--json"]);
    assert_eq!(finished.stdout.parse::<Json>().unwrap()[0]["id"], "C1");
    assert!(finished.code == 2 && finished.stderr.starts_with("b.yaml:1: "), "{finished:?}");
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let project = TempProject::with(&[("a.yaml", LOGIN)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command(&["list"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = TempProject::with(&[]).casebook(&["completions", "bash"]).stdout;
    let asking = "COMP_WORDS=(casebook run --ju); COMP_CWORD=2; _casebook casebook --ju run; echo ${COMPREPLY[@]}";
    let project = TempProject::with(&[("complete.sh", &format!("{script}\n{asking}"))]);
    let output = std::process::Command::new("bash").arg(project.dir().join("complete.sh")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "--junit\n");
}
