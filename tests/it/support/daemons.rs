//! A real MariaDB, sshd and FTP server on loopback, as whichever user runs the tests.

use std::fs::{self, File};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::unistd::{Uid, User};
use tempfile::TempDir;

use super::nginx::free_port;

/// Debian's packages serve only Debian's own Python.
pub const PYTHON: &str = if cfg!(target_os = "linux") { "/usr/bin/python3" } else { "python3" };

pub struct Daemon {
    child: Child,
    pub port: u16,
    pub folder: TempDir,
}

fn program(name: &str) -> PathBuf {
    let found = which::which(name).or_else(|_| which::which(Path::new("/usr/sbin").join(name)));
    found.unwrap_or_else(|_| panic!("{name} is not installed; run scripts/setup.sh --tests"))
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

pub fn user_name() -> String {
    User::from_uid(Uid::effective()).unwrap().unwrap().name
}

impl Daemon {
    /// It has the database `shop`, and the user `qa` with this password and every right.
    pub fn mariadb(password: &str) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let at = |option: &str, name: &str| format!("--{option}={}", folder.path().join(name).display());
        let mut common = vec!["--no-defaults".into(), at("datadir", "data"), "--innodb-log-file-size=4M".into()];
        common.extend(Uid::effective().is_root().then(|| "--user=root".to_owned()));
        succeed(
            Command::new(program("mariadb-install-db")).args(&common).args(["--skip-test-db", "--skip-name-resolve"]),
        );
        let accounts =
            format!("CREATE DATABASE shop;\nGRANT ALL ON *.* TO qa@'127.0.0.1' IDENTIFIED BY '{password}';\n");
        fs::write(folder.path().join("start.sql"), accounts).unwrap();
        let mut command = Command::new(program("mariadbd"));
        command.args(common).args([at("socket", "socket"), at("init-file", "start.sql"), format!("--port={port}")]);
        command.args(["--bind-address=127.0.0.1", "--skip-name-resolve"]);
        Self::start(command, port, folder)
    }

    /// It takes the key in the file `key`, and the file `known_hosts` vouches for it.
    pub fn sshd() -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let at = |name: &str| folder.path().join(name).display().to_string();
        for name in ["host", "key"] {
            succeed(Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", &at(name)]));
        }
        let host_key = fs::read_to_string(at("host.pub")).unwrap();
        fs::write(at("known_hosts"), format!("[127.0.0.1]:{port} {host_key}")).unwrap();
        let (host, keys) = (at("host"), at("key.pub"));
        let settings = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {host}\nAuthorizedKeysFile {keys}\nPidFile none\nStrictModes no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nMaxStartups 100\n"
        );
        fs::write(at("settings"), settings).unwrap();
        if Uid::effective().is_root() && cfg!(target_os = "linux") {
            // Root's sshd needs this empty folder, which the init system would have made.
            fs::create_dir_all("/run/sshd").unwrap();
        }
        let mut command = Command::new(program("sshd"));
        command.args(["-D", "-e", "-f", &at("settings")]);
        Self::start(command, port, folder)
    }

    /// It serves its folder to the user `qa`.
    pub fn ftpd(password: &str) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let mut command = Command::new(PYTHON);
        command.args(["-m", "pyftpdlib", "-i", "127.0.0.1", "-u", "qa", "-P", password, "-p", &port.to_string(), "-d"]);
        command.arg(folder.path());
        Self::start(command, port, folder)
    }

    fn start(mut command: Command, port: u16, folder: TempDir) -> Self {
        let log = folder.path().join("log");
        let child = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        let (mut daemon, began) = (Self { child, port, folder }, Instant::now());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_starting = daemon.child.try_wait().unwrap().is_none() && began.elapsed() < Duration::from_secs(120);
            assert!(is_starting, "{command:?} did not start:\n{}", fs::read_to_string(&log).unwrap());
            std::thread::sleep(Duration::from_millis(25));
        }
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
