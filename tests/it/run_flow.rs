//! Conditions, repeats, second users, waiting, retries and locks.

use casebook::run::{Locks, Outcome, Settings};

use crate::support::TempProject;
use crate::support::pages::{Batch, Pages, ends, fails, outcomes, passes};

#[test]
fn a_step_runs_only_if_its_condition_holds() {
    let pages = Pages::serve(&[("/", "<p>Cookies</p>")]);
    let case = pages.run(
        r#"{set: plan, value: pro}, {set: none, value: ''}, open: /,
        {open: /log/a, if: '${plan} == pro'}, {open: /log/b, if: '${plan} != "pro"'}, {open: /log/c, if: '${none}'}, open: /,
        {open: /log/d, unless: '"Cookies" is shown'}, {open: /log/e, if: [{expect_text: Cookies}, '${plan}']},
        {open: /log/f, if: {expect_text: Cookies, timeout: 1ms}}, {open: /log/g, if: The moon is full}"#,
    );
    assert_eq!(pages.log(), ["a", "e"]);
    assert!(outcomes(&case).ends_with("passed skipped skipped passed skipped passed skipped blocked"), "{case:#?}");
}

#[test]
fn a_case_none_of_whose_steps_ran_has_not_passed() {
    let project = TempProject::with(&[("case.yaml", "before: [{set: a, value: b}]\nsteps: [{wait: 1ms, if: false}]")]);
    assert_eq!(project.casebook(&["run"]).code, 3);
}

#[test]
fn for_each_repeats_a_step_until_one_fails() {
    let page = "<p>Red Green</p>";
    passes(page, "{expect_text: '${item}', for_each: [Red, Green]}, {expect_text: '${item.a}', for_each: [a: Red]}");
    fails(page, "{expect_text: '${item}', for_each: 'Red, Blue, Green', timeout: 200ms}", "For “Blue”");
    ends(Outcome::Inconclusive, &[("/", page)], "{expect_text: '${item}', for_each: []}", "is empty");
}

#[test]
fn a_second_user_has_a_browser_of_their_own() {
    let page = "<input placeholder=Name oninput='document.cookie = value'><script>say(`I am ${document.cookie || 'new'}`)</script>";
    passes(
        page,
        "{fill: Name, value: ana}, {expect_text: I am new, as: ben}, {fill: Name, value: ben, as: ben},
        open: /, expect_text: I am ana, {open: /, as: ben, expected: '\"I am ben\" is shown'}",
    );
}

#[test]
fn a_step_can_wait_for_the_page_to_change() {
    let page = "<button onclick=\"later(300, () => say('Done'))\">Slow</button><button>Idle</button>";
    passes(page, "{click: Slow, wait_for_content_change: true}, {expect_text: Done, timeout: 1ms}");
    fails(page, "{click: Idle, wait_for_content_change: true, timeout: 300ms}", "did not change");
}

#[test]
fn polling_reloads_a_page_that_stands_still_and_ends_after_five_rounds() {
    let page = "<button onclick=\"fetch('/log/click')\">Send</button>
        <script>fetch('/log/load'); say((localStorage.loads = Number(localStorage.loads ?? 0) + 1) > 2 ? 'Ready' : 'Busy')</script>";
    let pages = Pages::serve(&[("/", page)]);
    let case = pages.run("{click: Send, expected: '\"Ready\" is shown', poll: 100ms}");
    assert!(case.verdict == Outcome::Warning && case.message.contains("2 reloads"), "{case:#?}");
    assert_eq!(pages.log().iter().filter(|entry| *entry == "click").count(), 1);
    passes("<script>later(200, () => say('Ready'))</script>", "{expect_text: Ready, poll: 1h}");
    let case = fails("<p>Busy</p>", "{expect_text: Ready, poll: 20ms}", "performance_timeout in round 5 of 5");
    assert!(case.message.contains("4 reloads"), "{}", case.message);
}

#[test]
fn a_steps_checks_share_its_five_rounds() {
    let step = r#"{action: Wait 1 ms, expected: "\"Ready\" is shown\n\"Done\" is shown", poll: 20ms, continue_on_error: true}"#;
    let pages = Pages::serve(&[("/", "<p>Busy</p><script>fetch('/log/load')</script>")]);
    let case = pages.run(step);
    assert_eq!((case.message.matches("performance_timeout").count(), pages.log().len()), (2, 5), "{case:#?}");
}

