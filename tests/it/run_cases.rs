//! A case's order, verdict, variables, secrets and pictures.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use casebook::run::{CaseResult, Evidence, Outcome, Plan, PlanOptions, RunEvent, Settings, Site};

use crate::support::pages::{Pages, execute, outcomes};
use crate::support::{TempProject, path};

const PAGE: &str = "<h1>Portal</h1><input placeholder=Name><button>Save</button>";

fn run_case(text: &str) -> CaseResult {
    let project = TempProject::with(&[("case.yaml", text)]);
    Pages::serve(&[("/", PAGE)]).run_project(&project, &["case.yaml"], Settings::default()).remove(0)
}

#[track_caller]
fn assert_case(text: &str, verdict: Outcome, steps: &str) {
    let case = run_case(text);
    assert_eq!((case.verdict, outcomes(&case).as_str()), (verdict, steps), "{case:#?}");
}

#[test]
fn the_parts_of_a_case_run_in_order_and_cleanup_follows_a_failure() {
    let project = TempProject::with(&[
        ("casebook.yaml", "before: [open: /log/before]\nafter: [open: /log/after]"),
        ("setup.yaml", "steps: [open: /log/outer-setup]"),
        ("teardown.yaml", "steps: [open: /log/outer-teardown]"),
        ("a/setup.yaml", "steps: [open: /log/inner-setup]"),
        ("a/teardown.yaml", "steps: [open: /log/inner-teardown, {click: Gone, timeout: 1ms}, open: /log/never]"),
        ("a/case.yaml", "steps: [open: /log/step, {click: Gone, timeout: 1ms}, open: /log/never]"),
        ("own.yaml", "before: []\nsteps: [open: /log/step]\nafter: [open: /log/own]"),
    ]);
    let pages = Pages::serve(&[]);
    let cases = pages.run_project(&project, &["a/case.yaml", "own.yaml"], Settings { jobs: 1, ..Settings::default() });
    let first = "before outer-setup inner-setup step inner-teardown outer-teardown after";
    assert_eq!(pages.log().join(" "), format!("{first} outer-setup step outer-teardown own"));
    assert_eq!(outcomes(&cases[0]), "passed passed passed passed failed skipped passed warning skipped passed passed");
    assert!(cases[0].verdict == Outcome::Failed && cases[0].message.starts_with("Step 2: "), "{cases:#?}");
}

#[test]
fn a_failed_setup_blocks() {
    assert_case("before: [{click: Gone, timeout: 1ms}]\nsteps: [click: Save]", Outcome::Blocked, "blocked skipped");
}

#[test]
fn continue_on_error_forgives_an_action_but_not_a_check() {
    let optional = "timeout: 1ms, continue_on_error: true";
    assert_case(&format!("steps: [{{click: Gone, {optional}}}, click: Save]"), Outcome::Warning, "warning passed");
    assert_case(&format!("steps: [{{expect_text: Gone, {optional}}}, click: Save]"), Outcome::Failed, "failed passed");
}

#[test]
fn expected_is_always_judged_except_as_the_label_of_a_check() {
    let case = r#"
preconditions: [The user has an account, '"Portal" is shown']
steps:
  - action: Click "Save"
    expected: '"Portal" is shown'
  - expect_text: Portal
    expected: The heading is right
  - click: Save
    expected: It feels fast
postconditions: ['"Error" is not shown', The database is tidy]
"#;
    assert_case(case, Outcome::Inconclusive, "skipped passed passed passed inconclusive passed inconclusive");
    assert_case(
        r#"steps: [{expect_text: Portal, expected: '"Gone" is shown', timeout: 200ms}]"#,
        Outcome::Failed,
        "failed",
    );
}

