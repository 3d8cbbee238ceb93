//! No step holds a password, and every text means what was typed.

use casebook::author::recording::{Journey, Outset, Recording, Seat};
use casebook::browser::record::Gesture;
use casebook::case::Node;
use casebook::run::{PlanOptions, Secrets};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::desk::{Desk, rows};
use crate::support::{TempProject, path};

fn password(label: &str, value: &str) -> Gesture {
    Gesture { is_masked: true, ..Gesture::new("fill", label).with("value", value) }
}

fn steps_of(journey: &Journey) -> Value {
    Node::list(journey.written().steps.into_iter().map(|step| step.node)).to_json()
}

#[test]
fn a_known_password_keeps_its_name_and_each_other_gets_one() {
    let known: Secrets = [("PASSWORD".to_owned(), "known one".to_owned())].into_iter().collect();
    let mut journey = Journey::new(&known, "");
    for gesture in [
        password("Password", "known one"),
        password("Password", "test"),
        password("Again", "test"),
        password("css=#p", "1"),
        Gesture::new("fill", "API key").with("value", "k-123456"),
        Gesture::new("click", "Latest test 1"),
        Gesture::new("open", "/?p=known%20one"),
    ] {
        journey.add(gesture);
    }
    let expected = json!([
        {"fill": "Password", "value": "${secrets.PASSWORD}"},
        {"fill": "Password", "value": "${secrets.PASSWORD_2}"},
        {"fill": "Again", "value": "${secrets.PASSWORD_2}"},
        {"fill": "css=#p", "value": "${secrets.PASSWORD_3}"},
        {"fill": "API key", "value": "${secrets.API_KEY}"},
        {"click": "Latest ${secrets.PASSWORD_2} 1"},
        {"open": "/?p=•••"},
    ]);
    assert_eq!(steps_of(&journey), expected);
    assert_eq!(journey.written().new_secrets.len(), 3);
}

#[test]
fn a_password_stays_a_secret_when_its_own_step_has_gone() {
    let known: Secrets = [("UNUSED".to_owned(), "never typed".to_owned())].into_iter().collect();
    let mut journey = Journey::new(&known, "");
    let [removed, corrected, idle] = [("PIN", "hunter22"), ("Token", "first-try"), ("Old", "typo-typo")]
        .map(|(label, value)| password(label, value));
    let echo = Gesture::new("expect_text", "hunter22, first-try");
    for gesture in [removed.clone(), corrected.clone(), idle.clone(), echo, corrected.with("value", "")] {
        journey.add(gesture);
    }
    [removed.id, idle.id].iter().for_each(|id| journey.remove(id));
    let kept = serde_json::to_string(&journey.to_keep()).unwrap();
    assert!(!kept.contains("never typed"));
    let journey: Journey = serde_json::from_str(&kept).unwrap();
    let expected = json!([{"fill": "Token", "value": ""}, {"expect_text": "${secrets.PIN}, ${secrets.TOKEN}"}]);
    assert_eq!((steps_of(&journey), journey.written().new_secrets.len()), (expected, 2));
}

#[test]
fn a_password_in_the_first_address_becomes_a_secret_and_is_still_opened() {
    let outset = Outset::new(path("c.yaml"), Node::empty_map(), None, "https://qa:hunter22@shop.test/a").unwrap();
    let recording = Recording::new(outset, Seat::Window, &Secrets::default(), "", CancellationToken::new());
    let written = recording.written();
    assert_eq!(written.steps[0].node.to_json(), json!({"open": "https://qa:${secrets.PASSWORD}@shop.test/a"}));
    assert_eq!(written.new_secrets, [("PASSWORD".to_owned(), "hunter22".to_owned())]);
    let project = TempProject::with(&[]);
    let plan = recording.plan(&project.open(), &PlanOptions::default()).unwrap();
    let opening = &plan.cases[0].steps[0].summary;
    assert!(opening.contains("shop.test/a") && !opening.contains("secrets."), "{opening}");
}

#[test]
fn a_very_short_secret_is_named_only_where_it_was_given_as_one() {
    let known: Secrets = [("DIGIT".to_owned(), "4".to_owned())].into_iter().collect();
    let mut journey = Journey::new(&known, "");
    let plain = |value| Gesture::new("fill", "Qty").with("value", value);
    for gesture in [password("First", "4"), password("Second", "2"), plain("4"), plain("2"), Gesture::new("click", "2")]
    {
        journey.add(gesture);
    }
    let expected = json!([
        {"fill": "First", "value": "${secrets.DIGIT}"}, {"fill": "Second", "value": "${secrets.SECOND}"},
        {"fill": "Qty", "value": "4"}, {"fill": "Qty", "value": "2"}, {"click": "2"},
    ]);
    assert_eq!(steps_of(&journey), expected);
}