#[test]
fn a_case_that_passes_when_tried_again_is_flaky() {
    let pages =
        Pages::serve(&[("/", "<script>fetch('/count').then(it => it.text()).then(n => say(`Visit ${n}`))</script>")]);
    let project = TempProject::with(&[
        ("second.yaml", "steps: [expect_text: Visit, {expect_text: Visit 2, timeout: 1ms}]"),
        ("never.yaml", "steps: [{expect_text: Gone, timeout: 1ms}]"),
    ]);
    let settings = Settings { retries: 2, jobs: 1, ..Settings::default() };
    let [second, never] = &pages.run_project(&project, &["second.yaml", "never.yaml"], settings)[..] else { panic!() };
    assert!(second.verdict == Outcome::Warning && second.flaky && second.message.contains("attempt 2"), "{second:#?}");
    assert_eq!((never.verdict, never.flaky, never.earlier_failures.len()), (Outcome::Failed, false, 2));
}

#[test]
fn cases_that_name_one_lock_never_overlap_even_across_runs() {
    let pages = Pages::serve(&[]);
    let case = "lock: printer\nexamples: [n: 1, n: 2]\nsteps: [open: /log/in, wait: 100ms]\nafter: [open: /log/out]";
    let (project, locks) = (TempProject::with(&[("case.yaml", case)]), Locks::default());
    std::thread::scope(|scope| {
        for _ in 0..2 {
            let settings = Settings { locks: locks.clone(), ..Settings::default() };
            scope.spawn(|| pages.run_project(&project, &["case.yaml"], settings));
        }
    });
    assert_eq!(pages.log(), ["in", "out"].repeat(4));
}

#[test]
fn a_condition_that_cannot_be_told_blocks() {
    let pages = [("/", "<button>Delete</button><button>Delete</button>")];
    ends(
        Outcome::Blocked,
        &pages,
        "{wait: 1ms, if: {expect_state: Delete, value: enabled, timeout: 1ms}}",
        "undecided",
    );
    ends(
        Outcome::Blocked,
        &pages,
        "{wait: 1ms, if: {http: 'GET /?delay=500', expect: {status: 200}, timeout: 50ms}}",
        "undecided",
    );
}

#[test]
fn polling_does_not_reload_a_message_away() {
    fails(
        "<button onclick=\"say('Refused')\">Pay</button>",
        "click: Pay, {expect_no_text: Refused, poll: 30ms}",
        "0 reloads",
    );
}

#[test]
fn what_a_reload_by_polling_has_wiped_is_not_absent() {
    let project = TempProject::with(&[("_rules/calm.yaml", "checks: [no_text: Refused]")]);
    let page = r#"<button onclick="say('Refused'); console.error('No funds')">Pay</button><table><tr><th>Debt</table>
        <script>say((sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1) > 1 ? 'Ready' : 'Busy')</script>"#;
    let (doubt, wait) = ("only because `poll` reloaded", "click: Pay, {expect_text: Ready, poll: 200ms}");
    let cases = [
        (
            r#"{click: Pay, expected: "\"Ready\" is shown\n\"Refused\" is not shown", poll: 200ms}"#.into(),
            Outcome::Inconclusive,
            doubt,
        ),
        (format!("{wait}, scroll: bottom, {{expect_count: Refused, value: 0}}"), Outcome::Inconclusive, doubt),
        (format!("{wait}, expect_rows: 0"), Outcome::Inconclusive, doubt),
        (format!("{wait}, check_rules: calm"), Outcome::Inconclusive, doubt),
        (format!("{wait}, check_rules: no_console_errors"), Outcome::Failed, "breaks the rule"),
        (
            format!("{wait}, expect_no_text: Lost, reload: true, expect_no_text: Refused"),
            Outcome::Warning,
            "came only in",
        ),
    ];
    let files = ["0.yaml", "1.yaml", "2.yaml", "3.yaml", "4.yaml", "5.yaml"];
    files.iter().zip(&cases).for_each(|(file, (steps, ..))| project.write(file, format!("steps: [{steps}]")));
    let results = Pages::serve(&[("/", page)]).run_project(&project, &files, Settings::default());
    for (case, (_, verdict, words)) in results.iter().zip(cases) {
        assert!(case.verdict == verdict && case.message.contains(words), "{case:#?}");
    }
}

#[test]
fn no_kind_of_absence_is_reloaded_into_holding() {
    Batch::default()
        .on(r#"<input placeholder=Card><button onclick="say('Refused'); console.error('No funds')">Pay</button>"#)
        .fails("click: Pay, {expect_count: Refused, value: 0, poll: 30ms}", "0 reloads")
        .fails("{fill: Card, value: 7}, {expect_value: Card, value: '', poll: 30ms}", "0 reloads")
        .fails("click: Pay, {check_rules: no_console_errors, poll: 30ms}", "0 reloads")
        .run();
}
