//! The Models tab: the language models, a test of each, and their limits.

use askama::Template;

use super::mail::tell;
use crate::app::{AppError, ModelSettings, Result, StoredModel};
use crate::model::Limits;
use crate::web::inputs::Inputs;
use crate::web::reply::{Reply, go_to, html};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "settings/models.html")]
struct ModelsPage {
    visit: Visit,
    settings: ModelSettings,
}

impl ModelsPage {
    const TAB: &str = "Models";

    /// The stored ones, and an empty one to fill in.
    fn rows(&self) -> Vec<StoredModel> {
        self.settings.models.iter().cloned().chain([StoredModel::default()]).collect()
    }

    fn limits(&self) -> [(&str, &str, u32); 6] {
        let limits = self.settings.limits;
        [
            ("step_turns", "Calls a step", limits.step_turns),
            ("run_turns", "Calls a run", limits.run_turns),
            ("step_seconds", "Seconds a step", limits.step_seconds),
            ("run_seconds", "Seconds a run", limits.run_seconds),
            ("step_tokens", "Tokens a step", limits.step_tokens),
            ("run_tokens", "Tokens a run", limits.run_tokens),
        ]
    }
}

pub async fn show(visit: Visit) -> Reply {
    html(&ModelsPage { settings: visit.call(|app, user| app.model_settings(user)).await?, visit })
}

pub async fn save(visit: Visit, inputs: Inputs) -> Reply {
    match visit.call(move |app, user| app.set_models(user, typed(&inputs)?)).await {
        Ok(()) => Ok(go_to(&visit.urls().to("/settings/models"))),
        Err(error) => tell(Err(error)),
    }
}

pub async fn test(visit: Visit, inputs: Inputs) -> Reply {
    tell(try_model(&visit, inputs.get("model").to_owned()).await)
}

/// Gives what to tell the admin, or else the provider's own words.
async fn try_model(visit: &Visit, name: String) -> Result<String> {
    let model = visit.call(move |app, _| app.model(Some(&name))).await?;
    let model = model.ok_or_else(|| AppError::BadInput("Name a model.".to_owned()))?;
    let usage = model.ask("Answer with one word.", "Are you there?").await?.usage;
    Ok(format!("{} answered in {}: {usage}.", model.name(), crate::report::duration(usage.duration_ms)))
}

fn typed(inputs: &Inputs) -> Result<ModelSettings> {
    let all =
        |name: &'static str| inputs.0.iter().filter(move |(known, _)| known == name).map(|(_, text)| text.clone());
    let rows = all("name").zip(all("url")).zip(all("key")).filter(|((name, _), _)| !name.trim().is_empty());
    let number =
        |name| inputs.get(name).trim().parse().map_err(|_| AppError::BadInput("A limit is a whole number.".to_owned()));
    Ok(ModelSettings {
        models: rows.map(|((name, url), key)| StoredModel { name, url, key, has_key: false }).collect(),
        limits: Limits {
            step_turns: number("step_turns")?,
            step_seconds: number("step_seconds")?,
            step_tokens: number("step_tokens")?,
            run_turns: number("run_turns")?,
            run_seconds: number("run_seconds")?,
            run_tokens: number("run_tokens")?,
        },
    })
}
