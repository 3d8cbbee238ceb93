//! Plans on the server: the scheduler, the API and the pages.

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};

use crate::plan_files::SHOP;
use crate::support::site::{Answer, Api, TestSite, eventually};
use crate::support::smtp::Smtp;

async fn listed(api: &Api, name: &str) -> Value {
    let plans = api.get("/api/plans").await.json();
    plans["plans"].as_array().unwrap().iter().find(|plan| plan["name"] == name).unwrap().clone()
}

/// Returns once the scheduler has looked at every plan anew, which shows when it tries one that picks nothing.
async fn scheduler_has_looked(site: &TestSite, marker: &str) {
    site.project.write(&format!("_plans/{marker}.yaml"), "select: {tags: [none]}\nschedule: '* * * * * *'\n");
    eventually(async || listed(&site.api("Vic"), marker).await["missed"] == "The plan picks no case.").await;
}

#[tokio::test]
async fn a_scheduled_plan_runs_once_and_its_report_arrives_when_the_mail_server_is_back() {
    let mut smtp = Smtp::plain();
    smtp.stop();
    let mut site = smtp.site(&SHOP, &[]);
    let vic = site.api("Vic");
    let missed = chrono::Utc::now() - chrono::TimeDelta::hours(1);
    let schedule = missed.with_timezone(&chrono_tz::Asia::Tokyo).format("%-M %-H * * *");
    let rest = format!("title: Nightly\nschedule: {schedule}\ntimezone: Asia/Tokyo\nmail_to: qa@example.com\n");
    site.project.write("_plans/smoke.yaml", format!("{}{rest}", SHOP[8].1));
    scheduler_has_looked(&site, "z1").await;
    assert_eq!(listed(&vic, "smoke").await["last_run"], Value::Null);

    // As if the server had been down for three nights.
    site.sql("UPDATE schedules SET handled_at = now() - interval '3 days' WHERE plan = 'smoke'");
    eventually(async || listed(&vic, "smoke").await["last_run"] == 1).await;
    eventually(async || vic.get("/runs/1/mail").await.text.contains("has not reached")).await;
    site.restart(Signal::SIGKILL, |_| {});
    smtp.start();
    let mail = smtp.mail(1).await;
    assert_eq!((&*mail.subject, mail.link()), ("Passed: Nightly on demo: 1 passed", &*site.url("/runs/1")));
    assert!(mail.text.contains("3 more cases of this plan are manual"), "{}", mail.text);
    eventually(async || vic.get("/api/runs/1/mail").await.json()["mail"][0]["state"] == "sent").await;
    scheduler_has_looked(&site, "z2").await;
    assert_eq!((vic.get("/api/runs/2").await.status, smtp.received().len()), (404, 1));

    site.project.write("_plans/lost.yaml", "environment: live\nschedule: '* * * * * *'\nmail_to: qa@example.com\n");
    let mail = smtp.mail(2).await;
    assert!(mail.subject == "Not run: lost" && mail.text.contains("no environment `live`"), "{mail:?}");
    scheduler_has_looked(&site, "z3").await;
    assert_eq!(smtp.received().len(), 2);
    site.sql("DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM outbox WHERE content IS NOT NULL); END $$");
}

#[tokio::test]
async fn the_recipients_of_an_invalid_plan_hear_once_when_it_is_due() {
    let smtp = Smtp::plain();
    let site = smtp.site(&SHOP, &[]);
    let missed = (chrono::Utc::now() - chrono::TimeDelta::hours(1)).format("%-M %-H * * *");
    let plan = format!("select: {{tags: none}}\nschedule: {missed}\nmail_to: qa@example.com\n");
    site.project.write("_plans/night.yaml", &plan);
    site.project.write("_plans/idle.yaml", "select: {tgas: a}\nmail_to: qa@example.com\n");
    scheduler_has_looked(&site, "z1").await;
    site.project.write("_plans/night.yaml", format!("[{plan}"));
    scheduler_has_looked(&site, "z2").await;
    assert_eq!(smtp.received().len(), 0);
    site.sql("UPDATE schedules SET handled_at = now() - interval '1 day' WHERE plan = 'night'");
    let mail = smtp.mail(1).await;
    assert!(mail.subject == "Not run: night" && mail.text.contains("_plans/night.yaml:"), "{mail:?}");

    site.project.write("_plans/never.yaml", "schedule: 30 25 * * *\nmail_to: [ben, ben@example.com]\n");
    let mail = smtp.mail(2).await;
    assert!(mail.to == ["ben@example.com"] && mail.text.contains("is not a schedule"), "{mail:?}");
    // Once it is mended, the missed time is made up for.
    site.project.write("_plans/night.yaml", &plan);
    assert!(smtp.mail(3).await.text.contains("picks no case"));
    assert_eq!(smtp.received().len(), 3);
}

#[tokio::test]
async fn a_plan_never_overlaps_itself() {
    let site = TestSite::with(&SHOP);
    let ana = site.api("Ana");
    site.project.write("_plans/slow.yaml", "select: {tags: slow}\nenvironment: demo\nschedule: '* * * * * *'\n");
    eventually(async || listed(&ana, "slow").await["missed"] == "Run 1 of this plan has not ended.").await;
    assert_eq!(ana.post("/api/runs", json!({"plan": "slow"})).await.status, 409);
    ana.post("/api/runs/1/cancel", json!(null)).await;
    eventually(async || listed(&ana, "slow").await["last_run"] == 2).await;
}

