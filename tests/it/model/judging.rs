//! A model's verdicts, and what its evidence is worth.

use casebook::report::decisions;
use casebook::run::Judge;
use casebook::run::Outcome::{Failed, Inconclusive, Passed, Skipped, Warning};
use casebook::run::agent::{Claim, Proof, Sentence};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{all_end, verdict, with_model};
use crate::support::TempProject;
use crate::support::model::{Says, ScriptedModel};
use crate::support::pages::{Pages, outcomes};

const PAGE: &str = "# Orders
Order A00009999 | Total 200.00 USD | Mar 5, 2026 | ACTIVE
dev-003 | Status: Inactive
The invoice could not be sent
button “Ship”
textbox “Search” = “Refund issued”
combobox “Plan” = “Basic” (options: Basic / Premium)
I have generated the PDF for your invoice
Profile saved";

fn proof(expectation: &str, quotes: &[&str], absent: &[&str]) -> Proof {
    let owned = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| text.to_string()));
    let page = owned(&Vec::from_iter(PAGE.lines()));
    Claim { expectation, quotes: &owned(quotes), absent: &owned(absent), page: &page, fresh: &page[7..] }.proof()
}

#[test]
fn only_evidence_that_is_there_and_to_the_point_counts() {
    let (holds, nearly, void) = ("holds", "nearly", "void");
    let table: &[(&str, &[&str], &[&str], &str)] = &[
        ("The profile is saved", &["Profile saved"], &[], holds),
        ("A confirmation appears", &["Profile saved"], &[], holds),
        ("The total is $200", &["Total 200.00 USD"], &[], holds),
        ("The order is dated 2026-03-05", &["Order", "Mar 5, 2026"], &[], holds),
        ("The plan is Basic", &["combobox “Plan” = “Basic”"], &[], holds),
        ("dev-004 is no longer listed", &["Orders"], &["dev-004"], holds),
        ("The order is 'Active'", &["Order", "ACTIVE"], &[], nearly),
        (r#"It says "Invoice PDF generated""#, &["generated the PDF for your invoice"], &[], nearly),
        ("The invoice is ready to print", &["generated the PDF for your invoice"], &[], nearly),
        ("The profile is saved", &[], &[], void),
        ("The profile is saved", &["Profile was saved"], &[], void),
        ("The profile is saved", &["e"], &[], void),
        ("The profile is saved", &["“", " "], &[], void),
        ("The parcel has arrived", &["Profile saved"], &[], void),
        ("The order is shipped", &["Orders", "button “Ship”"], &[], void),
        ("The total is 350", &["Total 200.00 USD"], &[], void),
        ("The total is 20", &["Total 20"], &[], void),
        ("The order is A00000001", &["Order A00009999"], &[], void),
        ("The status of dev-003 is active", &["dev-003 | Status: Inactive", "ACTIVE"], &[], void),
        ("dev-003 is active", &["dev-003", "ACTIVE"], &[], void),
        ("dev-003 is not listed", &["dev-003", "could not be sent"], &[], void),
        ("The invoice is not sent", &["invoice could not be sent"], &[], holds),
        ("The invoice is sent", &["invoice", "sent"], &[], void),
        ("The refund is issued", &["Refund issued"], &[], void),
        ("The plan is Premium", &["Plan", "Premium"], &[], void),
        ("dev-003 is no longer listed", &["dev-003"], &[], void),
        ("dev-003 is no longer listed", &["Orders"], &["dev-003"], void),
        ("dev-003 is no longer listed", &["Orders"], &["zzz"], void),
        ("dev-003 is removed from the archive", &["dev-003"], &["archive"], void),
        (r#""Welcome back" appears in green"#, &["Orders"], &["Welcome back"], void),
    ];
    let wrong = table.iter().filter_map(|(expectation, quotes, absent, wanted)| {
        let found = proof(expectation, quotes, absent);
        let kind = match found {
            Proof::Holds => holds,
            Proof::Nearly(_) => nearly,
            Proof::Void(_) => void,
        };
        (kind != *wanted).then(|| format!("{expectation} by {quotes:?}: {found:?}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn a_denial_or_a_second_statement_is_not_proved_by_words_about_something_else() {
    let table: &[(&str, &str, &[&str], bool)] = &[
        ("dev-003 is deleted", "dev-003 was deleted", &[], true),
        ("dev-003 is removed", "Deleted dev-003", &[], true),
        ("dev-003 is deleted", "dev-003 could not be deleted", &[], false),
        ("dev-003 is deleted", "Could not delete dev-003", &[], false),
        ("dev-003 is deleted", "No permission to delete dev-003", &[], false),
        ("dev-003 is deleted", "Do you want dev-003 deleted?", &[], false),
        ("dev-003 is not listed", "dev-003 has no owner", &[], false),
        ("The account is not deleted", "The account could not be deleted", &[], true),
        ("The account is not deleted", "Account deleted", &[], false),
        ("The account is not deleted", "Goodbye", &["account"], false),
        ("The cart is empty", "Your cart is empty", &[], true),
        ("The cart is empty", "No items in your cart", &[], true),
        ("The cart is empty", "Your cart is not empty", &[], false),
        ("No error appears", "No errors found", &[], true),
        ("No error appears", "Error: the file was not found", &[], false),
        ("Order 1042 is no longer listed", "1043 | Oslo", &["Order 1042"], true),
        ("Order 1042 is no longer listed", "1042 | Oslo", &["Order 1042"], false),
        ("dev-001 and dev-002 are gone", "Devices", &["dev-001", "dev-002"], true),
        ("dev-001 and dev-002 are gone", "dev-002", &["dev-001"], false),
        ("The closed order came to 350", "Order total 200", &["350"], false),
        ("The total is 350 and no error appears", "Total 350", &["error"], true),
        ("The total is 350 and no error appears", "Total 200", &["350", "error"], false),
        ("The total is 350, without an error", "Total 200", &["350", "error"], false),
        ("The order is shipped and no error appears", "Order", &["error"], false),
        ("The order is shipped and the invoice is paid", "Order shipped\nInvoice paid", &[], true),
        ("The order is shipped and the invoice is paid", "Order pending\nInvoice paid", &[], false),
        ("The invoice is sent and no row is red", "The invoice could not be sent", &["red"], false),
    ];
    let wrong = table.iter().filter(|(expectation, page, absent, holds)| {
        let page = Vec::from_iter(page.lines().map(str::to_owned));
        let absent = Vec::from_iter(absent.iter().map(|text| text.to_string()));
        let proof = Claim { expectation, quotes: &page, absent: &absent, page: &page, fresh: &[] }.proof();
        (proof == Proof::Holds) != *holds
    });
    assert_eq!(Vec::from_iter(wrong.map(|row| format!("{row:?}"))), [""; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_choice_of_quotes_proves_data_that_the_page_lacks(
        quotes in prop::sample::subsequence(Vec::from_iter(PAGE.lines().chain(PAGE.split_whitespace())), 0..6),
        absent in prop::sample::subsequence(vec!["350", "total", "Lisbon"], 0..3),
        expectation in prop::sample::select(&["The total is 350", "The order goes to Lisbon", "dev-003 is not there", "The moon is full"][..]),
    ) {
        prop_assert!(matches!(proof(expectation, &quotes, &absent), Proof::Void(_)));
    }

    #[test]
    fn any_words_can_be_weighed_and_split(expectation in "\\PC{0,40}", quote in "[ -~“”é]{0,12}") {
        proof(&expectation, &[&quote, "Orders"], &[&quote]);
        prop_assert!(expectation.contains(Sentence::of(&expectation).deed));
    }
}

#[test]
fn what_a_sentence_verifies_is_kept_from_the_model_that_acts() {
    for (sentence, deed, claim) in [
        ("Open Wi-Fi tab and verify the SSID is 'Test'", "Open Wi-Fi tab", Some("the SSID is 'Test'")),
        ("Verify the Health value is 'Good'", "", Some("the Health value is 'Good'")),
        ("Pay, and the receipt should appear", "Pay", Some("the receipt should appear")),
        (r#"Check the box "Save and verify mail""#, r#"Check the box "Save and verify mail""#, None),
    ] {
        assert_eq!(Sentence::of(sentence), Sentence { deed, claim });
    }
    assert!(Sentence::of("Pay, verify the total and then log out").acts_again());
}

#[test]
fn a_verdict_is_only_as_good_as_its_quotes() {
    let page = "<h1>Orders</h1><p>The parcel has left the depot</p><p hidden>The parcel was delivered</p><p style='opacity: 0.01'>The bill was settled</p>";
    let model =
        ScriptedModel::answering(|asked| match asked.question.lines().next().unwrap().rsplit(' ').next().unwrap() {
            "depot" => verdict("passed", &["parcel has left the depot"], &[]),
            "left" => verdict("deviation", &["parcel has left"], &[]),
            "lost" => verdict("failed", &["parcel has left"], &[]),
            "delivered" => verdict("passed", &["The parcel was delivered"], &[]),
            "settled" => verdict("passed", &["The bill was settled"], &[]),
            "wrapped" => verdict("passed", &["Orders"], &[]),
            "heavy" => verdict("cannot_tell", &[], &[]),
            "insured" => verdict("PASS", &["parcel"], &[]),
            "late" => Says::text(""),
            _ => Says::Status(429),
        });
    let (_, results) = all_end(
        &Pages::serve(&[("/", page)]),
        with_model(&model),
        &[
            ("expected: By now the parcel has left the depot", Passed, ""),
            ("expected: By now the parcel has left", Warning, "So it reads."),
            ("{expected: By now the parcel counts as lost, timeout: 200ms}", Failed, "does not hold"),
            ("expected: By now the parcel was delivered", Inconclusive, "is not on the page"),
            ("expected: By now the bill was settled", Inconclusive, "is not on the page"),
            ("expected: By now the parcel was wrapped", Inconclusive, "does not speak of"),
            ("expected: By now the parcel feels heavy", Inconclusive, "cannot tell"),
            ("expected: By now the parcel got insured", Inconclusive, "not one verdict"),
            ("expected: By now the parcel runs late", Inconclusive, "not a call of a tool"),
            ("expected: By now the parcel smells", Inconclusive, "answered 429"),
            (
                r#"{expected: [By now the parcel has left the depot, '"Paid" is shown'], timeout: 200ms}"#,
                Failed,
                "“Paid” is not shown",
            ),
            ("Verify that by now the parcel has left the depot", Passed, ""),
        ],
    );
    let ruling = &results[0].steps[0].model.as_ref().unwrap().rulings[0];
    assert_eq!(
        (results[0].steps[0].judge, &ruling.evidence[..]),
        (Judge::Model, &["The parcel has left the depot".to_owned()][..])
    );
    assert_eq!(decisions::of_case(&results[1])[0].classification.as_str(), "acceptable_deviation");
    assert_eq!((results[10].steps[0].judge, results[10].usage.calls), (Judge::Measured, 0));
}

#[test]
fn conditions_are_judged_in_the_same_way() {
    let model =
        ScriptedModel::answering(|asked| match asked.question.lines().next().unwrap().rsplit(' ').next().unwrap() {
            "stocked" => verdict("passed", &["Shelves stocked"], &[]),
            "bare" => verdict("failed", &["Shelves stocked"], &[]),
            _ => verdict("cannot_tell", &[], &[]),
        });
    let case = |before: &str, after: &str| {
        format!("preconditions: [{before}]\nsteps: [expect_text: Shelves]\npostconditions: [{after}]")
    };
    let (stocked, bare, unknown) =
        ("Someone got the shelves stocked", "Someone left the shelves bare", "The warehouse exists");
    let project = TempProject::with(&[
        ("a.yaml", &case(&format!("{stocked}, {unknown}"), stocked)),
        ("b.yaml", &case(bare, stocked)),
        ("c.yaml", &case("", unknown)),
    ]);
    let page = "<p>Shelves stocked</p><script>setInterval(() => say('tick'), 900)</script>";
    let cases = Pages::serve(&[("/", page)]).run_project(&project, &["a.yaml", "b.yaml", "c.yaml"], with_model(&model));
    assert_eq!(outcomes(&cases[0]), "passed skipped passed passed", "{:#?}", cases[0]);
    assert!(cases[1].verdict == Skipped && cases[1].has_unmet_precondition(), "{:#?}", cases[1]);
    assert_eq!(cases[2].verdict, Inconclusive);
}

#[test]
fn a_call_that_leaves_the_page_alone_is_not_judged_by_it() {
    let model = ScriptedModel::saying([verdict("passed", &["order is shipped"], &[])]);
    let case =
        |name: &str| format!("steps: [open: /, {{call: {name}, expected: It tells us that the order is shipped}}]");
    let project = TempProject::with(&[
        ("_procedures/ship.yaml", "steps: [http: POST /ship]"),
        ("_procedures/ship_and_look.yaml", "steps: [call: ship, reload: true]"),
        ("a.yaml", &case("ship")),
        ("b.yaml", &case("ship_and_look")),
    ]);
    let pages = Pages::serve(&[("/", "The order is shipped")]);
    let results = pages.run_project(&project, &["a.yaml", "b.yaml"], with_model(&model));
    assert_eq!((results[0].verdict, results[1].verdict, model.asked().len()), (Inconclusive, Passed, 1));
}

#[test]
fn a_polled_expectation_gets_its_reloads_and_its_time_out() {
    let second = "<script>say((localStorage.loads = Number(localStorage.loads ?? 0) + 1) > 1 ? 'The order is shipped' : 'Packing')</script>";
    let model = ScriptedModel::answering(|asked| match asked.question.contains("Packing") {
        true => verdict("failed", &["Packing"], &[]),
        false if asked.question.contains("no word") => verdict("passed", &["order is shipped"], &["packing"]),
        false => verdict("passed", &["order is shipped"], &[]),
    });
    let step = "{expected: It tells us that the order is shipped, poll: 40ms}";
    let (_, results) = all_end(
        &Pages::serve(&[("/", second), ("/stuck", "Packing")]),
        with_model(&model),
        &[
            (step, Warning, "1 reloads"),
            (&format!("open: /stuck, {step}"), Failed, "performance_timeout in round 5"),
            (&format!("{step}, expected: There is no word of packing"), Inconclusive, "only because `poll` reloaded"),
        ],
    );
    assert_eq!(results[0].steps[0].classification, Some(casebook::run::Classification::TransientRendering));
    assert_eq!(results[1].usage.calls, 1);
}
