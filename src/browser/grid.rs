//! Borrowing a browser from a Selenium Grid: a WebDriver session, and its DevTools socket.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Method, StatusCode};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use url::Url;

use super::connection::{Connection, text_at};
use super::{Error, Result};

/// A Grid ends a session that gets no WebDriver command, however busy its socket is, and then leaves the socket open.
const HEARTBEAT: Duration = Duration::from_secs(5);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// A little longer than a Grid keeps a request in its queue by default, so that its own answer comes first.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(330);
const LAST_WORD_TIMEOUT: Duration = Duration::from_secs(3);
const LARGEST_ANSWER: usize = 16 << 20;
const BROWSER_NAME: &str = "chrome";

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// A Grid's address. A name and a password in it are sent as basic authentication, and never shown.
#[derive(Debug, Clone)]
pub struct Grid {
    url: Url,
    headers: HeaderMap,
}

impl FromStr for Grid {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("write the Grid's address like http://grid.example.com:4444")?;
        let mut headers = HeaderMap::new();
        if !url.username().is_empty() {
            let pair: Vec<u8> = percent_decode_str(&[url.username(), url.password().unwrap_or("")].join(":")).collect();
            let mut value =
                HeaderValue::from_str(&format!("Basic {}", BASE64_STANDARD.encode(pair))).expect("it is ASCII");
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        url.set_username("").and(url.set_password(None)).expect("a web address has a host");
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { url, headers })
    }
}

impl Grid {
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// How many more Chrome sessions its nodes would take now.
    pub(super) async fn free_slots(&self) -> Result<usize> {
        let (_, status) = self.ask(&self.client()?, Method::GET, "status", None, ANSWER_TIMEOUT).await?;
        let free = |node: &Value| {
            let slots = || node["slots"].as_array().into_iter().flatten();
            let idle = || slots().filter(|slot| slot["session"].is_null());
            let room =
                (node["maxSessions"].as_u64().unwrap_or(1) as usize).saturating_sub(slots().count() - idle().count());
            idle().filter(|slot| slot["stereotype"]["browserName"] == BROWSER_NAME).count().min(room)
        };
        Ok(status["nodes"].as_array().into_iter().flatten().filter(|node| node["availability"] == "UP").map(free).sum())
    }

    /// Waits in the Grid's queue for a browser that is started with these flags.
    pub(super) async fn open(&self, flags: Vec<String>) -> Result<Session> {
        let client = self.client()?;
        let wishes = json!({"capabilities": {"alwaysMatch": {
            "browserName": BROWSER_NAME, "goog:chromeOptions": {"args": flags}, "se:name": "Casebook",
        }}});
        let (status, answer) = self.ask(&client, Method::POST, "session", Some(wishes), QUEUE_TIMEOUT).await?;
        let Some(id) = answer["sessionId"].as_str() else {
            let said = text_at(&answer, "/message").lines().next().map_or(status.to_string(), str::to_owned);
            return Err(self.fault(format!("gave no Chrome session: {said}")));
        };
        let (outgoing, to_write) = mpsc::unbounded_channel();
        let capabilities = &answer["capabilities"];
        let session = Session {
            connection: Connection::new(outgoing),
            profile: capabilities["chrome"]["userDataDir"].as_str().unwrap_or("/tmp").to_owned(),
            grid: self.clone(),
            path: Mutex::new(Some(format!("session/{id}"))),
            tasks: Mutex::default(),
        };
        let socket = match capabilities.get("se:cdp") {
            Some(_) => self.socket(id).await,
            None => Err(self.fault("offers no DevTools (`se:cdp`). Use Selenium Grid 4 with Chrome or Chromium nodes")),
        };
        match socket {
            Ok(socket) => {
                let mut tasks = session.tasks.lock();
                tasks.spawn(relay(socket, to_write, session.connection.clone()));
                tasks.spawn(self.clone().keep_alive(client, id.to_owned(), session.connection.clone()));
            }
            Err(error) => {
                session.close().await;
                return Err(error);
            }
        }
        Ok(session)
    }

