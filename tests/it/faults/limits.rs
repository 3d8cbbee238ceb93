//! Past a limit, input is refused within a cap on memory, and the refusal names the figure that `docs/limits.md` has.

use std::process::Command;

use reqwest::Method;

use crate::formats_read::pdf;
use crate::support::TempProject;
use crate::support::site::{Answer, TestSite};

const CAP: &str = "--data=805306368";

#[track_caller]
pub fn assert_names(refusal: &str, figure: &str) {
    assert!(refusal.contains(&figure.replace(',', "")), "`{figure}` is not in: {refusal:.500}");
    assert!(include_str!("../../../docs/limits.md").contains(figure), "`{figure}` is not documented");
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let list = |count: usize| format!("[{}]", vec!["a"; count].join(","));
    let aliases: String = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
    let examples =
        |rows, steps| format!("examples:\n{}steps:\n{}", "- {a: b}\n".repeat(rows), "- wait: 1ms\n".repeat(steps));
    let files: [(&str, Vec<u8>, &str); 13] = [
        ("a.yaml", vec![b'#'; (4 << 20) + 1], "4 MiB"),
        ("a.yaml", format!("a0: &a0 a\n{aliases}").into(), "16 MiB"),
        ("a.yaml", format!("steps: {}", list(10_001)).into(), "10,000 steps"),
        ("a.yaml", examples(10_001, 1).into(), "10,000 rows"),
        ("a.yaml", examples(1000, 251).into(), "250,000 steps"),
        ("a.yaml", "steps: [call: circle]".into(), "calls itself"),
        ("a.yaml", format!("steps: [{{call: outer, for_each: {}}}]", list(501)).into(), "250,000 rounds"),
        ("a.json", format!("{{\"steps\": [{}1]}}", "1,".repeat(5_000_000)).into(), "5,000,000 values"),
        ("a.csv", format!("Steps\n\"a{}b\"", "\n".repeat(5_000_000)).into(), "5,000,000 lines"),
        ("a.csv", format!("Steps{}x", ",".repeat(1000)).into(), "1,000 columns"),
        ("a.xml", format!("<cases>{}</cases>", "<case/>".repeat(500_001)).into(), "500,000 cases"),
        ("a.feature", format!("Feature: A{}", "\n".repeat(10_001)).into(), "10,000 lines"),
        ("a.pdf", pdf(&[], &"q Q ".repeat((1 << 20) + 1)), "4 MiB"),
    ];
    for (name, bytes, figure) in files {
        let project = TempProject::with(&[
            ("_procedures/circle.yaml", "steps: [call: circle]"),
            ("_procedures/outer.yaml", &format!("steps: [{{compare: a, equals: a, for_each: {}}}]", list(500))),
        ]);
        project.write(name, bytes);
        let (code, told) = run_capped(&project, name, 768);
        assert!(matches!(code, Some(2 | 3)), "{figure}: {told}");
        assert_names(&told, figure);
    }
}

/// The exit code of a run that has this many MiB, and all that it prints.
pub fn run_capped(project: &TempProject, file: &str, cap: usize) -> (Option<i32>, String) {
    let mut command = Command::new("prlimit");
    command.arg(format!("--data={}", cap << 20)).args([env!("CARGO_BIN_EXE_casebook"), "run", file]);
    // Each thread's stack counts.
    command.envs([("RAYON_NUM_THREADS", "2"), ("TOKIO_WORKER_THREADS", "2")]);
    let output =
        command.current_dir(project.dir()).env("CASEBOOK_CACHE", project.dir().join(".cache")).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[test]
fn a_row_of_empty_cells_is_refused_before_it_is_read() {
    let project = TempProject::with(&[("a.csv", &format!("Title,Steps\nA,\"a\"{}", ",".repeat(32 << 20)))]);
    assert_names(&run_capped(&project, "a.csv", 192).1, "1,000 columns");
    let (commas, padding) = (",".repeat(20_000), ",".repeat(16_382));
    project.write("a.csv", format!("Title,Steps{padding}\n5\" disk,\"Open /\"\"{commas}\"\nB,Open /{padding}"));
    let listed = project.casebook(&["list"]).stdout;
    assert!(listed.contains("5\" disk"), "{listed}");
}

#[tokio::test]
async fn a_request_past_a_limit_is_refused() {
    let site = TestSite::direct(TempProject::with(&[("a.yaml", "steps: [click: a]")]), &[]);
    assert!(Command::new("prlimit").args([&format!("--pid={}", site.server.id()), CAP]).status().unwrap().success());
    let (ada, values) = (site.api("Ada"), format!("[{}1]", "1,".repeat(11 << 20)));
    let mislabelled = ada.request(Method::POST, "/api/runs").header("Content-Type", "multipart/form-data; boundary=a");
    assert_names(&Answer::of(mislabelled.body(format!("[{}1]", "1,".repeat(500_001)))).await.text, "500,000 values");
    let replacing =
        format!(r#"{{"files": ["a.yaml"], "action": "replace", "find": "a", "with": "{}"}}"#, "b".repeat(4001));
    for (method, route, body, figure) in [
        (Method::POST, "/login", "a".repeat((64 << 10) + 1), "64 KiB"),
        (Method::POST, "/api/runs", " ".repeat((24 << 20) + 1), "24 MiB"),
        (Method::POST, "/mcp", values.clone(), "500,000 values"),
        (Method::PUT, "/api/plans/a", values, "500,000 values"),
        (Method::POST, "/list/export", "a&".repeat(500_001), "500,000 values"),
        (Method::POST, "/api/bulk", replacing, "4,000 bytes"),
    ] {
        let answer = Answer::of(ada.request(method, route).body(body)).await;
        assert!(matches!(answer.status, 400 | 413), "{route}: {}", answer.status);
        assert_names(&answer.text, figure);
    }
    let junit = format!("<testsuite name=\"{}\">{}</testsuite>", "a".repeat(100_000), "<testcase/>".repeat(100_001));
    assert_names(&ada.upload("/api/runs/junit", "a.xml", junit).await.text, "100,000 tests");
    assert_names(&ada.upload("/api/tests/a.yaml/attachments", "a", vec![0; (20 << 20) + 1]).await.text, "20 MB");
    assert_eq!(ada.files("").await, ["a.yaml"]);
}
