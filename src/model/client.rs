//! One question and its answer, with retries, within the limits.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, ChatResponse, StopReason, ToolChoice};
use genai::{Client, ServiceTarget, webc};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::{Error, Limits, Settings, Usage};

/// Before each further try, unless the provider says how long to wait.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];
const MOST_OUTPUT_TOKENS: u32 = 8192;
const LONGEST_REFUSAL: usize = 300;
/// For a server that does not count.
const BYTES_PER_TOKEN: usize = 4;

/// Clones share what has been used, so one is made for each run or import.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    settings: Settings,
    target: ServiceTarget,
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
        let text = response.texts().concat().trim().to_owned();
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
        let (response, usage) = self.exchange(instructions, question, tools, step).await?;
        let calls = response.into_tool_calls().into_iter();
        let calls: Vec<Call> = calls.map(|call| Call { tool: call.fn_name, arguments: call.fn_arguments }).collect();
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
    ) -> Result<(ChatResponse, Usage), Error> {
        let time = {
            let mut used = self.0.used.lock();
            let time = self.limits().time_left(step, *used)?;
            // Counted beforehand, so that cases side by side cannot pass the limit together.
            used.calls += 1;
            time
        };
        let mut request = ChatRequest::from_user(question).with_system(instructions);
        let mut options = ChatOptions::default().with_max_tokens(MOST_OUTPUT_TOKENS);
        if !tools.is_empty() {
            let offered =
                |it: &Tool| genai::chat::Tool::new(it.name).with_description(&it.help).with_schema(it.schema.clone());
            request = request.with_tools(tools.iter().map(offered));
            // Anthropic refuses to force a call on a model that thinks first.
            if self.0.target.model.adapter_kind == AdapterKind::OpenAI {
                options = options.with_tool_choice(ToolChoice::Required);
            }
        }
        let start = Instant::now();
        let answer =
            timeout_at(start + time, self.persist(request, &options, start + time)).await.unwrap_or_else(|_| {
                Err(Error::Unavailable(format!("The model gave no answer within {:.0} s.", time.as_secs_f32())))
            });
        let counted = answer.as_ref().ok().and_then(Option::as_ref).map(|response| &response.usage);
        let tokens = |count: Option<i32>, bytes: usize| match count.and_then(|count| u64::try_from(count).ok()) {
            Some(count @ 1..) => count,
            _ if answer.is_ok() => (bytes / BYTES_PER_TOKEN) as u64,
            _ => 0,
        };
        let said = answer.iter().flatten().map(|response| response.content.size()).sum();
        let cost = Usage {
            calls: 0,
            input_tokens: tokens(counted.and_then(|it| it.prompt_tokens), instructions.len() + question.len()),
            output_tokens: tokens(counted.and_then(|it| it.completion_tokens), said),
            duration_ms: start.elapsed().as_millis() as u64,
        };
        *self.0.used.lock() += cost;
        let usage = Usage { calls: 1, ..cost };
        match answer? {
            None => Err(Error::Malformed { fault: "not in the form of its protocol", usage }),
            Some(response) if response.stop_reason.as_ref().is_some_and(StopReason::is_max_tokens) => {
                Err(Error::Malformed { fault: "cut off", usage })
            }
            Some(response) => Ok((response, usage)),
        }
    }

    /// Tries again while the trouble may pass. `None` is an answer that could not be read.
    async fn persist(
        &self,
        request: ChatRequest,
        options: &ChatOptions,
        by: Instant,
    ) -> Result<Option<ChatResponse>, Error> {
        let client = self.0.client.get_or_init(|| connect(&self.0.target)).as_ref().map_err(Error::clone)?;
        let mut pauses = PAUSES.into_iter();
        loop {
            let error = match client.exec_chat(self.0.target.clone(), request.clone(), Some(options)).await {
                Ok(response) => return Ok(Some(response)),
                Err(error) => error,
            };
            let told = error.headers().and_then(|headers| headers.get("retry-after")?.to_str().ok()?.parse().ok());
            let (may_pass, fault) = match &error {
                genai::Error::WebModelCall {
                    webc_error: webc::Error::ResponseFailedStatus { status, body, .. },
                    ..
                } => (
                    status.is_server_error() || matches!(status.as_u16(), 408 | 429),
                    format!("The model's server answered {status}: {}", self.refusal_in(body)),
                ),
                genai::Error::WebModelCall { webc_error: webc::Error::Reqwest(cause), .. } => {
                    let causes = std::iter::successors(Some(cause as &dyn std::error::Error), |it| it.source());
                    let (url, cause) = (self.0.target.endpoint.base_url(), causes.last().map(ToString::to_string));
                    (pauses.len() > 1, format!("The model at {url} cannot be reached: {}.", cause.unwrap_or_default()))
                }
                _ => return Ok(None),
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

fn connect(target: &ServiceTarget) -> Result<Client, Error> {
    let unusable = |error: &dyn std::error::Error| Error::Unavailable(format!("No model can be called: {error}."));
    let url = url::Url::parse(target.endpoint.base_url()).map_err(|error| unusable(&error))?;
    let http = crate::outbound::client_for(&url).build();
    Client::builder().with_reqwest(http.map_err(|error| unusable(&error))?).build().map_err(|error| unusable(&error))
}