    /// The address in `se:cdp` is often one that only the Grid's own network knows. Its path is always this one.
    async fn socket(&self, id: &str) -> Result<Socket> {
        let connecting = async {
            let url = format!("{}session/{id}/se/cdp", self.url).replacen("http", "ws", 1);
            let mut request = url.into_client_request()?;
            request.headers_mut().extend(self.headers.clone());
            Ok::<_, tungstenite::Error>(tokio_tungstenite::connect_async_with_config(request, None, true).await?.0)
        };
        let connected = timeout(ANSWER_TIMEOUT, connecting)
            .await
            .map_err(|_| self.fault("did not open its DevTools socket in time"))?;
        connected.map_err(|error| self.fault(format!("refused its DevTools socket: {error}")))
    }

    async fn keep_alive(self, client: Client, id: String, connection: Arc<Connection>) {
        let (path, mut misses) = (format!("session/{id}/timeouts"), 0);
        while misses < 3 {
            sleep(HEARTBEAT).await;
            misses = match self.ask(&client, Method::GET, &path, None, ANSWER_TIMEOUT).await {
                Ok((StatusCode::NOT_FOUND, _)) => break,
                Ok((status, _)) if status.is_success() => 0,
                _ => misses + 1,
            };
        }
        connection.close();
    }

    /// The socket takes no proxy, so neither do the commands.
    fn client(&self) -> Result<Client> {
        Client::builder()
            .no_proxy()
            .default_headers(self.headers.clone())
            .build()
            .map_err(|error| self.fault(format!("cannot be used: {error}")))
    }

    /// The status, and the answer's `value`.
    async fn ask(
        &self,
        client: &Client,
        method: Method,
        path: &str,
        body: Option<Value>,
        limit: Duration,
    ) -> Result<(StatusCode, Value)> {
        let mut request = client.request(method, format!("{}{path}", self.url)).timeout(limit);
        if let Some(body) = body {
            // A Grid refuses JSON without the character set.
            request = request.header(CONTENT_TYPE, "application/json; charset=utf-8").body(body.to_string());
        }
        let unreachable = |error| self.fault(format!("cannot be reached: {}", anyhow::Error::from(error).root_cause()));
        let answer = request.send().await.map_err(unreachable)?;
        let status = answer.status();
        let body = crate::outbound::read(reqwest::Body::from(answer), LARGEST_ANSWER).await;
        let body = body.map_err(|error| self.fault(format!("cannot be used: {error}")))?;
        let body = serde_json::from_slice::<Value>(&body).ok();
        Ok((status, body.and_then(|mut body| body.get_mut("value").map(Value::take)).unwrap_or_default()))
    }

    async fn delete(&self, path: &str, limit: Duration) -> Result<()> {
        self.ask(&self.client()?, Method::DELETE, path, None, limit).await.map(drop)
    }

    fn fault(&self, what: impl AsRef<str>) -> Error {
        Error::Blocked(format!("The Grid at {} {}.", self.url, what.as_ref().trim_end_matches(['.', ' '])))
    }
}

/// Gives its slot back when it is closed or dropped.
pub struct Session {
    pub connection: Arc<Connection>,
    /// The browser's folder on its node, which goes with the session.
    pub profile: String,
    grid: Grid,
    /// `None` once it is deleted.
    path: Mutex<Option<String>>,
    tasks: Mutex<JoinSet<()>>,
}

impl Session {
    pub async fn close(&self) {
        self.tasks.lock().abort_all();
        self.connection.close();
        let Some(path) = self.path.lock().clone() else { return };
        // A Grid that cannot be reached ends the session by its own timeout.
        let _ = self.grid.delete(&path, ANSWER_TIMEOUT).await;
        *self.path.lock() = None;
    }
}

impl Drop for Session {
    /// The run was stopped at once, and its runtime may be ending.
    fn drop(&mut self) {
        self.connection.close();
        let Some(path) = self.path.get_mut().take() else { return };
        let grid = self.grid.clone();
        let deleting = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.map(|runtime| runtime.block_on(grid.delete(&path, LAST_WORD_TIMEOUT)))
        };
        let _ = std::thread::spawn(deleting).join();
    }
}

async fn relay(socket: Socket, mut messages: mpsc::UnboundedReceiver<String>, connection: Arc<Connection>) {
    let (mut sink, mut stream) = socket.split();
    let writing = async {
        while let Some(message) = messages.recv().await
            && sink.send(Message::text(message)).await.is_ok()
        {}
    };
    let reading = async {
        while let Some(Ok(message)) = stream.next().await {
            connection.receive(&message.into_data());
        }
    };
    tokio::select! { () = writing => {}, () = reading => {} }
    connection.close();
}
