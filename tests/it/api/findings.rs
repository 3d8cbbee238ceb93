//! Findings from run to run, in the API and in the mailed report.

use serde_json::{Value, json};

use crate::support::pages::Pages;
use crate::support::site::{Api, TestSite};
use crate::support::smtp::Smtp;

const CONFIG: (&str, &str) =
    ("casebook.yaml", "environments: {demo: {site: _site}, other: {site: _site}}\ndefault_environment: demo");

fn words(list: &Value, key: &str) -> String {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect::<Vec<_>>().join(", ")
}

async fn states(api: &Api) -> String {
    words(&api.get("/api/findings").await.json()["findings"], "state")
}

#[tokio::test]
async fn a_finding_opens_closes_and_reopens_across_three_runs_and_each_mail_says_so() {
    let smtp = Smtp::plain();
    let rule = "title: No <raw> values\nchecks: [no_text: undefined]";
    let case = "steps: [{check_rules: raw, timeout: 2s}]";
    let site = smtp.site(&[CONFIG, ("_rules/raw.yaml", rule), ("a.yaml", case), ("b.yaml", case)], &[]);
    let (ana, run) = (site.api("Ana"), json!({"files": ["."], "mail_to": ["lead@example.com"]}));
    let rounds =
        [("undefined", "open", "new"), ("Ann", "closed", "closed"), ("undefined undefined", "open", "reopened")];
    for (number, (name, state, news)) in (1..).zip(rounds) {
        site.project.write("_site/index.html", format!("<h1>Hello {name}</h1>"));
        ana.run(run.clone()).await;
        assert_eq!(states(&ana).await, state);
        let mail = smtp.mail(number).await;
        assert!(mail.text.contains(&format!("FINDINGS (1)\n\n{news}: No <raw> values (error, /)")), "{}", mail.text);
        assert!(mail.html.contains(&site.url("/findings/1")) && !mail.html.contains("<raw>"), "{}", mail.html);
    }
    let finding = ana.get("/api/findings/1").await.json();
    assert_eq!(words(&finding["events"], "change"), "reopened, closed, opened");
    assert_eq!([&finding["times_seen"], &finding["last_run"]], [2, 3]);
    assert!(finding["first_seen"].as_str() < finding["last_seen"].as_str());
    assert!(finding["evidence"][0].as_str().unwrap().contains("expected 0, found 2"), "{finding}");

    assert_eq!(ana.put("/api/findings/1/mute", "*", &json!({"reason": " "})).await.status, 400);
    assert_eq!(ana.put("/api/findings/1/mute", "*", &json!({"reason": "DEV-7"})).await.status, 204);
    let muted = ana.run(run).await;
    assert!(muted["verdict"] == "warning" && muted["cases"][0]["message"].as_str().unwrap().contains("muted (DEV-7)"));
    assert!(!smtp.mail(4).await.text.contains("FINDINGS"));
    site.sql("DELETE FROM runs");
    assert_eq!(states(&ana).await, "muted");
}

#[tokio::test]
async fn a_scripts_check_closes_only_in_a_run_of_its_environment_that_checks_it_and_never_fails_it() {
    let case = |disk: &str| format!("steps: [{{script: disk, with: {{name: {disk}}}}}]");
    let site =
        TestSite::with(&[CONFIG, ("_site/index.html", ""), ("a.yaml", &case("root")), ("b.yaml", &case("logs"))]);
    let report = |passed: bool| {
        let checks = json!({"checks": [{"name": "Has room", "passed": passed, "found": "3%"}, {"name": "Mounted", "passed": true}]});
        site.project.script("disk", &format!("echo '{checks}'"));
    };
    let ana = site.api("Ana");
    report(false);
    ana.run(json!({"files": ["a.yaml"]})).await;
    ana.run(json!({"files": ["b.yaml"]})).await;
    let listed = ana.get("/api/findings?state=open&q=ROOM").await.json();
    assert_eq!(words(&listed["findings"], "place"), "name: logs, name: root");
    assert_eq!(listed["findings"][0]["evidence"], json!(["Found: 3%"]));

    report(true);
    ana.run(json!({"files": ["."], "env": "other"})).await;
    assert_eq!(states(&ana).await, "open, open");
    ana.run(json!({"files": ["a.yaml"]})).await;
    assert_eq!(states(&ana).await, "open, closed");
    assert_eq!(words(&ana.get("/api/findings?run=4").await.json()["findings"], "place"), "name: root");

    site.project.script(
        "disk",
        r#"test -e $PWD/_seen && ok=false || ok=true; touch _seen
        echo "{\"checks\": [{\"name\": \"Has room\", \"passed\": $ok}]}""#,
    );
    site.project.write("b.yaml", "steps: [{script: disk, with: {name: logs}}, {script: disk, with: {name: logs}}]");
    ana.run(json!({"files": ["b.yaml"]})).await;
    assert_eq!(words(&ana.get("/api/findings/2").await.json()["events"], "change"), "opened");
}

