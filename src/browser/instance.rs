//! One running browser, wherever it runs.

use std::sync::Arc;

use serde_json::json;
use tokio::time::Instant;

use super::connection::Connection;
use super::grid::Session;
use super::launch::{self, LOOPBACK_ONLY, Manner, Process, START_TIMEOUT};
use super::page::Habitat;
use super::site_relay::SiteRelay;
use super::warden::Warden;
use super::{Fence, Grid, Page, Result};

/// Dropping it ends all its processes, or its session on a Grid.
pub struct Browser {
    connection: Arc<Connection>,
    habitat: Arc<Habitat>,
    warden: Arc<Warden>,
    owner: Owner,
}

enum Owner {
    Process(Process),
    Session(Session),
}

impl Browser {
    /// Starts the browser that `CASEBOOK_BROWSER` names, or else the best one installed.
    pub async fn launch() -> Result<Self> {
        Self::launch_with(Manner::default(), None).await
    }

    pub(super) async fn launch_with(manner: Manner, fence: Option<Arc<Fence>>) -> Result<Self> {
        let (process, connection, habitat) = launch::launch(manner).await?;
        Self::guarded(Owner::Process(process), connection, habitat, fence).await
    }

    pub(super) async fn borrow(grid: &Grid, manner: Manner, fence: Option<Arc<Fence>>) -> Result<Self> {
        let rules = fence.as_ref().map(|fence| format!("--host-resolver-rules={}", fence.resolver_rules()));
        let session = grid.open(launch::common_flags(manner).chain(rules).collect()).await?;
        let habitat = Habitat { is_remote: true, scratch: session.profile.clone(), manner, ..Habitat::default() };
        let connection = session.connection.clone();
        connection.call("", "Browser.getVersion", json!({}), Instant::now() + START_TIMEOUT).await?;
        Self::guarded(Owner::Session(session), connection, habitat, fence).await
    }

    async fn guarded(
        owner: Owner,
        connection: Arc<Connection>,
        habitat: Habitat,
        fence: Option<Arc<Fence>>,
    ) -> Result<Self> {
        let relay = habitat.is_remote.then(SiteRelay::default);
        let warden = Warden::post(connection.clone(), fence, relay, Instant::now() + START_TIMEOUT).await?;
        Ok(Self { connection, habitat: habitat.into(), warden, owner })
    }

    /// A blank page in a fresh context: it shares no cookie, storage or cache with any other.
    pub async fn new_page(&self) -> Result<Page> {
        let deadline = Instant::now() + START_TIMEOUT;
        Page::create(self.connection.clone(), self.warden.clone(), self.habitat.clone(), deadline).await
    }

    /// Lets a remote browser's pages reach these addresses on this machine's loopback.
    pub(super) async fn relay(&self, sites: &[String]) -> Result<()> {
        self.warden.relay(sites, Instant::now() + START_TIMEOUT).await
    }

    pub(super) fn pages(&self) -> usize {
        Arc::strong_count(&self.habitat) - 1
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed()
    }

    /// Why pages cannot reach other machines, if they cannot.
    pub fn restriction(&self) -> Option<&'static str> {
        self.habitat.is_loopback_only.then_some(LOOPBACK_ONLY)
    }

    /// Ends the browser and waits until it is gone.
    pub async fn close(&self) {
        match &self.owner {
            Owner::Process(process) => drop(process.end().await),
            Owner::Session(session) => session.close().await,
        }
    }
}
