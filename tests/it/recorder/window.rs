//! `casebook record`, with a real window and real input under a virtual display.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::TempProject;
use crate::support::pages::Pages;

struct Running(Child);

impl Running {
    fn interrupt(&mut self) -> Option<i32> {
        if let Ok(None) = self.0.try_wait() {
            kill(Pid::from_raw(self.0.id() as i32), Signal::SIGINT).unwrap();
        }
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.interrupt();
    }
}

fn wait_for(told: &Receiver<String>, words: &str) {
    let mut lines = String::new();
    while !lines.contains(words) {
        lines += &told.recv_timeout(Duration::from_secs(60)).unwrap_or_else(|_| panic!("no “{words}” in: {lines}"));
        assert!(!lines.contains("hunter22"), "{lines}");
    }
}

#[test]
fn steps_are_recorded_in_a_window_into_a_file() {
    let mut server = Command::new("Xvfb");
    server.args(["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]);
    let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let page = "<form onsubmit=\"this.outerHTML = '<p style=height:700px>Welcome'; return false\">
        <input type=password aria-label=Password style=width:600px;height:600px></form>";
    let (pages, project) = (Pages::serve(&[("/login", page)]), TempProject::with(&[]));
    let mut record = project.command(&["record", &format!("{}/login", pages.url), "--into", "new/login.yaml"]);
    record.env("DISPLAY", &display).env_remove("CASEBOOK_BROWSER").stderr(Stdio::piped());
    let mut record = Running(record.spawn().unwrap());
    let (lines, (telling, told)) = (BufReader::new(record.0.stderr.take().unwrap()).lines(), channel());
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| telling.send(line)));
    let input = |line: &str| {
        assert!(Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &display).status().unwrap().success());
    };
    wait_for(&told, "Recording.");
    input("mousemove 300 400 sleep 0.5 click 1 type hunter22\n");
    wait_for(&told, "Fill “Password”");
    input("keydown alt mousemove 310 410 sleep 0.3 click 1 keyup alt");
    wait_for(&told, "Enter");
    assert_eq!(record.interrupt(), Some(0));
    wait_for(&told, "Set CASEBOOK_SECRET_PASSWORD");

    let steps = "  - open: /login\n  - fill: Password\n    value: ${secrets.PASSWORD}\n  - press: Enter\n  - expect_text: Welcome\n";
    assert_eq!(project.read("new/login.yaml"), format!("base_url: {}\nsteps:\n{steps}", pages.url));
    let run = project.command(&["run", "new"]).env("CASEBOOK_SECRET_PASSWORD", "hunter22").output().unwrap();
    assert!(run.status.success(), "{run:?}");
}

#[test]
fn without_a_display_or_with_a_wrong_file_it_says_what_to_do() {
    let project = TempProject::with(&[("c.yaml", "steps: [open: /]")]);
    for (arguments, words) in [
        (&["record", "http://127.0.0.1:1/"][..], "needs a display"),
        (&["record", "--into", "c.yaml", "--from", "2"], "has no step 2"),
        (&["record", "/", "--into", "c.md"], "no YAML case or procedure"),
    ] {
        let mut command = project.command(arguments);
        let output = command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("CASEBOOK_BROWSER")
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
}
