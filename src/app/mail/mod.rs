//! Mail: where it is handed over, the outbox that it waits in, and runs' reports.

mod outbox;
mod reports;
mod settings;

use url::Url;

pub use reports::RunMailing;
pub(super) use settings::StoredMailSettings;
pub use settings::{MailOverview, MailSettings};

use super::App;
use crate::browser::Grid;
use crate::mail::Server;

/// What the command line says about the world around the server.
pub struct Surroundings {
    pub public_url: Url,
    /// The address of the socket, which a proxy may hide.
    pub listening: Url,
    /// Replaces the mail server of the settings.
    pub mail_server: Option<Server>,
    /// Replaces the TestRail connection of the settings.
    pub testrail: Option<crate::testrail::Connection>,
    /// Lends runs their browsers.
    pub grid: Option<Grid>,
    /// The default model, before those of the settings.
    pub model: Option<crate::model::Settings>,
}

impl App {
    /// A link for use outside the site. `route` starts with a slash.
    pub fn link(&self, route: &str) -> String {
        let public = &self.surroundings.public_url;
        format!("{}{}{route}", public.origin().ascii_serialization(), public.path().trim_end_matches('/'))
    }

    /// Whether a mail server is set up. It takes no connection, so it may be asked inside a transaction.
    pub fn can_mail(&self) -> bool {
        self.surroundings.mail_server.is_some() || !self.mail_settings.get().host.is_empty()
    }
}