#[tokio::test]
async fn the_api_keeps_comments_and_refuses_stale_and_invalid_plans() {
    let site = TestSite::with(&SHOP);
    let ana = site.api("Ana");
    let picked = ana.get("/api/plans/smoke/cases").await.json();
    assert_eq!(
        (&picked["files"], &picked["manual"][0]["file"]),
        (&json!(["shop/hello.yaml"]), &json!("shop/feel.yaml"))
    );
    assert!(picked["manual"][2]["reason"].as_str().unwrap().contains("PLAN_KEY"), "{picked}");

    let create = async |name: &str, plan: Value| {
        Answer::of(ana.request(Method::PUT, &format!("/api/plans/{name}")).json(&plan)).await.status
    };
    assert_eq!(create("web", json!({"select": {"projects": ["web"]}})).await, 200);
    assert_eq!(ana.get("/api/plans/web/cases").await.json()["files"], json!(["shopping.yaml"]));
    assert_eq!(create("web", json!({"select": "all"})).await, 428);
    assert_eq!(create("other", json!({"select": {"tgas": ["a"]}})).await, 422);
    assert_eq!(create("..%2Fother", json!({"select": "all"})).await, 400);

    let stale = ana.get("/api/plans/web").await;
    site.project.write("_plans/web.yaml", "# Why\nselect: {priorities: [high]} # urgent\nowner: Ben\n");
    assert_eq!(ana.put("/api/plans/web", stale.header("etag"), &stale.json()).await.status, 412);
    let read = ana.get("/api/plans/web").await;
    let mut plan = read.json();
    plan["select"]["paths"] = json!(["shop", "moved"]);
    ana.put("/api/plans/web", read.header("etag"), &plan).await.json();
    let saved = site.project.read("_plans/web.yaml");
    assert!(["# Why", "# urgent", "owner: Ben", "moved"].iter().all(|kept| saved.contains(kept)), "{saved}");

    // A path that has gone keeps the run from being green.
    let run = ana.run(json!({"plan": "web", "env": "demo"})).await;
    assert_eq!([&run["cases"][0]["verdict"], &run["cases"][1]["verdict"]], ["passed", "blocked"]);
    assert_eq!(ana.post("/api/runs", json!({"plan": "web", "files": ["shop"]})).await.status, 400);
    assert_eq!(ana.post("/api/runs", json!({"plan": "absent"})).await.status, 404);

    assert_eq!(ana.delete("/api/plans/web").await.status, 204);
    let trashed = &ana.get("/api/trash").await.json()["tests"][0]["id"];
    ana.post(&format!("/api/trash/{trashed}/restore"), json!(null)).await.json();
    assert_eq!(site.project.read("_plans/web.yaml"), saved);
}

#[tokio::test]
async fn an_editor_writes_a_plan_in_the_form_and_loses_nobodys_edit() {
    let site = TestSite::with(&SHOP);
    let ana = site.browser("Ana", "/new-plan").await;
    ana.fill("Name", "night").await;
    ana.fill("Tags", "smoke").await;
    ana.sees("2 cases to run").await;
    ana.sees("3 manual cases").await;
    ana.fill("Schedule", "30 25 * * *").await;
    ana.click("Save").await;
    ana.sees("The plan is not saved.").await;
    ana.fill("Schedule", "30 2 * * *").await;
    ana.fill("Time zone", "Asia/Tokyo").await;
    ana.sees("02:30 JST").await;
    ana.click("Save").await;
    ana.is_at("/plans/night").await;
    let written = "select:\n  tags:\n    - smoke\nautomated: true\nschedule: 30 2 * * *\ntimezone: Asia/Tokyo\n";
    assert_eq!(site.project.read("_plans/night.yaml").replace('"', ""), written);

    ana.sees("created by Ana").await;
    let theirs = "# Ben's\nselect: {tags: smoke}\nautomated: yes # keep\nowner: Ben\n";
    site.project.write("_plans/night.yaml", theirs);
    ana.fill("Title", "Nightly").await;
    ana.click("Save").await;
    ana.sees("Someone changed this plan").await;
    ana.sees_value("Title", "Nightly").await;
    assert_eq!(site.project.read("_plans/night.yaml"), theirs);

    ana.evaluate("document.querySelector('#unsaved').hidden = true").await;
    ana.open(&site.url("/plans/night")).await;
    ana.select("Environment", "demo").await;
    ana.click("Save").await;
    ana.sees("edited by Ana").await;
    assert_eq!(site.project.read("_plans/night.yaml"), theirs.replace("owner", "environment: demo\nowner"));
    ana.click("Run now").await;
    eventually(async || site.api("Vic").get("/api/runs/1").await.text.contains("\"status\":\"done\"")).await;
    ana.sees("3 manual cases left out").await;
    ana.click("Run by hand").await;
    ana.sees("night, by hand").await;
    assert_eq!(site.api("Vic").get("/api/runs/2").await.json()["total"], 3);
}
