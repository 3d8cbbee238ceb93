//! The form, the source, conflicts and drafts.

use casebook::browser::Target;
use serde_json::json;

use super::{add_step, count, of_step, use_tool};
use crate::support::site::{TestSite, eventually, sign_in};

const CASE: &str = "\
# The header stays.
id: C7
title: 'Log in'   # short
created_by: Importer
x-team: {name: web, size: 3}
preconditions: |
  Nobody is signed in
steps:
  # About opening.
  - open: /login
  # About the code.
  - fill: Code
    value: 00005
    retry_hint: slow   # unknown to the form
  - type: nav
    nav_action: sidebar
    nav_target: Devices
  - |-
    Look around,
    then leave
";

#[tokio::test]
async fn a_save_touches_only_what_was_edited() {
    let crlf = CASE.replace('\n', "\r\n");
    let site = TestSite::with(&[("c.yaml", &crlf)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.sees("Created by Importer").await;
    tab.sees_value("Value of retry_hint", "slow").await;
    tab.press("Control+s").await;
    tab.sees("Nothing had changed").await;
    assert_eq!((site.project.read("c.yaml"), site.api("Ana").history("c.yaml").await.len()), (crlf, 1));

    tab.fill("Title", "Sign in").await;
    tab.fill("Type", "Chaos").await;
    tab.fill("Tags", "smoke, web").await;
    tab.fill(of_step(2, "Value"), "00006").await;
    tab.fill(of_step(3, "Target"), "Reports").await;
    use_tool(&tab, 2, "Move up").await;
    tab.fill("Value of x-team", "name: web\nsize: 4").await;
    tab.click("Add a key").await;
    tab.fill("css=.extra:last-of-type [name='extra.key']", "estimate").await;
    tab.fill("css=.extra:last-of-type [name='extra.value']", "5m").await;
    tab.fill("Bug reference for this save", "DEV-9").await;
    tab.click("Save").await;
    tab.sees("Last edited by Ana").await;
    tab.sees("title: Log in → Sign in").await;
    tab.sees("DEV-9").await;
    tab.sees(Target::from("Sign in").within("css=#rows")).await;
    let opening = "  # About opening.\n  - open: /login\n";
    let expected = (CASE.replace(opening, "").replace("  - type: nav", &format!("{opening}  - type: nav")))
        .replace("'Log in'   # short", "'Sign in'   # short\ntype: Chaos\ntags:\n  - smoke\n  - web")
        .replace("00005", "00006")
        .replace("Devices", "Reports")
        .replace("size: 3", "size: 4");
    assert_eq!(site.project.read("c.yaml"), format!("{expected}estimate: 5m\n").replace('\n', "\r\n"));
}

#[tokio::test]
async fn an_invalid_save_names_the_step_and_keeps_the_typing() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.fill("Title", "<b>Typed</b> \"text\"").await;
    add_step(&tab, "click", &[""]).await;
    tab.click("Save & Run").await;
    tab.sees("step 5: click has no label").await;
    tab.sees_value("Title", "<b>Typed</b> \"text\"").await;
    assert_eq!(
        (count(&tab, ".step:nth-child(5) [aria-invalid]").await, site.project.read("c.yaml").as_str()),
        (1, CASE)
    );

    tab.fill(of_step(5, "Label"), "Go").await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    tab.sees(Target::from("<b>Typed</b> \"text\"").within("css=#rows")).await;
    assert!(site.project.read("c.yaml").ends_with("    then leave\n  - click: Go\n"));
}

#[tokio::test]
async fn edits_of_different_fields_merge_and_a_real_conflict_shows_both() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    let (ana, ben) = (site.browser("Ana", "/cases/c.yaml").await, site.browser("Ben", "/cases/c.yaml").await);
    ben.fill("Section", "Access").await;
    ana.fill(of_step(1, "Address"), "/start").await;
    ana.click("Save").await;
    ben.sees("This file has changed since you opened it").await;
    ben.click("Save").await;
    ben.sees("together with changes that were made meanwhile").await;
    let merged = CASE.replace("/login", "/start").replace("# short\n", "# short\nsection: Access\n");
    assert_eq!(site.project.read("c.yaml"), merged);

    ana.sees_value("Section", "Access").await;
    ben.fill("Title", "Log in twice").await;
    ben.fill("Priority", "Low").await;
    ana.fill("Title", "Log in with SSO").await;
    ana.click("Save").await;
    ana.sees("Saved.").await;
    ben.click("Save").await;
    ben.sees("Ana changed this case after you opened it.").await;
    for text in ["Log in twice", "Log in with SSO"] {
        ben.sees(Target::from(text).within("css=.conflicts")).await;
    }
    ben.sees_value("Title", "Log in twice").await;
    assert_eq!(site.project.read("c.yaml"), merged.replace("Log in", "Log in with SSO"));

    // A choice holds only for what was shown.
    site.project.write("c.yaml", merged.replace("Log in", "Pulled"));
    ben.click("Save with mine").await;
    ben.sees("This case was changed on disk after you opened it.").await;
    ben.click("Save with theirs").await;
    ben.sees_value("Title", "Pulled").await;
    assert_eq!(
        site.project.read("c.yaml"),
        merged.replace("Log in", "Pulled").replace("Access\n", "Access\npriority: Low\n")
    );
}

