//! The project's settings, environments and secrets.

use actix_web::web::{Json, Path};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{App, AppError, EnvironmentSettings, Reached, Result, Retention, StoredSecret, User};
use crate::project::Config;
use crate::web::reply::NoContent;
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct ProjectSettings {
    jira_url: Option<String>,
    projects: Vec<String>,
    retention: Retention,
    environments: Vec<EnvironmentSettings>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    jira_url: Option<String>,
    projects: Option<Vec<String>>,
    retention: Option<Retention>,
}

#[derive(Serialize, ToSchema)]
pub struct Tried {
    targets: Vec<Reached>,
}

#[derive(Serialize, ToSchema)]
pub struct SecretList {
    secrets: Vec<StoredSecret>,
}

#[derive(Deserialize, ToSchema)]
pub struct SecretValue {
    value: String,
}

#[derive(Deserialize)]
pub struct SecretPlace {
    environment: String,
    name: String,
}

fn config(app: &App, user: &User) -> Result<Config> {
    Ok(app.settings_file(user)?.config?)
}

fn described(app: &App, user: &User) -> Result<Json<ProjectSettings>> {
    let config = config(app, user)?;
    let environments = EnvironmentSettings::all_of(&config);
    Ok(Json(ProjectSettings {
        jira_url: config.jira_url,
        projects: config.projects,
        retention: app.retention()?,
        environments,
    }))
}

pub async fn read(visit: Visit) -> Result<Json<ProjectSettings>> {
    visit.call(described).await
}

pub async fn change(visit: Visit, Json(change): Json<SettingsChange>) -> Result<Json<ProjectSettings>> {
    let changed = visit.call(move |app, user| {
        let file = app.settings_file(user)?;
        let old = file.config?;
        let (jira_url, projects) =
            (change.jira_url.or(old.jira_url).unwrap_or_default(), change.projects.unwrap_or(old.projects));
        app.save_project_settings(user, Some(file.revision), &jira_url, &projects)?;
        change.retention.map(|retention| app.set_retention(user, retention)).transpose()?;
        described(app, user)
    });
    changed.await
}

pub async fn put_environment(
    visit: Visit,
    name: Path<String>,
    Json(mut new): Json<EnvironmentSettings>,
) -> Result<Json<ProjectSettings>> {
    if new.name.is_empty() {
        new.name.clone_from(&name);
    }
    visit
        .call(move |app, user| app.save_environment(user, None, Some(&name), &new).and_then(|()| described(app, user)))
        .await
}

pub async fn delete_environment(visit: Visit, name: Path<String>) -> Result<NoContent> {
    visit.call(move |app, user| app.delete_environment(user, None, &name)).await.map(|()| NoContent)
}

pub async fn test_environment(visit: Visit, name: Path<String>) -> Result<Json<Tried>> {
    let all = EnvironmentSettings::all_of(&visit.call(config).await?);
    let environment = all
        .iter()
        .find(|it| it.name == *name)
        .ok_or_else(|| AppError::NotFound(format!("There is no environment {name}.")))?;
    Ok(Json(Tried { targets: visit.app().test_environment(visit.user(), environment).await? }))
}

pub async fn secrets(visit: Visit) -> Result<Json<SecretList>> {
    Ok(Json(SecretList { secrets: visit.call(|app, user| app.secrets(user)).await? }))
}

pub async fn put_secret(visit: Visit, place: Path<SecretPlace>, secret: Json<SecretValue>) -> Result<NoContent> {
    visit
        .call(move |app, user| app.set_secret(user, Some(&place.environment), &place.name, &secret.value))
        .await
        .map(|()| NoContent)
}

pub async fn delete_secret(visit: Visit, place: Path<SecretPlace>) -> Result<NoContent> {
    visit.call(move |app, user| app.delete_secret(user, &place.environment, &place.name)).await.map(|()| NoContent)
}
