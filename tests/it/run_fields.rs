//! Filling, selecting, ticking and pressing keys.

use casebook::run::Outcome;

use crate::support::pages::{Batch, fails, passes};

#[test]
fn fill_replaces_the_value_with_the_text_as_typed() {
    let page = "<label>Code <input value=old oninput='say(`${event.isTrusted} ${value}`)' onkeyup='say(`up ${value}`)'></label>
        <label>Notes <textarea>old</textarea></label> <div contenteditable aria-label=Body><p>old</p></div>
        <input type=date aria-label=Day> <input type=number placeholder=Count value=7>";
    let steps = r#"{fill: Code, value: 00005}, expect_text: true 00005, expect_text: up 00005, {fill: Code, value: ''},
        {expect_value: Code, value: ''}, {fill: Notes, value: "é😀\n二"}, {expect_value: Notes, value: "é😀\n二"},
        {fill: Body, value: new}, {expect_value: Body, value: new}, {fill: Day, value: 2027-01-02},
        {expect_value: Day, value: 2027-01-02}, {fill: Count, value: 1.10}, {expect_value: Count, value: 1.10}"#;
    passes(page, steps);
}

#[test]
fn a_field_that_cannot_take_the_text_fails() {
    let fill = "{fill: Name, value: Anabel, timeout: 300ms}";
    fails("<input placeholder=Name readonly>", fill, "read-only");
    fails("<input placeholder=Name disabled>", fill, "disabled");
    fails("<input placeholder=Name><div style='position:fixed;inset:0'></div>", fill, "covered");
    fails("<input placeholder=Name maxlength=3>", fill, "holds “Ana”");
    fails("<input placeholder=Name onfocus='other.focus()'><input id=other>", fill, "does not keep the focus");
}

#[test]
fn a_field_that_is_masked_or_replaced_on_input_is_filled() {
    let page = "<input placeholder=Phone oninput=\"value = value.replace(/^(...)/, '($1) ')\">
        <div oninput='innerHTML = `<input placeholder=Name value=${event.target.value}>`'><input placeholder=Name></div>";
    passes(page, "{fill: Phone, value: 5551234}, {expect_value: Phone, value: (555) 1234}, {fill: Name, value: Ana}");
}

#[test]
fn a_wrong_value_fails_with_both_values() {
    let case =
        fails("<input placeholder=Name value=Anabel>", "{expect_value: Name, value: Ana, timeout: 200ms}", "holds");
    assert_eq!((case.steps[0].expected.as_deref(), case.steps[0].found.as_deref()), (Some("“Ana”"), Some("“Anabel”")));
}

#[test]
fn select_waits_for_its_option_and_goes_by_its_text() {
    let page =
        "<label>Site <select id=site onchange='say(value)'><option>Oslo East<option disabled>Rome</select></label>
        <script>later(300, () => site.add(new Option('Oslo', 'osl')))</script>";
    let steps = "{select: Site, value: Oslo}, expect_text: osl, {expect_value: Site, value: Oslo}";
    let case = fails(page, &format!("{steps}, {{select: Site, value: Olso, timeout: 200ms}}"), "no option “Olso”");
    assert_eq!(case.steps[3].nearest[0], "Oslo");
    fails(page, "{select: Site, value: Rome, timeout: 200ms}", "disabled");
}

#[test]
fn select_operates_a_list_that_the_page_draws() {
    let page = "<button id=site role=combobox aria-label=Site onclick='list.hidden = false'>None</button><p>Oslo</p>
        <div id=list role=listbox hidden onclick='site.textContent = event.target.textContent; hidden = true'><div role=option>Oslo</div></div>";
    passes(page, "{select: Site, value: Oslo}, {expect_value: Site, value: Oslo}");
}

