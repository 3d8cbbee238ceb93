//! Replaying, repairing and freezing the ways that a model has found.

use casebook::run::agent::Origin;
use casebook::run::{CaseResult, Outcome, Settings};

use super::{DEVICES, renaming, with_model};
use crate::support::TempProject;
use crate::support::model::ScriptedModel;
use crate::support::pages::Pages;

const CASE: &str = "variables: {device: dev-002, name: Hall}
steps:
  - action: Rechristen ${device} as ${name} and verify that \"Device saved\" is shown
    timeout: 1s
";
const TRACE: &str = "_traces/suite/case.trace.yaml";

fn run(pages: &Pages, project: &TempProject, settings: Settings) -> CaseResult {
    pages.run_project(project, &["suite/case.yaml"], settings).remove(0)
}

fn origin(case: &CaseResult) -> Option<Origin> {
    case.steps[0].model.as_ref()?.origin
}

#[test]
fn a_way_is_replayed_with_new_values_but_not_for_new_words() {
    let (pages, model) = (Pages::serve(&[("/", DEVICES)]), ScriptedModel::answering(renaming));
    let project =
        TempProject::with(&[("suite/case.yaml", CASE), ("rules.md", "Be gentle."), ("suite/ui.md", "Rows have Edit.")]);
    let first = run(&pages, &project, with_model(&model));
    assert_eq!((first.verdict, origin(&first)), (Outcome::Passed, Some(Origin::Found)), "{first:#?}");
    assert!(model.asked()[0].instructions.contains("Be gentle.\n\nRows have Edit."));
    assert!(!model.asked()[0].question.contains("verify"));

    project.write("suite/case.yaml", CASE.replace("dev-002", "dev-001").replace("Hall", "Loft"));
    let second = run(&pages, &project, with_model(&model));
    assert_eq!((second.verdict, origin(&second), second.usage.calls), (Outcome::Passed, Some(Origin::Replayed), 0));
    assert_eq!((pages.log(), model.asked().len()), (vec!["dev-002=Hall".to_owned(), "dev-001=Loft".to_owned()], 2));
    assert!(project.read(TRACE).contains("runs: 2"));

    let silent = Pages::serve(&[("/", &DEVICES.replace("Device saved", "Oops"))]);
    let broken = run(&silent, &project, with_model(&model));
    assert_eq!(
        (broken.verdict, broken.usage.calls),
        (Outcome::Failed, 0),
        "what it verifies is checked on a replay too"
    );

    project.write("suite/case.yaml", CASE.replace("Rechristen", "Discard"));
    let changed = run(&pages, &project, Settings::default());
    assert!(changed.verdict == Outcome::Blocked && changed.message.contains("No model is set"), "{changed:#?}");
}

#[test]
fn a_changed_page_is_repaired_with_a_warning_unless_the_run_is_frozen() {
    let model = ScriptedModel::answering(|asked| match asked.question.contains("FAILED") {
        true => crate::support::model::Says::Calls(vec![super::click("Apply"), super::done()]),
        false => renaming(asked),
    });
    let project = TempProject::with(&[("suite/case.yaml", CASE)]);
    run(&Pages::serve(&[("/", DEVICES)]), &project, with_model(&model));
    let (pages, before) = (Pages::serve(&[("/", &DEVICES.replace(">Save<", ">Apply<"))]), project.read(TRACE));

    let frozen = run(&pages, &project, Settings { is_frozen: true, ..with_model(&model) });
    assert!(
        frozen.verdict == Outcome::Failed && frozen.message.contains("no longer works at Click “Save”"),
        "{frozen:#?}"
    );
    assert_eq!((model.asked().len(), project.read(TRACE)), (2, before));

    let repaired = run(&pages, &project, with_model(&model));
    assert_eq!((repaired.verdict, origin(&repaired)), (Outcome::Warning, Some(Origin::Repaired)), "{repaired:#?}");
    assert_eq!(repaired.steps[0].model.as_ref().unwrap().way[2..], ["- Click “Save”", "+ Click “Apply”"]);

    let url = ["--base-url", &pages.url];
    let again = project.casebook(&[&["run", "--frozen"][..], &url, &model.flags()].concat());
    assert_eq!((again.code, model.asked().len()), (0, 3), "{again:?}");
}

#[test]
fn a_way_that_does_not_name_a_value_holds_only_for_that_value() {
    let (pages, model) = (Pages::serve(&[("/", DEVICES)]), ScriptedModel::answering(renaming));
    let case = |which: &str| format!("variables: {{which: {which}}}\nsteps: [call: rename, expect_text: Device saved]");
    let project = TempProject::with(&[
        ("suite/case.yaml", &case("second")),
        ("_procedures/rename.yaml", "steps: ['Rechristen the ${which} device']"),
    ]);
    assert_eq!(run(&pages, &project, with_model(&model)).verdict, Outcome::Passed);
    assert!(project.read("_traces/_procedures/rename.trace.yaml").contains("given:"));
    assert_eq!(run(&pages, &project, Settings::default()).verdict, Outcome::Passed);
    project.write("suite/case.yaml", case("first"));
    assert_eq!(run(&pages, &project, Settings::default()).verdict, Outcome::Blocked);
}
