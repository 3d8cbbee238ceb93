//! `list`, `check` and `run` on files that are not YAML.

use serde_json::{Value, json};

use crate::support::TempProject;

const TABLE: &str = "ID,Title,Steps,Expected\nP-2,Second,Click \"Go\",\"\"\"Pots\"\" is shown\"\nP-1,First,Click \"Go\",\"\"\"Ferns\"\" is shown\"\n,,,\n3,,,\n";

fn project() -> TempProject {
    TempProject::with(&[
        ("casebook.yaml", "environments:\n  demo:\n    site: _site\n"),
        ("_site/index.html", "<h1>Pots</h1><p>Ferns</p><button>Go</button>"),
        ("shed/pots.csv", TABLE),
        ("shed/setup.md", "# Setup\n\n- Click \"Go\"\n"),
        ("shed/users.csv", "name,mail\nAna,a@example.com\n"),
        ("shed/feature-log-mapping.json", "{\"feature\": \"Pots\", \"steps\": [\"x\"]}"),
    ])
}

#[test]
fn a_file_of_several_cases_is_listed_in_its_order_and_picked_from() {
    let project = project();
    let listed = |argument: &str| {
        let cases: Vec<Value> = serde_json::from_str(&project.casebook(&["list", argument, "--json"]).stdout).unwrap();
        cases
            .iter()
            .map(|case| format!("{} {}", case["file"].as_str().unwrap(), case["id"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(listed("."), ["shed/pots.csv P-2", "shed/pots.csv P-1"]);
    assert_eq!(listed("shed/pots.csv#P-1"), ["shed/pots.csv P-1"]);
    assert_eq!(listed("P-2"), ["shed/pots.csv P-2"]);
    project.write("again.md", "# P-1: Again\n1. Open /\n");
    let ambiguous = project.casebook(&["list", "P-1"]);
    assert!(ambiguous.code == 2 && ambiguous.stderr.contains("again.md, shed/pots.csv#P-1"), "{ambiguous:?}");
}

#[test]
fn what_holds_no_case_is_reported_and_stops_no_run() {
    let project = project();
    let checked = project.casebook(&["check"]);
    for told in [
        "shed/pots.csv:5: warning: the row “3”",
        "shed/users.csv:1: warning: this file holds no cases",
        "Checked 2 cases: no problems",
    ] {
        assert!(checked.code == 0 && checked.stdout.contains(told), "{checked:?}");
    }
    assert_eq!(project.casebook(&["check", "shed/users.csv"]).code, 2);

    let run = project.casebook(&["run", "shed", "--json", "out.json", "--junit", "out.xml", "--report", "report"]);
    assert_eq!(run.code, 0, "{run:?}");
    let first = serde_json::from_str::<Value>(&project.read("out.json")).unwrap()["cases"][0].take();
    assert_eq!(
        [&first["file"], &first["id"], &first["verdict"]],
        [&json!("shed/pots.csv"), &json!("P-2"), &json!("passed")]
    );
    assert_eq!(first["steps"].as_array().unwrap().iter().filter(|step| step["phase"] == "setup").count(), 1);

    assert!(project.casebook(&["check"]).stdout.contains("Checked 2 cases"), "its results are no cases");

    // One that is only broken may hold cases, so the run must not go green without it.
    project.write("shed/cut.json", "{\"steps\": [");
    assert_eq!(project.casebook(&["run", "shed"]).code, 2);
}

#[test]
fn a_missing_debug_log_blocks_its_document() {
    let project = project();
    let document = "# Look\n## Data Extraction\n| Variable | Step |\n|---|---|\n| plant | Step 1 |\n### Step 1\n**Action**: Click \"Go\"\n**Expected**: \"{plant}\" is shown\n";
    project.write("shed/ui_steps_tr2.md", document);
    let blocked = project.casebook(&["run", "shed/ui_steps_tr2.md"]);
    assert!(blocked.code == 3 && blocked.stdout.contains("Pots_TR2_"), "{blocked:?}");
    project
        .write("execution/debugging/Pots_TR2_1.log", "STEP: Step 1: Plant\nRESPONSE DATA:\n{\"plant\": \"Ferns\"}\n");
    let run = project.casebook(&["run", "shed/ui_steps_tr2.md"]);
    assert_eq!(run.code, 0, "{run:?}");
}

#[test]
fn a_document_a_table_with_a_short_row_and_json_run_in_the_words_of_testers() {
    let page = r#"<form id=f onsubmit="f.hidden = true; s.hidden = false; history.pushState(0, '', '/shed'); return false">
        <label>Username <input required></label><label>Password <input type=password required></label><button>Login</button></form>
        <div id=s hidden><h1>Shed</h1><button>Log out</button></div>"#;
    let settings = "environments:\n  demo:\n    site: _site
    pages: {login: /, shed: /shed}\n";
    let document = "# Shed · Smoke\n\n## Preconditions\n- Nobody is logged in\n\n## Steps
1. Log in using the `enter_shed` procedure with the QA secrets\n2. Wait until the shed screen loads\n
## Postconditions\n- Test passes if the Log out button is visible\n";
    let table = "Test case ID,Test case name,Precondition,Step number,Step description,Expected result
SHED_01,Get in,App is open on the login screen,1,Enter the QA credentials into the login form,Both fields are filled
,,2,Click the Login button,The shed screen is visible and the user is signed in\n";
    let json = json!({"id": "SHED_02", "name": "Get in", "preconditions": ["App is open on the login screen"], "steps": [
        {"action": "Enter the QA credentials into the login form", "expected": "Both fields are filled"},
        {"action": "Click the Login button", "expected": "The user is signed in"}]});
    let project = TempProject::with(&[
        ("casebook.yaml", settings),
        ("_site/index.html", page),
        (
            "_procedures/enter_shed.yaml",
            "parameters: [username, password]\nsteps:\n  - Enter ${username} in Username and ${password} in Password, then click Login\n",
        ),
        ("_procedures/signed_in.yaml", "phrases: [The user is signed in]\nsteps:\n  - expect_text: Log out\n"),
        ("smoke.md", document),
        ("table.csv", table),
        ("get-in.json", &json.to_string()),
    ]);
    let secrets = [("CASEBOOK_SECRET_QA_USERNAME", "gardener"), ("CASEBOOK_SECRET_QA_PASSWORD", "trowel-9")];
    let run = project.command(&["run"]).envs(secrets).output().unwrap();
    let told = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success() && told.contains("3 passed"), "{told}{run:?}");
}