#[tokio::test]
async fn unsaved_edits_are_guarded_and_survive_a_reload_and_an_expired_login() {
    let site = TestSite::with(&[("c.yaml", CASE), ("d.yaml", "title: Other\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.fill("Title", "Half done").await;
    add_step(&tab, "press", &["Enter"]).await;
    for leaving in ["Other", "Runs"] {
        tab.click(leaving).await;
        tab.sees("Leave this case without saving your edits?").await;
        tab.click("Cancel").await;
    }

    tab.open(&site.url("/cases/c.yaml")).await;
    tab.sees("These are your unsaved edits from earlier.").await;
    tab.sees_value("Title", "Half done").await;

    site.sql("UPDATE logins SET expires_at = now()");
    tab.fill("Section", "Late").await;
    tab.click("Save").await;
    sign_in(&tab, "Ana").await;
    tab.sees_value("Section", "Late").await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    let saved = site.project.read("c.yaml");
    assert!(
        saved.contains("'Half done'") && saved.contains("section: Late") && saved.ends_with("- press: Enter\n"),
        "{saved}"
    );

    tab.fill("Title", "Regretted").await;
    tab.click("Other").await;
    tab.click("Discard edits").await;
    tab.is_at("/cases/d.yaml").await;
    tab.click("Half done").await;
    tab.sees_value("Title", "Half done").await;
    tab.sees_no("unsaved edits").await;
}

#[tokio::test]
async fn typing_outlives_the_deletion_of_its_case() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.fill("Title", "Rescued").await;
    site.api("Ben").delete("/api/tests/c.yaml").await.json();
    tab.click("Save").await;
    tab.sees("was moved or deleted after you opened it").await;
    tab.click("Save").await;
    tab.sees("Created.").await;
    assert_eq!(site.project.read("c.yaml"), CASE.replace("Log in", "Rescued"));
}

#[tokio::test]
async fn a_broken_file_is_listed_with_its_error_and_repaired_as_text() {
    let site =
        TestSite::with(&[("broken.yaml", "\ntitle: Mended\r\nsteps:\r\n  - click: [Save\r\n"), ("c.yaml", CASE)]);
    let tab = site.browser("Ana", "/cases").await;
    assert_eq!(count(&tab, "#rows .fault").await, 1);
    tab.click(Target::from("css=[data-path='broken.yaml'] > a")).await;
    tab.sees("This file cannot run as it is.").await;
    tab.fill("Source", "\ntitle: Mended\nsteps:\n  - clik: Save\n").await;
    tab.click("Save").await;
    tab.sees("Line 4: step 1: there is no verb clik").await;
    tab.sees_value("Source", "\ntitle: Mended\nsteps:\n  - clik: Save\n").await;
    tab.fill("Source", "\ntitle: Mended\nsteps:\n  - click: Save\n").await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    assert_eq!(site.project.read("broken.yaml"), "\ntitle: Mended\r\nsteps:\r\n  - click: Save\r\n");
    eventually(async || count(&tab, "#rows .fault").await == 0).await;
    tab.click("Form").await;
    tab.sees_value(of_step(1, "Label"), "Save").await;
}

#[tokio::test]
async fn an_ai_step_has_its_words_on_its_first_line() {
    let site = TestSite::with(&[("c.yaml", "steps:\n  - type: ai_step\n    action: Pay\n")]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.fill(Target::from("css=.step .words textarea"), "Pay twice").await;
    tab.click("Save").await;
    tab.sees("Saved.").await;
    assert_eq!(site.project.read("c.yaml"), "steps:\n  - type: ai_step\n    action: Pay twice\n");
}

#[tokio::test]
async fn an_edit_on_disk_shows_in_an_open_page() {
    let site = TestSite::with(&[("c.yaml", CASE)]);
    let tab = site.browser("Vic", "/cases/c.yaml").await;
    site.project.write("c.yaml", CASE.replace("Log in", "From an editor"));
    site.project.write("twin.yaml", "id: C7\ntitle: Twin\n");
    tab.sees_value("Title", "From an editor").await;
    tab.sees("Last edited on disk").await;
    tab.sees(Target::from("duplicate id").within("Twin")).await;
    assert_eq!(site.api("Vic").get("/api/tests?q=twin").await.json()["total"], json!(1));
}

#[tokio::test]
async fn a_merge_keeps_comments_and_keys_on_their_steps_and_follows_a_move() {
    let step = |name: &str| format!("  # why {name}\n  - click: {name} # tail {name}\n");
    let case = |title: &str, steps: &[&str]| format!("title: {title}\nsteps:\n{}", steps.concat());
    let (a, b, c) = (step("A"), step("B"), step("C"));
    let site = TestSite::with(&[("c.yaml", &case("One", &[&a, &b, &c]))]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.hover(of_step(1, "Verb")).await.unwrap();
    tab.select(of_step(1, "Verb"), "Plain English").await;
    tab.sees_value(of_step(1, "Action"), "").await;
    tab.select(of_step(1, "Verb"), "Hover").await;
    tab.sees_value(of_step(1, "Label"), "A").await;
    tab.fill(of_step(1, "Label"), "Z").await;
    use_tool(&tab, 1, "Move down").await;
    let scoped = format!("{c}    in: row\n");
    site.project.write("c.yaml", case("Two", &[&a, &b, &scoped]));
    site.api("Ben").post("/api/tests/c.yaml/move", json!({"to": "sub/c.yaml"})).await.json();
    tab.click("Save").await;
    tab.is_at("/cases/sub/c.yaml").await;
    let hover = a.replace("click: A", "hover: Z");
    assert_eq!(site.project.read("sub/c.yaml"), case("Two", &[&b, &hover, &scoped]));

    // By lines alone, their new key would end up under the step before.
    tab.click("Source").await;
    tab.fill("Source", &case("Two", &[&b, &hover])).await;
    let theirs = case("Two", &[&b, &hover, &format!("{scoped}    continue_on_error: true\n")]);
    site.project.write("sub/c.yaml", &theirs);
    tab.click("Save").await;
    tab.sees(Target::from("step 3").within("css=.conflicts")).await;
    assert_eq!(site.project.read("sub/c.yaml"), theirs);
}

#[tokio::test]
async fn a_case_of_200_steps_is_edited_at_its_end() {
    let steps: String = (1..=200).map(|number| format!("  - click: Button {number}\n")).collect();
    let site = TestSite::with(&[("c.yaml", &format!("steps:\n{steps}"))]);
    site.project.write("latin.yaml", b"\xef\xbb\xbftitle: A\nsteps:\n  - expect_no_text: M\xfcller\n");
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    tab.evaluate("document.querySelector('.step:last-child').scrollIntoView()").await;
    tab.fill(of_step(200, "Label"), "Last").await;
    tab.press("Control+s").await;
    tab.sees("Saved.").await;
    assert_eq!(tab.evaluate("document.activeElement.value").await, "Last");
    assert_eq!(site.project.read("c.yaml"), format!("steps:\n{}", steps.replace("Button 200", "Last")));

    // A character that could not be read is never saved as a stand-in.
    tab.open(&site.url("/cases/latin.yaml")).await;
    tab.fill("Source", "title: B\nsteps:\n  - expect_no_text: M\u{fffd}ller\n").await;
    tab.click("Save").await;
    tab.sees("Nothing was saved.").await;
    tab.sees("Line 3: this is not UTF-8 text").await;
}
