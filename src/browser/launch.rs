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
use super::{Error, Result};

pub const START_TIMEOUT: Duration = Duration::from_secs(30);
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
    "--disable-features=SpareRendererForSitePerProcess,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,\
     WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI,PaintHolding,HttpsUpgrades,Translate,MediaRouter,\
     OptimizationHints,BackgroundResourceFetch,ThreadedBodyLoader,ThreadedPreloadScanner,PrecompileInlineScripts,\
     CompressionDictionaryTransport,CompressionDictionaryTransportBackend,DeclarativePerformanceObserver,\
     InterestGroupStorage,SharedStorageAPI,BrowsingTopics,ConversionMeasurement,PrivateAggregationApi,DIPS,\
     PrivateStateTokens,NavigationPredictor,LCPCriticalPathPredictor",
];
/// A desktop with a mouse, on which frames below the fold load too.
const BLINK_SETTINGS: &str =
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,lazyLoadEnabled=false";
const LOCAL_FLAGS: &[&str] = &["--remote-debugging-pipe", "--no-startup-window"];
/// A screenshot takes one frame fewer, and its tiles are few and drawn side by side. Little outside the window is drawn ahead.
const SHELL_FLAGS: &[&str] = &[
    "--in-process-gpu",
    "--num-raster-threads=4",
    "--default-tile-width=1280",
    "--default-tile-height=256",
    "--enable-features=NetworkServiceInProcess2,CDPScreenshotNewSurface,SmallerInterestArea:size_in_pixels/0,\
     ExpandCompositedCullRect:pixels/0",
];
const LOOPBACK_ONLY_FLAGS: &[&str] = &[
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
];

pub const LOOPBACK_ONLY: &str = "Chromium has no usable sandbox here, so it may reach only this machine. To reach other \
    hosts, install chromium-sandbox or allow user namespaces; or, if you trust them, set CASEBOOK_BROWSER_SANDBOX=off.";

#[derive(Clone, Copy, PartialEq)]
enum Sandbox {
    On,
    Off,
    /// Wanted, but the machine has none. The browser then sees no page from another machine.
    Unusable,
}

/// Dropping it ends all the browser's processes.
pub struct Process(Mutex<Option<Group>>);

struct Group {
    child: Child,
    /// Ends with the last lines of the log, once every process of the browser has exited.
    log: JoinHandle<String>,
    _profile: TempDir,
}

type Launched = (Process, Arc<Connection>, Habitat);

#[derive(Debug, Clone, Copy, Default)]
pub struct Manner {
    pub is_headed: bool,
    /// A capture can then reach beyond the window without shrinking it first, which the page would notice. Each frame
    /// of a long page costs more.
    pub paints_whole_pages: bool,
}

/// What every browser is started with, here or on a Grid.
pub fn common_flags(Manner { is_headed, paints_whole_pages }: Manner) -> impl Iterator<Item = String> {
    let painting = if paints_whole_pages { ",mainFrameClipsContent=false" } else { "" };
    let settings = format!("--blink-settings={BLINK_SETTINGS}{painting}");
    FLAGS.iter().copied().chain((!is_headed).then_some("--headless")).map(str::to_owned).chain([settings])
}

pub async fn launch(manner @ Manner { is_headed, .. }: Manner) -> Result<Launched> {
    let program = find(std::env::var_os("CASEBOOK_BROWSER").filter(|name| !name.is_empty()), is_headed)?;
    if is_headed
        && cfg!(target_os = "linux")
        && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var(name).unwrap_or_default().is_empty())
    {
        let fix = "Run it on a desktop. Without one, use `run --evidence steps` for pictures, or the server's recorder";
        return Err(Error::Blocked(format!("A window needs a display, and this session has none. {fix}.")));
    }
    // Chromium refuses to run its sandbox as root.
    let is_unboxed =
        geteuid().is_root() || std::env::var_os("CASEBOOK_BROWSER_SANDBOX").is_some_and(|value| value == "off");
    let started = match start(&program, if is_unboxed { Sandbox::Off } else { Sandbox::On }, manner).await {
        Err(log) if !is_unboxed && (log.to_lowercase().contains("sandbox") || log.contains("namespace")) => {
            start(&program, Sandbox::Unusable, manner).await
        }
        other => other,
    };
    started.map_err(|log| cannot_start(&program, &log))
}

/// The error is what the browser said.
async fn start(program: &Path, sandbox: Sandbox, manner: Manner) -> Result<Launched, String> {
    let profile = TempDir::with_prefix("casebook-").map_err(|error| format!("no temporary folder: {error}"))?;
    let mut child = command(program, sandbox, profile.path())
        .args(common_flags(manner))
        .spawn()
        .map_err(|error| error.to_string())?;
    let (outgoing, to_write) = mpsc::unbounded_channel();
    let connection = Connection::new(outgoing);
    tokio::spawn(write_pipe(child.stdin.take().expect("it is piped"), to_write));
    tokio::spawn(read_pipe(child.stdout.take().expect("it is piped"), connection.clone()));
    let log = tokio::spawn(last_lines(child.stderr.take().expect("it is piped")));
    let scratch = profile.path().display().to_string();
    let (is_loopback_only, is_shell) = (sandbox == Sandbox::Unusable, is_shell(program));
    let habitat = Habitat { is_loopback_only, is_remote: false, is_shell, scratch, manner };
    let process = Process(Mutex::new(Some(Group { child, log, _profile: profile })));
    match connection.call("", "Browser.getVersion", json!({}), Instant::now() + START_TIMEOUT).await {
        Ok(_) => Ok((process, connection, habitat)),
        Err(_) => Err(process.end().await),
    }
}

impl Process {
    /// Waits until the processes are gone, and gives the last lines of their log.
    pub async fn end(&self) -> String {
        let Some(mut group) = self.0.lock().take() else { return String::new() };
        group.kill();
        let log = timeout(EXIT_TIMEOUT, &mut group.log).await;
        let _ = group.child.wait().await;
        log.ok().and_then(|joined| joined.ok()).unwrap_or_default()
    }
}

impl Group {
    /// The group's id stays ours until the child is waited for, and from then on `id` is `None`.
    fn kill(&self) {
        if let Some(group) = self.child.id().and_then(|id| i32::try_from(id).ok()) {
            let _ = killpg(Pid::from_raw(group), Signal::SIGKILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

fn find(named: Option<OsString>, is_headed: bool) -> Result<PathBuf> {
    let will_do = |program: &PathBuf| !is_headed || !is_shell(program);
    let found = match named {
        None => PROGRAMS.iter().filter_map(|name| which::which(name).ok()).find(will_do),
        Some(name) => Some(which::which(&name).map_err(|_| {
            let fix = "Point it at Chromium or Chrome, or unset it";
            Error::Blocked(format!("CASEBOOK_BROWSER is `{}`, which is not a program. {fix}.", name.display()))
        })?),
    };
    found.filter(will_do).ok_or_else(|| {
        let (fault, package) = match is_headed {
            true => ("A window needs a full Chromium, not the headless shell", "chromium"),
            false => ("Chromium is not installed", "chromium-headless-shell"),
        };
        Error::Blocked(format!(
            "{fault}. Install it (`apt install {package}`, or `brew install --cask chromium`), \
             or set CASEBOOK_BROWSER to a Chromium or Chrome program."
        ))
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
    command.arg("-c").arg(SUPERVISOR).arg(program).args(LOCAL_FLAGS);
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
