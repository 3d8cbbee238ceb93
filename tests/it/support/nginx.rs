//! Real nginx with TLS, configured from the shipped example.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use tempfile::TempDir;

pub const EXAMPLE: &str = include_str!("../../../deploy/nginx.conf");
pub const BASE: &str = "/qa";

/// A key and its self-signed certificate for 127.0.0.1, in one PEM text.
pub static IDENTITY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=casebook -keyout - \
                     -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made = Command::new("openssl").args(arguments.split_whitespace()).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    made.stdout
});

/// `make test` runs the page tests a second time with this set.
pub fn is_before_every_site() -> bool {
    std::env::var_os("CASEBOOK_TEST_NGINX").is_some()
}

/// nginx cannot take port 0. These lie below the ports that the system hands out, so none is taken meanwhile.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| AtomicU16::new(rand::random_range(15_000..30_000)));
    let mut ports = std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub struct Nginx {
    child: Child,
    pub folder: TempDir,
    pub http_port: u16,
}

impl Nginx {
    /// `example` is [`EXAMPLE`], perhaps edited. Only its addresses and paths are replaced.
    pub fn start(example: &str, port: u16, upstream: &str) -> Self {
        let (folder, http_port) = (TempDir::new().unwrap(), free_port());
        let here = folder.path().display();
        let mut site = example.to_owned();
        for (shipped, ours) in [
            ("127.0.0.1:8080", upstream.to_owned()),
            ("listen 80;", format!("listen 127.0.0.1:{http_port};")),
            ("listen 443 ", format!("listen 127.0.0.1:{port} ")),
            ("/etc/ssl/casebook/certificate.pem", format!("{here}/identity.pem")),
            ("/etc/ssl/casebook/key.pem", format!("{here}/identity.pem")),
            ("/etc/nginx/casebook.htpasswd", format!("{here}/htpasswd")),
            ("/var/log/nginx/casebook.log", format!("{here}/access.log")),
        ] {
            assert!(site.contains(shipped), "the example has no {shipped}");
            site = site.replace(shipped, &ours);
        }
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|use_| format!("{use_}_temp_path {here}/{use_};"));
        let whole = format!(
            "daemon off; master_process off; pid {here}/pid; error_log {here}/error.log; events {{}}\nhttp {{ {}\n{site} }}",
            temporary.join(" ")
        );
        std::fs::write(folder.path().join("identity.pem"), &*IDENTITY).unwrap();
        std::fs::write(folder.path().join("nginx.conf"), whole).unwrap();
        let mut command = Command::new(which::which("nginx").unwrap_or("/usr/sbin/nginx".into()));
        let child = command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn().unwrap();
        let mut nginx = Self { child, folder, http_port };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(nginx.child.try_wait().unwrap(), None, "nginx did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
