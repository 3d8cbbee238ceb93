//! The language models that an admin sets up, and the one that a run or an import gets.

use serde::{Deserialize, Serialize};

use super::{App, AppError, Result, Role, User};
use crate::db::settings;
use crate::model::{self, Limits, Model};

const KEY: &str = "models";
/// In place of a model's name: replay what is known, and call no model.
pub const FROZEN: &str = "frozen";

#[derive(Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// The first is the default.
    pub models: Vec<StoredModel>,
    pub limits: Limits,
}

#[derive(Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StoredModel {
    pub name: String,
    /// Empty for the provider's own address.
    pub url: String,
    /// Never given out. Empty keeps the stored one, while the name and the URL stay the same.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
    pub has_key: bool,
}

impl From<model::Error> for AppError {
    fn from(error: model::Error) -> Self {
        match error {
            model::Error::Settings(fault) => Self::BadInput(fault),
            other => Self::Conflict(other.to_string()),
        }
    }
}

impl App {
    /// The model of that name, or the default one, with limits of its own. `None` if there is no default, or if frozen.
    pub fn model(&self, name: Option<&str>) -> Result<Option<Model>> {
        let is_meant = |own: &str| name.is_none_or(|name| name == own.trim());
        if name == Some(FROZEN) {
            return Ok(None);
        }
        if let Some(fixed) = self.surroundings.model.as_ref().filter(|it| is_meant(&it.name)) {
            return Ok(Some(Model::new(fixed.clone())?));
        }
        let ModelSettings { models, limits } = self.stored_models()?;
        match (models.iter().find(|it| is_meant(&it.name)), name) {
            (Some(stored), _) => self.model_of(stored, limits).map(Some),
            (None, Some(name)) => Err(AppError::BadInput(format!(
                "There is no model `{name}`. An admin can add it under Settings, Models."
            ))),
            (None, None) => Ok(None),
        }
    }

    /// What a run asks for, if it asks for anything. An unknown name is refused.
    pub(super) fn known_model<'a>(&self, name: Option<&'a str>) -> Result<Option<&'a str>> {
        name.filter(|name| !name.is_empty()).map(|name| self.model(Some(name)).map(|_| name)).transpose()
    }

    /// The default comes first.
    pub fn model_names(&self) -> Result<Vec<String>> {
        let stored = self.stored_models()?.models.into_iter().map(|it| it.name);
        Ok(self.fixed_model().map(str::to_owned).into_iter().chain(stored).collect())
    }

    /// The one that the server's flags name.
    pub fn fixed_model(&self) -> Option<&str> {
        self.surroundings.model.as_ref().map(|it| it.name.trim())
    }

    pub fn model_settings(&self, user: &User) -> Result<ModelSettings> {
        user.require(Role::Admin)?;
        let mut stored = self.stored_models()?;
        stored.models.iter_mut().for_each(|model| model.key.clear());
        Ok(stored)
    }

    pub fn set_models(&self, user: &User, typed: ModelSettings) -> Result<()> {
        user.require(Role::Admin)?;
        let (stored, mut models) = (self.stored_models()?.models, Vec::<StoredModel>::new());
        for StoredModel { name, url, key, .. } in typed.models {
            let [name, url, key] = [name, url, key].map(|text| text.trim().replace(char::is_control, ""));
            if name == FROZEN || self.fixed_model() == Some(name.as_str()) || models.iter().any(|it| it.name == name) {
                return Err(AppError::BadInput(format!("The name `{name}` is taken.")));
            }
            // Or a stored key could be read by pointing its model at another server.
            let kept = stored.iter().find(|it| it.name == name && it.url == url).map(|it| it.key.clone());
            let key = if key.is_empty() { kept.unwrap_or_default() } else { self.vault.seal(&key) };
            let model = StoredModel { name, url, has_key: !key.is_empty(), key };
            self.model_of(&model, typed.limits)?;
            models.push(model);
        }
        let names = models.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        self.db.transaction(|conn| {
            settings::set(conn, KEY, &ModelSettings { models, limits: typed.limits })?;
            self.audit(conn, Some(user), "models changed", &names)
        })
    }

    fn stored_models(&self) -> Result<ModelSettings> {
        Ok(settings::get(&mut *self.db.conn()?, KEY)?.unwrap_or_default())
    }

    fn model_of(&self, StoredModel { name, url, key, .. }: &StoredModel, limits: Limits) -> Result<Model> {
        let key = if key.is_empty() { String::new() } else { self.vault.open(key)? };
        Ok(Model::new(model::Settings { name: name.clone(), url: url.clone(), key, limits })?)
    }
}
