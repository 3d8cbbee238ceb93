//! The official MCP SDK, as a server for Casebook to call and as a client of Casebook.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// Ends when its input is dropped.
pub(super) struct Node {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Node {
    pub fn start(script: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new("node");
        command.arg(format!("{}/tests/it/support/{script}", env!("CARGO_MANIFEST_DIR"))).args(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn line(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.parse().unwrap()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

pub struct McpServer {
    pub url: String,
    _node: Node,
}

impl McpServer {
    /// `{"tool": [answer, …]}`. An answer is a text, an object, or `{"error": text}`; the last one repeats.
    pub fn answering(answers: &Value) -> Self {
        let mut node = Node::start("mcp-server.mjs", &[&answers.to_string()]);
        Self { url: format!("http://127.0.0.1:{}/mcp", node.line()), _node: node }
    }

    /// Each with its `tool`, `arguments` and `authorization`.
    pub async fn calls(&self) -> Vec<Value> {
        let calls = super::site::Api::new(&self.url.replace("/mcp", ""), None).get("/calls").await.json();
        calls.as_array().unwrap().clone()
    }
}

pub struct McpClient(Node);

impl McpClient {
    pub fn connect(url: &str, key: &str) -> Self {
        Self(Node::start("mcp-client.mjs", &[url, key]))
    }

    pub fn ask(&mut self, call: &Value) -> Value {
        writeln!(self.0.child.stdin.as_mut().unwrap(), "{call}").unwrap();
        self.0.line()
    }

    /// The tool's answer, or else its refusal.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let result = self.ask(&json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text.parse().unwrap_or(Value::String(text))) }
    }
}
