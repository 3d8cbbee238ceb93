//! Fetching a file from an FTP server, with the system's `curl`.

use std::net::{IpAddr, SocketAddr};

use reqwest::StatusCode;
use tokio::process::Command;
use url::Url;

use super::http::{Guard, Response};
use super::process::{self, LARGEST_OUTPUT};
use super::{Error, Result};

/// Answers as a web server would: 200, 401 for a login that is refused, or 404.
pub(super) async fn get(url: &Url, guard: Option<&Guard>) -> Result<Response> {
    let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    let unreached = |cause: String| Error::Blocked(format!("ftp://{host}:{port} could not be reached: {cause}."));
    let sockets = tokio::net::lookup_host(format!("{host}:{port}")).await.map_err(|it| unreached(it.to_string()))?;
    let sockets: Vec<SocketAddr> = sockets.collect();
    if let Some(refusal) = guard.and_then(|guard| guard(url, &sockets)) {
        return Err(Error::Blocked(refusal));
    }
    let mut command = Command::new("curl");
    command.args(["--disable", "--silent", "--show-error", "--globoff", "--noproxy", "*", "--config", "-"]);
    // It connects only to what the guard has seen, also for the file's data.
    command.arg("--ftp-skip-pasv-ip");
    if url.domain().is_some() {
        let written = |socket: &SocketAddr| match socket.ip() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("[{address}]"),
        };
        let addresses = sockets.iter().map(written).collect::<Vec<_>>().join(",");
        command.args(["--resolve", &format!("{host}:{port}:{addresses}")]);
    }
    // The address may hold a password, which other users could read among a process's arguments.
    let output = process::run(command, &format!("url = {:?}\n", url.as_str())).await;
    let output = output.map_err(|error| Error::Blocked(format!("FTP needs `curl`, which did not start: {error}.")))?;
    let status = match output.status.code() {
        _ if output.is_cut => return Err(Error::Blocked(format!("The file is over {} MiB.", LARGEST_OUTPUT >> 20))),
        Some(0) => StatusCode::OK,
        Some(67) => StatusCode::UNAUTHORIZED,
        Some(9 | 78) => StatusCode::NOT_FOUND,
        _ => return Err(unreached(output.complaint())),
    };
    Ok(Response { status, headers: Default::default(), body: output.stdout })
}
