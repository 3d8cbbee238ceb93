//! Finding, starting and ending Chromium.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::sys::statvfs::statvfs;
use nix::unistd::{Pid, geteuid};
use parking_lot::Mutex;
use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

use super::connection::Connection;
use super::page::Habitat;
use super::warden::Warden;
use super::{Error, Fence, Page, Result};

const START_TIMEOUT: Duration = Duration::from_secs(30);
const ENOUGH_SHARED_MEMORY: u128 = 1 << 30;
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// The headless shell comes first: it is two to three times faster than a full browser.
const PROGRAMS: &[&str] = &[
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

/// Gives the browser its pipe as descriptors 3 and 4. The browser exits when that pipe closes, even if Casebook
/// was killed; this shell then removes the profile and ends whatever is left of the process group.
/// Under Linux's batch policy, the browser's many threads do not interrupt each other with every message.
const SUPERVISOR: &str = r#"exec 3<&0 4>&1 </dev/null >/dev/null
chrt --batch --pid 0 $$ 2>/dev/null
"$0" "$@" &
exec 3<&- 4>&-
wait
rm -rf "$CASEBOOK_PROFILE"
kill -9 0"#;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--window-size=1280,720",
    "--hide-scrollbars",
    "--mute-audio",
    "--force-color-profile=srgb",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-gpu",
    "--disable-quic",
    "--disable-field-trial-config",
    "--disable-breakpad",
    "--disable-sync",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-back-forward-cache",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
    // A desktop with a mouse, on which frames below the fold load too.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,lazyLoadEnabled=false",
    "--disable-features=SpareRendererForSitePerProcess,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,\
     WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI,PaintHolding,HttpsUpgrades,Translate,MediaRouter,\
     OptimizationHints,BackgroundResourceFetch,ThreadedBodyLoader,ThreadedPreloadScanner,PrecompileInlineScripts,\
     CompressionDictionaryTransport,CompressionDictionaryTransportBackend,DeclarativePerformanceObserver,\
     InterestGroupStorage,SharedStorageAPI,BrowsingTopics,ConversionMeasurement,PrivateAggregationApi,DIPS,\
     PrivateStateTokens,NavigationPredictor,LCPCriticalPathPredictor",
];
const SHELL_FLAGS: &[&str] = &["--in-process-gpu", "--enable-features=NetworkServiceInProcess2"];
const LOOPBACK_ONLY_FLAGS: &[&str] = &[
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
];

const LOOPBACK_ONLY: &str = "Chromium has no usable sandbox here, so it may reach only this machine. To reach other \
    hosts, install chromium-sandbox or allow user namespaces; or, if you trust them, set CASEBOOK_BROWSER_SANDBOX=off.";

#[derive(Clone, Copy, PartialEq)]
enum Sandbox {
    On,
    Off,
    /// Wanted, but the machine has none. The browser then sees no page from another machine.
    Unusable,
}

/// A running browser. Dropping it ends all its processes.
pub struct Browser {
    connection: Arc<Connection>,
    habitat: Arc<Habitat>,
    warden: Option<Arc<Warden>>,
    process: Mutex<Option<Process>>,
}

struct Process {
    child: Child,
    /// Ends with the last lines of the log, once every process of the browser has exited.
    log: JoinHandle<String>,
    _profile: TempDir,
}

impl Browser {
    /// Starts the browser that `CASEBOOK_BROWSER` names, or else the best one installed.
    pub async fn launch() -> Result<Self> {
        let named = std::env::var_os("CASEBOOK_BROWSER").filter(|name| !name.is_empty());
        let program = find(named)?;
        // Chromium refuses to run its sandbox as root.
        if geteuid().is_root() || std::env::var_os("CASEBOOK_BROWSER_SANDBOX").is_some_and(|value| value == "off") {
            return Self::start(&program, Sandbox::Off).await.map_err(|log| cannot_start(&program, &log));
        }
        let started = match Self::start(&program, Sandbox::On).await {
            Err(log) if log.to_lowercase().contains("sandbox") || log.contains("namespace") => {
                Self::start(&program, Sandbox::Unusable).await
            }
            other => other,
        };
        started.map_err(|log| cannot_start(&program, &log))
    }

    /// The error is what the browser said.
    async fn start(program: &Path, sandbox: Sandbox) -> Result<Self, String> {
        let profile = TempDir::with_prefix("casebook-").map_err(|error| format!("no temporary folder: {error}"))?;
        let mut child = command(program, sandbox, profile.path()).spawn().map_err(|error| error.to_string())?;
        let (outgoing, to_write) = mpsc::unbounded_channel();
        let connection = Connection::new(outgoing);
        tokio::spawn(write_pipe(child.stdin.take().expect("it is piped"), to_write));
        tokio::spawn(read_pipe(child.stdout.take().expect("it is piped"), connection.clone()));
        let log = tokio::spawn(last_lines(child.stderr.take().expect("it is piped")));
        let habitat = Arc::new(Habitat {
            is_loopback_only: sandbox == Sandbox::Unusable,
            is_remote: false,
            scratch: profile.path().display().to_string(),
        });
        let process = Mutex::new(Some(Process { child, log, _profile: profile }));
        let browser = Self { connection, habitat, warden: None, process };
        match browser.connection.call("", "Browser.getVersion", json!({}), Instant::now() + START_TIMEOUT).await {
            Ok(_) => Ok(browser),
            Err(_) => Err(browser.end().await),
        }
    }

