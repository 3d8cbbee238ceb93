//! `casebook run`: exit codes, reports, crashes and signals.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::support::TempProject;
use crate::support::pages::Pages;

const SITE: [(&str, &str); 2] =
    [("casebook.yaml", "environments: {demo: {site: _site}}"), ("_site/index.html", "<h1>Portal</h1>")];

fn project_with(cases: &[(&str, &str)]) -> TempProject {
    TempProject::with(&[&SITE, cases].concat())
}

#[test]
fn exit_codes_follow_the_worst_case() {
    let project = project_with(&[
        ("pass.yaml", "steps: [expect_text: Portal]"),
        ("warn.yaml", "steps: [{expect_text: portal, timeout: 1ms}]"),
        ("fail.yaml", "steps: [{expect_text: Gone, timeout: 1ms}]"),
        ("block.yaml", "steps: []"),
        ("bad.yaml", "steps:\n  - click: ${nope}"),
        ("empty/README.md", ""),
    ]);
    for (arguments, code) in [
        ("pass.yaml warn.yaml", 0),
        ("block.yaml fail.yaml --report report", 1),
        ("pass.yaml block.yaml", 3),
        ("empty", 2),
        ("pass.yaml --env nope", 2),
        ("pass.yaml --base-url nope", 2),
        ("pass.yaml --jobs 0", 2),
        ("pass.yaml --json pass.yaml/results.json", 2),
    ] {
        let run = project.casebook(&[&["run"], &*arguments.split(' ').collect::<Vec<_>>()].concat());
        assert_eq!(run.code, code, "{arguments}: {run:#?}");
    }
    let run = project.casebook(&["run", "pass.yaml", "bad.yaml"]);
    assert!(
        run.code == 2 && run.stdout.is_empty() && run.stderr.starts_with("bad.yaml:2: step 1: there is no variable"),
        "{run:#?}"
    );
}

#[test]
fn a_precondition_that_does_not_hold_skips_its_case_and_exits_3() {
    let project = project_with(&[
        ("a.yaml", "steps: [expect_text: Portal]"),
        ("b.yaml", "preconditions: ['\"Gone\" is shown']\nsteps: [click: Save]"),
    ]);
    let run = project.casebook(&["run", "--report=report"]);
    assert!(run.code == 3 && run.stdout.contains("1 passed, 1 skipped"), "{run:#?}");
}

#[test]
fn reports_hold_a_failure_and_keep_text_as_text() {
    let project = project_with(&[(
        "shop/c.yaml",
        "id: C1\ntitle: \"<b>Buy</b> \\0\\e[31m\"\nsteps: [{expect_text: \"Porta\\e\\0\", timeout: 1ms}]",
    )]);
    let run = project.casebook(&["run", "--json=out/r.json", "--junit=out/r.xml", "--report=out"]);
    for part in ["step 1 failed", "Found:    “Portal”", "Picture: out/pictures/1-1.jpg", "Report: out/index.html"] {
        assert!(run.stdout.contains(part) && !run.stdout.contains('\x1b'), "{run:#?}");
    }

    let json: Value = project.read("out/r.json").parse().unwrap();
    let fields = ["id", "file", "verdict", "steps/0/verb", "steps/0/outcome", "steps/0/judge"];
    let values = fields.map(|field| json.pointer(&format!("/cases/0/{field}")).unwrap().as_str().unwrap());
    assert_eq!(values, ["C1", "shop/c.yaml", "failed", "expect_text", "failed", "measured"]);

    let junit = project.read("out/r.xml");
    assert!(
        !junit.contains(['\0', '\x1b']) && junit.contains(r#"<testsuite name="shop" tests="1" failures="1""#),
        "{junit}"
    );
    let mut reader = quick_xml::Reader::from_str(&junit);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}

    let html = scraper::Html::parse_document(&project.read("out/index.html"));
    let select = |selector| html.select(&scraper::Selector::parse(selector).unwrap()).next().unwrap();
    assert!(select("summary strong").text().collect::<String>().starts_with("<b>Buy</b>"));
    assert!(
        fs::read(project.dir().join("out").join(select("img[loading=lazy]").attr("src").unwrap()))
            .unwrap()
            .starts_with(b"\xff\xd8")
    );
}

#[test]
fn a_browser_that_cannot_start_blocks_with_the_fix() {
    let project =
        project_with(&[("a.yaml", "steps: [expect_text: Portal]"), ("_broken", "#!/bin/sh\necho no libnss >&2")]);
    fs::set_permissions(project.dir().join("_broken"), fs::Permissions::from_mode(0o755)).unwrap();
    for (browser, words) in [("./_missing", "not a program"), ("./_broken", "no libnss")] {
        let output = project.command(&["run"]).env("CASEBOOK_BROWSER", browser).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.code() == Some(3) && stdout.contains(words) && stdout.contains("CASEBOOK_BROWSER"),
            "{stdout}"
        );
    }
}

