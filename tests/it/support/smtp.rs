//! A real SMTP server (aiosmtpd), and the mail that it has received.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde::Deserialize;
use tempfile::TempDir;

use super::site::eventually;

pub const SENDER: &str = "qa@example.com";

/// Refuses `nobody@…` for good.
pub struct Smtp {
    child: Option<Child>,
    folder: TempDir,
    security: &'static str,
    password: Option<&'static str>,
    pub port: u16,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Mail {
    pub to: Vec<String>,
    pub from: String,
    pub subject: String,
    /// Their names, in lower case.
    pub headers: Vec<String>,
    pub text: String,
    pub html: String,
    /// Base64, by content id.
    pub pictures: BTreeMap<String, String>,
    pub size: usize,
}

impl Mail {
    /// The first link in the text.
    pub fn link(&self) -> &str {
        self.text.split_whitespace().find(|word| word.starts_with("http")).expect("the mail has no link")
    }
}

impl Smtp {
    pub fn plain() -> Self {
        Self::with("none", None)
    }

    /// `security` is `none`, `starttls` or `tls`.
    pub fn with(security: &'static str, password: Option<&'static str>) -> Self {
        let mut smtp = Self { child: None, folder: TempDir::new().unwrap(), security, password, port: 0 };
        if security != "none" {
            smtp.certify("-subj /CN=Company -keyout ca.key -out ca.pem");
            smtp.certify(
                "-subj /CN=mail -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
                 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
            );
        }
        smtp.start();
        smtp
    }

    fn certify(&self, arguments: &str) {
        let all = format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 {arguments}");
        let made = Command::new("openssl").args(all.split_whitespace()).current_dir(&self.folder).output().unwrap();
        assert!(made.status.success(), "{made:?}");
    }

    /// Starts it again on the same port.
    pub fn start(&mut self) {
        let mut command = Command::new(super::daemons::PYTHON);
        command.args(["-c", include_str!("smtp.py")]).arg(self.folder.path());
        command.args([&self.port.to_string(), self.security]).args(self.password);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(child.stdout.take().unwrap()).lines().next();
        self.child = Some(child);
        self.port = port.expect("aiosmtpd did not start; run scripts/setup.sh --tests").unwrap().parse().unwrap();
    }

    pub fn stop(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = (child.kill(), child.wait());
        }
    }

    pub fn url(&self) -> String {
        let login = self.password.map(|password| format!("qa:{password}@")).unwrap_or_default();
        match self.security {
            "tls" => format!("smtps://{login}127.0.0.1:{}", self.port),
            "starttls" => format!("smtp://{login}127.0.0.1:{}?tls=required", self.port),
            _ => format!("smtp://{login}127.0.0.1:{}", self.port),
        }
    }

    pub fn ca_file(&self) -> String {
        self.folder.path().join("ca.pem").to_str().unwrap().to_owned()
    }

    /// A site that sends its mail here. `arguments` are further ones for `serve`.
    pub fn site(&self, files: &[(&str, &str)], arguments: &[&str]) -> super::site::TestSite {
        let url = self.url();
        let arguments = [&["--smtp-url", &url, "--mail-from", SENDER], arguments].concat();
        super::site::TestSite::serving(super::TempProject::with(files), &arguments)
    }

    /// Oldest first.
    pub fn received(&self) -> Vec<Mail> {
        let mut files: Vec<_> = std::fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        files.sort();
        files.iter().map(|file| serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()).collect()
    }

    /// Waits for the mail with this number, from 1.
    pub async fn mail(&self, number: usize) -> Mail {
        eventually(async || self.received().len() >= number).await;
        self.received().swap_remove(number - 1)
    }
}

impl Drop for Smtp {
    fn drop(&mut self) {
        self.stop();
    }
}
