//! A scripted language model, behind the protocols of Anthropic and OpenAI.

use std::net::TcpListener;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use casebook::model::{Limits, Model, Settings};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::serving::Serving;

pub const KEY: &str = "sk-scripted-5f2c9a";

/// What the model does with one request.
#[derive(Clone)]
pub enum Says {
    Text(String),
    /// Each tool's name and arguments.
    Calls(Vec<(&'static str, Value)>),
    /// A call whose arguments end halfway.
    BrokenCall,
    /// An error's status, with `Retry-After: 0` and a message that quotes the key.
    Status(u16),
    /// No answer comes.
    Nothing,
}

impl Says {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn call(tool: &'static str, arguments: Value) -> Self {
        Self::Calls(vec![(tool, arguments)])
    }
}

#[derive(Debug, Clone)]
pub struct Asked {
    pub instructions: String,
    pub question: String,
    pub tools: Vec<String>,
}

struct Script {
    answer: Box<dyn FnMut(&Asked) -> Says + Send>,
    asked: Vec<Asked>,
}

/// Serves until it is dropped. Each answer counts 100 tokens in and 10 out.
pub struct ScriptedModel {
    pub url: String,
    script: web::Data<Mutex<Script>>,
    _serving: Serving,
}

impl ScriptedModel {
    /// Gives these answers in turn, and then the last one again.
    pub fn saying(answers: impl IntoIterator<Item = Says>) -> Self {
        let mut answers: Vec<Says> = answers.into_iter().collect();
        Self::answering(move |_| if answers.len() > 1 { answers.remove(0) } else { answers[0].clone() })
    }

    pub fn answering(answer: impl FnMut(&Asked) -> Says + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1/", listener.local_addr().unwrap());
        let script = web::Data::new(Mutex::new(Script { answer: Box::new(answer), asked: Vec::new() }));
        let shared = script.clone();
        let app = move || App::new().app_data(shared.clone()).default_service(web::post().to(respond));
        let server = HttpServer::new(app).workers(1).disable_signals().listen(listener).unwrap().run();
        Self { url, script, _serving: Serving::start(server) }
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.script.lock().asked.clone()
    }

    /// For `casebook run` or `serve`.
    pub fn flags(&self) -> [&str; 6] {
        ["--model", "scripted", "--model-url", &self.url, "--model-key", KEY]
    }

    /// A client that speaks OpenAI's protocol.
    pub fn model(&self) -> Model {
        self.model_with("openai", Limits::default())
    }

    pub fn model_with(&self, provider: &str, limits: Limits) -> Model {
        Model::new(Settings { name: format!("{provider}::scripted"), url: self.url.clone(), key: KEY.into(), limits })
            .unwrap()
    }
}

async fn respond(request: HttpRequest, body: web::Json<Value>, script: web::Data<Mutex<Script>>) -> HttpResponse {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_anthropic = request.path() == "/v1/messages";
    let is_in_order = match is_anthropic {
        true => header("x-api-key") == KEY && !header("anthropic-version").is_empty() && body["max_tokens"].is_u64(),
        false => request.path() == "/v1/chat/completions" && header("authorization") == format!("Bearer {KEY}"),
    };
    if !is_in_order || body["model"] != "scripted" {
        return refusal(401);
    }
    let words = |content: &Value| content.as_str().or(content[0]["text"].as_str()).unwrap().to_owned();
    let messages = body["messages"].as_array().unwrap();
    let tool = |tool: &Value| {
        let (tool, schema) = if is_anthropic { (tool, "input_schema") } else { (&tool["function"], "parameters") };
        assert_eq!(tool[schema]["type"], "object");
        words(&tool["name"])
    };
    let asked = Asked {
        instructions: words(if is_anthropic { &body["system"] } else { &messages[0]["content"] }),
        question: words(&messages.last().unwrap()["content"]),
        tools: body["tools"].as_array().into_iter().flatten().map(tool).collect(),
    };
    let says = {
        let mut script = script.lock();
        script.asked.push(asked.clone());
        (script.answer)(&asked)
    };
    match says {
        Says::Status(status) => refusal(status),
        Says::Nothing => {
            tokio::time::sleep(Duration::from_secs(600)).await;
            refusal(504)
        }
        says if is_anthropic => HttpResponse::Ok().json(as_anthropic(says)),
        says => HttpResponse::Ok().json(as_openai(says)),
    }
}

fn refusal(status: u16) -> HttpResponse {
    let error = json!({"type": "error", "error": {"type": "api_error", "message": format!("Refused for {KEY}")}});
    HttpResponse::build(StatusCode::from_u16(status).unwrap()).insert_header(("retry-after", "0")).json(error)
}

fn as_anthropic(says: Says) -> Value {
    let call =
        |(name, input): (&str, Value)| json!({"type": "tool_use", "id": "toolu_1", "name": name, "input": input});
    let (content, stop) = match says {
        Says::Text(text) => (vec![json!({"type": "text", "text": text})], "end_turn"),
        Says::Calls(calls) => (calls.into_iter().map(call).collect(), "tool_use"),
        _ => (vec![call(("click", json!({})))], "max_tokens"),
    };
    json!({"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted", "content": content,
        "stop_reason": stop, "stop_sequence": null, "usage": {"input_tokens": 100, "output_tokens": 10}})
}

fn as_openai(says: Says) -> Value {
    let call = |name: &str, arguments: String| json!({"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}});
    let calling =
        |calls: Vec<Value>| (json!({"role": "assistant", "content": null, "tool_calls": calls}), "tool_calls");
    let (message, stop) = match says {
        Says::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Says::Calls(calls) => calling(calls.iter().map(|(name, it)| call(name, it.to_string())).collect()),
        _ => calling(vec![call("click", r#"{"target": "Sa"#.into())]),
    };
    json!({"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}})
}
