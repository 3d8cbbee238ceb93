//! An API that answers each request with a description of it.

use std::collections::{HashMap, HashSet};
use std::net::TcpListener;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::serving::Serving;

/// Serves until it is dropped. The query changes an answer: `status=N`, `to=URL`, `cookie=NAME=VALUE`,
/// `delay=MS`, and `text=…` or `size=BYTES` for another body.
pub struct Echo {
    pub url: String,
    /// The port that each request came from.
    peers: web::Data<Mutex<Vec<u16>>>,
    _serving: Serving,
}

impl Echo {
    pub fn serve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let peers = web::Data::new(Mutex::new(Vec::new()));
        let (url, seen) = (format!("http://{}", listener.local_addr().unwrap()), peers.clone());
        let app = move || App::new().app_data(peers.clone()).default_service(web::to(answer));
        let server = HttpServer::new(app).workers(1).keep_alive(Duration::from_secs(600)).disable_signals();
        Self { url, peers: seen, _serving: Serving::start(server.listen(listener).unwrap().run()) }
    }

    pub fn requests(&self) -> usize {
        self.peers.lock().len()
    }

    pub fn connections(&self) -> usize {
        self.peers.lock().iter().collect::<HashSet<_>>().len()
    }
}

async fn answer(
    request: HttpRequest,
    query: web::Query<HashMap<String, String>>,
    peers: web::Data<Mutex<Vec<u16>>>,
    body: String,
) -> HttpResponse {
    peers.lock().push(request.peer_addr().unwrap().port());
    let number = |key: &str| query.get(key).map(|text| text.parse::<usize>().unwrap());
    tokio::time::sleep(Duration::from_millis(number("delay").unwrap_or(0) as u64)).await;
    let status = number("status").unwrap_or(if query.contains_key("to") { 302 } else { 200 });
    let mut response = HttpResponse::build(StatusCode::from_u16(status as u16).unwrap());
    for (key, header) in [("to", "location"), ("cookie", "set-cookie")] {
        if let Some(value) = query.get(key) {
            response.insert_header((header, value.as_str()));
        }
    }
    if let Some(text) = query.get("text").cloned().or_else(|| Some("a".repeat(number("size")?))) {
        return response.content_type("text/html").body(text);
    }
    let headers: HashMap<_, _> = request.headers().iter().map(|(name, it)| (name.as_str(), it.to_str().ok())).collect();
    let json = body.parse::<Value>().ok();
    let (method, path) = (request.method().as_str(), request.path());
    response
        .json(json!({"method": method, "path": path, "query": *query, "headers": headers, "body": body, "json": json}))
}
