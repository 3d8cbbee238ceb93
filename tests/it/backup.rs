//! `casebook backup` and `restore`, between an external and a private Postgres.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nix::sys::signal::Signal;
use serde_json::json;
use tempfile::TempDir;

use crate::support::TempProject;
use crate::support::site::{Api, Server, TestSite};

const CASE: &str = "access/sign-in.yaml";

/// Gives the error, if there is one. Without a URL, the private Postgres is meant.
fn casebook(project: &TempProject, data: &Path, url: &str, arguments: &[&str]) -> String {
    let output = project.command(arguments).arg("--data").arg(data).env("DATABASE_URL", url).output().unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// The history, attachments, runs, pictures, trash and users, as they are answered.
async fn everything(api: &Api) -> Vec<String> {
    let page = scraper::Html::parse_document(&api.get("/runs/1").await.text);
    let picture =
        page.select(&"img[src*=pictures]".try_into().unwrap()).next().unwrap().attr("src").unwrap().to_owned();
    let of_case = ["history", "history/1", "attachments", "attachments/notes.bin", "runs"];
    let others = ["/api/runs/1", "/api/trash", "/api/users", "/api/secrets", &picture].map(str::to_owned);
    let mut answers = Vec::new();
    for route in of_case.map(|part| format!("/api/tests/{CASE}/{part}")).into_iter().chain(others) {
        let answer = api.get(&route).await;
        assert_eq!(answer.status, 200, "{route}");
        answers.push(answer.text);
    }
    answers
}

#[tokio::test]
async fn a_restored_backup_shows_the_same_history_attachments_and_runs() {
    let mut site = TestSite::example();
    let ada = site.api("Ada");
    ada.edit(CASE, |case| case["title"] = json!("Tabs\t, \"quotes\", \\ and\nlines: Größe")).await.json();
    ada.upload(&format!("/api/tests/{CASE}/attachments"), "notes.bin", b"\0\xff notes".to_vec()).await.json();
    assert_eq!(ada.put("/api/environments/demo/secrets/TOKEN", "*", &json!({"value": "s3cret"})).await.status, 204);
    ada.delete("/api/tests/access/wrong-password.yaml").await.json();
    assert_eq!(ada.run(json!({"files": [CASE]})).await["cases"][0]["verdict"], "passed");
    std::fs::write(site.data.path().join("a file of a later feature"), "kept").unwrap();
    let before = everything(&ada).await;

    let (shelf, moved) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let [first, second] = ["first.zip", "second.zip"].map(|name| shelf.path().join(name).to_str().unwrap().to_owned());
    let private = |arguments: &[&str]| casebook(&site.project, moved.path(), "", arguments);
    let external = |arguments: &[&str]| casebook(&site.project, site.data.path(), &site.database_url, arguments);
    assert!(private(&["backup", &first]).contains("holds no database"));
    assert_eq!(external(&["backup", &first]), "");
    assert_eq!(std::fs::metadata(&first).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(external(&["backup", &first]).contains("exists already"));
    assert!(external(&["restore", &first, "--replace"]).contains("another Casebook server"));
    assert!(
        casebook(&site.project, site.project.dir(), "", &["restore", &first, "--replace"])
            .contains("not a data folder")
    );
    assert_eq!(private(&["restore", &first]), "");
    assert!(private(&["restore", &first]).contains("pass --replace"));
    assert_eq!(std::fs::read_to_string(moved.path().join("a file of a later feature")).unwrap(), "kept");

    let key = |data: &TempDir| std::fs::read(data.path().join("secret.key")).unwrap();
    assert_eq!(key(&moved), key(&site.data));

    let mut serve =
        site.project.command(&["serve", "--listen", "127.0.0.1:0", "--data", moved.path().to_str().unwrap()]);
    serve.env_remove("DATABASE_URL");
    let restored = Server::start(serve);
    let there = ada.at(&restored.url);
    assert_eq!(everything(&there).await, before);
    assert_eq!(private(&["backup", &second]), "");
    let names: Vec<_> = zip_of(&second).file_names().map(|name| name.unwrap().to_string()).collect();
    assert!(names.iter().all(|name| !name.contains("postgres") && !name.contains("cache") && !name.contains(".lock")));
    assert_eq!(there.post("/api/runs", json!({"files": [CASE]})).await.json()["id"], 2);
    drop(restored);

    ada.delete(&format!("/api/tests/{CASE}/attachments/notes.bin")).await;
    ada.upload(&format!("/api/tests/{CASE}/attachments"), "notes.bin", "Newer").await.json();
    let newer = everything(&ada).await;
    site.server.stop(Signal::SIGTERM);
    let whole = std::fs::read(&second).unwrap();
    let flipped = |name: &str| {
        let (mut bytes, at) = (whole.clone(), zip_of(&second).by_name(name).unwrap().data_start().unwrap());
        bytes[at as usize + 3] ^= 1;
        bytes
    };
    let attachment = names.iter().find(|name| name.starts_with("data/attachments/")).unwrap();
    for damaged in [whole[..whole.len() / 2].to_vec(), flipped("database/versions.jsonl"), flipped(attachment)] {
        std::fs::write(&first, damaged).unwrap();
        let refusal = casebook(&site.project, site.data.path(), &site.database_url, &["restore", &first, "--replace"]);
        assert!(refusal.contains("nothing was changed"), "{refusal}");
    }
    site.restart(Signal::SIGTERM, |_| {});
    assert_eq!(everything(&ada).await, newer);

    let (data, url) = (site.data.path().to_owned(), site.database_url.clone());
    site.restart(Signal::SIGTERM, |project| {
        assert_eq!(casebook(project, &data, &url, &["restore", &second, "--replace"]), "")
    });
    assert_eq!(everything(&ada).await, before);
}

fn zip_of(file: &str) -> zip::ZipArchive<std::fs::File> {
    zip::ZipArchive::new(std::fs::File::open(file).unwrap()).unwrap()
}

#[test]
fn a_cluster_of_a_version_that_is_not_installed_gets_an_instruction() {
    let (project, data) = (TempProject::with(&[]), TempProject::with(&[("postgres/PG_VERSION", "9.6\n")]));
    let refusal = casebook(&project, data.dir(), "", &["serve", "--listen", "127.0.0.1:0"]);
    assert!(refusal.contains("install Postgres 9.6 again") && refusal.contains("casebook restore"), "{refusal}");
}
