//! The Test buttons: whether this server can reach what the settings name.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use utoipa::ToSchema;

use super::EnvironmentSettings;
use crate::app::{App, Result, Role, User};
use crate::project::ProjectPath;

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Serialize, ToSchema)]
pub struct Reached {
    pub target: String,
    pub works: bool,
    /// The answer's status, or the real error.
    pub detail: String,
}

impl App {
    /// Tries the addresses of an environment as given, saved or not.
    pub async fn test_environment(&self, user: &User, environment: &EnvironmentSettings) -> Result<Vec<Reached>> {
        let addresses = std::iter::once(&environment.base_url).chain(environment.portals.values());
        let mut reached = self.test_addresses(user, addresses.map(String::as_str)).await?;
        let site = environment.site.trim();
        if !site.is_empty() {
            let works = ProjectPath::parse(site.trim_matches('/')).is_ok_and(|folder| self.project.is_folder(&folder));
            let detail = if works { "The folder is there." } else { "The project has no such folder." };
            reached.push(Reached { target: site.to_owned(), works, detail: detail.to_owned() });
        }
        Ok(reached)
    }

    pub async fn test_addresses(&self, user: &User, addresses: impl Iterator<Item = &str>) -> Result<Vec<Reached>> {
        user.require(Role::Admin)?;
        let client = reqwest::Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none());
        let client = client.build().map_err(anyhow::Error::from)?;
        Ok(join_all(addresses.map(str::trim).filter(|it| !it.is_empty()).map(|address| reach(&client, address))).await)
    }
}

async fn reach(client: &reqwest::Client, address: &str) -> Reached {
    let (works, detail) = match client.get(address).send().await {
        Ok(answer) => {
            let (status, next) = (answer.status(), answer.headers().get("location").and_then(|it| it.to_str().ok()));
            // A portal that asks who we are has been reached.
            let works = status.as_u16() < 404;
            (
                works,
                format!("Answers {status}{}.", next.map(|next| format!(", and leads to {next}")).unwrap_or_default()),
            )
        }
        Err(error) => (false, format!("{:#}", anyhow::Error::from(error.without_url()))),
    };
    Reached { target: address.to_owned(), works, detail }
}
