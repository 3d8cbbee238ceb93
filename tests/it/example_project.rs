//! `casebook init` and the example project that it writes.

use crate::support::TempProject;

#[test]
fn the_examples_are_valid() {
    let folder = TempProject::with(&[]);
    assert_eq!(folder.casebook(&["init", "new/qa"]).code, 0);
    assert_eq!(folder.casebook(&["check", "new/qa"]).stdout, "Checked 9 cases and 1 plan: no problems.\n");
}

#[test]
fn init_never_overwrites() {
    let folder = TempProject::with(&[("casebook.yaml", "projects: [Mine]")]);
    let finished = folder.casebook(&["init", "."]);
    assert!(finished.code == 2 && finished.stderr.contains("already has its own casebook.yaml"), "{finished:?}");
    assert_eq!(folder.read("casebook.yaml"), "projects: [Mine]");
    assert_eq!(std::fs::read_dir(folder.dir()).unwrap().count(), 1);
}

#[test]
fn a_newcomers_first_run_passes() {
    let folder = TempProject::with(&[]);
    folder.casebook(&["init", "qa"]);
    let finished = folder.casebook(&["run", "qa", "--json", "run.json"]);
    assert_eq!(finished.code, 0, "{}{}", finished.stdout, finished.stderr);
    let run: serde_json::Value = folder.read("run.json").parse().unwrap();
    let verdicts: Vec<_> = run["cases"].as_array().unwrap().iter().map(|case| &case["verdict"]).collect();
    assert_eq!(verdicts, ["passed"; 9], "{}", finished.stdout);
}
