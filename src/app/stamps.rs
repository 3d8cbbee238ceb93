//! Notes on each new version which build of the portal was deployed, without making the save wait for the portal.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::App;
use crate::db::versions;
use crate::project::Entry;

const PROBE_LIMIT: Duration = Duration::from_secs(5);
const LARGEST_ANSWER: usize = 1 << 20;

/// A version's row, and its case's portal.
type Stamp = (i64, Option<String>);
pub(super) type Queue = UnboundedReceiver<Stamp>;

/// Not a Postgres job: after a restart, the build that was deployed at the time can no longer be known.
pub(super) struct Stamps(UnboundedSender<Stamp>);

impl Stamps {
    pub fn new() -> (Self, Queue) {
        let (sender, queue) = unbounded_channel();
        (Self(sender), queue)
    }

    pub fn stamp(&self, version: i64, case: Option<&Entry>) {
        let _ = self.0.send((version, case.and_then(|case| case.portal.as_deref()).map(str::to_owned)));
    }
}

pub(super) async fn stamp_versions(app: Arc<App>, mut queue: Queue) {
    let mut waiting = Vec::new();
    while app
        .stopping
        .run_until_cancelled(queue.recv_many(&mut waiting, usize::MAX))
        .await
        .is_some_and(|count| count > 0)
    {
        let mut by_portal: HashMap<Option<String>, Vec<i64>> = HashMap::new();
        waiting.drain(..).for_each(|(version, portal)| by_portal.entry(portal).or_default().push(version));
        for (portal, ids) in by_portal {
            if let Err(error) = stamp(&app, portal, ids).await {
                tracing::warn!("cannot read the portal's build: {error:#}");
            }
        }
        // A bulk edit asks the portal once a second, not once a case.
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

async fn stamp(app: &Arc<App>, portal: Option<String>, ids: Vec<i64>) -> anyhow::Result<()> {
    let project = app.project.clone();
    let config = tokio::task::spawn_blocking(move || project.config()).await??;
    let Some((environment, probe)) = config.environment(None)?.and_then(|it| Some((it, it.build.as_ref()?))) else {
        return Ok(());
    };
    let answer = if let Some(site) = environment.site.as_ref().filter(|_| !probe.url.contains("://")) {
        let (project, file) = (app.project.clone(), site.join(probe.url.trim_start_matches('/'))?);
        tokio::task::spawn_blocking(move || project.read(&file)).await??
    } else {
        let base = portal.and_then(|portal| environment.portals.get(&portal)).or(environment.base_url.as_ref());
        let base = base.map(|base| base.parse::<url::Url>()).transpose()?;
        fetch(url::Url::options().base_url(base.as_ref()).parse(&probe.url)?).await?
    };
    let build = probe.extract(&String::from_utf8_lossy(&answer)).context("the answer does not name one")?;
    let app = app.clone();
    tokio::task::spawn_blocking(move || Ok(versions::set_build(&mut *app.db.conn()?, &ids, &build)?)).await?
}

async fn fetch(url: url::Url) -> anyhow::Result<Vec<u8>> {
    let mut response =
        reqwest::Client::builder().timeout(PROBE_LIMIT).build()?.get(url).send().await?.error_for_status()?;
    let mut answer = Vec::new();
    while answer.len() < LARGEST_ANSWER
        && let Some(chunk) = response.chunk().await?
    {
        answer.extend(chunk);
    }
    Ok(answer)
}