    /// Keeps every page that is made from now on behind a fence.
    pub async fn fenced(self, fence: Fence) -> Result<Self> {
        let warden = Warden::post(self.connection.clone(), fence, Instant::now() + START_TIMEOUT).await?;
        Ok(Self { warden: Some(warden), ..self })
    }

    /// A blank page in a fresh context: it shares no cookie, storage or cache with any other.
    pub async fn new_page(&self) -> Result<Page> {
        Page::create(
            self.connection.clone(),
            self.warden.as_deref(),
            self.habitat.clone(),
            Instant::now() + START_TIMEOUT,
        )
        .await
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed()
    }

    /// Why pages cannot reach other machines, if they cannot.
    pub fn restriction(&self) -> Option<&'static str> {
        self.habitat.is_loopback_only.then_some(LOOPBACK_ONLY)
    }

    /// Ends the browser and waits until its processes are gone.
    pub async fn close(&self) {
        self.end().await;
    }

    async fn end(&self) -> String {
        let Some(mut process) = self.process.lock().take() else { return String::new() };
        process.kill();
        let log = timeout(EXIT_TIMEOUT, &mut process.log).await;
        let _ = process.child.wait().await;
        log.ok().and_then(|joined| joined.ok()).unwrap_or_default()
    }
}

impl Process {
    /// The group's id stays ours until the child is waited for, and from then on `id` is `None`.
    fn kill(&self) {
        if let Some(group) = self.child.id().and_then(|id| i32::try_from(id).ok()) {
            let _ = killpg(Pid::from_raw(group), Signal::SIGKILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn find(named: Option<OsString>) -> Result<PathBuf> {
    let Some(name) = named else {
        let fix = "Chromium is not installed. Install it (`apt install chromium-headless-shell`, or \
                   `brew install --cask chromium`), or set CASEBOOK_BROWSER to a Chromium or Chrome program.";
        return PROGRAMS.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| Error::Blocked(fix.into()));
    };
    which::which(&name).map_err(|_| {
        let fix = "Point it at Chromium or Chrome, or unset it";
        Error::Blocked(format!("CASEBOOK_BROWSER is `{}`, which is not a program. {fix}.", name.display()))
    })
}

fn cannot_start(program: &Path, log: &str) -> Error {
    let said = if log.is_empty() { String::new() } else { format!(" It said: {log}") };
    let fix = "Reinstall it, or set CASEBOOK_BROWSER to another Chromium or Chrome";
    Error::Blocked(format!("The browser {} did not start. {fix}.{said}", program.display()))
}

fn is_shell(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"))
}

fn command(program: &Path, sandbox: Sandbox, profile: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(SUPERVISOR).arg(program).args(FLAGS);
    if is_shell(program) {
        command.args(SHELL_FLAGS);
    } else {
        command.arg(format!("--user-data-dir={}", profile.display()));
    }
    // Shared memory is faster than files, but containers often have too little of it.
    if statvfs("/dev/shm")
        .is_ok_and(|shm| (shm.blocks_available() as u128 * shm.fragment_size() as u128) < ENOUGH_SHARED_MEMORY)
    {
        command.arg("--disable-dev-shm-usage");
    }
    if sandbox != Sandbox::On {
        command.arg("--no-sandbox");
    }
    if sandbox == Sandbox::Unusable {
        command.args(LOOPBACK_ONLY_FLAGS);
    }
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"CASEBOOK_") || name == "DATABASE_URL" {
            command.env_remove(name);
        }
    }
    command.env("CASEBOOK_PROFILE", profile).env("TMPDIR", profile);
    // In a group of its own it does not hear Ctrl+C, so cleanup steps can still use it.
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

async fn write_pipe(mut pipe: ChildStdin, mut messages: mpsc::UnboundedReceiver<String>) {
    let mut batch = Vec::new();
    while messages.recv_many(&mut batch, 64).await > 0 {
        let bytes: String = batch.drain(..).map(|message| message + "\0").collect();
        if pipe.write_all(bytes.as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn read_pipe(pipe: ChildStdout, connection: Arc<Connection>) {
    let mut pipe = BufReader::with_capacity(1 << 16, pipe);
    let mut message = Vec::new();
    while pipe.read_until(0, &mut message).await.is_ok() && message.pop() == Some(0) {
        connection.receive(&message);
        message.clear();
    }
    connection.close();
}

/// A crash's cause is logged before its stack, so a fatal line is kept in preference to later ones.
async fn last_lines(log: ChildStderr) -> String {
    let mut lines = BufReader::new(log).split(b'\n');
    let mut kept: Vec<String> = Vec::new();
    while let Ok(Some(line)) = lines.next_segment().await {
        if kept.last().is_none_or(|last| !last.contains("FATAL") && !last.contains("No usable sandbox")) {
            kept.drain(..kept.len().saturating_sub(2));
            kept.push(String::from_utf8_lossy(&line).into_owned());
        }
    }
    kept.join(" ")
}
