//! Answers a remote browser's requests for the sites that this machine serves: a node's loopback is not ours.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use reqwest::{Client, Method, redirect};
use serde_json::{Value, json};

use super::connection::{Connection, text_at};

static CLIENT: LazyLock<reqwest::Result<Client>> =
    LazyLock::new(|| Client::builder().no_proxy().redirect(redirect::Policy::none()).pool_max_idle_per_host(0).build());

/// Each site's address ends with a slash.
#[derive(Default)]
pub struct SiteRelay(Mutex<Vec<String>>);

impl SiteRelay {
    /// False if it knew them all.
    pub fn learn(&self, sites: &[String]) -> bool {
        let mut known = self.0.lock();
        let new: Vec<String> = sites.iter().filter(|site| !known.contains(site)).cloned().collect();
        known.extend_from_slice(&new);
        !new.is_empty()
    }

    pub fn patterns(&self) -> Vec<Value> {
        self.0.lock().iter().map(|site| json!({"urlPattern": format!("{site}*")})).collect()
    }

    /// False if the paused request is not for a site.
    pub fn takes(&self, paused: &Value, connection: &Arc<Connection>) -> bool {
        let is_own = self.0.lock().iter().any(|site| text_at(paused, "/request/url").starts_with(site));
        if is_own {
            let (paused, connection) = (paused.clone(), connection.clone());
            tokio::spawn(async move {
                let failure = || ("Fetch.failRequest", json!({"errorReason": "ConnectionFailed"}));
                let answer = fetch(&paused["request"]).await;
                let (method, mut answer) = answer.map_or_else(failure, |answer| ("Fetch.fulfillRequest", answer));
                answer["requestId"] = paused["requestId"].clone();
                connection.send("", method, answer);
            });
        }
        is_own
    }
}

/// A site is static, so only the method, the address and a range matter.
async fn fetch(request: &Value) -> Option<Value> {
    let method = Method::from_bytes(text_at(request, "/method").as_bytes()).ok()?;
    let mut asking = CLIENT.as_ref().ok()?.request(method, text_at(request, "/url"));
    if let Some(range) = request["headers"]["Range"].as_str() {
        asking = asking.header("range", range);
    }
    let answer = asking.send().await.ok()?;
    let headers = answer
        .headers()
        .iter()
        .map(|(name, value)| json!({"name": name.as_str(), "value": String::from_utf8_lossy(value.as_bytes())}));
    let (status, headers) = (answer.status().as_u16(), headers.collect::<Vec<_>>());
    Some(
        json!({"responseCode": status, "responseHeaders": headers, "body": BASE64_STANDARD.encode(answer.bytes().await.ok()?)}),
    )
}
