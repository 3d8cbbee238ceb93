//! Serves an environment's `site` folder on loopback.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use actix_files::Files;
use actix_web::dev::ServerHandle;
use actix_web::{App, HttpServer};

/// Stops serving when dropped.
pub struct Site {
    url: String,
    server: ServerHandle,
}

impl Site {
    pub fn serve(folder: &Path) -> io::Result<Self> {
        let root = folder.canonicalize()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let url = format!("http://{}/", listener.local_addr()?);
        let app =
            move || {
                let root = root.clone();
                let files = Files::new("/", &root).index_file("index.html").redirect_to_slash_directory();
                // A link may lead anywhere.
                App::new().service(files.path_filter(move |path, _| {
                    root.join(path).canonicalize().is_ok_and(|real| real.starts_with(&root))
                }))
            };
        let server = HttpServer::new(app).workers(1).disable_signals().tcp_nodelay(true).listen(listener)?.run();
        let site = Self { url, server: server.handle() };
        tokio::spawn(server);
        Ok(site)
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        // The command is sent at once; the future only waits for it.
        drop(self.server.stop(false));
    }
}
