//! The DevTools protocol: commands with deadlines, and events by session. It knows nothing of the transport.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::{Instant, timeout, timeout_at};

use super::{Error, Result};

pub const BROWSER_GONE: &str = "The browser crashed or was closed.";
pub const TAB_GONE: &str = "The browser's tab crashed or was closed.";
const BROWSER_HUNG: &str = "The browser hung, and was ended.";

/// How long a browser may take to tell its version. A busy page does not hold that up.
const SIGN_OF_LIFE: Duration = Duration::from_secs(15);
const DOWNLOAD_EVENTS: usize = 256;

/// Hears a session's events, each before any answer that the browser sent after it.
pub trait Listener: Send + Sync {
    fn hear(self: Arc<Self>, session: &str, method: &str, parameters: &RawValue);
    fn disconnected(&self);
}

pub struct Connection {
    itself: Weak<Self>,
    outgoing: mpsc::UnboundedSender<String>,
    routes: Mutex<Routes>,
    downloads: broadcast::Sender<Value>,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    closed: bool,
    waiting: HashMap<u64, (String, oneshot::Sender<Result<Value>>)>,
    listeners: HashMap<String, Arc<dyn Listener>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(borrow, default)]
    session_id: Cow<'a, str>,
    #[serde(borrow, default)]
    method: Cow<'a, str>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

impl Connection {
    pub fn new(outgoing: mpsc::UnboundedSender<String>) -> Arc<Self> {
        let downloads = broadcast::Sender::new(DOWNLOAD_EVENTS);
        Arc::new_cyclic(|itself| Self { itself: itself.clone(), outgoing, routes: Mutex::default(), downloads })
    }

    /// Sends at once, so commands that are awaited later still keep their order. The browser's own session is `""`.
    pub fn call(
        &self,
        session: &str,
        method: &str,
        parameters: Value,
        deadline: Instant,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (answered, connection) = (self.ask(session, method, parameters), self.itself.clone());
        async move {
            match (timeout_at(deadline, answered).await, connection.upgrade()) {
                (Ok(answer), _) => answer.unwrap_or(Err(Error::Gone(BROWSER_GONE))),
                (Err(_), Some(connection)) if connection.has_hung().await => Err(Error::Gone(BROWSER_HUNG)),
                (Err(_), _) => Err(Error::Unresponsive),
            }
        }
    }

    /// A browser that hangs is no fault of the page. It counts as closed from then on, so the next case gets another.
    async fn has_hung(&self) -> bool {
        let has_hung = timeout(SIGN_OF_LIFE, self.ask("", "Browser.getVersion", json!({}))).await.is_err();
        if has_hung {
            self.close();
        }
        has_hung
    }

    fn ask(&self, session: &str, method: &str, parameters: Value) -> oneshot::Receiver<Result<Value>> {
        let (answer, answered) = oneshot::channel();
        let mut routes = self.routes.lock();
        if !routes.closed {
            routes.last_id += 1;
            let id = routes.last_id;
            routes.waiting.insert(id, (session.to_owned(), answer));
            let mut message = json!({"id": id, "method": method, "params": parameters});
            if !session.is_empty() {
                message["sessionId"] = session.into();
            }
            // If the transport has ended, its reader closes the connection and so answers this command.
            let _ = self.outgoing.send(message.to_string());
        }
        answered
    }

    /// Sends a command whose answer does not matter.
    pub fn send(&self, session: &str, method: &str, parameters: Value) {
        drop(self.ask(session, method, parameters));
    }

    pub fn listen(&self, session: &str, listener: Arc<dyn Listener>) {
        self.routes.lock().listeners.insert(session.to_owned(), listener);
    }

    /// The beginnings and the ends of downloads from now on, in all contexts.
    pub fn downloads(&self) -> broadcast::Receiver<Value> {
        self.downloads.subscribe()
    }

    /// Stops listening to a session, and ends the commands that wait for it with `error`.
    pub fn forget(&self, session: &str, error: &Error) {
        let mut routes = self.routes.lock();
        routes.listeners.remove(session);
        for (_, (_, answer)) in routes.waiting.extract_if(|_, (owner, _)| owner == session) {
            let _ = answer.send(Err(error.clone()));
        }
    }

    pub fn is_closed(&self) -> bool {
        self.routes.lock().closed
    }

    /// Takes one message from the transport.
    pub fn receive(&self, message: &[u8]) {
        let Ok(message) = serde_json::from_slice::<Incoming>(message) else { return };
        if let Some(id) = message.id {
            let Some((_, answer)) = self.routes.lock().waiting.remove(&id) else { return };
            let _ = answer.send(match message.result {
                Some(result) => serde_json::from_str(result.get()).map_err(|error| Error::Refused(error.to_string())),
                None => Err(Error::Refused(message.error.map(RawValue::to_string).unwrap_or_default())),
            });
        } else if let Some(parameters) = message.params {
            // The browser's own session tells of another's end.
            let session = match (&*message.session_id, &*message.method) {
                ("", "Target.detachedFromTarget") => {
                    read(parameters)["sessionId"].as_str().unwrap_or("").to_owned().into()
                }
                ("", "Browser.downloadWillBegin" | "Browser.downloadProgress") => {
                    let event = read(parameters);
                    return drop((event["state"] != "inProgress").then(|| self.downloads.send(event)));
                }
                _ => message.session_id,
            };
            let listener = self.routes.lock().listeners.get(&*session).cloned();
            if let Some(listener) = listener {
                listener.hear(&session, &message.method, parameters);
            }
        }
    }

    /// The transport has ended.
    pub fn close(&self) {
        let routes = std::mem::replace(&mut *self.routes.lock(), Routes { closed: true, ..Routes::default() });
        routes.listeners.values().for_each(|listener| listener.disconnected());
    }
}

pub fn read(parameters: &RawValue) -> Value {
    serde_json::from_str(parameters.get()).unwrap_or_default()
}

/// The text at a JSON pointer, or an empty one.
pub fn text_at<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}
