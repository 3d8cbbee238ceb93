//! What the browser's events say about one page.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;

use super::Error;
use super::connection::{BROWSER_GONE, Connection, Listener, TAB_GONE, read, text_at};
use super::journal::{Journal, is_console_error};
use super::scripts::{CORE, WORLD};
use super::traffic::{Cargo, Traffic};
use super::window::Window;

/// Once a navigation has started, Chromium holds commands back until it ends. This covers the time before that.
const NAVIGATION_START: Duration = Duration::from_millis(500);
/// How long a new document is given for its scripts and styles, and for its pictures and data.
const CODE_PATIENCE: Duration = Duration::from_secs(5);
const DATA_PATIENCE: Duration = Duration::from_secs(2);

/// The in-page code of one document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct World {
    pub session: String,
    pub id: i64,
    pub unique_id: String,
    pub origin: String,
}

#[derive(Debug, Default)]
pub struct Frame {
    pub parent: Option<String>,
    pub world: Option<World>,
    /// The parent's world, once it has been told which element holds this frame.
    pub known_to: Option<World>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InputFate {
    Landed,
    /// It would have hit something else, and the page saw nothing of it.
    Swallowed,
}

#[derive(Debug, Default)]
pub struct State {
    pub main_frame: String,
    pub frames: HashMap<String, Frame>,
    pub sessions: Vec<String>,
    pub traffic: Traffic,
    pub window: Window,
    pub journal: Journal,
    /// How many documents the main frame has shown.
    pub documents: u64,
    /// How often any frame has changed its document or its address.
    pub moves: u64,
    pub parsed: bool,
    loaded: bool,
    /// When a document last arrived, until someone acts on the page.
    pub fresh_since: Option<Instant>,
    navigation_asked: Option<(String, Instant)>,
    /// The address has changed within the document since the last action began.
    pub has_moved: bool,
    pub status: u64,
    /// The main frame's last document was asked for with POST.
    pub is_posted: bool,
    /// The address that the browser's error page stands for.
    pub unreachable: Option<String>,
    pub input_fate: Option<InputFate>,
    pub dialogs: Vec<String>,
    /// The last frame of a screencast, in base64.
    pub picture: Option<String>,
    pub gone: Option<&'static str>,
    /// What a fence has refused, until a step has answered for it.
    pub refusal: Option<String>,
    /// Behind a fence, the tab and the pop-ups whose navigation may yet be redirected.
    pub under_way: HashSet<String>,
    pop_up_asked: Option<Instant>,
}

impl State {
    pub fn is_leaving(&self) -> bool {
        self.navigation_asked.as_ref().is_some_and(|(_, at)| at.elapsed() < NAVIGATION_START)
    }

    /// True while a document is on its way or is still fetching what it needs to work.
    pub fn is_starting(&self, needs_data: bool) -> bool {
        let is_within = |patience| self.fresh_since.is_some_and(|since| since.elapsed() < patience);
        self.is_leaving()
            || is_within(CODE_PATIENCE) && (!self.parsed || self.traffic.is_loading(Cargo::Code))
            || is_within(DATA_PATIENCE) && (!self.loaded || needs_data && self.traffic.is_loading(Cargo::Data))
    }

    pub fn is_going_somewhere(&self) -> bool {
        self.is_leaving()
            || !self.under_way.is_empty()
            || self.pop_up_asked.is_some_and(|at| at.elapsed() < NAVIGATION_START)
    }

    pub fn set_under_way(&mut self, tab: &str, is_under_way: bool) {
        if is_under_way {
            self.under_way.insert(tab.to_owned());
        } else {
            self.under_way.remove(tab);
        }
    }

    pub fn refuse(&mut self, refusal: String) {
        self.refusal.get_or_insert(refusal);
    }

    fn navigation_ended(&mut self, frame: &str) {
        self.navigation_asked.take_if(|(asked, _)| asked == frame);
    }

    fn navigated(&mut self, event: &Value) {
        let id = text_at(event, "/frame/id");
        self.navigation_ended(id);
        self.traffic.frame_left(id, text_at(event, "/frame/loaderId"));
        self.fresh_since = Some(Instant::now());
        self.moves += 1;
        if id == self.main_frame {
            self.documents += 1;
            (self.parsed, self.loaded) = (false, false);
            self.unreachable = event["frame"]["unreachableUrl"].as_str().map(str::to_owned);
            self.traffic.page_arrived();
        }
        self.remove_children(id);
    }

    fn remove_children(&mut self, parent: &str) {
        let children: Vec<_> = self.frames.extract_if(|_, frame| frame.parent.as_deref() == Some(parent)).collect();
        for (id, _) in children {
            self.remove_frame(&id);
        }
    }

    fn remove_frame(&mut self, id: &str) {
        self.frames.remove(id);
        self.traffic.frame_left(id, "");
        self.remove_children(id);
    }

    fn remove_worlds(&mut self, is_gone: impl Fn(&World) -> bool) {
        for frame in self.frames.values_mut() {
            frame.world.take_if(|world| is_gone(world));
        }
    }

