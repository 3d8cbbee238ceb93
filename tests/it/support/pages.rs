//! Runs a case against pages that a test writes, in real Chromium.

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use casebook::run::{self, CaseResult, Outcome, Plan, PlanOptions, RunEvent, Settings};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::serving::Serving;
use super::{TempProject, path};

/// Every page gets `say(text)`, which adds a line, and `later(milliseconds, function)`.
const PRELUDE: &str = "<!doctype html><meta charset=utf-8><script>
    const say = text => { document.body.appendChild(document.createElement('p')).textContent = text };
    const later = (time, work) => setTimeout(work, time);
    </script><body>";

/// Serves pages by their paths until it is dropped. `?delay=MS`, `?status=N`, `?to=URL` and `?cut=MS` change an answer.
/// `/count` tells how often it was asked. In a page, `OTHER_SITE` is this server under another name.
pub struct Pages {
    pub url: String,
    requests: Arc<Mutex<Vec<(String, String)>>>,
    _serving: Serving,
}

impl Pages {
    pub fn serve(pages: &[(&str, &str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let written = |(path, text): &(&str, &str)| {
            (path.to_string(), text.replace("OTHER_SITE", &format!("http://localhost:{port}")))
        };
        let pages = web::Data::new(pages.iter().map(written).collect::<HashMap<_, _>>());
        let requests = web::Data::new(Mutex::new(Vec::<(String, String)>::new()));
        let seen = requests.clone().into_inner();
        let app =
            move || App::new().app_data(pages.clone()).app_data(requests.clone()).default_service(web::to(answer));
        let server = HttpServer::new(app).workers(1).disable_signals().listen(listener).unwrap().run();
        Self { url: format!("http://127.0.0.1:{port}"), requests: seen, _serving: Serving::start(server) }
    }

    /// The paths that were asked for under `/log/`, without that prefix.
    pub fn log(&self) -> Vec<String> {
        self.requests.lock().iter().filter_map(|(_, path)| path.strip_prefix("/log/")).map(str::to_owned).collect()
    }

    /// The methods of those requests.
    pub fn methods(&self) -> Vec<String> {
        self.requests.lock().iter().filter(|(_, path)| path.starts_with("/log/")).map(|(it, _)| it.clone()).collect()
    }

    /// Runs steps, written as the items of a YAML flow list.
    pub fn run(&self, steps: &str) -> CaseResult {
        let project = TempProject::with(&[("case.yaml", &format!("steps: [{}]", steps.replace('\n', " ")))]);
        self.run_project(&project, &["case.yaml"], Settings::default()).remove(0)
    }

    pub fn run_project(&self, project: &TempProject, files: &[&str], settings: Settings) -> Vec<CaseResult> {
        let options = PlanOptions { base_url: Some(self.url.clone()), ..PlanOptions::default() };
        let files: Vec<_> = files.iter().map(|file| path(file)).collect();
        execute(Plan::prepare(&project.open(), &files, &options).unwrap(), settings, |_, _| {})
    }
}

async fn answer(
    request: HttpRequest,
    query: web::Query<HashMap<String, String>>,
    pages: web::Data<HashMap<String, String>>,
    requests: web::Data<Mutex<Vec<(String, String)>>>,
) -> HttpResponse {
    requests.lock().push((request.method().to_string(), request.path().to_owned()));
    let number = |key: &str| query.get(key).map(|text| text.parse::<u16>().unwrap());
    tokio::time::sleep(Duration::from_millis(number("delay").unwrap_or(0).into())).await;
    if request.path() == "/count" {
        return HttpResponse::Ok()
            .body(requests.lock().iter().filter(|(_, path)| path == "/count").count().to_string());
    }
    if let Some(url) = query.get("to") {
        return HttpResponse::Found().insert_header(("location", url.as_str())).finish();
    }
    let mut response = HttpResponse::build(StatusCode::from_u16(number("status").unwrap_or(200)).unwrap());
    if let Some(after) = number("cut") {
        let end = stream::once(tokio::time::sleep(Duration::from_millis(after.into())))
            .map(|()| Err(std::io::Error::other("cut")));
        if request.path().ends_with(".events") {
            response.content_type("text/event-stream");
        }
        if request.path().ends_with(".unstored") {
            response.insert_header(("cache-control", "no-store"));
        }
        let pieces = stream::iter([("The", 0), (" start", after.min(200) / 2)]).then(async |(text, after)| {
            tokio::time::sleep(Duration::from_millis(after.into())).await;
            Ok(web::Bytes::from(text))
        });
        return response.streaming(pieces.chain(end));
    }
    let text = pages.get(request.path()).map_or("Nothing here", String::as_str);
    match request.path().rsplit_once('.') {
        Some((_, "js")) => response.content_type("text/javascript").body(text.to_owned()),
        Some((_, "csv")) => {
            response.content_type("text/csv").insert_header(("content-disposition", "attachment")).body(text.to_owned())
        }
        Some((_, "css")) => response.content_type("text/css").body(text.to_owned()),
        _ => response.content_type("text/html").body(format!("{PRELUDE}{text}")),
    }
}

/// Runs a plan on a multi-thread runtime, as the server does, and gives its results in order.
pub fn execute(
    plan: Plan,
    settings: Settings,
    mut on_event: impl FnMut(&RunEvent, &CancellationToken),
) -> Vec<CaseResult> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let cancel = CancellationToken::new();
    let mut results = vec![None; plan.cases.len()];
    runtime.spawn(run::execute(plan, settings, sender, cancel.clone()));
    while let Some(event) = events.blocking_recv() {
        on_event(&event, &cancel);
        if let RunEvent::CaseEnded { case, result } = event {
            assert_eq!(results[case].replace(result), None, "a case ended twice");
        }
    }
    results.into_iter().map(Option::unwrap).collect()
}

/// The outcomes of a case's steps, as words.
pub fn outcomes(case: &CaseResult) -> String {
    case.steps.iter().map(|step| step.outcome.as_str()).collect::<Vec<_>>().join(" ")
}

/// Every step passes, with no warning.
#[track_caller]
pub fn passes(page: &str, steps: &str) {
    passes_on(&[("/", page)], steps);
}

#[track_caller]
pub fn passes_on(pages: &[(&str, &str)], steps: &str) {
    let case = Pages::serve(pages).run(steps);
    assert_eq!(case.verdict, Outcome::Passed, "{case:#?}");
}

/// The last step fails, and its message holds `words`. Those before it pass.
#[track_caller]
pub fn fails(page: &str, steps: &str, words: &str) -> CaseResult {
    ends(Outcome::Failed, &[("/", page)], steps, words)
}

#[track_caller]
pub fn ends(outcome: Outcome, pages: &[(&str, &str)], steps: &str, words: &str) -> CaseResult {
    let case = Pages::serve(pages).run(steps);
    let (last, earlier) = case.steps.split_last().unwrap_or_else(|| panic!("{case:#?}"));
    let is_right = earlier.iter().all(|step| step.outcome == Outcome::Passed)
        && last.outcome == outcome
        && case.verdict == outcome;
    assert!(is_right && last.message.contains(words), "{case:#?}");
    case
}

/// Many small cases for one run, each starting on a page of its own.
#[derive(Default)]
pub struct Batch {
    pages: Vec<(String, String)>,
    files: Vec<(String, Vec<u8>)>,
    cases: Vec<(String, Outcome, String)>,
}

impl Batch {
    /// The page on which the next cases start.
    pub fn on(&mut self, page: &str) -> &mut Self {
        self.serving(&format!("/{}", self.cases.len()), page)
    }

