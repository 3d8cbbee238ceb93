//! Steps that use a language model, against a scripted one.

mod acting;
mod chat;
mod fixing;
mod judging;
mod providers;
mod server;
mod snapshot;
mod traces;

use casebook::run::{CaseResult, Outcome, Settings};
use serde_json::json;

use crate::support::TempProject;
use crate::support::model::{Asked, Says, ScriptedModel};
use crate::support::pages::Pages;

const PASSWORD: &str = "tr0ub4dor&3";

/// A list whose rows can be renamed.
const DEVICES: &str = r#"<h1>Devices</h1><table>
    <tr><td>dev-001<td><button onclick="edit(this)">Edit</button><tr><td>dev-002<td><button onclick="edit(this)">Edit</button></table>
    <div id=editor hidden><input placeholder=Name><button onclick="save()">Save</button></div><button onclick="say('Manual')">Help</button>
    <script>let row; const edit = button => { row = button.closest('tr'); editor.hidden = false };
    const save = () => { const name = editor.firstChild.value; fetch(`/log/${row.cells[0].textContent}=${name}`); editor.hidden = true; say('Device saved') }</script>"#;

fn done() -> (&'static str, serde_json::Value) {
    ("done", json!({"verifies": false}))
}

fn click(label: &str) -> (&'static str, serde_json::Value) {
    ("click", json!({"target": label}))
}

fn fill(label: &str, value: &str) -> (&'static str, serde_json::Value) {
    ("fill", json!({"target": label, "value": value}))
}

fn verdict(verdict: &str, quotes: &[&str], absent: &[&str]) -> Says {
    Says::call("verdict", json!({"verdict": verdict, "quotes": quotes, "absent": absent, "rationale": "So it reads."}))
}

/// Renames dev-002 to Hall on `DEVICES`, by what the page shows.
fn renaming(asked: &Asked) -> Says {
    let button = if asked.question.contains("button “Apply”") { "Apply" } else { "Save" };
    match asked.question.contains("textbox “Name”") {
        true => Says::Calls(vec![fill("Name", "Hall"), click(button), done()]),
        false => Says::call("click", json!({"target": "Edit", "in": "dev-002"})),
    }
}

fn with_model(model: &ScriptedModel) -> Settings {
    let secrets = [("PW".to_owned(), PASSWORD.to_owned())].into_iter().collect();
    Settings { model: Some(model.model()), secrets, ..Settings::default() }
}

/// Runs cases side by side. Each is its steps, the verdict that it must get and words that its message must have.
#[track_caller]
fn all_end(pages: &Pages, settings: Settings, cases: &[(&str, Outcome, &str)]) -> (TempProject, Vec<CaseResult>) {
    let (project, files) = (TempProject::with(&[]), Vec::from_iter((0..cases.len()).map(|at| format!("{at}.yaml"))));
    files
        .iter()
        .zip(cases)
        .for_each(|(file, (steps, ..))| project.write(file, format!("steps: [{}]", steps.replace('\n', " "))));
    let results = pages.run_project(&project, &Vec::from_iter(files.iter().map(String::as_str)), settings);
    let wrong = results
        .iter()
        .zip(cases)
        .filter(|(it, (_, verdict, words))| it.verdict != *verdict || !it.message.contains(words));
    let told: String = wrong.map(|(it, case)| format!("{case:?}\nended {}: {}\n\n", it.verdict, it.message)).collect();
    assert!(told.is_empty(), "{told}");
    (project, results)
}
