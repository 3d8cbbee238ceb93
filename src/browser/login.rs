//! Carrying a login from one context into another.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::Utc;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::text_at;
use super::target::Clock;
use super::{Done, Page, Result};
use crate::case::DEFAULT_TIMEOUT;

/// Shorter values are settings such as `en` or `dark`, and hiding them would garble reports.
const SHORTEST_TOKEN: usize = 16;
const COOKIE_FIELDS: [&str; 8] = ["name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "partitionKey"];
const FILL_STORAGE: &str = include_str!("inject/fill-storage.js");

/// A context's cookies, with the address and the storage of its current page.
#[derive(Clone)]
pub struct Login {
    cookies: Vec<Value>,
    storage: Storage,
}

#[derive(Clone, Serialize, Deserialize)]
struct Storage {
    address: String,
    origin: String,
    local: BTreeMap<String, String>,
    session: BTreeMap<String, String>,
}

impl Login {
    pub fn address(&self) -> &str {
        &self.storage.address
    }

    pub fn has_expired(&self) -> bool {
        let now = Utc::now().timestamp_millis() as f64 / 1000.0;
        self.cookies.iter().filter_map(|cookie| cookie["expires"].as_f64()).any(|expires| expires <= now)
    }

    /// The values that could be tokens, also from within stored JSON.
    pub fn secret_values(&self) -> Vec<&str> {
        let stored = self.storage.local.values().chain(self.storage.session.values());
        let cookies = self.cookies.iter().map(|cookie| text_at(cookie, "/value"));
        let is_token = |part: &&str| part.len() >= SHORTEST_TOKEN && !part.contains("://");
        cookies.chain(stored.map(String::as_str)).flat_map(|value| value.split(['"', ' '])).filter(is_token).collect()
    }
}

impl Page {
    /// Waits until the last action's requests have ended, because their answers make the login.
    pub async fn export_login(&self) -> Result<Login> {
        let clock = Clock::start(DEFAULT_TIMEOUT);
        self.tabs.leave_closed();
        self.let_answer(clock).await?;
        let storage = self.ask_the_page("storage", json!([]), clock).await?;
        let answer = self.call_for_context("Storage.getCookies", json!({})).await?;
        let settable = |cookie: &Value| {
            let fields = COOKIE_FIELDS.into_iter().chain((cookie["session"] == false).then_some("expires"));
            fields.filter_map(|field| Some((field, cookie.get(field)?.clone()))).collect()
        };
        Ok(Login { cookies: answer["cookies"].as_array().into_iter().flatten().map(settable).collect(), storage })
    }

    /// Opens the login's address. Its cookies and storage are there before the page's first script.
    pub async fn restore_login(&self, login: &Login, timeout: Duration) -> Result<Done> {
        self.call_for_context("Storage.setCookies", json!({"cookies": login.cookies})).await?;
        let source = format!("{{ {FILL_STORAGE}\nfillStorage({}) }}", json!(login.storage));
        let script = json!({"source": source, "worldName": "casebook login"});
        let script = self.command("Page.addScriptToEvaluateOnNewDocument", script).await?;
        let documents = self.look(|state| state.documents);
        let mut opened = self.open(&login.storage.address, timeout).await;
        if opened.is_ok() && self.look(|state| state.documents) == documents {
            opened = self.reload(timeout).await;
        }
        self.send("Page.removeScriptToEvaluateOnNewDocument", script);
        opened
    }
}
