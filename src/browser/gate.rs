//! The SOCKS proxy through which a fenced context makes every connection, its workers' and WebSockets' too.
//! It looks a name up once and connects to the address that it checked, so no name can change its meaning in between.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};

use super::fence::{Fence, resolve};
use super::page::TICK;
use super::tabs::Tabs;

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
/// Chromium leaves every look-up to the proxy, and sends even a numeric address as a name.
const CONNECT_BY_NAME: [u8; 4] = [VERSION, 1, 0, 3];
const CONNECTED: [u8; 10] = [VERSION, 0, 0, 1, 0, 0, 0, 0, 0, 0];

/// Closes, with all its connections, when dropped.
pub struct Gate {
    pub address: SocketAddr,
    serving: AbortHandle,
}

impl Gate {
    /// Refusals are told to `page`.
    pub async fn open(fence: Arc<Fence>, page: Arc<Tabs>, loopback_only: bool) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let serving = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((browser, _)) => {
                        drop(connections.spawn(relay(browser, fence.clone(), page.clone(), loopback_only)))
                    }
                    Err(_) => tokio::time::sleep(TICK).await,
                }
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self { address, serving: serving.abort_handle() })
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

/// Hanging up tells the browser that there is no connection.
async fn relay(mut browser: TcpStream, fence: Arc<Fence>, page: Arc<Tabs>, loopback_only: bool) -> io::Result<()> {
    let (name, port) = destination(&mut browser).await?;
    let mut sockets = resolve(&name, port).await.unwrap_or_default();
    if let Some(refusal) = fence.against_connecting(&name, port, &sockets) {
        page.current().state.send_modify(|state| state.refuse(refusal));
        return Ok(());
    }
    sockets.retain(|socket| !loopback_only || socket.ip().is_loopback());
    let mut server = TcpStream::connect(&sockets[..]).await?;
    browser.set_nodelay(true)?;
    server.set_nodelay(true)?;
    browser.write_all(&CONNECTED).await?;
    copy_bidirectional(&mut browser, &mut server).await.map(drop)
}

async fn destination(browser: &mut TcpStream) -> io::Result<(String, u16)> {
    expect(browser, [VERSION, 1, NO_AUTHENTICATION]).await?;
    browser.write_all(&[VERSION, NO_AUTHENTICATION]).await?;
    expect(browser, CONNECT_BY_NAME).await?;
    let mut name = vec![0; browser.read_u8().await?.into()];
    browser.read_exact(&mut name).await?;
    Ok((String::from_utf8(name).map_err(io::Error::other)?, browser.read_u16().await?))
}

async fn expect<const N: usize>(browser: &mut TcpStream, bytes: [u8; N]) -> io::Result<()> {
    let mut read = [0; N];
    browser.read_exact(&mut read).await?;
    if read == bytes { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}
