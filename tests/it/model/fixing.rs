//! What is proposed for a failed step when there is no model.

use casebook::author::fixing::propose;
use casebook::run::Outcome::Failed;
use casebook::run::Settings;
use futures_util::FutureExt;

use super::all_end;
use crate::support::pages::Pages;

#[test]
fn the_nearest_label_replaces_only_a_target_that_was_missing() {
    let page = "<button>Save all</button><p>Stored items</p><label>Plan <select><option>Premium plus</select></label>";
    let steps = [
        ("{click: Save al1, timeout: 500ms}", Some("Save all")),
        ("{expect_text: Stored itens, timeout: 500ms}", Some("Stored items")),
        (r#"{click: Save all, expected: '"Stored itens" is shown', timeout: 2s}"#, None),
        ("{select: Plan, value: Premium pluz, timeout: 2s}", None),
    ];
    let cases = steps.map(|(step, _)| (step, Failed, ""));
    let (_, results) = all_end(&Pages::serve(&[("/", page)]), Settings::default(), &cases);
    for (result, (step, wanted)) in results.iter().zip(steps) {
        let proposal = propose(&result.steps[0], None).now_or_never().unwrap().unwrap();
        assert!(!result.steps[0].nearest.is_empty(), "{result:#?}");
        assert_eq!(proposal.changes.get("target").map(String::as_str), wanted, "{step}");
    }
}
