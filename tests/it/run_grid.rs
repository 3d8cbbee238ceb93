//! Browsers from a Selenium Grid, and browsers with a window.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use casebook::browser::Supply;
use casebook::run::{Confinement, Outcome, Plan, PlanOptions, Settings};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::run_files::{DOWNLOADS, UPLOADS};
use crate::support::pages::{Pages, execute};
use crate::support::site::TestSite;
use crate::support::{TempProject, path};

const PASSWORD: &str = "Xyzzy-42";

pub struct StandIn {
    process: Child,
    address: String,
}

impl StandIn {
    pub fn start() -> Self {
        let named = std::env::var("CASEBOOK_BROWSER").unwrap_or_default();
        let mut programs = [&named, "chromium-headless-shell", "chromium", "google-chrome"].into_iter();
        let browser = programs.find_map(|name| which::which(name).ok()).expect("no Chromium; set CASEBOOK_BROWSER");
        let mut node = Command::new("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/grid.mjs")).arg(browser).arg(PASSWORD);
        let mut process = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: format!("127.0.0.1:{port}") }
    }

    pub fn url(&self) -> String {
        format!("http://qa:{PASSWORD}@{}", self.address)
    }

    /// What became of each session.
    pub fn sessions(&self) -> Vec<String> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), String::new());
        stream.write_all(b"GET /log HTTP/1.0\r\n\r\n").and_then(|()| stream.read_to_string(&mut answer)).unwrap();
        let mut body: serde_json::Value = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
        serde_json::from_value(body["value"].take()).unwrap()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.process.wait().unwrap();
    }
}

#[test]
fn a_site_and_its_files_work_in_two_sessions_that_outlast_the_grids_timeout() {
    let grid = StandIn::start();
    let project = TempProject::with(&[
        ("casebook.yaml", "environments: {demo: {site: _site}}"),
        ("_site/index.html", "<script>const say = text => document.body.append(text)</script><a href=more>More</a>"),
        ("_site/more/index.html", &format!("<script>const say = text => document.body.append(text)</script>{UPLOADS}")),
        ("_site/files.html", DOWNLOADS),
        ("_files/a.txt", &("x".repeat(1_000_000) + "end")),
        ("1.yaml", "steps: [click: More, {upload: Import, file: a.txt}, expect_text: 1000003 end]"),
        ("2.yaml", "steps: [open: /files.html, {download: Big, name: big.txt, contains: xEnd}]"),
        ("3.yaml", "steps: [expect_text: More, wait: 10s, expect_text: More]"),
        ("4.yaml", "steps: [expect_text: More]"),
    ]);
    let run = project.casebook(&["run", "--grid", &grid.url(), "--jobs", "9"]);
    assert!(run.code == 0 && run.stdout.contains("4 passed"), "{run:#?}");
    assert_eq!(grid.sessions(), ["deleted after use"; 2]);

    let refused = project.casebook(&["run", "4.yaml", "--grid", &grid.url().replace(PASSWORD, "Wrong-42")]);
    assert!(refused.code == 3 && refused.stdout.contains("gave no Chrome session: Who is there?"), "{refused:#?}");
    assert!(!format!("{refused:?}").contains("Wrong-42"));
}