#[test]
fn what_cannot_be_run_is_blocked() {
    for (case, words) in [
        ("title: Empty", "no steps"),
        ("steps: [Make it so]", "could not be read"),
        ("steps: [check_rules: footer]", "the rule `footer` does not exist"),
        ("steps: [{type: duplicate_user_verify, login: ana}]", "The setting `api_users` is not given"),
        ("steps: [{fill: Name, value: '${secrets.NOPE}'}]", "CASEBOOK_SECRET_NOPE"),
        ("variables: [account]\nsteps: [click: '{account}']", "`account` has no value"),
        ("steps: [click: '${nope}']", "no variable `nope`"),
        ("steps: [{set: sum, value: 1}, {compare: sum, not_equals: 1}]", "write `${sum}`"),
        ("steps: [press: Entr]", "no key `Entr`"),
        ("steps: [", "case.yaml:"),
    ] {
        let case = run_case(case);
        assert!(case.verdict == Outcome::Blocked && case.message.contains(words), "{case:#?}");
    }
}

#[test]
fn each_example_runs_in_a_fresh_context() {
    let page = "<script>say(document.cookie || localStorage.seen ? 'Known' : 'New'); document.cookie = localStorage.seen = 1</script>";
    let project = TempProject::with(&[(
        "c.yaml",
        "examples: [word: New, word: New, word: Old]\nsteps: [{expect_text: '{word}', timeout: 300ms}]",
    )]);
    let cases =
        Pages::serve(&[("/", page)]).run_project(&project, &["c.yaml"], Settings { jobs: 1, ..Settings::default() });
    let verdicts: Vec<_> = cases.iter().map(|case| format!("{} {}", case.id, case.verdict)).collect();
    assert_eq!(verdicts, ["c[1] passed", "c[2] passed", "c[3] failed"]);
}

#[test]
fn the_environment_gives_the_portal_credentials_and_variables() {
    let pages = Pages::serve(&[]);
    let config = format!(
        "environments:\n  qa:\n    base_url: {0}/log/main/\n    portals: {{help: '{0}/log/help/'}}
    credentials: {{username: ana}}\n    variables: {{account: A-1, plan: free}}",
        pages.url
    );
    let steps = "steps: [open: '${username}-{account}-${plan}']";
    let project = TempProject::with(&[
        ("casebook.yaml", &config),
        ("a.yaml", steps),
        ("b.yaml", &format!("portal: help\n{steps}")),
    ]);
    assert_eq!(project.casebook(&["run", "--jobs=1", "--var", "plan=pro"]).code, 0);
    assert_eq!(pages.log(), ["main/ana-A-1-pro", "help/ana-A-1-pro"]);
}

#[test]
fn a_cancelled_run_cleans_up_and_ends_every_case() {
    let pages = Pages::serve(&[]);
    let case = "steps: [open: /, {click: Never, timeout: 1h}]\nafter: [open: /log/after]";
    let project = TempProject::with(&[("a.yaml", case), ("b.yaml", case)]);
    let options = PlanOptions { base_url: Some(pages.url.clone()), ..PlanOptions::default() };
    let plan = Plan::prepare(&project.open(), &[path("a.yaml"), path("b.yaml")], &options).unwrap();
    project.write("a.yaml", "The plan is pinned, so this edit changes nothing.");
    let cases = execute(plan, Settings { jobs: 1, ..Settings::default() }, |event, cancel| {
        if matches!(event, RunEvent::StepEnded { .. }) {
            cancel.cancel();
        }
    });
    assert_eq!((outcomes(&cases[0]).as_str(), cases[1].verdict), ("passed blocked passed", Outcome::Skipped));
    assert_eq!(pages.log(), ["after"]);
}

