//! What reports hold, and what they must not.

use std::os::unix::process::CommandExt;
use std::panic::AssertUnwindSafe;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use casebook::report::json::Results;
use casebook::run::{CaseResult, Outcome};
use diesel::sql_types::Text;
use diesel::{Connection, PgConnection, QueryableByName, RunQueryDsl};
use futures_util::FutureExt;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use scraper::{Html, Selector};
use serde_json::json;

use crate::support::TempProject;
use crate::support::echo::Echo;
use crate::support::pages::Pages;
use crate::support::site::{Answer, TestSite, eventually, new_database};
use crate::support::smtp::Smtp;

fn texts(page: &str, selector: &str) -> Vec<String> {
    let page = Html::parse_document(page);
    page.select(&Selector::parse(selector).unwrap()).map(|element| element.text().collect()).collect()
}

#[tokio::test]
async fn each_deviation_has_a_record_with_its_evidence() {
    let page = "<h1>Devices</h1><p>ACTIVE</p><button onclick=\"console.error('No <b>store</b>');
        fetch('/save?status=500').then(() => say('Sorry'))\">Save</button>";
    let pages = Pages::serve(&[("/", page)]);
    let case = "steps:
  - {expect_text: Active, timeout: 1s}
  - {click: Accept, timeout: 1ms, continue_on_error: true}
  - {click: Save, expected: ['\"Sorry\" is shown', All is well]}
  - {expect_text: Saved, timeout: 1ms}
after: [http: 'DELETE /a?status=404']";
    let settings = format!("environments: {{qa: {{base_url: '{}'}}}}", pages.url);
    let site = TestSite::with(&[("casebook.yaml", &settings), ("a.yaml", case), ("b.yaml", "steps: [http: GET /]")]);
    assert_eq!(site.project.casebook(&["run", "--report=_out", "--markdown=_out/r.md"]).code, 1);
    let id = site.api("Ana").run(json!({"files": ["a.yaml", "b.yaml"]})).await["id"].clone();
    let shown = async |case: usize| site.api("Vic").get(&format!("/runs/{id}?case={case}")).await.text;

    let kinds =
        ["acceptable deviation", "optional action failed", "not judged", "verification failed", "cleanup failed"];
    for page in [site.project.read("_out/index.html"), shown(0).await] {
        assert_eq!(texts(&page, ".issues td:nth-child(4)"), kinds);
        assert_eq!(texts(&page, ".issues td:nth-child(2)"), ["Step 1", "Step 2", "Step 3", "Step 4", "After 1"]);
        assert!(texts(&page, ".issues td:nth-child(5)")[4].contains("left behind"));
        let third = texts(&page, "li:nth-child(3) .seen").concat();
        assert!(third.contains("No <b>store</b>") && third.contains("/save?status=500"), "{third}");
        let fourth = texts(&page, "li:nth-child(4) .seen").concat();
        assert!(fourth.contains("UI evidence") && fourth.contains("Devices") && !fourth.contains("store"), "{fourth}");
    }
    for page in [site.project.read("_out/index.html"), shown(1).await] {
        assert_eq!(texts(&page, ".runner"), ["server"]);
    }
    let markdown = site.project.read("_out/r.md");
    for part in ["| 4 | Step 4 |", "| verification\\_failed |", "UI evidence", "    No <b>store</b>", "(server)"] {
        assert!(markdown.contains(part), "{part} is not in {markdown}");
    }
}

/// Every credential below holds this word, which no encoding but base64 changes.
const WORD: &str = "Xyzzy";
const STORED: &str = "s\"t&o/r Xyzzy-0";

