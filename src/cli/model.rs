//! The flags that name a language model.

use crate::model::{Limits, Model, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The model for what the grammar cannot read, by its provider's name for it [default: none]
    #[arg(long, env = "CASEBOOK_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// The base of a server with OpenAI's protocol, such as http://127.0.0.1:8081/v1/
    #[arg(long, env = "CASEBOOK_MODEL_URL", value_name = "URL", hide_env_values = true)]
    model_url: Option<String>,
    /// The provider's key
    #[arg(long, env = "CASEBOOK_MODEL_KEY", value_name = "KEY", hide_env_values = true)]
    model_key: Option<String>,
    #[command(flatten)]
    limits: Limits,
}

impl ModelArgs {
    /// `None` if no model is named.
    pub fn settings(&self) -> Option<Settings> {
        let [name, url, key] = [&self.model, &self.model_url, &self.model_key].map(|it| it.clone().unwrap_or_default());
        (!name.trim().is_empty()).then_some(Settings { name, url, key, limits: self.limits })
    }

    pub fn model(&self) -> anyhow::Result<Option<Model>> {
        Ok(self.settings().map(Model::new).transpose()?)
    }
}