#[test]
fn no_secret_reaches_an_output_or_a_picture() {
    let page = "<label>Token <input type=password id=token></label><label>Password <input type=password></label>
        <button onclick=\"history.pushState(0, '', `/?t=${encodeURIComponent(token.value)}&b=${btoa(token.value)}`); say(token.value)\">Echo</button>";
    let case = "credentials: {password: inline-Pw1}\nsteps:
  - {fill: Token, value: '${secrets.TOKEN}'}\n  - {fill: Password, value: typed-Pw2, action: Type inline-Pw1}\n  - click: Echo
  - {expect_url: /home, timeout: 1ms, continue_on_error: true}\n  - {expect_text: s3, timeout: 1ms}";
    let (pages, project) = (Pages::serve(&[("/", page)]), TempProject::with(&[("case.yaml", case)]));
    let mut command = project.command(&[
        "run",
        "--base-url",
        &pages.url,
        "--json=r.json",
        "--junit=r.xml",
        "--report=r",
        "--evidence=steps",
    ]);
    let output = command.env("CASEBOOK_SECRET_TOKEN", "s3cr&t Xyzzy").output().unwrap();
    let outputs = [
        String::from_utf8(output.stdout).unwrap(),
        project.read("r.json"),
        project.read("r.xml"),
        project.read("r/index.html"),
    ];
    for text in outputs {
        assert!(text.contains("?t=•••"), "{text}");
        for part in ["Xyzzy", "Pw1", "Pw2", &BASE64_STANDARD.encode("s3cr&t Xyzzy")] {
            assert!(!text.contains(part), "{part} in {text}");
        }
    }
    let taken = [1, 2, 3, 4, 5].map(|step| project.dir().join(format!("r/pictures/1-{step}.jpg")).exists());
    assert_eq!(taken, [true, true, false, false, false]);
}

#[test]
fn each_picture_shows_the_page_after_its_step() {
    let colours = ["red", "lime", "blue", "red", "blue", "lime"];
    let button = |colour| format!("<button onclick=\"document.body.style.background = '{colour}'\">{colour}</button>");
    let page = colours[..3].iter().map(button).collect::<String>() + "<a href=/next?delay=300>Next</a>";
    let pages = Pages::serve(&[("/", &page), ("/next", "<body style='background:red'>Next")]);
    let steps = colours.map(|colour| format!("click: {colour}, ")).concat();
    let project = TempProject::with(&[("case.yaml", &format!("steps: [{steps} click: Next]"))]);
    let settings = Settings {
        evidence: Evidence::Steps,
        evidence_dir: Some(project.dir().join("pictures")),
        ..Settings::default()
    };
    let case = pages.run_project(&project, &["case.yaml"], settings).remove(0);

    let picture = |step: &casebook::run::StepResult| {
        std::fs::read(project.dir().join("pictures").join(step.picture.as_ref().unwrap())).unwrap()
    };
    let images: String = case
        .steps
        .iter()
        .map(|step| format!("<img src='data:image/jpeg;base64,{}'>", BASE64_STANDARD.encode(picture(step))))
        .collect();
    let reader = "<script>onload = () => say([...document.images].map(image => {
        const canvas = new OffscreenCanvas(1, 1).getContext('2d'); canvas.drawImage(image, -600, -400);
        return ['red', 'lime', 'blue'].filter((_, at) => canvas.getImageData(0, 0, 1, 1).data[at] > 200).join('+');
    }).join(' '))</script>";
    crate::support::pages::passes(&(images + reader), &format!("expect_text: {} red", colours.join(" ")));
}

#[tokio::test]
async fn a_site_serves_nothing_outside_its_folder() {
    let project = TempProject::with(&[
        ("_site/index.html", "Home"),
        ("_site/.env", "private"),
        ("_site/sub/a.txt", ""),
        ("case.yaml", "private"),
    ]);
    for link in ["_site/link.txt", "_site/sub/index.html"] {
        std::os::unix::fs::symlink(project.dir().join("case.yaml"), project.dir().join(link)).unwrap();
    }
    let site = Site::serve(&project.dir().join("_site")).unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for (path, is_served) in
        [("", true), ("link.txt", false), ("sub/", false), (".env", false), ("..%2Fcase.yaml", false)]
    {
        let answer = client.get(format!("{}{path}", site.url())).send().await.unwrap();
        assert_eq!(answer.status().is_success(), is_served, "{path}");
    }
}
