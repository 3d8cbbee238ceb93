//! Which control a label means, with `in` and `nth`.

use casebook::run::Outcome;

use crate::support::pages::{ends, fails, passes, passes_on};

const RIGHT: &str = "onclick=\"say('Right')\"";

fn clicks_right(page: &str, step: &str) {
    passes(&page.replace("RIGHT", RIGHT), &format!("{step}, expect_text: Right"));
}

#[test]
fn every_kind_of_name_is_a_label() {
    let page = "<button aria-label=Close>×</button> <button title=Print>🖨</button> <input type=submit value=Send>
        <a href=#><img alt=Home width=20 height=20></a> <span id=name>Archive</span><button aria-labelledby=name>a</button>
        <button><svg width=9 height=9><title>Share</title></svg></button> <button>⚙ Settings…</button>
        <button style='text-transform:uppercase'>Next</button> <div style='cursor:pointer'>Custom</div>
        <script>let count = 0; onclick = event => event.target != document.body && say(`${++count} clicks`)</script>";
    let labels = ["Close", "×", "Print", "Send", "Home", "Archive", "Share", "Settings", "NEXT", "Custom"];
    passes(page, &(labels.map(|label| format!("click: {label}, ")).concat() + "expect_text: 10 clicks"));
}

#[test]
fn an_unnamed_field_is_called_by_the_text_next_to_it() {
    let page = "<table><tr><td>Host:<td><input id=a><tr><td>Port<td><input id=b placeholder=80></table>
        <div><div>Notes *</div><div><textarea id=c></textarea></div></div>
        <p><input type=checkbox> Red <input type=checkbox id=d> Green</p><p>Left <input type=checkbox id=e> Right <input type=checkbox></p>
        <button onclick='say([a.value, b.value, c.value, d.checked, e.checked].join())'>Show</button>";
    let steps = "{fill: Host, value: h}, {fill: Port, value: p}, {fill: Notes, value: n}, check: Green, check: Left,
        click: Show, expect_text: 'h,p,n,true,true'";
    passes(page, steps);
}

#[test]
fn exact_beats_loose_and_a_control_beats_text() {
    clicks_right(
        "<h1>Save</h1><button>Save draft</button><button>save</button><button hidden>Save</button><button RIGHT>Save</button>",
        "click: Save",
    );
}

#[test]
fn an_exact_match_that_comes_late_beats_a_loose_one() {
    let page = "<button>Save draft</button><button id=late hidden RIGHT>Save</button><script>later(1500, () => late.hidden = false)</script>";
    clicks_right(page, "click: Save");
}

#[test]
fn a_loose_match_is_a_warning() {
    ends(
        Outcome::Warning,
        &[("/", "<button>Save draft</button>")],
        "{click: Save, timeout: 300ms}",
        "used “Save draft”",
    );
}

#[test]
fn part_of_a_word_or_of_a_sentence_is_no_match() {
    fails(
        "<button>Unsaved</button><p>Save your work often.</p>",
        "{click: Save, timeout: 300ms}",
        "No visible control",
    );
}

#[test]
fn equal_matches_fail_and_are_listed() {
    let page = "<table><tr><td>Ana<td><button>Edit</button><tr><td>Ben<td><a href=#>Edit</a></table>";
    let case = fails(page, "{click: Edit, timeout: 300ms}", "2 equally good");
    assert_eq!(case.steps[0].found.as_deref(), Some("button “Edit” in “Ana”; link “Edit” in “Ben”"));
    fails(page, "{click: Edit, nth: 3, timeout: 300ms}", "only 2");
}

#[test]
fn nth_counts_through_frames_in_the_pages_order() {
    let page =
        "<button>Edit</button><iframe src=OTHER_SITE/inner></iframe><button onclick=\"say('Third')\">Edit</button>";
    let steps = "{click: Edit, nth: 2}, expect_text: Right, {click: Edit, nth: 3}, expect_text: Third";
    passes_on(&[("/", page), ("/inner", &format!("<button {RIGHT}>Edit</button>"))], steps);
}

