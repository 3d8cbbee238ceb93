//! What a tab asked of servers, and what went wrong in it.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Page;
use super::connection::text_at;

const MOST_EXCHANGES: usize = 1000;
const MOST_FAULTS: usize = 20;
/// More, since a rule may ignore many.
const MOST_OF_DOCUMENT: usize = 200;
/// Far more than a report shows, so that no secret is cut in two before it is removed.
const LONGEST_TEXT: usize = 8000;

/// What went wrong in the page, whether or not a step failed. Secrets are still in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Faults {
    /// Calls of `console.error`, failed assertions and uncaught exceptions.
    pub console: Vec<String>,
    /// Such as `POST https://example.com/api: 500`.
    pub failed_requests: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Awaited,
    Status(u64),
    Failed(String),
}

impl Answer {
    fn is_fault(&self) -> bool {
        matches!(self, Self::Status(400..) | Self::Failed(_))
    }
}

#[derive(Debug, Clone)]
pub struct Exchange {
    id: String,
    pub method: String,
    pub url: String,
    pub answer: Answer,
    /// How many actions had begun before it.
    action: u64,
    /// It fetches an image or a font for the present document.
    is_drawn: bool,
}

impl std::fmt::Display for Exchange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}: ", self.method, self.url)?;
        match &self.answer {
            Answer::Awaited => f.write_str("no answer yet"),
            Answer::Status(status) => write!(f, "{status}"),
            Answer::Failed(error) => f.write_str(error),
        }
    }
}

#[derive(Debug, Default)]
pub struct Journal {
    pub exchanges: VecDeque<Exchange>,
    pub actions: u64,
    console: Bounded<MOST_FAULTS>,
    failed_requests: Bounded<MOST_FAULTS>,
    /// The same two, since the tab's document arrived.
    of_document: [Bounded<MOST_OF_DOCUMENT>; 2],
}

#[derive(Debug, Clone, Default)]
struct Bounded<const MOST: usize> {
    kept: Vec<String>,
    dropped: usize,
}

impl<const MOST: usize> Bounded<MOST> {
    fn add(&mut self, text: &str) {
        let text = cut(text);
        match self.kept.iter().any(|kept| kept == text) {
            true => {}
            false if self.kept.len() < MOST => self.kept.push(text.to_owned()),
            false => self.dropped += 1,
        }
    }

    fn take(&mut self) -> impl Iterator<Item = String> + use<MOST> {
        let Self { kept, dropped } = std::mem::take(self);
        kept.into_iter().chain((dropped > 0).then(|| format!("… and {dropped} more")))
    }
}

impl Journal {
    pub fn action_began(&mut self) {
        self.actions += 1;
    }

    pub fn since_last_action(&self) -> impl DoubleEndedIterator<Item = &Exchange> {
        self.exchanges.iter().filter(|exchange| exchange.action == self.actions)
    }

    pub fn note(&mut self, method: &str, event: &Value) {
        let status = |pointer| event.pointer(pointer).and_then(Value::as_u64).map(Answer::Status);
        match method {
            "Network.requestWillBeSent" => {
                self.answered(event, status("/redirectResponse/status"));
                self.asked(event);
            }
            "Page.frameNavigated" if event["frame"].get("parentId").is_none() => {
                self.document_arrived(text_at(event, "/frame/loaderId"));
            }
            "Network.responseReceived" => self.answered(event, status("/response/status")),
            "Network.loadingFailed" => {
                let error = [text_at(event, "/errorText"), text_at(event, "/blockedReason")].join(" ");
                self.answered(event, Some(Answer::Failed(error.trim().to_owned())));
            }
            "Runtime.consoleAPICalled" => {
                let words: Vec<String> = event["args"].as_array().into_iter().flatten().map(in_words).collect();
                self.logged(&words.join(" "));
            }
            "Runtime.exceptionThrown" => {
                let details = &event["exceptionDetails"];
                let thrown = details.get("exception").map(in_words).unwrap_or_default();
                self.logged(format!("{} {thrown}", text_at(details, "/text")).trim_end());
            }
            _ => {}
        }
    }

