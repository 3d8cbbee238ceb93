//! Environments, secrets and retention.

use casebook::browser::Target;
use serde_json::json;

use crate::support::TempProject;
use crate::support::site::{TestSite, eventually};

const CONFIG: &str =
    "# Ours.\nenvironments:\n  demo:\n    site: _site   # served\n    acs: {cwmp_url: \"http://acs.example.com/\"}\n";
const PAGE: (&str, &str) = (
    "_site/index.html",
    "<label>Code <input type=password oninput='seen.textContent = `${value.length} typed`'></label><p id=seen>",
);
const SECRET: &str = "s3cret & more";

fn holds(folder: &std::path::Path, text: &str) -> bool {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(|file| std::fs::read(file.path()).ok());
    files.into_iter().any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

#[tokio::test]
async fn an_admin_adds_an_environment_tests_it_and_keeps_the_rest_of_the_file() {
    let (site, portal) =
        (TestSite::with(&[("casebook.yaml", CONFIG), PAGE]), TestSite::direct(TempProject::with(&[]), &[]));
    let tab = site.browser("Ada", "/settings/environments").await;
    let new = |label: &str| Target::from(label).within("New environment");
    tab.click("New environment").await;
    tab.fill(new("Name"), "staging").await;
    tab.fill(new("Base URL"), "staging.example.com").await;
    tab.fill(new("Password"), SECRET).await;
    tab.fill(new("Variables"), "account = 007").await;
    tab.click("Add environment").await;
    tab.sees("base_url is not a web address").await;
    assert_eq!(site.api("Ada").get("/api/secrets").await.json(), json!({"secrets": []}));

    tab.fill(new("Base URL"), &portal.url("/healthz")).await;
    tab.click(new("Test")).await;
    tab.sees("Answers 200 OK").await;
    tab.click("Add environment").await;
    tab.sees("Environment saved.").await;
    let file = site.project.read("casebook.yaml");
    assert!(
        file.starts_with(CONFIG) && file.contains("account: \"007\"") && file.contains("default_environment: demo"),
        "{file}"
    );
    assert!(file.contains("${secrets.ENVIRONMENT_PASSWORD}") && !file.contains(SECRET));

    let ada = site.api("Ada");
    let mut staging = ada.get("/api/settings").await.json()["environments"][1].clone();
    staging["name"] = json!("stage");
    ada.put("/api/environments/staging", "*", &staging).await.json();
    assert_eq!(site.project.read("casebook.yaml"), file.replace("  staging:", "  stage:"));
    assert_eq!(ada.get("/api/secrets").await.json()["secrets"][0]["environment"], "stage");
    drop(portal);
    assert_eq!(ada.post("/api/environments/stage/test", json!(null)).await.json()["targets"][0]["works"], false);

    tab.click("Project").await;
    tab.fill("Jira address", "https://jira.example.com").await;
    site.project.write("casebook.yaml", CONFIG);
    tab.click("Save").await;
    tab.sees("The settings have changed since this page was opened.").await;
    assert_eq!(site.project.read("casebook.yaml"), CONFIG);
}

#[tokio::test]
async fn a_secret_is_write_only_encrypted_and_of_one_environment() {
    let config = "default_environment: demo\nenvironments:\n  demo: {site: _site}\n  other: {site: _site}\n";
    let steps = |value: &str| format!("steps:\n  - fill: Code\n    value: {value}\n  - expect_text: 13 typed\n");
    let site = TestSite::with(&[
        ("casebook.yaml", config),
        PAGE,
        ("a.yaml", &steps("${secrets.CODE}")),
        ("b.yaml", &steps("${password}")),
    ]);
    let tab = site.browser("Ada", "/settings/secrets").await;
    tab.fill("Name", "code").await;
    tab.fill("Value", SECRET).await;
    tab.click("Store secret").await;
    tab.sees(Target::from("demo").within("CODE")).await;

    tab.open(&site.url("/cases/b.yaml")).await;
    tab.fill("Password", SECRET).await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    assert!(site.project.read("b.yaml").contains("password: ${secrets.CASE_PASSWORD_"));
    let ana = site.api("Ana");
    ana.post("/api/tests", json!({"id": "c", "credentials": {"password": SECRET}})).await.json();

    for (environment, verdict) in [("demo", "passed"), ("other", "blocked")] {
        let run = ana.run(json!({"files": ["a.yaml", "b.yaml"], "env": environment})).await;
        assert!(run["cases"].as_array().unwrap().iter().all(|case| case["verdict"] == verdict), "{run}");
    }
    for route in ["/settings/secrets", "/api/secrets", "/api/tests/b.yaml/history", "/api/runs/1", "/cases/b.yaml"] {
        assert!(!site.api("Ada").get(route).await.text.contains("s3cret"), "{route}");
    }
    assert!(!holds(site.project.dir(), "s3cret") && !holds(site.data.path(), "s3cret"));
    site.sql(
        "DO $$ DECLARE name text; found bool; BEGIN
             FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
                 EXECUTE format('SELECT bool_or(t::text ~ ''s3cret|733363726574'') FROM %I t', name) INTO found;
                 ASSERT found IS NOT TRUE, name;
             END LOOP;
         END $$",
    );
}

#[tokio::test]
async fn retention_removes_only_what_is_older() {
    let site = TestSite::with(&[("casebook.yaml", CONFIG), PAGE, ("a.yaml", "steps:\n  - expect_text: Code\n")]);
    let ada = site.api("Ada");
    for _ in 0..3 {
        ada.run(json!({"files": ["a.yaml"]})).await;
    }
    site.sql("UPDATE runs SET finished_at = now() - (3 - id) * interval '10 days'");
    let tab = site.browser("Ada", "/settings/project").await;
    tab.fill("Days to keep pictures", "5").await;
    tab.fill("Days to keep runs", "15").await;
    tab.click("Save retention").await;
    tab.click("Apply").await;
    eventually(async || ada.get("/api/runs/1").await.status == 404).await;
    let has_pictures = |run: &str| site.data.path().join("evidence").join(run).exists();
    assert_eq!((["1", "2", "3"].map(has_pictures), ada.get("/api/runs/2").await.status), ([false, false, true], 200));
}
