//! Casebook as an MCP server and as a client, each against the official SDK.

use std::time::Duration;

use casebook::probe::{Error, mcp::Server};
use serde_json::{Value, json};

use crate::support::TempProject;
use crate::support::mcp::{McpClient, McpServer};
use crate::support::nginx::free_port;
use crate::support::site::TestSite;

const CASE: &str = "# Kept\ntitle: Greets\npriority: Low\nsteps:\n  - expect_text: Goodbye\n    timeout: 200ms\n";

fn site() -> TestSite {
    let settings = "environments:\n  demo:\n    site: _site\n";
    let files = [("casebook.yaml", settings), ("_site/index.html", "<h1>Hello</h1>"), ("greets.yaml", CASE)];
    TestSite::direct(TempProject::with(&files), &[])
}

fn client(site: &TestSite, name: &str) -> McpClient {
    McpClient::connect(&site.url("/mcp"), site.key(name))
}

#[tokio::test]
async fn an_assistant_finds_runs_repairs_and_reruns_a_case() {
    let site = site();
    let mut ana = client(&site, "Ana");
    assert!(ana.call("read_manual", json!({"topic": "verbs"})).unwrap().as_str().unwrap().contains("`expect_text`"));
    assert_eq!(ana.call("describe_project", json!({})).unwrap()["environments"][0]["name"], "demo");
    assert_eq!(ana.call("list_cases", json!({"q": "greet"})).unwrap()["cases"][0]["file"], "greets.yaml");

    let run = ana.call("run_cases", json!({"files": ["greets"]})).unwrap();
    let step = &run["cases"][0]["steps"][0];
    assert_eq!([&run["verdict"], &step["outcome"]], ["failed", "failed"], "{run}");
    let picture = ana.ask(&json!({"name": "read_picture", "arguments": {"run": run["id"], "name": step["picture"]}}));
    assert_eq!(picture["content"][0]["mimeType"], "image/jpeg");

    let case = ana.call("read_case", json!({"file": "greets.yaml"})).unwrap();
    site.api("Ben").edit("greets.yaml", |case| case["priority"] = json!("High")).await.json();
    let text = case["text"].as_str().unwrap().replace("Goodbye", "Hello");
    ana.call("write_case", json!({"file": "greets.yaml", "text": text, "revision": case["revision"]})).unwrap();
    assert_eq!(site.project.read("greets.yaml"), text.replace("Low", "High"));
    assert_eq!(site.api("Vic").history("greets.yaml").await[0], "3 edited Ana");

    let run = ana.call("run_cases", json!({"files": ["greets.yaml"]})).unwrap();
    assert_eq!([&run["status"], &run["verdict"]], ["done", "passed"]);
    let one = ana.call("read_run", json!({"id": run["id"], "case": "greets"})).unwrap();
    assert_eq!(one["cases"][0]["steps"][0]["judge"], "measured");
    assert!(ana.call("read_run", json!({"id": run["id"], "case": "other"})).unwrap_err().contains("has no case"));
    assert_eq!(ana.call("list_runs", json!({})).unwrap()[0]["id"], run["id"]);
}

#[tokio::test]
async fn an_assistant_overwrites_nothing_and_keeps_to_its_role() {
    let site = site();
    let mut ana = client(&site, "Ana");
    let text = "steps:\n  - clik: Save\n";
    assert_eq!(ana.call("check_case", json!({"text": text})).unwrap()["problems"][0]["line"], 2);
    assert!(ana.call("write_case", json!({"file": "new.yaml", "text": text})).unwrap_err().contains("`click`"));
    let checked = ana.call("check_case", json!({"text": "steps:\n  - Make it nice\n"})).unwrap();
    assert_eq!(checked["needs_a_model"][0]["sentence"], "Make it nice");

    let case = ana.call("read_case", json!({"file": "greets.yaml"})).unwrap();
    site.api("Ben").edit("greets.yaml", |case| case["title"] = json!("Waves")).await.json();
    let stale = json!({"file": "greets.yaml", "text": CASE.replace("Greets", "Nods"), "revision": case["revision"]});
    assert!(ana.call("write_case", stale).unwrap_err().contains("Ben has changed title"));
    for file in ["greets.yaml", "casebook.yaml", "_site/a.yaml", "_scripts/a.yaml", "../a.yaml"] {
        ana.call("write_case", json!({"file": file, "text": "title: Mine\n"})).unwrap_err();
    }
    ana.call("read_case", json!({"file": "casebook.yaml"})).unwrap_err();
    assert_eq!(site.project.read("greets.yaml"), CASE.replace("Greets", "Waves"));

    let text = "# Mine\ncredentials:\n  password: hunter-2-secret\n";
    let saved = ana.call("write_case", json!({"file": "a/new.yaml", "text": text})).unwrap();
    assert!(saved["text"].as_str().unwrap().starts_with("# Mine\ncredentials:\n  password: ${secrets."), "{saved}");
    assert_eq!(saved["text"], site.project.read("a/new.yaml"));
    ana.call("delete_case", json!({"file": "a/new.yaml"})).unwrap();

    let mut vic = client(&site, "Vic");
    let tools = vic.ask(&json!({}));
    let tools: &Vec<Value> = tools["tools"].as_array().unwrap();
    assert!(tools.len() > 5 && tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true), "{tools:?}");
    assert!(!ana.ask(&json!({})).to_string().contains("$ref"));
    for (tool, arguments) in [("run_cases", json!({"files": ["."]})), ("delete_case", json!({"file": "greets"}))] {
        assert!(vic.call(tool, arguments).unwrap_err().contains("editor"));
    }
    let stranger = site.nobody().post("/mcp", json!({})).await;
    assert_eq!((stranger.status, stranger.header("www-authenticate")), (401, "Bearer"));
}

#[tokio::test]
async fn a_tool_of_another_server_is_called_with_its_key() {
    let stand_in = McpServer::answering(&json!({"look": [{"found": 2}, {"error": "k-123 is spent"}]}));
    let (server, limit) =
        (Server { url: stand_in.url.parse().unwrap(), key: Some("k-123".into()) }, Duration::from_secs(30));
    assert_eq!(server.call("look", json!({"for": "x"}), limit).await.unwrap().data, Some(json!({"found": 2})));
    let refused = server.call("look", json!({}), limit).await.unwrap_err();
    assert_eq!(refused, Error::Failed("`look` failed: [key] is spent".into()));
    assert_eq!(
        stand_in.calls().await[0],
        json!({"tool": "look", "arguments": {"for": "x"}, "authorization": "Bearer k-123"})
    );

    let gone = Server { url: format!("http://127.0.0.1:{}/?token=t", free_port()).parse().unwrap(), key: None };
    let Error::Blocked(reason) = gone.call("look", json!({}), limit).await.unwrap_err() else { panic!("not blocked") };
    assert!(
        reason.contains("could not be reached") && !reason.contains("rmcp") && !reason.contains("token"),
        "{reason}"
    );
}