/// Each way for a credential to get in, and each for it to come back out.
fn leaky_project(api: &Echo, pages: &Pages) -> TempProject {
    let (api, database) = (&api.url, new_database("template0"));
    let settings = format!(
        "environments: {{qa: {{base_url: '{}', hosts: ['{api}'], logs: {{app: _app.log}},
          databases: {{main: {{url: '{database}', password: db-Xyzzy-1}}}}}}}}",
        pages.url
    );
    let basic = BASE64_STANDARD.encode("qa:basic-Xyzzy-2");
    let fails = "continue_on_error: true, timeout: 20s, expect: {body: x, $.json: x}";
    let case = format!(
        r#"steps:
  - {{fill: Key, value: '${{secrets.KEY}}'}}
  - {{fill: Password, value: typed-Xyzzy-3}}
  - {{click: Send, expected: '"Sent" is shown'}}
  - {{expect_url: /home, timeout: 1ms, continue_on_error: true}}
  - {{http: 'POST {api}/?api_key=url-Xyzzy-4', json: {{a: '${{secrets.KEY}}', user: {{password: json-Xyzzy-5}}}}, {fails},
     headers: {{Authorization: Basic {basic}, X-Api-Key: header-Xyzzy-6}}}}
  - {{http: 'POST {api}/', body: 'user=qa&password=body-Xyzzy-7', headers: {{Cookie: 'a=b; sid=cookie-Xyzzy-8'}}, {fails}}}
  - {{http: 'POST {api}/', form: {{a: '${{secrets.KEY}}'}}, headers: {{Authorization: Bearer bearer-Xyzzy-9}}, {fails}}}
  - {{script: issue, with: {{a: '${{secrets.KEY}}', password: with-Xyzzy-10}}, continue_on_error: true}}
  - {{http: 'POST {api}/', json: {{a: '${{token}}'}}, {fails}}}
  - {{script: crash, with: {{a: '${{secrets.KEY}}', password: with-Xyzzy-10}}, continue_on_error: true}}
  - {{db_query: "SELECT ${{secrets.KEY}} AS a, 'row-Xy' || 'zzy-11' AS password", expect: {{a: x, password: x}}, continue_on_error: true}}
  - {{db_query: 'SELECT ${{secrets.KEY}}::int', continue_on_error: true}}
  - {{compare: '${{secrets.KEY}}', equals: x, continue_on_error: true}}
  - log_check: app"#
    );
    let project = TempProject::with(&[("casebook.yaml", &settings), ("a.yaml", &case)]);
    project.script(
        "issue",
        r#"given=$(cat)
        printf '%s\n' "ERROR $given" 'ERROR no login with db-Xyzzy-1 or basic-Xyzzy-2' 'ERROR Authorization: Bearer other-Xyzzy-12' >>_app.log
        printf '{"checks": [{"name": "Echo", "passed": false, "found": %s}], "values": {"token": "made-Xyzzy-13"}}' "$given""#,
    );
    project.script("crash", "cat >&2; exit 1");
    project
}

#[track_caller]
fn assert_clean(place: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // These are the word's base64 at each alignment, without the characters that depend on its neighbours.
    for form in [WORD, "WHl6en", "h5enp5", "YeXp6e"] {
        if let Some(at) = text.find(form) {
            panic!(
                "{place} holds a credential: {}",
                String::from_utf8_lossy(&text.as_bytes()[at.saturating_sub(200)..at + 5])
            );
        }
    }
}

fn assert_files_clean(folder: &std::path::Path) -> usize {
    let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file());
    files.map(|file| assert_clean(&file.path().to_string_lossy(), &std::fs::read(file.path()).unwrap())).count()
}

#[derive(QueryableByName)]
struct Line {
    #[diesel(sql_type = Text)]
    line: String,
}

#[tokio::test]
async fn no_credential_reaches_a_file_a_table_a_page_or_a_mail() {
    let page = "<label>Key <input type=password id=key></label><label>Password <input type=password id=pw></label>
        <button onclick=\"document.cookie = 'session=page-Xy' + 'zzy-14';
          for (const text of [key.value, pw.value]) console.error(text, JSON.stringify({text}), btoa('qa:' + text), document.cookie);
          history.pushState(0, '', '/?' + new URLSearchParams({a: key.value})); say(key.value + ' ' + pw.value);
          fetch('/a?status=500&b=' + encodeURIComponent(key.value)).then(() => say('Sent'))\">Send</button>";
    let (api, pages, smtp) = (Echo::serve(), Pages::serve(&[("/", page)]), Smtp::plain());
    let site = TestSite::serving(leaky_project(&api, &pages), &["--smtp-url", &smtp.url()]);

    let outputs = ["--json=_out/r.json", "--junit=_out/r.xml", "--markdown=_out/r.md", "--report=_out"];
    let mut command = site.project.command(&["run", "--evidence=steps", "--mail-to=ana@example.com"]);
    command.args(outputs).env("CASEBOOK_SECRET_KEY", STORED).env("CASEBOOK_SMTP_URL", smtp.url());
    let output = command.output().unwrap();
    assert_clean("the terminal", &[output.stdout, output.stderr].concat());
    assert_clean("a dry run", site.project.casebook(&["run", "--dry-run"]).stdout.as_bytes());
    assert!(assert_files_clean(&site.project.dir().join("_out")) >= 5);
    let steps = serde_json::from_str::<Results>(&site.project.read("_out/r.json")).unwrap().cases.remove(0).steps;
    for step in &steps[2..] {
        let told = serde_json::to_string(step).unwrap();
        assert!(
            told.contains("•••") && step.picture.is_none(),
            "nothing came back to be hidden, or it is pictured: {told}"
        );
    }

    let secret = site.api("Ada").request(reqwest::Method::PUT, "/api/environments/qa/secrets/KEY");
    assert!(Answer::of(secret.json(&json!({"value": STORED}))).await.status < 300);
    let run = site.api("Ana").run(json!({"files": ["a.yaml"], "mail_to": ["ana@example.com"]})).await;
    assert_eq!(run["cases"][0]["steps"][13]["outcome"], "warning", "{run:#}");
    assert_clean("the API", run.to_string().as_bytes());
    for route in ["", "/report.html", "/report.md", "/report.xml"] {
        let answer = site.api("Ada").get(&format!("/runs/{}{route}", run["id"])).await;
        assert_eq!(answer.status, 200, "{route}");
        assert_clean(route, answer.text.as_bytes());
    }
    smtp.mail(2).await;
    smtp.received().iter().for_each(|mail| assert_clean("a mail", format!("{mail:?}").as_bytes()));
    assert_files_clean(site.data.path());

    let mut database = PgConnection::establish(&site.database_url).unwrap();
    let mut lines = |query: &str| diesel::sql_query(query).load::<Line>(&mut database).unwrap();
    let tables = lines("SELECT tablename::text AS line FROM pg_tables WHERE schemaname = 'public'");
    assert!(tables.len() > 10);
    lines("SELECT set_config('bytea_output', 'escape', false) AS line");
    // The history keeps files byte for byte, with whatever their authors wrote into them.
    for Line { line: table } in tables.iter().filter(|table| table.line != "versions") {
        let rows = lines(&format!("SELECT it::text AS line FROM {table} it"));
        rows.iter().for_each(|row| assert_clean(table, row.line.as_bytes()));
    }
}

