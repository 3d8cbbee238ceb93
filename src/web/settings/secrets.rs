//! The Secrets tab. A value goes in and never comes out.

use askama::Template;

use super::saved;
use crate::app::StoredSecret;
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::show::ShowTime;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/secrets.html")]
struct SecretsPage {
    visit: Visit,
    secrets: Vec<StoredSecret>,
    environments: Vec<String>,
}

impl SecretsPage {
    const TAB: &str = "Secrets";
}

pub async fn show(visit: Visit) -> Reply {
    let (secrets, config) = visit.call(|app, user| Ok((app.secrets(user)?, app.config().unwrap_or_default()))).await?;
    html(&SecretsPage { visit, secrets, environments: config.environments.into_iter().map(|it| it.name).collect() })
}

pub async fn set(visit: Visit, inputs: Inputs) -> Reply {
    visit
        .call(move |app, user| {
            app.set_secret(user, Some(inputs.get("environment")), inputs.get("name"), inputs.get("value"))
        })
        .await?;
    saved("Secret stored.")
}

pub async fn delete(visit: Visit, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.delete_secret(user, inputs.get("environment"), inputs.get("name"))).await?;
    saved("Secret deleted.")
}
