use crate::support::browser::Tab;
use crate::support::site::{Api, PASSWORD};
use crate::support::smtp::Smtp;
use crate::support::visitor::Visitor;

async fn shown_once(tab: &Tab) -> String {
    tab.sees("Copy").await;
    tab.evaluate("document.querySelector('.shown-once input').value").await.as_str().unwrap().to_owned()
}

#[tokio::test]
async fn someone_is_invited_makes_a_key_changes_their_password_and_is_disabled() {
    let smtp = Smtp::plain();
    let site = smtp.site(&[("a.yaml", "title: First\n")], &[]);
    let ada = site.browser("Ada", "/settings/users").await;
    ada.click("Invite").await;
    ada.fill("Username", "ana").await;
    ada.fill("Email", "cleo@example.com").await;
    ada.click("Send invitation").await;
    ada.sees("There is a user named ana already.").await;
    ada.fill("Username", "Cleo").await;
    ada.click("Send invitation").await;
    let link = shown_once(&ada).await;
    assert!(link.starts_with(&site.url("/password?token=")));
    assert_eq!(smtp.mail(1).await.link(), link);
    ada.click("Done").await;
    ada.sees("invited").await;

    let cleo = Tab::at(&link).await;
    cleo.fill("New password", PASSWORD).await;
    cleo.click("Save and sign in").await;
    cleo.sees("First").await;
    let elsewhere = Visitor::of(&site.server.url, &[]);
    assert_eq!(elsewhere.sign_in("Cleo", PASSWORD).await.status, 303);
    cleo.click("Settings").await;
    cleo.fill("Current password", PASSWORD).await;
    cleo.fill("New password", "battery staple").await;
    cleo.click("Change password").await;
    cleo.sees("Your password is changed").await;
    assert_eq!(elsewhere.name().await, None);
    cleo.fill("Name of the key", "<b>Nightly</b>").await;
    cleo.click("Create key").await;
    let script = Api::new(&site.server.url, Some(&shown_once(&cleo).await));
    assert_eq!(script.get("/api/account").await.json()["role"], "editor");

    ada.click("Manage Cleo").await;
    ada.sees("<b>Nightly</b>").await;
    ada.click("Revoke").await;
    ada.click("Revoke key").await;
    ada.sees_no("<b>Nightly</b>").await;
    assert_eq!(script.get("/api/account").await.status, 401);
    ada.click("Disable").await;
    ada.click("Disable account").await;
    ada.sees_no("Send reset link").await;
    cleo.open(&link).await;
    cleo.sees("This link has been used").await;
    cleo.open(&site.url("/cases")).await;
    cleo.is_at("/login").await;

    ada.click("Audit").await;
    ada.sees("user disabled").await;
    ada.select("Event", "user invited").await;
    ada.click("Filter").await;
    ada.sees_no("From 127.0.0.1").await;
    ada.sees("Cleo as editor").await;
}
