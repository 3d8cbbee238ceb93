//! Takes connection requests for every device of this process. Each device has a path that cannot be guessed.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::sync::{Arc, LazyLock, Weak};

use actix_web::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use md5::{Digest, Md5};
use parking_lot::Mutex;

use super::Login;
use super::cpe::Shared;
use super::state::CONNECTION_REQUEST;

const REALM: &str = "casebook-device";
const MOST_NONCES: usize = 16;

static DEVICES: LazyLock<Mutex<HashMap<String, Known>>> = LazyLock::new(Mutex::default);

struct Known {
    device: Weak<Shared>,
    /// Each is good for one request.
    nonces: VecDeque<String>,
}

/// A device's path, for as long as this lives.
pub struct Door(String);

impl Door {
    pub fn new() -> Self {
        Self(hex::encode(rand::random::<[u8; 12]>()))
    }

    pub fn path(&self) -> &str {
        &self.0
    }

    pub fn lead_to(&self, device: &Arc<Shared>) {
        DEVICES.lock().insert(self.0.clone(), Known { device: Arc::downgrade(device), nonces: VecDeque::new() });
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        DEVICES.lock().remove(&self.0);
    }
}

/// This machine's address on the way to the ACS. Connecting a UDP socket sends nothing.
pub fn facing(acs: SocketAddr) -> io::Result<SocketAddr> {
    let socket = if acs.is_ipv4() {
        UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
    } else {
        UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0))
    }?;
    socket.connect(acs)?;
    Ok(SocketAddr::new(socket.local_addr()?.ip(), 0))
}

/// Gives the address with its real port. A socket stays open, so that runs can share a fixed port.
pub fn listen(address: SocketAddr) -> io::Result<SocketAddr> {
    static OPEN: LazyLock<Mutex<HashMap<SocketAddr, SocketAddr>>> = LazyLock::new(Mutex::default);
    let mut open = OPEN.lock();
    if let Some(bound) = open.get(&address) {
        return Ok(*bound);
    }
    let listener = TcpListener::bind(address)?;
    let bound = listener.local_addr()?;
    let app = || App::new().default_service(web::get().to(|request: HttpRequest| async move { answer(&request) }));
    let server = HttpServer::new(app).workers(1).disable_signals().tcp_nodelay(true).listen(listener)?.run();
    std::thread::Builder::new().name("devices".into()).spawn(|| actix_web::rt::System::new().block_on(server))?;
    Ok(*open.entry(address).or_insert(bound))
}

fn answer(request: &HttpRequest) -> HttpResponse {
    let mut devices = DEVICES.lock();
    let known = devices.get_mut(request.path().rsplit('/').next().unwrap_or_default());
    let Some((device, nonces)) = known.and_then(|known| Some((known.device.upgrade()?, &mut known.nonces))) else {
        return HttpResponse::NotFound().finish();
    };
    device.update(|state| {
        let login = state.login("ConnectionRequest");
        if !state.is_online {
            return HttpResponse::ServiceUnavailable().finish();
        }
        if !login.password.is_empty() && is_signed(request, &login, nonces) != Some(true) {
            let nonce = hex::encode(rand::random::<[u8; 16]>());
            let challenge = format!("Digest realm=\"{REALM}\", qop=\"auth\", nonce=\"{nonce}\", algorithm=MD5");
            nonces.truncate(MOST_NONCES - 1);
            nonces.push_front(nonce);
            return HttpResponse::Unauthorized().insert_header((WWW_AUTHENTICATE, challenge)).finish();
        }
        state.raise(CONNECTION_REQUEST, "");
        HttpResponse::Ok().finish()
    })
}

fn is_signed(request: &HttpRequest, login: &Login, nonces: &mut VecDeque<String>) -> Option<bool> {
    // Credentials have the syntax of a challenge.
    let header = http_auth::parse_challenges(request.headers().get(AUTHORIZATION)?.to_str().ok()?).ok()?.pop()?;
    let field =
        |name: &str| header.params.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1.to_unescaped());
    let hash = |parts: &[&str]| hex::encode(Md5::digest(parts.join(":")));
    let nonce = field("nonce")?;
    nonces.remove(nonces.iter().position(|issued| *issued == nonce)?);
    let (who, what) = (hash(&[&login.username, REALM, &login.password]), hash(&["GET", &field("uri")?]));
    let expected = match field("qop") {
        Some(qop) => hash(&[&who, &nonce, &field("nc")?, &field("cnonce")?, &qop, &what]),
        None => hash(&[&who, &nonce, &what]),
    };
    Some(field("response")? == expected)
}
