//! Runs a test's own web server on a thread.

use actix_web::dev::{Server, ServerHandle};

/// Dropping it stops the server. The suite starts hundreds, and a process may open only 1,024 files.
pub struct Serving(ServerHandle);

impl Serving {
    pub fn start(server: Server) -> Self {
        let handle = server.handle();
        std::thread::spawn(|| actix_web::rt::System::new().block_on(server));
        Self(handle)
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        drop(self.0.stop(false));
    }
}
