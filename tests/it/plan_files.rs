//! Plans on the command line.

use casebook::project::TestPlan;
use serde_json::Value;

use crate::support::TempProject;

pub const SHOP: [(&str, &str); 9] = [
    ("casebook.yaml", "default_environment: none\nenvironments:\n  none: {}\n  demo:\n    site: _site\n"),
    ("_site/index.html", "<h1>Hello</h1>"),
    (
        "shop/hello.yaml",
        "tags: [Smoke]\npriority: High\npreconditions: [A user exists]\nsteps:\n  - expect_text: Hello\n",
    ),
    ("shop/feel.yaml", "tags: smoke\nsteps:\n  - expect_text: Hello\n  - action: Admire the design\n"),
    ("shop/judge.yaml", "tags: smoke\nsteps:\n  - open: /\n    expected: It looks tidy\n"),
    ("shop/key.yaml", "tags: smoke\nsteps:\n  - expect_no_text: ${secrets.PLAN_KEY}\n"),
    ("shop/slow.yaml", "tags: slow\nsteps:\n  - expect_text: Never\n    timeout: 5m\n"),
    ("shopping.yaml", "tags: smoke\nproject: Web\nsteps:\n  - expect_text: Hello\n"),
    ("_plans/smoke.yaml", "select:\n  paths: [shop/]\n  tags: [smoke, other]\nautomated: true\nenvironment: demo\n"),
];

#[test]
fn no_slip_widens_a_plan() {
    for (text, told) in [
        ("select:\n  tgas: [a]\n", "write `tags`"),
        ("select:\n  tag: a\n", "write `tags`"),
        ("select:\n  paths: [a]\n  owner: Ana\n", "cannot be picked by `owner`"),
        ("select:\n  tags: [a]\n  automated: true\n", "outside `select`"),
        ("selcet:\n  tags: [a]\n", "write `select`"),
        ("filter:\n  tags: [a]\n", "select: all"),
        ("select: all\ntags: [a]\n", "under `select`"),
        ("select:\n", "picks nothing"),
        ("select: [a]\n", "picks nothing"),
        ("select:\n  tags: []\n", "at least one"),
        ("select:\n  tags: {not: a}\n", "at least one"),
        ("select:\n  paths: [../a]\n", "cannot be used"),
        ("", "a map of keys"),
        ("automated: maybe\n", "`true` or `false`"),
        ("select: all\nshedule: 0 2 * * *\n", "write `schedule`"),
        ("schedule: 0 25 * * *\n", "not a schedule"),
        ("schedule: 0 2 30 2 *\n", "not a schedule"),
        ("timezone: Berlin\n", "Europe/Berlin"),
        ("mail_to: [qa]\n", "not a mail address"),
        ("mail_when: never\n", "`failure`"),
    ] {
        let problems = TestPlan::read(text.as_bytes(), "a").unwrap_err();
        assert!(problems[0].in_file("a").contains(told), "{text}: {problems:?}");
    }
    let typed = "\u{feff}select: all\r\nowner: Ana\r\nautomated: Yes\r\nschedule: '@daily'\r\ntimezone: europe/berlin\r\n\
                 mail_to: Ana <a@example.com>; b@example.com\r\nmail_when: on failure\r\n";
    let plan = TestPlan::read(typed.as_bytes(), "a").unwrap();
    assert_eq!((plan.automated, plan.mail_when.as_str(), plan.mail_to.len()), (true, "failure", 2));
    assert_eq!(plan.schedule.unwrap().zone.name(), "Europe/Berlin");
}

#[test]
fn check_validates_plans_against_the_project() {
    let project = TempProject::with(&SHOP);
    for place in [".", "_plans", "_plans/smoke.yaml"] {
        let checked = project.casebook(&["check", place]);
        assert!(checked.code == 0 && checked.stdout.contains("1 plan: no problems"), "{checked:?}");
    }
    project.write("_plans/gone.yaml", "select:\n  paths: [shpo]\nenvironment: live\n");
    project.write("_plans/typo.yaml", "title: A\nselect:\n  tgas: [smoke]\n");
    let checked = project.casebook(&["check"]);
    for told in ["no case or folder `shpo`", "gone.yaml:3: there is no environment `live`", "_plans/typo.yaml:3: "] {
        assert!(checked.code == 2 && checked.stdout.contains(told), "{checked:?}");
    }
    for plan in ["typo", "gone", "absent"] {
        assert_eq!(project.casebook(&["run", "--plan", plan]).code, 2, "{plan}");
    }
}

#[test]
fn an_automated_plan_runs_only_what_needs_nobody() {
    let project = TempProject::with(&SHOP);
    let ran = |plan: &str, secret: &str| {
        let mut command = project.command(&["run", "--plan", plan, "--json", "_out.json"]);
        let output = command.env("CASEBOOK_SECRET_PLAN_KEY", secret).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let document: Value = serde_json::from_str(&project.read("_out.json")).unwrap();
        let ids: Vec<_> =
            document["cases"].as_array().unwrap().iter().map(|case| case["id"].as_str().unwrap()).collect();
        (ids.join(" "), String::from_utf8(output.stdout).unwrap())
    };
    let (ids, told) = ran("smoke", "");
    assert!(ids == "hello" && told.contains("manual: 3 cases"), "{ids} {told}");
    assert_eq!(ran("_plans/smoke.yaml", "s3cret").0, "hello key");

    // A case that a slip has made unreadable does not drop out unnoticed.
    project.write("shop/hello.yaml", "tags: [smoke\n");
    assert!(project.casebook(&["run", "--plan", "smoke"]).stderr.contains("shop/hello.yaml:"));
}