    fn apply(&mut self, session: &str, method: &str, event: &Value) {
        let frame = text_at(event, "/frameId");
        let is_main_session = self.sessions.first().is_some_and(|main| main == session);
        self.journal.note(method, event);
        match method {
            "Page.frameAttached" => {
                self.frames.entry(frame.to_owned()).or_default().parent = Some(text_at(event, "/parentFrameId").into());
            }
            // A frame that is swapped lives on in another process.
            "Page.frameDetached" if event["reason"] != "swap" => self.remove_frame(frame),
            "Page.frameRequestedNavigation" if event["disposition"] == "currentTab" => {
                self.navigation_asked = Some((frame.to_owned(), Instant::now()));
            }
            "Page.frameRequestedNavigation" | "Page.windowOpen" => self.pop_up_asked = Some(Instant::now()),
            "Page.frameNavigated" => self.navigated(event),
            "Page.navigatedWithinDocument" => {
                self.navigation_ended(frame);
                self.moves += 1;
                self.has_moved |= frame == self.main_frame;
            }
            "Page.frameStoppedLoading" => {
                self.navigation_ended(frame);
                if frame == self.main_frame {
                    (self.parsed, self.loaded) = (true, true);
                }
            }
            "Page.domContentEventFired" if is_main_session => {
                (self.parsed, self.fresh_since) = (true, Some(Instant::now()));
                self.traffic.page_arrived();
            }
            "Page.loadEventFired" if is_main_session => self.loaded = true,
            "Page.javascriptDialogOpening" => {
                self.dialogs.push(format!(
                    "Accepted the {} “{}”.",
                    text_at(event, "/type"),
                    text_at(event, "/message")
                ));
            }
            "Page.screencastFrame" => self.picture = Some(text_at(event, "/data").to_owned()),
            "Runtime.executionContextCreated" if event["context"]["name"] == WORLD => {
                self.frames.entry(text_at(event, "/context/auxData/frameId").to_owned()).or_default().world =
                    Some(World {
                        session: session.to_owned(),
                        id: event["context"]["id"].as_i64().unwrap_or_default(),
                        unique_id: text_at(event, "/context/uniqueId").to_owned(),
                        origin: text_at(event, "/context/origin").to_owned(),
                    });
            }
            "Runtime.executionContextDestroyed" => {
                self.remove_worlds(|world| event["executionContextUniqueId"] == world.unique_id);
            }
            "Runtime.executionContextsCleared" => self.remove_worlds(|world| world.session == session),
            "Runtime.bindingCalled" if self.input_fate != Some(InputFate::Landed) => {
                self.input_fate =
                    Some(if event["payload"] == "landed" { InputFate::Landed } else { InputFate::Swallowed });
            }
            "Network.requestWillBeSent" => {
                if frame == self.main_frame && event["type"] == "Document" {
                    (self.is_posted, self.status) = (event["request"]["method"] == "POST", 0);
                }
                self.traffic.started(event);
            }
            "Network.responseReceived" => {
                if frame == self.main_frame && event["type"] == "Document" {
                    self.status = event["response"]["status"].as_u64().unwrap_or_default();
                }
                self.traffic.answered(event);
            }
            "Network.loadingFinished" | "Network.loadingFailed" => self.traffic.ended(text_at(event, "/requestId")),
            _ => {}
        }
    }
}

/// Follows a page's sessions: its own, and one for each frame that runs in another process.
pub struct Tracker {
    pub connection: Arc<Connection>,
    pub state: watch::Sender<State>,
}

impl Tracker {
    pub fn new(connection: Arc<Connection>) -> Arc<Self> {
        Arc::new(Self { connection, state: watch::Sender::default() })
    }

    pub fn attach(self: &Arc<Self>, session: &str) {
        self.state.send_modify(|state| state.sessions.push(session.to_owned()));
        self.connection.listen(session, self.clone());
        for (method, parameters) in [
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1})),
            ("Runtime.addBinding", json!({"name": "casebookInput", "executionContextName": WORLD})),
            ("Page.addScriptToEvaluateOnNewDocument", json!({"source": CORE, "worldName": WORLD})),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
            ("Target.setAutoAttach", json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})),
        ] {
            self.connection.send(session, method, parameters);
        }
    }

    fn attached(self: &Arc<Self>, parent_session: &str, event: &Value) {
        let session = text_at(event, "/sessionId");
        let is_frame = event["targetInfo"]["type"] == "iframe";
        if is_frame {
            self.attach(session);
        }
        self.connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
        if !is_frame {
            self.connection.send(parent_session, "Target.detachFromTarget", json!({"sessionId": session}));
        }
    }

    fn session_ended(&self, session: &str) {
        let mut error = Error::Refused("the frame is gone".into());
        self.state.send_modify(|state| {
            if state.sessions.first().is_some_and(|main| main == session) {
                (state.gone, error) = (Some(TAB_GONE), Error::Gone(TAB_GONE));
            } else {
                state.sessions.retain(|other| other != session);
                state.remove_worlds(|world| world.session == session);
            }
        });
        self.connection.forget(session, &error);
    }
}

impl Listener for Tracker {
    fn hear(self: Arc<Self>, session: &str, method: &str, parameters: &RawValue) {
        let is_chatter = method == "Runtime.consoleAPICalled" && !is_console_error(parameters);
        if is_chatter || method.ends_with("ExtraInfo") || method == "Network.dataReceived" {
            return;
        }
        let event = read(parameters);
        match method {
            "Target.attachedToTarget" => self.attached(session, &event),
            "Target.detachedFromTarget" => self.session_ended(text_at(&event, "/sessionId")),
            "Inspector.targetCrashed" => self.session_ended(session),
            "Page.javascriptDialogOpening" => {
                let answer = json!({"accept": true, "promptText": text_at(&event, "/defaultPrompt")});
                self.connection.send(session, "Page.handleJavaScriptDialog", answer);
            }
            _ => {}
        }
        self.state.send_modify(|state| state.apply(session, method, &event));
    }

    fn disconnected(&self) {
        self.state.send_modify(|state| state.gone = Some(BROWSER_GONE));
    }
}
