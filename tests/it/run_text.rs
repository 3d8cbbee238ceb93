//! When text counts as shown, when as absent, and where the browser is.

use casebook::run::{Outcome, Settings};

use crate::support::TempProject;
use crate::support::pages::{Pages, ends, fails, outcomes, passes, passes_on};

#[test]
fn text_that_a_person_can_see_is_shown() {
    let page = "<p>Dev<b>ice</b>\n  &nbsp;saved</p><p><a style='padding:9px'>Edit</a><a>Delete</a></p><p>Total<span hidden>x</span>: 5</p>
        <div style='height:40px;overflow:auto'><p style='margin-top:900px'>Scrolled</p></div><p style='margin-top:3000px'>Far</p>
        <div style='visibility:hidden'><p style='visibility:visible'>Peeking</p></div><div style='display:contents'>Boxless</div>
        <div style='height:0;overflow:hidden'><p style='position:fixed;top:0'>Escaped</p></div>
        <div><template shadowrootmode=open>Shadow <slot></slot></template>slotted</div><iframe src=OTHER_SITE/inner></iframe>
        <style>#made::before { content: 'Generated' }</style><p id=made></p><p style='text-transform:uppercase'>loud</p>
        <input type=button value=Button><select><option>Chosen</select><svg><text y=20>Drawn</text></svg><p>设备已保存成功</p>";
    let texts = "Device saved|Edit|Edit Delete|Total: 5|Scrolled|Far|Peeking|Boxless|Escaped|Shadow slotted|Framed|Generated|LOUD|Button|Chosen|Drawn|已保存";
    let steps: String = texts.split('|').map(|text| format!("expect_text: '{text}', ")).collect();
    passes_on(&[("/", page), ("/inner", "Framed")], &steps);
}

#[test]
fn text_that_nobody_can_see_is_not_shown() {
    let styles = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "filter:opacity(0)",
        "color:transparent",
        "font-size:0",
        "height:0;overflow:hidden",
        "position:absolute;left:-9999px",
        "text-indent:-9999px",
        "position:fixed;top:100%",
        "position:absolute;clip:rect(0,0,0,0)",
        "clip-path:inset(50%)",
        "position:absolute;width:1px;height:1px;overflow:hidden",
        "transform:scale(0)",
        "content-visibility:hidden",
    ];
    let page = styles.map(|style| format!("<div style='{style}'><p>Saved</p></div>")).concat()
        + "<title>Saved</title><details><summary>More</summary>Saved</details><dialog>Saved</dialog><input value=Saved>
        <textarea>Saved</textarea><select><option>A<option>Saved</select><iframe hidden srcdoc=Saved></iframe><!-- Saved -->
        <div><template shadowrootmode=open>No slot</template>Saved</div><p title=Saved aria-label=Saved>Other</p>";
    fails(&page, "expect_no_text: Saved, {expect_text: Saved, timeout: 200ms}", "is not shown");
}

#[test]
fn text_that_is_drawn_but_cannot_be_read_is_not_shown() {
    let page = "<p style='position:relative'>Covered<i style='position:absolute;inset:0;background:#eee'></i></p>
        <p style='color:#fff'>White</p><div style='background:navy'><p style='color:navy'>Navy</p></div>
        <p style='width:40px;overflow:hidden;white-space:nowrap'>A long line that ends in Clipped</p><p style='font-size:2px'>Tiny</p>
        <button onclick='veil.hidden = false'>Veil</button><p style='margin-top:2000px'>Far</p>
        <div id=veil hidden style='position:fixed;inset:0;z-index:5;background:white'>Loading</div>";
    let check = |text| format!("{{expect_text: {text}, timeout: 1ms, continue_on_error: true}}, ");
    let steps = ["Covered", "White", "Navy", "Clipped", "Tiny"].map(check).concat();
    let steps = steps + "click: Veil, " + &["Veil", "Far"].map(check).concat();
    let case = Pages::serve(&[("/", page)]).run(&(steps + "{expect_no_text: Far, timeout: 1s}"));

    assert_eq!(outcomes(&case), "failed failed failed failed failed passed failed failed warning", "{case:#?}");
    let reasons = ["covered by i", "colour", "colour", "cut off", "too small", "", "Loading", "Loading", "Loading"];
    assert!(case.steps.iter().zip(reasons).all(|(step, why)| step.message.contains(why)), "{case:#?}");
}