#[test]
fn a_dialogs_button_beats_the_one_behind_it() {
    clicks_right(
        "<button>Delete</button><dialog id=ask><button RIGHT>Delete</button></dialog><script>ask.showModal()</script>",
        "click: Delete",
    );
    clicks_right(
        "<button>Delete</button><div style='position:fixed;inset:0;padding:99px'><button RIGHT>Delete</button></div>",
        "click: Delete",
    );
}

#[test]
fn css_is_the_escape_hatch() {
    clicks_right("<button>A</button><button class=odd RIGHT>A</button>", "click: css=.odd");
    ends(Outcome::Blocked, &[("/", "Hi")], "click: 'css=..'", "not a valid selector");
}

#[test]
fn in_finds_the_row_card_or_section() {
    for page in [
        "<input value=dev-1><table><tr><td>dev-10<td><button>Edit</button><tr><td>dev-1 spare<td><button>Edit</button>
            <tr><td><a href=#>dev-1</a><td><button RIGHT>Edit</button></table>",
        "<div class=r><div class=c>dev-2</div><div class=c><button>Edit</button></div></div>
            <div class=r><div class=c>dev-1</div><div class=c><button RIGHT>Edit</button></div></div>",
        "<div><div><h3>A</h3><ul><li>dev-1<li>x</ul><div><button RIGHT>Edit</button></div></div>
            <div><h3>B</h3><ul><li>dev-2<li>x</ul><div><button>Edit</button></div></div></div>",
        "<h2>dev-2</h2><button>Edit</button><h2>dev-1</h2><p>Text</p><button RIGHT>Edit</button><h2>dev-3</h2><button>Edit</button>",
        "<div><div><div><h3>dev-1</h3><span>new</span></div><p>Text</p><button RIGHT>Edit</button></div>
            <div><div><h3>dev-2</h3></div><button>Edit</button></div></div>",
        "<button>Edit</button><div role=dialog><p>Change dev-1?</p><footer><button RIGHT>Edit</button></footer></div>",
        "<button>Edit</button><section aria-label=dev-1><button RIGHT>Edit</button></section>",
        "<table><tr><td><input value=dev-2><td><button>Edit</button><tr><td><input value=dev-1><td><button RIGHT>Edit</button></table>",
        "<ul><li>dev-1 <button RIGHT>Edit</button><ul><li>port <button>Edit</button></ul></ul>",
    ] {
        clicks_right(page, "{click: Edit, in: dev-1}");
    }
}

#[test]
fn in_never_reaches_into_another_row() {
    for page in [
        "<div><button>Edit</button><table><tr><td>dev-1<td>locked<tr><td>dev-2<td><button>Edit</button></table></div>",
        "<div><div><b>dev-1</b></div><div><b>dev-2</b> <button>Edit</button></div></div>",
        "<div><h2>dev-1</h2><p>locked</p><h2>dev-2</h2><button>Edit</button></div>",
    ] {
        fails(page, "{click: Edit, in: dev-1, timeout: 200ms}", "No visible control");
    }
    let others = "<p>dev-10 <button>Edit</button>
        <section><input value=dev-1><table><tr><td>dev-2<td><button>Edit</button></table></section>";
    fails(others, "{click: Edit, in: dev-1, timeout: 200ms}", "Nothing visible holds “dev-1”");
}

#[test]
fn in_limits_text_checks_and_holds_frames() {
    let page = "<table><tr><td>Ana<td>Active<tr><td>Ben<td>Away<td><iframe srcdoc=Admin></iframe></table>";
    let steps = "{expect_text: Active, in: Ana}, {expect_text: Admin, in: Ben}, {expect_no_text: Admin, in: Ana},
        {expect_text: Active, in: Ben, timeout: 200ms}";
    fails(page, steps, "“Active” in “Ben” is not shown");
    fails(page, "{expect_no_text: Active, in: Cy, timeout: 500ms}", "Nothing visible holds “Cy”");
}
