//! Watches a person operate a page, in its window or through pictures, and tells what they did.

mod camera;
mod gesture;
mod input;
mod tabs;
mod tap;

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{broadcast, mpsc};
use tokio::time::{Instant, timeout};

pub use camera::Camera;
pub use gesture::Gesture;
use gesture::{Told, Way};
pub use input::Input;
pub use tabs::OpenTab;
use tap::Heard;
pub use tap::OpenDialog;
pub(super) use tap::Tap;

use super::connection::text_at;
use super::{Page, Result};

/// How often the tabs and the fence are looked at.
const GLANCE: Duration = Duration::from_millis(150);
/// How long the page has for something that a person is waiting for.
const PROMPTLY: Duration = Duration::from_secs(2);
/// A navigation this soon after a gesture is the page's own doing.
const CONSEQUENCE: Duration = Duration::from_millis(700);
/// The room that a window's tabs and address bar take.
const TOOLBAR_HEIGHT: u32 = 140;

#[derive(Deserialize)]
#[serde(tag = "kind", content = "content", rename_all = "lowercase")]
enum Report {
    Gesture(Told),
    Retraction(Vec<String>),
    Offer(Offer),
    Notice(String),
}

pub enum News {
    Gesture(Gesture),
    /// The gestures with these ids only led up to the next one, or came to nothing.
    Retraction(Vec<String>),
    /// The person went to this address.
    Visit(String),
    /// A file of this name began to arrive.
    Download(String),
    Notice(String),
}

/// A list, a picker or a file chooser of the browser's own, which no picture shows.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Offer {
    /// `select`, `file`, or the type of an input.
    pub kind: String,
    pub value: String,
    pub options: Vec<OfferedOption>,
    #[serde(skip)]
    frame: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct OfferedOption {
    pub value: String,
    pub text: String,
    pub is_disabled: bool,
}

/// What there is to show beside the page's picture.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    pub tabs: Vec<OpenTab>,
    pub dialog: Option<OpenDialog>,
    pub offer: Option<Offer>,
}

/// Once it is dropped, steps can operate the page again.
pub struct Recorder<'a> {
    page: &'a Page,
    tap: Arc<Tap>,
    hearing: mpsc::UnboundedReceiver<Heard>,
    downloads: broadcast::Receiver<Value>,
    first_heard: Option<Heard>,
    news: Vec<News>,
    scene: Scene,
    /// The ways of the last gesture and the one that was taken, which holds for each further letter.
    named: (Vec<Way>, Option<Way>),
    last_cause: Instant,
    last_glance: Option<Instant>,
    tab_expected_since: Option<Instant>,
    has_drag_entered: bool,
}

impl<'a> Recorder<'a> {
    /// `is_remote` says that the person sees pictures, and that their input comes through [`Self::pass_on`].
    pub async fn start(page: &'a Page, is_remote: bool) -> Result<Self> {
        let (tap, hearing) = Tap::new(is_remote);
        page.tabs.all().iter().for_each(|tab| tap.join(tab));
        page.draw_at(u32::MAX).await?;
        if !is_remote {
            let call = |method, parameters| page.connection.call("", method, parameters, Instant::now() + PROMPTLY);
            let window = call("Browser.getWindowForTarget", json!({"targetId": page.main_frame()})).await?;
            let size = page.look(|state| state.window);
            let bounds = json!({"width": size.width, "height": size.height + TOOLBAR_HEIGHT});
            call("Browser.setWindowBounds", json!({"windowId": window["windowId"], "bounds": bounds})).await?;
        }
        Ok(Self {
            page,
            tap,
            hearing,
            downloads: page.connection.downloads(),
            first_heard: None,
            news: Vec::new(),
            scene: Scene::default(),
            named: Default::default(),
            last_cause: Instant::now(),
            last_glance: None,
            tab_expected_since: None,
            has_drag_entered: false,
        })
    }

    pub fn camera(&self) -> Camera<'a> {
        Camera { page: self.page, tap: self.tap.clone() }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Waits until it is time to [catch up](Self::catch_up). Nothing is lost if this is cancelled.
    pub async fn wait(&mut self) {
        if self.first_heard.is_none() {
            self.first_heard = timeout(GLANCE, self.hearing.recv()).await.ok().flatten();
        }
    }

    /// What has happened since the last time.
    pub async fn catch_up(&mut self) -> Vec<News> {
        while let Some(heard) = self.first_heard.take().or_else(|| self.hearing.try_recv().ok()) {
            if let Err(error) = self.digest(heard).await {
                self.news.push(News::Notice(error.to_string()));
            }
        }
        while let Ok(event) = self.downloads.try_recv() {
            self.news.extend(event["suggestedFilename"].as_str().map(|name| News::Download(name.to_owned())));
        }
        if self.last_glance.is_none_or(|at| at.elapsed() >= GLANCE) {
            // The next glance tries again.
            let _ = self.follow_tabs().await;
            self.page.change(|state| self.news.extend(state.refusal.take().map(News::Notice)));
            self.last_glance = Some(Instant::now());
        }
        std::mem::take(&mut self.news)
    }

