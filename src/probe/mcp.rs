//! A call to one tool of an MCP server, over streamable HTTP.

use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::Value;
use url::Url;

use super::{Error, Result, cause, within};

#[derive(Clone)]
pub struct Server {
    pub url: Url,
    /// Sent as a bearer token.
    pub key: Option<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub text: String,
    /// Its structured content, or else its text if that is JSON.
    pub data: Option<Value>,
}

impl Server {
    /// `arguments` is an object. An error that the tool reports is [`Error::Failed`].
    pub async fn call(&self, tool: &str, arguments: Value, limit: Duration) -> Result<Answer> {
        let request = CallToolRequestParams::new(tool.to_owned());
        let request = request.with_arguments(arguments.as_object().cloned().unwrap_or_default());
        let call = async {
            let client = ().serve(self.transport()?).await.map_err(|error| self.unreachable(&error))?;
            let result = client.call_tool(request).await;
            // This ends the session. The answer stands, whether that works or not.
            let _ = client.cancel().await;
            result.map_err(|error| Error::Failed(self.without_key(format!("`{tool}` failed: {}.", cause(&error)))))
        };
        let result = within(limit, &format!("`{tool}`"), call).await?;
        let texts = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str()));
        let text = self.without_key(texts.collect::<Vec<_>>().join("\n"));
        if result.is_error == Some(true) {
            return Err(Error::Failed(format!("`{tool}` failed: {text}")));
        }
        Ok(Answer { data: result.structured_content.or_else(|| text.parse().ok()), text })
    }

    fn transport(&self) -> Result<StreamableHttpClientTransport<reqwest::Client>> {
        let client = crate::outbound::client_for(&self.url).build().map_err(|error| self.unreachable(&error))?;
        let mut config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str());
        config.auth_header = self.key.clone();
        Ok(StreamableHttpClientTransport::with_client(client, config))
    }

    fn unreachable(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        let (origin, reason) = (self.url.origin().ascii_serialization(), cause(error).to_string());
        // The library's own words begin with the name of its transport's type, and may end with the whole address.
        let reason = reason.rsplit_once("] error: ").map_or(&*reason, |(_, reason)| reason);
        let reason = reason.split(" for url (").next().unwrap_or_default();
        Error::Blocked(self.without_key(format!("The MCP server at {origin} could not be reached: {reason}.")))
    }

    fn without_key(&self, text: String) -> String {
        self.key.iter().filter(|key| !key.is_empty()).fold(text, |text, key| text.replace(key, "[key]"))
    }
}