#[test]
fn a_run_that_is_stopped_gives_its_session_back() {
    let (grid, app) = (StandIn::start(), Pages::serve(&[]));
    for signals in [1, 2] {
        let cleanup = if signals == 2 { "after: [open: /log/cleanup, wait: 60s]" } else { "" };
        let project = TempProject::with(&[("c.yaml", &format!("steps: [open: /log/step, wait: 60s]\n{cleanup}"))]);
        let arguments = ["run", "--grid", &grid.url(), "--base-url", &app.url.replace("127.0.0.1", "localhost")];
        let seen = app.log().len();
        let mut run = project.command(&arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        for sent in 0..signals {
            while app.log().len() <= seen + sent {
                assert!(run.try_wait().unwrap().is_none(), "the run ended by itself");
                std::thread::sleep(Duration::from_millis(20));
            }
            kill(Pid::from_raw(run.id() as i32), Signal::SIGINT).unwrap();
        }
        run.wait().unwrap();
        assert_eq!(grid.sessions(), vec!["deleted after use"; signals]);
    }
}

#[test]
fn on_the_server_a_grids_browser_keeps_to_the_environments_hosts() {
    let (grid, own, stranger) = (StandIn::start(), Pages::serve(&[]), Pages::serve(&[]));
    let named = |url: &str| url.replace("127.0.0.1", "localhost");
    let (own_url, away, grid_url) = (named(&own.url), named(&stranger.url), named(&format!("http://{}", grid.address)));
    let page = format!(
        "<a href={away}/log/tab target=_blank>Away</a> <button onclick=\"fetch('{own_url}/log/fetch')\">Own</button>
        <button onclick=\"fetch('{grid_url}/status')\">Grid</button>
        <button onclick=\"new WebSocket('{}/log/socket').onclose = () => say('Closed')\">Socket</button>",
        own_url.replace("http", "ws")
    );
    let app = Pages::serve(&[("/", &page)]);
    let settings = format!("environments: {{qa: {{base_url: '{}', hosts: ['{grid_url}']}}}}", named(&app.url));
    let project = TempProject::with(&[("casebook.yaml", &settings)]);
    let files = ["Away", "Own", "Grid", "Socket"].map(|label| {
        project.write(&format!("{label}.yaml"), format!("steps: [click: {label}, expect_text: Closed]"));
        path(&format!("{label}.yaml"))
    });
    let settings = Settings {
        confinement: Some(Confinement { own: vec![own.url.parse().unwrap()] }),
        supply: Supply { grid: Some(grid.url().parse().unwrap()), is_headed: false },
        ..Settings::default()
    };
    let cases = execute(Plan::prepare(&project.open(), &files, &PlanOptions::default()).unwrap(), settings, |_, _| {});
    for (case, words) in cases.iter().zip(["not one of this environment's hosts", "own address", "its Grid's"]) {
        assert!(case.verdict == Outcome::Blocked && case.message.contains(words), "{case:#?}");
    }
    assert_eq!((cases[3].verdict, own.log().len(), stranger.log().len()), (Outcome::Passed, 0, 0), "{cases:#?}");
}

#[tokio::test]
async fn the_server_uploads_an_attachment_through_its_grid_and_shows_the_pages_faults() {
    let grid = StandIn::start();
    let page = "<label>Photo <input type=file onchange=\"fetch('/missing').then(async () => {
        console.error('No <b>room</b>'); document.body.append(await files[0].text()) })\"></label>";
    let project = TempProject::with(&[
        ("casebook.yaml", "environments: {demo: {site: _site}}"),
        ("_site/index.html", page),
        ("a.yaml", r#"steps: [{upload: Photo, file: own.txt, expected: '"Attached" is shown'}]"#),
    ]);
    let site = TestSite::serving(project, &["--grid", &grid.url()]);
    site.api("Ana").upload("/api/tests/a.yaml/attachments", "own.txt", "Attached").await.json();
    let run = site.api("Ana").run(serde_json::json!({"files": ["a.yaml"]})).await;
    assert_eq!(
        (&run["cases"][0]["verdict"], grid.sessions()),
        (&"passed".into(), vec!["deleted after use".into()]),
        "{run}"
    );

    let tab = site.browser("Vic", "/runs/1?case=0").await;
    tab.click("Console errors").await;
    tab.click("Failed requests").await;
    tab.sees("No <b>room</b>").await;
    tab.sees("missing: 404").await;
}

#[test]
fn a_window_needs_a_full_browser() {
    let project = TempProject::with(&[("c.yaml", "steps: [open: /]"), ("_bin/chromium-headless-shell", "")]);
    let (app, shell) = (Pages::serve(&[]), project.dir().join("_bin/chromium-headless-shell"));
    std::fs::set_permissions(&shell, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut run = project.command(&["run", "--headed", "--base-url", &app.url]);
    let output = run.env("CASEBOOK_BROWSER", shell).output().unwrap();
    let told = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(3) && told.contains("A window needs a full Chromium"), "{output:#?}");
}