    async fn digest(&mut self, Heard { tab, session, method, event }: Heard) -> Result<()> {
        let frame = text_at(&event, "/frameId");
        match method.as_str() {
            "Runtime.bindingCalled" => {
                let Ok(report) = serde_json::from_str(text_at(&event, "/payload")) else { return Ok(()) };
                if matches!(report, Report::Gesture(_)) && tab != self.page.main_frame() {
                    self.switch_to(&tab).await?;
                }
                let frame = self.page.look(|state| {
                    let mut worlds = state.frames.iter().filter_map(|(id, frame)| Some((id, frame.world.as_ref()?)));
                    let own = worlds.find(|(_, it)| it.session == session && event["executionContextId"] == it.id);
                    own.map(|(id, _)| id.clone()).unwrap_or_default()
                });
                match report {
                    Report::Gesture(told) => self.take_gesture(told, &frame).await,
                    Report::Retraction(ids) => self.news.push(News::Retraction(ids)),
                    Report::Offer(offer) => self.scene.offer = Some(Offer { frame, ..offer }),
                    Report::Notice(text) => self.news.push(News::Notice(text)),
                }
            }
            "Page.javascriptDialogOpening" => self.scene.dialog = Some(OpenDialog::of(&event, &session)),
            "Page.javascriptDialogClosed" => self.take_answer(&event),
            "Page.fileChooserOpened" if event.get("backendNodeId").is_some() => {
                let by = Instant::now() + PROMPTLY;
                self.page.hand_element(frame, &event["backendNodeId"], "offerFiles", Value::Null, by).await?;
            }
            "Page.frameRequestedNavigation" if event["disposition"] == "currentTab" => self.last_cause = Instant::now(),
            "Page.frameRequestedNavigation" | "Page.windowOpen" => self.tab_expected_since = Some(Instant::now()),
            // In a window, the address bar and the buttons beside it are the browser's.
            "Page.frameStartedNavigating" if !self.tap.is_remote && frame == self.page.main_frame() => {
                match text_at(&event, "/navigationType") {
                    _ if self.last_cause.elapsed() < CONSEQUENCE => {}
                    "sameDocument" => {}
                    kind if kind.starts_with("reload") => self.note(Gesture::new("reload", "")),
                    _ => self.news.push(News::Visit(text_at(&event, "/url").to_owned())),
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn take_gesture(&mut self, told: Told, frame: &str) {
        let is_typing_on = told.gesture.verb == "fill" && told.ways == self.named.0;
        let way = match told.purpose.filter(|_| self.page.has_frames()) {
            Some(_) if is_typing_on => self.named.1.clone(),
            Some(purpose) => {
                let choosing = self.unless_stopped(self.page.way_among_frames(frame, &told, purpose));
                choosing.await.and_then(Result::ok).flatten()
            }
            None => told.ways.first().cloned(),
        };
        self.named = (told.ways, way.clone());
        let is_doubtful = way.is_none();
        let way = way.or_else(|| self.named.0.first().cloned()).unwrap_or_default();
        self.note(Gesture { way, is_doubtful, ..told.gesture });
    }

    fn take_answer(&mut self, closed: &Value) {
        let Some(OpenDialog { kind, text, .. }) = self.scene.dialog.take() else { return };
        let is_accepted = closed["result"] == true || kind == "alert";
        let mut gesture = Gesture::new("dialog", if is_accepted { "accept" } else { "dismiss" });
        if let Some(line) = text.lines().map(str::trim).find(|line| !line.is_empty()) {
            gesture = gesture.with("text", line);
        }
        if is_accepted && kind == "prompt" {
            gesture = gesture.with("value", text_at(closed, "/userInput"));
        }
        self.note(gesture);
    }

    pub fn note(&mut self, gesture: Gesture) {
        self.last_cause = Instant::now();
        self.news.push(News::Gesture(gesture));
    }

    /// A dialog stops the page, and with it every answer. `None` then.
    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut dialog = self.tap.dialog.subscribe();
        tokio::select! {
            biased;
            done = work => Some(done),
            _ = dialog.wait_for(Option::is_some) => None,
        }
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        if let Some(dialog) = self.tap.dialog.send_replace(None) {
            self.page.connection.send(&dialog.session, "Page.handleJavaScriptDialog", json!({"accept": false}));
        }
        self.page.send("Page.stopScreencast", json!({}));
    }
}
