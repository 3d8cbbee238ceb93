//! A recording: a case runs up to a point, a person goes on from there, and what they do becomes steps.

mod inheritance;
mod journey;
mod outset;
mod passwords;
mod pilot;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

pub use journey::{Journey, RecordedStep, Written};
pub use outset::{Outset, Placement, make_draft};
pub use pilot::as_written;

use crate::browser::record::{Gesture, Input, Scene};
use crate::case::Node;
use crate::project::Project;
use crate::run::{self, Outcome, Plan, PlanError, PlanOptions, RunEvent, Secrets, Settings};

/// What the person at a live view asks for.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Open {
        address: String,
    },
    ExpectText {
        text: String,
        is_shown: bool,
    },
    ExpectUrl,
    /// Answers a file chooser with a file of the project.
    GiveFile {
        name: String,
    },
    #[serde(untagged)]
    Page(Input),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    /// The browser is starting, or this step is being replayed.
    Replaying(Option<String>),
    Live,
    /// With the reason. The steps can still be saved.
    Ended(String),
    /// The person never got the page.
    Failed(String),
}

/// All that is shown of a recording but its picture. It holds no secret.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    /// Grows with each change.
    pub tick: u64,
    pub status: Status,
    pub steps: Vec<RecordedStep>,
    pub scene: Scene,
    pub notice: Option<String>,
    /// The page shows something that no picture may.
    pub is_withheld: bool,
}

#[derive(Clone, Default)]
pub struct Picture {
    /// From 1.
    pub number: u64,
    pub jpeg: Arc<[u8]>,
}

/// How long a live view keeps its browser.
#[derive(Debug, Clone, Copy)]
pub struct Patience {
    /// While nobody is looking.
    pub unwatched: Duration,
    /// While nobody does anything.
    pub idle: Duration,
}

/// Where the person is.
#[derive(Debug, Clone, Copy)]
pub enum Seat {
    Window,
    LiveView(Patience),
}

type Batch = (Vec<Command>, oneshot::Sender<()>);

pub struct Recording {
    pub outset: Outset,
    seat: Seat,
    journey: Mutex<Journey>,
    edits: AtomicU64,
    view: watch::Sender<View>,
    picture: watch::Sender<Picture>,
    commands: mpsc::Sender<Batch>,
    inbox: tokio::sync::Mutex<mpsc::Receiver<Batch>>,
    last_watched: Mutex<Instant>,
    last_used: Mutex<Instant>,
    stop: CancellationToken,
}

impl Recording {
    /// A password that is among `secrets` goes by that name. Any other gets a new one that ends in `suffix`.
    pub fn new(outset: Outset, seat: Seat, secrets: &Secrets, suffix: &str, stop: CancellationToken) -> Arc<Self> {
        let mut journey = Journey::new(secrets, suffix);
        if let Some(address) = &outset.address {
            journey.add(Gesture::new("open", address));
        }
        Self::of(outset, seat, journey, Status::Replaying(None), stop)
    }

    /// One that has lost its browser. Its steps can still be removed and saved.
    pub fn ended(outset: Outset, journey: Journey, reason: &str) -> Arc<Self> {
        Self::of(outset, Seat::Window, journey, Status::Ended(reason.to_owned()), CancellationToken::new())
    }

    fn of(outset: Outset, seat: Seat, journey: Journey, status: Status, stop: CancellationToken) -> Arc<Self> {
        let (steps, (scene, notice, is_withheld)) = (journey.written().steps, Default::default());
        let view = View { tick: 1, status, steps, scene, notice, is_withheld };
        let (commands, inbox) = mpsc::channel(1);
        Arc::new(Self {
            outset,
            seat,
            journey: journey.into(),
            edits: AtomicU64::new(1),
            view: watch::Sender::new(view),
            picture: watch::Sender::default(),
            commands,
            inbox: inbox.into(),
            last_watched: Instant::now().into(),
            last_used: Instant::now().into(),
            stop,
        })
    }

    /// Reads files, so it blocks.
    pub fn plan(self: &Arc<Self>, project: &Project, options: &PlanOptions) -> Result<Plan, PlanError> {
        // As it was typed, since a password in it is no secret of the run's yet.
        let opening = self.outset.address.iter().map(|it| Node::from_json(&json!({"open": it.replace("${", "$${")})));
        let steps: Vec<Node> = self.outset.replayed().iter().cloned().chain(opening).collect();
        let pilot = (self.clone() as Arc<dyn run::Pilot>, self.outset.user().map(str::to_owned));
        Plan::handing_over(project, &self.outset.path, (&self.outset.as_case(), &steps), options, pilot)
    }

