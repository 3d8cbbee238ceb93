use reqwest::Method;
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::site::{Answer, Api, PASSWORD, TestSite, eventually, with_input};
use crate::support::smtp::Smtp;
use crate::support::visitor::Visitor;

const CASE: (&str, &str) = ("a.yaml", "title: First\n");
const NEW_PASSWORD: &str = "battery staple";
// The ids of the people that every site has.
const ADA: i64 = 1;
const ANA: i64 = 2;
const BEN: i64 = 3;

async fn change(admin: &Api, id: i64, change: Value) -> Answer {
    Answer::of(admin.request(Method::PATCH, &format!("/api/users/{id}")).json(&change)).await
}

async fn choose(site: &TestSite, link: &str) -> u16 {
    let token = link.split_once("token=").unwrap().1;
    site.nobody().post("/api/password", json!({"token": token, "password": NEW_PASSWORD})).await.status
}

/// Oldest first, each as `Ada: user disabled: Ana`.
async fn audit(site: &TestSite, query: &str) -> Vec<String> {
    let log = site.api("Ada").get(&format!("/api/audit?{query}")).await.json();
    let line = |event: &Value| ["user", "action", "subject"].map(|key| event[key].as_str().unwrap_or("-")).join(": ");
    log["events"].as_array().unwrap().iter().rev().map(line).collect()
}

#[tokio::test]
async fn a_change_of_role_and_disabling_apply_at_once() {
    let site = TestSite::with(&[CASE]);
    let (ada, ana, browser) = (site.api("Ada"), site.api("Ana"), Visitor::of(&site.server.url, &[]));
    browser.sign_in("Ana", PASSWORD).await;
    assert_eq!(change(&ada, ANA, json!({"role": "viewer"})).await.json()["role"], "viewer");
    assert_eq!(ana.delete("/api/tests/a.yaml").await.status, 403);
    assert_eq!(browser.get("/cases/new").await.status, 403);
    assert_eq!(change(&ada, ANA, json!({"disable": true})).await.status, 400);

    let link = ada.post(&format!("/api/users/{ANA}/link"), json!({})).await.json();
    assert_eq!(link["mailed_to"], Value::Null);
    change(&ada, ANA, json!({"disabled": true})).await.json();
    assert_eq!((ana.get("/api/tests").await.status, browser.name().await), (401, None));
    assert!(browser.sign_in("Ana", PASSWORD).await.text.contains("is disabled"));
    change(&ada, ANA, json!({"disabled": false})).await.json();
    assert_eq!((ana.get("/api/tests").await.status, browser.name().await), (200, None));
    assert_eq!(choose(&site, link["link"].as_str().unwrap()).await, 403);

    assert_eq!(
        audit(&site, "q=ADA&limit=4").await,
        [
            "Ada: role changed: Ana from editor to viewer",
            "Ada: password link made: Ana",
            "Ada: user disabled: Ana",
            "Ada: user enabled: Ana"
        ]
    );
    assert_eq!(audit(&site, "action=signed+in").await, ["Ana: signed in: From 127.0.0.1"]);
    assert_eq!(audit(&site, "before=2").await, ["-: user added: Ada as admin"]);
    assert!(audit(&site, "q=%25").await.is_empty());
}

#[tokio::test]
async fn work_that_waits_in_a_queue_ends_with_its_user_s_right_to_it() {
    let mut site = TestSite::with(&[("a.yaml", "title: First\nsteps:\n  - expect_text: Hello\n")]);
    let ana = site.api("Ana");
    let job = ana.post("/api/bulk", json!({"files": ["a.yaml"], "action": "add_tag", "value": "smoke"})).await.json();
    let run = ana.run(json!({"files": ["a.yaml"]})).await;
    site.server.stop(nix::sys::signal::Signal::SIGTERM);
    site.sql("UPDATE jobs SET status = 'queued', done = 0, changed = 0");
    site.sql("UPDATE runs SET status = 'queued'");
    site.sql("UPDATE run_cases SET verdict = NULL");
    site.sql("UPDATE users SET disabled = true WHERE name = 'Ana'");
    site.restart(nix::sys::signal::Signal::SIGTERM, |project| project.write("a.yaml", CASE.1));
    for route in [format!("/api/bulk/{}", job["id"]), format!("/api/runs/{}", run["id"])] {
        eventually(async || site.api("Ada").get(&route).await.json()["status"] == "done").await;
        let ended = site.api("Ada").get(&route).await.text;
        assert!(ended.contains("The account Ana is disabled"), "{ended}");
    }
    assert_eq!(site.project.read("a.yaml"), CASE.1);
}

#[tokio::test]
async fn the_last_admin_stays_even_when_two_step_down_at_once() {
    let site = TestSite::with(&[]);
    let (ada, ben) = (site.api("Ada"), site.api("Ben"));
    ada.post("/api/users", json!({"name": "Yet to come", "role": "admin"})).await.json();
    for removal in [json!({"role": "editor"}), json!({"disabled": true})] {
        assert_eq!(change(&ada, ADA, removal).await.status, 409);
    }
    for round in 0..10 {
        site.sql(&format!("UPDATE users SET role = 'admin' WHERE id IN ({ADA}, {BEN})"));
        let (first, second) = if round % 2 == 0 { (ADA, BEN) } else { (BEN, ADA) };
        let demotion = || json!({"role": "viewer"});
        let (one, other) = tokio::join!(change(&ada, first, demotion()), change(&ben, second, demotion()));
        assert!((one.status == 200) != (other.status == 200), "{one:?} {other:?}");
    }
}

