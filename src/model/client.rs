//! One question and its answer, with retries, within the limits.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http::response::Parts;
use parking_lot::Mutex;
use reqwest::Client;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::protocol::{self, Said};
use super::settings::Target;
use super::{Error, Limits, Settings, Usage};
use crate::outbound::{self, Unread};

/// Before each further try, unless the provider says how long to wait.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];
const LARGEST_ANSWER: usize = 4 << 20;
const LONGEST_REFUSAL: usize = 300;
/// For a server that does not count.
const BYTES_PER_TOKEN: usize = 4;

/// Clones share what has been used, so one is made for each run or import.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    settings: Settings,
    target: Target,
    /// Made by the first call, since loading the system's certificates takes a while.
    client: OnceLock<Result<Client, Error>>,
    used: Mutex<Usage>,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub text: String,
    pub usage: Usage,
}

#[derive(Debug, Clone)]
pub struct Tool {
    pub name: &'static str,
    pub help: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
}

/// At least one call, though perhaps of a tool that was not offered.
#[derive(Debug, Clone)]
pub struct Choice {
    pub calls: Vec<Call>,
    pub usage: Usage,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Model {
    /// Contacts nothing.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let target = settings.target()?;
        Ok(Self(Arc::new(Shared { settings, target, client: OnceLock::new(), used: Mutex::default() })))
    }

    pub fn name(&self) -> &str {
        self.0.settings.name.trim()
    }

    pub fn limits(&self) -> Limits {
        self.0.settings.limits
    }

    /// All that this model and its clones have used.
    pub fn used(&self) -> Usage {
        *self.0.used.lock()
    }

    /// Gives a text that is neither empty nor cut off. The caller keeps secrets out of what it asks.
    pub async fn ask(&self, instructions: &str, question: &str) -> Result<Reply, Error> {
        let (response, usage) = self.exchange(instructions, question, &[], Usage::default()).await?;
        let text = response.text.trim().to_owned();
        if text.is_empty() { Err(Error::Malformed { fault: "empty", usage }) } else { Ok(Reply { text, usage }) }
    }

    /// Asks for calls of `tools`. `step` is what the step that asks has used so far.
    pub async fn choose(
        &self,
        instructions: &str,
        question: &str,
        tools: &[Tool],
        step: Usage,
    ) -> Result<Choice, Error> {
        let (Said { calls, .. }, usage) = self.exchange(instructions, question, tools, step).await?;
        match calls.is_empty() {
            true => Err(Error::Malformed { fault: "not a call of a tool", usage }),
            false => Ok(Choice { calls, usage }),
        }
    }

    async fn exchange(
        &self,
        instructions: &str,
        question: &str,
        tools: &[Tool],
        step: Usage,
    ) -> Result<(Said, Usage), Error> {
        let time = {
            let mut used = self.0.used.lock();
            let time = self.limits().time_left(step, *used)?;
            // Counted beforehand, so that cases side by side cannot pass the limit together.
            used.calls += 1;
            time
        };
        let request = protocol::question(&self.0.target, instructions, question, tools);
        let start = Instant::now();
        let answer = timeout_at(start + time, self.persist(&request, start + time)).await.unwrap_or_else(|_| {
            Err(Error::Unavailable(format!("The model gave no answer within {:.0} s.", time.as_secs_f32())))
        });
        let said = answer.as_ref().ok().and_then(Option::as_ref);
        let tokens = |count: Option<u64>, bytes: usize| match count {
            Some(count @ 1..) => count,
            _ if answer.is_ok() => (bytes / BYTES_PER_TOKEN) as u64,
            _ => 0,
        };
        let size_of_call = |call: &Call| call.tool.len() + call.arguments.to_string().len();
        let size = said.map_or(0, |it| it.text.len() + it.calls.iter().map(size_of_call).sum::<usize>());
        let cost = Usage {
            calls: 0,
            input_tokens: tokens(said.map(|it| it.input_tokens), instructions.len() + question.len()),
            output_tokens: tokens(said.map(|it| it.output_tokens), size),
            duration_ms: start.elapsed().as_millis() as u64,
        };
        *self.0.used.lock() += cost;
        let usage = Usage { calls: 1, ..cost };
        match answer? {
            None => Err(Error::Malformed { fault: "not in the form of its protocol", usage }),
            Some(response) if response.is_cut_off => Err(Error::Malformed { fault: "cut off", usage }),
            Some(response) => Ok((response, usage)),
        }
    }

    /// Tries again while the trouble may pass. `None` is an answer that could not be read.
    async fn persist(&self, request: &Value, by: Instant) -> Result<Option<Said>, Error> {
        let Shared { settings, target, client, .. } = &*self.0;
        let client = client.get_or_init(|| connect(target)).as_ref().map_err(Error::clone)?;
        let (url, mut pauses) = (&target.base, PAUSES.into_iter());
        loop {
            let answer = async {
                let sent = protocol::request(client, target, settings.key.trim()).json(request).send().await;
                let (head, body) = http::Response::from(sent.map_err(Unread::CutOff)?).into_parts();
                outbound::read(body, LARGEST_ANSWER).await.map(|body| (head, body))
            };
            let (may_pass, told, fault) = match answer.await {
                Ok((head, body)) if head.status.is_success() => return Ok(protocol::answer(target, &body)),
                Ok((Parts { status, headers, .. }, body)) => (
                    status.is_server_error() || matches!(status.as_u16(), 408 | 429),
                    headers.get("retry-after").and_then(|seconds| seconds.to_str().ok()?.parse().ok()),
                    format!(
                        "The model's server answered {status}: {}",
                        self.refusal_in(&String::from_utf8_lossy(&body))
                    ),
                ),
                Err(Unread::CutOff(error)) => {
                    let error = anyhow::Error::from(error);
                    (pauses.len() > 1, None, format!("The model at {url} cannot be reached: {}.", error.root_cause()))
                }
                Err(error) => (false, None, format!("The model at {url} cannot be used: {error}.")),
            };
            let pause = pauses.next().map(|usual| told.map_or(usual, Duration::from_secs));
            match pause.filter(|pause| may_pass && *pause < by.saturating_duration_since(Instant::now())) {
                Some(pause) => sleep(pause).await,
                None => return Err(Error::Unavailable(fault)),
            }
        }
    }

    /// A server may quote the key that it refuses.
    fn refusal_in(&self, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let (words, key) = (json["error"]["message"].as_str().unwrap_or(body), self.0.settings.key.trim());
        let words = if key.is_empty() { words.to_owned() } else { words.replace(key, "•••") };
        words.chars().take(LONGEST_REFUSAL).collect()
    }
}

fn connect(target: &Target) -> Result<Client, Error> {
    let unusable = |error: &dyn std::error::Error| Error::Unavailable(format!("No model can be called: {error}."));
    let url = url::Url::parse(&target.base).map_err(|error| unusable(&error))?;
    outbound::client_for(&url).build().map_err(|error| unusable(&error))
}
