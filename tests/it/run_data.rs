//! Where variables come from, and the cases that an environment cannot run.

use casebook::run::Outcome;
use serde_json::Value;

use crate::support::TempProject;
use crate::support::pages::Pages;

/// The verdict and message of each case.
fn verdicts(project: &TempProject, environment: &str) -> Vec<String> {
    project.command(&["run", "--jobs=1", "--json=run.json"]).env("TEST_ENVIRONMENT", environment).output().unwrap();
    let run: Value = project.read("run.json").parse().unwrap();
    std::fs::remove_file(project.dir().join("run.json")).unwrap();
    let told = |case: &Value| format!("{} {}", case["verdict"].as_str().unwrap(), case["message"].as_str().unwrap());
    run["cases"].as_array().unwrap().iter().map(told).collect()
}

#[test]
fn a_tenant_overrides_its_environment_and_a_missing_platform_skips() {
    let pages = Pages::serve(&[]);
    let config = format!(
        "default_environment: other\nenvironments:\n  other: {{}}
  qa: {{base_url: '{}', credentials: {{username: ana}}, variables: {{plan: free}}, tenants: {{eu: {{variables: {{plan: euro}}}}}}}}
  qa_us: {{credentials: {{username: ben}}}}",
        pages.url
    );
    let case = |keys: &str| format!("{keys}\nsteps: [open: '/log/${{username}}-${{plan}}']");
    let project = TempProject::with(&[
        ("casebook.yaml", &config),
        ("1.yaml", &case("platforms: desktop\nenvironment_keys: [ui_base_url, test_data.plan]")),
        ("2.yaml", &case("tenant_suffix: eu")),
        ("3.yaml", &case("tenant_suffix: _us")),
        ("4.yaml", &case("tenant_suffix: mars")),
        ("5.yaml", &case("platforms: desktop, android")),
        ("6.yaml", &case("environment_keys: [ui_authentication]")),
    ]);
    let told = verdicts(&project, "qa");
    assert_eq!(pages.log(), ["ana-free", "ana-euro", "ben-free"]);
    assert!(told[3].starts_with("blocked The environment has no tenant `mars`"), "{told:?}");
    assert_eq!(told[4], "skipped The environment's `platforms` lack android.");
    assert!(told[5].starts_with("blocked The case needs `ui_authentication`"), "{told:?}");
}

#[test]
fn values_come_from_the_newest_debug_log_and_a_missing_one_blocks() {
    let pages = Pages::serve(&[]);
    let log = "STEP: Step 1: Make an account\nRESPONSE DATA:\n{\"id\": \"A1\"}\n
2027-01-02 STEP: Step 2.5: Post the bill\nRESPONSE DATA:\n{\n \"bill\": {\"billNumber\": \"B-007\"}, \"id\": \"B1\"\n}\nINFO: due_day = 14\n";
    let case = |extract: &str| {
        format!("debug_log: {{extract: {extract}}}\nsteps: [open: '/log/{{bill_number}}-{{account}}-{{due_day}}']")
    };
    let good = case("{bill_number: Step 2.5, account: 'Step 1: id', due_day: ''}");
    let project = TempProject::with(&[
        ("casebook.yaml", &format!("environments: {{qa: {{base_url: '{}'}}}}", pages.url)),
        ("bills/feature-log-mapping.json", r#"{"feature": "Bills"}"#),
        ("bills/ui_steps_tr1.yaml", &good),
        ("bills/ui_steps_tr2.yaml", &good),
        ("bills/vague_tr1.yaml", &case("{account: id}")),
        ("execution/debugging/Bills_TR1_20270102_090000.log", log),
        ("execution/debugging/Bills_TR1_20261231_235900.log", &log.replace("007", "old")),
        ("execution/debugging/Bills_TR10_20280101_000000.log", &log.replace("007", "other")),
    ]);
    let told = verdicts(&project, "");
    assert_eq!(pages.log(), ["B-007-A1-14"]);
    assert!(told[1].starts_with("blocked There is no debug log Bills_TR2_*.log"), "{told:?}");
    assert!(told[2].contains("several values for `id`"), "{told:?}");
}

#[test]
fn generated_values_hold_within_a_case_and_differ_between_cases() {
    let pages = Pages::serve(&[]);
    for _ in 0..2 {
        let steps =
            "open: '/log/${unique}', open: '/log/${unique}', open: '/log/${unique.other}', open: '/log/${today+1}'";
        assert_eq!(pages.run(steps).verdict, Outcome::Passed);
    }
    let log = pages.log();
    assert!(log[0] == log[1] && log[0] != log[2] && log[0] != log[4] && log[0].len() == 10, "{log:?}");
    assert!(log[3].parse::<chrono::NaiveDate>().is_ok(), "{log:?}");
}

#[test]
fn a_document_runs_from_its_debug_log_to_a_report_of_its_own() {
    let chat = "<h1>Account A-7</h1><textarea placeholder=Message></textarea><button onclick='send()'>Send message</button>
        <script>const send = () => { const asked = document.querySelector('textarea').value; say(asked);
          history.replaceState(null, '', '/chat/9'); say(asked.includes('Yes') ? 'The PDF is ready' : 'Shall I proceed?') }</script>";
    let pages = Pages::serve(&[("/apps/account/7", chat)]);
    let document = "---\nfeature: Bills\n---\n# Print a bill\n\n## Data Extraction\n\n| Variable | Step | Field |\n|---|---|---|
| `account_id` | Step 1 | `id` |\n\n## Steps\n\n### Step 1: Open the account
- **Action**: Navigate to `{ui_base_url}/account/{account_id}`\n- **Expected**: \"Account A-7\" is shown\n\n### Step 2: Ask
- **Action**: Send \"Print the bill\" to the AI assistant, confirming if asked\n- **Wait**: until the agent responds
- **Expected**: \"PDF is ready\" is shown\n";
    let project = TempProject::with(&[
        ("casebook.yaml", &format!("environments: {{qa: {{base_url: '{}/apps'}}}}", pages.url)),
        ("bills/ui_steps_tr1.md", document),
        ("execution/debugging/Bills_TR1_20270102.log", "STEP: Step 1: Make it\nRESPONSE DATA:\n{\"id\": 7}"),
    ]);
    let run = project.casebook(&["run", "--evidence=steps", "--markdown=_reports/", "--report=_html"]);
    let report = project.read("_reports/bills/ui_steps_tr1_report.md");
    let wanted = ["/chat/9", "As expected: \"Account A-7\" is shown", "UI evidence"];
    assert!(run.code == 0 && wanted.iter().all(|words| report.contains(words)), "{run:?} {report}");
}

#[test]
fn a_path_can_be_taken_off_the_base_url_and_nothing_else_is_computed() {
    let pages = Pages::serve(&[("/chat", "Hello")]);
    let project = TempProject::with(&[
        ("casebook.yaml", &format!("environments: {{qa: {{base_url: '{}/apps/'}}}}", pages.url)),
        ("a.md", "## Steps\n1. Navigate to `{ui_base_url.replace('/apps','')}/chat`\n2. Verify \"Hello\" is shown"),
        ("b.yaml", "steps:\n  - open: \"{ui_base_url.replace('a','b')}/chat\""),
    ]);
    let run = project.casebook(&["run", "a.md"]);
    assert_eq!(run.code, 0, "{run:?}");
    let checked = project.casebook(&["check", "b.yaml"]);
    assert!(checked.code == 2 && checked.stdout.contains("only `replace('/path','')`"), "{checked:?}");
}
