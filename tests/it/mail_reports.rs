//! Reports by mail, from the server and from the command line.

use serde_json::json;

use crate::support::TempProject;
use crate::support::browser::Tab;
use crate::support::site::{TestSite, eventually};
use crate::support::smtp::{SENDER, Smtp};

const FAILING: &str =
    "title: \"<b>Größe</b>\\nBcc: eve@example.com\"\nsteps:\n  - expect_text: Goodbye\n    timeout: 200ms\n";
const PASSING: &str = "steps:\n  - expect_text: Hello\n";
const FILES: [(&str, &str); 4] = [
    ("casebook.yaml", "environments:\n  demo:\n    site: _site\n"),
    ("_site/index.html", "<h1>Hello</h1>"),
    ("bad.yaml", FAILING),
    ("good.yaml", PASSING),
];

#[tokio::test]
async fn a_report_shows_the_failing_step_with_its_picture_and_a_refusal_shows_on_the_run() {
    let smtp = Smtp::plain();
    let site = smtp.site(&FILES, &[]);
    let ana = site.api("Ana");
    assert_eq!(ana.post("/api/runs", json!({"files": ["."], "mail_to": ["qa"]})).await.status, 400);
    let run = ana.run(json!({"files": ["."], "mail_to": ["nobody@example.com", "lead@example.com"]})).await;
    assert_eq!(run["id"], 1);
    let mail = smtp.mail(1).await;
    assert_eq!(mail.to, ["lead@example.com"]);
    assert_eq!(mail.subject, "Failed: All cases on demo: 1 failed, 1 passed (1 new)");
    assert!(mail.text.contains("Goodbye") && mail.link() == site.url("/runs/1"), "{}", mail.text);

    let (name, picture) = mail.pictures.first_key_value().unwrap();
    let html = mail.html.replace(&format!("cid:{name}"), &format!("data:image/jpeg;base64,{picture}"));
    let client = Tab::at("about:blank").await;
    client.evaluate(&format!("document.write({}); document.close()", json!(html))).await;
    eventually(async || client.evaluate("document.images[0].naturalWidth > 0").await == true).await;
    assert!(client.evaluate("document.body.innerText").await.as_str().unwrap().contains("<b>Größe</b>"));

    let ben = site.browser("Ben", "/runs/1").await;
    ben.sees("The report could not be mailed to nobody@example.com.").await;
    ben.sees("No such mailbox").await;
    let refused = &ana.get("/api/runs/1").await.json()["mail"][1];
    assert!(
        refused["state"] == "failed" && refused["error"].as_str().unwrap().contains("No such mailbox"),
        "{refused}"
    );
    ben.click("Mail this report").await;
    ben.click("Send").await;
    ben.sees("Mailed to ben@example.com, lead@example.com").await;
    assert_eq!(smtp.mail(2).await.to, ["ben@example.com"]);

    let group = ana.get("/api/runs/1/triage").await.json()["groups"][0]["group"].as_str().unwrap().to_owned();
    ana.put(&format!("/api/runs/1/triage/{group}"), "*", &json!({"cause": "product_bug", "jira": "DEV-7"}))
        .await
        .json();
    let again = json!({"files": ["."], "mail_to": ["lead@example.com"]});
    ana.run(again.clone()).await;
    let known = smtp.mail(3).await;
    assert!(known.subject.ends_with("1 failed, 1 passed (none new)") && known.pictures.is_empty(), "{}", known.subject);
    assert!(known.text.contains("KNOWN FAILURES (1)") && known.text.contains("product bug, DEV-7"), "{}", known.text);
    let until = (chrono::Utc::now() + chrono::TimeDelta::days(3)).date_naive();
    ana.put("/api/tests/bad.yaml/quarantine", "*", &json!({"reason": "Flaky", "until": until})).await;
    ana.run(again).await;
    assert_eq!(smtp.mail(4).await.subject, "Warning: All cases on demo: 1 passed, 1 quarantined (none new)");
}

