//! The Project tab: Jira, the names of projects, and retention.

use askama::Template;

use super::{Reach, saved};
use crate::app::{AppError, Retention, SettingsFile};
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/project.html")]
struct ProjectPage {
    visit: Visit,
    file: SettingsFile,
    retention: Retention,
}

impl ProjectPage {
    const TAB: &str = "Project";
}

pub async fn show(visit: Visit) -> Reply {
    let (file, retention) = visit.call(|app, user| Ok((app.settings_file(user)?, app.retention()?))).await?;
    html(&ProjectPage { visit, file, retention })
}

pub async fn save(visit: Visit, inputs: Inputs) -> Reply {
    let projects: Vec<String> = inputs.get("projects").lines().map(str::to_owned).collect();
    visit
        .call(move |app, user| {
            app.save_project_settings(user, Some(inputs.revision()?), inputs.get("jira_url"), &projects)
        })
        .await?;
    saved("Project settings saved.")
}

pub async fn test_jira(visit: Visit, inputs: Inputs) -> Reply {
    html(&Reach { reached: visit.app().test_addresses(visit.user(), std::iter::once(inputs.get("jira_url"))).await? })
}

pub async fn save_retention(visit: Visit, inputs: Inputs) -> Reply {
    let days = |name: &str| {
        let typed = Some(inputs.get(name).trim()).filter(|typed| !typed.is_empty());
        typed
            .map(str::parse)
            .transpose()
            .map_err(|_| AppError::BadInput("Give a whole number of days from 1, or nothing.".to_owned()))
    };
    let retention = Retention { run_days: days("run_days")?, picture_days: days("picture_days")? };
    visit.call(move |app, user| app.set_retention(user, retention)).await?;
    saved("Retention saved.")
}
