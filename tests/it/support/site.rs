//! The real server on a temporary project, and people who use it by API or in Chromium.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use casebook::app::{Accounts, NewUser, Role};
use casebook::db::{Cluster, Db};
use diesel::{Connection, PgConnection, RunQueryDsl};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tempfile::TempDir;

use super::TempProject;
use super::browser::Tab;
use super::nginx::{self, Nginx};

pub const PASSWORD: &str = "correct horse";
pub const PEOPLE: [(&str, Role); 4] =
    [("Ada", Role::Admin), ("Ana", Role::Editor), ("Ben", Role::Editor), ("Vic", Role::Viewer)];

/// One Postgres for all tests, with a database that holds [`PEOPLE`] for each to copy. It stops with the test binary.
struct Shared {
    cluster: Cluster,
    keys: Vec<String>,
}

static SHARED: LazyLock<Shared> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("postgres-{}", std::process::id()));
    remove_stopped_clusters(folder.parent().unwrap());
    std::fs::create_dir_all(&folder).unwrap();
    let cluster = Cluster::start(&folder).unwrap();
    for statement in ["ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()", "CREATE DATABASE people"] {
        sql(cluster.url(), statement);
    }
    let accounts = Accounts::new(Db::open(&database_url(&cluster, "people")).unwrap());
    let key_of = |(name, role): (&str, Role)| {
        let email = format!("{}@example.com", name.to_lowercase());
        accounts.add_user(&NewUser { name, email: &email, password: PASSWORD }, role).unwrap();
        accounts.create_key(name, "Tests").unwrap()
    };
    let keys = PEOPLE.map(key_of).to_vec();
    drop(accounts);
    sql(cluster.url(), "ALTER DATABASE people ALLOW_CONNECTIONS false");
    sql(cluster.url(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'people'");
    Shared { cluster, keys }
});

fn remove_stopped_clusters(parent: &Path) {
    for folder in std::fs::read_dir(parent).into_iter().flatten().flatten() {
        if std::fs::File::open(folder.path().join("postgres.lock")).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let socket = std::fs::read_to_string(folder.path().join("postgres.socket")).unwrap_or_default();
            let _ = (std::fs::remove_dir(socket), std::fs::remove_dir_all(folder.path()));
        }
    }
}

fn database_url(cluster: &Cluster, name: &str) -> String {
    cluster.url().replace("/postgres?", &format!("/{name}?"))
}

/// Gives the URL of a fresh copy of a database: `people`, or the empty `template0`.
pub fn new_database(template: &str) -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let name = format!("site_{}", NEXT.fetch_add(1, Ordering::Relaxed));
    sql(SHARED.cluster.url(), &format!("CREATE DATABASE {name} TEMPLATE {template}"));
    database_url(&SHARED.cluster, &name)
}

fn sql(url: &str, statement: &str) {
    diesel::sql_query(statement).execute(&mut PgConnection::establish(url).unwrap()).unwrap();
}

/// A running `casebook serve`.
pub struct Server {
    child: Child,
    /// Without its last slash.
    pub url: String,
    /// Where it listens.
    pub address: String,
    /// What it printed until it was ready.
    pub printed: String,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut printed = String::new();
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
            printed += &format!("{line}\n");
            if let Some(url) = line.strip_prefix("Casebook is ready at ") {
                let url = url.trim_end_matches('/').to_owned();
                let address = printed.lines().find_map(|line| line.strip_prefix("Listens: "));
                let address = address.unwrap_or(url.trim_start_matches("http://")).to_owned();
                return Self { child, url, address, printed };
            }
        }
        panic!("the server ended with {:?} after:\n{printed}", child.wait());
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&mut self, signal: Signal) {
        if self.child.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
        }
    }

    pub fn stop(&mut self, signal: Signal) -> std::process::ExitStatus {
        self.signal(signal);
        self.child.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop(Signal::SIGTERM);
    }
}

pub struct TestSite {
    pub nginx: Option<Nginx>,
    pub server: Server,
    pub project: TempProject,
    pub data: TempDir,
    pub database_url: String,
    arguments: Vec<String>,
}

impl TestSite {
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::serving(TempProject::with(files), &[])
    }

    /// The example project.
    pub fn example() -> Self {
        let project = TempProject::with(&[]);
        assert_eq!(project.casebook(&["init", "."]).code, 0);
        Self::serving(project, &[])
    }

    /// `arguments` are further ones for `serve`.
    pub fn serving(project: TempProject, arguments: &[&str]) -> Self {
        match nginx::is_before_every_site() {
            true => Self::behind(nginx::EXAMPLE, project, arguments),
            false => Self::direct(project, arguments),
        }
    }

    /// At `/qa` with TLS, behind nginx with this configuration.
    pub fn behind(example: &str, project: TempProject, arguments: &[&str]) -> Self {
        let port = nginx::free_port();
        let public_url = format!("https://127.0.0.1:{port}{}", nginx::BASE);
        let site = Self::direct(project, &[&["--public-url", &public_url], arguments].concat());
        Self { nginx: Some(Nginx::start(example, port, &site.server.address)), ..site }
    }

    /// Never behind nginx.
    pub fn direct(project: TempProject, arguments: &[&str]) -> Self {
        let (data, database_url) = (TempDir::new().unwrap(), new_database("people"));
        let arguments: Vec<String> = arguments.iter().map(|&argument| argument.to_owned()).collect();
        let server = Server::start(serve(&project, &data, &database_url, &arguments, "127.0.0.1:0"));
        Self { nginx: None, server, project, data, database_url, arguments }
    }

    /// Stops the server with `signal`, does something meanwhile, and starts it again at the same address.
    pub fn restart(&mut self, signal: Signal, meanwhile: impl FnOnce(&TempProject)) {
        self.server.stop(signal);
        meanwhile(&self.project);
        let address = &self.server.address;
        self.server = Server::start(serve(&self.project, &self.data, &self.database_url, &self.arguments, address));
    }

    pub fn url(&self, route: &str) -> String {
        format!("{}{route}", self.server.url)
    }

    pub fn sql(&self, statement: &str) {
        sql(&self.database_url, statement);
    }

    /// The access key of one of [`PEOPLE`].
    pub fn key(&self, name: &str) -> &'static str {
        &SHARED.keys[PEOPLE.iter().position(|(known, _)| *known == name).unwrap()]
    }

    pub fn api(&self, name: &str) -> Api {
        Api::new(&self.server.url, Some(self.key(name)))
    }

    pub fn nobody(&self) -> Api {
        Api::new(&self.server.url, None)
    }

    /// One of [`PEOPLE`] in a browser of their own, signed in and at `route`.
    pub async fn browser(&self, name: &str, route: &str) -> Tab {
        let tab = Tab::at(&self.url(route)).await;
        sign_in(&tab, name).await;
        tab
    }
}

