//! What the browser's events say about one page.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::connection::text_at;
use super::dialogs::Dialogs;
use super::journal::Journal;
use super::scripts::WORLD;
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
    /// One more of the main frame's, which only takes pictures.
    pub camera_session: Option<String>,
    pub traffic: Traffic,
    pub window: Window,
    /// A password field has been typed into.
    pub has_used_password: bool,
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
    pub dialogs: Dialogs,
    /// The event of the last file chooser that was kept from opening.
    pub file_chooser: Option<Value>,
    /// What the browser's own drag and drop carries, once the page has started one.
    pub dragged: Option<Value>,
    /// The last frame of a screencast, in base64.
    pub picture: Option<String>,
    pub gone: Option<&'static str>,
    /// The tab is gone, but did not crash.
    pub is_closed: bool,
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

    /// No event tells of the frames that were there before the tab was attached.
    pub fn learn_frames(&mut self, tree: &Value) {
        if let Some(parent) = tree["frame"]["parentId"].as_str() {
            self.frames.entry(text_at(tree, "/frame/id").to_owned()).or_default().parent = Some(parent.to_owned());
        }
        tree["childFrames"].as_array().into_iter().flatten().for_each(|child| self.learn_frames(child));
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

    pub fn remove_worlds(&mut self, is_gone: impl Fn(&World) -> bool) {
        for frame in self.frames.values_mut() {
            frame.world.take_if(|world| is_gone(world));
        }
    }

    pub fn apply(&mut self, session: &str, method: &str, event: &Value) {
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
            "Page.fileChooserOpened" => self.file_chooser = Some(event.clone()),
            "Input.dragIntercepted" => self.dragged = Some(event["data"].clone()),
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
            "Network.dataReceived" => self.traffic.data_arrived(text_at(event, "/requestId")),
            "Network.loadingFinished" | "Network.loadingFailed" => self.traffic.ended(text_at(event, "/requestId")),
            _ => {}
        }
    }
}