/// A run whose first case waits for ever, with a second one behind it.
struct StuckRun {
    project: TempProject,
    pages: Pages,
    casebook: Child,
    browser_group: i32,
}

/// The id, parent, group and command line of every live process.
fn processes() -> Vec<([i32; 3], String)> {
    let listing = Command::new("ps").args(["-Aww", "-o", "pid=,ppid=,pgid=,stat=,args="]).output().unwrap().stdout;
    let read = |line: &str| {
        let mut fields = line.split_whitespace();
        let ids = [(); 3].map(|()| fields.next().unwrap().parse().unwrap());
        (!fields.next()?.starts_with('Z')).then(|| (ids, line.to_owned()))
    };
    String::from_utf8_lossy(&listing)
        .lines()
        .filter(|line| line.trim_start().starts_with(char::is_numeric))
        .filter_map(read)
        .collect()
}

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "{what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl StuckRun {
    fn start() -> Self {
        Self::start_with("1h")
    }

    fn start_with(timeout: &str) -> Self {
        let pages = Pages::serve(&[("/", "<button onclick=\"fetch('/log/stuck')\">Go</button>")]);
        let project = TempProject::with(&[
            ("a.yaml", &format!("steps: [click: Go, {{click: Never, timeout: {timeout}}}]\nafter: [open: /log/after]")),
            ("b.yaml", "steps: [expect_text: Go]"),
            ("_tmp/.keep", ""),
        ]);
        let mut command =
            project.command(&["run", "--jobs=1", "--json=r.json", "--report=_report", "--base-url", &pages.url]);
        let casebook = command
            .env("TMPDIR", project.dir().join("_tmp"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually("the case never started", || !pages.log().is_empty());
        let ([browser_group, ..], _) =
            processes().into_iter().find(|([_, parent, _], _)| *parent as u32 == casebook.id()).unwrap();
        Self { project, pages, casebook, browser_group }
    }

    fn browser_processes(&self) -> Vec<(Pid, String)> {
        let ours = processes().into_iter().filter(|([.., group], _)| *group == self.browser_group);
        ours.map(|([id, ..], line)| (Pid::from_raw(id), line)).collect()
    }

    fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.casebook.id() as i32), signal).unwrap();
    }

    /// Waits for the end and gives the verdicts, after checking that cleanup ran and nothing is left.
    fn finish(mut self) -> String {
        assert_eq!(self.casebook.wait().unwrap().code(), Some(3));
        assert_eq!(self.pages.log(), ["stuck", "after"]);
        self.assert_nothing_is_left();
        let json: Value = self.project.read("r.json").parse().unwrap();
        [0, 1].map(|case| json["cases"][case]["verdict"].as_str().unwrap()).join(" ")
    }

    fn assert_nothing_is_left(&self) {
        eventually("a process is left", || self.browser_processes().is_empty());
        assert_eq!(fs::read_dir(self.project.dir().join("_tmp")).unwrap().count(), 1, "a profile is left");
    }
}

#[test]
fn ctrl_c_and_sigterm_clean_up_and_leave_no_process() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let run = StuckRun::start();
        run.signal(signal);
        assert_eq!(run.finish(), "blocked skipped");
    }
}

#[test]
fn kill_9_leaves_no_process() {
    let mut run = StuckRun::start();
    run.signal(Signal::SIGKILL);
    run.casebook.wait().unwrap();
    run.assert_nothing_is_left();
}

#[test]
fn a_crashed_tab_or_browser_costs_only_its_case() {
    let is_tab = |line: &str| line.contains("--type=renderer");
    let is_browser = |line: &str| !line.contains("--type=") && !line.contains("/bin/sh");
    for is_victim in [is_tab, is_browser] {
        let run = StuckRun::start();
        for (id, _) in run.browser_processes().into_iter().filter(|(_, line)| is_victim(line)) {
            kill(id, Signal::SIGKILL).unwrap();
        }
        assert_eq!(run.finish(), "blocked passed");
    }
}

#[test]
fn a_browser_that_hangs_blocks_its_case_and_is_replaced() {
    let run = StuckRun::start_with("3s");
    for (id, _) in run.browser_processes().into_iter().filter(|(_, line)| !line.contains("/bin/sh")) {
        kill(id, Signal::SIGSTOP).unwrap();
    }
    assert_eq!(run.finish(), "blocked passed");
}