#[tokio::test]
async fn a_plan_mails_on_failure_or_on_change() {
    let smtp = Smtp::plain();
    let site = smtp.site(&FILES, &[]);
    let ana = site.api("Ana");
    for (occasion, case, state) in [
        ("change", FAILING, "sent"),
        ("change", FAILING, "unneeded"),
        ("failure", FAILING, "sent"),
        ("change", PASSING, "sent"),
        ("failure", PASSING, "unneeded"),
    ] {
        site.project.write("bad.yaml", case);
        site.project.write(
            "_plans/p.yaml",
            format!("select: {{paths: bad.yaml}}\nmail_to: a@example.com\nmail_when: {occasion}\n"),
        );
        let route = format!("/api/runs/{}/mail", ana.run(json!({"plan": "p"})).await["id"]);
        eventually(async || ana.get(&route).await.json()["mail"][0]["state"] != "waiting").await;
        assert_eq!(ana.get(&route).await.json()["mail"][0]["state"], state, "{occasion}");
    }
    assert_eq!(smtp.received().len(), 3);
}

#[tokio::test]
async fn an_admin_sets_up_a_server_with_a_company_authority_and_sees_its_real_errors() {
    let (smtp, mut site) = (Smtp::with("starttls", Some("p@ss/w#rd %41")), TestSite::with(&FILES));
    let refused = site.api("Ana").post("/api/runs", json!({"files": ["."], "mail_to": ["a@example.com"]})).await;
    assert!(refused.status == 400 && refused.text.contains("No mail server"), "{refused:?}");

    let ada = site.browser("Ada", "/settings/mail").await;
    let port = smtp.port.to_string();
    for (label, text) in [("Host", "127.0.0.1"), ("Port", &port), ("Username", "qa"), ("Password", "wrong")] {
        ada.fill(label, text).await;
    }
    ada.click("Test").await;
    ada.sees("invalid peer certificate: UnknownIssuer").await;
    ada.fill("CA file", &smtp.ca_file()).await;
    ada.click("Test").await;
    ada.sees("Authentication credentials invalid").await;
    ada.fill("Password", "p@ss/w#rd %41").await;
    ada.click("Save").await;
    ada.sees("Saved.").await;

    site.restart(nix::sys::signal::Signal::SIGTERM, |_| {});
    let api = site.api("Ada");
    assert_eq!(api.post("/api/settings/mail/test", json!({"to": ["ada@example.com"]})).await.status, 204);
    assert_eq!(smtp.mail(1).await.subject, "Casebook can send mail");
    site.sql("DO $$ BEGIN ASSERT NOT EXISTS (SELECT FROM settings WHERE value::text LIKE '%w#rd%'); END $$");
    assert!(!api.get("/settings/mail").await.text.contains("w#rd"));
    let mut settings = api.get("/api/settings/mail").await.json();
    assert!(settings.get("password").is_none());
    assert_eq!(api.put("/api/settings/mail", "*", &settings).await.status, 204);
    settings["host"] = json!("localhost");
    assert!(api.put("/api/settings/mail", "*", &settings).await.text.contains("Enter the password"));
}

#[test]
fn the_command_line_mails_without_postgres_and_says_when_it_cannot() {
    let (mut smtp, project) = (Smtp::with("tls", None), TempProject::with(&FILES));
    let variables = [
        ("CASEBOOK_SMTP_URL", smtp.url()),
        ("CASEBOOK_MAIL_FROM", SENDER.into()),
        ("CASEBOOK_SMTP_CA_FILE", smtp.ca_file()),
    ];
    let run = |case: &str, to: &str| {
        let mut command = project.command(&["run", case, "--mail-to", to, "--report", "_report"]);
        command.envs(variables.clone()).output().unwrap().status.code().unwrap()
    };
    assert_eq!(run("bad.yaml", "a@example.com, b@example.com"), 1);
    let mail = smtp.received().remove(0);
    assert_eq!(mail.subject, "Failed: <b>Größe</b> Bcc: eve@example.com on demo: 1 failed");
    assert_eq!((mail.to.len(), mail.pictures.len()), (2, 1));
    assert_eq!((run("good.yaml", "a@example.com"), run("good.yaml", "a")), (0, 2));
    smtp.stop();
    assert_eq!((run("good.yaml", "a@example.com"), run("bad.yaml", "a@example.com")), (3, 1));
}