#[tokio::test]
async fn a_case_that_names_a_missing_rule_is_not_saved_and_a_rule_is_tried_only_within_the_hosts() {
    let site = TestSite::with(&[CONFIG, ("_site/index.html", "<h1>Hello</h1>"), ("a.yaml", "steps: [open: /]")]);
    let ana = site.api("Ana");
    let name_it = |case: &mut Value| case["steps"] = json!([{"open": "/"}, {"check_rules": "headed"}]);
    let refused = ana.edit("a.yaml", name_it).await;
    assert!(refused.status == 422 && refused.text.contains("step 2: the rule `headed` does not exist"), "{refused:?}");
    assert_eq!(ana.post("/api/rules", json!({"name": "headed"})).await.json()["file"], "_rules/headed.yaml");
    ana.edit("a.yaml", name_it).await.json();
    assert_eq!(ana.edit("_rules/headed.yaml", |rule| rule["checks"] = json!([])).await.status, 422);
    assert_eq!(ana.files("").await, ["a.yaml"]);

    assert_eq!(ana.post("/api/rules/headed/try", json!({"url": "/"})).await.json()["verdict"], "passed");
    let own = ana.post("/api/rules/headed/try", json!({"url": site.url("/healthz")})).await.json();
    assert!(own["verdict"] == "blocked" && own["message"].as_str().unwrap().contains("own address"), "{own}");
}

#[tokio::test]
async fn a_finding_is_closed_neither_by_a_retry_nor_by_a_case_that_never_saw_it() {
    let (config, case) = ("environments: {demo: {retries: 1}}", "steps: [script: disk]");
    let site = TestSite::with(&[("casebook.yaml", config), ("a.yaml", case), ("b.yaml", case)]);
    site.project.script(
        "disk",
        r#"test -e $PWD/_seen && ok=true || ok=false; touch _seen
        echo "{\"checks\": [{\"name\": \"Has room\", \"passed\": $ok}]}""#,
    );
    let ana = site.api("Ana");
    assert_eq!(ana.run(json!({"files": ["a.yaml"]})).await["verdict"], "warning");
    assert_eq!(states(&ana).await, "open");
    ana.run(json!({"files": ["b.yaml"]})).await;
    assert_eq!(states(&ana).await, "open");
    ana.edit("a.yaml", |case| case["steps"] = json!([{"wait": "1ms"}])).await.json();
    ana.run(json!({"files": ["b.yaml"]})).await;
    assert_eq!(states(&ana).await, "closed");
}

#[tokio::test]
async fn a_retry_closes_no_finding_that_the_first_attempt_saw_after_another_failure() {
    let case = "steps: [{script: cache, continue_on_error: true}, script: disk]";
    let site = TestSite::with(&[("casebook.yaml", "environments: {demo: {retries: 1}}"), ("a.yaml", case)]);
    for name in ["cache", "disk"] {
        let fails_once = r#"test -e _NAME && ok=true || ok=false; touch _NAME
            echo "{\"checks\": [{\"name\": \"NAME\", \"passed\": $ok}]}""#;
        site.project.script(name, &fails_once.replace("NAME", name));
    }
    let ana = site.api("Ana");
    site.project.write("_cache", "");
    assert_eq!(ana.run(json!({"files": ["a.yaml"]})).await["verdict"], "warning");
    assert_eq!(states(&ana).await, "open");
    ["_cache", "_disk"].iter().for_each(|mark| std::fs::remove_file(site.project.dir().join(mark)).unwrap());
    assert_eq!(ana.run(json!({"files": ["a.yaml"]})).await["verdict"], "warning");
    let both = states(&ana).await;
    assert!(both.matches("open").count() == 2 && !both.contains("closed"), "{both}");
}

#[tokio::test]
async fn a_page_that_is_never_whole_closes_only_what_was_seen_in_that_state() {
    let pages = Pages::serve(&[]);
    let (rule, case) = ("checks: [no_text: undefined]", "steps: [{check_rules: raw, timeout: 2s}]");
    let site = TestSite::with(&[CONFIG, ("_rules/raw.yaml", rule), ("a.yaml", case)]);
    let ana = site.api("Ana");
    let rounds = [
        ("undefined", "", "open"),
        ("Ann", "news", "open"),
        ("undefined", "news", "open"),
        ("Ann", "names", "open"),
        ("Ann", "news", "closed"),
    ];
    for (name, awaited, state) in rounds {
        let waiting = format!("<script>'{awaited}' && fetch('{}/{awaited}?delay=60000')</script>", pages.url);
        site.project.write("_site/index.html", format!("<h1>Hello {name}</h1>{waiting}"));
        ana.run(json!({"files": ["a.yaml"]})).await;
        assert_eq!(states(&ana).await, state, "{name} {awaited}");
    }
}