#[tokio::test]
async fn keys_are_shown_once_and_revoked_by_their_owner_or_an_admin() {
    let site = TestSite::with(&[]);
    let (ana, keys) = (site.api("Ana"), format!("/api/users/{ANA}/keys"));
    assert_eq!(ana.post("/api/account/keys", json!({"name": " "})).await.status, 400);
    let made = ana.post("/api/account/keys", json!({"name": "Nightly"})).await.json();
    let (key, id) = (made["key"].as_str().unwrap(), &made["id"]);
    assert_eq!(ana.get("/api/account/keys").await.json()["keys"][1]["used_at"], Value::Null);
    let script = Api::new(&site.server.url, Some(key));
    assert_eq!(script.get("/api/account").await.json()["name"], "Ana");
    let listed = site.api("Ada").get(&keys).await;
    assert!(listed.json()["keys"][1]["used_at"].is_string() && !listed.text.contains(key));

    assert_eq!(site.api("Ben").delete(&format!("/api/account/keys/{id}")).await.status, 404);
    assert_eq!(site.api("Ada").delete(&format!("{keys}/{id}")).await.status, 204);
    assert_eq!(script.get("/api/account").await.status, 401);
    assert_eq!(
        audit(&site, "q=nightly").await,
        ["Ana: key created: “Nightly” of Ana", "Ada: key revoked: “Nightly” of Ana"]
    );
}

#[tokio::test]
async fn a_forgotten_password_is_reset_once_by_mail_and_tells_strangers_nothing() {
    let smtp = Smtp::plain();
    let site = smtp.site(&[], &[]);
    let forgot = async |who: &str| {
        let answer = Answer::of(site.nobody().request(Method::POST, "/forgot").form(&[("who", who)])).await;
        (answer.status, answer.text)
    };
    let browser = Visitor::of(&site.server.url, &[]);
    browser.sign_in("Ana", PASSWORD).await;
    assert_eq!(forgot("nobody@example.com").await, forgot("ANA@example.com").await);
    let mail = smtp.mail(1).await;
    assert_eq!(mail.to, ["ana@example.com"]);
    assert_eq!(site.nobody().get(mail.link().strip_prefix(&site.server.url).unwrap()).await.status, 200);
    let (one, other) = tokio::join!(choose(&site, mail.link()), choose(&site, mail.link()));
    assert_eq!((one.min(other), one.max(other)), (204, 403));
    assert_eq!(browser.name().await, None);
    assert_eq!(browser.sign_in("Ana", PASSWORD).await.status, 401);
    assert_eq!(browser.sign_in("Ana", NEW_PASSWORD).await.status, 303);

    assert_eq!(site.nobody().post("/api/password/forgot", json!({"who": "ben"})).await.status, 204);
    let mail = smtp.mail(2).await;
    site.sql("UPDATE password_links SET expires_at = now()");
    assert_eq!(choose(&site, mail.link()).await, 403);

    let email = async |body| site.api("Ben").put("/api/account/email", "", &body).await.status;
    assert_eq!(email(json!({"email": "b@example.com", "password": "a guess"})).await, 400);
    assert_eq!(email(json!({"email": "b@example.com\nBcc: c@example.com", "password": PASSWORD})).await, 400);
    assert_eq!(email(json!({"email": "b@example.com", "password": PASSWORD})).await, 200);
    site.api("Ada").post(&format!("/api/users/{BEN}/link"), json!({})).await.json();
    assert_eq!(smtp.mail(3).await.to, ["b@example.com"]);
}

#[tokio::test]
async fn wrong_passwords_are_slowed_down_without_locking_the_user_out() {
    let site = TestSite::serving(TempProject::with(&[]), &["--forwarding-proxy", "127.0.0.1"]);
    let from = |last: u8| Visitor::of(&site.server.url, &[("X-Forwarded-For", &format!("192.0.2.{last}"))]);
    let until_slowed = async |visitor: &dyn Fn(u8) -> Visitor, name: &str| {
        for attempt in 0..60 {
            if visitor(attempt).sign_in(name, "a wrong one").await.status == 429 {
                return attempt;
            }
        }
        panic!("{name} was never slowed down");
    };
    for name in ["Ana", "No such user"] {
        assert!((5..8).contains(&until_slowed(&|_| from(1), name).await));
    }
    assert!(from(1).sign_in("ANA", PASSWORD).await.text.contains("too many tries"));
    let own_browser = from(2);
    assert_eq!(own_browser.sign_in("Ana", PASSWORD).await.status, 303);

    // Tries from many addresses hold new browsers back, but not one that has signed in before.
    until_slowed(&|attempt| from(100 + attempt), "Ana").await;
    assert_eq!(own_browser.sign_in("Ana", PASSWORD).await.status, 303);
    assert_eq!(from(3).sign_in("Ben", PASSWORD).await.status, 303);
    assert_eq!(audit(&site, "q=unknown&limit=1").await, ["-: sign-in refused: An unknown name, from 192.0.2.1"]);
}

#[tokio::test]
async fn the_command_line_is_the_way_back_in() {
    let site = TestSite::with(&[]);
    change(&site.api("Ada"), ANA, json!({"disabled": true})).await.json();
    let casebook = |arguments: &[&str]| {
        let mut command = site.project.command(arguments);
        command.env("DATABASE_URL", &site.database_url);
        command
    };
    assert!(with_input(casebook(&["user", "password", "ana"]), NEW_PASSWORD).status.success());
    assert!(!casebook(&["user", "role", "Ada", "viewer"]).output().unwrap().status.success());
    assert!(casebook(&["user", "role", "Ana", "admin"]).output().unwrap().status.success());
    let browser = Visitor::of(&site.server.url, &[]);
    browser.sign_in("Ana", NEW_PASSWORD).await;
    assert_eq!(browser.get("/settings/users").await.status, 200);
}