    /// A further page. It must come before `on`.
    pub fn serving(&mut self, path: &str, page: &str) -> &mut Self {
        self.pages.push((path.to_owned(), page.to_owned()));
        self
    }

    pub fn with_file(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.files.push((path.to_owned(), bytes.into()));
        self
    }

    pub fn passes(&mut self, steps: &str) -> &mut Self {
        self.ends(Outcome::Passed, steps, "")
    }

    /// The last step fails, and `words` are in its message or findings. It gets a short timeout unless it has one.
    pub fn fails(&mut self, steps: &str, words: &str) -> &mut Self {
        self.ends(Outcome::Failed, steps, words)
    }

    pub fn warns(&mut self, steps: &str, words: &str) -> &mut Self {
        self.ends(Outcome::Warning, steps, words)
    }

    pub fn ends(&mut self, outcome: Outcome, steps: &str, words: &str) -> &mut Self {
        let is_hurried = outcome != Outcome::Passed && !steps.contains("timeout");
        let hurried = steps.strip_suffix('}').filter(|_| is_hurried).map(|steps| format!("{steps}, timeout: 3s}}"));
        let (start, steps) = (&self.pages.last().unwrap().0, hurried.as_deref().unwrap_or(steps).replace('\n', " "));
        self.cases.push((format!("steps: [open: {start}, {steps}]"), outcome, words.to_owned()));
        self
    }

    #[track_caller]
    pub fn run(&self) {
        self.run_with(Settings::default());
    }

    #[track_caller]
    pub fn run_with(&self, settings: Settings) {
        let pages: Vec<(&str, &str)> = self.pages.iter().map(|(path, page)| (&**path, &**page)).collect();
        let (project, files) = (TempProject::with(&[]), (0..self.cases.len()).map(|at| format!("{at}.yaml")));
        let files: Vec<String> = files.collect();
        self.files.iter().for_each(|(path, bytes)| project.write(path, bytes));
        files.iter().zip(&self.cases).for_each(|(file, (case, ..))| project.write(file, case));
        let files: Vec<&str> = files.iter().map(String::as_str).collect();
        let results = Pages::serve(&pages).run_project(&project, &files, settings);
        let fault = |(result, (case, outcome, words)): (&CaseResult, &(String, Outcome, String))| {
            let told = format!("{} {}", result.message, casebook::report::explanation(result).join("\n"));
            let earlier_passed = result.steps.iter().rev().skip(1).all(|step| step.outcome == Outcome::Passed);
            (!earlier_passed || result.verdict != *outcome || !told.contains(words.as_str()))
                .then(|| format!("{case}\nshould end {outcome} with “{words}”, but: {} {told}\n\n", outcomes(result)))
        };
        let faults: String = results.iter().zip(&self.cases).filter_map(fault).collect();
        assert!(faults.is_empty(), "{faults}");
    }
}
