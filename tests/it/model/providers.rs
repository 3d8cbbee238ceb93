//! The client, over each provider's protocol.

use casebook::model::{Error, Limits, Model, Settings, Tool, Usage};
use serde_json::json;

use crate::support::model::{KEY, Says, ScriptedModel};

const PROVIDERS: [&str; 2] = ["anthropic", "openai"];

#[tokio::test]
async fn a_busy_provider_is_asked_again_and_usage_adds_up() {
    for provider in PROVIDERS {
        let click = Says::call("click", json!({"target": "Save"}));
        let server = ScriptedModel::saying([Says::Status(429), Says::Status(529), Says::text(" Four "), click]);
        let model = server.model_with(provider, Limits::default());
        assert_eq!(model.ask("Be brief.", "Two and two?").await.unwrap().text, "Four");
        let tool = Tool { name: "click", help: "Clicks.".into(), schema: json!({"type": "object"}) };
        let choice = model.choose("Act.", "Save it.", &[tool], Usage::default()).await.unwrap();
        assert_eq!((choice.calls[0].tool.as_str(), &choice.calls[0].arguments), ("click", &json!({"target": "Save"})));
        let asked = server.asked();
        assert_eq!((asked[2].instructions.as_str(), asked[2].question.as_str()), ("Be brief.", "Two and two?"));
        assert_eq!(asked[3].tools, ["click"]);
        assert_eq!(model.used().to_string(), "2 model calls, 200 tokens in and 20 out");
    }
}

#[tokio::test]
async fn each_trouble_is_an_error_without_the_key() {
    for provider in PROVIDERS {
        for (says, words, requests) in [
            (Says::Status(429), "answered 429", 4),
            (Says::Status(401), "Refused for •••", 1),
            (Says::text(" "), "empty", 1),
            (Says::BrokenCall, "The model's answer was", 1),
            (Says::Nothing, "no answer within 2 s", 1),
        ] {
            let server = ScriptedModel::saying([says.clone()]);
            let step_seconds = if matches!(says, Says::Nothing) { 2 } else { 60 };
            let model = server.model_with(provider, Limits { step_seconds, ..Limits::default() });
            let error = model.ask("Be brief.", "Well?").await.unwrap_err().to_string();
            assert!(error.contains(words) && !error.contains(KEY), "{provider}: {error}");
            assert_eq!(server.asked().len(), requests);
        }
    }
}

#[tokio::test]
async fn nothing_is_sent_past_a_limit() {
    for limits in [Limits { run_turns: 2, ..Limits::default() }, Limits { run_tokens: 200, ..Limits::default() }] {
        let server = ScriptedModel::saying([Says::text("Yes")]);
        let model = server.model_with("openai", limits);
        for _ in 0..2 {
            model.clone().ask("Be brief.", "Well?").await.unwrap();
        }
        assert!(matches!(model.ask("Be brief.", "Well?").await, Err(Error::Limit(_))));
        assert_eq!(server.asked().len(), 2);
    }
}

#[test]
fn no_provider_is_guessed() {
    for (name, url, words) in [
        ("llama3", "", "needs the URL"),
        ("claude-sonnet-4-5", "", "needs its provider's key"),
        ("gemini::pro", "", "no provider `gemini`"),
        ("llama3", "127.0.0.1:8081", "URL must be like"),
    ] {
        let error = Model::new(Settings { name: name.into(), url: url.into(), ..Settings::default() }).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
