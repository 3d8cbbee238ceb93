//! A recording without a server, on pages whose rows lie at known places.

use std::sync::Arc;
use std::time::Duration;

use casebook::author::recording::{Outset, Patience, Recording, Seat, Status, View};
use casebook::case::Node;
use casebook::formats::yaml;
use casebook::run::{self, Outcome, Plan, PlanOptions, RunEvent, Secrets, Settings};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::support::pages::Pages;
use crate::support::site::eventually;
use crate::support::{TempProject, path};

pub const AMPLE: Duration = Duration::from_secs(600);
const ROW_HEIGHT: usize = 40;

/// Whatever comes first in a row fills its first 200 pixels.
pub fn rows(rows: &[&str]) -> String {
    let style = format!(
        "body {{ margin: 0 }} li {{ display: flex; height: {ROW_HEIGHT}px }}
        li > * {{ box-sizing: border-box; width: 200px; height: 30px; margin: 0; border-width: 1px }}"
    );
    format!("<style>{style}</style>{}", rows.iter().map(|row| format!("<li>{row}</li>")).collect::<String>())
}

pub fn pointer(kind: &str, (row, column): (usize, usize), more: Value) -> Value {
    let (x, y) = (column * 200 + 20, row * ROW_HEIGHT + 12);
    let mut command = json!({"type": kind, "x": x, "y": y, "button": "left", "count": 1, "mode": "use"});
    command.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    command
}

/// The commands of a click.
pub fn press(at: (usize, usize), more: Value) -> Vec<Value> {
    vec![pointer("move", at, json!({"button": "none"})), pointer("down", at, more.clone()), pointer("up", at, more)]
}

pub struct Desk {
    pub pages: Pages,
    pub project: TempProject,
    pub recording: Arc<Recording>,
    pub running: JoinHandle<()>,
}

impl Desk {
    pub async fn at(pages: &[(&str, &str)]) -> Self {
        Self::with(pages, TempProject::with(&[]), AMPLE, Settings::default()).await
    }

    pub async fn with(pages: &[(&str, &str)], project: TempProject, unwatched: Duration, settings: Settings) -> Self {
        let (pages, seat) = (Pages::serve(pages), Seat::LiveView(Patience { unwatched, idle: AMPLE }));
        let outset = Outset::new(path("case.yaml"), Node::empty_map(), None, "").unwrap();
        let recording = Recording::new(outset, seat, &Secrets::default(), "", CancellationToken::new());
        let base_url = Some(pages.url.clone()).filter(|_| !project.dir().join("casebook.yaml").exists());
        let options =
            PlanOptions { base_url, variables: [("pages".into(), pages.url.clone())].into(), ..PlanOptions::default() };
        let (plan, own) = (recording.plan(&project.open(), &options).unwrap(), recording.clone());
        let running = tokio::spawn(async move { own.run(plan, settings).await });
        let desk = Self { pages, project, recording, running };
        assert_eq!(desk.until(|view| !matches!(view.status, Status::Replaying(_))).await.status, Status::Live);
        desk
    }

    pub async fn until(&self, holds: impl Fn(&View) -> bool) -> View {
        eventually(async || holds(&self.recording.view_after(0).await)).await;
        self.recording.view()
    }

    pub async fn notice(&self, part: &str) {
        self.until(|view| view.notice.as_ref().is_some_and(|notice| notice.contains(part))).await;
    }

    pub async fn send(&self, commands: impl IntoIterator<Item = Value>) {
        self.recording.send(commands.into_iter().map(|it| serde_json::from_value(it).unwrap()).collect()).await;
    }

    pub async fn click(&self, row: usize) {
        self.send(press((row, 0), Value::Null)).await;
    }

    pub async fn pick(&self, row: usize, column: usize) {
        self.send(press((row, column), json!({"mode": "check"}))).await;
    }

    pub async fn keys(&self, keys: &str) {
        self.send(keys.split(' ').map(|key| json!({"type": "key", "key": key}))).await;
    }

    /// Records the check, and so waits for the text.
    pub async fn expect(&self, text: &str) {
        self.send([json!({"type": "expect_text", "text": text, "is_shown": true})]).await;
    }

    /// The steps are these, and they pass.
    pub async fn comes_to(self, expected: &str) {
        let written = self.recording.written();
        let mut case = Node::empty_map();
        case.set("steps", Node::list(written.steps.into_iter().map(|step| step.node)));
        let expected = yaml::read_case(format!("steps: [{}]", expected.replace('\n', " ")).as_bytes()).unwrap();
        let text = yaml::write(&case);
        assert!(case.to_json() == expected.to_json(), "{text}\n{:?}", self.recording.view().notice);
        self.recording.end("Done.");
        self.running.await.unwrap();

        self.project.write("case.yaml", &text);
        let options = PlanOptions { base_url: Some(self.pages.url.clone()), ..PlanOptions::default() };
        let plan = Plan::prepare(&self.project.open(), &[path("case.yaml")], &options).unwrap();
        let settings = Settings { secrets: written.new_secrets.into_iter().collect(), ..Settings::default() };
        let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
        run::execute(plan, settings, sender, CancellationToken::new()).await;
        let last = std::iter::from_fn(|| events.try_recv().ok()).last();
        let Some(RunEvent::CaseEnded { result, .. }) = last else { panic!("the case did not end") };
        assert_eq!(result.verdict, Outcome::Passed, "{}\n{text}", result.message);
    }
}
