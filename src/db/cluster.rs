//! The private Postgres: a cluster in the data folder, run from the system's binaries on a Unix socket.

use std::fs::{self, File};
use std::os::fd::FromRawFd;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use diesel::Connection;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::unistd::{Uid, User};
use tempfile::TempDir;

use super::Conn;

const START_LIMIT: Duration = Duration::from_secs(120);
const LOOK_EVERY: Duration = Duration::from_secs(1);
const ROLE: &str = "casebook";

/// Becomes Postgres, and leaves a watchdog that stops it when standard input closes: that is, when this process
/// lets go of it or dies, even by `kill -9`.
const SUPERVISE: &str = r#"exec 3<&0; (read _ <&3; kill -INT $$; exit 0) & exec "$@" 3<&- </dev/null"#;

/// Running for as long as this value lives. If Postgres ends meanwhile, it is started again.
pub struct Cluster {
    url: String,
    /// `None` when another process runs the cluster. Dropping the sender tells the thread to stop Postgres.
    keeper: Option<(Sender<()>, JoinHandle<()>)>,
}

/// What it takes to run the cluster of a data folder on one socket.
struct Launcher {
    data: PathBuf,
    owner: Owner,
    binaries: PathBuf,
    socket: TempDir,
}

/// Dropping it stops Postgres, and waits for that.
struct Postgres(Child);

impl Cluster {
    /// Starts the cluster in `data`, creating it the first time. Waits for an earlier one to finish stopping.
    pub fn start(data: &Path) -> Result<Self> {
        Self::reach(data, false)
    }

    /// Uses the running cluster if there is one, and otherwise starts it.
    pub fn join_or_start(data: &Path) -> Result<Self> {
        Self::reach(data, true)
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    fn reach(data: &Path, may_join: bool) -> Result<Self> {
        wait_for("the Postgres of another Casebook process to answer or stop", || {
            if let Some(lock) = lock(data)? {
                let launcher = Launcher::new(data)?;
                let (url, postgres, (stop, stopping)) = (launcher.url(), launcher.launch(lock)?, mpsc::channel());
                let keeper = std::thread::spawn(move || launcher.keep_running(postgres, &stopping));
                return Ok(Some(Self { url, keeper: Some((stop, keeper)) }));
            }
            let socket = fs::read_to_string(data.join("postgres.socket")).ok().filter(|_| may_join);
            let url = socket.map(|socket| url_of(&socket)).filter(|url| Conn::establish(url).is_ok());
            Ok(url.map(|url| Self { url, keeper: None }))
        })
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if let Some((stop, keeper)) = self.keeper.take() {
            drop(stop);
            let _ = keeper.join();
        }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // `wait` closes standard input first, which wakes the watchdog.
        let _ = self.0.wait();
    }
}

impl Launcher {
    fn new(data: &Path) -> Result<Self> {
        let (owner, folder) = (Owner::find()?, data.join("postgres"));
        if !folder.exists() {
            create(&folder, &owner)?;
        }
        let version =
            fs::read_to_string(folder.join("PG_VERSION")).context("cannot read the private Postgres folder")?;
        let binaries = binaries(Some(version.trim()))?;
        // A socket's path is limited to about 100 bytes, which the data folder or TMPDIR may exceed.
        let parent = std::env::var_os("CASEBOOK_SOCKET_DIR").unwrap_or_else(|| "/tmp".into());
        let socket = tempfile::Builder::new().prefix("casebook-").tempdir_in(parent);
        let socket = socket.context("cannot make a folder for the database's socket")?;
        owner.take(socket.path())?;
        if let Ok(stale) = fs::read_to_string(data.join("postgres.socket")) {
            let _ = fs::remove_dir(stale);
        }
        File::create(data.join("postgres.log"))?;
        Ok(Self { data: data.to_owned(), owner, binaries, socket })
    }

    fn url(&self) -> String {
        url_of(&self.socket.path().to_string_lossy())
    }

    fn launch(&self, lock: File) -> Result<Postgres> {
        let (folder, socket) = (self.data.join("postgres"), self.socket.path());
        fs::write(self.data.join("postgres.socket"), socket.as_os_str().as_encoded_bytes())?;
        // The lock proves that no Postgres runs here, whichever process now has the number in these files.
        for stale in [folder.join("postmaster.pid"), socket.join(".s.PGSQL.5432.lock")] {
            let _ = fs::remove_file(stale);
        }
        let log_path = self.data.join("postgres.log");
        let log = File::options().append(true).create(true).open(&log_path)?;
        let mut command = Command::new("sh");
        command.args(["-c", SUPERVISE, "sh"]).arg(self.binaries.join("postgres"));
        command.arg("-k").arg(socket).args(["-p", "5432", "-c", "listen_addresses=", "-c", "jit=off"]);
        // A failed statement's parameters may be a case's content.
        command.args(["-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"]);
        command.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log);
        // Postgres holds the lock until it has stopped, and Ctrl+C reaches it only through us.
        inherit(&mut command, &lock)?;
        command.process_group(0);
        let mut postgres = Postgres(self.owner.spawn_in(&folder, command)?);
        wait_for("Postgres to start", || {
            ensure!(postgres.0.try_wait()?.is_none(), "Postgres did not start:\n{}", fs::read_to_string(&log_path)?);
            Ok(Conn::establish(&self.url()).ok().map(drop))
        })?;
        Ok(postgres)
    }

