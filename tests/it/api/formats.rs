use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::formats_read::{pdf, workbook};
use crate::support::TempProject;
use crate::support::site::{Answer, Api, TestSite, eventually};

const TABLE: &str = "ID,Title,Steps,Expected,Owner\nP-2,Fern,Click \"Go\",\"\"\"Hello\"\" is shown\",Ana\nP-1,Cactus,Dance a jig,,Ben\n";

async fn listed(api: &Api, query: &str, keys: &[&str]) -> Vec<String> {
    let page = api.get(&format!("/api/tests?{query}")).await.json();
    let row = |case: &Value| keys.iter().map(|key| case[key].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ");
    page["tests"].as_array().unwrap().iter().map(row).collect()
}

async fn send(api: &Api, route: &str, (name, bytes): (&str, &[u8]), inputs: &[(&str, &str)]) -> Answer {
    let form = Form::new().part("file", Part::bytes(bytes.to_vec()).file_name(name.to_owned()));
    let form = inputs.iter().fold(form, |form, (name, value)| form.text(name.to_string(), value.to_string()));
    Answer::of(api.request(Method::POST, route).multipart(form)).await
}

#[tokio::test]
async fn each_case_of_a_table_is_listed_run_and_judged_by_itself() {
    let site = TestSite::with(&[
        ("casebook.yaml", "environments:\n  demo:\n    site: _site\n"),
        ("_site/index.html", "<h1>Hello</h1><button>Go</button>"),
        ("s/pots.csv", TABLE),
        ("s/keys.json", "{\"token\": \"t0p\"}"),
    ]);
    let ana = site.api("Ana");
    assert_eq!(listed(&ana, "q=jig&steps=true", &["file", "path"]).await, ["s/pots.csv s/pots.csv#P-1"]);
    assert_eq!(ana.get("/api/tests/s/pots.csv%23P-1").await.json()["fields"], json!({"Owner": "Ben"}));
    assert_eq!(ana.get("/api/tests/s/keys.json").await.status, 404);

    ana.run(json!({"files": ["s"]})).await;
    assert_eq!(listed(&ana, "", &["id", "verdict"]).await, ["P-2 passed", "P-1 blocked"]);
    let alone = ana.run(json!({"files": ["P-1"]})).await;
    assert_eq!((alone["cases"].as_array().unwrap().len(), &alone["cases"][0]["file"]), (1, &json!("s/pots.csv")));
    assert_eq!(listed(&ana, "run=2", &["id"]).await, ["P-1"]);
    assert_eq!(ana.get("/api/tests/s/pots.csv%23P-2/runs").await.json()["runs"].as_array().unwrap().len(), 1);

    // The quarantine of one case hides no failure of another.
    let until = chrono::Utc::now().date_naive();
    let request = ana.request(Method::PUT, "/api/tests/s/pots.csv%23P-2/quarantine");
    assert_eq!(Answer::of(request.json(&json!({"reason": "Flaky", "until": until}))).await.status, 204);
    assert_eq!(ana.run(json!({"files": ["s/pots.csv#P-1"]})).await["quarantined"], 0);

    site.project.write("s/pots.csv", TABLE.replace("Cactus", "Aloe") + "P-3,Moss,Open /,,\n");
    eventually(async || listed(&ana, "", &["title"]).await == ["Fern", "Aloe", "Moss"]).await;
    let history = ana.get("/api/tests/s/pots.csv/history").await.json();
    assert_eq!(history["versions"][0]["changes"][0]["after"], "Aloe");

    assert_eq!(ana.delete("/api/tests/s/pots.csv%23P-1").await.status, 400);
    let some = ana.post("/api/bulk", json!({"action": "delete", "files": ["s/pots.csv#P-1"]})).await.json();
    assert!(some["errors"][0].as_str().unwrap().contains("one of several"), "{some}");
    assert_eq!(ana.delete("/api/tests").await.json()["changed"], 1);
    assert_eq!(site.project.read("s/keys.json"), "{\"token\": \"t0p\"}");
}

#[tokio::test]
async fn a_large_table_changes_among_other_cases() {
    let table = |title: &str| {
        (0..600).rev().fold("ID,Title,Steps\n".to_owned(), |all, at| all + &format!("R{at},{title},Go\n"))
    };
    let mut site = TestSite::with(&[("a.yaml", "steps: []"), ("m.csv", &table("Old")), ("m.csv copy.yaml", "id: z")]);
    site.project.write("m.csv", table("New"));
    eventually(async || site.api("Ana").get("/api/tests?q=new").await.json()["total"] == 600).await;
    site.restart(nix::sys::signal::Signal::SIGTERM, |_| {});
    assert_eq!(listed(&site.api("Ana"), "limit=2", &["id"]).await, ["a", "R599"]);
    assert_eq!(listed(&site.api("Ana"), "offset=600", &["id"]).await, ["R0", "z"]);
}

#[tokio::test]
async fn a_viewer_sees_no_password_in_any_format() {
    let site = TestSite::with(&[("in.md", "# In\n## Steps\n1. Type \"hunter2\" into the password field\n")]);
    let vic = site.api("Vic");
    for route in ["/api/tests/in.md", "/api/tests/in.md/yaml", "/api/tests/in.md/history/1", "/cases/in.md"] {
        let text = vic.get(route).await.text;
        assert!(text.contains("********") && !text.contains("hunter2"), "{route}: {text}");
    }
    let export = vic.post("/api/export", json!({"files": ["in.md"], "format": "csv"})).await.text;
    assert!(export.contains("********") && !export.contains("hunter2"));
}

#[tokio::test]
async fn a_viewer_sees_no_password_that_stands_outside_the_cases() {
    let two = "## P-1: Water\nSteps:\n1. Click Water\n\n## P-2: Feed\nSteps:\n1. Click Water\n";
    let texts = [
        ("a.md", format!("# Pots\n\n**Password:** hunter2\n\n{two}")),
        ("b.txt", format!("The admin password is hunter2.\n\n{}", two.replace("## ", ""))),
        ("c.md", "# One\n<!-- token=hunter2 -->\nAPI key: hunter2\n## Steps\n1. Click Water\n".to_owned()),
        ("d.feature", "# password: hunter2\nFeature: Pots\n  Scenario: One\n    When I Click Water\n".to_owned()),
        ("e.csv", "Password,hunter2\nID,Title,Steps\nP-1,\"Forgot password\",\"Click Water\"\n".to_owned()),
        ("f.xml", "<!-- password: hunter2 --><case><id>C1</id><title>Click Water</title></case>".to_owned()),
        ("g.yaml", "# Log in with password: hunter2\nsteps:\n  - Click Water\n".to_owned()),
    ];
    let project = TempProject::with(&[]);
    texts.iter().for_each(|(file, text)| project.write(file, text));
    let rows: [&[&str]; 3] = [&["Password", "hunter2"], &["ID", "Title", "Steps"], &["P-1", "Water", "Click Water"]];
    project.write("h.xlsx", workbook(&[("Pots", &rows)]));
    let lines = ["Password: hunter2", "P-1: Water", "Steps:", "1. Click Water", "P-2: Feed", "Steps:", "1. Click Feed"];
    let lines: Vec<_> = lines.into_iter().zip(0..).map(|(text, at)| (50, 740 - 30 * at, 10, text)).collect();
    project.write("i.pdf", pdf(&lines, ""));
    let site = TestSite::serving(project, &[]);
    let (vic, ana) = (site.api("Vic"), site.api("Ana"));
    for (file, text) in &texts {
        let route = format!("/api/tests/{file}/yaml");
        let seen = vic.get(&route).await.text;
        assert!(seen.contains("Click Water") && !seen.contains("hunter2"), "{file}: {seen}");
        assert_eq!(ana.get(&route).await.text, *text);
    }
    assert!(!vic.get("/api/tests/c.md").await.json().to_string().contains("hunter2"));
    for file in ["h.xlsx", "i.pdf"] {
        assert!(vic.get(&format!("/api/tests/{file}/yaml")).await.text.contains("only editors see it"), "{file}");
    }
}

#[tokio::test]
async fn a_viewer_sees_no_password_that_a_step_repeats_bare() {
    let site = TestSite::with(&[
        ("a.feature", "# password: hunter2\nFeature: Pots\n  Scenario: One\n    When I whisper hunter2 twice\n"),
        ("b.yaml", "# password: hunter2\nsteps:\n  - Whisper hunter2 twice\n"),
        ("c.csv", "Password,hunter2\nID,Title,Steps\nP-1,Fern,Whisper hunter2 twice\n"),
    ]);
    let vic = site.api("Vic");
    for file in ["a.feature", "b.yaml"] {
        let answers = [
            vic.get(&format!("/api/tests/{file}")).await,
            vic.get(&format!("/api/tests/{file}/yaml")).await,
            vic.get(&format!("/cases/{file}")).await,
            vic.post("/api/export", json!({"files": [file], "format": "csv"})).await,
        ];
        for Answer { text, .. } in answers {
            assert!(text.contains("********") && !text.contains("hunter2"), "{file}: {text}");
        }
    }
    assert_eq!(vic.files("steps=true&q=whisper").await, ["a.feature", "b.yaml", "c.csv"]);
    assert_eq!(vic.files("steps=true&q=hunt").await, [""; 0]);
}

#[tokio::test]
async fn a_conversion_keeps_the_case_its_history_and_a_way_back() {
    let markdown = "---\n# Ask Ana\nowner: Ana\n---\n# Water\nBy hand.\n## Steps\n1. Click Water\n";
    let site = TestSite::with(&[("water.md", markdown), ("pots.csv", TABLE)]);
    let ana = site.api("Ana");
    let before = ana.get("/api/tests/water.md").await.json();
    assert_eq!(ana.post("/api/tests/water.md/convert", json!({})).await.json()["file"], "water.yaml");
    assert_eq!(ana.get("/api/tests/water.yaml").await.json(), before);
    assert!(site.project.read("water.yaml").contains("# Ask Ana"));
    assert_eq!(ana.post("/api/tests/water.yaml/history/1/restore", json!({})).await.json()["file"], "water.md");
    assert_eq!(site.project.read("water.md"), markdown);

    let before = ana.get("/api/tests/pots.csv%23P-1").await.json();
    let job = ana.post("/api/tests/pots.csv/convert", json!({})).await.json()["job"]["id"].clone();
    assert_eq!(ana.files("").await, ["pots/P-1.yaml", "pots/P-2.yaml", "water.md"]);
    assert_eq!(ana.get("/api/tests/pots/P-1.yaml").await.json(), before);
    ana.post(&format!("/api/bulk/{job}/undo"), json!({})).await.json();
    assert_eq!(listed(&ana, "", &["path"]).await, ["pots.csv#P-2", "pots.csv#P-1", "water.md"]);
}

#[tokio::test]
async fn a_file_that_reuses_ids_overwrites_nothing_unless_asked() {
    let own = "# Tuned by hand\nid: P-1\ntitle: Mine\nbase_url: https://example.com\nsteps:\n  - click: A\n";
    let site = TestSite::with(&[("own.yaml", own)]);
    let (ana, file) = (site.api("Ana"), ("pots.csv", TABLE.as_bytes()));
    let preview = send(&ana, "/api/import/preview", file, &[("folder", "new")]).await.json();
    assert_eq!(
        (&preview["cases"][0]["outcome"], &preview["cases"][1]["file"]),
        (&json!("conflict"), &json!("new/P-2.yaml"))
    );
    assert!(preview["cases"][0]["remark"].as_str().unwrap().contains("another case"));
    assert_eq!(ana.files("").await, ["own.yaml"]);

    let seen = ("fingerprint", preview["fingerprint"].as_str().unwrap());
    assert_eq!(send(&ana, "/api/import", file, &[("folder", "new"), ("existing", "replace"), seen]).await.status, 409);
    assert_eq!(send(&ana, "/api/import", file, &[("folder", "new"), seen]).await.json()["job"]["changed"], 1);
    assert_eq!(site.project.read("own.yaml"), own);

    let replaced = send(&ana, "/api/import", file, &[("existing", "replace")]).await.json();
    assert_eq!((&replaced["counts"]["changed"], &replaced["counts"]["unchanged"]), (&json!(1), &json!(1)));
    assert!(site.project.read("own.yaml").starts_with("# Tuned by hand\nid: P-1\ntitle: Cactus\nbase_url:"));
    assert_eq!(send(&ana, "/api/import", file, &[("folder", "_scripts")]).await.status, 403);
}

#[tokio::test]
async fn an_export_of_the_example_project_imports_as_the_same_cases() {
    let (site, empty) = (TestSite::example(), TestSite::with(&[]));
    let (ana, total) = (site.api("Ana"), site.api("Ana").files("").await.len());
    for format in ["csv", "xlsx", "xml"] {
        let request = ana.request(Method::POST, "/api/export").json(&json!({"files": [""], "format": format}));
        let (name, bytes) = (format!("cases.{format}"), request.send().await.unwrap().bytes().await.unwrap());
        assert_eq!(send(&ana, "/api/import/preview", (&name, &bytes), &[]).await.json()["counts"]["unchanged"], total);
        send(&empty.api("Ana"), "/api/import", (&name, &bytes), &[]).await.json();
    }
    assert_eq!(
        listed(&empty.api("Ana"), "sort=id", &["id", "title"]).await,
        listed(&ana, "sort=id", &["id", "title"]).await
    );
}
