//! The stand-in TestRail of `testrail.mjs`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::mcp::Node;
use super::site::{Api, TestSite, eventually};
use super::{Finished, TempProject};

pub const USER: &str = "qa@example.com";
pub const KEY: &str = "tr-key-7d41c0e9";

pub struct TestRail {
    _node: Node,
    address: String,
    pub url: String,
}

/// A case of the Steps template.
pub fn case(id: u64, title: &str, steps: &[(&str, &str)]) -> Value {
    let steps: Vec<_> =
        steps.iter().map(|(content, expected)| json!({"content": content, "expected": expected})).collect();
    json!({"id": id, "title": title, "custom_steps_separated": steps})
}

impl TestRail {
    /// It answers in pages.
    pub fn with(changes: Value) -> Self {
        Self::start("paged", changes)
    }

    /// `form` is `paged` or `old`.
    pub fn start(form: &str, changes: Value) -> Self {
        let mut node = Node::start("testrail.mjs", &[form]);
        let address = format!("127.0.0.1:{}", node.line());
        let started = Self { url: format!("http://{address}/rail"), address, _node: node };
        started.change(changes);
        started
    }

    /// It blocks, so that tests of commands need no runtime.
    fn control(&self, method: &str, body: &str) -> Value {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), String::new());
        write!(stream, "{method} /control HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
    }

    pub fn change(&self, changes: Value) {
        self.control("POST", &changes.to_string());
    }

    /// Its `calls`, `results` and `runs`.
    pub fn seen(&self) -> Value {
        self.control("GET", "")
    }

    /// How many requests began with this.
    pub fn calls(&self, start: &str) -> usize {
        self.seen()["calls"].as_array().unwrap().iter().filter(|call| call.as_str().unwrap().starts_with(start)).count()
    }

    /// `casebook testrail …`, whose words are divided at spaces.
    pub fn command(&self, project: &TempProject, words: &str) -> Finished {
        let flags = ["--testrail-url", &self.url, "--testrail-user", USER, "--testrail-key", KEY];
        project.casebook(&["testrail"].into_iter().chain(words.split(' ')).chain(flags).collect::<Vec<_>>())
    }

    pub async fn connect(&self, site: &TestSite, sync_minutes: u32) {
        let settings = json!({"url": self.url, "user": USER, "key": KEY, "sync_minutes": sync_minutes});
        assert_eq!(site.api("Ada").put("/api/settings/testrail", "*", &settings).await.status, 204);
    }
}

impl Api {
    /// Starts a TestRail job, and gives it once it has ended.
    pub async fn job(&self, route: &str, body: Value) -> Value {
        self.ended(&self.post(route, body).await.json()["job_id"]).await
    }

    pub async fn ended(&self, job: &Value) -> Value {
        let route = format!("/api/testrail/import/jobs/{job}");
        eventually(async || !matches!(self.get(&route).await.json()["status"].as_str(), Some("queued" | "running")))
            .await;
        self.get(&route).await.json()
    }
}