    /// Returns once the recording has ended, the case has cleaned up, and the browser is gone.
    pub async fn run(&self, plan: Plan, settings: Settings) {
        let listed = plan.cases.iter().flat_map(|case| &case.steps);
        let summaries: Vec<String> = listed.map(|step| step.summary.clone()).collect();
        let (sender, mut events) = mpsc::unbounded_channel();
        let following = async {
            while let Some(event) = events.recv().await {
                self.follow(event, &summaries);
            }
        };
        let running = async { tokio::join!(run::execute(plan, settings, sender, self.stop.clone()), following) };
        tokio::select! {
            _ = running => {}
            () = self.end_when_abandoned() => {}
        }
    }

    fn follow(&self, event: RunEvent, summaries: &[String]) {
        let is_replaying = matches!(self.view.borrow().status, Status::Replaying(_));
        let status = match event {
            RunEvent::StepEnded { result, .. } if is_replaying && result.outcome == Outcome::Skipped => return,
            RunEvent::StepEnded { step, .. } if is_replaying => Status::Replaying(summaries.get(step).cloned()),
            RunEvent::CaseEnded { result, .. } if is_replaying => Status::Failed(result.message),
            _ => return,
        };
        self.show(|view| view.status = status);
    }

    /// Never returns, since the cleanup goes on.
    async fn end_when_abandoned(&self) {
        if let Seat::LiveView(Patience { unwatched, idle }) = self.seat {
            let due = || (*self.last_watched.lock() + unwatched).min(*self.last_used.lock() + idle);
            while Instant::now() < due() {
                sleep_until(due()).await;
            }
            self.end("The browser was closed, because nobody was using it.");
        }
        std::future::pending().await
    }

    /// Has the case clean up and close its browser. The first reason stays.
    pub fn end(&self, reason: &str) {
        self.show(|view| {
            if !view.status.is_over() {
                (view.status, view.scene, view.notice) = (Status::Ended(reason.to_owned()), Scene::default(), None);
            }
        });
        self.stop.cancel();
    }

    /// Returns when all of them have been carried out, or never can be.
    pub async fn send(&self, commands: Vec<Command>) {
        *self.last_used.lock() = Instant::now();
        if self.view.borrow().status == Status::Live {
            let (done, has_been_done) = oneshot::channel();
            let sending = async {
                if self.commands.send((commands, done)).await.is_ok() {
                    let _ = has_been_done.await;
                }
            };
            self.stop.run_until_cancelled(sending).await;
        }
    }

    pub fn remove_step(&self, id: &str) {
        self.edit(|journey| journey.remove(id));
    }

    pub fn written(&self) -> Written {
        self.journey.lock().written()
    }

    /// Its journey to keep and the number of its edits, from 1, if that is not `edits` any more.
    pub fn journey_after(&self, edits: u64) -> Option<(Journey, u64)> {
        let (journey, now) = (self.journey.lock(), self.edits.load(Ordering::Relaxed));
        (now != edits).then(|| (journey.to_keep(), now))
    }

    pub fn view(&self) -> View {
        self.view.borrow().clone()
    }

    /// Waits for a view that is newer than `tick`.
    pub async fn view_after(&self, tick: u64) -> View {
        *self.last_watched.lock() = Instant::now();
        drop(self.view.subscribe().wait_for(|view| view.tick != tick).await);
        self.view()
    }

    pub async fn picture_after(&self, number: u64) -> Picture {
        drop(self.picture.subscribe().wait_for(|picture| picture.number > number).await);
        self.picture.borrow().clone()
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Journey) -> T) -> T {
        let mut journey = self.journey.lock();
        let outcome = change(&mut journey);
        self.edits.fetch_add(1, Ordering::Relaxed);
        self.show(|view| view.steps = journey.written().steps);
        outcome
    }

    fn show(&self, change: impl FnOnce(&mut View)) {
        self.view.send_if_modified(|view| {
            let before = view.clone();
            change(view);
            view.tick += u64::from(*view != before);
            view.tick != before.tick
        });
    }
}

impl Status {
    pub fn is_over(&self) -> bool {
        matches!(self, Self::Ended(_) | Self::Failed(_))
    }
}
