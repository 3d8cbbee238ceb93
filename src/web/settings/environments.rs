//! The Environments tab, and `casebook.yaml` as text.

use std::collections::BTreeMap;

use askama::Template;

use super::{Reach, saved};
use crate::app::{AppError, EnvironmentSettings, Result, SettingsFile};
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, html};
use crate::web::visit::Visit;

/// Stands for a line break in a value, since each entry has one line.
const BREAK: &str = "⏎";

#[derive(Template)]
#[template(path = "settings/environments.html")]
struct EnvironmentsPage {
    visit: Visit,
    file: SettingsFile,
    /// The last is blank, for a new one.
    environments: Vec<EnvironmentSettings>,
}

impl EnvironmentsPage {
    const TAB: &str = "Environments";
}

pub async fn show(visit: Visit) -> Reply {
    let file = visit.call(|app, user| app.settings_file(user)).await?;
    let with_blank = |config| [EnvironmentSettings::all_of(config), vec![EnvironmentSettings::default()]].concat();
    html(&EnvironmentsPage { environments: file.config.as_ref().map(with_blank).unwrap_or_default(), visit, file })
}

pub async fn save(visit: Visit, inputs: Inputs) -> Reply {
    let (environment, seen) = (typed(&inputs)?, inputs.revision()?);
    visit
        .call(move |app, user| {
            app.save_environment(
                user,
                Some(seen),
                Some(inputs.get("old_name")).filter(|name| !name.is_empty()),
                &environment,
            )
        })
        .await?;
    saved("Environment saved.")
}

pub async fn delete(visit: Visit, inputs: Inputs) -> Reply {
    visit.call(move |app, user| app.delete_environment(user, Some(inputs.revision()?), inputs.get("old_name"))).await?;
    saved("Environment deleted.")
}

pub async fn test(visit: Visit, inputs: Inputs) -> Reply {
    html(&Reach { reached: visit.app().test_environment(visit.user(), &typed(&inputs)?).await? })
}

pub async fn save_text(visit: Visit, inputs: Inputs) -> Reply {
    match visit.call(move |app, user| app.save_settings_text(user, inputs.revision()?, inputs.get("source"))).await {
        Err(AppError::Invalid(problems)) => Err(AppError::BadInput(
            problems.iter().map(|problem| problem.in_file("casebook.yaml")).collect::<Vec<_>>().join("\n"),
        )),
        other => other.and_then(|()| saved("Settings saved.")),
    }
}

fn typed(inputs: &Inputs) -> Result<EnvironmentSettings> {
    let text = |name: &str| inputs.get(name).to_owned();
    Ok(EnvironmentSettings {
        name: text("name"),
        is_default: inputs.get("is_default") == "true",
        base_url: text("base_url"),
        site: text("site"),
        portals: entries(inputs.get("portals"))?,
        hosts: inputs.get("hosts").lines().map(str::to_owned).collect(),
        username: text("username"),
        password: text("password"),
        has_password: false,
        variables: entries(inputs.get("variables"))?,
        build_url: text("build_url"),
        build_path: text("build_path"),
        build_pattern: text("build_pattern"),
    })
}

fn as_lines(entries: &BTreeMap<String, String>) -> String {
    entries
        .iter()
        .map(|(name, value)| format!("{name} = {}", value.replace('\n', BREAK)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Spaces are kept as typed, but for the one after `=`.
fn entries(lines: &str) -> Result<BTreeMap<String, String>> {
    let mut entries = BTreeMap::new();
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let entry =
            line.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !entries.contains_key(name.trim()));
        let (name, value) =
            entry.ok_or_else(|| AppError::BadInput(format!("Write “{line}” as name = value, with each name once.")))?;
        entries.insert(name.trim().to_owned(), value.strip_prefix(' ').unwrap_or(value).replace(BREAK, "\n"));
    }
    Ok(entries)
}
