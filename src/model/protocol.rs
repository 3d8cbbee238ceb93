//! A question and its answer, as Anthropic and OpenAI write them.

use serde_json::{Value, json};

use super::settings::{Protocol, Target};
use super::{Call, Tool};

const MOST_OUTPUT_TOKENS: u32 = 8192;
const CUT_OFF: [&str; 6] =
    ["length", "max_tokens", "MAX_TOKENS", "incomplete", "model_length", "model_context_window_exceeded"];

/// A count is 0 where the server gives none.
pub struct Said {
    pub text: String,
    pub calls: Vec<Call>,
    pub is_cut_off: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

pub fn question(target: &Target, instructions: &str, question: &str, tools: &[Tool]) -> Value {
    let (model, asked): (&str, _) = (&target.model, json!({"role": "user", "content": question}));
    let mut body = if is_anthropic(target) {
        json!({"model": model, "max_tokens": MOST_OUTPUT_TOKENS, "system": instructions, "messages": [asked]})
    } else {
        // OpenAI's models that reason refuse the older name, and some other servers know no other.
        let reasons = matches!(model.as_bytes(), [b'g', b'p', b't', b'-', b'5'..=b'9', ..] | [b'o', b'1'..=b'9', ..]);
        let limit = if reasons { "max_completion_tokens" } else { "max_tokens" };
        let messages = json!([{"role": "system", "content": instructions}, asked]);
        json!({"model": model, limit: MOST_OUTPUT_TOKENS, "stream": false, "messages": messages})
    };
    let offered = |Tool { name, help, schema }: &Tool| match is_anthropic(target) {
        true => json!({"name": name, "description": help, "input_schema": schema}),
        false => json!({"type": "function", "function": {"name": name, "description": help, "parameters": schema}}),
    };
    if !tools.is_empty() {
        body["tools"] = tools.iter().map(offered).collect();
        // Anthropic refuses to force a call on a model that thinks first.
        if !is_anthropic(target) {
            body["tool_choice"] = "required".into();
        }
    }
    body
}

pub fn request(client: &reqwest::Client, target: &Target, key: &str) -> reqwest::RequestBuilder {
    let post = |path: &str| client.post(format!("{}{path}", target.base));
    let key = if key.is_empty() { "none" } else { key };
    match is_anthropic(target) {
        true => post("messages").header("x-api-key", key).header("anthropic-version", "2023-06-01"),
        false => post("chat/completions").bearer_auth(key),
    }
}

/// `None` for what is not of the protocol.
pub fn answer(target: &Target, body: &[u8]) -> Option<Said> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let count = |name: &str| body["usage"][name].as_u64().map_or(0, |count| count.min(u32::MAX.into()));
    let is_cut_off = |reason: &Value| CUT_OFF.iter().any(|it| reason == it);
    if is_anthropic(target) {
        let calls = body["content"].as_array()?.iter().filter(|block| block["type"] == "tool_use");
        return Some(Said {
            text: text_of(&body["content"]),
            calls: calls.map(|it| call(&it["name"], &it["input"])).collect::<Option<_>>()?,
            is_cut_off: is_cut_off(&body["stop_reason"]),
            // A gateway may turn caching on.
            input_tokens: count("input_tokens")
                + count("cache_creation_input_tokens")
                + count("cache_read_input_tokens"),
            output_tokens: count("output_tokens"),
        });
    }
    let choice = body["choices"].get(0)?;
    let calls = choice["message"]["tool_calls"].as_array().into_iter().flatten().map(|it| &it["function"]);
    Some(Said {
        text: text_of(&choice["message"]["content"]),
        calls: calls.map(|it| call(&it["name"], &it["arguments"])).collect::<Option<_>>()?,
        is_cut_off: is_cut_off(&choice["finish_reason"]),
        input_tokens: count("prompt_tokens"),
        output_tokens: count("completion_tokens"),
    })
}

fn is_anthropic(target: &Target) -> bool {
    target.protocol == Protocol::Anthropic
}

/// Of a text, or of blocks among which some are thoughts.
fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}

fn call(name: &Value, arguments: &Value) -> Option<Call> {
    let arguments = match arguments {
        Value::String(text) => text.parse().ok()?,
        Value::Object(_) => arguments.clone(),
        _ => return None,
    };
    Some(Call { tool: name.as_str()?.to_owned(), arguments })
}