#[test]
fn text_that_only_seems_obscured_is_shown() {
    let page = "<p>Beneath</p><div style='position:fixed;top:0;left:0;right:0;height:60px;background:white'></div>
        <p style='margin-top:99px;position:relative'>Dimmed<i style='position:absolute;inset:0;background:#0008'></i></p>
        <p style='position:relative;color:white'><i style='position:absolute;inset:0;z-index:-1;background:black'></i>Hero</p>
        <p style='color:white;background:linear-gradient(red,blue)'>Banner</p><p style='color:oklch(1 0 0);background:oklch(0 0 0)'>Modern</p>
        <p style='position:relative;width:80px'>Partly covered<i style='position:absolute;inset:0 70%  0 0;background:red'></i></p>
        <p style='position:fixed;bottom:0;z-index:2;pointer-events:none'>Toast</p><p style='margin-top:2000px'>Far</p>
        <div style='position:fixed;inset:0;z-index:-2;background:#fafafa'></div>";
    let texts = ["Beneath", "Dimmed", "Hero", "Banner", "Modern", "Partly covered", "Toast", "Far"];
    passes(page, &texts.map(|text| format!("expect_text: {text}, ")).concat());
}

#[test]
fn what_held_before_an_action_is_judged_after_its_answer() {
    let page = "<p id=old>Online</p><input placeholder=Name value=Ana><button onclick=\"say('Saving'); fetch('/?delay=400').then(() => {
        document.body.innerHTML = '<input placeholder=Name>'; history.pushState(0, '', '/away') })\">Save</button>";
    let project = TempProject::with(&[
        ("a.yaml", "steps: [click: Save, {expect_text: Online, timeout: 6s}]"),
        ("b.yaml", "steps: [click: Save, {expect_value: Name, value: Ana, timeout: 6s}]"),
        ("c.yaml", "steps: [click: Save, {expect_url: /, timeout: 6s}]"),
    ]);
    let pages = Pages::serve(&[("/", page)]);
    for case in pages.run_project(&project, &["a.yaml", "b.yaml", "c.yaml"], Settings::default()) {
        assert_eq!(outcomes(&case), "passed failed", "{case:#?}");
    }
    passes(&page.replace("400", "60000"), "click: Save, expect_text: Saving");
}

#[test]
fn a_match_never_starts_or_ends_inside_a_word_or_number() {
    let page = "<p>In<b>Active</b></p><p>11 items</p><p>2.5 GB</p><p>1,700</p><p>-9 dB</p><p>Übergröße</p>";
    let absent = ["Active", "1 item", "1 items", "5 GB", "2", "700", "9 dB", "bergröße"];
    passes(page, &(absent.map(|text| format!("expect_no_text: '{text}', ")).concat() + "expect_text: 11 items"));
}

#[test]
fn another_letter_case_is_a_warning() {
    ends(
        Outcome::Warning,
        &[("/", "DEVICE SAVED")],
        "{expect_text: Device saved, timeout: 300ms}",
        "only in letter case",
    );
}

#[test]
fn a_failure_shows_the_nearest_text() {
    let case = fails(
        "<h1>Devices</h1><p>Showing <b>2</b> of 200</p>",
        "{expect_text: Showing 1 of 200, timeout: 200ms}",
        "not shown",
    );
    assert_eq!(case.steps[0].found.as_deref(), Some("“Showing 2 of 200”"));
}

#[test]
fn checks_wait_for_text_to_come_and_go() {
    let page =
        "<p id=wait>Loading</p><button onclick=\"later(600, () => { wait.remove(); say('Ready') })\">Go</button>";
    passes(page, "click: Go, expect_no_text: Loading, expect_text: Ready");
}

#[test]
fn absence_waits_for_a_chain_of_requests() {
    let page = "<button onclick=\"later(100, async () => { await fetch('/?delay=500'); await fetch('/?delay=300'); say('Error') })\">Save</button>";
    fails(page, "click: Save, {expect_no_text: Error, timeout: 2500ms}", "still shown");
}

