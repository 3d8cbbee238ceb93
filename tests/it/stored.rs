//! What a release has stored opens whole in this one. Each folder of `tests/stored` holds a project, a backup of its
//! server, and what that server answered. None is ever changed; `STORE=NAME` makes this test add one.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::TempProject;
use crate::support::site::{Api, PASSWORD, Server, TestSite, new_database};

const SHELF: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
const ROUTES: [&str; 19] = [
    "/api/users",
    "/api/secrets",
    "/api/trash",
    "/api/tests",
    "/api/tests/greets.yaml",
    "/api/tests/greets.yaml/history",
    "/api/tests/greets.yaml/history/1",
    "/api/tests/greets.yaml/attachments",
    "/api/tests/greets.yaml/attachments/notes.json",
    "/api/tests/greets.yaml/runs",
    "/api/runs",
    "/api/runs/1",
    "/api/runs/1/triage",
    "/api/runs/1/build",
    "/api/runs/2",
    "/api/findings/1",
    "/api/baselines/history?name=home",
    "/api/bulk/1",
    "/api/trees/lab.xml",
];

fn copy(from: &Path, to: &Path) {
    for file in walkdir::WalkDir::new(from).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let target = to.join(file.path().strip_prefix(from).unwrap());
        std::fs::create_dir_all(target.parent().unwrap()).unwrap();
        std::fs::copy(file.path(), target).unwrap();
    }
}

/// A later release may say more, but nothing less and nothing else.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, it)| now.get(key).is_some_and(|now| holds(now, it)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(a, b)| holds(a, b))
        }
        _ => now == then,
    }
}

async fn store(folder: &Path) {
    let steps = "# Kept.\ntitle: Greets\nx-team: web\nsteps:\n  - expect_text: Hello\n  - capture: home\n  - check_rules: polite\n";
    let project = TempProject::with(&[
        ("casebook.yaml", "environments:\n  demo:\n    site: _site\n"),
        ("_site/index.html", "<h1>Hello</h1>"),
        ("_rules/polite.yaml", "checks:\n  - text: Please\n"),
        ("_plans/all.yaml", "title: All\n"),
        ("greets.yaml", steps),
        ("secret.yaml", "steps:\n  - compare: ${secrets.TOKEN}\n    equals: ${secrets.TOKEN}\n"),
        ("old.md", "# Old\n## Steps\n1. Click \"Go\"\n"),
    ]);
    let site = TestSite::direct(project, &[]);
    let ada = site.api("Ada");
    ada.edit("greets.yaml", |case| case["title"] = json!("Grüßt")).await.json();
    ada.upload("/api/tests/greets.yaml/attachments", "notes.json", r#"{"kept": true}"#).await.json();
    ada.upload("/api/trees/upload", "lab.xml", "<Device><DeviceInfo><UpTime>5</UpTime></DeviceInfo></Device>")
        .await
        .json();
    ada.put("/api/environments/demo/secrets/TOKEN", "*", &json!({"value": "not a real one"})).await;
    ada.post("/api/bulk", json!({"files": ["greets.yaml"], "action": "add_tag", "value": "smoke"})).await.json();
    ada.delete("/api/tests/old.md").await.json();
    ada.run(json!({"files": ["greets.yaml"]})).await;
    ada.post("/api/runs/1/build", json!({"review": "accepted"})).await.json();
    ada.run(json!({"files": ["secret.yaml"]})).await;
    let mut answers = json!({});
    for route in ROUTES {
        answers[route] = ada.get(route).await.json();
    }
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("answers.json"), format!("{:#}\n", json!({"key": site.key("Ada"), "answers": answers})))
        .unwrap();
    let mut backup = site.project.command(&["backup", folder.join("backup.zip").to_str().unwrap()]);
    assert!(
        backup.arg("--data").arg(site.data.path()).env("DATABASE_URL", &site.database_url).status().unwrap().success()
    );
    copy(site.project.dir(), &folder.join("project"));
}

#[tokio::test]
async fn what_each_release_stored_opens_whole() {
    if let Ok(name) = std::env::var("STORE") {
        store(&Path::new(SHELF).join(name)).await;
    }
    let folders: Vec<_> = std::fs::read_dir(SHELF).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let (project, data, database) = (TempProject::with(&[]), TempDir::new().unwrap(), new_database("template0"));
        copy(&folder.join("project"), project.dir());
        let casebook = |arguments: &[&str]| {
            let mut command = project.command(arguments);
            command.arg("--data").arg(data.path()).env("DATABASE_URL", &database).env("CASEBOOK_LISTEN", "127.0.0.1:0");
            command
        };
        assert!(casebook(&["restore", folder.join("backup.zip").to_str().unwrap()]).status().unwrap().success());
        let server = Server::start(casebook(&["serve"]));
        let stored: Value = serde_json::from_slice(&std::fs::read(folder.join("answers.json")).unwrap()).unwrap();
        let ada = Api::new(&server.url, stored["key"].as_str());
        for (route, then) in stored["answers"].as_object().unwrap() {
            let now = ada.get(route).await.json();
            assert!(holds(&now, then), "{route} of {folder:?} was\n{then:#}\nand is\n{now:#}");
        }
        let picture = stored["answers"]["/api/runs/1"]["cases"][0]["steps"][0]["picture"].as_str().unwrap();
        assert_eq!(ada.get(&format!("/runs/1/pictures/{picture}")).await.status, 200);
        assert_eq!(ada.run(json!({"files": ["secret.yaml"]})).await["verdict"], "passed");
        let sign_in = ada.request(reqwest::Method::POST, "/login").form(&[("username", "Ana"), ("password", PASSWORD)]);
        assert!(sign_in.send().await.unwrap().headers().contains_key("set-cookie"));
    }
}
