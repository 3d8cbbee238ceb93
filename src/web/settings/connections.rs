//! The Connections tab: an environment's ACS, databases, logs and emulators, and the project's MCP servers.

use actix_web::web;
use askama::Template;
use serde::Deserialize;

use super::saved;
use crate::app::{Connection, ConnectionKind, Holds, SettingsFile};
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/connections.html")]
struct ConnectionsPage {
    visit: Visit,
    file: SettingsFile,
    /// Empty in a project without environments.
    environment: String,
    connections: Vec<Connection>,
}

impl ConnectionsPage {
    const TAB: &str = "Connections";
}

#[derive(Deserialize)]
pub struct Chosen {
    environment: Option<String>,
}

pub async fn show(visit: Visit, chosen: web::Query<Chosen>) -> Reply {
    let own = visit.clone();
    let page = visit.call(move |app, user| {
        let file = app.settings_file(user)?;
        let found = file.config.as_ref().ok().and_then(|config| {
            config.environment(chosen.environment.as_deref()).ok().flatten().or(config.environments.first())
        });
        let environment = found.map(|it| it.name.clone()).unwrap_or_default();
        Ok(ConnectionsPage { connections: Connection::all_of(&file.text, &environment), visit: own, file, environment })
    });
    html(&page.await?)
}

pub async fn save(visit: Visit, inputs: Inputs) -> Reply {
    let (kind, seen) = (ConnectionKind::at_key(inputs.get("kind"))?, inputs.revision()?);
    let values = kind.inputs.iter().map(|input| inputs.get(input.key).to_owned()).collect();
    let new = Connection { kind, name: inputs.get("name").to_owned(), values, is_new: false };
    visit
        .call(move |app, user| app.save_connection(user, seen, inputs.get("environment"), inputs.get("old_name"), &new))
        .await?;
    saved("Connection saved.")
}

pub async fn delete(visit: Visit, inputs: Inputs) -> Reply {
    let (kind, seen) = (ConnectionKind::at_key(inputs.get("kind"))?, inputs.revision()?);
    visit
        .call(move |app, user| {
            app.delete_connection(user, seen, inputs.get("environment"), kind, inputs.get("old_name"))
        })
        .await?;
    saved("Connection deleted.")
}
