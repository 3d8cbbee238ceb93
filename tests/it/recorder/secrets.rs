//! No step holds a password, and every text means what was typed.

use casebook::author::recording::Journey;
use casebook::browser::record::Gesture;
use casebook::case::Node;
use casebook::run::Secrets;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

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