pub async fn sign_in(tab: &Tab, name: &str) {
    tab.fill("Username", name).await;
    tab.fill("Password", PASSWORD).await;
    tab.click("Sign in").await;
    tab.sees("Trash").await;
    eventually(async || tab.evaluate("document.readyState").await == "complete").await;
}

fn serve(project: &TempProject, data: &TempDir, database_url: &str, arguments: &[String], address: &str) -> Command {
    let mut command = project.command(&["serve", "--data", data.path().to_str().unwrap()]);
    command.args(arguments).env("DATABASE_URL", database_url).env("CASEBOOK_LISTEN", address);
    command
}

/// Runs a command that reads a line from standard input.
pub fn with_input(mut command: Command, line: &str) -> std::process::Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{line}").unwrap();
    child.wait_with_output().unwrap()
}

/// Waits until something holds, generously, since tests share two cores.
pub async fn eventually(holds: impl AsyncFn() -> bool) {
    let began = Instant::now();
    while !holds().await {
        assert!(began.elapsed() < Duration::from_secs(30), "it never came to hold");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

pub struct Api {
    client: reqwest::Client,
    url: String,
    key: Option<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub text: String,
}

impl Answer {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, text: String::from_utf8_lossy(&response.bytes().await.unwrap()).into_owned() }
    }

    /// The body of a success.
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{self:?}");
        serde_json::from_str(&self.text).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl Api {
    pub fn new(url: &str, key: Option<&str>) -> Self {
        let client = reqwest::Client::builder()
            .pool_max_idle_per_host(0)
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .tls_certs_only(
                url.starts_with("https").then(|| reqwest::Certificate::from_pem(&nginx::IDENTITY).unwrap()),
            );
        Self { client: client.build().unwrap(), url: url.to_owned(), key: key.map(str::to_owned) }
    }

    /// The same person at another server.
    pub fn at(&self, url: &str) -> Self {
        Self::new(url, self.key.as_deref())
    }

    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{route}", self.url));
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, route: &str) -> Answer {
        Answer::of(self.request(Method::GET, route)).await
    }

    pub async fn post(&self, route: &str, body: Value) -> Answer {
        Answer::of(self.request(Method::POST, route).json(&body)).await
    }

    pub async fn put(&self, route: &str, etag: &str, body: &Value) -> Answer {
        Answer::of(self.request(Method::PUT, route).header("If-Match", etag).json(body)).await
    }

    pub async fn delete(&self, route: &str) -> Answer {
        Answer::of(self.request(Method::DELETE, route)).await
    }

    pub async fn upload(&self, route: &str, name: &str, bytes: impl Into<Vec<u8>>) -> Answer {
        let part = reqwest::multipart::Part::bytes(bytes.into()).file_name(name.to_owned());
        Answer::of(self.request(Method::POST, route).multipart(reqwest::multipart::Form::new().part("file", part)))
            .await
    }

    /// Reads a case, changes it and saves it.
    pub async fn edit(&self, file: &str, change: impl FnOnce(&mut Value)) -> Answer {
        let route = format!("/api/tests/{file}");
        let read = self.get(&route).await;
        let mut case = read.json();
        change(&mut case);
        self.put(&route, read.header("etag"), &case).await
    }

    /// A case's history, newest first, each entry as `2 edited Ana`.
    pub async fn history(&self, file: &str) -> Vec<String> {
        let history = self.get(&format!("/api/tests/{file}/history")).await.json();
        let word = |value: &Value| value.as_str().map_or_else(|| value.to_string().replace("null", "-"), str::to_owned);
        let line = |entry: &Value| ["version", "action", "user"].map(|key| word(&entry[key])).join(" ");
        history["versions"].as_array().unwrap().iter().map(line).collect()
    }

    /// The files that a query string lists.
    pub async fn files(&self, query: &str) -> Vec<String> {
        let list = self.get(&format!("/api/tests?{query}")).await.json();
        list["tests"].as_array().unwrap().iter().map(|test| test["file"].as_str().unwrap().to_owned()).collect()
    }

    /// Starts a run, and gives its document once it is done.
    pub async fn run(&self, request: Value) -> Value {
        let route = format!("/api/runs/{}", self.post("/api/runs", request).await.json()["id"]);
        eventually(async || self.get(&route).await.json()["status"] == "done").await;
        self.get(&route).await.json()
    }
}