#[test]
fn absence_is_not_judged_while_the_actions_request_is_open() {
    let page = "<button onclick=\"fetch('/?delay=60000')\">Save</button>";
    ends(Outcome::Inconclusive, &[("/", page)], "click: Save, {expect_no_text: Error, timeout: 600ms}", "still open");
}

#[test]
fn no_step_waits_for_a_listed_long_poll_in_any_tab() {
    let page = "<button onclick=\"fetch('/wait?delay=60000')\">Save</button><a href=/ target=_blank>Again</a>
        <button onclick=\"fetch('/other?delay=60000')\">Send</button><script>fetch('/wait?delay=60000')</script>";
    let saving = "click: Save, {expect_no_text: Error, timeout: 2s}";
    let project = TempProject::with(&[
        ("casebook.yaml", "environments: {demo: {long_polls: [/wait]}}"),
        (
            "a.yaml",
            &format!("steps: [check_rules: no_console_errors, {saving}, click: Again, switch_tab: new, {saving}]"),
        ),
        ("b.yaml", "steps: [click: Send, {expect_no_text: Error, timeout: 600ms}]"),
    ]);
    let cases = Pages::serve(&[("/", page)]).run_project(&project, &["a.yaml", "b.yaml"], Default::default());
    assert_eq!(cases[0].verdict, Outcome::Passed, "{cases:#?}");
    assert!(cases[1].verdict == Outcome::Inconclusive && cases[1].message.contains("`long_polls`"), "{cases:#?}");
}

#[test]
fn absence_does_not_wait_for_a_body_that_is_never_read() {
    passes("<button onclick=\"fetch('/a.unstored?cut=60000')\">Save</button>", "click: Save, expect_no_text: Error");
}

#[test]
fn absence_does_not_wait_for_polling() {
    passes(
        "Hi<script>setInterval(() => fetch('/?delay=150', {cache: 'no-store'}), 100); new EventSource('/?delay=60000')</script>",
        "expect_no_text: Error",
    );
}

#[test]
fn absence_is_blocked_on_a_blank_page_or_an_error_page() {
    ends(Outcome::Blocked, &[("/", "<div id=app></div>")], "{expect_no_text: Error, timeout: 500ms}", "blank");
    // Browsers refuse port 1 without trying it.
    ends(
        Outcome::Blocked,
        &[("/", "<a href=//127.0.0.1:1>Away</a>")],
        "click: Away, expect_no_text: Error",
        "error page",
    );
}

#[test]
fn text_is_not_judged_before_its_style_sheet() {
    let page = "<p class=late>Saved</p>Hi<script>document.head.insertAdjacentHTML('beforeend', '<link rel=stylesheet href=/a.css?delay=400>')</script>";
    ends(
        Outcome::Failed,
        &[("/", page), ("/a.css", ".late { display: none }")],
        "{expect_text: Saved, timeout: 300ms}",
        "not shown",
    );
}

#[test]
fn an_address_is_never_matched_by_its_prefix() {
    let page = "<button onclick=\"later(200, () => history.pushState(0, '', '/devices/30?tab=a'))\">Go</button>";
    let steps =
        "click: Go, expect_url: /devices/30, expect_url: '/devices/30?tab=a', {expect_url: /devices/3, timeout: 200ms}";
    assert!(fails(page, steps, "not at /devices/3").steps[3].found.as_ref().unwrap().ends_with("/devices/30?tab=a"));
}

#[test]
fn open_tells_what_went_wrong() {
    let pages = Pages::serve(&[]);
    for (step, outcome, words) in [
        ("open: '/?status=500'", Outcome::Warning, "status 500"),
        ("{open: '/?delay=60000', timeout: 300ms}", Outcome::Failed, "did not load"),
        ("open: 'http://127.0.0.1:1/'", Outcome::Blocked, "could not be opened"),
        ("open: 'data:text/html,Hi'", Outcome::Blocked, "not a web address"),
    ] {
        let case = pages.run(step);
        assert!(case.verdict == outcome && case.message.contains(words), "{case:#?}");
    }
}