#[test]
fn control_characters_in_an_answer_leave_every_report_readable() {
    let api = Echo::serve();
    let case = "steps: [{http: 'GET /?text=a%00b%1B[31m%EF%BF%BE]]>', expect: {body: x, status: 201}}]";
    let project = TempProject::with(&[("a.yaml", case)]);
    let run = project.casebook(&["run", "--base-url", &api.url, "--junit=_r.xml", "--markdown=_r.md"]);
    assert!(run.code == 1 && !format!("{}{}", run.stdout, project.read("_r.md")).contains(['\0', '\x1b']), "{run:#?}");
    let parse = "import sys, xml.etree.ElementTree as xml; print(xml.parse(sys.argv[1]).find('.//failure').text)";
    let parsed = Command::new("python3").args(["-c", parse]).arg(project.dir().join("_r.xml")).output().unwrap();
    assert!(String::from_utf8_lossy(&parsed.stdout).contains("[31m\u{FFFD}]]>"), "{parsed:?}");
}

#[tokio::test]
async fn a_report_of_5000_cases_loads_a_picture_only_when_its_case_is_opened() {
    let case = |number: usize| {
        let step = json!({"phase": "step", "verb": "click", "summary": "Click", "outcome": "failed", "judge": "measured",
            "message": "No", "duration_ms": 1, "nearest": [], "picture": format!("{number}.jpg")});
        let case = CaseResult::without_steps("C", &format!("Case {number}"), "c.yaml", Outcome::Failed, "");
        CaseResult { steps: vec![serde_json::from_value(step).unwrap()], ..case }
    };
    let results = Results { cases: (0..5000).map(case).collect(), ..Results::default() };
    let page = askama::Template::render(&results.report()).unwrap();
    assert!(page.len() < 2000 * 5000);
    // A link into a case opens it.
    let pages = Pages::serve(&[("/log/", &page.replace("src=\"pictures/3.jpg", "id=it src=\"pictures/3.jpg"))]);
    // The runner's own browser loads every picture at once, and a reader's does not.
    let names =
        std::env::var("CASEBOOK_BROWSER").into_iter().chain(["chromium-headless-shell".into(), "chromium".into()]);
    let folder = tempfile::TempDir::new().unwrap();
    let mut reader = Command::new(names.flat_map(which::which).next().unwrap());
    reader.args(["--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=profile"]);
    reader.args(["--remote-debugging-port=0", &format!("{}/log/#it", pages.url)]).stderr(Stdio::null());
    let mut reader = reader.current_dir(&folder).process_group(0).spawn().unwrap();
    let loading = AssertUnwindSafe(eventually(async || pages.log().contains(&"pictures/3.jpg".into())));
    let loaded = loading.catch_unwind().await;
    killpg(Pid::from_raw(reader.id() as i32), Signal::SIGKILL).unwrap();
    reader.wait().unwrap();
    assert!(loaded.is_ok() && pages.log().len() == 2, "{} requests", pages.log().len());
}
