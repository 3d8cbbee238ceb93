//! A vendor's endpoints and words, and the arguments that a check must not lose.

use casebook::run::{Outcome, Settings};

use crate::support::TempProject;
use crate::support::pages::{Batch, Pages};

#[test]
fn a_step_is_blocked_until_its_setting_is_given_and_does_nothing_before() {
    let pages = Pages::serve(&[]);
    let blocked = [
        ("{}", "call: create_view", "The setting `api_views` is not given"),
        ("{api_views: /log/views}", "call: create_view", "The setting `api_login` is not given"),
        ("{}", "{type: nav, nav_action: action_bar, nav_target: Go}", "`action_bar` is not given. Add it under the"),
        ("{}", "{type: nav, nav_action: seeded_row_absent}", "gives no `target`"),
        ("{}", "{type: nav, nav_action: domain_context_verify}", "Give `nav_target` or `domain`"),
        ("{}", "{type: nav, nav_action: list_filter_verify}", "No `apply_list_filter` step"),
        ("{}", "{type: nav, nav_action: diagnostic_dropdown_verify, nav_target: Size}", "Give `min_count`"),
        ("{}", "{type: nav, nav_action: export_verify, report_format: pdf}", "must be one of excel, csv"),
        ("{}", "{type: nav, nav_action: ui_state_verify, nav_target: A, expect_state: ''}", "must be one of checked"),
    ];
    for (settings, step, words) in blocked {
        let config =
            format!("environments: {{a: {{credentials: {{username: a, password: Word-1}}, settings: {settings}}}}}");
        let project = TempProject::with(&[("casebook.yaml", &config), ("c.yaml", &format!("steps: [{step}]"))]);
        let case = pages.run_project(&project, &["c.yaml"], Settings::default()).remove(0);
        assert!(case.verdict == Outcome::Blocked && case.message.contains(words), "{step}: {case:#?}");
    }
    assert_eq!(pages.log(), [""; 0]);
}

#[test]
fn a_setting_has_a_default_and_a_word_stands_for_itself() {
    let config = "environments: {a: {settings: {own: 7, labels: {Save: Lagre}}, tenants: {b: {settings: {own: 8}}}}}";
    let text = "${own|} ${settings.own} ${settings.labels.Save} ${settings.labels.Task name} ${settings.task_done} ${none|settings.own}${none|}";
    let case = format!(
        "tenant_suffix: b\nsteps: [{{set: own, value: Is}}, {{compare: '{text}', equals: Is 8 Lagre Task name Completed 8}}]"
    );
    let finished = TempProject::with(&[("casebook.yaml", config), ("c.yaml", &case)]).casebook(&["run", "c.yaml"]);
    assert_eq!(finished.code, 0, "{finished:?}");
}

#[test]
fn misspelt_settings_names_and_arguments_are_errors() {
    for (config, step, words) in [
        ("environments: {a: {settings: {api_domain: /d}}}", "open: /", "write `api_domains`"),
        ("{}", "{type: nav, nav_action: focus_verfy}", "write `focus_verify`"),
        ("{}", "{type: ext_system_readonly_verify, compare_default: true}", "write `compare_defaults`"),
        ("{}", "{type: nav, nav_action: focus_verify, expect_state: absent}", "takes no `expect_state`"),
        ("{}", "{type: nav, nav_action: seeded_row_absent, nav_taget: Old}", "write `nav_target`"),
        ("{}", "{http: POST /, retry_for: 1s}", "repeats only a GET"),
        ("{}", "{remember: a, column: B, pattern: c}", "cannot take both"),
    ] {
        let project = TempProject::with(&[("casebook.yaml", config), ("c.yaml", &format!("steps: [{step}]"))]);
        let finished = project.casebook(&["check", "c.yaml"]);
        assert!(
            finished.code == 2 && format!("{}{}", finished.stdout, finished.stderr).contains(words),
            "{finished:?}"
        );
    }
}

#[test]
fn doing_nothing_is_no_pass_and_excuses_no_expectation() {
    assert_eq!(Pages::serve(&[]).run("{type: nav, nav_action: noop}").verdict, Outcome::Skipped);
    Batch::default()
        .on("Here")
        .fails("{type: nav, nav_action: noop, expected: '\"Gone\" is shown', timeout: 50ms}", "Gone")
        .run();
}

#[test]
fn a_check_that_ignored_a_key_is_no_pass() {
    let procedure =
        "{verifies: true, parameters: {url: a, expect_state: present}, steps: [{compare: '${url}', equals: a}]}";
    for (keys, verdict, words) in [
        ("url: a, note: n, x-owner: me", Outcome::Passed, ""),
        ("state: absent", Outcome::Inconclusive, "takes no `state`"),
        ("ulr: b", Outcome::Inconclusive, "It takes `url`, `expect_state`"),
        ("nav_target: b", Outcome::Inconclusive, "takes no `nav_target`"),
        ("url: b, state: absent", Outcome::Failed, ""),
    ] {
        let case = format!("steps: [{{type: event_urls_verify, {keys}}}]");
        let project = TempProject::with(&[("_procedures/event_urls_verify.yaml", procedure), ("c.yaml", &case)]);
        let case = Pages::serve(&[]).run_project(&project, &["c.yaml"], Settings::default()).remove(0);
        assert!(case.verdict == verdict && case.steps[0].message.contains(words), "{keys}: {case:#?}");
    }
}
