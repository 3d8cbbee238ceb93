//! Procedures: arguments, returned values, `undo`, kept logins, and calls that cannot be made.

use casebook::run::{CaseResult, Outcome, Plan, PlanOptions, RunEvent, Settings};

use crate::support::echo::Echo;
use crate::support::pages::{Pages, execute, outcomes};
use crate::support::{TempProject, path};

const MAKE: (&str, &str) = (
    "_procedures/make.yaml",
    "parameters: [name, {name: size, type: number, default: 1}]\nreturns: [id]
steps: [open: '/log/make-${name}-${size}', {set: id, value: 'id-${name}'}]\nundo: [open: '/log/remove-${id}-${size}']",
);

fn run(files: &[(&str, &str)]) -> (CaseResult, String) {
    let pages = Pages::serve(&[]);
    let case = pages.run_project(&TempProject::with(files), &["case.yaml"], Settings::default()).remove(0);
    (case, pages.log().join(" "))
}

#[test]
fn calls_return_values_and_are_undone_in_reverse_before_the_teardown() {
    let case = "steps:
  - {call: make, with: {name: a}}
  - {call: make, with: {name: b, size: 2}, remember: {second: id}}
  - open: /log/use-${id}-${second}
  - {click: Gone, timeout: 1ms}
  - {call: make, with: {name: never}}";
    let (case, log) = run(&[MAKE, ("case.yaml", case), ("teardown.yaml", "steps: [open: /log/teardown]")]);
    assert_eq!(log, "make-a-1 make-b-2 use-id-a-id-b remove-id-b-2 remove-id-a-1 teardown");
    assert_eq!(outcomes(&case), "passed passed passed failed skipped skipped passed passed passed");
}

#[test]
fn a_failure_names_its_procedure_and_cleanup_without_its_value_is_skipped() {
    let broken = "steps:\n  - {click: Gone, timeout: 1ms}\n  - {set: id, value: new}
undo: [open: '/log/remove-${id}', press: Enter, open: /log/rest]";
    let case = "variables: {id: precious}\nsteps: [call: broken, {set: later, value: x}]
after: [open: '/log/${later}', {click: Delete, timeout: 1ms}, open: /log/after]";
    let (case, log) = run(&[("_procedures/broken.yaml", broken), ("case.yaml", case)]);
    assert_eq!(
        (log.as_str(), outcomes(&case).as_str()),
        ("rest after", "failed skipped passed skipped skipped passed")
    );
    assert!(case.message.starts_with("Step 1: In `broken`, line 2: No visible control"), "{}", case.message);
}

