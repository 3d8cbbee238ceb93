//! A tab of real Chromium, driven by labels. Anything that does not work panics with the runner's explanation.

use std::ops::Deref;

use casebook::browser::{Address, Browser, Done, Page, Result, Target};
use casebook::case::DEFAULT_TIMEOUT;
use serde_json::{Value, json};

use super::nginx;

/// Starting one takes about a tenth of a second. It needs a Tokio runtime whose thread the test does not block.
pub struct Tab {
    page: Page,
    _browser: Browser,
}

/// The page's own methods give a `Result`, for a test that expects a failure.
impl Deref for Tab {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

fn done(result: Result<Done>) {
    match result {
        Ok(done) => assert_eq!(done.warning, None),
        Err(error) => panic!("{error:#?}"),
    }
}

impl Tab {
    pub async fn at(url: &str) -> Self {
        let browser = Browser::launch().await.unwrap();
        let tab = Self { page: browser.new_page().await.unwrap(), _browser: browser };
        if url.starts_with("https://127.0.0.1:") {
            tab.command("Security.setIgnoreCertificateErrors", json!({"ignore": true})).await.unwrap();
        }
        tab.open(url).await;
        tab
    }

    pub async fn open(&self, url: &str) {
        self.page.open(url, DEFAULT_TIMEOUT).await.unwrap();
    }

    /// Takes a label, or `Target::from("Edit").within("dev-3").nth(2)`.
    pub async fn click(&self, target: impl Into<Target>) {
        done(self.page.click(target).await);
    }

    pub async fn fill(&self, target: impl Into<Target>, text: &str) {
        done(self.page.fill(target, text).await);
    }

    pub async fn select(&self, target: impl Into<Target>, option: &str) {
        done(self.page.select(target, option).await);
    }

    pub async fn tick(&self, target: impl Into<Target>) {
        done(self.page.set_ticked(target, true).await);
    }

    pub async fn press(&self, key: &str) {
        done(self.page.press(&key.parse().unwrap(), DEFAULT_TIMEOUT).await);
    }

    pub async fn sees(&self, text: impl Into<Target>) {
        done(self.page.expect_text(text).await);
    }

    pub async fn sees_no(&self, text: impl Into<Target>) {
        done(self.page.expect_no_text(text).await);
    }

    pub async fn sees_value(&self, target: impl Into<Target>, value: &str) {
        done(self.page.expect_value(target, value).await);
    }

    /// `route` is without the site's sub-path.
    pub async fn is_at(&self, route: &str) {
        let path = &format!("{}{route}", if nginx::is_before_every_site() { nginx::BASE } else { "" });
        done(self.page.expect_url(Address { written: path, base: None }, DEFAULT_TIMEOUT).await);
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.page.evaluate(expression).await.unwrap()
    }
}