    fn keep_running(&self, first: Postgres, stopping: &Receiver<()>) {
        let mut postgres = Some(first);
        while stopping.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
            postgres.take_if(|postgres| !matches!(postgres.0.try_wait(), Ok(None)));
            if postgres.is_none() {
                let again = lock(&self.data).and_then(|lock| lock.map(|lock| self.launch(lock)).transpose());
                postgres = again.inspect_err(|error| tracing::error!("Postgres has ended: {error:#}")).ok().flatten();
            }
        }
    }
}

/// `None` while any process of a Postgres on this folder lives.
fn lock(data: &Path) -> Result<Option<File>> {
    let lock = File::create(data.join("postgres.lock"))?;
    Ok(lock.try_lock().is_ok().then_some(lock))
}

fn url_of(socket: &str) -> String {
    format!("postgres://{ROLE}@/postgres?host={socket}&port=5432")
}

fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let began = Instant::now();
    loop {
        if let Some(done) = attempt()? {
            return Ok(done);
        }
        ensure!(began.elapsed() < START_LIMIT, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// Runs `initdb` under another name, so that an interrupted first start leaves no half-made cluster.
fn create(folder: &Path, owner: &Owner) -> Result<()> {
    let draft = folder.with_extension("new");
    let _ = fs::remove_dir_all(&draft);
    fs::create_dir(&draft)?;
    owner.take(&draft)?;
    let mut command = Command::new(binaries(None)?.join("initdb"));
    command.args(["--auth=trust", "--encoding=UTF8", "--locale=C", "--username", ROLE]);
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let output = owner.spawn_in(&draft, command)?.wait_with_output()?;
    ensure!(output.status.success(), "initdb failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(fs::rename(draft, folder)?)
}

/// The folder of the given major version's server programs, or of the newest.
fn binaries(major: Option<&str>) -> Result<PathBuf> {
    let versioned = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "/usr"]
        .into_iter()
        .flat_map(|parent| fs::read_dir(parent).into_iter().flatten().flatten())
        .map(|entry| entry.path().join("bin/initdb"));
    let mut found: Vec<(u32, PathBuf)> = which::which("initdb")
        .into_iter()
        .chain(versioned)
        .filter_map(|initdb| Some(initdb.canonicalize().ok()?.parent()?.to_owned()))
        .filter_map(|folder| Some((major_version(&folder)?, folder)))
        .collect();
    found.retain(|(version, _)| major.is_none_or(|major| major == version.to_string()));
    found.into_iter().max().map(|(_, folder)| folder).with_context(|| match major {
        Some(major) => format!(
            "the private database was made by Postgres {major}, which is not installed\n  \
             fix: install Postgres {major} again; it can stand beside a newer one\n  \
             To move to the newest after that, run `casebook backup FILE`, then `casebook restore FILE --data NEW_FOLDER`."
        ),
        None => "Postgres is not installed\n  \
                 fix: run `apt install postgresql` or `brew install postgresql@17`, or set DATABASE_URL"
            .to_owned(),
    })
}

/// From output such as `postgres (PostgreSQL) 15.4 (Debian 15.4-1)`.
fn major_version(binaries: &Path) -> Option<u32> {
    let output = Command::new(binaries.join("postgres")).arg("--version").output().ok()?;
    let version = String::from_utf8(output.stdout).ok()?;
    version.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// Keeps `file` open in the child, and gives its number there.
fn inherit(command: &mut Command, file: &File) -> Result<i32> {
    // The shell uses the numbers below 10.
    let number = fcntl(file, FcntlArg::F_DUPFD_CLOEXEC(10))?;
    // SAFETY: `fcntl` has just made this descriptor, and nothing else owns it.
    let copy = unsafe { File::from_raw_fd(number) };
    // SAFETY: `fcntl` is safe to call between fork and exec.
    unsafe { command.pre_exec(move || Ok(fcntl(&copy, FcntlArg::F_SETFD(FdFlag::empty())).map(drop)?)) };
    Ok(number)
}

/// Who Postgres runs as: ourselves, unless we are root, which Postgres refuses.
struct Owner(Option<User>);

impl Owner {
    fn find() -> Result<Self> {
        if !Uid::effective().is_root() {
            return Ok(Self(None));
        }
        // Installing Postgres makes the user, so that is the advice while it is missing.
        let user = User::from_name("postgres")?;
        if user.is_none() {
            binaries(None)?;
        }
        let fix = "fix: start Casebook as an ordinary user, or set DATABASE_URL";
        Ok(Self(Some(
            user.with_context(|| format!("Postgres cannot run as root, and there is no `postgres` user\n  {fix}"))?,
        )))
    }

    /// Makes a folder the owner's alone. Access to the socket's folder is all that guards the database.
    fn take(&self, folder: &Path) -> Result<()> {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
        if let Some(user) = &self.0 {
            chown(folder, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
        Ok(())
    }

    /// Starts a Postgres program whose data is in `folder`.
    fn spawn_in(&self, folder: &Path, mut command: Command) -> Result<Child> {
        command.current_dir("/").env("LC_ALL", "C").env("PGDATA", folder);
        if let Some(user) = &self.0 {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
            if cfg!(target_os = "linux") {
                // The folders above may be closed to that user. An open descriptor leads past them.
                let number = inherit(&mut command, &File::open(folder)?)?;
                command.env("PGDATA", format!("/proc/self/fd/{number}"));
            }
        }
        command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))
    }
}
