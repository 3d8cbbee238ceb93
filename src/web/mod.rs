//! Pages and the JSON API. A handler parses, calls a use case, and renders.

mod api;
mod assets;
mod baselines;
mod body;
mod bulk;
mod cases;
mod error;
mod findings;
mod guard;
mod import;
mod inputs;
mod log;
mod login;
mod mcp;
mod openapi;
mod overview;
mod password;
mod plans;
mod procedures;
mod proxy;
mod recordings;
mod reply;
mod rewriting;
mod routes;
mod rules;
mod run_mail;
mod runs;
mod sentences;
mod settings;
mod show;
mod testrail;
mod trash;
mod tree;
mod urls;
mod visit;

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::dev::Server;
use actix_web::middleware::DefaultHeaders;
use actix_web::{HttpServer, web};

use body::LARGEST_BODY;
pub use proxy::{Proxies, ProxySignIn};
pub use routes::{Access, Route, routes};
pub use urls::Urls;

use crate::app::App;

/// Everything is forbidden, and then our own scripts, styles, pictures, requests and forms are allowed.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

struct Site {
    app: Arc<App>,
    urls: Urls,
    proxies: Proxies,
}

fn security_headers(urls: &Urls) -> DefaultHeaders {
    let headers = DefaultHeaders::new()
        .add(("Content-Security-Policy", POLICY))
        .add(("X-Content-Type-Options", "nosniff"))
        .add(("Referrer-Policy", "same-origin"))
        .add(("Cross-Origin-Resource-Policy", "same-origin"))
        .add(("Cache-Control", "no-store"));
    // Without `includeSubDomains`: the other names below this host are not ours to decide for.
    if urls.is_https() { headers.add(("Strict-Transport-Security", "max-age=31536000")) } else { headers }
}

/// Serves until the app begins to stop.
pub fn serve(app: Arc<App>, urls: Urls, proxies: Proxies, listener: TcpListener) -> std::io::Result<Server> {
    let stopping = app.stopping().clone().cancelled_owned();
    let site = web::Data::new(Site { app, urls, proxies });
    let server = HttpServer::new(move || {
        let scope = routes().into_iter().fold(web::scope(site.urls.base()), Route::mount);
        actix_web::App::new()
            .app_data(site.clone())
            .app_data(web::PayloadConfig::new(LARGEST_BODY))
            .app_data(web::JsonConfig::default().limit(LARGEST_BODY).content_type_required(false))
            .wrap(actix_htmx::HtmxMiddleware)
            .wrap(security_headers(&site.urls))
            .wrap(tracing_actix_web::TracingLogger::<log::RequestLog>::new())
            .route("/healthz", web::get().to(routes::health))
            .service(scope)
            .default_service(guard::guarded(web::to(routes::not_found), Access::Anyone))
    });
    let server =
        server.worker_max_blocking_threads(16).tcp_nodelay(true).keep_alive(std::time::Duration::from_secs(75));
    Ok(server.shutdown_signal(stopping).shutdown_timeout(10).listen(listener)?.run())
}
