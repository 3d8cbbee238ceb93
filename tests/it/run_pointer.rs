//! Awkward pages for the pointer: a click lands once, on its target, or the step fails.

use casebook::run::Outcome;

use crate::support::pages::{Pages, ends, fails, outcomes, passes, passes_on};

const SAVE: &str = "<button id=save onclick=\"say(event.isTrusted ? 'Saved' : 'Faked')\">Save</button>";
const CLICK: &str = "click: Save, expect_text: Saved";
const BRIEFLY: &str = "{click: Save, timeout: 400ms}";
const VEIL: &str = "<div id=veil style='position:fixed;inset:0' onclick=\"say('Missed')\"></div>";

#[test]
fn waits_for_a_button_to_appear_be_enabled_and_be_uncovered() {
    let script = "save.hidden = save.disabled = true;
        later(150, () => save.hidden = false); later(300, () => save.disabled = false); later(450, () => veil.remove())";
    passes(&format!("{SAVE}{VEIL}<script>{script}</script>"), &format!("{CLICK}, expect_no_text: Missed"));
}

#[test]
fn a_covered_button_fails_and_names_its_cover() {
    fails(&format!("{SAVE}{VEIL}"), BRIEFLY, "covered by div#veil");
}

#[test]
fn a_disabled_button_fails() {
    fails("<fieldset disabled><button><b>Save</b></button></fieldset>", BRIEFLY, "disabled");
    fails("<div role=button aria-disabled=true><span>Save</span> <i>3</i></div>", BRIEFLY, "disabled");
    fails("<button style='pointer-events:none'>Save</button>", BRIEFLY, "does not take the pointer");
}

#[test]
fn an_unseen_button_fails() {
    let page = "<button style='opacity:0'>Save</button><button style='position:absolute;left:-999px'>Save</button>
        <div style='height:0;overflow:hidden'><button>Save</button></div><button>Cancel</button><button>Safe</button>";
    assert_eq!(fails(page, BRIEFLY, "No visible control").steps[0].nearest, ["Safe", "Cancel"]);
}

#[test]
fn waits_for_a_sliding_button_to_stop() {
    let page = "<style>button { animation: slide 600ms } @keyframes slide { from { translate: 600px } }</style>
        <button onclick=\"say(this.getAnimations().length ? 'Early' : 'Saved')\">Save</button>";
    passes(page, CLICK);
}

#[test]
fn a_button_that_never_stops_fails() {
    let style = "<style>button { animation: slide 100s linear } @keyframes slide { to { translate: 900px } }</style>";
    fails(&format!("{style}{SAVE}"), BRIEFLY, "keeps moving");
}

#[test]
fn a_button_that_is_replaced_in_every_frame_is_clicked() {
    let page = "<div id=box onpointerdown=\"say('Saved')\"></div><script>
        (function draw() { box.innerHTML = '<button>Save</button>'; requestAnimationFrame(draw) })()</script>";
    passes(page, CLICK);
}

#[test]
fn a_press_on_something_that_slipped_in_is_swallowed() {
    let trap = "<script>veil.hidden = true;
        addEventListener('pointermove', () => { veil.hidden = false; later(300, () => veil.remove()) }, {once: true})</script>";
    passes(&format!("{SAVE}{VEIL}{trap}"), &format!("{CLICK}, expect_no_text: Missed"));
}

#[test]
fn a_click_that_seems_to_do_nothing_is_not_repeated() {
    let pages = Pages::serve(&[("/", "<button onclick=\"fetch('/log/click')\">Save</button>")]);
    let case = pages.run("{click: Save, expected: '\"Saved\" is shown', timeout: 800ms}");
    assert_eq!((outcomes(&case).as_str(), pages.log()), ("failed", vec!["click".to_owned()]));
}

#[test]
fn a_click_that_timed_out_never_fires_later() {
    let page =
        format!("{SAVE}<button onclick='save.disabled = false'>Unlock</button><script>save.disabled = true</script>");
    let steps = "{click: Save, timeout: 200ms, continue_on_error: true}, click: Unlock, expect_no_text: Saved";
    assert_eq!(outcomes(&Pages::serve(&[("/", &page)]).run(steps)), "warning passed passed");
}

#[test]
fn scrolls_out_from_under_sticky_bars() {
    let bars = "<div style='position:fixed;inset:0 0 25% 0;background:white;z-index:1'></div>";
    passes(&format!("{bars}<div style='height:2000px'></div>{SAVE}<div style='height:2000px'></div>"), CLICK);
}

#[test]
fn scrolls_nested_containers_that_scroll_smoothly() {
    let page = format!(
        "<style>* {{ scroll-behavior: smooth }}</style><div style='height:1500px'></div><div style='height:100px;overflow:auto'>
        <div style='margin-top:900px;width:200px;overflow:auto'><div style='padding-left:3000px'>{SAVE}</div></div></div>"
    );
    passes(&page, CLICK);
}

#[test]
fn reaches_into_shadow_roots_and_slots() {
    let page = "<div><template shadowrootmode=open><x-button><template shadowrootmode=open>
        <button onclick=\"say('Saved')\"><slot></slot></button></template>Save</x-button>
        <label>Name <input></label></template></div>";
    passes(page, &format!("{CLICK}, {{fill: Name, value: Ana}}, {{expect_value: Name, value: Ana}}"));
}

