use casebook::run::Outcome::{Blocked, Failed, Passed};
use nix::fcntl::{Flock, FlockArg};
use serde_json::json;

use super::{project_in, tell};
use crate::support::pages::Batch;
use crate::support::site::TestSite;

#[test]
fn a_script_reads_json_and_its_checks_and_values_count() {
    let project = project_in("base_url: 'http://shop.test', variables: {id: 00005}");
    // It answers with what it is given.
    project.script("say.sh", "cat");
    project.script("env", r#"echo "{\"values\": {\"seen\": \"$(env | cut -d= -f1 | grep CASEBOOK | sort | xargs) $CASEBOOK_BASE_URL\"}}""#);
    project.script(
        "db/crash.sh",
        "echo 'no table' >&2; echo '{\"checks\": [{\"name\": \"A\", \"passed\": true}]}'; exit 4",
    );
    project.script("chat.sh", "echo Done");
    project.script("flood.sh", "yes");
    let cases = tell(
        &project,
        &[
            (
                "{script: say, with: {checks: [{name: Stock, passed: true}], values: {code: '${id}', tags: [a, b]}}},
                 {compare: '${code}', equals: 00005}, {compare: '${tags}', contains: b}",
                Passed,
                "",
            ),
            (
                "{script: say.sh, continue_on_error: true,
                  with: {checks: [{name: A, passed: true}, {name: Stock, passed: false, expected: 3, found: none}]}}",
                Failed,
                "Stock",
            ),
            (
                "script: env, {compare: '${seen}', equals: 'CASEBOOK_BASE_URL CASEBOOK_ENVIRONMENT http://shop.test'}",
                Passed,
                "",
            ),
            ("script: db/crash", Failed, "no table"),
            ("script: chat", Blocked, "could not be read"),
            ("{script: say, with: {ok: false}}", Blocked, "unknown field `ok`"),
            ("{script: flood, timeout: 60s}", Blocked, "more than 8 MiB"),
            ("script: say, {compare: '${never}', equals: 1}", Blocked, "never"),
        ],
    );
    let checks: Vec<_> = cases[1].steps[0].checks.iter().map(|check| (check.name.as_str(), check.passed)).collect();
    assert_eq!(checks, [("A", true), ("Stock", false)]);
}

#[test]
fn nothing_that_a_script_started_outlives_it() {
    let project = project_in("");
    // Each child holds a lock for as long as it lives.
    let hold = "python3 -c 'import fcntl, os, time\nfile = open(\"_lock\", \"a\"); fcntl.flock(file, fcntl.LOCK_SH)\nos.fork() or time.sleep(600)'";
    project.script("leave.sh", hold);
    project.script("hang.sh", &format!("{hold}\ntrap '' TERM; sleep 600"));
    tell(&project, &[("script: leave", Passed, ""), ("{script: hang, timeout: 1s}", Failed, "within 1s")]);
    let file = std::fs::File::open(project.dir().join("_lock")).unwrap();
    Flock::lock(file, FlockArg::LockExclusive).unwrap();
}

#[tokio::test]
async fn a_missing_or_disabled_script_stops_the_save_and_names_the_step() {
    let project = project_in("");
    project.write("a.yaml", "steps: [script: fine]");
    project.write("_scripts/plain.sh", "#!/bin/sh\n");
    ["fine.sh", "off.sh.disabled", "twice.sh", "twice.py"].into_iter().for_each(|name| project.script(name, ""));
    project.write("_files/linked.sh", "#!/bin/sh\n");
    std::os::unix::fs::symlink("../_files/linked.sh", project.dir().join("_scripts/linked.sh")).unwrap();
    let site = TestSite::serving(project, &[]);
    for (name, words) in [
        ("fien", "write `fine`"),
        ("plain", "chmod +x"),
        ("off", "disabled"),
        ("twice", "twice.py"),
        ("linked", "out of _scripts"),
    ] {
        let steps = json!([{"script": "fine"}, {"script": name}]);
        let answer = site.api("Ana").edit("a.yaml", |case| case["steps"] = steps.clone()).await;
        assert!(
            answer.status == 422 && answer.text.contains(words) && answer.text.contains("\"step\":2"),
            "{answer:?}"
        );
        site.project.write("b.yaml", format!("steps: {steps}"));
        for command in ["check", "run"] {
            let run = site.project.casebook(&[command, "b.yaml"]);
            let told = format!("{}{}", run.stdout, run.stderr);
            assert!(run.code == 2 && told.starts_with("b.yaml:1: step 2: ") && told.contains(words), "{run:#?}");
        }
    }
}

#[test]
fn a_run_keeps_the_script_that_it_started_with() {
    let project = project_in("");
    project.script("edit.sh", "echo 'exit 3' > _scripts/check.sh");
    project.script("check.sh", r#". "$(dirname "$0")/shared""#);
    project.write("_scripts/shared", r#"echo '{"values": {"said": "old"}}'"#);
    tell(&project, &[("script: edit, script: check, {compare: '${said}', equals: old}", Passed, "")]);
    assert_eq!(project.read("_scripts/check.sh"), "exit 3\n");
}

#[test]
fn a_script_for_the_page_runs_in_it() {
    let count = "const found = document.querySelectorAll(args.selector).length;
        return {checks: [{name: 'Two bars', passed: found === 2, found}], values: {found}}; // the end";
    Batch::default()
        .with_file("_scripts/bars.page.js", count)
        .with_file("_scripts/vague.page.js", "return false")
        .with_file("_scripts/broken.page.js", "missing()")
        .on("<svg><rect /><rect /></svg>")
        .passes("{script: bars, with: {selector: rect}}, {compare: '${found}', equals: 2}")
        .fails("{script: bars, with: {selector: circle}}", "Two bars")
        .ends(Blocked, "{script: vague}", "could not be read")
        .ends(Blocked, "{script: broken}", "missing is not defined")
        .run();
}
