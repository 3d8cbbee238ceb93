//! `casebook run`'s ways of choosing cases, and `casebook merge`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use casebook::report::json::Results;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::echo::Echo;
use crate::support::{Finished, TempProject};

const PASSES: &str = "steps: [{compare: a, equals: a}]";
const FAILS: &str = "steps: [{compare: a, equals: b}]";

fn casebook(project: &TempProject, line: &str) -> Finished {
    project.casebook(&line.split(' ').collect::<Vec<_>>())
}

fn ids_in(project: &TempProject, file: &str) -> Vec<String> {
    serde_json::from_str::<Results>(&project.read(file)).unwrap().cases.into_iter().map(|case| case.id).collect()
}

/// The exit code, and the ids that ran.
fn ran(project: &TempProject, flags: &str) -> (i32, String) {
    project.write("_ran.json", r#"{"started": "2030-01-01T00:00:00Z", "duration_ms": 0, "cases": []}"#);
    (casebook(project, &format!("run --json=_ran.json {flags}")).code, ids_in(project, "_ran.json").join(" "))
}

#[test]
fn tags_and_last_failures_narrow_a_run() {
    let project = TempProject::with(&[
        ("a.yaml", &format!("tags: [Smoke]\n{PASSES}")),
        ("b.yaml", &format!("tags: [cart, slow]\n{FAILS}")),
        ("c.yaml", "examples: [{n: 1}, {n: 2}]\nsteps: [{compare: '${n}', equals: 1}]"),
    ]);
    assert_eq!(ran(&project, "--last-failed"), (2, "".into()));
    assert_eq!(ran(&project, "--tag smoke"), (0, "a".into()));
    assert_eq!(ran(&project, "--tag smoke --tag cart"), (1, "a b".into()));
    assert_eq!(ran(&project, "--tag none"), (2, "".into()));
    assert_eq!(ran(&project, "c.yaml"), (1, "c[1] c[2]".into()));
    project.write("b.yaml", PASSES);
    assert_eq!(ran(&project, "--last-failed"), (1, "b c[2]".into()));
    assert_eq!(ran(&project, "--last-failed"), (1, "c[2]".into()));
}

#[test]
fn a_dry_run_lists_the_steps_and_what_they_lack_and_does_nothing() {
    let api = Echo::serve();
    let project = TempProject::with(&[("a.yaml", "steps: [http: POST /orders, http: 'GET /${secrets.KEY}']")]);
    let run = casebook(&project, &format!("run --dry-run --base-url {}", api.url));
    let is_told =
        ["POST /orders", "The secret KEY is missing", "1 case would run"].iter().all(|it| run.stdout.contains(it));
    assert!(run.code == 0 && is_told && api.requests() == 0, "{run:#?}");
}

#[test]
fn shards_cover_the_cases_once_and_merge_only_when_whole() {
    let project = TempProject::with(&[("casebook.yaml", "")]);
    for number in 1..=40 {
        let lock = if number % 13 == 0 { "locks: [stock]\n" } else { "" };
        project.write(&format!("{}/c{number}.yaml", ["a", "b"][number / 21]), format!("{lock}{PASSES}"));
    }
    let run_shard = |number: usize, paths: &str| {
        let code = casebook(&project, &format!("run {paths} --shard {number}/4 --json _{number}.json")).code;
        let mut ids = ids_in(&project, &format!("_{number}.json"));
        ids.sort();
        (code, ids)
    };
    let shards = [1, 2, 3, 4].map(|number| run_shard(number, "a b"));
    assert!(shards.iter().all(|(code, ids)| *code == 0 && ids.len() == 10), "{shards:?}");
    assert!(shards.iter().any(|(_, ids)| ["c13", "c26", "c39"].iter().all(|id| ids.contains(&id.to_string()))));
    assert_eq!(run_shard(2, "b a"), shards[1]);

    let merge =
        |parts: &str| casebook(&project, &format!("merge {parts} --json _all.json --junit _all.xml --report _all"));
    assert_eq!(merge("_4.json _2.json _3.json _1.json").code, 0);
    assert_eq!(ids_in(&project, "_all.json"), (1..=40).map(|number| format!("c{number}")).collect::<Vec<_>>());
    assert!(
        project.read("_all.xml").contains(r#"tests="40""#) && project.read("_all/index.html").contains("40 passed")
    );

    let refuses = |parts: &str, words: &str| {
        let run = merge(parts);
        assert!(run.code == 2 && run.stderr.contains(words), "{run:#?}");
    };
    refuses("_1.json _2.json _4.json", "shard 3/4 are missing");
    refuses("_1.json _2.json _3.json _4.json _2.json", "shard 2/4 is there twice");
    refuses("_all.json", "not from a run with `--shard`");
    project.write("a/c1.yaml", FAILS);
    run_shard(1, ".");
    refuses("_1.json _2.json _3.json _4.json", "different runs");
    (2..=4).for_each(|number| drop(run_shard(number, ".")));
    assert_eq!(merge("_1.json _2.json _3.json _4.json").code, 1);
    project.write("_4.json", "");
    refuses("_1.json _2.json _3.json _4.json", "a run that has ended");
    assert_eq!(casebook(&project, "run --shard 5/4").code, 2);
}

#[test]
fn merged_reports_keep_each_shards_pictures() {
    let fails = "steps: [{expect_text: Gone, timeout: 1ms}]";
    let settings = ("casebook.yaml", "environments: {demo: {site: _site}}");
    let project = TempProject::with(&[settings, ("_site/index.html", "Portal"), ("a.yaml", fails), ("b.yaml", fails)]);
    let codes = [1, 2, 3].map(|number| casebook(&project, &format!("run --shard {number}/3 --report _{number}")).code);
    assert_eq!((codes, casebook(&project, "merge _1 _2 _3 --report _all").code), ([1, 1, 2], 1));
    for picture in ["pictures/1-1-1.jpg", "pictures/2-1-1.jpg"] {
        assert!(project.read("_all/index.html").contains(picture) && project.dir().join("_all").join(picture).exists());
    }
}

#[test]
fn watching_runs_what_each_change_touches() {
    let project = TempProject::with(&[("casebook.yaml", ""), ("a.yaml", PASSES), ("suite/b.yaml", PASSES)]);
    let mut command = project.command(&["run", "--watch", "--report=out", "--markdown=out.md"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut next_run = || {
        let told: Vec<String> = lines.by_ref().take_while(|line| !line.starts_with("Waiting")).collect();
        ["a.yaml", "b.yaml", "c.yaml"]
            .into_iter()
            .filter(|file| told.concat().contains(file))
            .collect::<Vec<_>>()
            .join(" ")
    };
    // A rename is one change, however slow the machine is.
    let save = |file: &str, text: &str| {
        project.write(".draft", text);
        std::fs::rename(project.dir().join(".draft"), project.dir().join(file)).unwrap();
    };
    assert_eq!(next_run(), "a.yaml b.yaml");
    for (file, text, touched) in [
        ("a.yaml", "steps: [", ""),
        ("a.yaml", FAILS, "a.yaml"),
        ("c.yaml", PASSES, "c.yaml"),
        ("suite/setup.yaml", PASSES, "b.yaml"),
        ("casebook.yaml", "projects: [Shop]", "a.yaml b.yaml c.yaml"),
    ] {
        save(file, text);
        assert_eq!(next_run(), touched, "{file}");
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
