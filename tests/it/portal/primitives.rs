//! The verbs and keys with which the library measures columns, lists and layout.

use casebook::run::Outcome;

use crate::support::pages::{Batch, Pages};

#[test]
fn columns_and_options_are_checked_and_remembered() {
    let page = "<table><tr><th>Serial<th>Site<tr><td>AB-1<td>Oslo<tr><td>ab-2<td>Oslo East</table>
        <table><tr><th>Task<th>State</table><label>Size <select><option value=''>Choose<option>1<option>2</select></label>";
    Batch::default()
        .on(page)
        .passes(
            "{expect_column: Site, includes: Oslo, excludes: East, only: [Oslo, Oslo East]},
            {expect_column: Serial, each_contains: ab},
            {remember: sites, column: Site}, {compare: '${sites}', equals: [Oslo, Oslo East]},
            {remember: rows, columns: {id: Serial, at: Site}}, {compare: '${rows.1}', equals: {id: ab-2, at: Oslo East}},
            {remember: sizes, options: Size}, {compare: '${sizes}', equals: [1, 2]}",
        )
        .fails("{expect_column: Site, only: Oslo, timeout: 200ms}", "has the cell “Oslo East”")
        .fails("{expect_column: Serial, excludes: AB-2, timeout: 200ms}", "has the cell “AB-2”")
        .fails("{expect_column: State, each_contains: a, timeout: 200ms}", "has no rows")
        .fails("{remember: rows, columns: {a: Site, b: State}, timeout: 200ms}", "different numbers of rows")
        .run();
}

#[test]
fn text_that_is_cut_off_or_short_is_not_wrapped() {
    let words = "is a text that is far too long for its box";
    let page = format!(
        "<style>p {{ width: 100px }}</style><p>First {words}<p style='height: 1em; overflow: hidden'>Second {words}
        <p>Third {}<p>Fourth<div id=box style='height: 9px; overflow: hidden'>A<br>B</div>",
        "x".repeat(60)
    );
    let state = |label: &str, state: &str| format!("{{expect_state: '{label}', value: {state}, timeout: 200ms}}");
    Batch::default()
        .on(&page)
        .passes(&state("css=p:nth-of-type(1)", "wrapped"))
        .fails(&state("css=p:nth-of-type(2)", "wrapped"), "is overflowing")
        .fails(&state("css=p:nth-of-type(3)", "wrapped"), "is overflowing")
        .fails(&state("Fourth", "wrapped"), "is on one line")
        .fails(&state("css=#box", "scrollable"), "is not scrollable")
        .run();
}

#[test]
fn a_new_session_has_forgotten_the_old_one() {
    let page = "<script>say(localStorage.seen || document.cookie ? 'Again' : 'First'); localStorage.seen = document.cookie = 'a=1'</script>";
    let case = Pages::serve(&[("/", page)])
        .run("expect_text: First, reload: true, expect_text: Again, new_session: true, expect_text: First");
    assert_eq!(case.verdict, Outcome::Passed, "{case:#?}");
}

#[test]
fn a_request_is_repeated_and_a_step_concluded() {
    let pages = Pages::serve(&[]);
    assert_eq!(pages.run("{http: GET /count, expect: {body: 2}, retry_for: 10s}").verdict, Outcome::Passed);
    assert_eq!(pages.run("{http: GET /count, expect: {body: 1}, retry_for: 50ms}").verdict, Outcome::Failed);
    for outcome in [Outcome::Failed, Outcome::Blocked, Outcome::Inconclusive] {
        let case = pages.run(&format!("{{conclude: {outcome}, because: No stock, continue_on_error: true}}"));
        assert_eq!((case.verdict, case.message.as_str()), (outcome, "Step 1: No stock"));
    }
}

#[test]
fn calls_as_deep_as_is_allowed_fit_on_the_stack() {
    let mut batch = Batch::default();
    for depth in 1..16 {
        batch.with_file(&format!("_procedures/p{depth}.yaml"), format!("steps: [call: p{}]", depth + 1));
    }
    batch.with_file("_procedures/p16.yaml", "steps: [click: Go, expect_text: Gone, http: GET /]");
    batch.on("<button onclick=\"say('Gone')\">Go</button>").passes("call: p1").run();
}
