//! The flags that name a TestRail site.

use crate::testrail::Connection;

#[derive(clap::Args)]
#[command(next_help_heading = "TestRail")]
pub struct Site {
    /// TestRail's address, such as https://example.testrail.io
    #[arg(long, env = "CASEBOOK_TESTRAIL_URL", value_name = "URL", hide_env_values = true)]
    testrail_url: Option<String>,
    /// The login, which is usually an email address
    #[arg(long, env = "CASEBOOK_TESTRAIL_USER", value_name = "USER")]
    testrail_user: Option<String>,
    /// The user's API key
    #[arg(long, env = "CASEBOOK_TESTRAIL_KEY", value_name = "KEY", hide_env_values = true)]
    testrail_key: Option<String>,
}

impl Site {
    pub fn connection(&self) -> anyhow::Result<Option<Connection>> {
        let [url, user, key] =
            [&self.testrail_url, &self.testrail_user, &self.testrail_key].map(|it| it.as_deref().unwrap_or(""));
        (!url.trim().is_empty()).then(|| Connection::new(url, user, key)).transpose().map_err(anyhow::Error::msg)
    }
}
