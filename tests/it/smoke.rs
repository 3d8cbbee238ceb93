//! Casebook's own smoke cases, run by Casebook against itself.

use crate::support::site::{PASSWORD, TestSite};

#[test]
fn the_smoke_cases_pass_and_leave_nothing_behind() {
    let site = TestSite::example();
    let before = site.project.casebook(&["list"]).stdout;
    let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/smoke");
    let mut command = site.project.command(&["run", cases, "--base-url", &site.url(""), "--jobs=2"]);
    command.args(["--var=editor=Ana", "--var=viewer=Vic"]);
    let output =
        command.env("CASEBOOK_SECRET_PASSWORD", PASSWORD).env("CASEBOOK_SECRET_KEY", site.key("Ana")).output().unwrap();
    let told = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && told.contains(": 6 passed"), "{told}");
    assert_eq!(site.project.casebook(&["list"]).stdout, before);
}
