//! The one-time links with which a user chooses a password: invitations and resets.

use std::net::IpAddr;
use std::time::Instant;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::changes::replace_password;
use super::sign_in::{Login, start_login};
use super::throttle::{Counted, network_of};
use super::tokens::{hash_password, hash_token, new_token};
use super::{Accounts, insert_user, user_numbered};
use crate::app::{App, AppError, Result, Role, User, audit};
use crate::db::{Conn, password_links, users};
use crate::mail::Message;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Invitation {
    name: String,
    #[serde(default)]
    email: String,
    role: Role,
}

#[derive(Serialize, ToSchema)]
pub struct PasswordLink {
    pub user_id: i32,
    pub name: String,
    /// It works once, and cannot be read again.
    pub link: String,
    pub expires_at: DateTime<Utc>,
    /// Null when the user has no address, or the server sends no mail.
    pub mailed_to: Option<String>,
}

enum Occasion<'a> {
    Invited { by: &'a User },
    Reset { by: &'a User },
    Forgotten,
}

impl App {
    pub fn invite(&self, admin: &User, Invitation { name, email, role }: &Invitation) -> Result<PasswordLink> {
        admin.require(Role::Admin)?;
        self.db.transaction(|conn| {
            let user = insert_user(conn, name, email, *role, "")?;
            self.audit(conn, Some(admin), "user invited", &format!("{} as {role}", user.name))?;
            self.send_link(conn, &user, &Occasion::Invited { by: admin })
        })
    }

    /// Voids the user's earlier links. Their password works until this one is used.
    pub fn send_password_link(&self, admin: &User, id: i32) -> Result<PasswordLink> {
        admin.require(Role::Admin)?;
        self.db.transaction(|conn| {
            let user = user_numbered(conn, id)?;
            if user.disabled {
                return Err(AppError::Conflict(format!("{} is disabled. Enable the account first.", user.name)));
            }
            password_links::delete_all(conn, &user)?;
            self.audit(conn, Some(admin), "password link made", &user.name)?;
            let is_new = users::hold_password(conn, &user)?.is_empty();
            self.send_link(
                conn,
                &user,
                &if is_new { Occasion::Invited { by: admin } } else { Occasion::Reset { by: admin } },
            )
        })
    }

    /// Admits a request for a forgotten password, whoever it names. Answer before calling the result, so that not
    /// even the time it takes tells whether the account exists.
    pub fn forgot_password(&self, who: String, address: IpAddr) -> Result<impl FnOnce(&Self) -> Result<()> + use<>> {
        if !self.can_mail() {
            return Err(AppError::Conflict("This server sends no mail. Ask an admin for a reset link.".to_owned()));
        }
        self.accounts.throttle.take(&[Counted::ResetsFrom(network_of(address))], Instant::now())?;
        Ok(move |app: &Self| {
            app.db.transaction(|conn| {
                for user in users::who_may_reset(conn, &who)? {
                    if app.accounts.throttle.take(&[Counted::ResetsFor(user.id)], Instant::now()).is_ok() {
                        app.audit(
                            conn,
                            None,
                            "password link made",
                            &format!("{}, asked for from {address}", user.name),
                        )?;
                        app.send_link(conn, &user, &Occasion::Forgotten)?;
                    }
                }
                Ok(())
            })
        })
    }

    fn send_link(&self, conn: &mut Conn, user: &User, occasion: &Occasion<'_>) -> Result<PasswordLink> {
        let reset = "Choose a new password for Casebook";
        let (subject, reason, hours, lifetime) = match occasion {
            Occasion::Invited { by } => {
                let reason = format!("{} has invited you to Casebook, where your team keeps its test cases.", by.name);
                ("You are invited to Casebook", reason, 7 * 24, "7 days")
            }
            Occasion::Reset { by } => {
                (reset, format!("{} has sent you a link to reset your password.", by.name), 24, "a day")
            }
            Occasion::Forgotten => {
                let reason = "Someone asked to reset your password. If it was not you, ignore this mail.";
                (reset, reason.to_owned(), 1, "an hour")
            }
        };
        let (token, expires_at) = (new_token(), Utc::now() + TimeDelta::hours(hours));
        password_links::insert(conn, user, hash_token(&token).as_bytes(), expires_at)?;
        let link = self.link(&format!("/password?token={token}"));
        let mailed_to = (self.can_mail() && !user.email.is_empty()).then(|| user.email.clone());
        if let Some(address) = &mailed_to {
            let text = format!(
                "{reason}\n\nChoose a password here:\n{link}\n\nThe link works once, for {lifetime}. Your username is {}.\n",
                user.name
            );
            self.queue_mail(conn, Message::plain(address, subject, text))?;
        }
        Ok(PasswordLink { user_id: user.id, name: user.name.clone(), link, expires_at, mailed_to })
    }
}

impl Accounts {
    /// Does not use the link up, since mail scanners open links too.
    pub fn user_of_link(&self, token: &str) -> Result<User> {
        holder(&mut *self.db.conn()?, token)
    }

    /// Uses the link up, ends the user's logins, and gives a new one.
    pub fn choose_password(&self, token: &str, password: &str, address: IpAddr) -> Result<Login> {
        let id = self.user_of_link(token)?.id;
        let hash = hash_password(password)?;
        self.db.transaction(|conn| {
            // With the row held, the second of two uses finds the link gone.
            user_numbered(conn, id)?;
            let user = holder(conn, token)?;
            replace_password(conn, &user, &hash)?;
            audit::record(conn, Some(&user), "password changed", &format!("{}, with a link", user.name))?;
            start_login(conn, &user, &format!("From {address}"))
        })
    }
}

fn holder(conn: &mut Conn, token: &str) -> Result<User> {
    password_links::user(conn, hash_token(token).as_bytes())?
        .ok_or_else(|| AppError::Forbidden("This link has been used, or has expired. Ask for a new one.".to_owned()))
}