#[test]
fn hidden_boxes_are_ticked_through_their_labels() {
    let page = "<input type=checkbox id=a hidden><label for=a><a href=/away>The long terms and conditions</a> agreed</label>
        <label><input type=checkbox style='position:absolute;opacity:0;width:0;height:0' checked> News</label>
        <div role=switch aria-checked=false onclick='ariaChecked = true'>Dark</div><label><input type=radio> Large</label>";
    let steps = "check: The long terms and conditions agreed, uncheck: News, uncheck: News, check: Dark, check: Large,
        {expect_value: News, value: false}, expect_url: /";
    passes(page, steps);
}

#[test]
fn a_box_that_does_not_end_ticked_fails() {
    let check = "{check: News, timeout: 900ms}";
    fails("<label><input type=checkbox onclick='return false'> News</label>", check, "still not ticked");
    let refused =
        "<label><input type=checkbox onchange=\"fetch('/?delay=300').then(() => checked = false)\"> News</label>";
    fails(refused, check, "still not ticked");
}

#[test]
fn a_box_whose_row_leaves_when_ticked_passes() {
    let row = "<li onchange='this.remove()'><input type=checkbox> Task</li>";
    passes(&format!("<ul>{row}{row}</ul>"), "{check: Task, nth: 1}, check: Task");
}

#[test]
fn keys_are_real() {
    let page = "<form onsubmit='say(`Sent ${a.value}/${b.value}`); return false'><input id=a placeholder=A><input id=b><button>Go</button></form>";
    passes(
        page,
        "{fill: A, value: old}, press: Control+A, press: Shift+n, press: Tab, press: '?', press: Enter, expect_text: 'Sent N/?'",
    );
}

#[test]
fn keys_dates_and_rich_text_are_entered() {
    Batch::default()
        .serving("/editor", "<script>document.designMode = 'on'</script>")
        .on("<input placeholder=Name value=old onkeydown='say(`${event.key}:${event.keyCode}`)'> <input placeholder=Short maxlength=2>
            <input placeholder=Digits onkeydown='return /\\d/.test(event.key)'>")
        .passes("{type_keys: Name, value: 'A é'}, {expect_value: Name, value: A é}, expect_text: 'A:65', {type_keys: Name, value: ''}")
        .fails("{type_keys: Short, value: abc}", "holds “ab”")
        .fails("{type_keys: Digits, value: 1a2}", "holds “12”")
        .on("<p oninput='event.target.nextElementSibling?.focus()'><input aria-label=Code maxlength=1><input maxlength=1><input maxlength=1>")
        .passes("{type_keys: Code, value: 123}")
        .on("<input type=date aria-label=Day onchange='say(value)'><input type=time aria-label=At><input type=date aria-label=Fixed readonly>")
        .passes("{fill: Day, value: 31 Jan 2027}, expect_text: 2027-01-31, {expect_value: Day, value: 31/01/2027}, {type_keys: At, value: '2:30 PM'}")
        .fails("{fill: Day, value: 2027-01-31}, {expect_value: Day, value: 1 Feb 2027}", "holds “2027-01-31”")
        .fails("{fill: Fixed, value: 2027-01-31}", "read-only")
        .ends(Outcome::Blocked, "{fill: Day, value: 01/02/2027}", "Write it like 2027-01-31")
        .on("<label for=a>Body</label><textarea id=a hidden></textarea><div><div role=toolbar>Bold</div><iframe src=/editor></iframe></div>
            <iframe title=Notes srcdoc='<body contenteditable><p>old'></iframe><iframe title=Preview srcdoc='<p>old'></iframe>
            <label for=b>Summary</label><textarea id=b hidden></textarea><div><div contenteditable aria-label=Editor><p>old</div></div>")
        .passes(r#"{fill: Body, value: One}, {expect_value: Body, value: One}, {type_keys: Notes, value: Two}, {expect_value: Notes, value: Two},
            {fill: Summary, value: "a\nb"}, {expect_value: Summary, value: "a\nb"}"#)
        .fails("{fill: Preview, value: new}", "No visible field")
        .run();
}