#[test]
fn a_field_is_known_to_be_for_a_key_by_its_label_or_its_identifiers() {
    let is_secret = |(label, identifier): (&str, &str)| {
        let mut journey = Journey::new(&Secrets::default(), "");
        journey
            .add(Gesture { identifiers: vec![identifier.into()], ..Gesture::new("fill", label).with("value", "Zq81") });
        !steps_of(&journey).to_string().contains("Zq81")
    };
    for label in ["API key (production)", "Secret access key", "Enter your API key here", "Token for GitHub"] {
        assert!(is_secret((label, "")), "{label}");
    }
    for identifier in ["api_key", "accessToken", "user[client-secret]"] {
        assert!(is_secret(("sk-...", identifier)), "{identifier}");
    }
    for field in [
        ("Token name", "token"),
        ("Access key ID", "accessKeyId"),
        ("Token lifetime (days)", ""),
        ("Search tokens", ""),
        ("Email", "password_reset[email]"),
        ("Shipping", "spin"),
    ] {
        assert!(!is_secret(field), "{field:?}");
    }
}

#[test]
fn tokens_in_an_address_or_a_checked_text_become_secrets() {
    let mut journey = Journey::new(&Secrets::default(), "");
    for (verb, text) in [
        ("open", "/a?page=1&access_token=Yq71%2FKw7&token_type=x&pin=1#apiKey=k9"),
        ("expect_url", "/b#id_token=Xq61"),
        ("expect_text", "Token: tk_Zq81xKw7"),
        ("expect_text", "Token: withdrawn"),
    ] {
        journey.add(Gesture::new(verb, text));
    }
    let expected = json!([
        {"open": "/a?page=1&access_token=${secrets.ACCESS_TOKEN}&token_type=x&pin=${secrets.PIN}#apiKey=${secrets.APIKEY}"},
        {"expect_url": "/b#id_token=${secrets.ID_TOKEN}"},
        {"expect_text": "Token: ${secrets.PASSWORD}"},
        {"expect_text": "Token: withdrawn"},
    ]);
    assert_eq!(steps_of(&journey), expected);
}

#[tokio::test]
async fn only_what_a_field_holds_in_the_end_is_a_secret() {
    let page =
        rows(&["<input type=password aria-label=Password>", "<input name=api_key placeholder=sk>", "Welcome back"]);
    let desk = Desk::at(&[("/", &page), ("/in", "<script>say(location.search.length + ' long')</script>")]).await;
    desk.click(0).await;
    desk.keys("W e l c o m e 1 2 3 ! Tab b a c k 9").await;
    desk.expect("Welcome back").await;
    desk.send([json!({"type": "open", "address": "/in?token=a%2Fb"})]).await;
    desk.expect("12 long").await;
    desk.comes_to(
        "{fill: Password, value: '${secrets.PASSWORD}'}, {fill: sk, value: '${secrets.SK}'}, expect_text: Welcome back,
        open: '/in?token=${secrets.TOKEN}', expect_text: 12 long",
    )
    .await;
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_password_is_replaced_wherever_the_page_repeats_it(secret in "Z[ -~é]{7,14}", around in "[a-c ]{0,3}") {
        let mut journey = Journey::new(&Secrets::default(), "_X");
        journey.add(Gesture::new("expect_text", &format!("{around}{secret}{around}")));
        journey.add(password("PIN", &secret));
        let expected = json!([
            {"expect_text": format!("{around}${{secrets.PIN_X}}{around}")},
            {"fill": "PIN", "value": "${secrets.PIN_X}"},
        ]);
        prop_assert_eq!(steps_of(&journey), expected);
        prop_assert_eq!(journey.written().new_secrets, [("PIN_X".to_owned(), secret)]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_address_on_the_own_host_keeps_its_login() {
    let desk = Desk::at(&[("/", "Start"), ("/inner", "Inside")]).await;
    let with = |password: &str| format!("{}/inner", desk.pages.url.replace("://", &format!("://qa:{password}@")));
    let expected = format!("open: '{}', expect_text: Inside, expect_url: /inner", with("${secrets.PASSWORD}"));
    desk.send([json!({"type": "open", "address": with("abc")})]).await;
    desk.expect("Inside").await;
    desk.send([json!({"type": "expect_url"})]).await;
    desk.comes_to(&expected).await;
}