#[test]
fn reaches_into_nested_cross_site_frames_below_the_fold() {
    let top = "<div style='height:3000px'></div><iframe loading=lazy style='border:9px solid;padding:7px' src=OTHER_SITE/middle></iframe>";
    let middle = "<div style='height:400px'></div><iframe src=/inner></iframe>";
    let inner = format!("<label>Name <input></label><div style='height:600px'></div>{SAVE}");
    let steps = format!("{CLICK}, {{fill: Name, value: Ana}}, {{expect_value: Name, value: Ana}}");
    passes_on(&[("/", top), ("/middle", middle), ("/inner", &inner)], &steps);
}

#[test]
fn reaches_into_written_and_sandboxed_frames() {
    let page = r#"<iframe id=written></iframe><iframe sandbox srcdoc="<details><summary>More</summary>Fine print</details>"></iframe>
        <script>written.contentDocument.write(`<button onclick="parent.eval('say')('Saved')">Save</button>`); written.contentDocument.close()</script>"#;
    passes(page, &format!("{CLICK}, click: More, expect_text: Fine print"));
}

#[test]
fn a_covered_or_hidden_frame_fails() {
    let frame = "<iframe src=OTHER_SITE/inner></iframe>";
    let steps = "expect_text: Save, {click: Save, timeout: 500ms}";
    ends(Outcome::Failed, &[("/", &format!("{frame}{VEIL}")), ("/inner", SAVE)], steps, "covered by div#veil");
    ends(
        Outcome::Failed,
        &[("/", &format!("Hi<div style='opacity:0'>{frame}</div>")), ("/inner", SAVE)],
        BRIEFLY,
        "No visible",
    );
}

#[test]
fn the_next_step_waits_for_a_slow_navigation() {
    let first = "<form action=/second><input type=hidden name=delay value=900><button>Next</button></form>";
    let second = "<a href=OTHER_SITE/third>Next</a>";
    passes_on(
        &[("/", first), ("/second", second), ("/third", "Done")],
        "click: Next, click: Next, expect_text: Done, expect_url: /third",
    );
}

#[test]
fn waits_for_the_scripts_that_make_a_button_work() {
    let page = "<button id=save>Save</button><script>onload = () => import('/app.js?delay=400')</script>";
    passes_on(&[("/", page), ("/app.js", "save.onclick = () => say('Saved')")], CLICK);
}

#[test]
fn a_picture_that_never_loads_does_not_stop_the_case() {
    passes(&format!("<img src=/slow?delay=60000>{SAVE}"), CLICK);
}

#[test]
fn hover_reveals_a_rows_button_and_double_click_is_two_clicks() {
    let page = "<style>li:not(:hover) button { display: none }</style>
        <ul><li>Milk <button>Drop</button><li ondblclick=\"say('Editing')\">Eggs <button onclick=\"say('No eggs')\">Drop</button></ul>";
    passes(page, "hover: Eggs, click: Drop, expect_text: No eggs, {double_click: Eggs}, expect_text: Editing");
}

#[test]
fn dialogs_new_tabs_and_downloads_do_not_hang_a_case() {
    let page = "<button onclick=\"alert('Hi'); say(confirm('Sure?') && 'Sure')\">Ask</button>
        <a href=/popup target=_blank rel=opener>Help</a> <a href=/file download>Export</a>
        <script>onbeforeunload = event => event.preventDefault()</script>";
    let pages = Pages::serve(&[("/", page), ("/popup", "<script>alert('Help')</script>")]);
    let case = pages.run("click: Help, click: Export, click: Ask, expect_text: Sure, open: /other, expect_url: /other");
    assert_eq!(case.verdict, Outcome::Passed, "{case:#?}");
    assert_eq!(case.steps[2].message, "Accepted the alert “Hi”. Accepted the confirm “Sure?”.");
}

#[test]
fn a_page_that_spins_forever_fails() {
    let case = Pages::serve(&[("/", "<button onclick='for (;;);'>Save</button>")]).run(BRIEFLY);
    assert_eq!(case.verdict, Outcome::Failed, "{case:#?}");
    assert!(case.message.contains("did not respond"), "{case:#?}");
}

#[test]
fn a_page_that_rewrites_builtins_and_forbids_scripts_is_still_driven() {
    let sabotage = "<script>Element.prototype.getBoundingClientRect = Array.from = JSON.stringify = window.requestAnimationFrame = null;
        addEventListener('pointerdown', event => event.stopImmediatePropagation(), true); new Worker('/worker.js');
        document.head.insertAdjacentHTML('beforeend', `<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">`);
        save.onclick = () => say('Saved')</script>";
    passes_on(&[("/", &format!("<button id=save>Save</button>{sabotage}")), ("/worker.js", "")], CLICK);
}

#[test]
fn a_page_cannot_tell_that_it_is_drawn_small() {
    let page = "<button style='position:absolute;left:1001px;top:603px;width:6px;height:6px;padding:0;border:0' title=Dot
        onclick=\"say([innerWidth, innerHeight, outerWidth, screen.width, visualViewport.scale, devicePixelRatio, event.clientX, event.clientY].join(' '))\"></button>";
    passes(page, "click: Dot, expect_text: 1280 720 1280 1280 1 1 1004 606");
}
