//! Someone who uses the pages without a browser: with cookies, and with headers that a proxy would add.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder};

use super::site::{Answer, Api};

pub struct Visitor {
    api: Api,
    pub headers: Vec<(&'static str, String)>,
    cookies: Mutex<BTreeMap<String, String>>,
}

impl Visitor {
    pub fn of(url: &str, headers: &[(&'static str, &str)]) -> Self {
        let headers = headers.iter().map(|(name, value)| (*name, value.to_string())).collect();
        Self { api: Api::new(url, None), headers, cookies: Mutex::default() }
    }

    pub async fn send(
        &self,
        method: Method,
        route: &str,
        with: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Answer {
        let cookies: Vec<_> = self.cookies.lock().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = self.api.request(method, route).header("Cookie", cookies.join("; "));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value.as_bytes()));
        let answer = Answer::of(with(request)).await;
        for cookie in answer.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().insert(name.to_owned(), value.to_owned());
        }
        answer
    }

    pub async fn get(&self, route: &str) -> Answer {
        self.send(Method::GET, route, |request| request).await
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Answer {
        self.send(Method::POST, "/login", |request| request.form(&[("username", name), ("password", password)])).await
    }

    /// Whom the server takes this visitor for.
    pub async fn name(&self) -> Option<String> {
        let answer = self.get("/api/account").await;
        (answer.status == 200).then(|| answer.json()["name"].as_str().unwrap().to_owned())
    }

    pub async fn csrf_token(&self) -> String {
        let page = scraper::Html::parse_document(&self.get("/settings/account").await.text);
        page.select(&"body".try_into().unwrap()).next().unwrap().attr("data-csrf").unwrap().to_owned()
    }
}