#[test]
fn a_call_that_is_cancelled_is_undone() {
    let slow = "steps: [{call: make, with: {name: a}}, wait: 1h]\nundo: [open: /log/outer]";
    let project = TempProject::with(&[MAKE, ("_procedures/slow.yaml", slow), ("case.yaml", "steps: [call: slow]")]);
    let pages = Pages::serve(&[]);
    let options = PlanOptions { base_url: Some(pages.url.clone()), ..PlanOptions::default() };
    let plan = Plan::prepare(&project.open(), &[path("case.yaml")], &options).unwrap();
    let cases = execute(plan, Settings::default(), |event, cancel| {
        if matches!(event, RunEvent::CaseStarted { .. }) {
            while pages.log().is_empty() {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            std::thread::sleep(std::time::Duration::from_secs(1));
            cancel.cancel();
        }
    });
    assert_eq!(outcomes(&cases[0]), "blocked passed");
    assert_eq!(pages.log(), ["make-a-1", "outer", "remove-id-a-1"]);
}

#[test]
fn a_call_that_cannot_be_made_names_its_step() {
    let project = TempProject::with(&[
        MAKE,
        ("_procedures/off.yaml", "enabled: false\nsteps: [open: /]"),
        ("_procedures/draft.yaml", "approved: false\nsteps: [open: /]"),
        ("_procedures/hen.yaml", "steps: [call: egg]"),
        ("_procedures/egg.yaml", "steps: [call: hen]"),
    ]);
    for (step, words) in [
        ("call: maek", "there is no procedure `maek`\n  fix: write `make`"),
        ("call: off", "the procedure `off` is disabled"),
        ("call: draft", "the procedure `draft` is not approved"),
        ("call: hen", "the procedure `hen` calls itself: hen → egg → hen"),
        ("call: make", "the procedure `make` needs `name`"),
        ("{call: make, with: {name: a, sise: 2}}", "the procedure `make` has no parameter `sise`"),
    ] {
        project.write("case.yaml", format!("steps:\n  - open: /\n  - {step}"));
        let finished = project.casebook(&["run", "case.yaml", "--base-url=http://127.0.0.1:9"]);
        assert!(
            finished.code == 2 && finished.stderr.contains(&format!("case.yaml:3: step 2: {words}")),
            "{finished:?}"
        );
        assert!(project.casebook(&["check", "case.yaml"]).stdout.contains("case.yaml:3: step 2: the"));
    }
}

#[test]
fn only_a_procedure_that_verifies_itself_makes_expected_a_label() {
    let case = "steps: [{call: checks, expected: All is well}, {call: acts, expected: All is well}, {call: make, with: {name: a, size: big}}]";
    let (case, _) = run(&[
        MAKE,
        ("_procedures/checks.yaml", "verifies: true\nsteps: [expect_text: Nothing here]"),
        ("_procedures/acts.yaml", "steps: [open: /]"),
        ("case.yaml", case),
    ]);
    assert_eq!(outcomes(&case), "passed inconclusive blocked skipped");
    assert!(case.message.contains("`size` must be a number"), "{}", case.message);
}

#[test]
fn a_password_that_is_passed_along_shows_nowhere() {
    let pages = Pages::serve(&[("/", "<label>Password <input type=password oninput='say(value)'></label>")]);
    let project = TempProject::with(&[
        ("_procedures/enter.yaml", "parameters: [word]\nsteps: [{fill: Password, value: '${word}'}]"),
        (
            "case.yaml",
            "steps: [{call: enter, with: {word: Xyzzy-7}, action: Use Xyzzy-7}, {expect_text: Xyzzy-8, timeout: 1ms}]",
        ),
    ]);
    let case = pages.run_project(&project, &["case.yaml"], Settings::default()).remove(0);
    assert!(!format!("{case:?}").contains("Xyzzy-7") && case.steps[1].nearest.contains(&"•••".into()), "{case:#?}");
}

#[test]
fn preconditions_are_checked_after_a_leading_login() {
    let (case, _) = run(&[
        ("_procedures/sign_in.yaml", "steps: [open: /home]"),
        ("case.yaml", "preconditions: ['The URL is \"/home\"']\nsteps: [call: sign_in, expect_url: /home]"),
    ]);
    let phases: Vec<_> = case.steps.iter().map(|step| step.phase.as_str()).collect();
    assert_eq!((case.verdict, phases), (Outcome::Passed, vec!["step", "precondition", "step"]));
}

#[test]
fn a_login_is_kept_for_each_user_and_renewed_when_it_no_longer_holds() {
    let login = "<input placeholder=Name id=user><button onclick=\"document.cookie = `user=${user.value}`;
        localStorage.user = user.value; fetch(`/log/${user.value}`).then(() => location = '/home')\">Enter</button>";
    // Cy's login counts only on the visit that follows the form.
    let home = "<script>const user = document.cookie.slice(5);
        say(user && user === localStorage.user && (user !== 'cy' || document.referrer) ? `Hello ${user}` : 'Who?')</script>";
    let pages = Pages::serve(&[("/", login), ("/home", home)]);
    let project = TempProject::with(&[
        ("casebook.yaml", "before: [open: /]"),
        (
            "_procedures/enter.yaml",
            "keep_login: true\nparameters: [user]\nsteps: [{fill: Name, value: '${user}'}, click: Enter, expect_text: 'Hello ${user}']",
        ),
        (
            "case.yaml",
            "examples: [who: ana, who: ana, who: ben, who: ana, who: cy, who: cy]
steps: [{call: enter, with: {user: '${who}'}}, expect_text: 'Hello ${who}']",
        ),
    ]);
    let cases = pages.run_project(&project, &["case.yaml"], Settings { jobs: 3, ..Settings::default() });
    assert!(cases.iter().all(|case| case.verdict == Outcome::Passed), "{cases:#?}");
    let mut logins = pages.log();
    logins.sort();
    assert_eq!(logins, ["ana", "ben", "cy", "cy"]);
}

#[test]
fn a_login_by_request_is_kept_if_the_procedure_can_check_it() {
    for (check, requests) in [("{http: GET /me, expect: {$.headers.cookie: sid=ana-1}}", 7), ("http: POST /more", 9)] {
        let echo = Echo::serve();
        let project = TempProject::with(&[
            (
                "_procedures/enter.yaml",
                &format!("keep_login: true\nsteps: [http: 'POST /in?cookie=sid=ana-1', {check}]"),
            ),
            (
                "case.yaml",
                "examples: [n: 1, n: 2, n: 3]\nsteps: [call: enter, {http: GET /, expect: {$.headers.cookie: sid=ana-1}}]",
            ),
        ]);
        let finished = project.casebook(&["run", "--base-url", &echo.url]);
        assert_eq!((finished.code, echo.requests()), (0, requests), "{finished:?}");
    }
}

#[test]
fn a_login_that_ends_in_another_procedure_is_not_taken_for_granted() {
    let page = "<body onload=\"if (!document.referrer) document.body.innerHTML = '<form action=/><input><input type=password><button>Log in</button></form>'\">Home";
    let pages = Pages::serve(&[("/", page)]);
    let project = TempProject::with(&[
        (
            "_procedures/enter.yaml",
            "keep_login: true\nsteps: [{call: login, with: {username: ana, password: Sesame-1}}]",
        ),
        ("case.yaml", "examples: [n: 1, n: 2]\nsteps: [call: enter, {expect_text: Home, timeout: 1ms}]"),
    ]);
    let cases = pages.run_project(&project, &["case.yaml"], Settings { jobs: 1, ..Settings::default() });
    assert!(cases.iter().all(|case| case.verdict == Outcome::Passed), "{cases:#?}");
}

#[test]
fn the_conditions_of_a_procedure_and_a_setup_are_judged() {
    let checked = "preconditions: [The moon is full]\nsteps: [open: /]\npostconditions: ['\"Nothing here\" is shown', It is tidy]";
    let (case, _) = run(&[
        ("_procedures/p.yaml", checked),
        ("setup.yaml", checked),
        ("case.yaml", "steps: [call: p]\nexpected: All is well"),
    ]);
    assert_eq!(outcomes(&case), "passed passed inconclusive inconclusive inconclusive");
}

#[test]
fn a_check_that_may_fail_lets_the_caller_go_on() {
    let (case, log) = run(&[
        (
            "_procedures/p.yaml",
            "parameters: [a, {name: b, default: '${a}-b'}]\nsteps: [{expect_text: Gone, timeout: 1ms, continue_on_error: true}, open: '/log/${b}']",
        ),
        ("case.yaml", "steps: [{call: p, with: {a: x}}, open: /log/next]"),
    ]);
    assert_eq!((outcomes(&case).as_str(), log.as_str()), ("failed passed", "x-b next"));
}

#[test]
fn passwords_are_hidden_however_they_reach_a_field() {
    let pages = Pages::serve(&[("/", "<input type=password id=word oninput='say(value)'>")]);
    let case = pages.run(
        r#"{fill: 'css=#word', value: Xyzzy-1}, open: '/?password=Xyzzy-2', Log in with password "Xyzzy-3" and be glad,
        {fill: Password, value: '${item}', for_each: [Xyzzy-4]}, {wait: 1ms, for_each: [{token: Xyzzy-5}]}"#,
    );
    assert!(!format!("{case:?}").contains("Xyzzy"), "{case:#?}");
}
