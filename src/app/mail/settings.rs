//! The mail server that an admin sets up in the pages.

use std::path::Path;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::app::{App, AppError, Delivery, Result, Role, User};
use crate::db::{Db, outbox, settings};
use crate::formats::addresses;
use crate::mail::{Message, Security, Server};

const KEY: &str = "mail server";
const LATEST_TROUBLES: i64 = 20;

#[derive(Clone, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MailSettings {
    /// Empty for no mail.
    pub host: String,
    pub port: Option<u16>,
    pub security: Security,
    pub username: String,
    /// Never given out. Empty keeps the stored one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub password: String,
    pub from: String,
    pub ca_file: String,
}

pub struct MailOverview {
    pub settings: MailSettings,
    pub has_password: bool,
    /// The host and the sender, when the server's variables set them.
    pub fixed: Option<(String, String)>,
    /// The latest mail that has not arrived.
    pub troubled: Vec<Delivery>,
}

/// The settings as the database has them, with the password sealed.
pub(in crate::app) struct StoredMailSettings(Mutex<MailSettings>);

impl StoredMailSettings {
    pub fn load(db: &Db) -> Result<Self> {
        Ok(Self(Mutex::new(settings::get(&mut *db.conn()?, KEY)?.unwrap_or_default())))
    }

    pub fn get(&self) -> MailSettings {
        self.0.lock().clone()
    }
}

impl App {
    pub fn mail_overview(&self, user: &User) -> Result<MailOverview> {
        user.require(Role::Admin)?;
        let mut settings = self.mail_settings.get();
        Ok(MailOverview {
            has_password: !std::mem::take(&mut settings.password).is_empty(),
            settings,
            fixed: self.surroundings.mail_server.as_ref().map(|server| (server.name().to_owned(), server.sender())),
            troubled: outbox::troubled(&mut *self.db.conn()?, LATEST_TROUBLES)?,
        })
    }

    pub fn set_mail_server(&self, user: &User, typed: MailSettings) -> Result<()> {
        user.require(Role::Admin)?;
        if self.surroundings.mail_server.is_some() {
            return Err(AppError::Conflict("CASEBOOK_SMTP_URL sets the mail server. Change it there.".to_owned()));
        }
        let sealed = self.sealed(typed)?;
        if !sealed.host.is_empty() {
            self.server_of(&sealed)?;
        }
        self.db.transaction(|conn| {
            settings::set(conn, KEY, &sealed)?;
            outbox::hurry(conn)?;
            self.audit(conn, Some(user), "mail server changed", &sealed.host)
        })?;
        *self.mail_settings.0.lock() = sealed;
        Ok(())
    }

    /// A test mail, and the server to try it on: the one that `typed` describes, or else the one in use.
    pub fn mail_test(&self, user: &User, typed: Option<MailSettings>, to: &str) -> Result<(Server, Message)> {
        user.require(Role::Admin)?;
        let server = match typed.filter(|_| self.surroundings.mail_server.is_none()) {
            Some(typed) => self.server_of(&self.sealed(typed)?)?,
            None => self.mail_server()?,
        };
        let [to] = &addresses::recipients(&[to]).map_err(AppError::BadInput)?[..] else {
            return Err(AppError::BadInput("Give one address to send the test to.".to_owned()));
        };
        let text = format!("{} sent this to try Casebook's mail settings.\n\n{}\n", user.name, self.link("/"));
        Ok((server, Message::plain(to, "Casebook can send mail", text)))
    }

    pub(super) fn mail_server(&self) -> Result<Server> {
        self.surroundings.mail_server.clone().map_or_else(|| self.server_of(&self.mail_settings.get()), Ok)
    }

    fn sealed(&self, mut typed: MailSettings) -> Result<MailSettings> {
        for text in [&mut typed.host, &mut typed.username, &mut typed.from, &mut typed.ca_file] {
            *text = text.trim().replace(char::is_control, "");
        }
        if typed.host.is_empty() {
            return Ok(MailSettings::default());
        }
        let stored = self.mail_settings.get();
        let place = |it: &MailSettings| (it.host.clone(), it.port, it.security, it.username.clone());
        let refuse = |fault: &str| Err(AppError::BadInput(fault.to_owned()));
        typed.password = match (typed.username.as_str(), typed.password.as_str()) {
            ("", "") => String::new(),
            ("", _) => return refuse("A password needs a username."),
            // Or the stored one could be read by pointing the settings at another server.
            (_, "") if place(&typed) != place(&stored) => {
                return refuse("Enter the password for this server and user.");
            }
            (_, "") => stored.password,
            (_, password) => self.vault.seal(password),
        };
        Ok(typed)
    }

    fn server_of(&self, sealed: &MailSettings) -> Result<Server> {
        let MailSettings { host, port, security, username, password, from, ca_file } = sealed;
        if host.is_empty() {
            return Err(no_mail_server());
        }
        let password = if password.is_empty() { String::new() } else { self.vault.open(password)? };
        Server::url_of(host, *port, *security, username, &password)
            .and_then(|url| Server::new(&url, from, (!ca_file.is_empty()).then_some(Path::new(ca_file))))
            .map_err(|error| AppError::BadInput(format!("{error:#}")))
    }
}

pub(super) fn no_mail_server() -> AppError {
    AppError::BadInput("No mail server is set up. An admin can add one under Settings, Mail.".to_owned())
}
