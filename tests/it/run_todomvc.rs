//! One unchanged case on the same application in several frameworks.

use std::path::Path;

use casebook::run::Site;

use crate::support::TempProject;

const CASE: &str = "
steps:
  - fill: What needs to be done?
    value: Buy milk
  - press: Enter
  - fill: What needs to be done?
    value: Walk the dog
  - press: Enter
  - expect_text: 2 items left
  - check: Buy milk
  - expect_text: 1 item left
  - click: Active
  - expect_no_text: Buy milk
  - expect_text: Walk the dog
  - click: Completed
  - expect_text: Buy milk
  - expect_no_text: Walk the dog
";

#[tokio::test(flavor = "multi_thread")]
async fn one_case_passes_on_five_frameworks() {
    let apps = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/node_modules/todomvc");
    let site = Site::serve(&apps).expect("`npm ci --prefix tests` installs the applications");
    let project = TempProject::with(&[("todo.yaml", CASE)]);
    for framework in ["react", "vue", "angularjs", "backbone", "vanillajs"] {
        let run =
            project.casebook(&["run", "todo.yaml", "--base-url", &format!("{}examples/{framework}/", site.url())]);
        assert!(run.code == 0 && run.stdout.contains("1 passed"), "{framework}: {}", run.stdout);
    }
}