    pub fn awaits_drawing(&self) -> bool {
        self.exchanges.iter().any(|exchange| exchange.is_drawn && exchange.answer == Answer::Awaited)
    }

    fn logged(&mut self, text: &str) {
        self.console.add(text);
        self.of_document[0].add(text);
    }

    /// A document's own request has its loader's id, and was answered before the document arrived.
    fn document_arrived(&mut self, loader: &str) {
        self.of_document = Default::default();
        self.exchanges.iter_mut().for_each(|exchange| exchange.is_drawn = false);
        let own = self.exchanges.iter().rfind(|exchange| exchange.id == loader);
        if let Some(failed) = own.filter(|exchange| exchange.answer.is_fault()) {
            self.of_document[1].add(&failed.to_string());
        }
    }

    fn asked(&mut self, event: &Value) {
        let [id, method, url] = ["/requestId", "/request/method", "/request/url"].map(|key| cut(text_at(event, key)));
        // The browser asks for the icon, not the page.
        if !url.starts_with("http") || event["type"] == "Other" && url.ends_with("/favicon.ico") {
            return;
        }
        if self.exchanges.len() == MOST_EXCHANGES {
            self.exchanges.pop_front();
        }
        let [id, method, url] = [id, method, url].map(str::to_owned);
        let is_drawn = event["type"] == "Image" || event["type"] == "Font";
        self.exchanges.push_back(Exchange { id, method, url, answer: Answer::Awaited, action: self.actions, is_drawn });
    }

    fn answered(&mut self, event: &Value, answer: Option<Answer>) {
        let (Some(answer), id) = (answer, text_at(event, "/requestId")) else { return };
        let is_cancelled = event["canceled"] == true;
        // A body may break off after a good status. A page that stops reading one has met no failure.
        let breaks_off = matches!(answer, Answer::Failed(_)) && !is_cancelled;
        let is_open = |answer: &Answer| *answer == Answer::Awaited || breaks_off && !answer.is_fault();
        let Some(exchange) = self.exchanges.iter_mut().rfind(|it| it.id == id).filter(|it| is_open(&it.answer)) else {
            return;
        };
        exchange.answer = answer;
        if exchange.answer.is_fault() && !is_cancelled {
            self.failed_requests.add(&exchange.to_string());
            self.of_document[1].add(&exchange.to_string());
        }
    }
}

/// Judged without building the event, because a page may log all the time.
pub fn is_console_error(parameters: &RawValue) -> bool {
    #[derive(Deserialize)]
    struct Call<'a> {
        r#type: &'a str,
    }
    serde_json::from_str::<Call>(parameters.get()).is_ok_and(|call| matches!(call.r#type, "error" | "assert"))
}

/// A logged value. Of an error's stack, only the place where it was thrown.
fn in_words(value: &Value) -> String {
    match (&value["value"], value["description"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (_, Some(description)) => description.split("\n    at ").take(2).collect::<Vec<_>>().join(" at "),
        (other, None) => other.to_string(),
    }
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_TEXT)]
}

impl Page {
    /// What has gone wrong in the current tab since its document arrived.
    pub fn faults_of_document(&self) -> Faults {
        let faults = self.look(|state| state.journal.of_document.clone());
        let [console, failed_requests] = faults.map(|mut faults| faults.take().collect());
        Faults { console, failed_requests }
    }

    /// What has gone wrong in the tabs since the last time this was asked.
    pub fn take_faults(&self) -> Faults {
        let mut faults = Faults::default();
        for tab in self.tabs.all() {
            tab.state.send_modify(|state| {
                faults.console.extend(state.journal.console.take());
                faults.failed_requests.extend(state.journal.failed_requests.take());
            });
        }
        faults
    }
}
